//! What a window offers a device: formats, sizes and present modes.

use std::sync::Arc;

use ash::vk;

use crate::gpu::device::{Called, Device, Window, WindowSurface, convert};
use crate::{Error, Result};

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
