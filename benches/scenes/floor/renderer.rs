//! The floor's frames.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use super::device::Gpu;
use super::objects::{Buffer, HOST_MEMORY, Objects};
use super::pipeline::{AREA, Pipeline};
use super::transfer::{self, Target, Use, barrier};
use super::{Quads, Route};
use crate::common::record::{quad_indices, records};
use crate::common::scene::{CLEAR, Scene};
use crate::common::timing::{FRAMES_IN_FLIGHT, Outcome, Renderer, TimestampRing, timed};

pub struct Floor {
    objects: Objects,
    pipeline: Pipeline,
    target: Target,
    indices: Option<Buffer>,
    sprite_count: u32,
    /// The records and then the uniforms, exactly as the shaders read them.
    data: Vec<u8>,
    /// Oldest first.
    slots: Vec<Slot>,
    queries: vk::QueryPool,
    timestamps: TimestampRing,
}

/// What one frame in flight has to itself.
#[derive(Clone, Copy)]
struct Slot {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    done: vk::Fence,
    written: Buffer,
    /// What the shaders read, if not `written` itself.
    device_copy: Option<Buffer>,
    descriptors: vk::DescriptorSet,
}

impl Floor {
    pub(super) fn new(gpu: Rc<Gpu>, scene: &Scene, route: Route, quads: Quads) -> Result<Self> {
        let mut objects = Objects::new(gpu.clone());
        let pipeline = Pipeline::new(&mut objects, scene, quads)?;
        let target = Target::new(&mut objects)?;
        let textures = transfer::texture_array(&mut objects, scene)?;
        let indices = (quads == Quads::Indexed)
            .then(|| transfer::index_buffer(&mut objects, &quad_indices(scene.sprites.len())))
            .transpose()?;
        let records: Vec<_> = records(scene).collect();
        let data = [bytemuck::cast_slice::<_, u8>(&records), bytemuck::cast_slice(&scene.rainbows)].concat();

        let mut slots = Vec::new();
        for _ in 0..FRAMES_IN_FLIGHT {
            let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
            let memory = match route {
                Route::Mapped => HOST_MEMORY | Memory::DEVICE_LOCAL,
                Route::Host | Route::Staged => HOST_MEMORY,
            };
            let written = objects.buffer(data.len(), usage, memory)?;
            let device_copy = (route == Route::Staged)
                .then(|| objects.buffer(data.len(), usage, Memory::DEVICE_LOCAL))
                .transpose()?;
            let descriptors = pipeline.bind(&mut objects, device_copy.unwrap_or(written).handle, textures)?;
            let (pool, commands) = objects.commands()?;
            let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            // SAFETY: the fence is new.
            let done = unsafe {
                objects.own(gpu.device.create_fence(&signalled, None)?, ash::Device::destroy_fence)
            };
            slots.push(Slot { pool, commands, done, written, device_copy, descriptors });
        }

        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(TimestampRing::QUERIES);
        // SAFETY: the pool is new.
        let queries = unsafe {
            objects.own(gpu.device.create_query_pool(&info, None)?, ash::Device::destroy_query_pool)
        };
        let (sprite_count, timestamps) = (records.len() as u32, TimestampRing::default());
        Ok(Self { objects, pipeline, target, indices, sprite_count, data, slots, queries, timestamps })
    }

    /// # Safety
    /// The slot's command buffer must be recording, and no unfinished frame may use `query` or the next.
    unsafe fn record(&self, slot: Slot, query: u32) {
        let (device, commands, target) = (&self.objects.gpu.device, slot.commands, self.target.image());
        let clear = vk::ClearColorValue { float32: CLEAR.map(|channel| f32::from(channel) / 255.0) };
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { color: clear })];
        let pass =
            vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&attachments);
        let (graphics, all_work) = (vk::PipelineBindPoint::GRAPHICS, vk::PipelineStageFlags2::ALL_COMMANDS);

        // SAFETY: every handle lives in `objects`; the buffers hold `data`, and so `sprite_count` records;
        // the target rests as an attachment.
        unsafe {
            device.cmd_reset_query_pool(commands, self.queries, query, 2);
            device.cmd_write_timestamp2(commands, all_work, self.queries, query);
            if let Some(copy) = slot.device_copy {
                let all = vk::BufferCopy::default().size(self.data.len() as u64);
                device.cmd_copy_buffer(commands, slot.written.handle, copy.handle, &[all]);
                barrier(device, commands, None, Use::COPY_TARGET, Use::RECORDS);
            }
            barrier(device, commands, Some(target), Use::ATTACHMENT, Use::ATTACHMENT);
            device.cmd_begin_rendering(commands, &pass);
            device.cmd_bind_pipeline(commands, graphics, self.pipeline.handle);
            device.cmd_bind_descriptor_sets(
                commands,
                graphics,
                self.pipeline.layout,
                0,
                &[slot.descriptors],
                &[],
            );
            if let Some(indices) = self.indices {
                device.cmd_bind_index_buffer(commands, indices.handle, 0, vk::IndexType::UINT32);
                device.cmd_draw_indexed(commands, self.sprite_count * 6, 1, 0, 0, 0);
            } else {
                device.cmd_draw(commands, 4, self.sprite_count, 0, 0);
            }
            device.cmd_end_rendering(commands);
            device.cmd_write_timestamp2(commands, all_work, self.queries, query + 1);
        }
    }
}

impl Renderer for Floor {
    fn draw_frame(&mut self, _: &Scene) -> Result<Duration> {
        let mut slot = self.slots[0];
        self.slots.rotate_left(1);
        let query = self.timestamps.advance();
        let device = &self.objects.gpu.device;
        // SAFETY: once its fence is signalled the GPU is done with all that the slot holds, and with the
        // queries, whose last use is older still.
        unsafe {
            let ((), waited) = timed(|| device.wait_for_fences(&[slot.done], true, u64::MAX))?;
            device.reset_fences(&[slot.done])?;
            device.reset_command_pool(slot.pool, vk::CommandPoolResetFlags::empty())?;
            slot.written.bytes()?.copy_from_slice(&self.data);
            transfer::submit(&self.objects, slot.commands, slot.done, || self.record(slot, query))?;
            Ok(waited)
        }
    }

    fn finish(&mut self) -> Result<Outcome> {
        let picture = self.target.read(&mut self.objects)?;
        let gpu = &self.objects.gpu;
        let mut ticks = vec![0_u64; self.timestamps.written() as usize];
        // SAFETY: these queries were written by frames that have finished.
        unsafe {
            gpu.device.get_query_pool_results(self.queries, 0, &mut ticks, vk::QueryResultFlags::TYPE_64)?
        };
        let gpu_ms = TimestampRing::milliseconds(&ticks, gpu.nanoseconds_a_tick);
        Ok(Outcome { device: gpu.name.clone(), picture, gpu_ms, draws: Some(1) })
    }
}
