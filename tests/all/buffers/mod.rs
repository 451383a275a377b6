//! Buffers, storage blocks, instances and indirect draws.

mod instancing;
mod lent;
mod sprites;
mod storage;

use ashfx::glam::{Mat4, Vec2, Vec3, Vec4};
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

/// The GLSL of `docs/buffers.md`, from 1.
fn example(number: usize) -> &'static str {
    let page = include_str!("../../../docs/buffers.md");
    page.split("```glsl").nth(number).unwrap().split("```").next().unwrap().trim_start()
}

/// A fragment stage that writes `c`, behind the default vertex stage.
fn fragment(renderer: &mut Renderer, text: &str) -> Shader {
    let text = format!("layout(location = 0) out vec4 c; {text}");
    renderer.add_shader(Program::vulkan(None, Source::new("test.frag", text)).unwrap()).unwrap()
}

/// A vertex stage whose `body` moves the point `p`, in pixels, and sets the flat colour `ink`.
fn inking(renderer: &mut Renderer, declarations: &str, body: &str) -> Shader {
    let vertex = format!(
        "{declarations} flat out vec4 ink;
         void main() {{ vec2 p; {body} gl_Position = gm_Matrices[4] * vec4(p, 0.0, 1.0); }}"
    );
    let fragment = "flat in vec4 ink; layout(location = 0) out vec4 c; void main() { c = ink; }";
    let program = Program::vulkan(Some(Source::new("test.vert", vertex)), Source::new("test.frag", fragment));
    renderer.add_shader(program.unwrap()).unwrap()
}

/// A strip that covers the pixel at the origin.
const PIXEL: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

fn positions() -> VertexFormat {
    VertexFormat::builder().position_2d().build().unwrap()
}

fn row<const N: usize>(colours: [Rgba8; N]) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, _| colours[x as usize]
}

fn red(level: u8) -> Rgba8 {
    [level, 0, 0, 255]
}
