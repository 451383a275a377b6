//! Makes Vulkan objects that all live as long as one renderer.

use std::ptr::NonNull;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::vk::{self, MemoryPropertyFlags as Memory};

use super::device::Gpu;

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const HOST_MEMORY: Memory =
    Memory::from_raw(Memory::HOST_VISIBLE.as_raw() | Memory::HOST_COHERENT.as_raw());

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);
type Destructor = Box<dyn FnOnce(&ash::Device)>;

pub struct Objects {
    pub gpu: Rc<Gpu>,
    destructors: Vec<Destructor>,
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    /// Its coherent mapping, if it is in memory that the host can see.
    mapping: Option<NonNull<[u8]>>,
}

impl Buffer {
    /// # Safety
    /// Its `Objects` must be alive, and nothing else may use the buffer while the slice is held.
    pub unsafe fn bytes(&mut self) -> Result<&mut [u8]> {
        // SAFETY: the mapping lasts as long as the `Objects`, and the caller has it to itself.
        Ok(unsafe { self.mapping.context("the buffer is not mapped")?.as_mut() })
    }
}

#[derive(Clone, Copy)]
pub struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    extent: vk::Extent3D,
    layers: u32,
}

impl Image {
    pub fn range(&self) -> vk::ImageSubresourceRange {
        let colour = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        colour.level_count(1).layer_count(self.layers)
    }

    /// All of the image, to or from a tightly packed buffer.
    pub fn copy_region(&self) -> vk::BufferImageCopy {
        let colour = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        vk::BufferImageCopy::default()
            .image_subresource(colour.layer_count(self.layers))
            .image_extent(self.extent)
    }
}

impl Objects {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, destructors: Vec::new() }
    }

    /// Has `handle` destroyed with the rest, newest first.
    ///
    /// # Safety
    /// `handle` must come from this device, and nothing else may destroy it.
    pub unsafe fn own<T: Copy + 'static>(&mut self, handle: T, destroy: Destroy<T>) -> T {
        // SAFETY: this runs once, on an idle device, and the caller vouches for the handle.
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, memory: Memory) -> Result<vk::DeviceMemory> {
        let index = self.gpu.memory_type(needs.memory_type_bits, memory)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one of this device's, and the allocation is new.
        unsafe { Ok(self.own(self.gpu.device.allocate_memory(&info, None)?, ash::Device::free_memory)) }
    }

    pub fn buffer(&mut self, size: usize, usage: vk::BufferUsageFlags, memory: Memory) -> Result<Buffer> {
        let device = &self.gpu.clone().device;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer is new, and is bound to memory of its own, which is mapped only if it can be.
        unsafe {
            let handle = self.own(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let allocation = self.allocate(device.get_buffer_memory_requirements(handle), memory)?;
            device.bind_buffer_memory(handle, allocation, 0)?;
            let map = || device.map_memory(allocation, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty());
            let start = memory.contains(HOST_MEMORY).then(map).transpose()?.and_then(NonNull::new);
            Ok(Buffer {
                handle,
                mapping: start.map(|start| NonNull::slice_from_raw_parts(start.cast(), size)),
            })
        }
    }

    /// An RGBA8 array image in device memory.
    pub fn image(
        &mut self,
        (width, height): (u32, u32),
        layers: u32,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        let device = &self.gpu.clone().device;
        let extent = vk::Extent3D { width, height, depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the image is new, and is bound to memory of its own before its view is made.
        unsafe {
            let handle = self.own(device.create_image(&info, None)?, ash::Device::destroy_image);
            let allocation =
                self.allocate(device.get_image_memory_requirements(handle), Memory::DEVICE_LOCAL)?;
            device.bind_image_memory(handle, allocation, 0)?;
            let image = Image { handle, view: vk::ImageView::null(), extent, layers };
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
                .format(FORMAT)
                .subresource_range(image.range());
            let view = self.own(device.create_image_view(&info, None)?, ash::Device::destroy_image_view);
            Ok(Image { view, ..image })
        }
    }

    /// A command buffer, in a pool of its own.
    pub fn commands(&mut self) -> Result<(vk::CommandPool, vk::CommandBuffer)> {
        let device = &self.gpu.clone().device;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(self.gpu.queue_family);
        // SAFETY: the pool is new, and is for the family of the device's one queue.
        unsafe {
            let pool = self.own(device.create_command_pool(&info, None)?, ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            Ok((pool, device.allocate_command_buffers(&info)?[0]))
        }
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // SAFETY: the queue is used from this thread alone. A device that fails here is lost, and so idle.
        let _ = unsafe { self.gpu.device.device_wait_idle() };
        for destroy in self.destructors.drain(..).rev() {
            destroy(&self.gpu.device);
        }
    }
}
