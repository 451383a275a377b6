//! Each stock effect against its closed form.

mod colours;
mod geometry;
mod lighting;
mod post;
mod time;

use ashfx::effects::Effect;
use ashfx::glam::{Vec2, Vec3, Vec4};
use ashfx::*;

use crate::common::*;

const SIZE: (u32, u32) = (24, 16);

/// Every channel varies, and differently along each axis.
fn colourful(x: u32, y: u32) -> Rgba8 {
    [x * 10 + 7, y * 15 + 12, (x * 37 + y * 91) % 256, 255].map(|channel| channel as u8)
}

fn fractions(colour: impl Into<Colour>) -> Vec4 {
    colour.into().into()
}

fn bytes(colour: Vec4) -> Rgba8 {
    Colour::from(colour).into()
}

fn opaque(colour: Vec3) -> Rgba8 {
    bytes(colour.extend(1.0))
}

fn centre_of(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32, y as f32) + 0.5
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// A rig whose clock stands at this time, and whose next sprite is not at the corner of its page.
fn rig_at(time: f32) -> Rig {
    let mut rig = Rig::new();
    rig.set_inputs(Inputs { time, ..Inputs::default() });
    for _ in 0..2 {
        rig.solid((40, 16), GREEN);
    }
    rig
}

#[track_caller]
fn drawn(rig: &mut Rig, size: (u32, u32), effect: impl Effect, draw: impl Drawable) -> Picture {
    rig.paint(size, |canvas| {
        canvas.set_effect(effect);
        canvas.draw(draw);
    })
}

/// Runs steps over a surface that holds these bytes.
#[track_caller]
fn posted(
    rig: &mut Rig,
    size: (u32, u32),
    pixel: impl Fn(u32, u32) -> Rgba8,
    steps: &[impl Step],
) -> Picture {
    let bytes = rig.create_sprite(&image(size, pixel), SpriteOptions::exact()).unwrap();
    let [source, target] = [(); 2].map(|()| rig.create_surface(size).unwrap());
    let mut canvas = rig.canvas_on(source);
    canvas.set_blend(Blend::OFF);
    canvas.cover(bytes);
    rig.post_process(source, target, steps).unwrap_or_else(|error| panic!("{error}"));
    rig.read(target)
}
