//! Which devices will do, and what is used of them.

use ashfx::ash::vk;
use ashfx::{Colour, Error, Features, on_wgpu};

use crate::common::*;
use crate::host::*;
use crate::intercept::*;

#[test]
fn the_features_in_use_are_those_that_the_device_was_created_with() {
    let arrays = wgpu::Features::TEXTURE_BINDING_ARRAY | wgpu::Features::PARTIALLY_BOUND_BINDING_ARRAY;
    for (version, with_features, asked) in [
        (vk::API_VERSION_1_3, false, wgpu::Features::empty()),
        (vk::API_VERSION_1_3, true, wgpu::Features::empty()),
        // On Vulkan 1.1, wgpu itself breaks a rule that older layers check.
        (vk::API_VERSION_1_2, false, wgpu::Features::empty()),
        (vk::API_VERSION_1_2, true, wgpu::Features::empty()),
        // These make wgpu chain a structure that ours must join.
        (vk::API_VERSION_1_3, false, arrays),
        (vk::API_VERSION_1_3, true, arrays),
    ] {
        let (vulkan, created) = (Intercept::new(), std::rc::Rc::new(std::cell::Cell::new(None)));
        vulkan.edit_properties(move |properties| properties.api_version = version);
        let note = created.clone();
        vulkan.after(vkCreateDevice, move |(_, info, ..)| {
            // SAFETY: wgpu has just created a device from it.
            note.set(Some(unsafe { Features::enabled_by(argument(info), version) }))
        });
        with_adapter(vulkan.loader(), version, |instance, adapter| {
            let desc = wgpu::DeviceDescriptor {
                required_features: asked & adapter.features(),
                ..Default::default()
            };
            let (device, queue) = match with_features {
                true => on_wgpu::request_device(&adapter, &desc).unwrap(),
                false => block_on(adapter.request_device(&desc)).unwrap(),
            };
            let host = Host { instance, adapter, device, queue, with_features };
            let mut renderer = host.renderer();
            let used = *renderer.device().features();
            assert_eq!(Some(used), created.get());
            assert!(used.independent_blend);
            assert_eq!((used.storage_without_format, used.large_points), (with_features, with_features));
            let own = ashfx::Device::new(Default::default()).unwrap();
            assert_eq!(used.descriptor_indexing, with_features && own.features().descriptor_indexing);
            host.expect_working(&mut renderer);
        });
    }
}

#[test]
fn wgpus_own_instance_and_its_lowest_limits_will_do() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let (device, queue) =
        block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
            .unwrap();
    let host = Host { instance, adapter, device, queue, with_features: false };
    let mut renderer = host.renderer();
    let green = renderer.import_texture(&host.filled((4, 4), GREEN), Alpha::Straight).unwrap();
    expect(
        host.frame(&mut renderer, |frame| frame.gui().draw(green.at((0.0, 0.0)))).unwrap(),
        halves(GREEN, BLACK),
    );
}

#[test]
fn another_back_end_is_an_error() {
    let noop = wgpu::NoopBackendOptions::enabled();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::NOOP,
        backend_options: wgpu::BackendOptions { noop, ..Default::default() },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    expect_error(
        on_wgpu::request_device(&adapter, &Default::default()),
        &["back end is Noop", "Backends::VULKAN"],
    );
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let refusal = on_wgpu::Renderer::new(&device, &queue, Default::default());
    assert!(matches!(refusal, Err(Error::NoDevice(_))));
    expect_error(refusal, &["back end is Noop", "Backends::VULKAN"]);
    on_both(|host| {
        let foreign = device.create_texture(&describe(F::Rgba8Unorm, (4, 4), BOTH));
        expect_error(host.renderer().import_texture(&foreign, Alpha::Straight), &["another wgpu device"]);
    });
}

#[test]
fn a_request_past_the_adapters_limits_and_a_strange_queue_are_errors() {
    on_both(|host| {
        let required_limits = wgpu::Limits { max_texture_dimension_2d: u32::MAX, ..Default::default() };
        let request = on_wgpu::request_device(
            &host.adapter,
            &wgpu::DeviceDescriptor { required_limits, ..Default::default() },
        );
        assert!(matches!(request, Err(Error::NoDevice(_))));
        expect_error(request, &["max_texture_dimension_2d"]);
        let (_, queue) = block_on(host.adapter.request_device(&Default::default())).unwrap();
        expect_error(
            on_wgpu::Renderer::new(&host.device, &queue, small_pages()),
            &["queue", "another device"],
        );
    });
}

#[test]
fn renderers_on_several_threads_share_a_device() {
    on_both(|host| {
        let work = |thread: u8, renderer: &mut on_wgpu::Renderer, rounds| {
            for round in 0..rounds {
                let colour = [60 * thread, 20 * round, 0, 255];
                let theirs = host.filled((4, 4), colour);
                let sprite = renderer.import_texture(&theirs, Alpha::Straight).unwrap();
                let surface = renderer.create_surface((8, 4)).unwrap();
                renderer.canvas_on(surface).clear(Colour::BLUE);
                renderer.canvas_on(surface).draw(sprite.at((0.0, 0.0)));
                Picture(renderer.read_pixels(surface).unwrap()).expect_all(halves(colour, BLUE));
                theirs.destroy();
                renderer.free_surface(surface).unwrap();
            }
        };
        // The validation layer can crash when two threads make render passes at once, so a first round makes them all.
        let mut renderers = [(); 3].map(|()| host.renderer());
        renderers.iter_mut().for_each(|renderer| work(0, renderer, 1));
        std::thread::scope(|scope| {
            for (thread, renderer) in (0..).zip(&mut renderers) {
                scope.spawn(move || work(thread, renderer, 12));
            }
        });
    });
}

const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(on_wgpu::Renderer, on_wgpu::Frame)>();
};
