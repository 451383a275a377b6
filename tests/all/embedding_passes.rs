//! Drawing inside a host's open pass.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{self, Format as F, SampleCountFlags as Samples};
use ashfx::glam::Mat4;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;
use crate::embedding::{halves, solid};
use crate::engine::*;
use crate::engine_pass::EnginePass;

const GREY: Rgba8 = [128, 128, 128, 255];

/// With classic passes and with dynamic rendering, each with and without `independentBlend`.
fn engines() -> impl Iterator<Item = Engine> {
    let makers: [fn() -> Engine; 4] = [
        Engine::bare,
        || Engine::with(vk::API_VERSION_1_1, |_| {}),
        || Engine::with(vk::API_VERSION_1_3, |features| features.independent_blend = false),
        || Engine::with(vk::API_VERSION_1_3, |_| {}),
    ];
    makers.into_iter().map(|make| make())
}

#[test]
fn other_attachments_keep_their_pixels() {
    for (engine, (attachment, samples)) in
        engines().zip([(1, Samples::TYPE_1), (2, Samples::TYPE_4)].into_iter().cycle())
    {
        let pass =
            EnginePass::new(&engine, &[F::R16G16B16A16_SFLOAT, UNORM, F::B8G8R8A8_SRGB], (8, 4), samples);
        let mut renderer = engine.renderer();
        pass.add_output(&mut renderer, attachment, Encoding::default()).unwrap();
        let red = solid(&mut renderer, RED);
        type Draw<'a> = &'a dyn Fn(&mut Frame);
        let frames: [(Draw, _); 4] = [
            (&|frame| frame.gui().draw(red.at((0.0, 0.0))), halves(RED, BLACK)),
            (
                &|frame| {
                    let mut canvas = frame.gui();
                    canvas.set_blend(Blend::ADD);
                    canvas.draw(red.at((0.0, 0.0)));
                },
                halves([255, 255, 0, 255], BLACK),
            ),
            (&|frame| frame.gui().clear(Colour::BLUE), halves(BLUE, BLUE)),
            (
                &|frame| {
                    frame.canvas().clear(Colour::from(GREY));
                    frame.gui().draw(red.at((4.0, 0.0)));
                },
                halves(GREY, RED),
            ),
        ];
        for (draw, want) in frames {
            for (index, picture) in (0..).zip(pass.frame(&mut renderer, draw).unwrap()) {
                picture.expect_all(
                    |x, y| if index == attachment { want(x, y) } else { halves(GREEN, BLACK)(x, y) },
                );
            }
        }

        let replaced = pass.frame(&mut renderer, |frame| {
            let mut canvas = frame.gui();
            canvas.set_blend(Blend::BM_MIN);
            canvas.draw(red.at((0.0, 0.0)));
        });
        match engine.features.independent_blend {
            true => replaced.unwrap()[0].expect_all(halves(GREEN, BLACK)),
            false => expect_error(replaced, &["only some targets", "independentBlend"]),
        }
    }
}

#[test]
fn a_shaders_further_outputs_go_to_the_following_attachments() {
    let code = "void main() { gl_FragData[0] = vec4(1, 0, 0, 1); gl_FragData[1] = vec4(0, 0, 1, 1); }";
    let program = Program::gamemaker(None, Source::new("two.fsh", code)).unwrap();
    for engine in engines() {
        let (pass, mut renderer) =
            (EnginePass::new(&engine, &[UNORM; 3], (8, 4), Samples::TYPE_1), engine.renderer());
        pass.add_output(&mut renderer, 1, Encoding::default()).unwrap();
        let (shader, white) = (renderer.add_shader(program.clone()).unwrap(), renderer.white());
        let pictures = pass.frame(&mut renderer, |frame| {
            let mut canvas = frame.gui();
            canvas.set_shader(shader);
            canvas.draw(white.stretched(Rect::new(4.0, 0.0, 4.0, 4.0)));
        });
        for (picture, right) in pictures.unwrap().iter().zip([BLACK, RED, BLUE]) {
            picture.expect_all(halves(GREEN, right));
        }
    }
}

#[test]
fn the_pipelines_of_a_render_pass_go_with_it() {
    let engine = Engine::bare();
    let (mut renderer, new_pass) =
        (engine.renderer(), || EnginePass::new(&engine, &[UNORM], (8, 4), Samples::TYPE_1));
    let (red, level) = (solid(&mut renderer, RED), renderer.memory().pipelines);
    let output = new_pass().add_output(&mut renderer, 0, Encoding::default()).unwrap();
    for _ in 0..3 {
        let pass = new_pass();
        pass.describe(&mut renderer, output, 0).unwrap();
        // A dropped frame makes the output's stand-in anew.
        renderer.begin_frame().unwrap().gui().draw(red.at((0.0, 0.0)));
        let pictures = pass.frame(&mut renderer, |frame| frame.gui().draw(red.at((4.0, 0.0))));
        pictures.unwrap()[0].expect_all(halves(GREEN, RED));
        assert_eq!(renderer.memory().pipelines, level + 1);
    }
    renderer.remove_output(output).unwrap();
    engine.flush(&mut renderer).unwrap();
    assert_eq!(renderer.memory().pipelines, level);
}

#[test]
fn a_subpass_that_cannot_be_is_refused() {
    let engine = Engine::bare();
    let mut renderer =
        engine.renderer_for(HostOutput { pass: Some(HostPass::default()), ..HostOutput::new(UNORM, (4, 4)) });
    let (output, own_pass) =
        (renderer.output(), renderer.add_host_output(HostOutput::new(UNORM, (4, 4)), Default::default()));
    let mut set = |output, colour_formats: &[F], attachment, index| unsafe {
        renderer.set_subpass(output, Subpass { colour_formats, attachment, index, ..Subpass::default() })
    };
    expect_error(set(own_pass.unwrap(), &[], 0, 0), &["HostOutput", "pass"]);
    expect_error(set(output, &[UNORM], 1, 0), &["attachment 1"]);
    expect_error(set(output, &[F::B8G8R8A8_SRGB, UNORM], 0, 0), &["R8G8B8A8_UNORM", "attachment 0"]);
    expect_error(set(output, &[UNORM; 9], 0, 0), &["9 colour attachments"]);
    expect_error(set(output, &[UNORM, DEPTH], 0, 0), &["D32_SFLOAT"]);
    expect_error(set(output, &[], 0, 2), &["subpass 2", "null"]);

    // The host has forgotten to name its render pass.
    let (commands, white, mut frame) = (engine.begin(), renderer.white(), renderer.begin_frame().unwrap());
    frame.gui().cover(white);
    let recording = unsafe { frame.record_for_pass(commands) }.unwrap();
    expect_error(engine.complete(&mut renderer, commands, recording), &["dynamic rendering", "set_subpass"]);
}

#[test]
fn draws_inside_the_hosts_pass_at_its_format_samples_and_depth() {
    let kinds = [(F::B8G8R8A8_UNORM, Samples::TYPE_1), (F::R16G16B16A16_SFLOAT, Samples::TYPE_4)];
    for (engine, (format, samples)) in engines().zip(kinds.into_iter().cycle()) {
        let (pass, mut renderer) = (EnginePass::new(&engine, &[format], (8, 12), samples), engine.renderer());
        pass.add_output(&mut renderer, 0, Encoding::BlendInLinearLight).unwrap();
        let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((4, 4)).unwrap());

        let mut frame = renderer.begin_frame().unwrap();
        frame.canvas_on(surface).clear(Colour::from(GREY));
        let mut canvas = frame.output_canvas();
        canvas.set_camera(Camera { view: Mat4::IDENTITY, projection: Mat4::IDENTITY });
        canvas.set_depth_test(DepthTest::default());
        for (z, top) in [(0.75, -1.0), (0.25, -1.0 / 3.0)] {
            canvas.set_depth(z);
            canvas.draw(red.stretched(Rect::new(-1.0, top, 2.0, 2.0 / 3.0)));
        }
        frame.output_canvas().draw(surface.at((0.0, 8.0)));
        let commands = engine.begin();
        let recording = unsafe { frame.record_for_pass(commands) }.unwrap();

        pass.begin(commands);
        pass.draw_wall(commands, PixelRect::new(0, 0, 4, 12), 0.5);
        unsafe { renderer.record_in_pass(recording, commands) }.unwrap();
        pass.draw_wall(commands, PixelRect::new(0, 0, 8, 12), 0.9);
        pass.end(commands);
        engine.complete(&mut renderer, commands, recording).unwrap();
        let cells = [[GREEN, RED], [RED, RED], [GREY, GREEN]];
        engine.read(pass.results[0], ATTACHED).expect_all(|x, y| cells[y as usize / 4][x as usize / 4]);
        expect_error(unsafe { renderer.record_in_pass(recording, commands) }, &["recording"]);
    }
}

#[test]
fn what_the_hosts_pass_cannot_do_is_an_error() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    EnginePass::new(&engine, &[UNORM], (8, 4), Samples::TYPE_1)
        .add_output(&mut renderer, 0, Encoding::default())
        .unwrap();
    let surface = renderer.create_surface((4, 4)).unwrap();
    let mut record = |draw: &dyn Fn(&mut Frame)| {
        let (commands, mut frame) = (engine.begin(), renderer.begin_frame()?);
        draw(&mut frame);
        let recording = unsafe { frame.record_for_pass(commands) }?;
        engine.complete(&mut renderer, commands, recording)
    };
    let stencilled = record(&|frame| {
        let mut canvas = frame.gui();
        canvas.set_stencil(Stencil::equal(1));
        canvas.draw(surface.at((0.0, 0.0)));
    });
    expect_error(stencilled, &["stencil", "host's pass"]);
    let overwritten = record(&|frame| {
        frame.gui().draw(surface.at((0.0, 0.0)));
        frame.canvas_on(surface).clear(Colour::RED);
    });
    expect_error(overwritten, &["changes after being drawn", "second surface"]);
    let edited = record(&|frame| {
        let layer = frame.create_layer([surface.at((0.0, 0.0))]).unwrap();
        frame.gui().draw(layer);
        frame.clear_layer(layer, ..).unwrap();
    });
    expect_error(edited, &["layer", "edit it first"]);
}

#[test]
fn a_surface_that_a_linked_shader_samples_in_the_pass_must_not_change_later() {
    let engine = Engine::with(vk::API_VERSION_1_3, |_| {});
    let pass = EnginePass::new(&engine, &[UNORM], (8, 4), Samples::TYPE_1);
    let options = RendererOptions { page_size: 256, compile_threads: 2, ..Default::default() };
    let mut renderer = Renderer::new(&unsafe { Device::adopt(engine.loan()) }.unwrap(), options).unwrap();
    pass.add_output(&mut renderer, 0, Encoding::default()).unwrap();
    let code = "uniform sampler2D u_ink; void main() { gl_FragColor = texture2D(u_ink, vec2(0.5)); }";
    let shader =
        renderer.add_shader(Program::gamemaker(None, Source::new("ink.fsh", code)).unwrap()).unwrap();
    let (ink, white) = (renderer.create_surface((4, 4)).unwrap(), renderer.white());
    renderer.canvas_on(ink).clear(Colour::RED);
    renderer.set_texture(shader, "u_ink", ink, Sampling::NEAREST).unwrap();
    let draw = |frame: &mut Frame| {
        let mut canvas = frame.gui();
        for index in 0..40 {
            canvas.set_shader((index % 2 == 1).then_some(shader));
            canvas.draw(white.at((0.0, 0.0)));
        }
    };
    let draws = if renderer.device().features().descriptor_indexing { 1 } else { 40 };
    let is_linked = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        assert_eq!(pass.frame(&mut renderer, draw).unwrap()[0].at(0, 0), RED);
        renderer.stats().draws <= draws
    });
    assert!(is_linked, "{:?}", renderer.stats());
    let changed = pass.frame(&mut renderer, |frame| {
        draw(frame);
        frame.canvas_on(ink).clear(Colour::BLUE);
    });
    expect_error(changed, &["changes after being drawn", "second surface"]);
}

#[test]
fn a_depth_buffer_that_the_pass_samples_must_not_change_later() {
    let engine = Engine::new();
    let (pass, mut renderer) =
        (EnginePass::new(&engine, &[UNORM], (8, 4), Samples::TYPE_1), engine.renderer());
    pass.add_output(&mut renderer, 0, Encoding::default()).unwrap();
    let (scene, white) = (renderer.create_surface((8, 4)).unwrap(), renderer.white());
    let depth = renderer.depth_texture(scene).unwrap();
    let mut then = |later: &dyn Fn(&mut Canvas)| {
        pass.frame(&mut renderer, |frame| {
            frame.canvas_on(scene).clear_depth(1.0);
            frame.gui().draw(depth.at((0.0, 0.0)));
            later(&mut frame.canvas_on(scene));
        })
    };
    then(&|canvas| canvas.draw(white.at((0.0, 0.0)))).unwrap()[0].expect_all(|_, _| RED);
    expect_error(then(&|canvas| canvas.clear_depth(0.0)), &["depth", "runs last"]);
    let written = then(&|canvas| {
        canvas.set_depth_test(DepthTest::default());
        canvas.draw(white.at((0.0, 0.0)));
    });
    expect_error(written, &["depth", "runs last"]);
}
