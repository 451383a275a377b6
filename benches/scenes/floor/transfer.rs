//! Barriers, and the blocking copies that come before and after the timed frames.

use anyhow::{Context, Result};
use ash::vk::{
    self, AccessFlags2 as Access, BufferUsageFlags as Usage, ImageLayout as Layout,
    PipelineStageFlags2 as Stage,
};
use image::RgbaImage;

use super::objects::{Buffer, HOST_MEMORY, Image, Objects};
use crate::common::scene::{HEIGHT, Scene, WIDTH};

/// One side of a barrier.
#[derive(Clone, Copy)]
pub struct Use(Stage, Access, Layout);

impl Use {
    const NOTHING: Self = Self(Stage::NONE, Access::NONE, Layout::UNDEFINED);
    const COPY_SOURCE: Self = Self(Stage::COPY, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    const HOST_READ: Self = Self(Stage::HOST, Access::HOST_READ, Layout::UNDEFINED);
    const INDICES: Self = Self(Stage::INDEX_INPUT, Access::INDEX_READ, Layout::UNDEFINED);
    const SAMPLED: Self = Self(Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
    pub const COPY_TARGET: Self = Self(Stage::COPY, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    pub const RECORDS: Self = Self(
        Stage::from_raw(Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw()),
        Access::SHADER_READ,
        Layout::UNDEFINED,
    );
    pub const ATTACHMENT: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw()),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
}

/// Orders two uses of `image`, or without one, of any buffer.
///
/// # Safety
/// `commands` must be recording, outside a pass, and `from` must be the image's last use.
pub unsafe fn barrier(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    image: Option<Image>,
    from: Use,
    to: Use,
) {
    let memory = vk::MemoryBarrier2::default()
        .src_stage_mask(from.0)
        .src_access_mask(from.1)
        .dst_stage_mask(to.0)
        .dst_access_mask(to.1);
    let memory = image.is_none().then_some(memory);
    let image = image.map(|image| {
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .old_layout(from.2)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)
            .new_layout(to.2)
            .image(image.handle)
            .subresource_range(image.range())
    });
    let info = vk::DependencyInfo::default()
        .memory_barriers(memory.as_slice())
        .image_memory_barriers(image.as_slice());
    // SAFETY: by the caller's promise.
    unsafe { device.cmd_pipeline_barrier2(commands, &info) };
}

/// Records and submits `commands`.
///
/// # Safety
/// `commands` must be new or reset, `fence` null or unsignalled, and what `record` adds valid.
pub unsafe fn submit(
    objects: &Objects,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    record: impl FnOnce(),
) -> Result<()> {
    let gpu = &objects.gpu;
    let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
    // SAFETY: by the caller's promise; the queue is used from this thread alone.
    unsafe {
        gpu.device.begin_command_buffer(commands, &once)?;
        record();
        gpu.device.end_command_buffer(commands)?;
        Ok(gpu.device.queue_submit(
            gpu.queue,
            &[vk::SubmitInfo::default().command_buffers(&[commands])],
            fence,
        )?)
    }
}

/// # Safety
/// What `record` adds must be valid.
unsafe fn run_now(objects: &mut Objects, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
    let (_, commands) = objects.commands()?;
    let device = &objects.gpu.device;
    // SAFETY: the command buffer is new, and the caller vouches for its contents.
    unsafe {
        submit(objects, commands, vk::Fence::null(), || record(device, commands))?;
        Ok(device.queue_wait_idle(objects.gpu.queue)?)
    }
}

fn stage(objects: &mut Objects, bytes: &[u8]) -> Result<vk::Buffer> {
    let mut staging = objects.buffer(bytes.len(), Usage::TRANSFER_SRC, HOST_MEMORY)?;
    // SAFETY: the buffer is new.
    unsafe { staging.bytes()? }.copy_from_slice(bytes);
    Ok(staging.handle)
}

pub fn index_buffer(objects: &mut Objects, indices: &[u32]) -> Result<Buffer> {
    let (size, usage) = (size_of_val(indices), Usage::INDEX_BUFFER | Usage::TRANSFER_DST);
    let staging = stage(objects, bytemuck::cast_slice(indices))?;
    let buffer = objects.buffer(size, usage, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
    // SAFETY: both buffers are new, and of this size.
    unsafe {
        run_now(objects, |device, commands| {
            let all = vk::BufferCopy::default().size(size as u64);
            device.cmd_copy_buffer(commands, staging, buffer.handle, &[all]);
            barrier(device, commands, None, Use::COPY_TARGET, Use::INDICES);
        })?;
    }
    Ok(buffer)
}

/// The scene's textures as the layers of one image, ready to sample.
pub fn texture_array(objects: &mut Objects, scene: &Scene) -> Result<Image> {
    let staging = stage(objects, &scene.texture_layers())?;
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    let image = objects.image(scene.textures[0].dimensions(), scene.textures.len() as u32, usage)?;
    // SAFETY: the image is new, and a scene's textures are of one size, so the buffer fills it.
    unsafe {
        run_now(objects, |device, commands| {
            barrier(device, commands, Some(image), Use::NOTHING, Use::COPY_TARGET);
            let all = [image.copy_region()];
            device.cmd_copy_buffer_to_image(commands, staging, image.handle, Use::COPY_TARGET.2, &all);
            barrier(device, commands, Some(image), Use::COPY_TARGET, Use::SAMPLED);
        })?;
    }
    Ok(image)
}

/// The image that frames are drawn to. It rests as an attachment.
#[derive(Clone, Copy)]
pub struct Target(Image);

impl Target {
    pub fn new(objects: &mut Objects) -> Result<Self> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = objects.image((WIDTH, HEIGHT), 1, usage)?;
        // SAFETY: the image is new.
        unsafe {
            run_now(objects, |device, commands| {
                barrier(device, commands, Some(image), Use::NOTHING, Use::ATTACHMENT);
            })?;
        }
        Ok(Self(image))
    }

    pub fn image(self) -> Image {
        self.0
    }

    /// Waits for every frame, and returns the last.
    pub fn read(self, objects: &mut Objects) -> Result<RgbaImage> {
        let Self(image) = self;
        let memory = HOST_MEMORY | vk::MemoryPropertyFlags::HOST_CACHED;
        let mut pixels = objects.buffer((WIDTH * HEIGHT * 4) as usize, Usage::TRANSFER_DST, memory)?;
        // SAFETY: the image rests as an attachment, the buffer is of its size, and the queue is idle by the
        // time that the buffer is read.
        let bytes = unsafe {
            run_now(objects, |device, commands| {
                barrier(device, commands, Some(image), Use::ATTACHMENT, Use::COPY_SOURCE);
                let all = [image.copy_region()];
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.handle,
                    Use::COPY_SOURCE.2,
                    pixels.handle,
                    &all,
                );
                barrier(device, commands, Some(image), Use::COPY_SOURCE, Use::ATTACHMENT);
                barrier(device, commands, None, Use::COPY_TARGET, Use::HOST_READ);
            })?;
            pixels.bytes()?.to_vec()
        };
        RgbaImage::from_raw(WIDTH, HEIGHT, bytes).context("the picture is cut short")
    }
}
