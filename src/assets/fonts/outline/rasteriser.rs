//! A glyph's pixels, from whichever kind of picture its font has for it: contours, or a bitmap as for most emoji.
//!
//! Here y points up, as in a font.

use std::io::Cursor;

use glam::{Affine2, IVec2, UVec2, Vec2, Vec4};
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, Rgba32FImage};
use rustc_hash::FxHashMap;
use skrifa::bitmap::{BitmapData, BitmapGlyph, Origin};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::outline::{DrawSettings, Engine, HintingInstance, HintingOptions, SmoothMode, Target};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use zeno::{Command, Mask, Point};

use super::paint::straighten;
use super::{OutlineFont, paint};
use crate::Result;
use crate::assets::fonts::font::{GlyphImage, GlyphKey, MAX_GLYPH_SIDE};
use crate::assets::fonts::label::FloatBits;
use crate::assets::{Font, Fonts};
use crate::error::ensure;
use crate::types::{Colour, Rect};

/// When hints for this many fonts and sizes are kept, all are forgotten.
const KEPT_HINTERS: usize = 16;
/// How far from its pen any point of a glyph may lie, in pixels. Zeno's fixed-point numbers go little farther.
const MAX_DISTANCE: f32 = 16_384.0;
/// Stems move only up and down, so advances stay as they were shaped.
const HINTING: HintingOptions = HintingOptions {
    engine: Engine::AutoFallback,
    target: Target::Smooth {
        mode: SmoothMode::Lcd,
        symmetric_rendering: true,
        preserve_linear_metrics: true,
    },
};

#[derive(Default)]
pub(in crate::assets::fonts) struct Rasteriser {
    /// `None` if the font's hints fail, so that it goes without.
    hinters: FxHashMap<(Font, FloatBits), Option<HintingInstance>>,
}

impl Rasteriser {
    pub fn rasterise(&mut self, fonts: &Fonts, key: GlyphKey) -> Result<GlyphImage> {
        let (crisp, source) = (fonts.outline(key.font)?.options.crisp, fonts.outline(key.source)?);
        let (tables, id, size) = (source.tables()?, GlyphId::new(key.id), key.scale.get());
        let mut image = if let Some(glyph) = tables.color_glyphs().get(id) {
            let to_pixels = phase_shift(key) * Affine2::from_scale(Vec2::splat(size / source.units_per_em));
            paint::paint(source, &glyph, to_pixels)?
        } else if let Some(glyph) = find_bitmap(&tables, id, size) {
            resample(source, &glyph, size)?
        } else {
            // Hinting would move the edges of a pixel font, which are on the grid already.
            self.fill(source, key, !crisp)?
        };
        if crisp {
            image.texels.iter_mut().for_each(|texel| texel[3] = if texel[3] < 128 { 0 } else { 255 });
        }
        Ok(image)
    }

    fn fill(&mut self, source: &OutlineFont, key: GlyphKey, hinted: bool) -> Result<GlyphImage> {
        let (tables, mut contours) = (source.tables()?, Vec::new());
        let (outlines, size) = (tables.outline_glyphs(), Size::new(key.scale.get()));
        let Some(glyph) = outlines.get(GlyphId::new(key.id)) else {
            // A font of bitmaps has none for what is blank.
            if !tables.bitmap_strikes().is_empty() {
                return Ok(GlyphImage::default());
            }
            return Err(source.damaged(format_args!("it has no outline for glyph {}", key.id)));
        };
        if self.hinters.len() >= KEPT_HINTERS {
            self.hinters.clear();
        }
        let make = || HintingInstance::new(&outlines, size, LocationRef::default(), HINTING).ok();
        let hinter =
            hinted.then(|| self.hinters.entry((key.source, key.scale)).or_insert_with(make).as_ref());
        let settings = hinter.flatten().map_or(size.into(), DrawSettings::from);
        glyph.draw(settings, &mut contours).map_err(|cause| source.damaged(cause))?;
        let path = GlyphPath::new(&contours, phase_shift(key));
        let area = GlyphArea::around(path.bounds)?;
        Ok(area.image(path.coverage(area).into_iter().map(|alpha| [255, 255, 255, alpha]).collect(), false))
    }
}

fn phase_shift(key: GlyphKey) -> Affine2 {
    Affine2::from_translation(Vec2::X * key.phase.get())
}

/// Contours, in pixels.
pub(super) struct GlyphPath {
    commands: Vec<Command>,
    pub bounds: Rect,
    is_near: bool,
}

impl GlyphPath {
    pub fn new(elements: &[PathElement], transform: Affine2) -> Self {
        let (mut bounds, mut is_near) = (Rect::NOWHERE, true);
        let mut point = |x, y| {
            let point = transform.transform_point2(Vec2::new(x, y));
            is_near &= point.abs().cmple(Vec2::splat(MAX_DISTANCE)).all();
            bounds = bounds.union(Rect { min: point, max: point });
            Point::new(point.x, point.y)
        };
        let commands = elements.iter().map(|&element| match element {
            PathElement::MoveTo { x, y } => Command::MoveTo(point(x, y)),
            PathElement::LineTo { x, y } => Command::LineTo(point(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => Command::QuadTo(point(cx0, cy0), point(x, y)),
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                Command::CurveTo(point(cx0, cy0), point(cx1, cy1), point(x, y))
            }
            PathElement::Close => Command::Close,
        });
        Self { commands: commands.collect(), bounds, is_near }
    }

    /// A byte for each pixel of the area, top row first.
    pub fn coverage(&self, area: GlyphArea) -> Vec<u8> {
        let mut coverage = vec![0; area.size.element_product() as usize];
        if self.is_near && !coverage.is_empty() {
            Mask::new(&self.commands[..])
                .origin(zeno::Origin::BottomLeft)
                .size(area.size.x, area.size.y)
                .offset(Point::new(-area.corner.x, -area.corner.y))
                .render_into(&mut coverage, None);
        }
        coverage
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
        let is_near = corner.abs().max_element() <= MAX_DISTANCE;
        ensure!(is_near, "a glyph cannot lie {corner} pixels from its place");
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

/// The bitmap that suits this size best. An outline is better than one without colour.
fn find_bitmap<'a>(tables: &FontRef<'a>, id: GlyphId, size: f32) -> Option<BitmapGlyph<'a>> {
    let glyph = tables.bitmap_strikes().glyph_for_size(Size::new(size), id)?;
    (!matches!(glyph.data, BitmapData::Mask(_)) || tables.outline_glyphs().get(id).is_none()).then_some(glyph)
}

fn resample(source: &OutlineFont, glyph: &BitmapGlyph<'_>, size: f32) -> Result<GlyphImage> {
    let (stored, scale) = (Vec2::new(glyph.width as f32, glyph.height as f32), size / glyph.ppem_y);
    let drop = if glyph.placement_origin == Origin::TopLeft { stored.y } else { 0.0 };
    let corner = Vec2::new(glyph.inner_bearing_x, glyph.inner_bearing_y - drop);
    let area = GlyphArea::around(Rect::at((corner * scale).round(), (stored * scale).round()))?;
    if area.size.min_element() == 0 {
        return Ok(GlyphImage::default());
    }
    GlyphImage::check_size(stored)?;
    let picture = decode_bitmap(glyph).ok_or_else(|| source.damaged("a glyph's bitmap cannot be read"))?;
    let picture = imageops::resize(&picture, area.size.x, area.size.y, FilterType::CatmullRom);
    let texels = picture.pixels().map(|pixel| straighten(pixel.0.into())).collect();
    Ok(area.image(texels, !matches!(glyph.data, BitmapData::Mask(_))))
}

/// With colours multiplied by alpha, so that what is transparent lends none to its neighbours.
fn decode_bitmap(glyph: &BitmapGlyph<'_>) -> Option<Rgba32FImage> {
    let fractions = |bytes: [u8; 4]| Vec4::from(Colour::from(bytes));
    let texels: Vec<Vec4> = match &glyph.data {
        BitmapData::Png(bytes) => {
            let (mut reader, mut limits) =
                (ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png), Limits::default());
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_GLYPH_SIDE), Some(MAX_GLYPH_SIDE));
            reader.limits(limits);
            let mut picture = reader.decode().ok()?.into_rgba32f();
            for pixel in picture.pixels_mut() {
                pixel.0 = (Vec4::from(pixel.0).with_w(1.0) * pixel[3]).into();
            }
            return Some(picture);
        }
        BitmapData::Bgra(bytes) => {
            bytes.as_chunks().0.iter().map(|&[b, g, r, a]| fractions([r, g, b, a])).collect()
        }
        BitmapData::Mask(mask) => {
            let alphas = mask.decode(glyph.width, glyph.height).ok()?;
            alphas.into_iter().map(|alpha| fractions([alpha; 4])).collect()
        }
    };
    Rgba32FImage::from_raw(glyph.width, glyph.height, bytemuck::cast_slice(&texels).to_vec())
}
