//! Shapes that are given by their points: points, lines, polylines, triangles and polygons.

use glam::Vec2;

use super::quads::{Corner, PathScratch, clockwise, fan_quads, spanning};
use super::stroke::{Stroke, across, between, disjoint_hairlines, hairline, is_hairline};
use crate::canvas::{Canvas, Drawable};
use crate::types::{Colour, Tint, builder_methods, tint_options};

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
    Line { ends, colours: [Colour::WHITE; 2], width: 1.0, round: false, tint: Tint::WHITE }
}

/// A white [`line()`] through up to 65,536 points.
#[inline]
#[doc(alias = "draw_path")]
pub fn polyline(points: &[Vec2]) -> Polyline<'_> {
    Polyline { points, colours: None, width: 1.0, round: false, closed: false, tint: Tint::WHITE }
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
    width: f32,
    round: bool,
    tint: Tint,
}

/// What [`polyline`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Polyline<'a> {
    points: &'a [Vec2],
    colours: Option<&'a [Colour]>,
    width: f32,
    round: bool,
    closed: bool,
    tint: Tint,
}

macro_rules! pen_options {
    () => {
        tint_options!();

        builder_methods! {
            /// Of this width, centred on its points. It is never thinner than a pixel, so 0 is one pixel at any zoom.
            pub fn width(self, width: f32) => self.width = width;
            /// With round ends and corners.
            pub fn round(self) => self.round = true;
        }
    };
}

impl Point {
    tint_options!();

    builder_methods! {
        /// As a square with this side, centred on its position. 0 is one pixel at any zoom.
        pub fn size(self, size: f32) => self.size = size;
    }
}

impl Line {
    pen_options!();

    builder_methods! {
        /// Shaded from one end to the other.
        #[doc(alias = "end_colors")]
        pub fn end_colours(self, from: Colour, to: Colour) => self.colours = [from, to];
    }
}

impl<'a> Polyline<'a> {
    pen_options!();

    builder_methods! {
        /// Going on from its last point to its first.
        pub fn closed(self) => self.closed = true;
        /// With a colour for each point.
        #[doc(alias = "corner_colors")]
        pub fn corner_colours(self, colours: &'a [Colour]) => self.colours = Some(colours);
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
            hairline(plane, [corner; 2])
        } else {
            let [left, right] = across(corner.moved(plane.nudge(position)), Vec2::X * size / 2.0);
            between(across(left, Vec2::Y * size / 2.0), across(right, Vec2::Y * size / 2.0))
        };
        canvas.emit_quads(&[quad], tint.colour());
    }
}

impl Drawable for Line {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { ends: [from, to], colours, width, round, tint } = self;
        if round {
            return canvas.draw(Polyline {
                width,
                round,
                tint,
                ..polyline(&self.ends).corner_colours(&colours)
            });
        }
        if !((to - from).is_finite() && width >= 0.0 && canvas.sync_shapes()) {
            return;
        }
        let plane = &canvas.list.shapes.plane;
        let ends =
            [Corner { position: from, colour: colours[0] }, Corner { position: to, colour: colours[1] }];
        let quad = if is_hairline(width, plane.magnification(from).max(plane.magnification(to))) {
            hairline(plane, ends)
        } else {
            let (nudge, normal) = (plane.nudge(from), (to - from).normalize_or_zero().perp() * (width / 2.0));
            between(across(ends[0].moved(nudge), normal), across(ends[1].moved(nudge), normal))
        };
        canvas.emit_quads(&[quad], tint.colour());
    }
}

impl Drawable for Polyline<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        if self.width.is_finite() && self.width >= 0.0 {
            self.draw_with(canvas, |canvas, scratch| self.stroke(canvas, scratch));
        }
    }
}

impl Polyline<'_> {
    fn stroke(&self, canvas: &Canvas<'_>, scratch: &mut PathScratch) {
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
        if is_hairline(self.width, magnification) {
            // The magnification is infinite if a point is behind the eye, and so in no pixel.
            if overlap_shows && corners.len() > 2 && magnification.is_finite() {
                let viewport = canvas.state().viewport.size.min(glam::UVec2::splat(1 << 15));
                disjoint_hairlines(plane, viewport, corners, painted, quads);
                return quads.push(spanning(corners));
            }
            if corners.len() == 1 {
                corners.push(corners[0]);
            }
            return quads.extend(corners.array_windows().map(|&ends| hairline(plane, ends)));
        }

        let nudge = plane.nudge(corners[0].position);
        corners.iter_mut().for_each(|corner| corner.position += nudge);
        let mut stroke =
            Stroke { half_width: self.width / 2.0, round: self.round, magnification, rim, quads };
        let mitred = stroke.along(corners, closed);
        if overlap_shows && !(mitred && cannot_cross) {
            corners.clear();
            corners.extend(quads.drain(..).flat_map(clockwise));
            canvas.cover_once(scratch, 4);
        }
    }

    /// Gives `build` its distinct corners, of which there is at least one, and draws the quads that it makes.
    fn draw_with(&self, canvas: &mut Canvas<'_>, build: impl FnOnce(&Canvas<'_>, &mut PathScratch)) {
        let Self { points, colours, closed, tint, .. } = *self;
        let count = points.len();
        if count > MAX_POINTS {
            return canvas.invalid(|| {
                format!("a polyline or polygon has at most {MAX_POINTS} points, not {count}; split it")
            });
        }
        if let Some(given) = colours.map(<[_]>::len).filter(|&given| given != count) {
            return canvas
                .invalid(|| format!("a shape of {count} points needs {count} corner colours, not {given}"));
        }
        if !(count > 0 && points.iter().all(|point| point.is_finite()) && canvas.sync_shapes()) {
            return;
        }
        canvas.with_scratch(|canvas, scratch| {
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
            canvas.emit_quads(&scratch.quads, tint.colour());
        });
    }
}

/// A filled white triangle.
#[inline]
#[doc(alias = "draw_triangle")]
pub fn triangle(a: impl Into<Vec2>, b: impl Into<Vec2>, c: impl Into<Vec2>) -> Triangle {
    let points = [a.into(), b.into(), c.into()];
    Triangle { points, colours: [Colour::WHITE; 3], width: None, tint: Tint::WHITE }
}

/// A filled white polygon of up to 65,536 points. It can be concave; where it crosses itself, what an
/// odd number of edges surround is filled.
#[inline]
pub fn polygon(points: &[Vec2]) -> Polygon<'_> {
    Polygon { points, colours: None, width: None, tint: Tint::WHITE }
}

/// What [`triangle`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Triangle {
    points: [Vec2; 3],
    colours: [Colour; 3],
    width: Option<f32>,
    tint: Tint,
}

/// What [`polygon`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Polygon<'a> {
    points: &'a [Vec2],
    colours: Option<&'a [Colour]>,
    width: Option<f32>,
    tint: Tint,
}

impl Triangle {
    tint_options!();

    builder_methods! {
        /// Only an outline: a closed [`polyline`] of this width, centred on the edges.
        pub fn outlined(self, width: f32) => self.width = Some(width);
        /// With a colour for each point.
        #[doc(alias = "corner_colors")]
        pub fn corner_colours(self, colours: [Colour; 3]) => self.colours = colours;
    }
}

impl<'a> Polygon<'a> {
    tint_options!();

    builder_methods! {
        /// Only an outline: a closed [`polyline`] of this width, centred on the edges.
        pub fn outlined(self, width: f32) => self.width = Some(width);
        /// With a colour for each point.
        #[doc(alias = "corner_colors")]
        pub fn corner_colours(self, colours: &'a [Colour]) => self.colours = Some(colours);
    }
}

impl Drawable for Triangle {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { points, colours, width, tint } = self;
        if width.is_some() {
            canvas.draw(Polygon { points: &points, colours: Some(&colours), width, tint });
        } else if (points[0] + points[1] + points[2]).is_finite() && canvas.sync_shapes() {
            let quad = [0, 1, 2, 2].map(|at| Corner { position: points[at], colour: colours[at] });
            canvas.emit_quads(&[quad], tint.colour());
        }
    }
}

impl Drawable for Polygon<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { points, colours, width, tint } = self;
        let outline = Polyline { colours, tint, ..polyline(points).closed() };
        if let Some(width) = width {
            return canvas.draw(outline.width(width));
        }
        outline.draw_with(canvas, |canvas, scratch| {
            let corners = &scratch.corners;
            if is_convex(corners) {
                scratch.quads.extend(fan_quads(corners[0], &corners[1..]));
            } else {
                canvas.cover_once(scratch, corners.len());
            }
        });
    }
}

/// Whether a closed path always turns the same way, and goes round only once.
fn is_convex(corners: &[Corner]) -> bool {
    let [.., before, last] = *corners else { return true };
    let (mut point, mut edge) = (last.position, last.position - before.position);
    let (mut turns, mut reversals) = ([false; 2], 0);
    for corner in corners {
        let next = corner.position - point;
        let turn = edge.perp_dot(next);
        // Doubling back along a straight edge counts as turning both ways.
        let back = turn == 0.0 && edge.dot(next) < 0.0;
        turns = [turns[0] || turn < 0.0 || back, turns[1] || turn > 0.0 || back];
        reversals += u32::from((edge.x > 0.0) != (next.x > 0.0));
        (point, edge) = (corner.position, next);
    }
    turns != [true; 2] && reversals <= 2
}
