//! Points, lines and polylines.

use glam::Vec2;

use super::hairline::{self, is_hairline};
use super::polygon::is_convex;
use super::quads::{Corner, PathScratch, clockwise, spanning};
use super::stroke::{Stroke, across, between};
use crate::canvas::{Canvas, Drawable};
use crate::types::{Colour, Tint, tint_options};

/// The most points in a polyline or polygon.
const MAX_POINTS: usize = 1 << 16;

/// A white point of size 1. At one pixel or less, it is exactly the pixel that `position` lies in.
#[inline]
#[doc(alias = "draw_point")]
pub fn point(position: impl Into<Vec2>) -> Point {
    Point { position: position.into(), size: 1.0, tint: Tint::WHITE }
}

/// A white line of width 1. At one pixel or less, it is one pixel for each step along its longer axis,
/// the pixels of both ends included. A wider one ends at its points.
#[inline]
#[doc(alias = "draw_line")]
pub fn line(from: impl Into<Vec2>, to: impl Into<Vec2>) -> Line {
    let ends = [from.into(), to.into()];
    Line { ends, colours: [Colour::WHITE; 2], pen: Pen::DEFAULT, tint: Tint::WHITE }
}

/// A white [`line()`] through up to 65,536 points.
#[inline]
#[doc(alias = "draw_path")]
pub fn polyline(points: &[Vec2]) -> Polyline<'_> {
    Polyline { points, colours: None, pen: Pen::DEFAULT, closed: false, tint: Tint::WHITE }
}

/// What [`point`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Point {
    position: Vec2,
    size: f32,
    tint: Tint,
}

/// What [`line()`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Line {
    ends: [Vec2; 2],
    colours: [Colour; 2],
    pen: Pen,
    tint: Tint,
}

/// What [`polyline`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Polyline<'a> {
    points: &'a [Vec2],
    pub(super) colours: Option<&'a [Colour]>,
    pen: Pen,
    closed: bool,
    tint: Tint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pen {
    width: f32,
    round: bool,
}

impl Pen {
    const DEFAULT: Self = Self { width: 1.0, round: false };
}

macro_rules! pen_options {
    () => {
        tint_options!();

        /// Of this width, centred on its points. It is never thinner than a pixel, so 0 is one pixel at any zoom.
        #[inline]
        pub fn width(self, width: f32) -> Self {
            Self { pen: Pen { width, ..self.pen }, ..self }
        }

        /// With round ends and corners.
        #[inline]
        pub fn round(self) -> Self {
            Self { pen: Pen { round: true, ..self.pen }, ..self }
        }
    };
}

impl Point {
    tint_options!();

    /// As a square with this side, centred on its position. 0 is one pixel at any zoom.
    #[inline]
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }
}

impl Line {
    pen_options!();

    /// Shaded from one end to the other.
    #[inline]
    #[doc(alias = "end_colors")]
    pub fn end_colours(self, from: Colour, to: Colour) -> Self {
        Self { colours: [from, to], ..self }
    }
}

impl<'a> Polyline<'a> {
    pen_options!();

    /// Going on from its last point to its first.
    #[inline]
    pub fn closed(self) -> Self {
        Self { closed: true, ..self }
    }

    /// With a colour for each point.
    #[inline]
    #[doc(alias = "corner_colors")]
    pub fn corner_colours(self, colours: &'a [Colour]) -> Self {
        Self { colours: Some(colours), ..self }
    }
}

impl Drawable for Point {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { position, size, tint } = self;
        if !(position.is_finite() && size >= 0.0 && canvas.sync_shapes()) {
            return;
        }
        let (plane, corner) = (&canvas.list.shapes.plane, Corner { position, colour: Colour::WHITE });
        let quad = if is_hairline(size, plane.magnification(position)) {
            hairline::segment(plane, [corner; 2])
        } else {
            let [left, right] = across(corner.moved(plane.nudge(position)), Vec2::X * size / 2.0);
            between(across(left, Vec2::Y * size / 2.0), across(right, Vec2::Y * size / 2.0))
        };
        canvas.emit_quads(&[quad], tint.colour());
    }
}

impl Drawable for Line {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { ends: [from, to], colours, pen, tint } = self;
        if pen.round {
            return canvas.draw(Polyline { pen, tint, ..polyline(&self.ends).corner_colours(&colours) });
        }
        if !((to - from).is_finite() && pen.width >= 0.0 && canvas.sync_shapes()) {
            return;
        }
        let plane = &canvas.list.shapes.plane;
        let ends =
            [Corner { position: from, colour: colours[0] }, Corner { position: to, colour: colours[1] }];
        let quad = if is_hairline(pen.width, plane.magnification(from).max(plane.magnification(to))) {
            hairline::segment(plane, ends)
        } else {
            let (nudge, normal) =
                (plane.nudge(from), (to - from).normalize_or_zero().perp() * (pen.width / 2.0));
            between(across(ends[0].moved(nudge), normal), across(ends[1].moved(nudge), normal))
        };
        canvas.emit_quads(&[quad], tint.colour());
    }
}

impl Drawable for Polyline<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        if self.pen.width.is_finite() && self.pen.width >= 0.0 {
            canvas.draw_path(
                self.points,
                self.colours,
                self.closed,
                self.tint.colour(),
                |canvas, scratch| {
                    self.stroke(canvas, scratch);
                },
            );
        }
    }
}

impl Polyline<'_> {
    fn stroke(&self, canvas: &mut Canvas<'_>, scratch: &mut PathScratch) {
        let PathScratch { corners, rim, quads, painted, .. } = scratch;
        let (plane, overlap_shows) =
            (&canvas.list.shapes.plane, canvas.overlap_shows(self.tint.colour(), corners));
        let magnification =
            corners.iter().map(|corner| plane.magnification(corner.position)).fold(0.0, f32::max);
        let closed = self.closed && corners.len() > 2;
        let cannot_cross = if closed { is_convex(corners) } else { corners.len() <= 3 };
        if closed {
            corners.push(corners[0]);
        }
        if is_hairline(self.pen.width, magnification) {
            // The magnification is infinite if a point is behind the eye, and so in no pixel.
            if overlap_shows && corners.len() > 2 && magnification.is_finite() {
                let viewport = canvas.state().viewport.size.min(glam::UVec2::splat(1 << 15));
                hairline::disjoint(plane, viewport, corners, painted, quads);
                return quads.push(spanning(corners));
            }
            if corners.len() == 1 {
                corners.push(corners[0]);
            }
            return quads.extend(corners.array_windows().map(|&ends| hairline::segment(plane, ends)));
        }

        let nudge = plane.nudge(corners[0].position);
        corners.iter_mut().for_each(|corner| corner.position += nudge);
        let mut stroke =
            Stroke { half_width: self.pen.width / 2.0, round: self.pen.round, magnification, rim, quads };
        let mitred = stroke.along(corners, closed);
        if overlap_shows && !(mitred && cannot_cross) {
            corners.clear();
            corners.extend(quads.drain(..).flat_map(clockwise));
            canvas.cover_once(scratch, 4);
        }
    }
}

impl Canvas<'_> {
    /// Gives `build` a path's distinct corners, of which there is at least one, and draws the quads that it makes.
    pub(super) fn draw_path(
        &mut self,
        points: &[Vec2],
        colours: Option<&[Colour]>,
        closed: bool,
        colour: Colour,
        build: impl FnOnce(&mut Self, &mut PathScratch),
    ) {
        let count = points.len();
        if count > MAX_POINTS {
            return self.invalid(|| {
                format!("a polyline or polygon has at most {MAX_POINTS} points, not {count}; split it")
            });
        }
        if let Some(given) = colours.map(<[_]>::len).filter(|&given| given != count) {
            return self
                .invalid(|| format!("a shape of {count} points needs {count} corner colours, not {given}"));
        }
        if !(count > 0 && points.iter().all(|point| point.is_finite()) && self.sync_shapes()) {
            return;
        }
        self.with_scratch(|canvas, scratch| {
            let corners = &mut scratch.corners;
            corners.extend(points.iter().enumerate().map(|(index, &position)| Corner {
                position,
                colour: colours.map_or(Colour::WHITE, |colours| colours[index]),
            }));
            corners.dedup_by_key(|corner| corner.position);
            if closed && corners.len() > 1 {
                corners.pop_if(|last| last.position == points[0]);
            }
            build(canvas, scratch);
            canvas.emit_quads(&scratch.quads, colour);
        });
    }
}
