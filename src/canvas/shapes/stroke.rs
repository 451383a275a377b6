//! The quads of a wide line through some points.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec2;

use super::figure::{TOLERANCE, steps_for};
use super::quads::{Corner, Quad, fan_quads};

/// A corner whose point would reach farther than this many half widths is cut off, as in SVG.
const MITRE_LIMIT: f32 = 4.0;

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
