//! Safe code can drop, destroy and swap things at any time. None of that may reach Vulkan.

use std::mem;

use ashfx::*;

use crate::common::*;
use crate::host::*;

#[test]
fn a_texture_that_is_destroyed_under_pending_work_is_reported_and_the_rest_is_drawn() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let (red, ours) = (solid(&mut renderer, RED), renderer.create_surface((8, 4)).unwrap());
        for (way, freed) in (0..4).flat_map(|way| [(way, false), (way, true)]) {
            let theirs = host.filled((4, 4), GREEN);
            let surface = renderer.import_surface(&theirs, Alpha::Straight).unwrap();
            // So that it is also in use when it is destroyed.
            renderer.canvas_on(ours).draw(surface.at((4.0, 0.0)));
            renderer.submit().unwrap();

            renderer.canvas_on(ours).clear(Colour::BLACK);
            let all = PixelRect::new(0, 0, 4, 4);
            match way {
                0 => renderer.canvas_on(ours).draw(surface.at((4.0, 0.0))),
                1 => renderer.canvas_on(surface).draw(red.at((0.0, 0.0))),
                2 => renderer.copy_surface(surface, all, ours, (4, 0)).unwrap(),
                _ => renderer.copy_surface(ours, all, surface, (0, 0)).unwrap(),
            }
            renderer.canvas_on(ours).draw(red.at((0.0, 0.0)));
            theirs.destroy();
            if freed {
                renderer.free_surface(surface).unwrap();
                host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            }
            expect_error(renderer.submit(), &["`theirs` has been destroyed"]);
            Picture(renderer.read_pixels(ours).unwrap()).expect_all(halves(RED, BLACK));
            assert!(matches!(renderer.size_of(surface), Err(Error::Stale(_))));
        }
    });
}

#[test]
fn destroying_freeing_and_making_anew_is_no_error() {
    on_both(|host| {
        let mut renderer = host.renderer();
        // Drivers soon give a new image the handle of an old one.
        for round in 0..20 {
            let (colour, ours) = ([10 * round, 0, 0, 255], renderer.create_surface((4, 4)).unwrap());
            let theirs = host.filled((4, 4), colour);
            let sprite = renderer.import_texture(&theirs, Alpha::Straight).unwrap();
            renderer.canvas_on(ours).draw(sprite.at((0.0, 0.0)));
            Picture(renderer.read_pixels(ours).unwrap()).expect_all(|_, _| colour);
            theirs.destroy();
            host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            if round % 2 == 0 {
                renderer.free_sprite(sprite).unwrap();
            }
        }
    });
}

#[test]
fn a_target_that_is_destroyed_in_mid_frame_loses_only_that_frame() {
    on_both(|host| {
        let (mut renderer, target) = (host.renderer(), host.texture(F::Rgba8Unorm, (8, 4), TARGET));
        let mut frame = renderer.begin_frame(&target).unwrap();
        let green = solid(&mut frame, GREEN);
        frame.gui().draw(green.at((0.0, 0.0)));
        target.destroy();
        expect_error(frame.finish(), &["`theirs` has been destroyed"]);
        expect(
            host.frame(&mut renderer, |frame| frame.gui().draw(green.at((4.0, 0.0)))).unwrap(),
            halves(BLACK, GREEN),
        );
    });
}

#[test]
fn an_export_outlives_its_surface_and_the_renderer() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let [freed, resized, kept] = [Colour::RED, Colour::GREEN, Colour::BLUE].map(|colour| {
            let surface = renderer.create_surface((4, 4)).unwrap();
            renderer.canvas_on(surface).clear(colour);
            (surface, renderer.export(surface).unwrap())
        });
        expect(host.read(&resized.1), |_, _| GREEN);
        renderer.free_surface(freed.0).unwrap();
        renderer.resize_surface(resized.0, (8, 4)).unwrap();
        expect(host.read(&renderer.export(resized.0).unwrap()), halves(GREEN, CLEAR));
        renderer.wait_until_idle().unwrap();
        drop(renderer);
        for ((_, texture), colour) in [(freed, RED), (resized, GREEN), (kept, BLUE)] {
            expect(host.read(&texture), |_, _| colour);
        }
    });
}

#[test]
fn a_surface_works_on_after_its_export_is_destroyed() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let surface = renderer.create_surface((4, 4)).unwrap();
        let (exported, copy, mut encoder) =
            (renderer.export(surface).unwrap(), host.filled((4, 4), RED), host.encoder());
        encoder.copy_texture_to_texture(exported.as_image_copy(), copy.as_image_copy(), copy.size());
        host.queue.submit([encoder.finish()]);
        exported.destroy();
        renderer.canvas_on(surface).clear(Colour::GREEN);
        renderer.submit().unwrap();
        expect(host.read(&renderer.export(surface).unwrap()), |_, _| GREEN);
    });
}

#[test]
fn everything_can_be_dropped_in_any_order_while_work_runs() {
    for first in 0..4 {
        on_both(|host| {
            let (mut renderer, target) = (host.renderer(), host.filled((512, 512), BLUE));
            let theirs = renderer.import_texture(&host.filled((4, 4), RED), Alpha::Straight).unwrap();
            let surface = renderer.create_surface((4, 4)).unwrap();
            let (exported, device) = (renderer.export(surface).unwrap(), renderer.device().clone());
            let mut frame = renderer.begin_frame(&target).unwrap();
            (0..20).for_each(|_| frame.gui().cover(theirs));
            frame.finish().unwrap();
            let mut all: [Box<dyn Send>; 4] =
                [Box::new(renderer), Box::new((host, target)), Box::new(exported), Box::new(device)];
            all.rotate_left(first);
            drop(all);
        });
    }
}

#[test]
fn a_renderer_and_its_device_work_after_the_hosts_handles_are_dropped() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let red = renderer.import_texture(&host.filled((4, 4), RED), Alpha::Straight).unwrap();
        drop(host);
        Picture(renderer.read_pixels(red).unwrap()).expect_all(|_, _| RED);
        let device = renderer.device().clone();
        drop(renderer);
        let mut bare = Renderer::new(&device, small_pages()).unwrap();
        bare.create_surface((4, 4)).unwrap();
        expect_error(bare.submit(), &["never submits"]);
    });
}

#[test]
fn a_destroyed_device_is_a_lost_one() {
    on_both(|host| {
        let (mut renderer, target) = (host.renderer(), host.filled((8, 4), BLUE));
        let theirs = renderer.import_texture(&host.filled((4, 4), RED), Alpha::Straight).unwrap();
        let surface = renderer.create_surface((4, 4)).unwrap();
        let _exported = renderer.export(surface).unwrap();
        let mut frame = renderer.begin_frame(&target).unwrap();
        frame.gui().draw(theirs.at((0.0, 0.0)));
        host.device.destroy();
        host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert!(matches!(frame.finish(), Err(Error::DeviceLost)));
        assert!(matches!(renderer.begin_frame(&target), Err(Error::DeviceLost)));
        assert!(matches!(renderer.read_pixels(surface), Err(Error::DeviceLost)));
        assert!(matches!(
            on_wgpu::Renderer::new(&host.device, &host.queue, small_pages()),
            Err(Error::DeviceLost)
        ));
    });
}

#[test]
fn a_renderer_that_is_swapped_out_is_not_recorded_with() {
    on_both(|host| {
        let (mut renderer, mut other, target) =
            (host.renderer(), host.renderer(), host.filled((512, 512), BLUE));
        mem::swap(&mut *renderer, &mut *other);
        expect_error(renderer.submit(), &["replaced"]);
        expect_error(other.import_texture(&target, Alpha::Straight), &["replaced"]);
        mem::swap(&mut *renderer, &mut *other);

        let (mut one, mut two) =
            (renderer.begin_frame(&target).unwrap(), other.begin_frame(&target).unwrap());
        mem::swap(&mut *one, &mut *two);
        expect_error(one.finish(), &["replaced"]);
        drop(two);

        let mut frame = renderer.begin_frame(&target).unwrap();
        frame.resize((1024, 1024)).unwrap();
        drop(Renderer::begin_frame(&mut frame).unwrap());
        expect_error(frame.finish(), &["another frame"]);

        // This drops the real one while it is drawing.
        let mut frame = renderer.begin_frame(&target).unwrap();
        frame.canvas().clear(Colour::RED);
        frame.finish().unwrap();
        *renderer = Renderer::new(&renderer.device().clone(), small_pages()).unwrap();
        expect_error(renderer.begin_frame(&target), &["replaced"]);
        expect(host.read(&target), |_, _| RED);
    });
}
