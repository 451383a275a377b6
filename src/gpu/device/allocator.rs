//! Where memory comes from: any [`HostAllocator`], of which gpu-allocator is one.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::{Called, HostDevice};
use crate::{Error, Result};

/// An engine's own allocator, such as VMA, for [`Device::adopt_with_allocator`](super::Device::adopt_with_allocator).
/// It is called on whichever thread uses a renderer, and must not call back into that renderer.
pub trait HostAllocator: Send + Sync {
    /// Finds memory for a new image or buffer, binds it, and maps it if it must be host-visible.
    ///
    /// # Errors
    /// Any error, usually [`Error::OutOfMemory`], goes to whoever asked for the image or buffer.
    ///
    /// # Safety
    /// The request's image or buffer is of the adopted device, is as described, and has no memory yet.
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<HostMemory>;
}

/// An image or a buffer that needs memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryRequest<'a> {
    /// What it is for, for reports and debuggers.
    pub name: &'a str,
    /// The image, in optimal tiling; null for a buffer.
    pub image: vk::Image,
    /// The buffer; null for an image.
    pub buffer: vk::Buffer,
    /// As the driver gives them.
    pub requirements: vk::MemoryRequirements,
    /// `DEVICE_LOCAL`, or else `HOST_VISIBLE` and `HOST_COHERENT`.
    pub required: Flags,
    /// What is faster besides, where a memory type has it.
    pub preferred: Flags,
    /// The driver would rather that it had a dedicated allocation.
    pub prefers_dedicated: bool,
    /// The driver insists on one.
    pub requires_dedicated: bool,
}

/// Memory that a [`HostAllocator`] has bound. Dropping it gives it back.
pub struct HostMemory {
    pub(super) properties: Flags,
    pub(super) mapped: Option<NonNull<u8>>,
    free: Option<Box<dyn FnOnce() + Send>>,
}

// SAFETY: the mapping is this value's alone, like a box's contents.
unsafe impl Send for HostMemory {}
// SAFETY: as above, and a shared reference does not reach `free`.
unsafe impl Sync for HostMemory {}

crate::error::debug_showing!(HostMemory, properties: |it| it.properties, mapped: |it| it.mapped);

impl HostMemory {
    /// `properties` are those of its memory type. `free` is called once the GPU is done with it.
    ///
    /// # Safety
    /// The memory meets a request's requirements, is bound to its image or buffer, and is used by nothing else until
    /// `free` is called. `mapped`, unless it is null, points at its first byte for as long.
    pub unsafe fn new(properties: Flags, mapped: *mut u8, free: impl FnOnce() + Send + 'static) -> Self {
        Self { properties, mapped: NonNull::new(mapped), free: Some(Box::new(free)) }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Some(free) = self.free.take() {
            free();
        }
    }
}

/// The required and the preferred properties.
pub(super) fn properties_at(location: MemoryLocation) -> (Flags, Flags) {
    let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    match location {
        MemoryLocation::CpuToGpu => (mappable, Flags::DEVICE_LOCAL),
        MemoryLocation::GpuToCpu => (mappable, Flags::HOST_CACHED),
        _ => (Flags::DEVICE_LOCAL, Flags::empty()),
    }
}

/// A host's gpu-allocator, or else one of our own.
pub(super) struct GpuAllocator {
    device: ash::Device,
    shared: Arc<Mutex<Allocator>>,
}

impl GpuAllocator {
    pub fn new(host: &HostDevice) -> Result<Self> {
        const MIB: u64 = 1 << 20;
        let own = || {
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: host.instance.clone(),
                device: host.device.clone(),
                physical_device: host.physical_device,
                debug_settings: Default::default(),
                buffer_device_address: false,
                // A small game should not reserve the default's quarter of a gigabyte.
                allocation_sizes: AllocationSizes::new(32 * MIB, 8 * MIB)
                    .with_max_device_memblock_size(256 * MIB)
                    .with_max_host_memblock_size(64 * MIB),
            });
            allocator.map(|allocator| Arc::new(Mutex::new(allocator))).map_err(allocation_error)
        };
        Ok(Self { device: host.device.clone(), shared: host.allocator.clone().map_or_else(own, Ok)? })
    }
}

impl HostAllocator for GpuAllocator {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<HostMemory> {
        let MemoryRequest { name, image, buffer, requirements, required, preferred, .. } = *request;
        let linear = image == vk::Image::null();
        let location = [MemoryLocation::CpuToGpu, MemoryLocation::GpuToCpu]
            .into_iter()
            .find(|&location| properties_at(location) == (required, preferred))
            .unwrap_or(MemoryLocation::GpuOnly);
        let allocation_scheme = match (request.requires_dedicated, linear) {
            (false, _) => AllocationScheme::GpuAllocatorManaged,
            (true, false) => AllocationScheme::DedicatedImage(image),
            (true, true) => AllocationScheme::DedicatedBuffer(buffer),
        };
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let shared = self.shared.clone();
        let block = shared.lock().unwrap_or_else(PoisonError::into_inner).allocate(&desc);
        let block = block.map_err(allocation_error)?;

        let mapped = block.mapped_ptr().map_or(std::ptr::null_mut(), |mapped| mapped.as_ptr().cast());
        // SAFETY: the memory is only bound, and not freed or mapped.
        let (raw, offset, properties) =
            (unsafe { block.memory() }, block.offset(), block.memory_properties());
        // Freeing fails only for an allocation that is not the allocator's.
        let free = move || drop(shared.lock().unwrap_or_else(PoisonError::into_inner).free(block));
        // SAFETY: the block meets the requirements, stays mapped until it is freed, and is returned only if bound.
        let memory = unsafe { HostMemory::new(properties, mapped, free) };
        // SAFETY: the caller's promise.
        unsafe {
            if linear {
                self.device.bind_buffer_memory(buffer, raw, offset).called("vkBindBufferMemory")?;
            } else {
                self.device.bind_image_memory(image, raw, offset).called("vkBindImageMemory")?;
            }
        }
        Ok(memory)
    }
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
