//! The examples of `docs/shader-interface.md`.

use ashfx::shader::{Scalar, Spirv, UniformType};

use super::*;

fn example(number: usize) -> &'static str {
    let page = include_str!("../../../docs/shader-interface.md");
    page.split("```glsl").nth(number).unwrap().split("```").next().unwrap().trim_start()
}

#[test]
fn vulkan_glsl_draws_in_every_way() {
    let mut rig = Rig::new();
    let shader = rig.compiled(Program::vulkan(None, Source::new("ramp.frag", example(1))));
    let (sprite, ramp) = (rig.sprite(SIZE, |x, _| [16 + 32 * x as u8, 0, 0, 255]), rig.sprite(SIZE, marked));
    rig.set_texture(shader, "ramp", ramp, Sampling::NEAREST.repeating()).unwrap();
    rig.set_uniform(shader, "look.shift", &[0.25]).unwrap();
    expect_every_way(&mut rig, shader, sprite, |x, _| marked((x + 2) % 8, 4));
}

#[test]
fn ready_spirv_draws_in_every_way() {
    let compiler = shaderc::Compiler::new().unwrap();
    let module = compiler
        .compile_into_spirv(example(2), shaderc::ShaderKind::Fragment, "ready", "main", None)
        .unwrap();
    let uniforms = [("ink", UniformType { scalar: Scalar::Float, rows: 4, columns: 1 }, None)];
    let spirv =
        Spirv { name: "ready", fragment: module.as_binary(), uniforms: &uniforms, ..Spirv::default() };
    let mut rig = Rig::new();
    // SAFETY: the example keeps to the interface, and reads only the uniform that is listed.
    let shader = rig.compiled(unsafe { Program::from_foreign_spirv(&spirv) });
    rig.set_uniform(shader, "ink", &[0.0, 1.0, 1.0, 1.0]).unwrap();
    let sprite = on_own_page(&mut rig, marked);
    expect_every_way(&mut rig, shader, sprite, |x, y| [0, marked(x, y)[1], 99, 255]);
}
