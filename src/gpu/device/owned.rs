//! Handles, memory and buffers that free themselves, so that no error path leaks.

use std::ops::Deref;
use std::ptr::NonNull;

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Flags};
use gpu_allocator::MemoryLocation as Location;

use super::allocator::{HostMemory, MemoryRequest, properties_at};
use super::{Called, Device};
use crate::Result;
use crate::error::ensure;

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
    Framebuffer => destroy_framebuffer,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    RenderPass => destroy_render_pass,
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

/// An allocation that frees itself.
pub(crate) struct Memory {
    allocation: HostMemory,
    size: u64,
    /// After the allocation, which must go first.
    _device: Device,
}

impl Memory {
    /// # Safety
    /// One of `image` and `buffer` is null. The other is of this device, and has no memory yet.
    unsafe fn new(
        device: &Device,
        name: &str,
        image: vk::Image,
        buffer: vk::Buffer,
        location: Location,
    ) -> Result<Self> {
        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut answer = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        // SAFETY: the caller's promise, and Vulkan 1.1 has both functions.
        unsafe {
            if image == vk::Image::null() {
                let info = vk::BufferMemoryRequirementsInfo2::default().buffer(buffer);
                device.raw().get_buffer_memory_requirements2(&info, &mut answer);
            } else {
                let info = vk::ImageMemoryRequirementsInfo2::default().image(image);
                device.raw().get_image_memory_requirements2(&info, &mut answer);
            }
        }
        let (requirements, (required, preferred)) = (answer.memory_requirements, properties_at(location));
        device.check_bytes(name, requirements.size)?;
        let request = MemoryRequest {
            name,
            image,
            buffer,
            requirements,
            required,
            preferred,
            prefers_dedicated: dedicated.prefers_dedicated_allocation == vk::TRUE,
            requires_dedicated: dedicated.requires_dedicated_allocation == vk::TRUE,
        };
        // SAFETY: the caller's promise.
        let allocation = unsafe { device.0.allocator.allocate(&request) }?;
        // Memory that is not device-local is only slower, and a host may have no other left.
        if required.contains(Flags::HOST_VISIBLE) {
            let given = allocation.properties;
            ensure!(
                given.contains(required),
                "the allocator gave {given:?} memory for `{name}`, which needs {required:?}"
            );
            ensure!(allocation.mapped.is_some(), "the allocator did not map the memory of `{name}`");
        }
        Ok(Self { allocation, size: requirements.size, _device: device.clone() })
    }

    /// Allocates and binds the memory of a new image.
    pub fn for_image(device: &Device, name: &str, image: &Owned<vk::Image>) -> Result<Self> {
        // SAFETY: the image is of this device, and new.
        unsafe { Self::new(device, name, **image, vk::Buffer::null(), Location::GpuOnly) }
    }

    pub fn size(&self) -> u64 {
        self.size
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
        // SAFETY: the buffer is of this device, and new.
        let memory = unsafe { Memory::new(device, name, vk::Image::null(), *handle, location) }?;
        Ok(Self { handle, memory, size })
    }

    pub fn handle(&self) -> vk::Buffer {
        *self.handle
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_device_local(&self) -> bool {
        self.memory.allocation.properties.contains(Flags::DEVICE_LOCAL)
    }

    fn mapping(&self) -> NonNull<[u8]> {
        let start = self.memory.allocation.mapped.expect("only host-visible buffers are read and written");
        NonNull::slice_from_raw_parts(start, self.size)
    }

    /// The contents of a host-visible buffer, which is coherent. The GPU must not be using it.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping covers the buffer, and is its alone.
        unsafe { self.mapping().as_mut() }
    }

    /// The same, to read.
    pub fn read(&self) -> &[u8] {
        // SAFETY: as above.
        unsafe { self.mapping().as_ref() }
    }
}
