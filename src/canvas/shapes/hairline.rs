//! Lines of exactly one pixel: from the pixel that one end lies in to that of the other, one for each
//! step along the longer axis.

use fixedbitset::FixedBitSet;
use glam::{DVec2, UVec2, Vec2, Vec2Swizzles};

use super::plane::PlaneProjection;
use super::quads::{Corner, Quad};
use crate::types::Rect;

/// Rasterisers round corners to 1/256 of a pixel. Twice that survives the rounding errors of the camera.
const GRID: f64 = 128.0;

/// Whether a stroke of this width is no wider than a pixel.
#[inline]
pub(super) fn is_hairline(width: f32, magnification: f32) -> bool {
    width == 0.0 || width * magnification <= 1.001
}

/// Unlike `f64::floor`, this needs no call on processors without SSE 4.1.
///
/// Numbers as large as the shift have no fraction, so adding it rounds. Nothing that far off is in view.
#[inline]
fn floor(value: f64) -> f64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let nearest = value + SHIFT - SHIFT;
    if nearest > value { nearest - 1.0 } else { nearest }
}

/// The pixel that a point lies in, even if rounding left it just short.
#[inline]
fn pixel_at(plane: &PlaneProjection, point: Vec2) -> DVec2 {
    (plane.pixel_of(point) + 1.0 / GRID).map(floor)
}

/// A line between two pixels, with its longer axis as x, and running towards greater x.
struct Walk {
    from: DVec2,
    to: DVec2,
    slope: f64,
    steep: bool,
    ends: [Corner; 2],
}

impl Walk {
    #[inline(always)]
    fn new(plane: &PlaneProjection, mut ends: [Corner; 2]) -> Self {
        let pixel = |end: Corner| pixel_at(plane, end.position);
        let (mut from, mut to) = (pixel(ends[0]), pixel(ends[1]));
        let steep = (to.y - from.y).abs() > (to.x - from.x).abs();
        if steep {
            (from, to) = (from.yx(), to.yx());
        }
        if from.x > to.x {
            (from, to) = (to, from);
            ends.reverse();
        }
        Self { from, to, slope: (to.y - from.y) / (to.x - from.x).max(1.0), steep, ends }
    }

    #[inline]
    fn on_screen(&self, x: f64, y: f64) -> DVec2 {
        if self.steep { DVec2::new(y, x) } else { DVec2::new(x, y) }
    }

    /// A parallelogram one pixel tall, from its two top corners.
    #[inline(always)]
    fn band(&self, plane: &PlaneProjection, [left, right]: [DVec2; 2], ends: [Corner; 2]) -> Quad {
        let corner = |top: DVec2, down: f64, end: Corner| Corner {
            position: plane.point_at(self.on_screen(top.x, top.y + down)),
            ..end
        };
        let [start, end] = ends;
        [corner(left, 0.0, start), corner(right, 0.0, end), corner(right, 1.0, end), corner(left, 1.0, start)]
    }
}

#[inline(always)]
pub(super) fn segment(plane: &PlaneProjection, ends: [Corner; 2]) -> Quad {
    let walk = Walk::new(plane, ends);
    // A line that passes midway between two pixels takes the later one.
    let [before, after] = [-0.5, 0.5].map(|way| (floor(way * walk.slope * GRID) + 1.0) / GRID);
    walk.band(plane, [walk.from + DVec2::new(0.0, before), walk.to + DVec2::new(1.0, after)], walk.ends)
}

/// Appends quads that cover each pixel of a path once, as far as it is in the viewport.
pub(super) fn disjoint(
    plane: &PlaneProjection,
    viewport: UVec2,
    path: &[Corner],
    painted: &mut FixedBitSet,
    quads: &mut Vec<Quad>,
) {
    let bounds = Rect::around(path.iter().map(|corner| pixel_at(plane, corner.position).as_vec2()));
    let (first, end) = (bounds.min.as_uvec2().min(viewport), (bounds.max + 1.0).as_uvec2().min(viewport));
    let size = end.saturating_sub(first).as_usizevec2();
    painted.grow(size.element_product());
    painted.remove_range(..size.element_product());
    let mut claim = |pixel: DVec2| {
        let inside = pixel.cmpge(first.as_dvec2()).all() && pixel.cmplt(end.as_dvec2()).all();
        inside && {
            let offset = (pixel.as_uvec2() - first).as_usizevec2();
            !painted.put(offset.y * size.x + offset.x)
        }
    };

    for &ends in path.array_windows() {
        let walk = Walk::new(plane, ends);
        let shaded = |x: f64| {
            let [start, end] = walk.ends;
            let along = (x - walk.from.x) / (walk.to.x + 1.0 - walk.from.x);
            Corner { colour: start.colour.mix(end.colour, along as f32), ..start }
        };
        let limit = if walk.steep { end.y } else { end.x };
        let stop = ((walk.to.x + 1.0) as u32).min(limit);
        // Where the current run of free pixels in one row began.
        let mut run: Option<DVec2> = None;
        for step in walk.from.x as u32..=stop {
            let x = f64::from(step);
            let y = floor(walk.from.y + (x - walk.from.x) * walk.slope + 0.5 + 1e-9);
            let free = step < stop && claim(walk.on_screen(x, y));
            if let Some(start) = run.take_if(|start| !free || start.y != y) {
                quads.push(walk.band(plane, [start, start.with_x(x)], [shaded(start.x), shaded(x)]));
            }
            if free {
                run.get_or_insert(DVec2::new(x, y));
            }
        }
    }
}
