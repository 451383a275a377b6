//! Points, lines, rectangles, ellipses, polygons and small strips, for [`Canvas::draw`](crate::Canvas::draw).
//!
//! They are sprites of one white texel, so they batch with sprites and take any shader, which sees
//! coordinates 0 to 1 across their bounds. None blends a pixel twice, so all can be translucent.
//! A shader with a [margin](crate::Shaping) reads a picture of the shape instead, and so finds its edges.
//! One with a negative width or radius, or a number that is not finite, draws nothing.
//!
//! ```no_run
//! # use ashfx::{shapes, Canvas, Colour, Rect};
//! # fn draw(canvas: &mut Canvas) {
//! canvas.draw(shapes::rectangle(Rect::new(8.0, 8.0, 64.0, 24.0)).rounded(6.0).tinted(Colour::BLUE));
//! canvas.draw(shapes::circle((120.0, 40.0), 16.0).outlined(2.0).alpha(0.5));
//! canvas.draw(shapes::line((0.0, 0.0), (50.0, 20.0)));
//! # }
//! ```

// `rectangle`, `path` and `immediate` have the public shapes. `figure` and `stroke` turn them into quads, which
// `overlap` keeps from overlapping, and which `quads` or `mask` draws.
// `plane` says where in the viewport a point is.
mod figure;
mod immediate;
mod mask;
mod overlap;
mod path;
mod plane;
mod quads;
mod rectangle;
mod stroke;

pub use immediate::{Triangles, fan, strip, triangles};
pub use path::{Line, Point, Polygon, Polyline, Triangle, line, point, polygon, polyline, triangle};
pub(super) use quads::ShapeCache;
pub use rectangle::{Ellipse, Rectangle, circle, ellipse, rectangle};
