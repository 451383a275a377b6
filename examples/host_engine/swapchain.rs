//! The engine's own swapchain. ashfx only ever sees one of its images at a time.

use std::rc::Rc;

use anyhow::{Context, Result};
use ashfx::HostImage;
use ashfx::ash::{khr, vk};
use ashfx::glam::UVec2;

use crate::gpu::{Gpu, extent};

#[derive(Clone, Copy)]
pub struct SwapchainImage {
    pub target: HostImage,
    /// Its presentation awaits this.
    pub drawn: vk::Semaphore,
    index: u32,
}

pub struct Swapchain {
    pub size: UVec2,
    handle: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    images: Vec<SwapchainImage>,
    /// The window size that it was made for, while it is up to date.
    made_for: Option<UVec2>,
    functions: khr::swapchain::Device,
    gpu: Rc<Gpu>,
}

impl Swapchain {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        // SAFETY: the device was chosen for this surface.
        let formats = unsafe { gpu.surfaces.get_physical_device_surface_formats(gpu.physical, gpu.surface) }?;
        // sRGB or UNORM, RGBA or BGRA: the picture looks the same in each.
        let format =
            formats.into_iter().find(|format| format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        Ok(Self {
            size: UVec2::ONE,
            handle: vk::SwapchainKHR::null(),
            format: format.context("the window has no sRGB colour space")?,
            images: Vec::new(),
            made_for: None,
            functions: khr::swapchain::Device::new(&gpu.instance, &gpu.device),
            gpu: gpu.clone(),
        })
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The next image, unless the window has no area or is changing.
    pub fn acquire(&mut self, window: UVec2, acquired: vk::Semaphore) -> Result<Option<SwapchainImage>> {
        if self.made_for != Some(window) && !self.rebuild(window)? {
            return Ok(None);
        }
        // SAFETY: the semaphore's last frame has finished.
        let next =
            unsafe { self.functions.acquire_next_image(self.handle, u64::MAX, acquired, vk::Fence::null()) };
        Ok(self.unless_outdated(next)?.map(|(index, _)| self.images[index as usize]))
    }

    pub fn present(&mut self, image: SwapchainImage) -> Result<()> {
        let (drawn, handle, index) = ([image.drawn], [self.handle], [image.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&handle).image_indices(&index);
        // SAFETY: the image was acquired, and its frame signals `drawn`.
        self.unless_outdated(unsafe { self.functions.queue_present(self.gpu.queue, &info) }).map(drop)
    }

    fn unless_outdated<T>(&mut self, result: Result<T, vk::Result>) -> Result<Option<T>> {
        if matches!(result, Err(vk::Result::ERROR_OUT_OF_DATE_KHR)) {
            self.made_for = None;
            return Ok(None);
        }
        Ok(Some(result?))
    }

    /// False if the window has no area.
    fn rebuild(&mut self, window: UVec2) -> Result<bool> {
        self.destroy();
        let gpu = &self.gpu;
        // SAFETY: the device was chosen for this surface.
        let can =
            unsafe { gpu.surfaces.get_physical_device_surface_capabilities(gpu.physical, gpu.surface) }?;
        let [least, most] =
            [can.min_image_extent, can.max_image_extent].map(|size| UVec2::new(size.width, size.height));
        if window.min(most).min_element() == 0 {
            return Ok(false);
        }
        self.size = window.clamp(least, most);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(gpu.surface)
            .min_image_count(can.min_image_count)
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(extent(self.size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(can.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        // SAFETY: the old swapchain is gone, and the size and format are the surface's.
        self.handle = unsafe { self.functions.create_swapchain(&info, None) }?;
        // SAFETY: the swapchain was just made.
        for (index, image) in (0..).zip(unsafe { self.functions.get_swapchain_images(self.handle) }?) {
            let view = gpu.view(image, self.format.format, vk::ImageAspectFlags::COLOR)?;
            let (before, after) = (vk::ImageLayout::UNDEFINED, vk::ImageLayout::PRESENT_SRC_KHR);
            // SAFETY: this has no preconditions.
            let drawn = unsafe { gpu.device.create_semaphore(&Default::default(), None) }?;
            self.images.push(SwapchainImage {
                target: HostImage { image, view, before, after },
                drawn,
                index,
            });
        }
        self.made_for = Some(window);
        Ok(true)
    }

    fn destroy(&mut self) {
        self.made_for = None;
        self.gpu.wait_until_idle();
        // SAFETY: the GPU is idle.
        unsafe {
            for image in self.images.drain(..) {
                self.gpu.device.destroy_image_view(image.target.view, None);
                self.gpu.device.destroy_semaphore(image.drawn, None);
            }
            self.functions.destroy_swapchain(std::mem::take(&mut self.handle), None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy();
    }
}
