//! wgpu's textures as ours, and ours as wgpu's.

use ashfx::effects::PassThrough;
use ashfx::*;

use crate::common::*;
use crate::host::*;

#[test]
fn the_hosts_textures_are_sprites_and_surfaces_and_ours_are_textures() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let left = renderer.import_texture(&host.filled((4, 4), [255, 0, 0, 128]), Alpha::Straight).unwrap();
        let right =
            renderer.import_texture(&host.filled((4, 4), [0, 128, 0, 128]), Alpha::Premultiplied).unwrap();
        let target = host.filled((8, 4), BLUE);
        let (theirs, ours) = (
            renderer.import_surface(&target, Alpha::Premultiplied).unwrap(),
            renderer.create_surface((8, 4)).unwrap(),
        );
        renderer.canvas_on(theirs).draw_all([left.at((0.0, 0.0)), right.at((4.0, 0.0))]);
        renderer.canvas_on(ours).draw(theirs.at((0.0, 0.0)));
        assert_eq!(renderer.export(theirs).unwrap(), target);
        [left, right, theirs.sprite()].into_iter().for_each(|sprite| renderer.free_sprite(sprite).unwrap());

        let (exported, want) =
            (renderer.export(ours).unwrap(), halves([128, 0, 127, 255], [0, 128, 127, 255]));
        expect(host.read(&target), &want);
        expect(host.read(&exported), &want);
        // That copy left the image in another layout.
        renderer.canvas_on(ours).clear(Colour::GREEN);
        assert_eq!(renderer.export(ours).unwrap(), exported);
        renderer.submit().unwrap();
        expect(host.read(&exported), |_, _| GREEN);

        // Another renderer samples it as any wgpu pass would.
        let mut other = host.renderer();
        let sprite = other.import_texture(&exported, Alpha::Premultiplied).unwrap();
        expect(
            host.frame(&mut other, |frame| frame.gui().draw(sprite.at((4.0, 0.0)))).unwrap(),
            halves(BLACK, GREEN),
        );
    });
}

#[test]
fn draws_see_all_that_the_queue_was_given_before_their_submission_and_nothing_after() {
    on_both(|host| {
        let (mut renderer, theirs) = (host.renderer(), host.filled((4, 4), WHITE));
        let (sprite, surface) = (
            renderer.import_texture(&theirs, Alpha::Straight).unwrap(),
            renderer.create_surface((8, 4)).unwrap(),
        );
        // An encoder that is begun first and submitted last.
        let (exported, copy, mut late) =
            (renderer.export(surface).unwrap(), host.filled((8, 4), BLACK), host.encoder());
        late.copy_texture_to_texture(exported.as_image_copy(), copy.as_image_copy(), copy.size());

        renderer.canvas_on(surface).draw(sprite.at((0.0, 0.0)));
        host.write(&theirs, RED);
        renderer.submit().unwrap();
        host.clear(&theirs, GREEN);
        renderer.canvas_on(surface).draw(sprite.at((4.0, 0.0)));
        renderer.submit().unwrap();
        host.write(&theirs, BLUE);
        host.queue.submit([late.finish()]);
        expect(host.read(&copy), halves(RED, GREEN));
    });
}

#[test]
fn what_nobody_wrote_is_zero_and_what_only_we_wrote_stays() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let red = solid(&mut renderer, RED);
        // wgpu counts a discarded texture as unwritten, and this one's memory is surely not zero.
        let discarded = |size| {
            let texture = host.filled(size, GREEN);
            host.clear_and(&texture, GREEN, wgpu::StoreOp::Discard);
            texture
        };
        for target in [host.texture(F::Rgba8Unorm, (8, 4), TARGET), discarded((8, 4))] {
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.gui().draw(red.at((0.0, 0.0)));
            frame.finish().unwrap();
            expect(host.read(&target), halves(RED, CLEAR));
        }
        for texture in [host.texture(F::Rgba8Unorm, (4, 4), Usage::TEXTURE_BINDING), discarded((4, 4))] {
            let sprite = renderer.import_texture(&texture, Alpha::Straight).unwrap();
            Picture(renderer.read_pixels(sprite).unwrap()).expect_all(|_, _| CLEAR);
        }
        let texture = host.texture(F::Rgba8Unorm, (8, 4), BOTH);
        let surface = renderer.import_surface(&texture, Alpha::Premultiplied).unwrap();
        for _ in 0..2 {
            renderer.canvas_on(surface).draw(red.at((4.0, 0.0)));
            renderer.submit().unwrap();
            expect(host.read(&texture), halves(CLEAR, RED));
            host.clear_and(&texture, GREEN, wgpu::StoreOp::Discard);
        }
    });
}

#[test]
fn mipmaps_cross_both_ways() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let stripes = image((8, 8), |x, _| [BLACK, WHITE][x as usize % 2]);
        let ours = renderer
            .create_sprite(&stripes, SpriteOptions { mipmaps: true, ..SpriteOptions::exact() })
            .unwrap();
        let (exported, small) = (renderer.export(ours).unwrap(), host.filled((4, 4), RED));
        let (level, mut encoder) =
            (wgpu::TexelCopyTextureInfo { mip_level: 1, ..exported.as_image_copy() }, host.encoder());
        encoder.copy_texture_to_texture(level, small.as_image_copy(), small.size());
        host.queue.submit([encoder.finish()]);
        expect(host.read(&small), |_, _| GREY);

        let theirs = host.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: 2,
            ..describe(F::Rgba8Unorm, (8, 4), BOTH)
        });
        let mut frame = renderer.begin_frame(&theirs).unwrap();
        frame.canvas().clear(Colour::BLUE);
        frame.finish().unwrap();
        let surface = renderer.import_surface(&theirs, Alpha::Straight).unwrap();
        let red = solid(&mut renderer, RED);
        renderer.canvas_on(surface).draw(red.at((0.0, 0.0)));
        renderer.free_surface(surface).unwrap();
        let sprite = renderer.import_texture(&theirs, Alpha::Straight).unwrap();
        Picture(renderer.read_pixels(sprite).unwrap()).expect_all(halves(RED, BLUE));
    });
}

#[test]
fn a_texture_is_post_processed_in_place() {
    on_both(|host| {
        let (mut renderer, scene) = (host.renderer(), host.filled((8, 4), BLUE));
        let (red, surface) =
            (solid(&mut renderer, RED), renderer.import_surface(&scene, Alpha::Straight).unwrap());
        for submits in [false, true] {
            let mut frame = renderer.begin_frame(&scene).unwrap();
            frame.show(surface);
            frame.post(&[PassThrough]);
            if submits {
                frame.submit().unwrap();
            }
            frame.gui().draw(red.at((0.0, 0.0)));
            match submits {
                true => frame.finish().unwrap(),
                false => expect_error(frame.finish(), &["`theirs` is both", "frame.submit()"]),
            }
        }
        expect(host.read(&scene), halves(RED, BLUE));
    });
}

#[test]
fn a_texture_of_the_wrong_kind_is_an_error() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let flat = || describe(F::Rgba8Unorm, (4, 4), BOTH);
        let attached = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT;
        let deep = wgpu::Extent3d { depth_or_array_layers: 2, ..flat().size };
        let make = |desc| host.device.create_texture(&desc);
        let (stranger, _queue) = block_on(host.adapter.request_device(&Default::default())).unwrap();
        let destroyed = make(flat());
        destroyed.destroy();
        let scope = host.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let invalid = make(describe(F::Rgba8Unorm, (0, 0), BOTH));
        assert!(block_on(scope.pop()).is_some());
        for (texture, words) in [
            (stranger.create_texture(&flat()), "another wgpu device"),
            (destroyed, "destroyed"),
            (invalid, "failed to make"),
            (make(wgpu::TextureDescriptor { usage: Usage::COPY_DST, ..flat() }), "add that to its usage"),
            (make(wgpu::TextureDescriptor { size: deep, ..flat() }), "one layer"),
            (make(wgpu::TextureDescriptor { dimension: wgpu::TextureDimension::D3, ..flat() }), "2D"),
            (make(wgpu::TextureDescriptor { sample_count: 4, usage: attached, ..flat() }), "multisampled"),
            (make(describe(F::Rgba8Uint, (4, 4), attached)), "Rgba8Uint"),
            (make(describe(F::Depth32Float, (4, 4), attached)), "colour format"),
        ] {
            expect_error(renderer.import_texture(&texture, Alpha::Straight), &["`theirs`", words]);
            expect_error(renderer.import_surface(&texture, Alpha::Straight), &[words]);
            expect_error(renderer.begin_frame(&texture), &[words]);
        }
        expect_error(
            renderer.import_surface(&host.texture(F::Rgba8Unorm, (4, 4), SAMPLED), Alpha::Straight),
            &["RENDER_ATTACHMENT"],
        );
        expect_error(
            renderer.import_texture(&host.texture(F::Rgba8Unorm, (4, 4), TARGET), Alpha::Straight),
            &["TEXTURE_BINDING"],
        );
        host.expect_working(&mut renderer);
    });
}

#[test]
fn an_image_has_one_name_and_only_flat_colour_is_exported() {
    on_both(|host| {
        let (mut renderer, theirs) = (host.renderer(), host.filled((4, 4), RED));
        renderer.import_texture(&theirs, Alpha::Straight).unwrap();
        expect_error(renderer.import_surface(&theirs, Alpha::Straight), &["imported already"]);
        let surface = renderer.create_surface((4, 4)).unwrap();
        let exported = renderer.export(surface).unwrap();
        expect_error(renderer.import_texture(&exported, Alpha::Straight), &["came from this renderer"]);

        let cube = renderer
            .create_surface_with((4, 4), SurfaceOptions { cube: true, ..Default::default() })
            .unwrap();
        expect_error(renderer.export(cube), &["flat"]);
        let depth = renderer.depth_texture(surface).unwrap();
        expect_error(renderer.export(depth), &["cannot be exported"]);
        for (ours, theirs) in
            [(Format::R8, F::R8Unorm), (Format::Rgba16Float, F::Rgba16Float), (Format::R32Float, F::R32Float)]
        {
            let surface =
                renderer.create_surface_with((4, 4), SurfaceOptions::default().format(ours)).unwrap();
            assert_eq!(renderer.export(surface).unwrap().format(), theirs);
        }
        host.expect_working(&mut renderer);
    });
}

#[test]
fn an_import_keeps_its_kind_of_alpha_whatever_we_have_drawn_on_it() {
    on_both(|host| {
        let mut renderer = host.renderer();
        for (alpha, half_green) in
            [(Alpha::Straight, [0, 255, 0, 128]), (Alpha::Premultiplied, [0, 128, 0, 128])]
        {
            for ours in [Colour::RED, Colour::from(CLEAR)] {
                let theirs = host.texture(F::Rgba8Unorm, (8, 4), BOTH);
                let surface = renderer.import_surface(&theirs, alpha).unwrap();
                renderer.canvas_on(surface).clear(ours);
                renderer.submit().unwrap();
                host.write(&theirs, half_green);
                let picture = host.frame(&mut renderer, |frame| {
                    frame.canvas().clear(Colour::BLUE);
                    frame.canvas().draw(surface.at((0.0, 0.0)));
                });
                println!("{alpha:?} after {ours:?}");
                expect(picture.unwrap(), |_, _| [0, 128, 127, 255]);
            }
        }
    });
}

#[test]
fn a_compressed_texture_is_a_sprite() {
    with_adapter(system(), ash::vk::API_VERSION_1_3, |instance, adapter| {
        let desc = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TEXTURE_COMPRESSION_BC,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&desc)).unwrap();
        let host = Host { instance, adapter, device, queue, with_features: false };
        let (mut renderer, theirs) = (host.renderer(), host.texture(F::Bc1RgbaUnormSrgb, (4, 4), SAMPLED));
        let red_block = [0x00, 0xF8, 0, 0, 0, 0, 0, 0];
        host.queue.write_texture(theirs.as_image_copy(), &red_block, Default::default(), theirs.size());
        let sprite = renderer.import_texture(&theirs, Alpha::Straight).unwrap();
        Picture(renderer.read_pixels(sprite).unwrap()).expect_all(|_, _| RED);
    });
}
