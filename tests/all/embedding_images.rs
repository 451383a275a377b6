//! A guest on a host's device: its images, formats and passes.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{Format as F, ImageLayout as Layout, SampleCountFlags as Samples};
use ashfx::glam::Mat4;
use ashfx::*;

use crate::common::*;
use crate::embedding::{halves, solid};
use crate::engine::*;

const GREY: Rgba8 = [128, 128, 128, 255];
const HALF_WHITE: Rgba8 = [255, 255, 255, 128];
const LINEAR_FORMATS: [F; 3] = [F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB, F::R16G16B16A16_SFLOAT];

#[test]
fn gamma_is_applied_once_in_every_format() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let [grey, half, red] = [GREY, HALF_WHITE, RED].map(|colour| solid(&mut renderer, colour));
    for format in [UNORM, F::B8G8R8A8_UNORM].into_iter().chain(LINEAR_FORMATS) {
        let target = engine.image(format, (16, 4));
        let output = renderer.add_host_output(target.output(), OutputOptions::default()).unwrap();
        for with_gui in [false, true] {
            let picture = engine.frame(&mut renderer, target, |frame| {
                let mut canvas = frame.canvas();
                canvas.clear(Colour::BLACK);
                canvas.draw_all([grey.at((0.0, 0.0)), half.at((4.0, 0.0)), red.at((8.0, 0.0))]);
                if with_gui { frame.gui() } else { canvas }.draw(half.at((12.0, 0.0)));
            });
            picture.unwrap().expect_all(|x, _| if x / 4 == 2 { RED } else { GREY });
        }
        renderer.remove_output(output).unwrap();
    }
}

#[test]
fn blending_straight_onto_linear_light_is_an_error_or_a_choice() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let [grey, half] = [GREY, HALF_WHITE].map(|colour| solid(&mut renderer, colour));
    for format in LINEAR_FORMATS {
        let target = engine.image(format, (8, 4));
        let mut paint = |encoding, blend| {
            let output =
                renderer.add_host_output(HostOutput { encoding, ..target.output() }, Default::default());
            let picture = engine.frame(&mut renderer, target, |frame| {
                let mut canvas = frame.gui();
                canvas.set_blend(blend);
                canvas.draw(grey.at((0.0, 0.0)));
                if blend != Blend::OFF {
                    canvas.draw(half.at((4.0, 0.0)));
                }
            });
            renderer.remove_output(output.unwrap()).unwrap();
            picture
        };
        let light = [188, 188, 188, 255];
        expect_error(
            paint(Encoding::ByFormat, Blend::NORMAL),
            &["linear light", "UNORM", "BlendInLinearLight"],
        );
        paint(Encoding::ByFormat, Blend::OFF).unwrap().expect_all(halves(GREY, BLACK));
        paint(Encoding::BlendInLinearLight, Blend::NORMAL).unwrap().expect_all(halves(GREY, light));
        paint(Encoding::Gamma, Blend::NORMAL).unwrap().expect_all(|_, _| light);
    }
}

#[test]
fn an_overlay_keeps_the_hosts_pixels_and_follows_a_resize() {
    let engine = Engine::new();
    let (small, large) = (engine.image(F::B8G8R8A8_UNORM, (4, 4)), engine.image(F::B8G8R8A8_UNORM, (8, 4)));
    let mut renderer = engine.renderer_for(small.output());
    let (blue, red) = (solid(&mut renderer, [0, 0, 255, 128]), [1.0, 0.0, 0.0, 1.0]);
    engine.frame_over(&mut renderer, small, red, |_| {}).unwrap().expect_all(|_, _| RED);
    renderer.resize((8, 4)).unwrap();
    let picture = engine.frame_over(&mut renderer, large, red, |frame| frame.gui().draw(blue.at((4.0, 0.0))));
    picture.unwrap().expect_all(halves(RED, [127, 0, 128, 255]));

    let frame = renderer.begin_frame().unwrap();
    expect_error(
        unsafe { frame.record_to(engine.begin(), large.going(SAMPLED, Layout::UNDEFINED)) },
        &["UNDEFINED"],
    );
    expect_error(unsafe { renderer.begin_frame().unwrap().record_for_pass(engine.begin()) }, &["record_to"]);
}

#[test]
fn draws_inside_the_hosts_pass_at_its_format_samples_and_depth() {
    let engine = Engine::new();
    for (format, samples) in [(F::B8G8R8A8_UNORM, Samples::TYPE_1), (F::R16G16B16A16_SFLOAT, Samples::TYPE_4)]
    {
        let (target, depth) = (engine.image(format, (8, 12)), engine.multisampled(DEPTH, (8, 12), samples));
        let multisampled =
            (samples != Samples::TYPE_1).then(|| engine.multisampled(format, (8, 12), samples));
        let pass = Some(HostPass { depth_format: DEPTH, samples });
        let encoding = Encoding::BlendInLinearLight;
        let mut renderer = engine.renderer_for(HostOutput { pass, encoding, ..target.output() });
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

        engine.begin_pass(commands, multisampled.unwrap_or(target), depth, multisampled.map(|_| target));
        engine.draw_wall(commands, target, samples, PixelRect::new(0, 0, 4, 12), 0.5);
        unsafe { renderer.record_in_pass(recording, commands) }.unwrap();
        engine.draw_wall(commands, target, samples, PixelRect::new(0, 0, 8, 12), 0.9);
        unsafe { engine.raw.cmd_end_rendering(commands) };
        engine.complete(&mut renderer, commands, recording).unwrap();
        let cells = [[GREEN, RED], [RED, RED], [GREY, GREEN]];
        engine.read(target, ATTACHED).expect_all(|x, y| cells[y as usize / 4][x as usize / 4]);
        expect_error(unsafe { renderer.record_in_pass(recording, commands) }, &["recording"]);
    }
}

#[test]
fn what_the_hosts_pass_cannot_do_is_an_error() {
    let engine = Engine::new();
    let pass = Some(HostPass { depth_format: DEPTH, samples: Samples::TYPE_1 });
    let mut renderer = engine.renderer_for(HostOutput { pass, ..HostOutput::new(UNORM, (8, 4)) });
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
fn an_output_that_no_pipeline_could_draw_to_is_refused() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let mut add = |format, depth_format, samples| {
        let pass = Some(HostPass { depth_format, samples: Samples::from_raw(samples) });
        renderer.add_host_output(HostOutput { pass, ..HostOutput::new(format, (4, 4)) }, Default::default())
    };
    for format in [F::UNDEFINED, F::R8G8B8A8_UINT, DEPTH, F::BC1_RGB_UNORM_BLOCK, F::from_raw(-7)] {
        expect_error(add(format, F::UNDEFINED, 1), &["colour format"]);
    }
    expect_error(add(UNORM, UNORM, 1), &["no depth or stencil format"]);
    for samples in [0, 5, 64, 1 << 20] {
        expect_error(add(UNORM, DEPTH, samples), &["samples a pixel"]);
    }
    let output = add(F::A2B10G10R10_UNORM_PACK32, F::UNDEFINED, 4).unwrap();
    renderer.prepare_output(output, &State::default()).unwrap();
}

#[test]
fn the_hosts_images_are_textures_and_targets_and_ours_are_readable() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let [straight, premultiplied] = [(); 2].map(|()| engine.image(F::B8G8R8A8_UNORM, (4, 4)));
    let (target, commands) = (engine.image(UNORM, (8, 4)), engine.begin());
    engine.fill(commands, straight, [1.0, 0.0, 0.0, 0.5], SAMPLED);
    engine.fill(commands, premultiplied, [0.0, 0.5, 0.0, 0.5], SAMPLED);
    engine.fill(commands, target, [0.0, 0.0, 1.0, 1.0], SAMPLED);
    let (left, right, theirs) = unsafe {
        (
            renderer.import_texture("straight", straight.shared(false)).unwrap(),
            renderer.import_texture("premultiplied", premultiplied.shared(true)).unwrap(),
            renderer.import_surface("target", target.shared(true)).unwrap(),
        )
    };
    let ours = renderer.create_surface((8, 4)).unwrap();
    renderer.canvas_on(theirs).draw_all([left.at((0.0, 0.0)), right.at((4.0, 0.0))]);
    renderer.canvas_on(ours).draw(theirs.at((0.0, 0.0)));
    expect_error(renderer.resize_surface(theirs, (2, 2)), &["host's image"]);
    expect_error(renderer.begin_readback(left, PixelRect::new(0, 0, 1, 1)), &["host's image"]);
    [left, right, theirs.sprite()].into_iter().for_each(|sprite| renderer.free_sprite(sprite).unwrap());
    let recording = unsafe { renderer.record(commands) }.unwrap();
    engine.complete(&mut renderer, commands, recording).unwrap();

    let want = halves([128, 0, 127, 255], [0, 128, 127, 255]);
    engine.read(target, SAMPLED).expect_all(&want);
    engine.read_surface(&renderer, ours).expect_all(&want);
    assert!(renderer.shared_image(ours).unwrap().premultiplied);

    let float = engine.image(F::R16G16B16A16_SFLOAT, (4, 4)).shared(false);
    let float = unsafe { renderer.import_surface("light", float) }.unwrap();
    assert_eq!(renderer.options_of(float).unwrap().format, Format::Rgba16Float);
}

#[test]
fn a_render_graph_learns_what_is_read_and_written() {
    let engine = Engine::new();
    let mut renderer = engine.renderer_for(HostOutput::new(UNORM, (4, 4)));
    let [read, both, written, shown, _idle] = [(); 5].map(|()| renderer.create_surface((4, 4)).unwrap());
    engine.flush(&mut renderer).unwrap();
    assert_eq!(renderer.accesses(), []);

    let uploaded = renderer.create_sprite(&image((4, 4), |_, _| RED), SpriteOptions::exact()).unwrap();
    let image_of = |sprite: Sprite| renderer.shared_image(sprite).unwrap().image;
    let mut want = [(read, true, false), (both, true, true), (written, false, true), (shown, true, false)]
        .map(|(surface, read, written)| (image_of(surface.sprite()), read, written))
        .to_vec();
    want.push((image_of(uploaded), false, true));
    want.sort_unstable();

    let mut frame = renderer.begin_frame().unwrap();
    frame.canvas_on(both).draw(read.at((0.0, 0.0)));
    frame.canvas_on(written).draw_all([both.at((0.0, 0.0)), read.at((0.0, 0.0))]);
    frame.show(shown);
    let got: Vec<_> =
        frame.accesses().iter().map(|access| (access.image, access.read, access.written)).collect();
    assert_eq!(got, want);
}
