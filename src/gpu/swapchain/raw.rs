//! One `VkSwapchainKHR` and its images.

use ash::prelude::VkResult;
use ash::{khr, vk};
use glam::UVec2;

use super::SupportedSurface;
use crate::Result;
use crate::gpu::device::{Called, Device, Owned, convert};
use crate::gpu::resources::new_view;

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

/// What a chain is made from.
pub(super) struct SwapchainDesc<'a> {
    pub surface: &'a SupportedSurface,
    pub capabilities: vk::SurfaceCapabilitiesKHR,
    pub format: vk::SurfaceFormatKHR,
    pub size: UVec2,
    pub mode: PresentMode,
}

pub(super) struct SwapchainImage {
    pub image: vk::Image,
    pub view: Owned<vk::ImageView>,
    /// One for each image: only acquiring that image again proves that its last present is done with it.
    pub drawn: Owned<vk::Semaphore>,
}

pub(super) struct RawSwapchain {
    handle: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    pub images: Vec<SwapchainImage>,
    pub size: UVec2,
    /// The one in effect.
    pub mode: PresentMode,
}

impl RawSwapchain {
    /// Takes `old`, because being passed to Vulkan retires it even if the call fails.
    pub fn new(device: &Device, desc: SwapchainDesc<'_>, old: Option<Self>) -> Result<Self> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};

        let SwapchainDesc { surface, capabilities, format, size, mode } = desc;
        let mode = mode.nearest(&surface.present_modes()?);
        let most_images = Some(capabilities.max_image_count).filter(|&most| most > 0).unwrap_or(u32::MAX);
        let upright = capabilities.supported_transforms.contains(Transform::IDENTITY);
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
            .into_iter()
            .find(|&alpha| capabilities.supported_composite_alpha.contains(alpha));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.handle())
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
        let functions = khr::swapchain::Device::new(&device.0.instance, device.raw());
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

    /// The next image's index, and whether the chain is suboptimal.
    ///
    /// # Safety
    /// Nothing is pending on the semaphore, and no image is held.
    pub unsafe fn acquire(&mut self, nanoseconds: u64, available: vk::Semaphore) -> VkResult<(u32, bool)> {
        // SAFETY: the caller's promise, and a chain is never kept once it is retired.
        unsafe { self.functions.acquire_next_image(self.handle, nanoseconds, available, vk::Fence::null()) }
    }

    /// Says whether the chain is suboptimal.
    ///
    /// # Safety
    /// The image is held and rests in the present layout, the signal of its `drawn` is submitted, and
    /// the queue is locked.
    pub unsafe fn present(&mut self, queue: vk::Queue, index: u32) -> VkResult<bool> {
        let (drawn, handles, indices) = ([*self.images[index as usize].drawn], [self.handle], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&handles)
            .image_indices(&indices);
        // SAFETY: the caller's promise.
        unsafe { self.functions.queue_present(queue, &info) }
    }
}

impl Drop for RawSwapchain {
    fn drop(&mut self) {
        // Views go before their images, and semaphores after the presents that wait for them.
        let _semaphores: Vec<_> = self.images.drain(..).map(|image| image.drawn).collect();
        // SAFETY: `Swapchain::wait_until_unused` has waited for all that used it.
        unsafe { self.functions.destroy_swapchain(self.handle, None) };
    }
}

pub(super) fn new_semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain semaphore has no preconditions.
    device.own("vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&Default::default(), None) })
}
