//! Drawing shapes.

use glam::Vec2;

use super::prelude::*;
use crate::shapes;

/// Draws a rectangle, with corners of this radius. With an `outline` above 0, it draws only a line of that width
/// inside its edge. Shapes batch with sprites, take any shader, and blend no pixel twice.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_rectangle(
    renderer: Option<&mut AshfxRenderer>,
    rect: AshfxRect,
    radius: f32,
    outline: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        finite(&[radius, outline], "a radius and an outline")?;
        let shape = shapes::rectangle(rect.get()?).rounded(radius).tinted(colour.into());
        canvas.draw(given(outline).map_or(shape, |width| shape.outlined(width)));
        Ok(())
    })
}

/// Draws an ellipse about a point. `outline` is as for a rectangle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_ellipse(
    renderer: Option<&mut AshfxRenderer>,
    x: f32,
    y: f32,
    radius_x: f32,
    radius_y: f32,
    outline: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        finite(&[x, y, radius_x, radius_y, outline], "an ellipse's numbers")?;
        let shape = shapes::ellipse((x, y), (radius_x, radius_y)).tinted(colour.into());
        canvas.draw(given(outline).map_or(shape, |width| shape.outlined(width)));
        Ok(())
    })
}

/// Draws a line. It is never thinner than a pixel, and at that width includes the pixels of both ends.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_line(
    renderer: Option<&mut AshfxRenderer>,
    from_x: f32,
    from_y: f32,
    to_x: f32,
    to_y: f32,
    width: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        finite(&[from_x, from_y, to_x, to_y, width], "a line's numbers")?;
        canvas.draw(shapes::line((from_x, from_y), (to_x, to_y)).width(width).tinted(colour.into()));
        Ok(())
    })
}

unsafe fn read_points<'a>(points: *const f32, count: usize, width: f32) -> Result<&'a [Vec2]> {
    // SAFETY: the contract.
    let points: &[Vec2] = unsafe { array(points.cast(), count, "points") }?;
    points.iter().try_for_each(|point| finite(point.as_ref(), "a point"))?;
    finite(&[width], "a width").map(|()| points)
}

/// Draws a line through `count` points, each of which is two floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_polyline(
    renderer: Option<&mut AshfxRenderer>,
    points: *const f32,
    count: usize,
    width: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        // SAFETY: the contract.
        let points = unsafe { read_points(points, count, width) }?;
        canvas.draw(shapes::polyline(points).width(width).tinted(colour.into()));
        Ok(())
    })
}

/// Draws a polygon of `count` such points, which can be concave. With an `outline` above 0, it draws only its edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_polygon(
    renderer: Option<&mut AshfxRenderer>,
    points: *const f32,
    count: usize,
    outline: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        // SAFETY: the contract.
        let shape = shapes::polygon(unsafe { read_points(points, count, outline) }?).tinted(colour.into());
        canvas.draw(given(outline).map_or(shape, |width| shape.outlined(width)));
        Ok(())
    })
}
