//! What an engine does from day to day, and what that costs it.

use ashfx::ash::vk;
use ashfx::effects::PassThrough;
use ashfx::*;
use wgpu::naga::front::wgsl;

use crate::common::*;
use crate::host::*;
use crate::intercept::*;

#[test]
fn a_scene_is_remade_at_a_new_size_in_every_frame() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let grey = solid(&mut renderer, GREY);
        let formats = [F::Bgra8UnormSrgb, F::Rgba16Float, F::Rgb10a2Unorm];
        let mut targets = Vec::new();
        for (round, format) in (0..12).zip(formats.into_iter().cycle()) {
            let (size, colour) = ((5 + round * 7 % 11, 4), [BLUE, GREEN][round as usize % 2]);
            let [scene, target] = [F::Rgba16Float, format].map(|format| host.texture(format, size, BOTH));
            host.clear(&scene, colour);
            let surface = renderer.import_surface(&scene, Alpha::Straight).unwrap();
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.show(surface);
            frame.post(&[PassThrough]);
            frame.gui().draw(grey.at((0.0, 0.0)));
            if round % 5 == 4 {
                drop(frame);
            } else {
                frame.finish().unwrap();
                targets.push((target, colour));
            }
            renderer.free_surface(surface).unwrap();
        }
        for (target, colour) in targets {
            let sprite = renderer.import_texture(&target, Alpha::Straight).unwrap();
            Picture(renderer.read_pixels(sprite).unwrap()).expect_all(halves(GREY, colour));
        }
    });
}

#[test]
fn the_hosts_pipeline_samples_an_export_between_our_draws() {
    const READ: &str = "
        @group(0) @binding(0) var source: texture_2d<f32>;
        @group(0) @binding(1) var copy: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(local_invocation_id) id: vec3u) {
            textureStore(copy, id.xy, textureLoad(source, id.xy, 0));
        }";
    on_both(|host| {
        // Not as text, which older validation layers reject in a debug build.
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(wgsl::parse_str(READ).unwrap()));
        let pipeline = host.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &host.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let (mut renderer, layout) = (host.renderer(), &pipeline.get_bind_group_layout(0));
        let surface = renderer.create_surface((4, 4)).unwrap();
        let exported = renderer.export(surface).unwrap();
        let copies = [Colour::RED, Colour::GREEN, Colour::BLUE].map(|colour| {
            let copy = host.texture(F::Rgba8Unorm, (4, 4), Usage::STORAGE_BINDING | Usage::COPY_SRC);
            let views = [&exported, &copy].map(|texture| texture.create_view(&Default::default()));
            let entries = &[0, 1].map(|binding| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
            });
            let group =
                host.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            let mut encoder = host.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            drop(pass);
            renderer.canvas_on(surface).clear(colour);
            renderer.submit().unwrap();
            host.queue.submit([encoder.finish()]);
            (copy, colour)
        });
        copies.into_iter().for_each(|(copy, colour)| expect(host.read(&copy), |_, _| colour.into()));
    });
}

#[test]
fn an_import_is_never_used_in_a_way_that_its_usage_forbids() {
    on_both(|host| {
        let mut renderer = host.renderer();
        let theirs = host.texture(F::Rgba8Unorm, (8, 4), Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT);
        host.clear(&theirs, BLUE);
        let (surface, left) =
            (renderer.import_surface(&theirs, Alpha::Straight).unwrap(), PixelRect::new(0, 0, 4, 4));
        assert!(renderer.write_texture(surface, left, &[0; 64]).is_err());
        assert!(renderer.update_sprite(surface.sprite(), (0, 0), &image((4, 4), |_, _| RED)).is_err());
        assert!(renderer.begin_readback(surface, left).is_err());
        assert!(renderer.resize_surface(surface, (4, 4)).is_err());

        let ours = renderer.create_surface((8, 4)).unwrap();
        renderer.canvas_on(ours).clear(Colour::RED);
        renderer.copy_surface(surface, left, ours, (4, 0)).unwrap();
        renderer.copy_surface(ours, left, surface, (0, 0)).unwrap();
        for surface in [ours, surface] {
            Picture(renderer.read_pixels(surface).unwrap()).expect_all(halves(RED, BLUE));
        }
    });
}

#[test]
fn a_texture_that_was_read_before_the_frame_can_be_its_target() {
    on_both(|host| {
        let (mut renderer, scene) = (host.renderer(), host.filled((8, 4), BLUE));
        let theirs = renderer.import_texture(&scene, Alpha::Straight).unwrap();
        let (red, copy) = (solid(&mut renderer, RED), renderer.create_surface((8, 4)).unwrap());
        renderer.canvas_on(copy).draw_all([theirs.at((0.0, 0.0)), red.at((0.0, 0.0))]);
        let mut frame = renderer.begin_frame(&scene).unwrap();
        frame.show(copy);
        frame.finish().unwrap();
        expect(host.read(&scene), halves(RED, BLUE));
    });
}

#[test]
fn a_frame_is_one_submission_with_one_pass_of_wgpus() {
    let vulkan = Intercept::new();
    with_adapter(vulkan.loader(), vk::API_VERSION_1_3, |instance, adapter| {
        let host = Host::new(instance, adapter, false);
        let (mut renderer, target) = (host.renderer(), host.texture(F::Bgra8Unorm, (8, 4), TARGET));
        let scene = renderer.import_surface(&host.filled((8, 4), BLUE), Alpha::Straight).unwrap();
        let red = solid(&mut renderer, RED);
        let counts = || {
            [
                vulkan.count(vkQueueSubmit),
                vulkan.count(vkBeginCommandBuffer),
                vulkan.count(vkCmdBeginRenderPass),
                vulkan.count(vkCreateFramebuffer),
                vulkan.count(vkCreateImageView),
                vulkan.count(vkCreateCommandPool) + vulkan.count(vkCreateBuffer),
            ]
        };
        for round in 0..8 {
            let before = counts();
            let mut frame = renderer.begin_frame(&target).unwrap();
            if round % 2 == 0 {
                frame.show(scene);
            }
            frame.gui().draw(red.at((0.0, 0.0)));
            frame.finish().unwrap();
            host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            let made: [_; 6] = std::array::from_fn(|index| counts()[index] - before[index]);
            assert!(round < 4 || made == [1, 5, 2, 2, 1, 0], "{made:?}");
        }
        expect(host.read(&target), halves(RED, BLUE));
    });
}
