//! From coloured quads to instances of the sprite batch.

use fixedbitset::FixedBitSet;
use glam::{Vec2, Vec4};

use super::figure::StoredFigure;
use super::overlap::{Scanner, Tessellator};
use super::plane::PlaneProjection;
use crate::canvas::Canvas;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, QuadShape, TextureValue};
use crate::types::{Blend, Colour, Rect};

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub position: Vec2,
    pub colour: Colour,
}

impl Corner {
    #[inline]
    pub fn moved(self, offset: Vec2) -> Self {
        Self { position: self.position + offset, ..self }
    }
}

/// Two triangles that share corners 0 and 2. For one triangle, the last corner is repeated.
pub(super) type Quad = [Corner; 4];

/// The quad, going clockwise as sprites do, so that culling treats them alike.
#[inline]
pub(super) fn clockwise([a, b, c, d]: Quad) -> Quad {
    let is_reversed = (c.position - a.position).perp_dot(d.position - b.position) < 0.0;
    if is_reversed { [a, d, c, b] } else { [a, b, c, d] }
}

/// The quads of a fan of triangles from `hub`.
pub(super) fn fan_quads<C: Copy>(hub: C, rim: &[C]) -> impl Iterator<Item = [C; 4]> {
    // A quad's second half is drawn first.
    (1..rim.len()).step_by(2).map(move |at| [rim[at], rim[(at + 1).min(rim.len() - 1)], hub, rim[at - 1]])
}

/// A quad that covers nothing. It gives a shape these points' bounds, however little of it is in view.
pub(super) fn spanning(corners: &[Corner]) -> Quad {
    let Rect { min, max } = Rect::around(corners.iter().map(|corner| corner.position));
    [min, max, max, min].map(|position| Corner { position, colour: Colour::WHITE })
}

/// The white texel, stretched over a shape's bounds.
pub(super) struct WhiteFill {
    texture: TextureValue,
    min: Vec2,
    per_unit: Vec2,
}

impl WhiteFill {
    #[inline]
    pub fn new(white: TextureValue, bounds: Rect) -> Self {
        let size = bounds.size();
        Self { texture: TextureValue { size: size.into(), ..white }, min: bounds.min, per_unit: size.recip() }
    }

    /// `None` if the points span no area, or one without end.
    #[inline]
    pub fn around(white: TextureValue, points: impl Iterator<Item = Vec2>) -> Option<Self> {
        let bounds = Rect::around(points);
        let size = bounds.size();
        (size.is_finite() && size.min_element() > 0.0).then(|| Self::new(white, bounds))
    }

    #[inline(always)]
    pub fn shape(&self, [a, b, c, d]: Quad) -> QuadShape {
        let x = Vec4::new(a.position.x, b.position.x, c.position.x, d.position.x);
        let y = Vec4::new(a.position.y, b.position.y, c.position.y, d.position.y);
        QuadShape {
            texture: TextureValue { flags: self.texture.flags | Flags::QUAD, ..self.texture },
            x: x.into(),
            y: y.into(),
            u: ((x - self.min.x) * self.per_unit.x).into(),
            v: ((y - self.min.y) * self.per_unit.y).into(),
            colours: [a.colour.packed(), b.colour.packed(), c.colour.packed(), d.colour.packed()],
        }
    }
}

/// What a draw list keeps from one shape to the next.
#[derive(Default)]
pub(in crate::canvas) struct ShapeCache {
    /// The slot of the transform that `plane` was made for. `None` until the list's first shape.
    transform: Option<u32>,
    pub(super) plane: PlaneProjection,
    pub(super) white: TextureValue,
    /// Recent figures, by a hash of their key. One whose place is taken by another is simply stored again.
    pub(super) figures: Vec<StoredFigure>,
    /// The slot of a square from -1 to 1.
    pub(super) square: Option<u32>,
    scratch: Option<Box<PathScratch>>,
}

impl ShapeCache {
    /// Forgets what refers to the list's heap.
    pub fn clear(&mut self) {
        (self.transform, self.square) = (None, None);
        self.figures.clear();
    }
}

/// Memory that paths reuse.
#[derive(Default)]
pub(super) struct PathScratch {
    pub corners: Vec<Corner>,
    pub rim: Vec<Corner>,
    pub quads: Vec<Quad>,
    pub painted: FixedBitSet,
    pub tessellator: Tessellator,
    pub scanner: Scanner,
}

impl Canvas<'_> {
    /// Like [`Canvas::sync`], and readies the list's [`ShapeCache`] too.
    #[inline(always)]
    pub(super) fn sync_shapes(&mut self) -> bool {
        self.sync() && {
            let list = &*self.list;
            let current = list.shapes.transform == Some(list.recorder.transform());
            current && list.shapes.plane.holds_at(self.state().depth) || self.refresh_shapes()
        }
    }

    #[inline(never)]
    fn refresh_shapes(&mut self) -> bool {
        if self.list.shapes.transform.is_none() {
            let Some(white) = self.sampled(self.assets.white, TextureKind::Flat) else { return false };
            self.list.shapes.white = white.value();
        }
        self.list.shapes.plane = PlaneProjection::new(self.state());
        self.list.shapes.transform = Some(self.list.recorder.transform());
        true
    }

    /// The bounds of what the camera sees at the current depth, in the space that draws are placed in.
    /// `None` if a perspective camera sees the horizon, or there is nothing to draw on.
    pub fn visible_rect(&mut self) -> Option<Rect> {
        self.sync_shapes().then(|| self.list.shapes.plane.visible(self.state().viewport.size))?
    }

    /// Draws quads as one shape.
    #[inline(always)]
    pub(super) fn emit_quads(&mut self, quads: &[Quad], colour: Colour) {
        if self.shaped_margin() > 0.0 {
            return self.draw_mask(quads, colour);
        }
        let points = quads.as_flattened().iter().map(|corner| corner.position);
        let Some(fill) = WhiteFill::around(self.list.shapes.white, points) else { return };
        for &quad in quads {
            self.emit_quad(&fill.shape(clockwise(quad)), colour);
        }
    }

    #[inline(always)]
    pub(super) fn emit_quad(&mut self, quad: &QuadShape, colour: Colour) {
        let shape = self.store(quad);
        self.emit_in_place(shape, quad.texture.flags, colour);
    }

    /// Lends `draw` the list's scratch memory, emptied.
    pub(super) fn with_scratch(&mut self, draw: impl FnOnce(&mut Self, &mut PathScratch)) {
        let mut scratch = self.list.shapes.scratch.take().unwrap_or_default();
        scratch.corners.clear();
        scratch.rim.clear();
        scratch.quads.clear();
        draw(self, &mut scratch);
        self.list.shapes.scratch = Some(scratch);
    }

    /// Whether covering a pixel twice with these colours could differ from covering it once.
    pub(super) fn overlap_shows(&self, colour: Colour, corners: &[Corner]) -> bool {
        let state = self.state();
        let opaque = colour.a & state.tint.a == 255 && corners.iter().all(|corner| corner.colour.a == 255);
        !(opaque && state.shader.is_none() && state.blend == Blend::NORMAL && state.stencil.is_none())
    }
}
