//! Surfaces: formats, nesting, several at once, depth, samples, copies and readback.

use ashfx::glam::{UVec2, Vec2, Vec4, vec2};
use ashfx::*;

use crate::common::*;

fn fill(canvas: &mut Canvas, white: Sprite, rect: Rect, colour: Rgba8) {
    canvas.draw(white.stretched(rect).tinted(colour.into()));
}

#[test]
fn all_eight_formats_are_drawn_to_sampled_and_read() {
    let mut rig = Rig::new();
    let shader = rig.fragment("void main() { gl_FragColor = vec4(0.2, 0.4, 2.5, 0.6); }");
    let white = rig.white();
    for (format, want) in [
        (Format::Rgba8, [0.2, 0.4, 1.0, 0.6]),
        (Format::R8, [0.2, 0.0, 0.0, 1.0]),
        (Format::Rg8, [0.2, 0.4, 0.0, 1.0]),
        (Format::Rgba4, [0.2, 0.4, 1.0, 0.6]),
        (Format::Rgba16Float, [0.2, 0.4, 2.5, 0.6]),
        (Format::R16Float, [0.2, 0.0, 0.0, 1.0]),
        (Format::Rgba32Float, [0.2, 0.4, 2.5, 0.6]),
        (Format::R32Float, [0.2, 0.0, 0.0, 1.0]),
    ] {
        let surface = rig.create_surface_with((3, 2), SurfaceOptions::default().format(format)).unwrap();
        assert!(rig.read(surface).0.bytes().iter().all(|&byte| byte == 0), "{format:?} starts as garbage");
        let mut canvas = rig.canvas_on(surface);
        canvas.set_blend(Blend::OFF);
        canvas.set_shader(shader);
        canvas.cover(white);
        let got = rig.read(surface).0.value(2, 1);
        assert!(got.abs_diff_eq(want.into(), 0.003), "{format:?} holds {got}");

        let sampled = rig.paint((3, 2), |canvas| {
            canvas.set_blend(Blend::OFF);
            canvas.set_sampling(Sampling::LINEAR);
            canvas.draw(surface.at(Vec2::ZERO));
        });
        sampled.expect_all(|_, _| Colour::from(Vec4::from(want)).into());
    }
}

#[test]
fn nested_targets_restore_the_view_and_scissor() {
    let mut rig = Rig::new();
    let (white, inner) = (rig.white(), rig.create_surface((4, 4)).unwrap());
    let outer = rig.paint((8, 8), |canvas| {
        canvas.set_camera(Camera::centred((104.0, 104.0), (8.0, 8.0)));
        canvas.set_scissor(PixelRect::new(0, 0, 8, 2));
        fill(canvas, white, Rect::new(100.0, 100.0, 4.0, 8.0), RED);
        canvas.push_target(inner);
        assert_eq!(canvas.size(), UVec2::splat(4));
        fill(canvas, white, Rect::new(0.0, 0.0, 4.0, 4.0), GREEN);
        canvas.pop_target();
        canvas.draw(inner.at((104.0, 100.0)));
    });
    outer.expect_all(|x, y| if y >= 2 { CLEAR } else { [RED, GREEN][x as usize / 4] });
    rig.read(inner).expect_all(|_, _| GREEN);
}

#[test]
fn sampling_the_target_is_an_error_that_names_it() {
    let mut rig = Rig::new();
    let (white, mirror) =
        (rig.white(), rig.create_surface_with((2, 1), SurfaceOptions::named("mirror")).unwrap());
    let depth = rig.depth_texture(mirror).unwrap();
    let shader = rig
        .fragment("uniform sampler2D u_other; void main() { gl_FragColor = texture2D(u_other, vec2(0.5)); }");
    let other = rig.sampler(shader, "u_other").unwrap();
    let attempts: [&dyn Fn(&mut Canvas); 4] = [
        &|canvas| canvas.draw(mirror.at(Vec2::ZERO)),
        &|canvas| canvas.draw(depth.at(Vec2::ZERO)),
        &|canvas| canvas.cover(mirror),
        &|canvas| {
            canvas.set_shader(shader);
            canvas.set_texture(other, mirror, Sampling::NEAREST);
            canvas.draw(white.at(Vec2::ZERO));
        },
    ];
    for attempt in attempts {
        // The first time is on another target, where it is allowed, and must not be remembered as allowed.
        let result = rig.try_paint((1, 1), |canvas| {
            attempt(canvas);
            canvas.on(mirror, |canvas| {
                canvas.clear(Colour::BLUE);
                attempt(canvas);
                canvas.reset_shader();
                canvas.draw(white.at((1.0, 0.0)));
            });
        });
        expect_error(result, &["mirror", "target"]);
        rig.read(mirror).expect_all(|x, _| if x == 0 { BLUE } else { WHITE });
    }
}

#[test]
fn a_sampler_whose_texture_was_freed_is_named_and_its_draws_are_left_out() {
    let mut rig = Rig::new();
    let shader = rig
        .fragment("uniform sampler2D u_mask; void main() { gl_FragColor = texture2D(u_mask, vec2(0.5)); }");
    let (white, freed, green) = (rig.white(), rig.solid((1, 1), BLUE), rig.solid((1, 1), GREEN));
    let (mask, surface) = (rig.sampler(shader, "u_mask").unwrap(), rig.create_surface((3, 1)).unwrap());
    rig.set_texture(shader, "u_mask", freed, Sampling::NEAREST).unwrap();
    rig.free_sprite(freed).unwrap();
    expect_error(rig.post_process(white, surface, &[shader]), &["u_mask", "freed"]);

    let mut canvas = rig.canvas_on(surface);
    canvas.clear(Colour::RED);
    canvas.set_shader(shader);
    canvas.draw_all([0.0, 1.0].map(|x| white.at((x, 0.0))));
    canvas.set_texture(mask, green, Sampling::NEAREST);
    canvas.draw(white.at((2.0, 0.0)));
    expect_error(rig.submit(), &["u_mask", "freed"]);
    rig.read(surface).expect_all(|x, _| if x < 2 { RED } else { GREEN });
}

#[test]
fn four_targets_at_once_and_an_unwritten_one_keeps_its_pixels() {
    let mut rig = Rig::new();
    let white = rig.white();
    let targets = [Format::Rgba8, Format::R32Float, Format::Rgba8, Format::Rgba16Float]
        .map(|format| rig.create_surface_with((2, 2), SurfaceOptions::default().format(format)).unwrap());
    let shader = rig.fragment(
        "void main() { gl_FragData[0] = vec4(1, 0, 0, 1); gl_FragData[1] = vec4(7.0); gl_FragData[3] = vec4(0, 0, 1, 1); }",
    );
    rig.paint((1, 1), |canvas| {
        canvas.push_targets(&targets);
        canvas.clear(Colour::GREEN);
        canvas.set_blend(Blend::OFF);
        canvas.set_shader(shader);
        canvas.cover(white);
        canvas.pop_target();
    });
    for (index, want) in [(0, RED), (2, GREEN), (3, BLUE)] {
        rig.read(targets[index]).expect_all(|_, _| want);
    }
    assert_eq!(rig.read(targets[1]).0.value(1, 1).x, 7.0);

    let small = rig.create_surface_with((1, 1), SurfaceOptions::named("small")).unwrap();
    for (surfaces, cause) in [
        (&[targets[0], small][..], "size"),
        (&[small, small], "twice"),
        (&[], "1 to 4"),
        (&[small; 5], "1 to 4"),
    ] {
        let result = rig.try_paint((1, 1), |canvas| {
            canvas.push_targets(surfaces);
            canvas.clear(Colour::RED);
            canvas.draw(white.at(Vec2::ZERO));
            canvas.pop_target();
        });
        expect_error(result, &[cause]);
    }
}

#[test]
fn depth_is_tested_cleared_and_sampled() {
    let mut rig = Rig::new();
    let (white, surface) = (rig.white(), rig.create_surface((3, 1)).unwrap());
    let depth = rig.depth_texture(surface).unwrap();
    let mut canvas = rig.canvas_on(surface);
    canvas.set_depth_test(DepthTest::default());
    canvas.set_depth(-8000.0);
    fill(&mut canvas, white, Rect::new(0.0, 0.0, 1.0, 1.0), RED);
    canvas.set_depth(8000.0);
    fill(&mut canvas, white, Rect::new(0.0, 0.0, 2.0, 1.0), GREEN);
    canvas.set_depth_test(DepthTest { compare: Compare::Greater, write: false });
    canvas.set_depth(0.0);
    canvas.set_colour_mask(ColourMask::B);
    fill(&mut canvas, white, Rect::new(0.0, 0.0, 3.0, 1.0), BLUE);
    rig.read(surface).expect_all(|x, _| [[255, 0, 255, 255], GREEN, CLEAR][x as usize]);

    let depths = |rig: &mut Rig| rig.paint((3, 1), |canvas| canvas.draw(depth.at(Vec2::ZERO)));
    depths(&mut rig).expect_all(|x, _| [[64, 191, 255][x as usize], 0, 0, 255]);
    rig.canvas_on(surface).clear_depth(0.2);
    depths(&mut rig).expect_all(|_, _| [51, 0, 0, 255]);
    rig.canvas_on(surface).clear(Colour::BLACK);
    depths(&mut rig).expect_all(|_, _| RED);
    rig.resize_surface(surface, (5, 5)).unwrap();
    assert_eq!(rig.size_of(depth).unwrap(), UVec2::splat(5));
    depths(&mut rig).expect_all(|_, _| RED);
    rig.free_surface(surface).unwrap();
    expect_error(rig.size_of(depth), &["freed"]);
}

#[test]
fn the_stencil_masks_and_counts() {
    let mut rig = Rig::new();
    let white = rig.white();
    let picture = rig.paint((4, 1), |canvas| {
        canvas.clear_stencil(1);
        canvas.set_colour_mask(ColourMask::empty());
        canvas.set_stencil(Stencil::write(4));
        fill(canvas, white, Rect::new(0.0, 0.0, 2.0, 1.0), WHITE);
        canvas.set_stencil(Stencil { pass: StencilOp::Increment, ..Stencil::default() });
        fill(canvas, white, Rect::new(1.0, 0.0, 2.0, 1.0), WHITE);
        canvas.set_colour_mask(ColourMask::RGBA);
        for (value, colour) in [(4, RED), (5, GREEN), (2, BLUE), (1, WHITE)] {
            canvas.set_stencil(Stencil::equal(value));
            fill(canvas, white, Rect::new(0.0, 0.0, 4.0, 1.0), colour);
        }
    });
    picture.expect_all(|x, _| [RED, GREEN, BLUE, WHITE][x as usize]);
}

#[test]
fn multisampling_smooths_edges_and_survives_other_passes() {
    let mut rig = Rig::new();
    let (white, other) = (rig.white(), rig.create_surface((1, 1)).unwrap());
    let surface =
        rig.create_surface_with((4, 2), SurfaceOptions { samples: 4, ..Default::default() }).unwrap();
    let mut canvas = rig.canvas_on(surface);
    canvas.clear(Colour::BLACK);
    fill(&mut canvas, white, Rect::new(0.0, 0.0, 1.5, 2.0), WHITE);
    canvas.on(other, |canvas| canvas.clear(Colour::RED));
    canvas.set_depth_test(DepthTest::default());
    fill(&mut canvas, white, Rect::new(3.0, 0.0, 1.0, 2.0), RED);
    let want = |x: u32, _| [WHITE, [128, 128, 128, 255], BLACK, RED][x as usize];
    rig.read(surface).expect_all(want);
    rig.resize_surface(surface, (4, 1)).unwrap();
    rig.read(surface).expect_all(want);
    expect_error(rig.depth_texture(surface), &["multisampled"]);
    expect_error(
        rig.create_surface_with((1, 1), SurfaceOptions { samples: 3, ..Default::default() }),
        &["3 samples"],
    );
}

#[test]
fn resizing_keeps_pixels_and_pending_draws() {
    let mut rig = Rig::new();
    let [surface, witness] = [(); 2].map(|()| rig.create_surface((2, 2)).unwrap());
    rig.canvas_on(surface).clear(Colour::RED);
    rig.canvas_on(witness).draw(surface.at(Vec2::ZERO));
    let before = rig.memory();
    rig.resize_surface(surface, (2, 2)).unwrap();
    assert_eq!(rig.memory(), before);
    rig.resize_surface(surface, (3, 1)).unwrap();
    rig.canvas_on(witness).draw(surface.at((-2.0, 0.0)).tinted(Colour::BLACK));
    rig.read(surface).expect_all(|x, _| if x < 2 { RED } else { CLEAR });
    rig.read(witness).expect_all(|_, _| RED);

    let limit = rig.device().properties().limits.max_image_dimension2_d;
    expect_error(rig.resize_surface(surface, (0, 4)), &["0x4", &limit.to_string()]);
    expect_error(rig.create_surface((limit + 1, 1)), &[&format!("{}x1", limit + 1), &limit.to_string()]);
    rig.read(surface).expect(0, 0, RED);
}

#[test]
fn copies_pass_bytes_untouched() {
    let mut rig = Rig::new();
    let [from, to] = [(); 2].map(|()| rig.create_surface((4, 4)).unwrap());
    let pattern = |x: u32, y: u32| [x as u8 * 60, y as u8 * 60, 255, 10];
    rig.write_texture(from, PixelRect::new(0, 0, 4, 4), &image((4, 4), pattern)).unwrap();
    rig.canvas_on(to).clear(Colour::GREEN);
    rig.copy_surface(from, PixelRect::new(1, 2, 3, 2), to, (2, -1)).unwrap();
    rig.read(to).expect_within(0, |x, y| if x >= 2 && y == 0 { pattern(x - 1, 3) } else { GREEN });
    expect_error(rig.copy_surface(from, PixelRect::new(2, 2, 3, 2), to, (0, 0)), &["3x2 at (2, 2)", "4x4"]);
    expect_error(rig.copy_surface(to, PixelRect::new(0, 0, 1, 1), to, (1, 1)), &["itself"]);
}

#[test]
fn a_readback_shows_the_moment_that_it_was_asked_for() {
    let mut rig = Rig::new();
    let surface = rig.create_surface((4, 4)).unwrap();
    rig.canvas_on(surface).clear(Colour::RED);
    let [readback, cancelled] =
        [(); 2].map(|()| rig.begin_readback(surface, PixelRect::new(1, 1, 3, 2)).unwrap());
    rig.cancel_readback(cancelled);
    rig.canvas_on(surface).clear(Colour::BLUE);
    assert!(rig.take_readback(readback).unwrap().is_none(), "nothing has been submitted");
    rig.wait_until_idle().unwrap();
    let picture = Picture(rig.take_readback(readback).unwrap().unwrap());
    assert_eq!(picture.0.size(), UVec2::new(3, 2));
    picture.expect_all(|_, _| RED);
    expect_error(rig.take_readback(readback), &["readback"]);
    assert_eq!(rig.memory().buffers, 0);
}

#[test]
fn viewports_split_the_screen() {
    let mut rig = Rig::new();
    let white = rig.white();
    let picture = rig.paint((8, 4), |canvas| {
        for (x, background, centre) in [(0, Colour::BLUE, vec2(0.0, 0.0)), (4, Colour::GREEN, vec2(2.0, 2.0))]
        {
            canvas.set_viewport(PixelRect::new(x, 0, 4, 4));
            canvas.clear(background);
            canvas.set_camera(Camera::centred(centre, (4.0, 4.0)));
            fill(canvas, white, Rect::new(0.0, 0.0, 9.0, 1.0), RED);
        }
        for nowhere in [
            PixelRect::new(i32::MAX, i32::MIN, u32::MAX, 5),
            PixelRect::new(2, 2, 0, 0),
            PixelRect::new(-9, 0, 4, 4),
        ] {
            canvas.set_viewport(nowhere);
            canvas.clear(Colour::WHITE);
            canvas.cover(white);
        }
    });
    picture.expect_all(|x, y| match (x, y) {
        (2..4, 2) | (4.., 0) => RED,
        (..4, _) => BLUE,
        _ => GREEN,
    });
}

#[test]
fn packed_texels_upload_whether_or_not_the_device_has_their_format() {
    let mut rig = Rig::new();
    let options = TextureOptions { format: Format::Rgba4, ..Default::default() };
    let texture = rig.create_texture((2, 1), bytemuck::cast_slice(&[0xF30Fu16, 0]), options).unwrap();
    rig.write_texture(texture, PixelRect::new(1, 0, 1, 1), &0x06CFu16.to_ne_bytes()).unwrap();
    let want = |x: u32, _| [[255, 51, 0, 255], [0, 102, 204, 255]][x as usize];
    rig.read(texture).expect_all(want);
    rig.paint((2, 1), |canvas| canvas.draw(texture.at(Vec2::ZERO))).expect_all(want);
}
