//! When the painter is used, and what it says of the rest.

use ashfx::ash::vk;
use ashfx::shader::Program;

use super::*;
use crate::engine_pass::EnginePass;

type Drawing<'a> = &'a dyn Fn(&mut Canvas, Draw);

#[test]
fn what_it_cannot_paint_is_drawn_in_order_and_reported() {
    let stats = Executors::new().compare_any("mixture", Same, |rig| {
        let (white, sprite) = (rig.white(), speckled(rig, (8, 8)));
        let derives =
            rig.fragment("void main() { gl_FragColor = vec4(dFdx(gl_FragCoord.x), 0.0, 1.0, 1.0); }");
        let float =
            rig.create_surface_with((4, 4), SurfaceOptions::default().format(Format::Rgba16Float)).unwrap();
        let smooth = rig
            .create_surface_with((4, 4), SurfaceOptions { samples: 4, ..SurfaceOptions::default() })
            .unwrap();
        let corners = [(0.0, 0.0), (64.0, 0.0), (0.0, 32.0)]
            .map(|at| Vertex::new(Vec2::from(at), Colour::RED, Vec2::ZERO));
        let obstacles: [Drawing; 7] = [
            &|canvas, _| canvas.draw(Vertices::new(Vertex::format(), Primitive::Triangles, &corners)),
            &|canvas, draw| canvas.on(float, |canvas| canvas.draw(draw)),
            &|canvas, draw| canvas.on(smooth, |canvas| canvas.draw(draw)),
            &|canvas, draw| (canvas.set_depth_test(Some(DepthTest::default())), canvas.draw(draw)).1,
            &|canvas, draw| (canvas.set_shader(derives), canvas.draw(draw)).1,
            &|canvas, draw| (canvas.set_sampling(Sampling::MIPMAP), canvas.draw(draw)).1,
            &|_, _| {},
        ];
        rig.paint((64, 32), |canvas| {
            for (index, obstacle) in (0..).zip(obstacles) {
                let at = vec2(6.0 * index as f32, 2.0 * index as f32);
                canvas.timed("painted", |canvas| canvas.draw(sprite.at(at).scaled(2.0)));
                canvas.scoped(|canvas| obstacle(canvas, white.at(at + 3.0).scaled(9.0)));
            }
        })
    });
    let Unpainted { off, geometry, target, tests, shader, mipmaps, slower, .. } = stats.unpainted;
    assert_eq!([off, geometry, target, tests, shader, mipmaps, slower], [0, 1, 2, 1, 1, 1, 0]);
    assert_eq!((stats.painted, stats.draws), (7, 6));
}

#[test]
fn a_samplers_mipmaps_are_left_to_the_rasteriser() {
    let mut rig = Rig::with_painter(Compute::Always);
    let shader = rig
        .fragment("uniform sampler2D u_ink; void main() { gl_FragColor = texture2D(u_ink, v_vTexcoord); }");
    let (white, ink) = (rig.white(), rig.solid((4, 4), RED));
    for (sampling, left) in [(Sampling::LINEAR, 0), (Sampling::MIPMAP, 1)] {
        rig.set_texture(shader, "u_ink", ink, sampling).unwrap();
        let picture = rig.paint((1, 1), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(white.at(Vec2::ZERO));
        });
        picture.expect(0, 0, RED);
        assert_eq!((rig.stats().unpainted.mipmaps, rig.stats().draws), (left, left));
    }
}

#[test]
fn a_file_from_before_the_painter_is_drawn() {
    let mut rig = Rig::with_painter(Compute::Always);
    let shader =
        rig.compiled(Program::from_precompiled(include_bytes!("../../fixtures/released/mirror.ashfx")));
    let white = rig.white();
    rig.paint((4, 4), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(white.at(Vec2::ZERO));
    });
    assert_eq!((rig.stats().unpainted.shader, rig.stats().draws), (1, 1));
}

#[test]
fn by_default_a_still_scene_keeps_its_executor_and_a_small_one_is_drawn() {
    let mut rig = Rig::new();
    let sprite = shaded(&mut rig);
    let mut frame = |count| {
        let picture = rig.paint(SIZE, |canvas| scatter(canvas, sprite, count, &mut Rng::with_seed(1)));
        (picture, rig.stats())
    };
    let (first, stats) = frame(3000);
    for _ in 0..4 {
        let (picture, again) = frame(3000);
        picture.expect_like(&first, 0);
        assert_eq!(again.painted, stats.painted);
    }
    let Stats { painted, unpainted, .. } = frame(3).1;
    assert_eq!((painted, unpainted.off + unpainted.slower), (0, 1));
}

#[test]
fn a_painting_does_the_clear_before_it_only_if_that_is_of_the_whole_target() {
    Executors::new().compare("clears", Same, |rig| {
        let (sprite, other) = (speckled(rig, (8, 8)), rig.create_surface((40, 40)).unwrap());
        rig.paint(SIZE, |canvas| {
            canvas.clear(Colour::rgba(255, 0, 255, 102));
            canvas.set_scissor(PixelRect::new(20, 20, 70, 50));
            canvas.draw(sprite.at((18.0, 18.0)));
            canvas.set_scissor(PixelRect::new(50, 30, 70, 50));
            canvas.clear(Colour::GREEN);
            canvas.draw(sprite.at((48.0, 48.0)));
            canvas.on(other, |canvas| canvas.clear(Colour::BLUE));
            canvas.draw(other.at((90.0, 60.0)));
        })
    });
}

#[test]
fn a_host_with_nothing_enabled_can_force_it() {
    let engine = crate::engine::Engine::bare();
    let options = RendererOptions { painter: Compute::Always, page_size: 256, ..RendererOptions::default() };
    // SAFETY: the engine outlives the renderer, and has enabled what its loan says.
    let device = unsafe { Device::adopt(engine.loan()) }.unwrap();
    crate::embedding::draws_a_frame(&engine, Renderer::new(&device, options).unwrap());
}

#[test]
fn painting_on_what_a_hosts_pass_is_yet_to_read_is_an_error_after_a_clear_too() {
    let engine = crate::engine::Engine::new();
    let pass = EnginePass::new(&engine, &[vk::Format::R8G8B8A8_UNORM], (8, 4), vk::SampleCountFlags::TYPE_1);
    let options = RendererOptions { painter: Compute::Always, page_size: 256, ..RendererOptions::default() };
    // SAFETY: the engine outlives the renderer, and has enabled what its loan says.
    let mut renderer = Renderer::new(&unsafe { Device::adopt(engine.loan()) }.unwrap(), options).unwrap();
    pass.add_output(&mut renderer, 0, Encoding::default()).unwrap();
    let (surface, white) = (renderer.create_surface((4, 4)).unwrap(), renderer.white());
    let result = pass.frame(&mut renderer, |frame| {
        frame.canvas_on(surface).clear(Colour::RED);
        frame.gui().draw(surface.at(Vec2::ZERO));
        frame.canvas_on(surface).draw(white.at(Vec2::ZERO));
    });
    expect_error(result, &["changes after being drawn", "second surface"]);
}
