//! What a host's device has, and the ways in which it says so.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{self, API_VERSION_1_1, API_VERSION_1_2, API_VERSION_1_3};
use ashfx::*;

use crate::common::*;
use crate::embedding::draws_a_frame;
use crate::engine::*;
use crate::intercept::*;

const VERSIONS: [u32; 3] = [API_VERSION_1_1, API_VERSION_1_2, API_VERSION_1_3];

#[test]
fn what_is_missing_is_named() {
    let engine = Engine::bare();
    expect_error(renderer_on(HostDevice { queue_family: 9, ..engine.loan() }), &["graphics and compute"]);
    let features = Features::none(vk::API_VERSION_1_0);
    expect_error(renderer_on(HostDevice { features, ..engine.loan() }), &["Vulkan 1.1"]);

    let mut loan = HostDevice { debug_utils: false, ..engine.loan() };
    loan.features.triangle_fans = false;
    let mut renderer = renderer_on(loan).unwrap();
    let surface = renderer.create_surface((4, 4)).unwrap();
    let fans = renderer.prepare_mesh(surface, &State::default(), Vertex::format(), Primitive::TriangleFan);
    expect_error(fans, &["triangle fans"]);
    draws_a_frame(&engine, renderer);
}

#[test]
fn a_device_of_ours_draws_on_every_version() {
    for version in VERSIONS {
        let (vulkan, silence) = (Intercept::new(), Silence::default());
        vulkan.after(vkEnumerateInstanceVersion, move |(out,)| *answer(out) = version);
        let mut renderer = Renderer::new(&vulkan.device(&silence), RendererOptions::default()).unwrap();
        let (surface, white) = (renderer.create_surface((4, 4)).unwrap(), renderer.white());
        let mut canvas = renderer.canvas_on(surface);
        canvas.clear(Colour::BLUE);
        canvas.draw(white.stretched(Rect::new(0.0, 0.0, 4.0, 4.0)).tinted(Colour::RED));
        Picture(renderer.read_pixels(surface).unwrap()).expect_all(|_, _| RED);
        assert_eq!(
            (renderer.device().features().api_version, vulkan.count(vkCmdBeginRenderPass)),
            (version, 1)
        );
    }
}

#[test]
fn a_host_without_a_chain_attaches_ours() {
    for version in VERSIONS {
        let engine = Engine::creating(version, |features, info, create| {
            let extensions = Vec::from_iter(features.extensions().iter().map(|name| name.as_ptr()));
            let mut structs = features.structs();
            let info = structs.attach(info.enabled_extension_names(&extensions));
            assert_eq!(unsafe { Features::enabled_by(&info, features.api_version) }, features);
            (create(&info), features)
        });
        draws_a_frame(&engine, engine.renderer());
    }
}

/// Validation refuses a structure that stands twice, or beside one that repeats it.
#[test]
fn features_join_any_chain_and_the_hosts_own_stay() {
    for (version, by_version) in VERSIONS.into_iter().flat_map(|version| [(version, false), (version, true)])
    {
        let engine = Engine::creating(version, |features, info, create| {
            let core = vk::PhysicalDeviceFeatures::default().depth_clamp(true);
            let mut two = vk::PhysicalDeviceFeatures2::default().features(core);
            let mut twelve = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
            let mut thirteen = vk::PhysicalDeviceVulkan13Features::default().maintenance4(true);
            let mut timeline =
                vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
            let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default();
            let mut info: vk::DeviceCreateInfo = info;
            info = if by_version { info.push_next(&mut two) } else { info.enabled_features(&core) };
            if version >= API_VERSION_1_2 {
                info = if by_version { info.push_next(&mut twelve) } else { info.push_next(&mut timeline) };
            }
            if version >= API_VERSION_1_3 {
                info =
                    if by_version { info.push_next(&mut thirteen) } else { info.push_next(&mut rendering) };
            }
            let extensions = Vec::from_iter(features.extensions().iter().take(1).map(|name| name.as_ptr()));
            info = info.enabled_extension_names(&extensions);
            assert_eq!(unsafe { Features::enabled_by(&info, version) }, Features::none(version));

            let mut storage = FeatureStorage::default();
            let info = unsafe { features.add_to(info, &mut storage) };
            assert_eq!(unsafe { Features::enabled_by(&info, features.api_version) }, features);
            assert_eq!(info.enabled_extension_count as usize, features.extensions().len());
            let (device, own) = (create(&info), unsafe { info.p_enabled_features.as_ref() }.copied());
            assert_eq!(own.is_none(), by_version);
            assert_eq!([own.unwrap_or(two.features).depth_clamp, twelve.timeline_semaphore], [vk::TRUE; 2]);
            (device, features)
        });
        draws_a_frame(&engine, engine.renderer());
    }
}

#[test]
fn a_part_of_descriptor_indexing_is_none() {
    let mut twelve = vk::PhysicalDeviceVulkan12Features::default().runtime_descriptor_array(true);
    let core = vk::PhysicalDeviceFeatures::default().sampler_anisotropy(true);
    let info = vk::DeviceCreateInfo::default().enabled_features(&core).push_next(&mut twelve);
    let mut want = Features::none(API_VERSION_1_2);
    want.anisotropy = true;
    assert_eq!(unsafe { Features::enabled_by(&info, API_VERSION_1_2) }, want);

    let portable = [ash::khr::portability_subset::NAME.as_ptr()];
    assert!(
        !unsafe { Features::enabled_by(&info.enabled_extension_names(&portable), API_VERSION_1_2) }
            .triangle_fans
    );
}
