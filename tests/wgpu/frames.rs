//! Frames on wgpu's textures, and the life of a submission.

use ashfx::glam::Vec4;
use ashfx::*;

use crate::common::*;
use crate::host::*;
use crate::scene::*;

#[test]
fn a_varied_scene_has_the_pixels_of_a_renderer_of_our_own() {
    let silence = Silence::default();
    let device = Device::new(if is_validated() { silence.options() } else { Default::default() }).unwrap();
    let mut own = Renderer::new(&device, small_pages()).unwrap();
    let (output, draw) = (own.add_offscreen(SIZE, Default::default()).unwrap(), varied_scene(&mut own));
    own.set_time(1.0);
    for number in 0..3 {
        let mut frame = own.begin_frame().unwrap();
        draw(&mut frame, number);
        frame.present().unwrap();
    }
    let want = Picture(own.read_output(output).unwrap());
    assert!(
        want.positions().map(|(x, y)| want.at(x, y)).collect::<std::collections::HashSet<_>>().len() > 1000
    );

    on_both(|host| {
        for format in [F::Rgba8Unorm, F::Bgra8UnormSrgb] {
            let (mut renderer, target) = (host.renderer(), host.texture(format, SIZE, TARGET));
            let draw = varied_scene(&mut renderer);
            renderer.set_time(1.0);
            for number in 0..3 {
                let mut frame = renderer.begin_frame(&target).unwrap();
                draw(&mut frame, number);
                frame.finish().unwrap();
            }
            let got = host.read(&target);
            // A trip through linear light, or a draw in place of a dispatch, may round the other way.
            let tolerance = u8::from(format != F::Rgba8Unorm || !host.with_features);
            want.expect_within(tolerance, |x, y| got[(x, y)].0);
        }
    });
}

#[test]
fn gamma_is_applied_once_in_every_format() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let [grey, half] = [GREY, [255, 255, 255, 128]].map(|colour| solid(&mut renderer, colour));
        for format in [F::Rgba8Unorm, F::Bgra8Unorm, F::Rgba8UnormSrgb, F::Bgra8UnormSrgb, F::Rgba16Float] {
            let target = host.texture(format, (8, 4), BOTH);
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.canvas().clear(Colour::BLACK);
            frame.canvas().draw(grey.at((0.0, 0.0)));
            frame.gui().draw(half.at((4.0, 0.0)));
            frame.finish().unwrap();
            if format != F::Rgba16Float {
                expect(host.read(&target), |_, _| GREY);
            }
            let sprite = renderer.import_texture(&target, Alpha::Straight).unwrap();
            Picture(renderer.read_pixels(sprite).unwrap()).expect_all(|_, _| GREY);
        }
    });
}

#[test]
fn an_overlay_keeps_the_hosts_pixels_and_follows_its_size() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let [blue, grey] = [[0, 0, 255, 128], GREY].map(|colour| solid(&mut renderer, colour));
        let plain = describe(F::Bgra8Unorm, (4, 4), TARGET);
        let viewable = wgpu::TextureDescriptor {
            view_formats: &[F::Bgra8Unorm],
            ..describe(F::Bgra8UnormSrgb, (8, 4), TARGET)
        };
        for desc in [plain, viewable] {
            let target = host.device.create_texture(&desc);
            host.clear(&target, RED);
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.gui().draw(blue.at((4.0, 0.0)));
            frame.finish().unwrap();
            expect(host.read(&target), halves(RED, [127, 0, 128, 255]));
            assert_eq!(renderer.output_size(renderer.output()).unwrap(), (target.width(), 4).into());
        }
        let srgb = host.texture(F::Rgba8UnormSrgb, (8, 4), TARGET);
        host.clear(&srgb, RED);
        let mut frame = renderer.begin_frame(&srgb).unwrap();
        frame.gui().draw(grey.at((4.0, 0.0)));
        frame.finish().unwrap();
        expect(host.read(&srgb), halves(RED, GREY));
    });
}

#[test]
fn an_output_can_have_options_and_takes_only_its_format() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let options = OutputOptions {
            application_size: Some((1, 1).into()),
            scaling: Scaling::Integer,
            ..Default::default()
        };
        let output = renderer.add_output(F::Rgba8Unorm, (1, 1), options).unwrap();
        let picture = host.frame(&mut renderer, |frame| frame.canvas().clear(Colour::RED)).unwrap();
        expect(picture, |x, _| if (2..6).contains(&x) { RED } else { BLACK });
        let other = host.texture(F::Bgra8Unorm, (4, 4), TARGET);
        expect_error(renderer.begin_frame_on(output, &other), &["Bgra8Unorm", "R8G8B8A8_UNORM"]);
        expect_error(renderer.add_output(F::Rgba8Uint, (1, 1), Default::default()), &["colour format"]);
        renderer.remove_output(output).unwrap();
        assert!(matches!(renderer.begin_frame_on(output, &other), Err(Error::Stale(_))));
        host.expect_working(&mut renderer);
    });
}

#[test]
fn the_hosts_commands_go_between_two_submissions_of_a_frame() {
    on_both(|host| {
        let (mut renderer, theirs) = (host.renderer(), host.filled((4, 4), RED));
        let picture = host.frame(&mut renderer, |frame| {
            let sprite = frame.import_texture(&theirs, Alpha::Straight).unwrap();
            frame.canvas().draw(sprite.at((0.0, 0.0)));
            frame.submit().unwrap();
            host.clear(&theirs, GREEN);
            frame.canvas().draw(sprite.at((4.0, 0.0)));
            frame.gui();
            expect_error(frame.submit(), &["drawn on its output"]);
        });
        expect(picture.unwrap(), halves(RED, GREEN));
    });
}

#[test]
fn a_host_that_never_polls_piles_nothing_up() {
    on_both(|host| {
        let (mut renderer, target) = (host.renderer(), host.texture(F::Rgba8Unorm, (8, 4), TARGET));
        let mut most = 0;
        for number in 0..200 {
            let mut frame = renderer.begin_frame(&target).unwrap();
            let theirs =
                frame.import_texture(&host.filled((4, 4), [number, 0, 0, 255]), Alpha::Straight).unwrap();
            let ours = frame.create_surface((4, 4)).unwrap();
            frame.canvas_on(ours).draw(theirs.at((0.0, 0.0)));
            frame.export(ours).unwrap();
            frame.gui().draw(ours.at((f32::from(number % 2 * 4), 0.0)));
            [theirs, ours.sprite()].into_iter().for_each(|sprite| frame.free_sprite(sprite).unwrap());
            frame.finish().unwrap();
            most = most.max(renderer.memory().textures);
        }
        assert!(most < 40, "{most} textures");
        assert!(!renderer.timings().is_empty());
        expect(host.read(&target), halves([198, 0, 0, 255], [199, 0, 0, 255]));
    });
}

#[test]
fn a_bad_draw_is_reported_once_and_the_rest_is_drawn() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((8, 4)).unwrap());
        renderer.canvas_on(surface).draw_all([surface.at((0.0, 0.0)), red.at((0.0, 0.0))]);
        // This submits, but keeps the blame for a call that reports.
        let exported = renderer.export(surface).unwrap();
        assert!(matches!(renderer.submit(), Err(Error::SamplesTarget(_))));
        renderer.submit().unwrap();
        expect(host.read(&exported), halves(RED, CLEAR));

        renderer.free_surface(surface).unwrap();
        let mut frame = renderer.begin_frame(&host.filled((8, 4), BLUE)).unwrap();
        frame.gui().draw(surface.at((4.0, 0.0)));
        assert!(matches!(frame.finish(), Err(Error::Stale(_))));
        host.expect_working(&mut renderer);
    });
}

#[test]
fn a_dropped_frame_keeps_its_surfaces_and_loses_its_output() {
    on_both(|host| {
        let (mut renderer, target) = (host.renderer(), host.filled((8, 4), WHITE));
        let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((4, 4)).unwrap());
        for (then_submit, colour) in [(false, Colour::GREEN), (true, Colour::BLUE)] {
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.canvas_on(surface).clear(colour);
            frame.gui().draw(red.at((0.0, 0.0)));
            drop(frame);
            if then_submit {
                renderer.submit().unwrap();
            }
            let picture = host.frame(&mut renderer, |frame| frame.gui().draw(surface.at((4.0, 0.0))));
            expect(picture.unwrap(), halves(BLACK, colour.into()));
        }
        expect(host.read(&target), |_, _| WHITE);
    });
}

#[test]
fn pixels_are_read_back_with_or_without_waiting() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let dot = image((8, 8), |x, y| if (2..5).contains(&x) && y == 3 { RED } else { CLEAR });
        let cropped =
            renderer.create_sprite(&dot, SpriteOptions { crop: true, ..Default::default() }).unwrap();
        assert_eq!(Picture(renderer.read_pixels(cropped).unwrap()).count(|pixel| pixel == RED), 3);

        let (floats, value) = (host.texture(F::Rgba32Float, (1, 1), SAMPLED), Vec4::new(2.0, 0.5, 0.0, 1.0));
        host.queue.write_texture(
            floats.as_image_copy(),
            bytemuck::bytes_of(&value),
            Default::default(),
            floats.size(),
        );
        let floats = renderer.import_texture(&floats, Alpha::Straight).unwrap();
        renderer.set_encoding(floats, Encoding::Gamma).unwrap();
        assert_eq!(renderer.read_pixels(floats).unwrap().value(0, 0), value);

        let green = solid(&mut renderer, GREEN);
        let readback = renderer.begin_readback(green, PixelRect::new(1, 1, 2, 2)).unwrap();
        assert_eq!(renderer.take_readback(readback).unwrap(), None);
        renderer.submit().unwrap();
        let pixels = std::iter::repeat_with(|| renderer.take_readback(readback).unwrap()).flatten().next();
        assert_eq!(pixels.unwrap().bytes(), GREEN.repeat(4));
    });
}
