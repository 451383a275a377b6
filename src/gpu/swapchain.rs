//! Presenting to a window.

use std::sync::Arc;
use std::time::Duration;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::instance::Instance;
use super::owned::Owned;
use super::queue::{self, Semaphores};
use super::texture::new_view;
use super::{Called, Device, Gpu, Recording, Use, convert};
use crate::{Error, Result};

/// Any window with raw handles, such as winit's or SDL's. A renderer keeps it alive while it presents to it.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

/// How frames wait for the display. A mode that the window lacks falls back towards `Vsync`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    fn choose(self, offered: &[vk::PresentModeKHR]) -> vk::PresentModeKHR {
        use vk::PresentModeKHR as Mode;
        let wanted: &[Mode] = match self {
            Self::Vsync => &[],
            Self::Adaptive => &[Mode::FIFO_RELAXED],
            Self::Mailbox => &[Mode::MAILBOX],
            Self::Immediate => &[Mode::IMMEDIATE, Mode::MAILBOX],
        };
        wanted.iter().copied().find(|mode| offered.contains(mode)).unwrap_or(Mode::FIFO)
    }
}

pub(super) struct WindowSurface {
    handle: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    _instance: Arc<Instance>,
    _window: Arc<dyn Window>,
}

impl WindowSurface {
    pub fn new(instance: &Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let unavailable = |error: raw_window_handle::HandleError| Error::Window(error.to_string());
        let display = window.display_handle().map_err(unavailable)?.as_raw();
        let raw_window = window.window_handle().map_err(unavailable)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display).unwrap_or_default();
        // SAFETY: ash-window's names are static C strings.
        if needed.is_empty()
            || !needed.iter().all(|&name| instance.has(unsafe { std::ffi::CStr::from_ptr(name) }))
        {
            return Err(Error::Unsupported("this window system".into()));
        }
        // SAFETY: the instance has the extensions, and this value keeps it and the window alive.
        let handle =
            unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, raw_window, None) };
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self {
            handle: handle.called("vkCreateSurfaceKHR")?,
            functions,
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

struct Image {
    image: vk::Image,
    view: Owned<vk::ImageView>,
    /// One for each image: only acquiring that image again proves that its last present is done with it.
    drawn: Owned<vk::Semaphore>,
}

struct Chain {
    handle: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    images: Vec<Image>,
    size: UVec2,
}

impl Drop for Chain {
    fn drop(&mut self) {
        self.images.clear();
        // SAFETY: `Swapchain::settle` has waited for all that used it.
        unsafe { self.functions.destroy_swapchain(self.handle, None) };
    }
}

/// An image that has been acquired and not yet presented.
struct Held {
    index: u32,
    /// Until a submission has waited for it.
    available: Option<Owned<vk::Semaphore>>,
    /// Nothing of this frame has been drawn on it.
    blank: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Good,
    /// Worth asking the surface for its size again.
    Doubtful,
    Suboptimal,
    OutOfDate,
    SurfaceLost,
}

pub(crate) struct Swapchain {
    held: Option<Held>,
    /// For acquiring; each is free once the recording that waited for it has finished.
    semaphores: Vec<(Owned<vk::Semaphore>, Option<Recording>)>,
    chain: Option<Chain>,
    surface: Option<WindowSurface>,
    window: Arc<dyn Window>,
    device: Device,
    health: Health,
    /// Some surfaces call every swapchain suboptimal, so one rebuild at a size is all that it earns.
    rebuilt_for_suboptimal: bool,
    window_size: UVec2,
    mode: PresentMode,
    timeout: Duration,
    pub format: vk::Format,
    colour_space: vk::ColorSpaceKHR,
}

impl Swapchain {
    pub fn new(
        device: &Device,
        window: Arc<dyn Window>,
        window_size: UVec2,
        mode: PresentMode,
        timeout: Duration,
    ) -> Result<Self> {
        let mut swapchain = Self {
            held: None,
            semaphores: Vec::new(),
            chain: None,
            surface: None,
            window,
            device: device.clone(),
            health: Health::OutOfDate,
            rebuilt_for_suboptimal: false,
            window_size,
            mode,
            timeout,
            format: vk::Format::UNDEFINED,
            colour_space: vk::ColorSpaceKHR::SRGB_NONLINEAR,
        };
        swapchain.surface = Some(swapchain.open_surface()?);
        Ok(swapchain)
    }

    pub fn resize(&mut self, window_size: UVec2) {
        self.window_size = window_size;
        self.health = self.health.max(Health::Doubtful);
    }

    pub fn set_mode(&mut self, mode: PresentMode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.health = self.health.max(Health::OutOfDate);
        }
    }

    /// Brings the swapchain up to date for a new frame, and gives its size; `None` while the window has no area.
    pub fn refresh(&mut self) -> Result<Option<UVec2>> {
        if let Some(held) = &mut self.held {
            held.blank = true;
        }
        if self.window_size.min_element() == 0 {
            return Ok(None);
        }
        if self.health == Health::Good {
            return Ok(self.chain.as_ref().map(|chain| chain.size));
        }
        match self.rebuild_if_needed() {
            Err(Error::Vulkan { result, .. }) if self.note(result) => Ok(None),
            result => result,
        }
    }

    /// Notes a result that a rebuild cures, and says whether it was one.
    fn note(&mut self, result: vk::Result) -> bool {
        self.health = self.health.max(match result {
            vk::Result::SUBOPTIMAL_KHR => Health::Suboptimal,
            vk::Result::ERROR_OUT_OF_DATE_KHR => Health::OutOfDate,
            vk::Result::ERROR_SURFACE_LOST_KHR => Health::SurfaceLost,
            _ => return false,
        });
        true
    }

    fn open_surface(&mut self) -> Result<WindowSurface> {
        let (own, context) = (self.device.own_parts()?, &self.device.0);
        let surface = WindowSurface::new(&own.instance, self.window.clone())?;
        if !own.presents || !surface.is_supported(context.physical, context.queue_family)? {
            return Err(Error::Unsupported(
                "presenting to this window; open the device with `Device::for_window`".into(),
            ));
        }
        // SAFETY: the device supports the surface.
        let offered = unsafe {
            surface.functions.get_physical_device_surface_formats(context.physical, surface.handle)
        };
        // Blending is on gamma-encoded values, so plain bytes come first.
        let rank = |offer: &vk::SurfaceFormatKHR| {
            let bytes = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&offer.format);
            (
                offer.color_space != vk::ColorSpaceKHR::SRGB_NONLINEAR,
                !bytes,
                convert::holds_linear_light(offer.format),
            )
        };
        let best = offered.called("vkGetPhysicalDeviceSurfaceFormatsKHR")?.into_iter().min_by_key(rank);
        let best = best.ok_or_else(|| Error::Window("it offers no pixel format".into()))?;
        (self.format, self.colour_space) = (best.format, best.color_space);
        Ok(surface)
    }

    fn rebuild_if_needed(&mut self) -> Result<Option<UVec2>> {
        if self.health == Health::SurfaceLost || self.surface.is_none() {
            self.settle();
            (self.chain, self.surface) = (None, None);
            self.surface = Some(self.open_surface().map_err(|error| match error {
                // Reported, so that a window which is gone for good does not skip frames for ever.
                Error::Vulkan { result: vk::Result::ERROR_SURFACE_LOST_KHR, .. } => {
                    Error::Window("its surface was lost".into())
                }
                error => error,
            })?);
            self.health = Health::OutOfDate;
        }
        let Some(surface) = &self.surface else { return Ok(None) };
        // SAFETY: the device supports the surface.
        let limits = unsafe {
            surface.functions.get_physical_device_surface_capabilities(self.device.0.physical, surface.handle)
        }
        .called("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?;
        let size_of = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = match size_of(limits.current_extent) {
            UVec2::MAX => {
                self.window_size.max(size_of(limits.min_image_extent)).min(size_of(limits.max_image_extent))
            }
            stated => stated,
        };
        if size.min_element() == 0 {
            return Ok(None);
        }

        let resized = self.chain.as_ref().is_none_or(|chain| chain.size != size);
        let suboptimal = self.health == Health::Suboptimal && !self.rebuilt_for_suboptimal;
        if resized || suboptimal || self.health == Health::OutOfDate {
            self.health = Health::OutOfDate;
            self.settle();
            // Being passed as the old one retires it, even if the call fails.
            let old = self.chain.take();
            self.chain = Some(self.build(size, &limits, old.as_ref())?);
            self.rebuilt_for_suboptimal = !resized;
        }
        self.health = Health::Good;
        Ok(Some(size))
    }

    fn build(&self, size: UVec2, limits: &vk::SurfaceCapabilitiesKHR, old: Option<&Chain>) -> Result<Chain> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};

        let (device, context) = (&self.device, &self.device.0);
        let surface = self.surface.as_ref().expect("only `rebuild_if_needed` builds");
        // SAFETY: the device supports the surface.
        let modes = unsafe {
            surface.functions.get_physical_device_surface_present_modes(context.physical, surface.handle)
        }
        .called("vkGetPhysicalDeviceSurfacePresentModesKHR")?;
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let upright = limits.supported_transforms.contains(Transform::IDENTITY);
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
            .into_iter()
            .find(|&alpha| limits.supported_composite_alpha.contains(alpha));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.handle)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(self.format)
            .image_color_space(self.colour_space)
            .image_extent(convert::extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if upright { Transform::IDENTITY } else { limits.current_transform })
            .composite_alpha(alpha.unwrap_or(Alpha::POST_MULTIPLIED))
            .present_mode(self.mode.choose(&modes))
            .clipped(true)
            .old_swapchain(old.map_or_else(Default::default, |old| old.handle));
        let functions = khr::swapchain::Device::new(&context.instance, device.raw());
        // SAFETY: every value is one that the surface has just offered.
        let handle = unsafe { functions.create_swapchain(&info, None) }.called("vkCreateSwapchainKHR")?;
        let mut chain = Chain { handle, functions, images: Vec::new(), size };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        // SAFETY: the swapchain is new.
        for image in
            unsafe { chain.functions.get_swapchain_images(handle) }.called("vkGetSwapchainImagesKHR")?
        {
            let view = new_view(device, image, self.format, vk::ImageViewType::TYPE_2D, range)?;
            chain.images.push(Image { image, view, drawn: new_semaphore(device)? });
        }
        Ok(chain)
    }

    /// Waits until nothing uses the chain or its semaphores.
    fn settle(&mut self) {
        let unused = self.held.take().and_then(|held| held.available);
        if let Some(semaphore) = &unused {
            let wait = Semaphores { wait: Some(**semaphore), signal: None };
            // SAFETY: the acquire will signal it. If this fails, waiting for the queue is all that is left to try.
            let _ = unsafe { queue::submit(&self.device, &[], wait, vk::Fence::null()) };
        }
        queue::wait_until_idle(&self.device);
    }

    /// Attaches an image to `texture`, acquiring one unless one is held. `None` if none came in time.
    /// With `last`, the submission is the one that the present will wait for.
    pub fn acquire(
        &mut self,
        gpu: &mut Gpu,
        texture: crate::draw::TextureId,
        last: bool,
    ) -> Result<Option<Semaphores>> {
        if self.held.is_none() {
            self.held = self.next_image(gpu)?;
        }
        let (Some(held), Some(chain)) = (&self.held, &self.chain) else { return Ok(None) };
        let image = &chain.images[held.index as usize];
        let arrives = if held.blank { Use::ACQUIRED } else { Use::PRESENT };
        gpu.resources.texture_mut(texture).attach(image.image, *image.view, Some((arrives, Use::PRESENT)));
        Ok(Some(Semaphores {
            wait: held.available.as_deref().copied(),
            signal: last.then_some(*image.drawn),
        }))
    }

    fn next_image(&mut self, gpu: &Gpu) -> Result<Option<Held>> {
        let Some(chain) = self.chain.as_ref().filter(|_| self.health < Health::OutOfDate) else {
            return Ok(None);
        };
        let free = self
            .semaphores
            .iter()
            .position(|(_, waiter)| waiter.is_none_or(|recording| gpu.is_finished(recording)));
        let semaphore = free
            .map_or_else(|| new_semaphore(&self.device), |index| Ok(self.semaphores.swap_remove(index).0))?;
        let timeout = self.timeout.as_nanos().try_into().unwrap_or(u64::MAX);
        // SAFETY: the semaphore is idle, and no image is held.
        match unsafe {
            chain.functions.acquire_next_image(chain.handle, timeout, *semaphore, vk::Fence::null())
        } {
            Ok((index, suboptimal)) => {
                self.note(if suboptimal { vk::Result::SUBOPTIMAL_KHR } else { vk::Result::SUCCESS });
                Ok(Some(Held { index, available: Some(semaphore), blank: true }))
            }
            Err(result) => {
                self.semaphores.push((semaphore, None));
                let passing =
                    self.note(result) || matches!(result, vk::Result::TIMEOUT | vk::Result::NOT_READY);
                if passing { Ok(None) } else { Err(result).called("vkAcquireNextImageKHR") }
            }
        }
    }

    /// A submission with the semaphores from [`Swapchain::acquire`] has succeeded.
    pub fn submitted(&mut self, recording: Recording) {
        if let Some(held) = &mut self.held {
            held.blank = false;
            self.semaphores.extend(held.available.take().map(|semaphore| (semaphore, Some(recording))));
        }
    }

    /// Presents the held image, after its `last` submission. False if the window would not take it.
    pub fn present(&mut self) -> Result<bool> {
        let (Some(held), Some(chain)) = (self.held.take(), &self.chain) else { return Ok(false) };
        let (drawn, handles, indices) =
            ([*chain.images[held.index as usize].drawn], [chain.handle], [held.index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&handles)
            .image_indices(&indices);
        // SAFETY: the image is held and rests in the present layout, its semaphore's signal is submitted, and the queue is locked.
        let result = unsafe { chain.functions.queue_present(*self.device.queue()?, &info) };
        match result {
            Ok(suboptimal) => {
                self.note(if suboptimal { vk::Result::SUBOPTIMAL_KHR } else { vk::Result::SUCCESS });
                Ok(true)
            }
            Err(result) if self.note(result) => Ok(false),
            Err(result) => {
                // The image may still be ours and its semaphore signalled; a new chain is the sure way on.
                self.note(vk::Result::ERROR_OUT_OF_DATE_KHR);
                Err(result).called("vkQueuePresentKHR")
            }
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.settle();
    }
}

fn new_semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain semaphore has no preconditions.
    device.own("vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&Default::default(), None) })
}
