//! Handles, memory and buffers that free themselves, so that no error path leaks.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::vulkan::{self, Allocation, AllocationCreateDesc, AllocationScheme, Allocator};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation as Location};

use super::{Called, Device, HostDevice};
use crate::{Error, Result};

pub(crate) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The handle is of this device, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy_with {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is all that these functions ask.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroy_with! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// A handle, and a reference that keeps its device alive.
pub(crate) struct Owned<H: Destroy> {
    handle: H,
    device: Device,
}

impl Device {
    /// Takes ownership of what `create` makes on this device.
    pub(in crate::gpu) fn own<H: Destroy>(
        &self,
        call: &'static str,
        create: impl FnOnce(&ash::Device) -> VkResult<H>,
    ) -> Result<Owned<H>> {
        Ok(Owned { handle: create(self.raw()).called(call)?, device: self.clone() })
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.0.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<H: Destroy> Owned<H> {
    pub fn named(self, name: &str) -> Self {
        self.device.name_object(self.handle, name);
        self
    }
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle was made on this device, and objects outlive their use.
        unsafe { self.handle.destroy(self.device.raw()) }
    }
}

pub(super) fn new_allocator(host: &HostDevice) -> Result<Arc<Mutex<Allocator>>> {
    const MIB: u64 = 1 << 20;
    let desc = vulkan::AllocatorCreateDesc {
        instance: host.instance.clone(),
        device: host.device.clone(),
        physical_device: host.physical_device,
        debug_settings: Default::default(),
        buffer_device_address: false,
        // A small game should not reserve the default's quarter of a gigabyte.
        allocation_sizes: AllocationSizes::new(32 * MIB, 8 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(64 * MIB),
    };
    Ok(Arc::new(Mutex::new(Allocator::new(&desc).map_err(allocation_error)?)))
}

fn allocation_error(error: AllocationError) -> Error {
    use AllocationError::{FailedToMap, Internal, NoCompatibleMemoryTypeFound};
    const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
    // The allocator passes on most of Vulkan's results only as text.
    match error {
        NoCompatibleMemoryTypeFound => Error::Unsupported("the kind of memory needed".into()),
        FailedToMap(cause) if cause == LOST.to_string() => Error::DeviceLost,
        Internal(cause) if cause.contains(&format!("{LOST:?}")) => Error::DeviceLost,
        FailedToMap(_) => Error::OutOfMemory { call: "vkMapMemory" },
        _ => Error::OutOfMemory { call: "vkAllocateMemory" },
    }
}

/// An allocation that frees itself.
pub(crate) struct Memory {
    allocation: Allocation,
    device: Device,
}

impl Memory {
    fn new(
        device: &Device,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: Location,
        linear: bool,
    ) -> Result<Self> {
        device.check_bytes(name, requirements.size)?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = device.allocator().allocate(&desc).map_err(allocation_error)?;
        Ok(Self { allocation, device: device.clone() })
    }

    /// Allocates and binds the memory of a new image.
    pub fn for_image(device: &Device, name: &str, image: &Owned<vk::Image>) -> Result<Self> {
        // SAFETY: the image is of this device.
        let requirements = unsafe { device.raw().get_image_memory_requirements(**image) };
        let memory = Self::new(device, name, requirements, Location::GpuOnly, false)?;
        let (raw, block) = (device.raw(), &memory.allocation);
        // SAFETY: the allocation meets the image's requirements, and the image has no memory yet.
        unsafe { raw.bind_image_memory(**image, block.memory(), block.offset()) }
            .called("vkBindImageMemory")?;
        Ok(memory)
    }

    pub fn size(&self) -> u64 {
        self.allocation.size()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Freeing fails only for an allocation that is not the allocator's.
        let _ = self.device.allocator().free(std::mem::take(&mut self.allocation));
    }
}

pub(crate) struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
}

impl Buffer {
    pub fn new(device: &Device, name: &str, size: usize, usage: Usage, location: Location) -> Result<Self> {
        device.check_bytes(name, size as u64)?;
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        // SAFETY: the size is not zero, and the usage needs no feature.
        let handle =
            device.own("vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?.named(name);
        // SAFETY: the buffer is of this device.
        let requirements = unsafe { device.raw().get_buffer_memory_requirements(*handle) };
        let memory = Memory::new(device, name, requirements, location, true)?;
        let (raw, block) = (device.raw(), &memory.allocation);
        // SAFETY: the allocation meets the buffer's requirements, and the buffer has no memory yet.
        unsafe { raw.bind_buffer_memory(*handle, block.memory(), block.offset()) }
            .called("vkBindBufferMemory")?;
        Ok(Self { handle, memory, size })
    }

    pub fn handle(&self) -> vk::Buffer {
        *self.handle
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_device_local(&self) -> bool {
        self.memory.allocation.memory_properties().contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
    }

    /// The contents of a host-visible buffer, which is coherent. The GPU must not be using it.
    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("only host-visible buffers are written")
            [..self.size]
    }

    /// A copy of those contents.
    pub fn read(&self) -> Result<Vec<u8>> {
        let bytes = self.memory.allocation.mapped_slice().expect("only host-visible buffers are read");
        let mut copy = Vec::new();
        copy.try_reserve_exact(self.size).map_err(|_| Error::OutOfMemory { call: "reading pixels back" })?;
        copy.extend_from_slice(&bytes[..self.size]);
        Ok(copy)
    }
}
