//! A window as Vulkan sees it, and what it offers.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::gpu::instance::Instance;
use crate::gpu::{Called, Device, convert};
use crate::{Error, Result};

/// Any window with raw handles, such as winit's or SDL's. A renderer keeps it alive while it presents to it.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

pub(in crate::gpu) struct WindowSurface {
    handle: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    _instance: Arc<Instance>,
    _window: Arc<dyn Window>,
}

impl WindowSurface {
    pub fn new(instance: &Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let unavailable = |error: HandleError| Error::Window(error.to_string());
        let display = window.display_handle().map_err(unavailable)?.as_raw();
        let raw_window = window.window_handle().map_err(unavailable)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display)
            .map_err(|_| Error::Unsupported("this window system".into()))?;
        // SAFETY: ash-window's names are static C strings.
        let mut needed = needed.iter().map(|&name| unsafe { CStr::from_ptr(name) });
        if let Some(name) = needed.find(|name| !instance.has(name)) {
            let name = name.to_string_lossy();
            return Err(Error::Unsupported(format!("this window system: no Vulkan driver has {name}")));
        }
        // SAFETY: the instance has the extensions, and this value keeps it and the window alive.
        let handle =
            unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, raw_window, None) };
        Ok(Self {
            handle: handle.called("vkCreateSurfaceKHR")?,
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            _instance: instance.clone(),
            _window: window,
        })
    }

    pub fn is_supported(&self, physical: vk::PhysicalDevice, queue_family: u32) -> Result<bool> {
        // SAFETY: all are of one instance, and the family exists.
        unsafe { self.functions.get_physical_device_surface_support(physical, queue_family, self.handle) }
            .called("vkGetPhysicalDeviceSurfaceSupportKHR")
    }
}

impl Drop for WindowSurface {
    fn drop(&mut self) {
        // SAFETY: a `Swapchain` drops its chain first.
        unsafe { self.functions.destroy_surface(self.handle, None) };
    }
}

/// A surface that a device is known to support, which every query about the pair requires.
pub(super) struct SupportedSurface {
    surface: WindowSurface,
    physical: vk::PhysicalDevice,
}

impl SupportedSurface {
    pub fn open(device: &Device, window: Arc<dyn Window>) -> Result<Self> {
        let (own, physical) = (device.own_parts()?, device.0.physical);
        let surface = WindowSurface::new(&own.instance, window)?;
        if !own.presents || !surface.is_supported(physical, device.0.queue_family)? {
            return Err(Error::Unsupported(
                "presenting to this window; open the device with `Device::for_window`".into(),
            ));
        }
        Ok(Self { surface, physical })
    }

    pub fn handle(&self) -> vk::SurfaceKHR {
        self.surface.handle
    }

    pub fn best_format(&self) -> Result<vk::SurfaceFormatKHR> {
        // SAFETY: the device supports the surface.
        let offered = unsafe {
            self.surface.functions.get_physical_device_surface_formats(self.physical, self.handle())
        }
        .called("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        // Blending is on gamma-encoded values, so plain bytes come first.
        let rank = |offer: &vk::SurfaceFormatKHR| {
            (
                offer.color_space != vk::ColorSpaceKHR::SRGB_NONLINEAR,
                ![vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&offer.format),
                convert::holds_linear_light(offer.format),
                !convert::encodes_srgb(offer.format),
            )
        };
        offered.into_iter().min_by_key(rank).ok_or_else(|| Error::Window("it offers no pixel format".into()))
    }

    pub fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device supports the surface.
        unsafe {
            self.surface.functions.get_physical_device_surface_capabilities(self.physical, self.handle())
        }
        .called("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")
    }

    pub fn present_modes(&self) -> Result<Vec<vk::PresentModeKHR>> {
        // SAFETY: the device supports the surface.
        unsafe {
            self.surface.functions.get_physical_device_surface_present_modes(self.physical, self.handle())
        }
        .called("vkGetPhysicalDeviceSurfacePresentModesKHR")
    }
}
