//! Compressed textures, arrays, gathering, tuned samplers, shared depth, and what a host's images must be.

mod arrays;
mod compressed;
mod depth;
mod files;
mod gather;
mod imports;
mod tuning;

use ashfx::ash::vk::Format as F;
use ashfx::glam::Vec2;
use ashfx::shader::{Program, Source, TextureKind};
use ashfx::*;

use crate::common::*;

const YELLOW: Rgba8 = [255, 255, 0, 255];
/// The colours of a [`ladder`]'s levels.
const RUNGS: [Rgba8; 5] = [RED, GREEN, BLUE, WHITE, YELLOW];

/// A Vulkan fragment stage that writes the value of `colour`. It has `uv`, and the draw's texture as `own`.
#[track_caller]
fn reading(rig: &mut Rig, declarations: &str, colour: &str) -> Shader {
    let text = format!(
        "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 result;
        layout(set = 1, binding = 0) uniform sampler2D own; {declarations}
        void main() {{ result = {colour}; }}"
    );
    rig.compiled(Program::vulkan(None, Source::new("test.frag", text)))
}

/// What a shader writes when it draws a sprite over a surface of this size.
#[track_caller]
fn shaded(rig: &mut Rig, shader: Shader, sprite: Sprite, size: (u32, u32)) -> Picture {
    rig.paint(size, |canvas| {
        canvas.set_blend(Blend::OFF);
        canvas.set_shader(shader);
        canvas.draw(sprite.stretched(Rect::new(0.0, 0.0, size.0 as f32, size.1 as f32)));
    })
}

/// 16 by 16, and each of its levels in another colour.
fn ladder() -> TextureData {
    let levels = RUNGS.iter().enumerate().map(|(level, colour)| colour.repeat(256 >> (2 * level)));
    TextureData::new(F::R8G8B8A8_UNORM, (16, 16), levels.collect())
}

/// A BC1 block of one colour, whose channels are each 0 or 255.
fn bc1([red, green, blue, _]: Rgba8) -> [u8; 8] {
    let packed = u16::from(red >> 3) << 11 | u16::from(green >> 2) << 5 | u16::from(blue >> 3);
    u64::from(packed).to_le_bytes()
}

fn make(renderer: &mut Renderer, data: &TextureData) -> Sprite {
    renderer.create_sprite_from_data(data, SpriteOptions::default()).unwrap()
}
