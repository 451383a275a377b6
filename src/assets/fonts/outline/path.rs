//! The contours of a glyph, and how much of each pixel they cover. Here y points up, as in a font.

use glam::{Affine2, IVec2, UVec2, Vec2};
use skrifa::outline::OutlinePen;
use zeno::{Command, Mask, Origin, Point};

use crate::Result;
use crate::assets::fonts::font::GlyphImage;
use crate::error::ensure;
use crate::types::Rect;

/// How far from its pen any point of a glyph may lie, in pixels. Zeno's fixed-point numbers go little farther.
const MAX_DISTANCE: f32 = 16_384.0;

/// A pen that transforms what it is given into pixels.
pub(super) struct GlyphPath {
    transform: Affine2,
    commands: Vec<Command>,
    pub bounds: Rect,
    is_near: bool,
}

impl GlyphPath {
    pub fn new(transform: Affine2) -> Self {
        Self { transform, commands: Vec::new(), bounds: Rect::NOWHERE, is_near: true }
    }

    fn point(&mut self, x: f32, y: f32) -> Point {
        let point = self.transform.transform_point2(Vec2::new(x, y));
        self.is_near &= point.abs().cmple(Vec2::splat(MAX_DISTANCE)).all();
        self.bounds = self.bounds.union(Rect { min: point, max: point });
        Point::new(point.x, point.y)
    }

    /// A byte for each pixel of the area, top row first.
    pub fn coverage(&self, area: GlyphArea) -> Vec<u8> {
        let mut coverage = vec![0; area.size.element_product() as usize];
        if self.is_near && !coverage.is_empty() {
            Mask::new(&self.commands[..])
                .origin(Origin::BottomLeft)
                .size(area.size.x, area.size.y)
                .offset(Point::new(-area.corner.x, -area.corner.y))
                .render_into(&mut coverage, None);
        }
        coverage
    }
}

impl OutlinePen for GlyphPath {
    fn move_to(&mut self, x: f32, y: f32) {
        let command = Command::MoveTo(self.point(x, y));
        self.commands.push(command);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let command = Command::LineTo(self.point(x, y));
        self.commands.push(command);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let command = Command::QuadTo(self.point(cx, cy), self.point(x, y));
        self.commands.push(command);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        let command = Command::CurveTo(self.point(ax, ay), self.point(bx, by), self.point(x, y));
        self.commands.push(command);
    }

    fn close(&mut self) {
        self.commands.push(Command::Close);
    }
}

/// The whole pixels of a glyph's picture.
#[derive(Clone, Copy, Default)]
pub(super) struct GlyphArea {
    /// The bottom left one, from the pen.
    corner: Vec2,
    pub size: UVec2,
}

impl GlyphArea {
    pub fn around(bounds: Rect) -> Result<Self> {
        if !bounds.min.cmplt(bounds.max).all() {
            return Ok(Self::default());
        }
        let (corner, end) = (bounds.min.floor(), bounds.max.ceil());
        GlyphImage::check_size(end - corner)?;
        ensure!(
            corner.abs().max_element() <= MAX_DISTANCE,
            "a glyph cannot lie {corner} pixels from its place"
        );
        Ok(Self { corner, size: (end - corner).as_uvec2() })
    }

    /// The middle of the pixel with this index, counted from the top left.
    pub fn centre_of(self, index: usize) -> Vec2 {
        let (column, row) = (index as u32 % self.size.x, index as u32 / self.size.x);
        self.corner + UVec2::new(column, self.size.y - 1 - row).as_vec2() + 0.5
    }

    pub fn image(self, texels: Vec<[u8; 4]>, keeps_colour: bool) -> GlyphImage {
        let offset = IVec2::new(self.corner.x as i32, -(self.corner.y as i32 + self.size.y as i32));
        GlyphImage { size: self.size, offset, texels, keeps_colour }
    }
}
