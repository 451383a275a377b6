//! What an image holds, and how that is read and written.

mod contents;
mod high_range;
mod passes;

use ashfx::glam::Vec2;
use ashfx::*;

use crate::common::*;

const BACKDROP: Colour = Colour::rgb(40, 70, 100);

/// How a sprite or surface looks when it is drawn over an opaque colour.
fn seen(rig: &mut Rig, picture: impl Into<Sprite>) -> Picture {
    let picture = picture.into();
    rig.paint(rig.size_of(picture).unwrap().into(), |canvas| {
        canvas.clear(BACKDROP);
        canvas.draw(picture.at(Vec2::ZERO));
    })
}

fn surface(rig: &mut Rig, size: (u32, u32), draw: impl FnOnce(&mut Canvas)) -> Surface {
    let surface = rig.create_surface(size).unwrap();
    draw(&mut rig.canvas_on(surface));
    surface
}

fn fill(canvas: &mut Canvas, blend: Blend, area: Rect, colour: Rgba8) {
    canvas.set_blend(blend);
    canvas.draw(shapes::rectangle(area).tinted(colour.into()));
}

const ALL: Rect = Rect::new(0.0, 0.0, 64.0, 64.0);
