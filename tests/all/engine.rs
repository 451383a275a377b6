//! A host in raw ash, under validation, for the tests of embedding.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use ashfx::ash::vk::{self, ImageLayout as Layout};
use ashfx::ash::{self, ext};
use ashfx::glam::{UVec2, Vec4};
use ashfx::gpu_allocator::MemoryLocation;
use ashfx::gpu_allocator::vulkan::*;
use ashfx::*;

use crate::common::{Rgba8, Silence, distance};
use crate::intercept::Intercept;

pub const UNORM: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const SAMPLED: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;
pub const ATTACHED: Layout = Layout::COLOR_ATTACHMENT_OPTIMAL;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

type Cleanup = Box<dyn FnOnce(&Engine) + Send>;

/// What it makes lasts until it is dropped, which must come after its renderers.
pub struct Engine {
    pub raw: ash::Device,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub features: Features,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    queue: Mutex<vk::Queue>,
    cleanups: Mutex<Vec<Cleanup>>,
    messenger: vk::DebugUtilsMessengerEXT,
    entry: ash::Entry,
    _silence: Box<Silence>,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub size: UVec2,
}

impl Image {
    pub fn going(self, before: Layout, after: Layout) -> HostImage {
        HostImage { image: self.image, view: self.view, before, after }
    }

    pub fn shared(self, premultiplied: bool) -> SharedImage {
        let Self { image, view, format, size } = self;
        SharedImage { image, view, format, size, premultiplied }
    }

    pub fn output(self) -> HostOutput {
        HostOutput::new(self.format, self.size)
    }
}

impl From<SharedImage> for Image {
    fn from(SharedImage { image, view, format, size, .. }: SharedImage) -> Self {
        Self { image, view, format, size }
    }
}

impl Engine {
    /// Vulkan 1.1 with nothing enabled or, if `ASHFX_FULL_HOST` is set, all that ashfx can use.
    pub fn new() -> Self {
        match std::env::var_os("ASHFX_FULL_HOST") {
            Some(_) => Self::with(vk::API_VERSION_1_3, |_| {}),
            None => Self::bare(),
        }
    }

    pub fn bare() -> Self {
        Self::creating(vk::API_VERSION_1_1, |_, info, create| {
            (create(&info), Features::none(vk::API_VERSION_1_1))
        })
    }

    /// `choose` turns off what the device should be created without.
    pub fn with(api_version: u32, choose: impl FnOnce(&mut Features)) -> Self {
        Self::creating(api_version, |mut features, info, create| {
            choose(&mut features);
            let mut storage = FeatureStorage::default();
            (create(&unsafe { features.add_to(info, &mut storage) }), features)
        })
    }

    /// `open` gets what the device offers, the start of a description, and a function that creates the device.
    pub fn creating(
        api_version: u32,
        open: impl FnOnce(
            Features,
            vk::DeviceCreateInfo,
            &dyn Fn(&vk::DeviceCreateInfo) -> ash::Device,
        ) -> (ash::Device, Features),
    ) -> Self {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let silence = Box::<Silence>::default();
        let application = vk::ApplicationInfo::default().api_version(api_version);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr);
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut checks);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(note_message))
            .user_data((&raw const *silence).cast_mut().cast());
        unsafe {
            let entry = ash::Entry::load().unwrap();
            let instance = entry.create_instance(&info, None).unwrap();
            let debug = ext::debug_utils::Instance::new(&entry, &instance);
            let messenger = debug.create_debug_utils_messenger(&listener, None).unwrap();
            let physical = instance.enumerate_physical_devices().unwrap()[0];
            let offered = Features::query(&instance, physical, api_version).unwrap();
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let (raw, features) =
                open(offered, info, &|info| instance.create_device(physical, info, None).unwrap());
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: raw.clone(),
                physical_device: physical,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: gpu_allocator::AllocationSizes::new(4 << 20, 4 << 20),
            });
            Self {
                allocator: ManuallyDrop::new(Arc::new(Mutex::new(allocator.unwrap()))),
                queue: Mutex::new(raw.get_device_queue(0, 0)),
                cleanups: Mutex::default(),
                _silence: silence,
                raw,
                features,
                instance,
                physical,
                messenger,
                entry,
            }
        }
    }

    /// Everything but the allocator.
    pub fn loan(&self) -> HostDevice {
        HostDevice {
            instance: self.instance.clone(),
            physical_device: self.physical,
            device: self.raw.clone(),
            queue_family: 0,
            features: self.features,
            allocator: None,
            debug_utils: true,
        }
    }

    /// A loan on which ashfx's calls are intercepted, and the host's own are not.
    pub fn watched_loan(&self, vulkan: &Intercept) -> HostDevice {
        let (instance, device) = vulkan.borrow(&self.instance, &self.raw);
        HostDevice { instance, device, ..self.loan() }
    }

    pub fn renderer(&self) -> Renderer {
        renderer_on(self.loan()).unwrap()
    }

    /// A renderer whose output is like this image.
    pub fn renderer_for(&self, output: HostOutput) -> Renderer {
        let mut renderer = self.renderer();
        renderer.add_host_output(output, OutputOptions::default()).unwrap();
        renderer
    }

    pub fn at_end(&self, cleanup: impl FnOnce(&Engine) + Send + 'static) {
        self.cleanups.lock().unwrap().push(Box::new(cleanup));
    }

    pub fn allocate(&self, requirements: vk::MemoryRequirements, location: MemoryLocation) -> Allocation {
        let (linear, allocation_scheme) =
            (location != MemoryLocation::GpuOnly, AllocationScheme::GpuAllocatorManaged);
        let desc = AllocationCreateDesc { name: "host's", requirements, location, linear, allocation_scheme };
        self.allocator.lock().unwrap().allocate(&desc).unwrap()
    }

    pub fn image(&self, format: vk::Format, size: (u32, u32)) -> Image {
        self.multisampled(format, size, vk::SampleCountFlags::TYPE_1)
    }

    pub fn multisampled(&self, format: vk::Format, size: (u32, u32), samples: vk::SampleCountFlags) -> Image {
        use vk::ImageUsageFlags as Usage;
        let colour = Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(size.into()).into())
            .mip_levels(1)
            .array_layers(1)
            .samples(samples)
            .usage(if format == DEPTH { Usage::DEPTH_STENCIL_ATTACHMENT } else { colour });
        unsafe {
            let image = self.raw.create_image(&info, None).unwrap();
            let memory =
                self.allocate(self.raw.get_image_memory_requirements(image), MemoryLocation::GpuOnly);
            self.raw.bind_image_memory(image, memory.memory(), memory.offset()).unwrap();
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(range(format));
            let view = self.raw.create_image_view(&info, None).unwrap();
            self.at_end(move |engine| {
                engine.raw.destroy_image_view(view, None);
                engine.raw.destroy_image(image, None);
                engine.allocator.lock().unwrap().free(memory).unwrap();
            });
            Image { image, view, format, size: size.into() }
        }
    }

    /// A new command buffer, recording.
    pub fn begin(&self) -> vk::CommandBuffer {
        unsafe {
            let pool = self.raw.create_command_pool(&Default::default(), None).unwrap();
            self.at_end(move |engine| engine.raw.destroy_command_pool(pool, None));
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = self.raw.allocate_command_buffers(&info).unwrap()[0];
            self.raw.begin_command_buffer(commands, &Default::default()).unwrap();
            commands
        }
    }

    pub fn submit(&self, commands: vk::CommandBuffer) -> vk::Fence {
        unsafe {
            let fence = self.raw.create_fence(&Default::default(), None).unwrap();
            self.at_end(move |engine| engine.raw.destroy_fence(fence, None));
            self.raw.end_command_buffer(commands).unwrap();
            let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
            self.raw.queue_submit(*self.queue.lock().unwrap(), &[info], fence).unwrap();
            fence
        }
    }

    pub fn wait(&self, fence: vk::Fence) {
        unsafe { self.raw.wait_for_fences(&[fence], true, u64::MAX) }.unwrap();
    }

    /// Submits, waits, and reports both.
    pub fn complete(
        &self,
        renderer: &mut Renderer,
        commands: vk::CommandBuffer,
        last: Recording,
    ) -> Result<()> {
        let fence = self.submit(commands);
        let drawn = renderer.submitted(last);
        self.wait(fence);
        unsafe { renderer.finished(last) }.and(drawn)
    }

    /// Runs all that is pending.
    pub fn flush(&self, renderer: &mut Renderer) -> Result<()> {
        let commands = self.begin();
        let recording = unsafe { renderer.record(commands) }?;
        self.complete(renderer, commands, recording)
    }

    /// Runs a frame onto an image, and reads that.
    pub fn frame(
        &self,
        renderer: &mut Renderer,
        image: Image,
        draw: impl FnOnce(&mut Frame),
    ) -> Result<Texels> {
        self.frame_over(renderer, image, [0.0, 0.0, 0.0, 1.0], draw)
    }

    /// Like `frame`, after the host has filled the image.
    pub fn frame_over(
        &self,
        renderer: &mut Renderer,
        image: Image,
        background: [f32; 4],
        draw: impl FnOnce(&mut Frame),
    ) -> Result<Texels> {
        let commands = self.begin();
        self.fill(commands, image, background, ATTACHED);
        let mut frame = renderer.begin_frame()?;
        draw(&mut frame);
        let recording = unsafe { frame.record_to(commands, image.going(ATTACHED, SAMPLED)) }?;
        self.complete(renderer, commands, recording)?;
        Ok(self.read(image, SAMPLED))
    }

    pub fn barrier(&self, commands: vk::CommandBuffer, image: Image, old: Layout, new: Layout) {
        let (stage, access) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image.image)
            .subresource_range(range(image.format))
            .old_layout(old)
            .new_layout(new)
            .src_access_mask(access)
            .dst_access_mask(access | vk::AccessFlags::MEMORY_READ);
        unsafe {
            self.raw.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[], &[], &[barrier])
        };
    }

    /// Fills an image, and leaves it in this layout.
    pub fn fill(&self, commands: vk::CommandBuffer, image: Image, float32: [f32; 4], after: Layout) {
        let (layout, colour) = (Layout::TRANSFER_DST_OPTIMAL, vk::ClearColorValue { float32 });
        self.barrier(commands, image, Layout::UNDEFINED, layout);
        unsafe {
            self.raw.cmd_clear_color_image(commands, image.image, layout, &colour, &[range(image.format)])
        };
        self.barrier(commands, image, layout, after);
    }

    /// Copies out an image, which validation must agree is in this layout, and puts it back.
    pub fn read(&self, image: Image, layout: Layout) -> Texels {
        let (commands, source) = (self.begin(), Layout::TRANSFER_SRC_OPTIMAL);
        let width = if image.format == vk::Format::R16G16B16A16_SFLOAT { 8 } else { 4 };
        let size = width * image.size.element_product() as usize;
        let info =
            vk::BufferCreateInfo::default().size(size as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let layers =
            vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region =
            vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(image.size).into());
        let visible = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (copy, cpu) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        let bytes = unsafe {
            let buffer = self.raw.create_buffer(&info, None).unwrap();
            let memory =
                self.allocate(self.raw.get_buffer_memory_requirements(buffer), MemoryLocation::GpuToCpu);
            self.raw.bind_buffer_memory(buffer, memory.memory(), memory.offset()).unwrap();
            self.barrier(commands, image, layout, source);
            self.raw.cmd_copy_image_to_buffer(commands, image.image, source, buffer, &[region]);
            self.raw.cmd_pipeline_barrier(commands, copy, cpu, Default::default(), &[visible], &[], &[]);
            self.barrier(commands, image, source, layout);
            self.wait(self.submit(commands));
            let bytes = memory.mapped_slice().unwrap()[..size].to_vec();
            self.raw.destroy_buffer(buffer, None);
            self.allocator.lock().unwrap().free(memory).unwrap();
            bytes
        };
        let decode = |texel: &[u8]| match (image.format, texel) {
            (vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB, &[b, g, r, a]) => [r, g, b, a],
            (_, &[r, g, b, a]) => [r, g, b, a],
            _ => displayed(bytemuck::pod_read_unaligned::<[half::f16; 4]>(texel).map(f32::from).into()),
        };
        Texels { size: image.size, texels: bytes.chunks_exact(width).map(decode).collect() }
    }

    /// Reads a surface of a renderer's, whose recordings have run.
    pub fn read_surface(&self, renderer: &Renderer, surface: Surface) -> Texels {
        self.read(renderer.shared_image(surface).unwrap().into(), SAMPLED)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        unsafe {
            self.raw.device_wait_idle().unwrap();
            let cleanups = std::mem::take(&mut *self.cleanups.lock().unwrap());
            cleanups.into_iter().for_each(|cleanup| cleanup(self));
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
            ext::debug_utils::Instance::new(&self.entry, &self.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
    }
}

pub fn renderer_on(loan: HostDevice) -> Result<Renderer> {
    Renderer::new(&unsafe { Device::adopt(loan) }?, RendererOptions { page_size: 256, ..Default::default() })
}

/// An image as a display would show it, in RGBA order.
pub struct Texels {
    size: UVec2,
    texels: Vec<Rgba8>,
}

impl Texels {
    pub fn at(&self, x: u32, y: u32) -> Rgba8 {
        self.texels[(y * self.size.x + x) as usize]
    }

    #[track_caller]
    pub fn expect_all(&self, want: impl Fn(u32, u32) -> Rgba8) {
        self.expect_within(1, want);
    }

    #[track_caller]
    pub fn expect_within(&self, tolerance: u8, want: impl Fn(u32, u32) -> Rgba8) {
        for (index, &texel) in (0..).zip(&self.texels) {
            let (x, y) = (index % self.size.x, index / self.size.x);
            assert!(
                distance(texel, want(x, y)) <= tolerance,
                "({x}, {y}) is {texel:?}, not {:?}",
                want(x, y)
            );
        }
    }
}

/// Encodes linear light as sRGB.
fn displayed(light: Vec4) -> Rgba8 {
    let encode = |x: f32| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    Colour::from(light.map(encode).with_w(light.w)).into()
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

fn range(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect = if format == DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

unsafe extern "system" fn note_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    silence: *mut c_void,
) -> vk::Bool32 {
    let (message, silence) = unsafe { ((*data).message_as_c_str(), &*silence.cast::<Silence>()) };
    silence.note(message.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
