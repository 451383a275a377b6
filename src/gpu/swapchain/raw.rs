//! What a window offers a device, and the `VkSwapchainKHR` and images that are made from that.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;

use super::Swapchain;
use crate::gpu::device::{Called, Device, Owned, Window, WindowSurface, convert};
use crate::gpu::resources::new_view;
use crate::{Error, Result};

/// A surface that a device is known to support, which every query about the pair requires.
pub(super) struct SupportedSurface {
    surface: WindowSurface,
    physical: vk::PhysicalDevice,
}

impl SupportedSurface {
    pub fn open(device: &Device, window: Arc<dyn Window>) -> Result<Self> {
        let (own, physical) = (device.own_parts()?, device.0.host.physical_device);
        let surface = WindowSurface::new(&own.instance, window)?;
        let presents = own.presents && surface.is_supported(physical, device.0.host.queue_family)?;
        ensure_supported!(presents, "presenting to this window; open the device with `Device::for_window`");
        Ok(Self { surface, physical })
    }

    pub fn best_format(&self) -> Result<vk::SurfaceFormatKHR> {
        let WindowSurface { functions, handle, .. } = &self.surface;
        // SAFETY: the device supports the surface.
        let offered = unsafe { functions.get_physical_device_surface_formats(self.physical, *handle) };
        let offered = offered.called("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        // Blending is on gamma-encoded values, so plain bytes come first.
        let rank = |&vk::SurfaceFormatKHR { format, color_space }: &_| {
            let is_plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&format);
            let is_srgb_display = color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR;
            (!is_srgb_display, !is_plain, convert::holds_linear_light(format), !convert::encodes_srgb(format))
        };
        offered.into_iter().min_by_key(rank).ok_or_else(|| Error::Window("it offers no pixel format".into()))
    }

    pub fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        let WindowSurface { functions, handle, .. } = &self.surface;
        // SAFETY: the device supports the surface.
        unsafe { functions.get_physical_device_surface_capabilities(self.physical, *handle) }
            .called("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")
    }

    fn present_modes(&self) -> Result<Vec<vk::PresentModeKHR>> {
        let WindowSurface { functions, handle, .. } = &self.surface;
        // SAFETY: the device supports the surface.
        unsafe { functions.get_physical_device_surface_present_modes(self.physical, *handle) }
            .called("vkGetPhysicalDeviceSurfacePresentModesKHR")
    }
}

/// How frames wait for the display. A mode that the window lacks falls back towards `Vsync`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum PresentMode {
    /// Every frame is shown, at the display's rate.
    #[default]
    Vsync,
    /// The same, but a late frame is shown at once and may tear.
    Adaptive,
    /// The newest frame is shown at the display's rate, and drawing never waits.
    Mailbox,
    /// Frames are shown at once, and may tear.
    Immediate,
}

impl PresentMode {
    fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Vsync => vk::PresentModeKHR::FIFO,
            Self::Adaptive => vk::PresentModeKHR::FIFO_RELAXED,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }

    /// Nobody who asked for no tearing gets it. Every surface has `Vsync`.
    fn nearest(self, offered: &[vk::PresentModeKHR]) -> Self {
        match self {
            _ if offered.contains(&self.raw()) => self,
            Self::Immediate => Self::Mailbox.nearest(offered),
            _ => Self::Vsync,
        }
    }
}

pub(super) struct SwapchainImage {
    pub image: vk::Image,
    pub view: Owned<vk::ImageView>,
    /// One for each image: only acquiring that image again proves that its last present is done with it.
    pub drawn: Owned<vk::Semaphore>,
}

pub(super) struct RawSwapchain {
    pub handle: vk::SwapchainKHR,
    pub functions: khr::swapchain::Device,
    pub images: Vec<SwapchainImage>,
    pub size: UVec2,
    /// The one in effect.
    pub mode: PresentMode,
}

impl RawSwapchain {
    /// Follows the settings of `owner`. It takes the old chain, because being passed to Vulkan retires that even if
    /// the call fails.
    pub fn new(owner: &mut Swapchain, capabilities: vk::SurfaceCapabilitiesKHR, size: UVec2) -> Result<Self> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};

        let (old, device, format) = (owner.chain.take(), &owner.device, owner.format);
        let surface = owner.surface.as_ref().ok_or(Error::SurfaceLost)?;
        let mode = owner.mode.nearest(&surface.present_modes()?);
        let most_images = Some(capabilities.max_image_count).filter(|&most| most > 0).unwrap_or(u32::MAX);
        let upright = capabilities.supported_transforms.contains(Transform::IDENTITY);
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
            .into_iter()
            .find(|&alpha| capabilities.supported_composite_alpha.contains(alpha));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.surface.handle)
            // The window system may keep the minimum to itself.
            .min_image_count((capabilities.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(convert::extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if upright { Transform::IDENTITY } else { capabilities.current_transform })
            .composite_alpha(alpha.unwrap_or(Alpha::POST_MULTIPLIED))
            .present_mode(mode.raw())
            .clipped(true)
            .old_swapchain(old.as_ref().map_or_else(Default::default, |old| old.handle));
        let functions = khr::swapchain::Device::new(&device.0.host.instance, device.raw());
        // SAFETY: every value is one that the surface has just offered.
        let handle = unsafe { functions.create_swapchain(&info, None) }.called("vkCreateSwapchainKHR")?;
        let mut chain = Self { handle, functions, images: Vec::new(), size, mode };

        // SAFETY: the swapchain is new.
        let images = unsafe { chain.functions.get_swapchain_images(handle) };
        let range = convert::first_colour_image();
        for image in images.called("vkGetSwapchainImagesKHR")? {
            device.name_object(image, "window");
            let view = new_view(device, image, format.format, vk::ImageViewType::TYPE_2D, range)?;
            chain.images.push(SwapchainImage { image, view, drawn: new_semaphore(device)? });
        }
        Ok(chain)
    }
}

impl Drop for RawSwapchain {
    fn drop(&mut self) {
        // Views go before their images, and semaphores after the presents that wait for them.
        let _semaphores: Vec<_> = self.images.drain(..).map(|image| image.drawn).collect();
        // SAFETY: `Swapchain::wait_until_unused` has waited for all that used it, unless the driver refuses
        // every wait, and then nothing can tell when it is done.
        unsafe { self.functions.destroy_swapchain(self.handle, None) };
    }
}

pub(super) fn new_semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain semaphore has no preconditions.
    device.own("vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&Default::default(), None) })
}
