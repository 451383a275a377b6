//! Rectangles and ellipses.

use glam::{Vec2, Vec4};

use super::figure::{Figure, Pose};
use crate::canvas::{Canvas, Drawable};
use crate::types::{Colour, Rect, Tint, builder_methods, tint_options};

/// A filled white rectangle. Its corners can be given in either order.
#[inline]
#[doc(alias("draw_rectangle", "draw_roundrect"))]
pub fn rectangle(rect: Rect) -> Rectangle {
    Rectangle { rect, radius: 0.0, style: FigureStyle::FILLED, tint: Tint::WHITE }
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
    Ellipse { centre: centre.into(), radii: radii.into(), style: FigureStyle::FILLED, tint: Tint::WHITE }
}

/// What [`rectangle`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Rectangle {
    rect: Rect,
    radius: f32,
    style: FigureStyle,
    tint: Tint,
}

/// What [`circle`] and [`ellipse`] make.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Ellipse {
    centre: Vec2,
    radii: Vec2,
    style: FigureStyle,
    tint: Tint,
}

/// The options that rectangles and ellipses share.
#[derive(Clone, Copy, Debug, PartialEq)]
struct FigureStyle {
    width: f32,
    degrees: f32,
    shading: Shading,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shading {
    Flat,
    Corners([Colour; 4]),
    Radial { centre: Colour, edge: Colour },
}

impl FigureStyle {
    const FILLED: Self = Self { width: f32::INFINITY, degrees: 0.0, shading: Shading::Flat };

    #[inline]
    fn figure(self, half: Vec2, radii: Vec2) -> Figure {
        let (centre_colour, corner_colours) = match self.shading {
            Shading::Flat => (Colour::WHITE, [Colour::WHITE; 4]),
            Shading::Corners(all) => ((all.map(Vec4::from).iter().sum::<Vec4>() / 4.0).into(), all),
            Shading::Radial { centre, edge } => (centre, [edge; 4]),
        };
        Figure { half, radii, width: self.width, centre_colour, corner_colours }
    }
}

macro_rules! figure_options {
    () => {
        tint_options!();

        builder_methods! {
            /// Only an outline, which lies inside the shape. It is never thinner than a pixel.
            pub fn outlined(self, width: f32) => self.style.width = width;
            /// Turned about its centre, counter-clockwise on screen.
            pub fn rotated(self, degrees: f32) => self.style.degrees = degrees;
            /// With a colour for each corner of its bounds: top left, top right, bottom right, bottom left.
            #[doc(alias = "corner_colors")]
            pub fn corner_colours(self, colours: [Colour; 4]) =>
                self.style.shading = Shading::Corners(colours);
            /// Shaded from its centre to its edge. An outline has the edge's colour.
            #[doc(alias = "radial_colors")]
            pub fn radial_colours(self, centre: Colour, edge: Colour) =>
                self.style.shading = Shading::Radial { centre, edge };
        }
    };
}

impl Rectangle {
    figure_options!();

    builder_methods! {
        /// With round corners. The radius is at most half of the shorter side.
        pub fn rounded(self, radius: f32) => self.radius = radius;
    }
}

impl Ellipse {
    figure_options!();
}

impl Drawable for Rectangle {
    #[cfg_attr(not(debug_assertions), inline)]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { rect, radius, style: style @ FigureStyle { width, degrees, shading }, tint } = self;
        let (half, grid) = (rect.size().abs() / 2.0, canvas.shaped_grid(rect.size()));
        let pose = Pose { centre: rect.centre(), degrees, colour: tint.colour() };
        let is_one_quad = radius == 0.0 && width == f32::INFINITY && canvas.shaped_margin() == 0.0;
        match (is_one_quad, shading) {
            (true, Shading::Flat) => canvas.on_grid(grid, |canvas| canvas.draw_box(half, None, pose)),
            (true, Shading::Corners(all)) => {
                canvas.on_grid(grid, |canvas| canvas.draw_box(half, Some(all), pose))
            }
            _ => {
                // Unlike `min`, this keeps a NaN.
                let radius = if radius > half.min_element() { half.min_element() } else { radius };
                canvas.draw_figure(style.figure(half, Vec2::splat(radius)), pose);
            }
        }
    }
}

impl Drawable for Ellipse {
    #[cfg_attr(not(debug_assertions), inline)]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { centre, radii, style, tint } = self;
        let pose = Pose { centre, degrees: style.degrees, colour: tint.colour() };
        canvas.draw_figure(style.figure(radii, radii), pose);
    }
}
