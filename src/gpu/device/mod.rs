//! A Vulkan device, which is ashfx's own or a host's, and what any of its users needs.
//!
//! `instance`, `features` and `create_info` find and open one; `window` is here because that choice can depend on a window.
//! `limits` and `formats` check requests against it. `owned` wraps its handles and allocations so that they free themselves.
//! `allocator` is where their memory comes from. `access`, `attachments` and `convert` put our terms into Vulkan's.

mod access;
mod allocator;
mod attachments;
pub(super) mod convert;
mod create_info;
mod features;
mod formats;
mod instance;
mod limits;
mod owned;
mod window;

use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use gpu_allocator::vulkan::Allocator;

pub(super) use self::access::{Access, union};
use self::allocator::GpuAllocator;
pub use self::allocator::{HostAllocator, HostMemory, MemoryRequest};
pub(super) use self::attachments::PassKind;
pub(crate) use self::attachments::{Attachments, SubpassId};
pub use self::attachments::{HostPass, Subpass};
pub(super) use self::convert::{depth_aspects, is_float};
use self::features::PipelineLibraries;
pub use self::features::{FeatureStorage, FeatureStructs, Features};
pub(crate) use self::formats::Loan;
pub use self::instance::Validation;
use self::instance::{DeviceChoice, VulkanInstance, lists};
use self::limits::Capabilities;
pub(super) use self::owned::{Buffer, Memory, Owned};
pub use self::window::Window;
pub(super) use self::window::WindowSurface;
use crate::{Error, Result};

/// How to find and open a device.
#[derive(Clone, Default)]
pub struct DeviceOptions {
    /// A device's index or part of its name. Without it, and without the environment variable
    /// `ASHFX_DEVICE`, discrete GPUs come first and software last.
    pub preferred: Option<String>,
    /// Where validation messages go, if they are wanted.
    pub validation: Option<Validation>,
    /// A Vulkan loader to use in place of the system's.
    pub loader: Option<ash::Entry>,
}

crate::error::debug_showing!(DeviceOptions, preferred: |it| &it.preferred, validation: |it| &it.validation);

/// What a host lends. See [`Device::adopt`].
#[derive(Clone)]
pub struct HostDevice {
    /// The host's instance.
    pub instance: ash::Instance,
    /// The physical device behind `device`.
    pub physical_device: vk::PhysicalDevice,
    /// The host's device.
    pub device: ash::Device,
    /// The family of the queue that runs the recordings. It must do graphics and compute.
    pub queue_family: u32,
    /// What `device` was created with.
    pub features: Features,
    /// The host's allocator, if ashfx should not keep one of its own.
    pub allocator: Option<Arc<Mutex<Allocator>>>,
    /// Whether `instance` has `VK_EXT_debug_utils`, with which objects and passes get names.
    pub debug_utils: bool,
}

crate::error::debug_showing!(HostDevice, device: |it| it.device.handle(), features: |it| it.features);

/// A Vulkan device. Clones share it, and so can several renderers on any threads.
#[derive(Clone)]
pub struct Device(pub(super) Arc<DeviceInner>);

pub(super) struct DeviceInner {
    /// The handles, whether a host has lent them or `own` holds them.
    pub host: HostDevice,
    pub capabilities: Capabilities,
    pub timestamp_bits: u32,
    pub debug: Option<ext::debug_utils::Device>,
    /// Ahead of `own`, so that it frees its memory before the device goes.
    allocator: Arc<dyn HostAllocator>,
    own: Option<OwnDevice>,
    /// What keeps a host's device alive, if the host does not itself.
    pub owner: Option<Arc<dyn super::DeviceOwner>>,
}

/// The semaphores that tie a submission to a swapchain image.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Semaphores {
    pub wait: Option<vk::Semaphore>,
    pub signal: Option<vk::Semaphore>,
}

/// The parts that only a device of ashfx's own has.
pub(super) struct OwnDevice {
    raw: ash::Device,
    queue: Mutex<vk::Queue>,
    pub presents: bool,
    pub instance: Arc<VulkanInstance>,
}

impl Drop for OwnDevice {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds a `Device`, so they are all gone.
        unsafe { self.raw.destroy_device(None) };
    }
}

impl Device {
    /// Opens the best device.
    pub fn new(options: DeviceOptions) -> Result<Self> {
        Self::open(options, None)
    }

    /// Opens the best device that can present to this window.
    pub fn for_window(window: Arc<dyn Window>, options: DeviceOptions) -> Result<Self> {
        Self::open(options, Some(window))
    }

    /// Borrows a host's device. Renderers on it never submit or wait: they only
    /// [record](crate::Renderer::record) into the host's command buffers.
    ///
    /// # Errors
    /// [`Error::MissingFeature`] if the device is older than Vulkan 1.1, or its queue cannot do graphics and compute.
    ///
    /// # Safety
    /// The handles belong together and outlive this value, its clones and their renderers. Everything
    /// that `features` and `debug_utils` claim is really enabled.
    pub unsafe fn adopt(host: HostDevice) -> Result<Self> {
        Self::assemble(host, None, None)
    }

    /// Like [`Device::adopt`], but all memory comes from this allocator, and `host.allocator` is not used.
    ///
    /// # Safety
    /// As for [`Device::adopt`].
    pub unsafe fn adopt_with_allocator(host: HostDevice, allocator: Arc<dyn HostAllocator>) -> Result<Self> {
        Self::assemble(host, Some(allocator), None)
    }

    fn open(options: DeviceOptions, window: Option<Arc<dyn Window>>) -> Result<Self> {
        let instance = Arc::new(VulkanInstance::new(options.loader, options.validation)?);
        let surface = window.map(|window| WindowSurface::new(&instance, window)).transpose()?;
        let preferred = options.preferred.or_else(|| std::env::var("ASHFX_DEVICE").ok());
        let choice = instance.choose_device(preferred.as_deref(), surface.as_ref())?;
        let (own, features) = OwnDevice::new(instance, &choice)?;
        let host = HostDevice {
            instance: own.instance.raw.clone(),
            physical_device: choice.physical,
            device: own.raw.clone(),
            queue_family: choice.queue_family,
            features,
            allocator: None,
            debug_utils: own.instance.has(ext::debug_utils::NAME),
        };
        Self::assemble(host, None, Some(own))
    }

    fn assemble(
        mut host: HostDevice,
        allocator: Option<Arc<dyn HostAllocator>>,
        own: Option<OwnDevice>,
    ) -> Result<Self> {
        // SAFETY: the handles belong together, by construction or by the promise of `adopt`.
        let properties = unsafe { host.instance.get_physical_device_properties(host.physical_device) };
        // A host may well state its instance's version.
        host.features.api_version = host.features.api_version.min(properties.api_version);
        if host.features.api_version < vk::API_VERSION_1_1 {
            return Err(Error::MissingFeature("Vulkan 1.1"));
        }
        let HostDevice { instance, device: raw, .. } = &host;
        // SAFETY: as above.
        let families = unsafe { instance.get_physical_device_queue_family_properties(host.physical_device) };
        // SAFETY: as above.
        let capabilities = unsafe { Capabilities::query(&host) };
        let family = (families.get(host.queue_family as usize))
            .filter(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE))
            .ok_or(Error::MissingFeature("a queue that does graphics and compute"))?;
        let allocator = match allocator {
            Some(allocator) => allocator,
            None => Arc::new(GpuAllocator::new(&host)?),
        };
        Ok(Self(Arc::new(DeviceInner {
            debug: host.debug_utils.then(|| ext::debug_utils::Device::new(instance, raw)),
            timestamp_bits: family.timestamp_valid_bits,
            host,
            capabilities,
            allocator,
            own,
            owner: None,
        })))
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> String {
        self.properties().device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Its identity and limits.
    pub fn properties(&self) -> &vk::PhysicalDeviceProperties {
        &self.0.capabilities.properties
    }

    /// What is enabled on it.
    pub fn features(&self) -> &Features {
        &self.0.host.features
    }

    /// The device itself.
    pub fn raw(&self) -> &ash::Device {
        &self.0.host.device
    }

    pub(super) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties().limits
    }

    pub(crate) fn is_nvidia(&self) -> bool {
        self.properties().vendor_id == 0x10DE
    }

    pub(super) fn is_software(&self) -> bool {
        self.properties().device_type == vk::PhysicalDeviceType::CPU
    }

    /// Mesa 22's lavapipe ignores an index buffer's offset in an indirect draw. Mesa 23's is untried, and is taken to
    /// do the same. Neither reports a version of its own, so this goes by that of the Vulkan headers.
    pub(super) fn drops_index_offsets(&self) -> bool {
        let vk::PhysicalDeviceProperties { vendor_id, api_version, .. } = *self.properties();
        let is_mesa = vendor_id == vk::VendorId::MESA.as_raw() as u32;
        self.is_software() && is_mesa && vk::api_version_patch(api_version) < 274
    }

    pub(crate) fn is_adopted(&self) -> bool {
        self.0.own.is_none()
    }

    pub(super) fn own_parts(&self) -> Result<&OwnDevice> {
        self.0.own.as_ref().ok_or_else(|| {
            Error::Invalid("on a host's device ashfx never submits, waits or presents; use `record`".into())
        })
    }

    pub(crate) fn check_not_adopted(&self) -> Result<()> {
        self.own_parts().map(drop)
    }

    /// The queue, which renderers that share the device take turns at.
    pub(super) fn lock_queue(&self) -> Result<MutexGuard<'_, vk::Queue>> {
        Ok(self.own_parts()?.queue.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// # Safety
    /// The command buffers are executable, the wait semaphore will be signalled, and neither the signal
    /// semaphore nor the fence is signalled or about to be.
    pub(super) unsafe fn submit(
        &self,
        commands: &[vk::CommandBuffer],
        semaphores: Semaphores,
        fence: vk::Fence,
    ) -> Result<()> {
        // Both of a swapchain image's barriers name this stage, so they are ordered after the wait.
        let info = vk::SubmitInfo::default()
            .command_buffers(commands)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
            .wait_semaphores(semaphores.wait.as_slice())
            .signal_semaphores(semaphores.signal.as_slice());
        // SAFETY: the caller's promise, and the queue is locked.
        unsafe { self.raw().queue_submit(*self.lock_queue()?, &[info], fence) }.called("vkQueueSubmit")
    }

    /// For destructors, which cannot report a failure. A lost device counts as idle, and a lack of memory may pass.
    pub(super) fn wait_until_idle(&self) {
        const TRIES: usize = 8;
        let Ok(queue) = self.lock_queue() else { return };
        for _ in 0..TRIES {
            // SAFETY: the queue is locked.
            let result = unsafe { self.raw().queue_wait_idle(*queue) };
            if let Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST) = result {
                return;
            }
        }
        log::error!("the GPU could not be waited for, so objects that it still uses may be destroyed");
    }

    pub(super) fn name_object(&self, handle: impl vk::Handle, name: &str) {
        let (Some(debug), Ok(name)) = (&self.0.debug, CString::new(name)) else { return };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: the object is of this device, and no other thread has it yet. A name is only a courtesy,
        // so its failure is none of ours.
        let _ = unsafe { debug.set_debug_utils_object_name(&info) };
    }
}

crate::error::debug_showing!(Device, name: |it| it.name());

impl OwnDevice {
    fn new(instance: Arc<VulkanInstance>, choice: &DeviceChoice) -> Result<(Self, Features)> {
        let DeviceChoice { physical, queue_family, mut features } = *choice;
        // SAFETY: the instance listed the device.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(physical) };
        let offered = offered.called("vkEnumerateDeviceExtensionProperties")?;
        let presents = instance.has(khr::surface::NAME) && lists(&offered, khr::swapchain::NAME);
        let portability = lists(&offered, khr::portability_subset::NAME);
        let mut libraries = PipelineLibraries::default();
        if lists(&offered, ext::graphics_pipeline_library::NAME) {
            let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut libraries);
            // SAFETY: the device has the extension that defines the struct.
            unsafe { instance.raw.get_physical_device_features2(physical, &mut chain) };
        }
        features.pipeline_libraries = libraries.graphics_pipeline_library == vk::TRUE;
        let optional = [
            (presents, khr::swapchain::NAME),
            (portability, khr::portability_subset::NAME),
            (features.pipeline_libraries, khr::pipeline_library::NAME),
            (features.pipeline_libraries, ext::graphics_pipeline_library::NAME),
        ];
        let extensions: Vec<_> = (optional.into_iter().filter_map(|(wanted, name)| wanted.then_some(name)))
            .map(CStr::as_ptr)
            .collect();

        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let mut storage = FeatureStorage::default();
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: `info` has no chain, and its extensions are names of ash's.
        let mut info = unsafe { features.add_to(info.enabled_extension_names(&extensions), &mut storage) };
        if portability {
            let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset);
            // SAFETY: the device has the extension that defines the struct.
            unsafe { instance.raw.get_physical_device_features2(physical, &mut chain) };
            info = info.push_next(&mut subset);
        }
        if features.pipeline_libraries {
            info = info.push_next(&mut libraries);
        }
        // SAFETY: only what the device offers is asked for.
        let raw = unsafe { instance.raw.create_device(physical, &info, None) }.called("vkCreateDevice")?;
        // SAFETY: the device was created with this queue.
        let queue = Mutex::new(unsafe { raw.get_device_queue(queue_family, 0) });
        Ok((Self { raw, queue, presents, instance }, features))
    }
}

/// Names the call behind a Vulkan result.
pub(super) trait Called<T> {
    fn called(self, call: &'static str) -> Result<T>;
}

impl<T> Called<T> for VkResult<T> {
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfMemory { call },
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfMemory { call },
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
            result => Error::Vulkan { call, result },
        })
    }
}
