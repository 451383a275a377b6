//! Opening a wgpu device with the features that ashfx can use, and finding out which a device was opened with.

use std::ffi::CStr;
use std::ptr;

use ash::vk;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::{Adapter, CreateDeviceCallbackArgs};

use crate::{Error, FeatureStorage, Features, Result};

/// wgpu does not say which Vulkan features a device has, but it does keep the names of its extensions. So
/// [`add_features`] leaves its mark by putting this copy of one name in the list, to be known by its address.
static MARK: [u8; 17] = *b"VK_KHR_swapchain\0";

/// Like [`Adapter::request_device`](wgpu::Adapter::request_device), but also enables all the optional
/// [`Features`] that the GPU has. With them, one draw call can use many textures, and post passes can run as compute.
///
/// # Errors
/// [`Error::NoDevice`] if the adapter's back end is not Vulkan, or if it cannot give what `desc` asks for.
pub fn request_device(
    adapter: &wgpu::Adapter,
    desc: &wgpu::DeviceDescriptor<'_>,
) -> Result<(wgpu::Device, wgpu::Queue)> {
    let refused =
        |error: &dyn std::fmt::Display| Error::NoDevice(format!("wgpu could not open one: {error}"));
    // SAFETY: nothing is destroyed through it.
    let raw = unsafe { adapter.as_hal::<Vulkan>() };
    let (core, raw) = adapter.as_core().zip(raw).ok_or_else(|| not_vulkan(adapter.get_info().backend))?;
    let mut desc = desc.map_label(|label| label.map(Into::into));
    core.validate_device_descriptor(&mut desc).map_err(|error| refused(&error))?;
    // SAFETY: these are the steps of wgpu's own request, with a callback that only adds what this adapter offers.
    let (device, queue) = unsafe {
        let callback =
            Box::new(|mut args: CreateDeviceCallbackArgs<'_, '_, '_>| add_features(&mut args, &raw));
        let open = raw.open_with_callback(
            desc.required_features,
            &desc.required_limits,
            &desc.memory_hints,
            Some(callback),
        );
        core.create_device_and_queue_from_hal(open.map_err(|error| refused(&error))?.into(), &desc)
    }
    .map_err(|error| refused(&error))?;
    Ok((wgpu::Device::from_core(device), wgpu::Queue::from_core(queue)))
}

/// What [`request_device`] adds, for an engine that opens the device itself and only offers a callback, as Bevy does
/// with `raw_vulkan_init`. [`Renderer::new`](super::Renderer::new) then finds the features by itself.
///
/// # Safety
/// `args` is what `adapter` has passed to the callback of its `open_with_callback`, and nothing turns the features
/// off again. The structures in its chain can be written.
pub unsafe fn add_features(args: &mut CreateDeviceCallbackArgs<'_, '_, '_>, adapter: &Adapter) {
    let mark = CStr::from_bytes_with_nul(&MARK).expect("it ends in its only NUL");
    let place = args.extensions.iter().position(|&name| name == mark);
    let (Some(place), Ok(features)) = (place, offered_features(adapter)) else { return };
    args.extensions[place] = mark;
    for name in features.extensions() {
        if !args.extensions.contains(name) {
            args.extensions.push(name);
        }
    }

    // wgpu's feature structures are private. They can be reached only by having it link them into a chain, as it will
    // again once this returns. So they must be taken out of the chain afterwards.
    let info = args.device_features.add_to_device_create(*args.create_info);
    let core_address = info.p_enabled_features.addr();
    // The device is created after this returns, so these few hundred bytes cannot be freed.
    let storage = Box::leak(Box::<FeatureStorage>::default());
    // SAFETY: the chain is the caller's and wgpu's, and can be written. It holds no `Features2`, which wgpu forbids, so the
    // core features are beside it. They are a field of wgpu's structure, which is borrowed mutably.
    unsafe {
        let info = features.add_to(info, storage);
        let (core, mut next) =
            (*info.p_enabled_features, info.p_next.cast::<vk::BaseOutStructure<'_>>().cast_mut());
        let wgpus = &raw mut *args.device_features;
        let mut end = (&raw mut args.create_info.p_next).cast::<*mut vk::BaseOutStructure<'_>>();
        while !next.is_null() {
            let link = next;
            next = ptr::replace(&raw mut (*link).p_next, ptr::null_mut());
            if !(wgpus.addr()..wgpus.add(1).addr()).contains(&link.addr()) {
                *end = link;
                end = &raw mut (*link).p_next;
            }
        }
        assert!(
            (wgpus.addr()..wgpus.add(1).addr()).contains(&core_address),
            "wgpu keeps its features elsewhere"
        );
        *wgpus.with_addr(core_address).cast() = core;
    }
}

fn api_version(adapter: &Adapter) -> u32 {
    // wgpu asks its instance for no more than this.
    let instance = adapter.shared_instance().instance_api_version().min(vk::API_VERSION_1_3);
    instance.min(adapter.physical_device_capabilities().properties().api_version)
}

fn offered_features(adapter: &Adapter) -> Result<Features> {
    let (instance, physical) = (adapter.shared_instance().raw_instance(), adapter.raw_physical_device());
    // SAFETY: the adapter holds its instance.
    let mut features = unsafe { Features::query(instance, physical, api_version(adapter)) }?;
    // These only serve a host's own passes.
    (features.dynamic_rendering, features.synchronization2) = (false, false);
    Ok(features)
}

/// What ashfx can use of a device that wgpu opened with these extensions and features.
pub(super) fn enabled_features(
    adapter: &Adapter,
    extensions: &[&'static CStr],
    features: wgpu::Features,
) -> Result<Features> {
    let (mut wgpus, mut storage) =
        (adapter.physical_device_features(extensions, features), FeatureStorage::default());
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut info =
        wgpus.add_to_device_create(vk::DeviceCreateInfo::default().enabled_extension_names(&names));
    // SAFETY: `info` is as wgpu built it for the device, from structures that are ours.
    unsafe {
        if names.contains(&MARK.as_ptr().cast()) {
            info = offered_features(adapter)?.add_to(info, &mut storage);
        }
        Ok(Features::enabled_by(&info, api_version(adapter)))
    }
}

pub(super) fn not_vulkan(backend: wgpu::Backend) -> Error {
    Error::NoDevice(format!("wgpu's back end is {backend:?}; make its instance with `Backends::VULKAN`"))
}
