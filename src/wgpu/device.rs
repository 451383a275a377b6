//! wgpu's device and queue, behind calls that return errors where wgpu's own would panic.

use std::ops::Deref;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use ash::{ext, vk};
use wgpu::hal::api::Vulkan;
use wgpu::wgc::device::WaitIdleError;
use wgpu::wgc::resource::ParentDevice;
use wgpu::{ErrorFilter, hal, wgc, wgt};

use super::open::{enabled_features, not_vulkan};
use crate::{DeviceOwner, Error, HostDevice, Result};

pub(super) struct Host {
    pub device: wgpu::Device,
    core: Arc<wgc::device::Device>,
    queue: Arc<wgc::device::queue::Queue>,
}

impl Host {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let backend = device.adapter_info().backend;
        let cores = device.as_core().zip(queue.as_core()).filter(|_| backend == wgpu::Backend::Vulkan);
        let (core, queue) = cores.ok_or_else(|| not_vulkan(backend))?;
        ensure!(queue.same_device(&core).is_ok(), "this wgpu queue is another device's");
        Ok(Self { device: device.clone(), core, queue })
    }

    fn adapter(&self) -> impl Deref<Target = hal::vulkan::Adapter> {
        // SAFETY: nothing is destroyed through it.
        unsafe { self.core.adapter().clone().as_hal::<Vulkan>() }.expect("`new` saw that it is Vulkan's")
    }

    pub fn raw(&self) -> impl Deref<Target = hal::vulkan::Device> {
        // SAFETY: nothing is destroyed through it.
        unsafe { self.device.as_hal::<Vulkan>() }.expect("`new` saw that it is Vulkan's")
    }

    pub fn adopt(&self) -> Result<crate::Device> {
        let raw = self.raw();
        let host = HostDevice {
            instance: raw.shared_instance().raw_instance().clone(),
            physical_device: raw.raw_physical_device(),
            device: raw.raw_device().clone(),
            queue_family: raw.queue_family_index(),
            features: enabled_features(
                &self.adapter(),
                raw.enabled_device_extensions(),
                self.device.features(),
            )?,
            allocator: None,
            debug_utils: raw.shared_instance().extensions().contains(&ext::debug_utils::NAME),
        };
        // SAFETY: all of that is as wgpu has it, and lasts as long as wgpu's device does, even once that is `destroy`ed.
        unsafe { crate::Device::adopt_from(host, Arc::new(Owner(self.core.clone()))) }
    }

    pub fn vulkan_format(&self, format: wgpu::TextureFormat) -> vk::Format {
        self.adapter().texture_format_as_raw(format)
    }

    pub fn owns(&self, texture: &wgpu::Texture) -> bool {
        texture.as_core().is_some_and(|texture| texture.same_device(&self.core).is_ok())
    }

    pub fn check_alive(&self) -> Result<()> {
        if self.core.is_valid() { Ok(()) } else { Err(Error::DeviceLost) }
    }

    /// Makes calls to wgpu, and returns what they would have told its error handler.
    pub fn catch<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let mut result = Ok(calls());
        for scope in scopes.into_iter().rev() {
            // Outside a browser the answer is ready at once. One failure causes others, so lack of memory comes first.
            result = match (result, pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))) {
                (_, Poll::Ready(Some(wgpu::Error::OutOfMemory { .. }))) => {
                    Err(Error::OutOfMemory { call: "wgpu" })
                }
                (Ok(_), Poll::Ready(Some(error))) => Err(Error::Invalid(format!("wgpu refused: {error}"))),
                (result, _) => result,
            };
        }
        // wgpu tells no handler of a lost device.
        self.check_alive().and(result)
    }

    /// Gives the number of the submission, unless none of the commands will run.
    pub fn submit(&self, commands: &[wgpu::CommandBuffer]) -> Option<u64> {
        let commands: Option<Vec<_>> = commands.iter().map(wgpu::CommandBuffer::as_core).collect();
        self.queue.submit(&commands?)
    }

    /// Says whether a submission has finished, after waiting for that if asked to.
    pub fn has_finished(&self, submission: u64, wait: bool) -> Result<bool> {
        let timeout = (!wait).then_some(Duration::ZERO);
        match self.core.poll(wgt::PollType::Wait { submission_index: Some(submission), timeout }) {
            Ok(_) => Ok(true),
            Err(WaitIdleError::Timeout) => Ok(false),
            Err(_) => self.check_alive().and(Err(Error::OutOfMemory { call: "wgpu's wait" })),
        }
    }

    pub fn wait_until_idle(&self) {
        Owner(self.core.clone()).wait_until_idle();
    }
}

/// It must not hold the queue, which holds the textures in flight, which may hold our images, which hold this.
struct Owner(Arc<wgc::device::Device>);

impl DeviceOwner for Owner {
    fn wait_until_idle(&self) {
        // A wait fails once the device is lost, when nothing runs, or for a lack of memory, which may pass.
        const TRIES: usize = 8;
        (0..TRIES).any(|_| self.0.poll(wgt::PollType::wait_indefinitely()).is_ok());
    }
}
