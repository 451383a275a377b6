//! Rectangles and ellipses.

use glam::{Vec2, Vec4};

use super::figure::{Figure, Pose};
use crate::canvas::{Canvas, Drawable};
use crate::types::{Colour, Rect, Tint, tint_options};

/// A filled white rectangle. Its corners can be given in either order.
#[inline]
#[doc(alias("draw_rectangle", "draw_roundrect"))]
pub fn rectangle(rect: Rect) -> Rectangle {
    Rectangle {
        rect,
        radius: 0.0,
        width: f32::INFINITY,
        degrees: 0.0,
        tint: Tint::WHITE,
        shading: Shading::Flat,
    }
}

/// A filled white circle.
#[inline]
#[doc(alias = "draw_circle")]
pub fn circle(centre: impl Into<Vec2>, radius: f32) -> Ellipse {
    ellipse(centre, Vec2::splat(radius))
}

/// A filled white ellipse, with a radius along each axis.
#[inline]
#[doc(alias = "draw_ellipse")]
pub fn ellipse(centre: impl Into<Vec2>, radii: impl Into<Vec2>) -> Ellipse {
    Ellipse {
        centre: centre.into(),
        radii: radii.into(),
        width: f32::INFINITY,
        degrees: 0.0,
        tint: Tint::WHITE,
        shading: Shading::Flat,
    }
}

/// What [`rectangle`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Rectangle {
    rect: Rect,
    radius: f32,
    width: f32,
    degrees: f32,
    tint: Tint,
    shading: Shading,
}

/// What [`circle`] and [`ellipse`] make.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Ellipse {
    centre: Vec2,
    radii: Vec2,
    width: f32,
    degrees: f32,
    tint: Tint,
    shading: Shading,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shading {
    Flat,
    Corners([Colour; 4]),
    Radial { centre: Colour, edge: Colour },
}

impl Shading {
    #[inline]
    fn on(self, figure: Figure) -> Figure {
        let (centre_colour, corner_colours) = match self {
            Self::Flat => return figure,
            Self::Corners(colours) => ((colours.map(Vec4::from).iter().sum::<Vec4>() / 4.0).into(), colours),
            Self::Radial { centre, edge } => (centre, [edge; 4]),
        };
        Figure { centre_colour, corner_colours, ..figure }
    }
}

macro_rules! figure_options {
    () => {
        tint_options!();

        /// Only an outline, which lies inside the shape. It is never thinner than a pixel.
        #[inline]
        pub fn outlined(self, width: f32) -> Self {
            Self { width, ..self }
        }

        /// Turned about its centre, counter-clockwise on screen.
        #[inline]
        pub fn rotated(self, degrees: f32) -> Self {
            Self { degrees, ..self }
        }

        /// With a colour for each corner of its bounds: top left, top right, bottom right, bottom left.
        #[inline]
        #[doc(alias = "corner_colors")]
        pub fn corner_colours(self, colours: [Colour; 4]) -> Self {
            Self { shading: Shading::Corners(colours), ..self }
        }

        /// Shaded from its centre to its edge. An outline has the edge's colour.
        #[inline]
        #[doc(alias = "radial_colors")]
        pub fn radial_colours(self, centre: Colour, edge: Colour) -> Self {
            Self { shading: Shading::Radial { centre, edge }, ..self }
        }
    };
}

impl Rectangle {
    figure_options!();

    /// With round corners. The radius is at most half of the shorter side.
    #[inline]
    pub fn rounded(self, radius: f32) -> Self {
        Self { radius, ..self }
    }
}

impl Ellipse {
    figure_options!();
}

impl Drawable for Rectangle {
    #[inline]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { rect, radius, width, degrees, tint, shading } = self;
        let (half, pose) =
            (rect.size().abs() / 2.0, Pose { centre: rect.centre(), degrees, colour: tint.colour() });
        let grid = canvas.shaped_grid(rect.size());
        let is_one_quad = radius == 0.0 && width == f32::INFINITY && canvas.shaped_margin() == 0.0;
        match (is_one_quad, shading) {
            (true, Shading::Flat) => canvas.on_grid(grid, |canvas| canvas.draw_box(half, None, pose)),
            (true, Shading::Corners(colours)) => {
                canvas.on_grid(grid, |canvas| canvas.draw_box(half, Some(colours), pose))
            }
            _ => {
                // Unlike `min`, this keeps a NaN.
                let radius = if radius > half.min_element() { half.min_element() } else { radius };
                canvas.draw_figure(
                    shading.on(Figure { width, ..Figure::new(half, Vec2::splat(radius)) }),
                    pose,
                );
            }
        }
    }
}

impl Drawable for Ellipse {
    #[inline]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { centre, radii, width, degrees, tint, shading } = self;
        canvas.draw_figure(
            shading.on(Figure { width, ..Figure::new(radii, radii) }),
            Pose { centre, degrees, colour: tint.colour() },
        );
    }
}
