//! Device memory and buffers.

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::{Called, Device, Owned};
use crate::{Error, Result};

pub(super) fn allocation_error(error: AllocationError) -> Error {
    const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
    // The allocator passes on most of Vulkan's results only as text.
    match error {
        AllocationError::NoCompatibleMemoryTypeFound => {
            Error::Unsupported("the kind of memory needed".into())
        }
        AllocationError::FailedToMap(cause) if cause == LOST.to_string() => Error::DeviceLost,
        AllocationError::Internal(cause) if cause.contains(&format!("{LOST:?}")) => Error::DeviceLost,
        AllocationError::FailedToMap(_) => Error::OutOfMemory { call: "vkMapMemory" },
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
        location: MemoryLocation,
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
        let memory = Self::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
        // SAFETY: the allocation meets the image's requirements, and the image has no memory yet.
        unsafe {
            device.raw().bind_image_memory(**image, memory.allocation.memory(), memory.allocation.offset())
        }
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
    pub fn new(
        device: &Device,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        device.check_bytes(name, size as u64)?;
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        // SAFETY: the size is not zero, and the usage needs no feature.
        let handle =
            device.own("vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?.named(name);
        // SAFETY: the buffer is of this device.
        let requirements = unsafe { device.raw().get_buffer_memory_requirements(*handle) };
        let memory = Memory::new(device, name, requirements, location, true)?;
        // SAFETY: the allocation meets the buffer's requirements, and the buffer has no memory yet.
        unsafe {
            device.raw().bind_buffer_memory(*handle, memory.allocation.memory(), memory.allocation.offset())
        }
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
