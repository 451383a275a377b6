//! A guest on a host's device: its images, formats and passes.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{Format as F, ImageLayout as Layout, SampleCountFlags as Samples};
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
fn a_hud_straight_on_linear_light_keeps_its_colours() {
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
        paint(Encoding::ByFormat, Blend::NORMAL).unwrap().expect_all(|_, _| GREY);
        paint(Encoding::ByFormat, Blend::OFF).unwrap().expect_all(halves(GREY, BLACK));
        paint(Encoding::BlendInLinearLight, Blend::NORMAL).unwrap().expect_all(halves(GREY, light));
        paint(Encoding::Gamma, Blend::NORMAL).unwrap().expect_all(|_, _| light);
    }
}

#[test]
fn text_and_panels_on_linear_light_have_the_weight_that_they_have_on_bytes() {
    let engine = Engine::new();
    for (ink, ground) in [(Colour::WHITE, [0.0, 0.0, 0.0, 1.0]), (Colour::BLACK, [1.0; 4])] {
        let paint = |format| {
            let target = engine.image(format, (48, 24));
            let mut renderer = engine.renderer_for(target.output());
            let (font, white) = (renderer.default_font(), renderer.white());
            let picture = engine.frame_over(&mut renderer, target, ground, |frame| {
                let mut canvas = frame.gui();
                canvas.set_sampling(Sampling::LINEAR);
                canvas.draw(font.text("Hp 9").at((1.3, 0.4)).scaled(1.3).tinted(ink));
                canvas.draw(white.stretched(Rect::new(0.0, 20.0, 48.0, 4.0)).tinted(ink).alpha(0.3));
            });
            picture.unwrap()
        };
        let want = paint(UNORM);
        // A GPU may blend with 8 bits of alpha, and the first such step above black is encoded as 13.
        // Text that was blended with no correction would be off by more than 50.
        LINEAR_FORMATS.into_iter().for_each(|format| paint(format).expect_within(13, |x, y| want.at(x, y)));
    }
}

#[test]
fn a_hud_alone_allocates_no_surface() {
    let engine = Engine::new();
    let size = (1024, 512);
    for format in [UNORM, F::B8G8R8A8_SRGB, F::R16G16B16A16_SFLOAT] {
        let (target, mut renderer) = (engine.image(format, size), engine.renderer());
        let (red, level) = (solid(&mut renderer, RED), renderer.memory().texture_bytes);
        let output =
            renderer.add_host_output(HostOutput::new(format, (900, 900)), Default::default()).unwrap();
        renderer.resize(size).unwrap();
        let picture = engine.frame(&mut renderer, target, |frame| frame.gui().draw(red.at((0.0, 0.0))));
        picture.unwrap().expect_all(|x, y| if x.max(y) < 4 { RED } else { BLACK });
        let application = renderer.application_surface(output).unwrap();
        assert_eq!(
            (renderer.size_of(application).unwrap(), renderer.memory().texture_bytes),
            (size.into(), level)
        );
    }
}

#[test]
fn the_application_surface_is_there_for_whatever_uses_it_first() {
    let engine = Engine::new();
    type Use = fn(&mut Renderer, Surface) -> Result<()>;
    let uses: [(Use, Rgba8); 6] = [
        (|_, _| Ok(()), CLEAR),
        (|renderer, it| renderer.shared_image(it).map(drop), CLEAR),
        (|renderer, it| renderer.write_texture(it, PixelRect::new(0, 0, 4, 4), &RED.repeat(16)), RED),
        (
            |renderer, it| {
                renderer.canvas_on(it).clear(Colour::BLUE);
                Ok(())
            },
            BLUE,
        ),
        (
            |renderer, it| {
                renderer.canvas_on(it).clear(Colour::GREEN);
                renderer.resize_surface(it, (9, 9))
            },
            GREEN,
        ),
        (
            |renderer, it| {
                let other = renderer.create_surface((4, 4))?;
                renderer.canvas_on(other).clear(Colour::WHITE);
                renderer.copy_surface(other, PixelRect::new(0, 0, 4, 4), it, (0, 0))
            },
            WHITE,
        ),
    ];
    for (first_use, want) in uses {
        let mut renderer = engine.renderer_for(HostOutput::new(UNORM, (4, 4)));
        let (application, copy) =
            (renderer.application_surface(renderer.output()), renderer.create_surface((4, 4)));
        let (application, copy) = (application.unwrap(), copy.unwrap());
        first_use(&mut renderer, application).unwrap();
        renderer.canvas_on(copy).draw(application.at((0.0, 0.0)));
        engine.flush(&mut renderer).unwrap();
        engine.read_surface(&renderer, copy).expect_all(|_, _| want);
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
fn an_output_that_no_pipeline_could_draw_to_is_refused() {
    let engine = Engine::with(ashfx::ash::vk::API_VERSION_1_3, |_| {});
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
