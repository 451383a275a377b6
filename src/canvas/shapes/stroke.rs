//! The quads of a line through some points: a wide one, or a hairline.
//!
//! A hairline is exactly one pixel for each step along its longer axis, from the pixel that one end lies in to that of
//! the other.

use std::f32::consts::{FRAC_PI_2, PI};

use fixedbitset::FixedBitSet;
use glam::{DVec2, UVec2, Vec2, Vec2Swizzles};

use super::figure::{TOLERANCE, steps_for};
use super::plane::PlaneProjection;
use super::quads::{Corner, Quad, fan_quads};
use crate::types::Rect;

/// A corner whose point would reach farther than this many half widths is cut off, as in SVG.
const MITRE_LIMIT: f32 = 4.0;
/// Rasterisers round corners to 1/256 of a pixel. Twice that survives the rounding errors of the camera.
const GRID: f64 = 128.0;

/// Makes the quads of a wide line.
pub(super) struct Stroke<'a> {
    pub half_width: f32,
    pub round: bool,
    pub magnification: f32,
    pub rim: &'a mut Vec<Corner>,
    pub quads: &'a mut Vec<Quad>,
}

/// The left and right corners at one end of a segment.
type CrossSection = [Corner; 2];

#[derive(Clone, Copy)]
struct Heading {
    direction: Vec2,
    length: f32,
}

impl Heading {
    fn between(from: Corner, to: Corner) -> Self {
        let (direction, length) = (to.position - from.position).normalize_and_length();
        Self { direction, length }
    }
}

#[inline]
pub(super) fn across(point: Corner, offset: Vec2) -> CrossSection {
    [point.moved(-offset), point.moved(offset)]
}

#[inline]
pub(super) fn between([a, b]: CrossSection, [d, c]: CrossSection) -> Quad {
    [a, d, c, b]
}

impl Stroke<'_> {
    /// Appends the quads of a path without repeated neighbours, and says whether every corner was
    /// mitred, in which case neighbouring quads do not overlap. A closed path ends with its first point.
    pub fn along(&mut self, path: &[Corner], closed: bool) -> bool {
        let [first, second, ..] = *path else {
            path.iter().for_each(|&only| self.dot(only));
            return true;
        };
        let (mut heading, last) = (Heading::between(first, second), path[path.len() - 1]);
        let mut mitred = true;
        let (closing, mut start) = if closed {
            let arrival = Heading::between(path[path.len() - 2], first);
            let (end, start) = self.join(first, arrival, heading, &mut mitred);
            (Some(end), start)
        } else {
            let [right, left] = self.cap(first, -heading.direction);
            (None, [left, right])
        };
        for &[_, point, next] in path.array_windows() {
            let onward = Heading::between(point, next);
            let (end, next_start) = self.join(point, heading, onward, &mut mitred);
            self.quads.push(between(start, end));
            (start, heading) = (next_start, onward);
        }
        let end = closing.unwrap_or_else(|| self.cap(last, heading.direction));
        self.quads.push(between(start, end));
        mitred
    }

    fn dot(&mut self, point: Corner) {
        let [right, left] = self.cap(point, Vec2::NEG_X);
        let end = self.cap(point, Vec2::X);
        self.quads.push(between([left, right], end));
    }

    fn cap(&mut self, point: Corner, outwards: Vec2) -> CrossSection {
        let edge = across(point, outwards.perp() * self.half_width);
        if self.round {
            self.arc(point, edge, PI);
        }
        edge
    }

    /// The edges at which the segments before and after a point end.
    fn join(
        &mut self,
        point: Corner,
        before: Heading,
        after: Heading,
        mitred: &mut bool,
    ) -> (CrossSection, CrossSection) {
        let normals = [before, after].map(|heading| heading.direction.perp() * self.half_width);
        let cosine = before.direction.dot(after.direction);
        let mitre = (normals[0] + normals[1]) / (1.0 + cosine);
        // A slight bend is as good as round, which keeps a smooth curve one strip.
        let limit =
            if self.round { 1.0 + TOLERANCE / (self.half_width * self.magnification) } else { MITRE_LIMIT };
        let pointed = 1.0 + cosine >= 2.0 / (limit * limit);
        if pointed && 2.0 * mitre.dot(after.direction).abs() <= before.length.min(after.length) {
            return (across(point, mitre), across(point, mitre));
        }
        *mitred = false;
        // The filler has both segments' whole ends for diagonals, so that no crack can open along them.
        let [end, start] = normals.map(|normal| across(point, normal));
        self.quads.push([end[0], start[0], end[1], start[1]]);
        let angle = before.direction.angle_to(after.direction);
        let outside = usize::from(angle < 0.0);
        if pointed {
            let tip = across(point, mitre)[outside];
            self.quads.push([end[outside], tip, start[outside], start[outside]]);
        } else if self.round {
            self.arc(point, [end[outside], start[outside]], angle);
        }
        (end, start)
    }

    /// Fills between a chord and its arc, which sweeps clockwise about `centre`.
    fn arc(&mut self, centre: Corner, [from, to]: CrossSection, radians: f32) {
        let per_quarter = steps_for(self.half_width * self.magnification) as f32;
        let steps = (radians.abs() / FRAC_PI_2 * per_quarter).ceil().max(1.0);
        let (mut spoke, turn) = (from.position - centre.position, Vec2::from_angle(radians / steps));
        self.rim.clear();
        self.rim.extend((1..steps as u32).map(|_| {
            spoke = turn.rotate(spoke);
            centre.moved(spoke)
        }));
        self.rim.push(to);
        self.quads.extend(fan_quads(from, self.rim));
    }
}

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

/// A hairline between two pixels, with its longer axis as x, and running towards greater x.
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
pub(super) fn hairline(plane: &PlaneProjection, ends: [Corner; 2]) -> Quad {
    let walk = Walk::new(plane, ends);
    // A line that passes midway between two pixels takes the later one.
    let [before, after] = [-0.5, 0.5].map(|way| (floor(way * walk.slope * GRID) + 1.0) / GRID);
    walk.band(plane, [walk.from + DVec2::new(0.0, before), walk.to + DVec2::new(1.0, after)], walk.ends)
}

/// Appends quads that cover each pixel of a path once, as far as it is in the viewport.
pub(super) fn disjoint_hairlines(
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
