//! The engine's own instance, device, allocator and images.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ashfx::ash::{self, khr, vk};
use ashfx::glam::UVec2;
use ashfx::gpu_allocator::MemoryLocation;
use ashfx::gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use ashfx::image::RgbaImage;
use ashfx::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use ashfx::window::winit::window::Window;
use ashfx::{Features, HostDevice};

const VERSION: u32 = vk::API_VERSION_1_3;

pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    /// Null without a window.
    pub surface: vk::SurfaceKHR,
    pub surfaces: khr::surface::Instance,
    queue_family: u32,
    features: Features,
    allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pool: vk::CommandPool,
    _entry: ash::Entry,
}

impl Gpu {
    pub fn new(window: Option<&Window>) -> Result<Rc<Self>> {
        let handles = window
            .map(|window| anyhow::Ok((window.display_handle()?.as_raw(), window.window_handle()?.as_raw())));
        let handles = handles.transpose()?;
        let needed =
            handles.map_or(Ok(&[][..]), |(display, _)| ash_window::enumerate_required_extensions(display))?;
        let application = vk::ApplicationInfo::default().api_version(VERSION);
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(needed);
        // SAFETY: each call gets handles that the ones before it made, and the window outlives the `Gpu`.
        unsafe {
            let entry = ash::Entry::load().context("Vulkan's loader is not installed")?;
            let instance = entry.create_instance(&info, None).context("no Vulkan driver was found")?;
            let surfaces = khr::surface::Instance::new(&entry, &instance);
            let surface = handles.map(|(display, window)| {
                ash_window::create_surface(&entry, &instance, display, window, None)
            });
            let surface = surface.transpose()?;
            let (physical, queue_family) = choose(&instance, &surfaces, surface)?;

            // ashfx says what it needs and what it can use. The engine would add its own features here.
            let features = Features::query(&instance, physical, VERSION)?;
            let extensions =
                features.extensions().iter().copied().chain(surface.map(|_| khr::swapchain::NAME));
            let extensions: Vec<_> = extensions.map(|name| name.as_ptr()).collect();
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &features.structs().attach(info), None)?;

            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device: physical,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: Default::default(),
            })?;
            let info =
                vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            Ok(Rc::new(Self {
                pool: device.create_command_pool(&info.queue_family_index(queue_family), None)?,
                queue: device.get_device_queue(queue_family, 0),
                allocator: ManuallyDrop::new(Arc::new(Mutex::new(allocator))),
                surface: surface.unwrap_or_default(),
                _entry: entry,
                instance,
                physical,
                device,
                surfaces,
                queue_family,
                features,
            }))
        }
    }

    /// What ashfx borrows.
    pub fn loan(&self) -> HostDevice {
        HostDevice {
            instance: self.instance.clone(),
            physical_device: self.physical,
            device: self.device.clone(),
            queue_family: self.queue_family,
            features: self.features,
            allocator: Some(Arc::clone(&self.allocator)),
            debug_utils: false,
        }
    }

    pub fn command_buffer(&self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        // SAFETY: a `Gpu` stays on one thread, so nothing else is using the pool.
        Ok(unsafe { self.device.allocate_command_buffers(&info) }?[0])
    }

    /// Ends and submits a command buffer. Of the semaphores, it awaits the first and signals the second.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and nothing has signalled `done`.
    pub unsafe fn submit(
        &self,
        commands: vk::CommandBuffer,
        semaphores: Option<[vk::Semaphore; 2]>,
        done: vk::Fence,
    ) -> Result<()> {
        let mut info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        if let Some(semaphores) = &semaphores {
            info = (info.wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT]))
                .wait_semaphores(&semaphores[..1])
                .signal_semaphores(&semaphores[1..]);
        }
        // SAFETY: the caller's promise.
        unsafe {
            self.device.end_command_buffer(commands)?;
            Ok(self.device.queue_submit(self.queue, &[info], done)?)
        }
    }

    /// A lost device counts as idle.
    pub fn wait_until_idle(&self) {
        // SAFETY: no other thread has the queue.
        let _ = unsafe { self.device.device_wait_idle() };
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn allocate(&self, requirements: vk::MemoryRequirements, location: MemoryLocation) -> Result<Allocation> {
        let (linear, allocation_scheme) =
            (location != MemoryLocation::GpuOnly, AllocationScheme::GpuAllocatorManaged);
        let desc = AllocationCreateDesc { name: "engine", requirements, location, linear, allocation_scheme };
        Ok(self.allocator().allocate(&desc)?)
    }

    pub fn view(
        &self,
        image: vk::Image,
        format: vk::Format,
        aspect: vk::ImageAspectFlags,
    ) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format);
        // SAFETY: callers pass an image of this device, with its own format.
        Ok(unsafe { self.device.create_image_view(&info.subresource_range(whole(aspect)), None) }?)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: all that uses the device, ashfx included, belongs to something that holds the `Gpu`.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            if self.surface != vk::SurfaceKHR::null() {
                self.surfaces.destroy_surface(self.surface, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

/// A device and queue family that can draw, compute and present; a discrete GPU if there is one.
fn choose(
    instance: &ash::Instance,
    surfaces: &khr::surface::Instance,
    surface: Option<vk::SurfaceKHR>,
) -> Result<(vk::PhysicalDevice, u32)> {
    use vk::PhysicalDeviceType as Type;
    let mut usable = Vec::new();
    // SAFETY: the devices are the instance's own, and so is the surface.
    unsafe {
        for physical in instance.enumerate_physical_devices()? {
            let vk::PhysicalDeviceProperties { api_version, device_type, .. } =
                instance.get_physical_device_properties(physical);
            for (index, family) in (0..).zip(instance.get_physical_device_queue_family_properties(physical)) {
                if api_version >= VERSION
                    && family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                    && surface.map_or(Ok(true), |surface| {
                        surfaces.get_physical_device_surface_support(physical, index, surface)
                    })?
                {
                    usable.push((
                        device_type != Type::DISCRETE_GPU,
                        device_type == Type::CPU,
                        index,
                        physical,
                    ));
                }
            }
        }
    }
    usable
        .into_iter()
        .min()
        .map(|(.., index, physical)| (physical, index))
        .context("no device has Vulkan 1.3")
}

pub struct Image {
    pub image: vk::Image,
    pub view: vk::ImageView,
    aspect: vk::ImageAspectFlags,
    size: UVec2,
    memory: Allocation,
    gpu: Rc<Gpu>,
}

impl Image {
    pub fn new(
        gpu: &Rc<Gpu>,
        format: vk::Format,
        size: UVec2,
        samples: vk::SampleCountFlags,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let is_depth = usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let flat =
            vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).mip_levels(1).array_layers(1);
        let info = flat.format(format).extent(extent(size).into()).samples(samples).usage(usage);
        // SAFETY: the memory meets the image's requirements.
        unsafe {
            let image = gpu.device.create_image(&info, None)?;
            let memory =
                gpu.allocate(gpu.device.get_image_memory_requirements(image), MemoryLocation::GpuOnly)?;
            gpu.device.bind_image_memory(image, memory.memory(), memory.offset())?;
            Ok(Self { image, view: gpu.view(image, format, aspect)?, aspect, size, memory, gpu: gpu.clone() })
        }
    }

    /// Changes the layout, between all earlier and all later commands.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass, and `old` is true.
    pub unsafe fn transition(&self, commands: vk::CommandBuffer, old: vk::ImageLayout, new: vk::ImageLayout) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(self.image)
            .subresource_range(whole(self.aspect))
            .old_layout(old)
            .new_layout(new)
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the caller's promise.
        unsafe { self.gpu.device.cmd_pipeline_barrier2(commands, &info) };
    }

    /// Waits for the pixels of an RGBA image that is in `TRANSFER_SRC_OPTIMAL`.
    pub fn read(&self) -> Result<RgbaImage> {
        let (gpu, device, mut pixels) =
            (&self.gpu, &self.gpu.device, RgbaImage::new(self.size.x, self.size.y));
        let info = vk::BufferCreateInfo::default()
            .size(pixels.len() as u64)
            .usage(vk::BufferUsageFlags::TRANSFER_DST);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspect).layer_count(1);
        let region =
            vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(self.size).into());
        let to_cpu = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let commands = gpu.command_buffer()?;
        // SAFETY: the buffer fits the image, and is read and destroyed once the GPU is idle.
        unsafe {
            let buffer = device.create_buffer(&info, None)?;
            let memory =
                gpu.allocate(device.get_buffer_memory_requirements(buffer), MemoryLocation::GpuToCpu)?;
            device.bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_copy_image_to_buffer(
                commands,
                self.image,
                vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                buffer,
                &[region],
            );
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_cpu));
            gpu.submit(commands, None, vk::Fence::null())?;
            device.device_wait_idle()?;
            pixels.copy_from_slice(
                &memory.mapped_slice().context("the memory is not mapped")?[..info.size as usize],
            );
            device.destroy_buffer(buffer, None);
            gpu.allocator().free(memory)?;
        }
        Ok(pixels)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: the engine waits for the GPU before its images go.
        unsafe {
            self.gpu.device.destroy_image_view(self.view, None);
            self.gpu.device.destroy_image(self.image, None);
        }
        let _ = self.gpu.allocator().free(std::mem::take(&mut self.memory));
    }
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}
