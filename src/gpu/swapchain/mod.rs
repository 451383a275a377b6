//! Presenting to a window. [`Swapchain`] acquires, submits and presents, and decides when to rebuild. `raw` has the
//! surface, and the Vulkan swapchain that it rebuilds.

mod raw;

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use glam::UVec2;

pub use self::raw::PresentMode;
use self::raw::{RawSwapchain, SupportedSurface, SwapchainImage, new_semaphore};
use crate::error::ensure;
use crate::gpu::Gpu;
use crate::gpu::device::{Access, Called, Device, Owned, Semaphores, Window};
use crate::gpu::recording::Recording;
use crate::gpu::replay::Destination;
use crate::list::CommandList;
use crate::types::TextureId;
use crate::{Error, Result};

/// An image that has been acquired and not yet presented.
struct AcquiredImage {
    index: u32,
    /// Until a submission has waited for it.
    available: Option<Owned<vk::Semaphore>>,
    /// Nothing of this frame has been drawn on it.
    blank: bool,
    /// The submission that the present waits for has been made.
    complete: bool,
}

/// What the next frame must do first. Each step includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Upkeep {
    Nothing,
    /// Ask the surface for its size again.
    CheckSize,
    /// Rebuild, unless that has been tried.
    Suboptimal,
    /// Rebuild. Until then, the chain still works.
    Reconfigured,
    /// Rebuild. The chain gives no more images.
    OutOfDate,
    /// Open the surface again.
    SurfaceLost,
}

pub(crate) struct Swapchain {
    held: Option<AcquiredImage>,
    /// For acquiring; each is free once the recording that waited for it has finished.
    semaphores: Vec<(Owned<vk::Semaphore>, Option<Recording>)>,
    chain: Option<RawSwapchain>,
    surface: Option<SupportedSurface>,
    window: Arc<dyn Window>,
    device: Device,
    upkeep: Upkeep,
    /// Some surfaces call every swapchain suboptimal, so a run of such frames causes only one rebuild.
    rebuilt_for_suboptimal: bool,
    /// The surface replaces a lost one, and has shown nothing yet.
    surface_unproven: bool,
    window_size: UVec2,
    mode: PresentMode,
    timeout: Duration,
    format: vk::SurfaceFormatKHR,
}

impl Swapchain {
    pub fn new(
        device: &Device,
        window: Arc<dyn Window>,
        window_size: UVec2,
        mode: PresentMode,
        timeout: Duration,
    ) -> Result<Self> {
        let surface = SupportedSurface::open(device, window.clone())?;
        Ok(Self {
            held: None,
            semaphores: Vec::new(),
            chain: None,
            format: surface.best_format()?,
            surface: Some(surface),
            window,
            device: device.clone(),
            upkeep: Upkeep::OutOfDate,
            rebuilt_for_suboptimal: false,
            surface_unproven: false,
            window_size,
            mode,
            timeout,
        })
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The mode in effect, or the one asked for while there are no images.
    pub fn mode(&self) -> PresentMode {
        self.chain.as_ref().map_or(self.mode, |chain| chain.mode)
    }

    /// Whether a submission has already drawn part of this frame.
    pub fn is_partly_drawn(&self) -> bool {
        self.held.as_ref().is_some_and(|held| !held.blank)
    }

    pub fn resize(&mut self, window_size: UVec2) {
        self.window_size = window_size;
        self.require(Upkeep::CheckSize);
    }

    pub fn set_mode(&mut self, mode: PresentMode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.require(Upkeep::Reconfigured);
        }
    }

    fn require(&mut self, upkeep: Upkeep) {
        self.upkeep = self.upkeep.max(upkeep);
    }

    /// Turns a failure that the next frame can cure into `None`.
    fn tolerate<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::Vulkan { result: vk::Result::TIMEOUT | vk::Result::NOT_READY, .. }) => {}
            Err(Error::Vulkan { result: vk::Result::ERROR_OUT_OF_DATE_KHR, .. }) => {
                self.require(Upkeep::OutOfDate)
            }
            Err(Error::SurfaceLost) => {
                self.require(Upkeep::SurfaceLost);
                // A window that is gone for good must not skip frames for ever.
                if self.surface_unproven {
                    return Err(Error::SurfaceLost);
                }
            }
            result => return result.map(Some),
        }
        Ok(None)
    }

    /// Brings the swapchain up to date for a new frame, and gives its size; `None` while it can show nothing.
    pub fn refresh(&mut self) -> Result<Option<UVec2>> {
        if let Some(held) = &mut self.held {
            held.blank = true;
        }
        if self.window_size.min_element() == 0 {
            return Ok(None);
        }
        if self.upkeep == Upkeep::Nothing {
            return Ok(self.chain.as_ref().map(|chain| chain.size));
        }
        let size = self.repair();
        Ok(self.tolerate(size)?.flatten())
    }

    fn repair(&mut self) -> Result<Option<UVec2>> {
        if self.upkeep == Upkeep::SurfaceLost {
            self.reopen_surface()?;
        }
        let capabilities = self.surface.as_ref().ok_or(Error::SurfaceLost)?.capabilities()?;
        let size = self.size_within(&capabilities);
        if size.min_element() == 0 {
            return Ok(None);
        }
        Error::check_size("a window", size, self.device.max_target_side())?;

        let resized = self.chain.as_ref().is_none_or(|chain| chain.size != size);
        let (upkeep, suboptimal) = (self.upkeep, self.upkeep == Upkeep::Suboptimal);
        if resized || suboptimal && !self.rebuilt_for_suboptimal || upkeep >= Upkeep::Reconfigured {
            let UVec2 { x: width, y: height } = size;
            log::info!("building a {width}x{height} swapchain (resized: {resized}, state: {upkeep:?})");
            self.upkeep = Upkeep::OutOfDate;
            self.wait_until_unused();
            self.chain = Some(RawSwapchain::new(self, capabilities, size)?);
            self.rebuilt_for_suboptimal = suboptimal;
        }
        self.upkeep = Upkeep::Nothing;
        Ok(Some(size))
    }

    fn reopen_surface(&mut self) -> Result<()> {
        self.wait_until_unused();
        // A window may have only one surface, and a surface must outlive its chain.
        self.chain = None;
        self.surface = None;
        self.surface_unproven = true;
        // It was supported before, so that is how a window that no longer exists shows.
        let gone = |error| if matches!(error, Error::Unsupported(_)) { Error::SurfaceLost } else { error };
        let surface = SupportedSurface::open(&self.device, self.window.clone()).map_err(gone)?;
        (self.format, self.surface, self.upkeep) = (surface.best_format()?, Some(surface), Upkeep::OutOfDate);
        Ok(())
    }

    /// A surface that states its size is right, whatever the window last said.
    fn size_within(&self, capabilities: &vk::SurfaceCapabilitiesKHR) -> UVec2 {
        let size_of = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        match size_of(capabilities.current_extent) {
            UVec2::MAX => (self.window_size.max(size_of(capabilities.min_image_extent)))
                .min(size_of(capabilities.max_image_extent)),
            stated => stated,
        }
    }

    /// Waits until nothing uses the chain or its semaphores.
    fn wait_until_unused(&mut self) {
        let unused = self.held.take().and_then(|held| held.available);
        if let Some(semaphore) = &unused {
            let wait = Semaphores { wait: Some(**semaphore), signal: None };
            // SAFETY: the acquire will signal it. If this fails, waiting for the queue is all that is left to try.
            let _ = unsafe { self.device.submit(&[], wait, vk::Fence::null()) };
        }
        self.device.wait_until_idle();
    }

    /// Submits a list whose draws on `output` go to the window, and says whether they did. If no image comes in time,
    /// nothing is submitted. After the `last` submission of a frame, the image can be presented.
    pub fn submit(
        &mut self,
        gpu: &mut Gpu,
        list: &mut CommandList,
        output: TextureId,
        last: bool,
    ) -> Result<bool> {
        if self.held.is_none() {
            self.held = self.next_image(gpu)?;
        }
        let (Some(held), Some(chain)) = (&mut self.held, &self.chain) else { return Ok(false) };
        let (texture, SwapchainImage { image, view, drawn }) =
            (gpu.texture(output), &chain.images[held.index as usize]);
        ensure!(
            (texture.format, texture.size.truncate()) == (self.format.format, chain.size) && !held.complete,
            "the frame is not the one that this window is waiting for"
        );
        let before = if held.blank { Access::ACQUIRED } else { Access::PRESENT };
        let destination =
            Destination::Image { output, image: *image, view: **view, before, after: Access::PRESENT };
        let semaphores =
            Semaphores { wait: held.available.as_deref().copied(), signal: last.then_some(**drawn) };
        // SAFETY: the image was checked above. The acquire signals the one semaphore, and only an image's last
        // submission signals the other.
        let recording = unsafe { gpu.submit_to(list, destination, semaphores) }?;
        (held.blank, held.complete) = (false, last);
        self.semaphores.extend(held.available.take().map(|semaphore| (semaphore, Some(recording))));
        Ok(true)
    }

    fn next_image(&mut self, gpu: &Gpu) -> Result<Option<AcquiredImage>> {
        let Some(chain) = self.chain.as_ref().filter(|_| self.upkeep < Upkeep::OutOfDate) else {
            return Ok(None);
        };
        let is_free =
            |waiter: Option<Recording>| waiter.is_none_or(|recording| gpu.recordings.is_finished(recording));
        let semaphore = match self.semaphores.iter().position(|(_, waiter)| is_free(*waiter)) {
            Some(index) => self.semaphores.swap_remove(index).0,
            None => new_semaphore(&self.device)?,
        };
        let nanoseconds = self.timeout.as_nanos().try_into().unwrap_or(u64::MAX);
        // SAFETY: the semaphore is idle, no image is held, and a chain is never kept once it is retired.
        let acquired = unsafe {
            chain.functions.acquire_next_image(chain.handle, nanoseconds, *semaphore, vk::Fence::null())
        };
        let Ok((index, suboptimal)) = acquired else {
            self.semaphores.push((semaphore, None));
            return self.tolerate(acquired.called("vkAcquireNextImageKHR")).map(|_| None);
        };
        if suboptimal {
            self.require(Upkeep::Suboptimal);
        }
        Ok(Some(AcquiredImage { index, available: Some(semaphore), blank: true, complete: false }))
    }

    /// Presents the held image, after its `last` submission. False if the window would not take it.
    pub fn present(&mut self) -> Result<bool> {
        let (Some(held), Some(chain)) = (self.held.take_if(|held| held.complete), &self.chain) else {
            return Ok(false);
        };
        let (drawn, chains, images) =
            ([*chain.images[held.index as usize].drawn], [chain.handle], [held.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&chains).image_indices(&images);
        // SAFETY: that submission left the image in the present layout and signals its semaphore. The queue is locked.
        let presented = unsafe { chain.functions.queue_present(*self.device.lock_queue()?, &info) };
        match presented {
            Ok(true) => self.require(Upkeep::Suboptimal),
            // The run of suboptimal frames is over, and the next may have a new cause.
            Ok(false) => self.rebuilt_for_suboptimal &= self.upkeep == Upkeep::Suboptimal,
            // The image may still be ours and its semaphore signalled; a new chain is the sure way on.
            Err(_) => self.require(Upkeep::OutOfDate),
        }
        self.surface_unproven &= presented.is_err();
        Ok(self.tolerate(presented.called("vkQueuePresentKHR"))?.is_some())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.wait_until_unused();
    }
}
