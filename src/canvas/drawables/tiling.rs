//! Filling a rectangle with a sprite: repeated, or cut in nine.

use glam::Vec2;

use crate::assets::{Sprite, SpriteInfo, Tiled};
use crate::canvas::{Canvas, Drawable};
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, RectShape, TextureValue};
use crate::types::{Colour, Filter, Rect, Sampling, Tint, Wrap, builder_methods, tint_options};

/// The most quads in one tiling or panel.
const MAX_PIECES: u64 = 1 << 20;
/// Up to this many tiles are cheaper as quads than as a batch whose reads may wrap.
const FEW_TILES: u64 = 256;

/// A sprite whose corners keep their size while its edges and middle fill a rectangle.
/// A shader sees the whole sprite as the frame, as if it were not cut.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "sprite_set_nineslice")]
pub struct NineSlice {
    sprite: Sprite,
    borders: [f32; 4],
    repeat_edges: bool,
    repeat_middle: bool,
    hollow: bool,
}

impl NineSlice {
    /// With borders of so many of the sprite's pixels: left, top, right, bottom. The rest stretches or, where
    /// the borders meet, the texels on either side of that seam do.
    pub fn new(sprite: impl Into<Sprite>, borders: [f32; 4]) -> Self {
        Self { sprite: sprite.into(), borders, repeat_edges: false, repeat_middle: false, hollow: false }
    }

    builder_methods! {
        /// With edges that repeat rather than stretch.
        #[must_use]
        pub fn repeating_edges(self) => self.repeat_edges = true;
        /// With a middle that repeats rather than stretches.
        #[must_use]
        pub fn repeating_middle(self) => self.repeat_middle = true;
        /// Without its middle.
        #[must_use]
        pub fn hollow(self) => self.hollow = true;
    }

    /// A draw that fills a rectangle. If the borders do not fit, they shrink.
    pub fn over(self, rect: Rect) -> Panel {
        Panel { slices: self, rect, scale: 1.0, tint: Tint::WHITE }
    }
}

/// What [`NineSlice::over`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Panel {
    slices: NineSlice,
    rect: Rect,
    scale: f32,
    tint: Tint,
}

impl Panel {
    tint_options!();

    builder_methods! {
        /// With its borders, and whatever repeats, magnified. The rectangle stays.
        pub fn scaled(self, factor: f32) => self.scale *= factor;
    }
}

/// Along one axis: a span of the sprite's pixels that repeats over a span of the room.
#[derive(Clone, Copy, Debug)]
struct AxisTiling {
    source: [f64; 2],
    target: [f64; 2],
    /// Where in the room a repeat begins: at the start of `target`, or less than a period before it.
    anchor: f64,
    period: f64,
}

impl AxisTiling {
    fn repeated(source: [f32; 2], target: [f32; 2], anchor: f64, period: f32) -> Self {
        let (target, period) = (target.map(f64::from), f64::from(period));
        let anchor = target[0] - (target[0] - anchor).rem_euclid(period);
        Self { source: source.map(f64::from), target, anchor, period }
    }

    fn stretched(source: [f32; 2], target: [f32; 2]) -> Self {
        let target = target.map(f64::from);
        Self { source: source.map(f64::from), target, anchor: target[0], period: target[1] - target[0] }
    }

    fn count(&self) -> u64 {
        let drawn = self.target[0] < self.target[1] && self.source[0] != self.source[1];
        if drawn { ((self.target[1] - self.anchor) / self.period).ceil() as u64 } else { 0 }
    }

    /// The source and target of a repeat, or with `to_end` of it and all that follow. Neighbours get the
    /// very same edge, so no seam can open.
    fn piece(&self, index: u64, to_end: bool) -> [[f32; 2]; 2] {
        let [start, end] = [index, index + 1].map(|index| self.anchor + index as f64 * self.period);
        let target =
            [start.max(self.target[0]), if to_end { self.target[1] } else { end.min(self.target[1]) }];
        let source =
            target.map(|at| self.source[0] + (at - start) / self.period * (self.source[1] - self.source[0]));
        [source, target].map(|span| span.map(|at| at as f32))
    }
}

impl Canvas<'_> {
    fn emit_tiles(
        &mut self,
        info: &SpriteInfo,
        texture: TextureValue,
        [x, y]: [AxisTiling; 2],
        as_one: bool,
        colour: Colour,
    ) {
        let [columns, rows] = [x, y].map(|axis| axis.count().min(if as_one { 1 } else { u64::MAX }));
        if columns.saturating_mul(rows) > MAX_PIECES {
            let name = &info.name;
            return self.invalid(|| {
                format!(
                    "`{name}` would repeat {columns}x{rows} times, and {MAX_PIECES} is the most; scale it up"
                )
            });
        }
        if columns == 0 || !self.sync() {
            return;
        }
        let rect = |x: [f32; 2], y: [f32; 2]| Rect { min: Vec2::new(x[0], y[0]), max: Vec2::new(x[1], y[1]) };
        for [source_y, target_y] in (0..rows).map(|row| y.piece(row, as_one)) {
            for [source_x, target_x] in (0..columns).map(|column| x.piece(column, as_one)) {
                let (corners, uvs) =
                    (rect(target_x, target_y).edges(), info.uvs(rect(source_x, source_y)).edges());
                let shape = self.store(&RectShape { texture, corners, uvs });
                self.emit_in_place(shape, texture.flags, colour);
            }
        }
    }
}

impl Drawable for Tiled {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Some(info) = canvas.sampled(self.sprite, TextureKind::Flat) else { return };
        let Some(over) = self.over.or_else(|| canvas.visible_rect()) else {
            return canvas.invalid(|| "the view has no end to tile to; use `tiled` with a rectangle".into());
        };
        let (size, start) = (info.size.as_vec2(), self.over.map_or(Vec2::ZERO, |over| over.min));
        let period = size * self.scale.abs();
        if !((over.size() + self.offset + period).is_finite() && period.min_element() > 0.0) {
            return;
        }
        let axes = [0, 1].map(|axis| {
            let source = if self.scale[axis] < 0.0 { [size[axis], 0.0] } else { [0.0, size[axis]] };
            let anchor = f64::from(start[axis]) + f64::from(self.offset[axis]);
            AxisTiling::repeated(source, [over.min[axis], over.max[axis]], anchor, period[axis])
        });

        let (sampling, built_in) = (canvas.state().sampling, canvas.state().shader.is_none());
        let as_one = built_in && axes[0].count().saturating_mul(axes[1].count()) > FEW_TILES;
        // Filters and shaders that read past a tile's edge should find the next tile.
        if as_one || !built_in || sampling.filter != Filter::Nearest {
            canvas.set_sampling(sampling.repeating());
        }
        canvas.on_grid(canvas.shaped_grid(period), |canvas| {
            canvas.emit_tiles(&info, info.value(), axes, as_one, self.tint.colour())
        });
        canvas.set_sampling(sampling);
    }
}

impl Drawable for Panel {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { slices, rect, scale, tint } = self;
        let Some(info) = canvas.sampled(slices.sprite, TextureKind::Flat) else { return };
        let ([left, top, right, bottom], size) = (slices.borders, info.size.as_vec2());
        let (near, far) = (Vec2::new(left, top), Vec2::new(right, bottom));
        if !(slices.borders.iter().all(|&border| border >= 0.0) && (near + far).cmple(size).all()) {
            return canvas.invalid(|| {
                let (name, borders) = (&info.name, slices.borders);
                format!("borders of {borders:?} do not fit in `{name}`, which is {}x{}", size.x, size.y)
            });
        }
        if !(rect.size().is_finite() && rect.size().min_element() > 0.0 && scale.is_finite() && scale > 0.0) {
            return;
        }
        let margin = canvas.shaped_margin();
        let mut texture = info.value();
        texture.flags |= Flags::PART;
        if margin > 0.0 {
            texture.flags |= Flags::CLIP;
        }
        let cut = |axis: usize, slice: usize, repeat: bool| {
            let (near, far, size, min, max) =
                (near[axis], far[axis], size[axis], rect.min[axis], rect.max[axis]);
            let fit = scale.min((max - min) / (near + far));
            let source = [-margin, near, size - far, size + margin];
            let inner = min + near * fit;
            let target = [min - margin * fit, inner, (max - far * fit).max(inner), max + margin * fit];
            let [source, target] = [source, target].map(|cuts| [cuts[slice], cuts[slice + 1]]);
            if slice == 1 && source[0] >= source[1] {
                AxisTiling::stretched([(near - 0.5).max(0.0), (near + 0.5).min(size)], target)
            } else if repeat && slice == 1 {
                AxisTiling::repeated(source, target, target[0].into(), (source[1] - source[0]) * scale)
            } else {
                AxisTiling::stretched(source, target)
            }
        };
        let (grid, sampling) = (canvas.shaped_grid(rect.size()), canvas.state().sampling);
        // A slice's edge is its own, and does not lead round to the far side of the sprite.
        canvas.set_sampling(Sampling { wrap: Wrap::Clamp, ..sampling });
        for (row, column) in (0..9).map(|slice| (slice / 3, slice % 3)) {
            let middle = (row, column) == (1, 1);
            let repeat = if middle { slices.repeat_middle } else { slices.repeat_edges };
            if !(middle && slices.hollow) {
                let axes = [cut(0, column, repeat), cut(1, row, repeat)];
                canvas.on_grid(grid, |canvas| canvas.emit_tiles(&info, texture, axes, false, tint.colour()));
            }
        }
        canvas.set_sampling(sampling);
    }
}
