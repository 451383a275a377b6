//! Glyphs that are layers of coloured contours: the COLR table, in both of its versions.

use glam::{Affine2, Vec2, Vec4};
use skrifa::color::{Brush, Color, ColorGlyph, ColorPainter, ColorStop, CompositeMode, Extend, Transform};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::outline::pen::PathElement;
use skrifa::raw::types::{BoundingBox, Point};
use skrifa::{GlyphId, MetadataProvider, OutlineGlyphCollection};

use super::OutlineFont;
use super::rasteriser::{GlyphArea, GlyphPath};
use crate::Result;
use crate::assets::fonts::font::GlyphImage;
use crate::types::{Colour, Rect};

/// `transform` is from the font's units to pixels.
pub(super) fn paint(source: &OutlineFont, glyph: &ColorGlyph<'_>, transform: Affine2) -> Result<GlyphImage> {
    let tables = source.tables()?;
    let palettes = tables.color_palettes();
    let palette = palettes.get(0);
    let paint_on = |area: GlyphArea| {
        let mut painter = Painter {
            outlines: tables.outline_glyphs(),
            palette: palette.as_ref().map_or(&[], |palette| palette.colors()),
            area,
            painted: Rect::NOWHERE,
            transform,
            outer_transforms: Vec::new(),
            clips: Vec::new(),
            layer: vec![Vec4::ZERO; area.size.element_product() as usize],
            lower_layers: Vec::new(),
        };
        glyph.paint(LocationRef::default(), &mut painter).map_err(|cause| source.damaged(cause))?;
        Result::<_>::Ok(painter)
    };
    // Painting on no pixels finds out which are needed.
    let area = GlyphArea::around(paint_on(GlyphArea::default())?.painted)?;
    Ok(area.image(paint_on(area)?.layer.into_iter().map(straighten).collect(), true))
}

/// Undoes the multiplication by alpha that colours are mixed with.
pub(super) fn straighten(colour: Vec4) -> [u8; 4] {
    Colour::from((colour / colour.w.max(1e-6)).with_w(colour.w)).into()
}

/// Carries out a colour glyph's painting commands. Its colours are multiplied by alpha.
struct Painter<'a> {
    outlines: OutlineGlyphCollection<'a>,
    palette: &'a [Color],
    area: GlyphArea,
    /// The bounds of all fills so far.
    painted: Rect,
    transform: Affine2,
    outer_transforms: Vec<Affine2>,
    /// The bounds and coverage of each clip, within those before it.
    clips: Vec<(Rect, Vec<u8>)>,
    layer: Vec<Vec4>,
    lower_layers: Vec<Vec<Vec4>>,
}

impl Painter<'_> {
    fn push_clip(&mut self, contours: &[PathElement]) {
        let path = GlyphPath::new(contours, self.transform);
        let (mut bounds, mut coverage) = (path.bounds, path.coverage(self.area));
        if let Some((outer_bounds, outer)) = self.clips.last() {
            bounds = bounds.intersection(*outer_bounds).unwrap_or(Rect::NOWHERE);
            for (own, &outer) in coverage.iter_mut().zip(outer) {
                *own = (u16::from(*own) * u16::from(outer)).div_ceil(255) as u8;
            }
        }
        self.clips.push((bounds, coverage));
    }
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, Transform { xx, yx, xy, yy, dx, dy }: Transform) {
        self.outer_transforms.push(self.transform);
        self.transform *= Affine2::from_cols_array(&[xx, yx, xy, yy, dx, dy]);
    }

    fn pop_transform(&mut self) {
        self.transform = self.outer_transforms.pop().unwrap_or(self.transform);
    }

    fn push_clip_glyph(&mut self, id: GlyphId) {
        let mut path = Vec::new();
        let drawn = self.outlines.get(id).and_then(|glyph| glyph.draw(Size::unscaled(), &mut path).ok());
        self.push_clip(if drawn.is_some() { &path } else { &[] });
    }

    fn push_clip_box(&mut self, BoundingBox { x_min, y_min, x_max, y_max }: BoundingBox<f32>) {
        let mut path = Vec::new();
        path.move_to(x_min, y_min);
        [(x_max, y_min), (x_max, y_max), (x_min, y_max)].into_iter().for_each(|(x, y)| path.line_to(x, y));
        path.close();
        self.push_clip(&path);
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        if let Some((bounds, _)) = self.clips.last() {
            self.painted = self.painted.union(*bounds);
        }
        let to_brush = self.transform.inverse();
        for (index, below) in self.layer.iter_mut().enumerate() {
            let coverage = self.clips.last().map_or(255, |(_, coverage)| coverage[index]);
            if coverage > 0 {
                let colour =
                    colour_at(&brush, self.palette, to_brush.transform_point2(self.area.centre_of(index)));
                *below = composite(colour * f32::from(coverage) / 255.0, *below, CompositeMode::SrcOver);
            }
        }
    }

    fn push_layer(&mut self, _: CompositeMode) {
        let empty = vec![Vec4::ZERO; self.layer.len()];
        self.lower_layers.push(std::mem::replace(&mut self.layer, empty));
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        for (above, below) in self.layer.iter_mut().zip(self.lower_layers.pop().unwrap_or_default()) {
            *above = composite(*above, below, mode);
        }
    }
}

fn colour_at(brush: &Brush<'_>, palette: &[Color], point: Vec2) -> Vec4 {
    // What is in no palette is the colour of the text, which is white until it is tinted.
    let colour_of = |index: u16, alpha: f32| {
        let entry = palette.get(usize::from(index)).map(|c| Colour::rgba(c.red, c.green, c.blue, c.alpha));
        let colour = Vec4::from(entry.unwrap_or(Colour::WHITE));
        colour.with_w(1.0) * (colour.w * alpha)
    };
    let vector = |Point { x, y }: Point<f32>| Vec2::new(x, y);
    let (along, stops, extend) = match *brush {
        Brush::Solid { palette_index, alpha } => return colour_of(palette_index, alpha),
        Brush::LinearGradient { p0, p1, color_stops, extend } => {
            let axis = vector(p1) - vector(p0);
            ((point - vector(p0)).dot(axis) / axis.length_squared(), color_stops, extend)
        }
        Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
            let along = last_circle_through(point - vector(c0), vector(c1) - vector(c0), r0, r1 - r0);
            (along, color_stops, extend)
        }
        Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
            let clockwise = (-(point - vector(c0)).to_angle().to_degrees()).rem_euclid(360.0);
            ((clockwise - start_angle) / (end_angle - start_angle), color_stops, extend)
        }
    };
    let along = match extend {
        Extend::Repeat => along.rem_euclid(1.0),
        Extend::Reflect => 1.0 - (along.rem_euclid(2.0) - 1.0).abs(),
        _ => along,
    };
    let of_stop = |stop: &ColorStop| colour_of(stop.palette_index, stop.alpha);
    let (before, after) = stops.split_at(stops.partition_point(|stop| stop.offset <= along));
    match (before.last(), after.first()) {
        _ if along.is_nan() => Vec4::ZERO,
        (Some(from), Some(to)) => {
            of_stop(from).lerp(of_stop(to), (along - from.offset) / (to.offset - from.offset))
        }
        (from, to) => from.or(to).map_or(Vec4::ZERO, of_stop),
    }
}

/// The largest `t` whose circle, about `t * drift` with a radius of `radius + t * growth`, goes through the
/// point. NaN if there is none.
fn last_circle_through(point: Vec2, drift: Vec2, radius: f32, growth: f32) -> f32 {
    let (a, b) = (drift.length_squared() - growth * growth, point.dot(drift) + radius * growth);
    let c = point.length_squared() - radius * radius;
    // This form of the two roots also holds when `a` is zero.
    let q = b + (b * b - a * c).sqrt().copysign(b);
    let roots = [q / a, c / q].into_iter();
    roots.filter(|t| t.is_finite() && radius + t * growth >= 0.0).fold(f32::NAN, f32::max)
}

/// Porter and Duff's operators, and the blend modes that emoji use. Any other is `SrcOver`.
fn composite(above: Vec4, below: Vec4, mode: CompositeMode) -> Vec4 {
    let (only_above, only_below) = (above * (1.0 - below.w), below * (1.0 - above.w));
    let (above_in_both, below_in_both) = (above * below.w, below * above.w);
    match mode {
        CompositeMode::Clear => Vec4::ZERO,
        CompositeMode::Src => above,
        CompositeMode::Dest => below,
        CompositeMode::DestOver => below + only_above,
        CompositeMode::SrcIn => above_in_both,
        CompositeMode::DestIn => below_in_both,
        CompositeMode::SrcOut => only_above,
        CompositeMode::DestOut => only_below,
        CompositeMode::SrcAtop => above_in_both + only_below,
        CompositeMode::DestAtop => below_in_both + only_above,
        CompositeMode::Xor => only_above + only_below,
        CompositeMode::Plus => (above + below).min(Vec4::ONE),
        CompositeMode::Screen => above + below - above * below,
        CompositeMode::Multiply => above * below + only_above + only_below,
        CompositeMode::Darken => above_in_both.min(below_in_both) + only_above + only_below,
        CompositeMode::Lighten => above_in_both.max(below_in_both) + only_above + only_below,
        CompositeMode::SoftLight => soft_light(above, below) * (above.w * below.w) + only_above + only_below,
        _ => above + only_below,
    }
}

/// Pegtop's formula, which is close to the W3C's and has no cases. Noto's flags are shaded with it.
fn soft_light(above: Vec4, below: Vec4) -> Vec4 {
    let [above, below] = [above, below].map(|colour| colour / colour.w.max(1e-6));
    (1.0 - 2.0 * above) * below * below + 2.0 * above * below
}
