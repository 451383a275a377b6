//! A window as Vulkan sees it. Choosing a device needs one before any swapchain exists.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::{Called, VulkanInstance};
use crate::{Error, Result};

/// Any window with raw handles, such as winit's or SDL's. A renderer keeps it alive while it presents to it.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

pub(crate) struct WindowSurface {
    pub handle: vk::SurfaceKHR,
    pub functions: khr::surface::Instance,
    _instance: Arc<VulkanInstance>,
    _window: Arc<dyn Window>,
}

impl WindowSurface {
    pub fn new(instance: &Arc<VulkanInstance>, window: Arc<dyn Window>) -> Result<Self> {
        let unavailable = |error: HandleError| Error::Window(error.to_string());
        let display = window.display_handle().map_err(unavailable)?.as_raw();
        let raw_window = window.window_handle().map_err(unavailable)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display)
            .map_err(|_| Error::Unsupported("this window system".into()))?;
        // SAFETY: ash-window's names are static C strings.
        for name in needed.iter().map(|&name| unsafe { CStr::from_ptr(name) }) {
            let text = name.to_string_lossy();
            ensure_supported!(instance.has(name), "this window system: no Vulkan driver has {text}");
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
