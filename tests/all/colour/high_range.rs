//! Floats, linear light and values that are no numbers.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::Format as F;
use ashfx::effects::*;
use ashfx::glam::{Vec3, Vec4};

use super::*;
use crate::engine::*;

fn floats(rig: &mut Renderer, size: (u32, u32)) -> Surface {
    rig.create_surface_with(size, SurfaceOptions::default().format(Format::Rgba16Float)).unwrap()
}

#[test]
fn light_above_white_survives_the_stock_steps() {
    let mut rig = Rig::new();
    let [bright, target] = [(); 2].map(|()| floats(&mut rig, (16, 16)));
    rig.canvas_on(bright).clear(Vec4::new(3.0, 3.0, 3.0, 1.0));
    let tinted = ColourGrade { highlights: Colour::rgb(230, 255, 255), ..Default::default() };
    let steps: [&dyn Step; 11] = [
        &PassThrough,
        &ColourGrade::default(),
        &tinted,
        &Greyscale::default(),
        &PaletteSwap::new(&[Colour::RED], &[Colour::BLUE]),
        &Vignette::default(),
        &Scanlines { strength: 0.1, ..Default::default() },
        &Magnifier::at((8.0, 8.0)),
        &Blur { radius: 24.0 },
        &Bloom::default(),
        &Wave::default(),
    ];
    for (index, step) in steps.into_iter().enumerate() {
        rig.post_process(bright, target, &[AnyStep(step)]).unwrap();
        let value = rig.read(target).0.value(8, 8);
        assert!(value.x > 2.5 && value.w == 1.0, "step {index} gives {value}");
    }

    // Light that one step makes lasts through the next, though the source had only bytes.
    let brighter = ColourGrade { brightness: 3.0, ..Default::default() };
    let white = rig.white();
    rig.post_process(white, target, &[brighter.step(), PassThrough.step()]).unwrap();
    assert!((rig.read(target).0.value(8, 8).x - 3.0).abs() < 0.01);
}

#[test]
fn tone_mapping_keeps_order_and_stays_below_white() {
    let mut rig = Rig::new();
    let [bright, target] = [(); 2].map(|()| floats(&mut rig, (1, 1)));
    let mut mapped = |curve, exposure, grey: f32| {
        rig.canvas_on(bright).clear(Vec3::splat(grey).extend(1.0));
        rig.post_process(bright, target, &[ToneMap { curve, exposure }]).unwrap();
        rig.read(target).0.value(0, 0).x
    };
    for curve in [ToneCurve::Shoulder, ToneCurve::Reinhard, ToneCurve::Filmic] {
        let values = [0.0, 0.2, 0.6, 1.0, 1.5, 2.0, 6e4].map(|grey| mapped(curve, 1.0, grey));
        assert!(
            values.is_sorted_by(|a, b| a < b) && values[0] == 0.0 && values[6] <= 1.0,
            "{curve:?}: {values:?}"
        );
    }
    // Grey 0.5 is 0.214 of white's light; twice that is encoded as 0.686, and a half as 0.735.
    for (curve, exposure, grey, want) in [
        (ToneCurve::Shoulder, 1.0, 0.5, 0.5),
        (ToneCurve::Shoulder, 2.0, 0.5, 0.686),
        (ToneCurve::Reinhard, 1.0, 1.0, 0.735),
    ] {
        assert!((mapped(curve, exposure, grey) - want).abs() < 0.002, "{curve:?} at {exposure}");
    }
}

#[test]
fn one_bad_number_spoils_one_pixel_at_most() {
    let mut rig = Rig::new();
    let bad = rig.fragment(
        "uniform float u_top, u_zero; void main() { gl_FragColor = vec4(vec3(u_top / u_zero), 1.0); }",
    );
    let [source, target] = [(); 2].map(|()| floats(&mut rig, (48, 48)));
    let bloom = Bloom::default();
    let steps: [&dyn Step; 4] =
        [&Blur { radius: 4.0 }, &Blur { radius: 40.0 }, &bloom, &Bloom { radius: 4.0, ..bloom }];
    for (top, blend) in [(0.0, Blend::OFF), (1.0, Blend::OFF), (0.0, Blend::NORMAL), (1.0, Blend::NORMAL)] {
        rig.set_uniform(bad, "u_top", &[top]).unwrap();
        let mut canvas = rig.canvas_on(source);
        canvas.clear(Colour::rgb(102, 102, 102));
        canvas.set_shader(bad);
        fill(&mut canvas, blend, Rect::new(20.0, 20.0, 1.0, 1.0), WHITE);
        let stored = rig.read(source).0.value(20, 20);
        assert_eq!(stored.is_finite(), blend == Blend::NORMAL);
        if (top, blend) == (1.0, Blend::NORMAL) {
            assert_eq!(stored, glam::Vec4::ONE, "an infinity is stored as white, and blurs like it");
            continue;
        }
        for step in steps {
            rig.post_process(source, target, &[AnyStep(step)]).unwrap();
            let spoilt = rig.read(target).count(|pixel| distance(pixel, [102, 102, 102, 255]) > 12);
            assert!(spoilt <= 1, "{spoilt} pixels after {top} / 0 under {blend:?}");
        }
    }
}

#[test]
fn a_hosts_image_shows_in_its_true_colours_in_any_format() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    // This much light is encoded as grey 128.
    let scenes = [
        (UNORM, 0.502),
        (F::R8G8B8A8_SRGB, 0.216),
        (F::B8G8R8A8_SRGB, 0.216),
        (F::R16G16B16A16_SFLOAT, 0.216),
    ];
    for output_format in [UNORM, F::B8G8R8A8_SRGB, F::R16G16B16A16_SFLOAT] {
        let target = engine.image(output_format, (4, 4));
        let output = renderer.add_host_output(target.output(), OutputOptions::default()).unwrap();
        for (format, grey) in scenes {
            let (scene, commands) = (engine.image(format, (4, 4)), engine.begin());
            engine.fill(commands, scene, [grey, grey, grey, 1.0], SAMPLED);
            engine.wait(engine.submit(commands));
            let scene = unsafe { renderer.import_surface("scene", scene.shared(false)) }.unwrap();
            renderer.canvas_on(scene).draw(shapes::point((0.0, 0.0)).tinted(Colour::rgb(64, 64, 64)));
            for brightness in [None, Some(1.5)] {
                let picture = engine.frame(&mut renderer, target, |frame| {
                    frame.show(scene);
                    frame.post(
                        brightness
                            .map(|brightness| ColourGrade { brightness, ..Default::default() })
                            .as_slice(),
                    );
                });
                let want = |grey: f32| {
                    Colour::from(Vec3::splat(grey * brightness.unwrap_or(1.0)).extend(1.0)).into()
                };
                picture.unwrap().expect_all(|x, y| want(if x + y == 0 { 0.251 } else { 0.502 }));
            }
        }
        renderer.remove_output(output).unwrap();
    }
}

#[test]
fn a_gui_leaves_a_hosts_bright_light_alone_and_data_can_be_read_as_it_is() {
    let engine = Engine::new();
    let [scene, target] = [(); 2].map(|()| engine.image(F::R16G16B16A16_SFLOAT, (4, 4)));
    let (mut renderer, commands) = (engine.renderer_for(target.output()), engine.begin());
    engine.fill(commands, scene, [4.0, 0.18, 0.0, 1.0], SAMPLED);
    engine.wait(engine.submit(commands));
    let scene = unsafe { renderer.import_surface("scene", scene.shared(false)) }.unwrap();
    let (commands, mut frame) = (engine.begin(), renderer.begin_frame().unwrap());
    frame.show(scene);
    frame.gui().draw(shapes::point((0.0, 0.0)).alpha(0.5));
    let recording =
        unsafe { frame.record_to(commands, target.going(ashfx::ash::vk::ImageLayout::UNDEFINED, SAMPLED)) };
    engine.complete(&mut renderer, commands, recording.unwrap()).unwrap();

    let shown = unsafe { renderer.import_texture("output", target.shared(false)) }.unwrap();
    renderer.set_encoding(shown, Encoding::Gamma).unwrap();
    let copy = floats(&mut renderer, (4, 4));
    renderer.canvas_on(copy).draw(shown.at(Vec2::ZERO));
    let readback = renderer.begin_readback(copy, PixelRect::new(3, 3, 1, 1)).unwrap();
    engine.flush(&mut renderer).unwrap();
    let value = renderer.take_readback(readback).unwrap().unwrap().value(0, 0);
    assert!(value.abs_diff_eq(Vec4::new(4.0, 0.18, 0.0, 1.0), 0.02), "{value}");
    expect_error(renderer.set_encoding(copy, Encoding::Gamma), &["not imported"]);
}

#[test]
fn targets_that_differ_in_encoding_are_refused_together() {
    let engine = Engine::new();
    let (mut renderer, scene, commands) =
        (engine.renderer(), engine.image(F::R8G8B8A8_SRGB, (4, 4)), engine.begin());
    engine.fill(commands, scene, [0.0; 4], SAMPLED);
    engine.wait(engine.submit(commands));
    let scene = unsafe { renderer.import_surface("scene", scene.shared(false)) }.unwrap();
    let own = renderer.create_surface((4, 4)).unwrap();
    let mut canvas = renderer.canvas_on(own);
    canvas.push_targets(&[own, scene]);
    canvas.draw(shapes::point((0.0, 0.0)));
    canvas.pop_target();
    expect_error(engine.flush(&mut renderer), &["all or none", "linear light"]);
}
