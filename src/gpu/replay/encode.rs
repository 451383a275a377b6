//! The half of a replay that cannot fail: it writes the commands of the planned operations, and the barriers between them.

use std::ffi::CStr;

use ash::vk;

use super::executors::BoundState;
use super::pass_plan::PassImages;
use super::{Destination, Operation, Replay, Timers};
use crate::gpu::device::{Access, Device};
use crate::gpu::resources::{Resources, Texture, Transfer, TransferOrder};
use crate::list::BatchState;
use crate::types::TextureId;

/// Every `unsafe` block of its methods relies on [`Encoder::new`]'s promise that the command buffer is recording,
/// and on the planner having made the objects that an operation names.
pub(super) struct Encoder<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    pub resources: &'a Resources,
    pub replay: &'a Replay,
    pub barriers: &'a mut Barriers,
    pub open_pass: Option<PassImages>,
    pub bound: BoundState,
    /// The output, and the access that it comes from, until its first barrier. No other image is found away from rest.
    arriving: Option<(TextureId, Access)>,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// `commands` is of this device and is recording, and nothing else touches it while the encoder lives.
    pub unsafe fn new(
        resources: &'a Resources,
        replay: &'a Replay,
        barriers: &'a mut Barriers,
        commands: vk::CommandBuffer,
    ) -> Self {
        let (device, bound) = (&resources.device, BoundState::default());
        Self { device, commands, resources, replay, barriers, open_pass: None, bound, arriving: None }
    }

    pub fn encode(mut self) {
        if let Destination::Image { output, before, .. } = self.replay.destination {
            self.arriving = Some((output, before));
        }
        self.start();
        self.copy_instance_counts();
        let mut first_upload = None;
        let mut passes = self.replay.passes.passes.iter().peekable();
        for (index, operation) in self.replay.operations.iter().enumerate() {
            let previous = first_upload.take();
            if let Some(pass) = passes.next_if(|pass| pass.first == index) {
                self.begin_pass(pass);
                if pass.clear.is_some() {
                    continue;
                }
            }
            match operation {
                Operation::Transfer(index) => {
                    let (order, transfer) = &self.replay.work.transfers()[*index];
                    if let (TransferOrder::First, Transfer::Upload { texture, .. }) = (order, transfer) {
                        first_upload = Some(*texture);
                    }
                    self.transfer(transfer, first_upload.is_some() && first_upload == previous);
                }
                Operation::Mipmaps(texture) => self.build_mipmaps(*texture),
                Operation::Timestamp(query) => self.timestamp(*query),
                Operation::Clear(clear) => self.clear(clear),
                Operation::Batch(batch) => self.execute(batch),
            }
        }
        self.end_pass();
        // An output that nothing drew on must still reach the layout that was asked for.
        if let Some((output, before)) = self.arriving {
            self.leave(output, before);
        }
        self.flush_barriers();
        self.timestamp(Timers::FRAME_END);
    }

    fn start(&mut self) {
        let (raw, stream) = (self.device.raw(), &self.replay.stream);
        if let Some((pool, count)) = self.replay.timers.queries() {
            // SAFETY: no pass is open, and the pool's last recording has finished.
            unsafe { raw.cmd_reset_query_pool(self.commands, pool, 0, count) };
        }
        self.timestamp(Timers::FRAME_START);
        if let Some((mirror, size)) = stream.mirror() {
            let region = vk::BufferCopy::default().size(size);
            // SAFETY: the stream sized both buffers for this.
            unsafe { raw.cmd_copy_buffer(self.commands, stream.data.handle(), mirror, &[region]) };
            self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
        }
    }

    /// Marks the start or end of a timed span, for the timers and for debuggers.
    fn timestamp(&mut self, query: u32) {
        let timers = &self.replay.timers;
        if let Some((pool, _)) = timers.queries() {
            let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            // SAFETY: `start` reset the query, and the queue has timestamps.
            unsafe { self.device.raw().cmd_write_timestamp(self.commands, stage, pool, query) };
        }
        let Some(debug) = &self.device.0.debug else { return };
        let Some(name) = timers.starts(query) else {
            // SAFETY: the timers nest, so this closes a label of ours.
            return unsafe { debug.cmd_end_debug_utils_label(self.commands) };
        };
        let mut text = [0; 64];
        let length = name.floor_char_boundary(text.len() - 1);
        text[..length].copy_from_slice(&name.as_bytes()[..length]);
        let name = CStr::from_bytes_until_nul(&text).unwrap_or_default();
        let label = vk::DebugUtilsLabelEXT::default().label_name(name);
        // SAFETY: the extension is enabled.
        unsafe { debug.cmd_begin_debug_utils_label(self.commands, &label) };
    }

    pub fn state(&self, index: u32) -> &'a BatchState {
        &self.replay.states[index as usize]
    }

    pub fn texture(&self, id: TextureId) -> &'a Texture {
        self.resources.texture(id)
    }

    /// Takes an image out of its rest, with the next [`Encoder::flush_barriers`].
    pub fn enter(&mut self, id: TextureId, new: Access) {
        let texture = self.texture(id);
        let old = self.arriving.take_if(|(output, _)| *output == id).map_or(texture.rest, |(_, old)| old);
        self.barriers.change(texture.image, texture.range, old, new);
    }

    /// Puts an image back to rest, with the next [`Encoder::flush_barriers`].
    pub fn leave(&mut self, id: TextureId, old: Access) {
        let texture = self.texture(id);
        self.barriers.change(texture.image, texture.range, old, texture.rest);
    }

    pub fn flush_barriers(&mut self) {
        debug_assert!(self.open_pass.is_none());
        let Barriers { images, buffers, stages } = self.barriers;
        let [before, after] = std::mem::take(stages);
        if images.is_empty() && buffers.is_none() {
            return;
        }
        let (raw, flags) = (self.device.raw(), vk::DependencyFlags::empty());
        // SAFETY: every caller has ended the pass; the images are alive, since objects outlive their use.
        unsafe {
            raw.cmd_pipeline_barrier(self.commands, before, after, flags, buffers.as_slice(), &[], images)
        };
        images.clear();
        *buffers = None;
    }
}

/// Barriers that wait for the next piece of work, so that they go in one call, and so that an image
/// which is wanted again at once skips its resting layout.
#[derive(Default)]
pub(super) struct Barriers {
    images: Vec<vk::ImageMemoryBarrier<'static>>,
    buffers: Option<vk::MemoryBarrier<'static>>,
    /// Those that all of them wait for, and those that they hold up.
    stages: [vk::PipelineStageFlags; 2],
}

// SAFETY: the structs' only pointers are their `p_next`, which stay null.
unsafe impl Send for Barriers {}
// SAFETY: as above.
unsafe impl Sync for Barriers {}

impl Barriers {
    /// Withdraws the barrier that is waiting for an image, and says whether there was one.
    pub fn withdraw(&mut self, image: vk::Image) -> bool {
        let waiting = self.images.iter().position(|barrier| barrier.image == image);
        waiting.map(|index| self.images.swap_remove(index)).is_some()
    }

    /// Adds a barrier, or redirects the one that is already waiting for the same levels.
    pub fn change(&mut self, image: vk::Image, range: vk::ImageSubresourceRange, old: Access, new: Access) {
        let same_levels = |barrier: &&mut vk::ImageMemoryBarrier<'_>| {
            let waiting = barrier.subresource_range;
            barrier.image == image
                && (waiting.base_mip_level, waiting.level_count) == (range.base_mip_level, range.level_count)
        };
        let barrier = match self.images.iter_mut().find(same_levels) {
            Some(waiting) => waiting,
            None => self.images.push_mut(
                (vk::ImageMemoryBarrier::default().image(image).subresource_range(range))
                    .src_access_mask(old.mask)
                    .old_layout(old.layout)
                    .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                    .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED),
            ),
        };
        *barrier = barrier.dst_access_mask(new.mask).new_layout(new.layout);
        self.add_stages(old, new);
    }

    /// Orders two uses of any buffers.
    pub fn buffers(&mut self, old: Access, new: Access) {
        let barrier = self.buffers.get_or_insert_default();
        barrier.src_access_mask |= old.mask;
        barrier.dst_access_mask |= new.mask;
        self.add_stages(old, new);
    }

    fn add_stages(&mut self, old: Access, new: Access) {
        self.stages = [self.stages[0] | old.stage, self.stages[1] | new.stage];
    }
}
