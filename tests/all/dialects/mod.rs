//! The pictures that translated shaders draw.

mod discards;
mod gamemaker;
mod maths;
mod merging;
mod precompiled;
mod rewording;
mod samplers;
mod shadertoy;
mod tables;
mod uniforms;
mod vulkan;

use ashfx::glam::Vec2;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

/// What most shaders here must come to: `vec4(0.2, 0.4, 0.6, 1.0)`.
const STEEL: Rgba8 = [51, 102, 153, 255];
const SIZE: (u32, u32) = (8, 8);

/// Every pixel differs, so any flip or shift shows.
fn marked(x: u32, y: u32) -> Rgba8 {
    [20 + 28 * x as u8, 20 + 28 * y as u8, 99, 255]
}

fn on_own_page(rig: &mut Rig, pixel: impl Fn(u32, u32) -> Rgba8) -> Sprite {
    rig.create_texture(SIZE, &image(SIZE, pixel), TextureOptions::default()).unwrap()
}

fn toy(rig: &mut Rig, text: &str) -> Shader {
    rig.compiled(Program::shadertoy(Source::new("test.glsl", text)))
}

/// The three ways to fill a target, each of which compiles to different code.
#[derive(Clone, Copy, Debug)]
enum Way {
    Sprite,
    Mesh,
    Pass,
}

impl Way {
    const ALL: [Self; 3] = [Self::Sprite, Self::Mesh, Self::Pass];

    /// Draws a sprite of [`SIZE`] on a target of that size, with blending off.
    fn paint(
        self,
        rig: &mut Rig,
        shader: Shader,
        sprite: Sprite,
        set_up: impl FnOnce(&mut Canvas),
    ) -> Picture {
        let corner = |(u, v)| Vertex::new(Vec2::new(u, v) * SIZE.0 as f32, Colour::WHITE, (u, v));
        let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(corner);
        rig.paint(SIZE, |canvas| {
            canvas.set_blend(Blend::OFF);
            canvas.set_shader(shader);
            set_up(canvas);
            match self {
                Self::Sprite => canvas.draw(sprite.at(Vec2::ZERO)),
                Self::Mesh => canvas.draw(
                    Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners).textured(sprite),
                ),
                Self::Pass => canvas.cover(sprite),
            }
        })
    }
}

/// Asserts the picture that a shader makes of a sprite, drawn in every way.
#[track_caller]
fn expect_every_way(rig: &mut Rig, shader: Shader, sprite: Sprite, want: impl Fn(u32, u32) -> Rgba8) {
    for way in Way::ALL {
        println!("as a {way:?}");
        way.paint(rig, shader, sprite, |_| ()).expect_all(&want);
    }
}

/// Asserts that each shader, drawn on a sprite of [`STEEL`], gives that colour. Each has the name of its quirk.
#[track_caller]
fn expect_steel(cases: &[(&str, &str)], compile: impl Fn(&mut Rig, &str) -> Shader) {
    let mut rig = Rig::new();
    let sprite = rig.solid(SIZE, STEEL);
    for (quirk, text) in cases {
        println!("{quirk}");
        let shader = compile(&mut rig, text);
        Way::Sprite.paint(&mut rig, shader, sprite, |_| ()).expect_all(|_, _| STEEL);
    }
}
