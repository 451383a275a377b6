//! A small wgpu engine. It makes its own Vulkan instance, since wgpu's hides some of the validation layer's messages.
#![allow(clippy::undocumented_unsafe_blocks, reason = "plain Vulkan calls, under validation")]

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ashfx::ash::{self, ext, vk};
use ashfx::image::RgbaImage;
pub use ashfx::on_wgpu::Alpha;
use ashfx::{RendererOptions, SpriteOptions, on_wgpu};
pub use pollster::block_on;
use wgpu::hal::api::Vulkan;
pub use wgpu::{TextureFormat as F, TextureUsages as Usage};

use crate::common::*;

pub const GREY: Rgba8 = [128, 128, 128, 255];
pub const SAMPLED: Usage = Usage::TEXTURE_BINDING.union(Usage::COPY_DST).union(Usage::COPY_SRC);
pub const TARGET: Usage = Usage::RENDER_ATTACHMENT.union(Usage::COPY_SRC);
pub const BOTH: Usage = SAMPLED.union(TARGET);

pub fn is_validated() -> bool {
    std::env::var_os("ASHFX_UNVALIDATED").is_none()
}

pub fn small_pages() -> RendererOptions {
    RendererOptions { page_size: 256, texture_table: 64, compile_threads: 1, ..RendererOptions::default() }
}

pub fn solid(renderer: &mut ashfx::Renderer, colour: Rgba8) -> ashfx::Sprite {
    renderer.create_sprite(&image((4, 4), |_, _| colour), SpriteOptions::default()).unwrap()
}

pub fn halves(left: Rgba8, right: Rgba8) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, _| if x < 4 { left } else { right }
}

#[track_caller]
pub fn expect(picture: RgbaImage, want: impl Fn(u32, u32) -> Rgba8) {
    for (x, y, pixel) in picture.enumerate_pixels() {
        assert!(distance(pixel.0, want(x, y)) <= 1, "({x}, {y}) is {:?}, not {:?}", pixel.0, want(x, y));
    }
}

/// Runs a test on both kinds of device.
pub fn on_both(test: impl Fn(Host)) {
    for with_features in [false, true] {
        println!("with our features: {with_features}");
        with_adapter(system(), vk::API_VERSION_1_3, |instance, adapter| {
            test(Host::new(instance, adapter, with_features))
        });
    }
}

pub fn system() -> ash::Entry {
    unsafe { ash::Entry::load() }.unwrap()
}

/// Afterwards, everything must have been destroyed, down to the instance, and without a message.
pub fn with_adapter(entry: ash::Entry, version: u32, test: impl FnOnce(wgpu::Instance, wgpu::Adapter)) {
    let silence = Arc::new(Silence::default());
    let instance = new_instance(entry, version, silence.clone());
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let adapter = block_on(
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }),
    );
    test(instance, adapter.unwrap());
    assert_eq!(Arc::strong_count(&silence), 1, "something still holds wgpu's instance");
}

fn new_instance(entry: ash::Entry, version: u32, silence: Arc<Silence>) -> wgpu::Instance {
    use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
    unsafe extern "system" fn note(
        _: Severity,
        _: Kind,
        data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
        silence: *mut c_void,
    ) -> vk::Bool32 {
        unsafe {
            (*silence.cast::<Silence>()).note(CStr::from_ptr((*data).p_message).to_string_lossy().into())
        };
        vk::FALSE
    }

    let flags = wgpu::InstanceFlags::DEBUG;
    let extensions = wgpu::hal::vulkan::Instance::desired_extensions(&entry, version, flags).unwrap();
    let mut names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let (application, layers) =
        (vk::ApplicationInfo::default().api_version(version), [c"VK_LAYER_KHRONOS_validation".as_ptr()]);
    let mut checks = vk::ValidationFeaturesEXT::default()
        .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    if is_validated() {
        names.push(ext::validation_features::NAME.as_ptr());
        info = info.enabled_layer_names(&layers).push_next(&mut checks);
    }
    let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) }.unwrap();
    let (debug, owned) = (ext::debug_utils::Instance::new(&entry, &raw), (raw.clone(), entry.clone()));
    let listen = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Kind::VALIDATION)
        .pfn_user_callback(Some(note))
        .user_data(Arc::as_ptr(&silence).cast_mut().cast());
    let messenger = unsafe { debug.create_debug_utils_messenger(&listen, None) }.unwrap();
    let destroy: wgpu::hal::DropCallback = Box::new(move || unsafe {
        debug.destroy_debug_utils_messenger(messenger, None);
        owned.0.destroy_instance(None);
        drop((owned, silence));
    });
    let (budget, swapchain) = Default::default();
    unsafe {
        let raw = wgpu::hal::vulkan::Instance::from_raw(
            entry,
            raw,
            version,
            0,
            None,
            extensions,
            flags,
            budget,
            false,
            swapchain,
            None,
            Some(destroy),
        );
        wgpu::Instance::from_hal::<Vulkan>(raw.unwrap())
    }
}

pub struct Host {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub with_features: bool,
}

impl Host {
    pub fn new(instance: wgpu::Instance, adapter: wgpu::Adapter, with_features: bool) -> Self {
        let (device, queue) = match with_features {
            true => on_wgpu::request_device(&adapter, &Default::default()).unwrap(),
            false => block_on(adapter.request_device(&Default::default())).unwrap(),
        };
        Self { instance, adapter, device, queue, with_features }
    }

    pub fn renderer(&self) -> on_wgpu::Renderer {
        on_wgpu::Renderer::new(&self.device, &self.queue, small_pages()).unwrap()
    }

    pub fn texture(&self, format: F, size: (u32, u32), usage: Usage) -> wgpu::Texture {
        self.device.create_texture(&describe(format, size, usage))
    }

    /// An `Rgba8Unorm` texture, whose pixels wait in the queue.
    pub fn filled(&self, size: (u32, u32), colour: Rgba8) -> wgpu::Texture {
        let texture = self.texture(F::Rgba8Unorm, size, BOTH);
        self.write(&texture, colour);
        texture
    }

    pub fn write(&self, texture: &wgpu::Texture, colour: Rgba8) {
        let bytes = colour.repeat((texture.width() * texture.height()) as usize);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
        self.queue.write_texture(texture.as_image_copy(), &bytes, layout, texture.size());
    }

    /// Submits a pass that clears to these values, which an sRGB texture encodes.
    pub fn clear(&self, texture: &wgpu::Texture, colour: Rgba8) {
        self.clear_and(texture, colour, wgpu::StoreOp::Store);
    }

    pub fn clear_and(&self, texture: &wgpu::Texture, colour: Rgba8, store: wgpu::StoreOp) {
        let [r, g, b, a] = colour.map(|byte| f64::from(byte) / 255.0);
        let (view, mut encoder) = (&texture.create_view(&Default::default()), self.encoder());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store };
        let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            ..Default::default()
        });
        self.queue.submit([encoder.finish()]);
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// The bytes of a texture with four to a pixel, in RGBA order, through wgpu alone.
    pub fn read(&self, texture: &wgpu::Texture) -> RgbaImage {
        let row = (4 * texture.width()).next_multiple_of(256);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let size = u64::from(row * texture.height());
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let mut encoder = self.encoder();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        let order =
            if texture.format().remove_srgb_suffix() == F::Bgra8Unorm { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        image((texture.width(), texture.height()), |x, y| {
            order.map(|channel| bytes[(y * row + 4 * x) as usize + channel])
        })
    }

    /// Draws a frame on a new black texture, and reads that.
    pub fn frame(
        &self,
        renderer: &mut on_wgpu::Renderer,
        draw: impl FnOnce(&mut on_wgpu::Frame),
    ) -> ashfx::Result<RgbaImage> {
        let target = self.texture(F::Rgba8Unorm, (8, 4), TARGET);
        self.clear(&target, BLACK);
        let mut frame = renderer.begin_frame(&target)?;
        draw(&mut frame);
        frame.finish().map(|()| self.read(&target))
    }

    #[track_caller]
    pub fn expect_working(&self, renderer: &mut on_wgpu::Renderer) {
        let red = solid(renderer, RED);
        expect(
            self.frame(renderer, |frame| frame.gui().draw(red.at((0.0, 0.0)))).unwrap(),
            halves(RED, BLACK),
        );
    }
}

pub fn describe(format: F, (width, height): (u32, u32), usage: Usage) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("theirs"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
