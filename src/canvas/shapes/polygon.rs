//! Triangles and polygons.

use glam::Vec2;

use super::polyline;
use super::quads::{Corner, fan_quads};
use crate::canvas::{Canvas, Drawable};
use crate::types::{Colour, Tint, tint_options};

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

macro_rules! polygon_options {
    ($colours:ty, $store:expr) => {
        tint_options!();

        /// Only an outline: a closed [`polyline`] of this width, centred on the edges.
        #[inline]
        pub fn outlined(self, width: f32) -> Self {
            Self { width: Some(width), ..self }
        }

        /// With a colour for each point.
        #[inline]
        #[doc(alias = "corner_colors")]
        pub fn corner_colours(self, colours: $colours) -> Self {
            Self { colours: $store(colours), ..self }
        }
    };
}

impl Triangle {
    polygon_options!([Colour; 3], std::convert::identity);
}

impl<'a> Polygon<'a> {
    polygon_options!(&'a [Colour], Some);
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
        if let Some(width) = width {
            let mut outline = polyline(points).closed().width(width).tinted(tint.colour());
            outline.colours = colours;
            return canvas.draw(outline);
        }
        canvas.draw_path(points, colours, true, tint.colour(), |canvas, scratch| {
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
pub(super) fn is_convex(corners: &[Corner]) -> bool {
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
