//! Turns a command list into Vulkan commands, in two halves.
//!
//! `plan` lists the operations and makes all that they need. It can fail, but touches no command buffer, so a failure
//! leaves a host's as it was. `encode` writes the commands, and cannot fail. Both hand each batch to `executors`.
//!
//! - For planning, `stream` carries the list's data to the GPU. `texture_sets`, `buffer_sets` and `timers` hand out
//!   descriptor sets and queries, and `pass_plan` render passes. `host_pass` holds draws back for a pass that a host opens.
//! - For encoding, `render_pass` opens and clears attachments, and `transfer` copies and builds mipmaps.

mod buffer_sets;
mod encode;
mod executors;
mod host_pass;
mod pass_plan;
mod plan;
mod render_pass;
mod stream;
mod texture_sets;
mod timers;
mod transfer;

use ash::vk;

use self::buffer_sets::BufferSets;
use self::encode::{Barriers, Encoder};
pub(crate) use self::executors::BatchKind;
use self::executors::{Paintings, PlannedBatch};
pub(super) use self::executors::{
    can_dispatch, guess_pipeline, painter_keys, prepare_pipelines, request_pipeline,
};
use self::pass_plan::PassPlan;
use self::plan::{PlanScratch, Planner, create_depth_buffers};
use self::stream::{GrowableBuffer, MappedInstances, Stream};
use self::texture_sets::TextureSets;
use self::timers::Timers;
use crate::Result;
use crate::gpu::device::Access;
use crate::gpu::resources::{PendingWork, Pipelines, Resources};
use crate::gpu::stats::{MemoryReport, Stats};
use crate::list::{BatchState, Clear, CommandList};
use crate::shader::abi::Instance;
use crate::types::{BufferDraw, Shrinker, TextureId};

/// Where a recording's draws on an output go.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Destination {
    /// There are none, or they are dropped.
    #[default]
    Nowhere,
    /// To an image that is found in the access `before`, and left in `after`.
    Image { output: TextureId, image: vk::Image, view: vk::ImageView, before: Access, after: Access },
    /// They are held back for a pass that the host opens later.
    OpenPass(TextureId),
}

impl Destination {
    /// A host's image, with its layouts before and after the recording.
    pub fn host_image(
        output: TextureId,
        image: vk::Image,
        view: vk::ImageView,
        layouts: [vk::ImageLayout; 2],
    ) -> Self {
        let [before, after] = layouts.map(Access::by_host);
        Self::Image { output, image, view, before, after }
    }

    /// Gives the output its image for as long as `work` takes.
    pub(in crate::gpu) fn attached<T>(
        self,
        resources: &mut Resources,
        work: impl FnOnce(&mut Resources) -> T,
    ) -> T {
        let Self::Image { output, image, view, after, .. } = self else { return work(resources) };
        resources.texture_mut(output).attach(image, view, after);
        let result = work(resources);
        resources.texture_mut(output).attach(vk::Image::null(), vk::ImageView::null(), Access::SAMPLED);
        result
    }
}

/// What planning hands to encoding.
#[derive(Clone, Copy, Debug)]
enum Operation {
    /// Indexes the recording's transfers.
    Transfer(usize),
    Clear(Clear),
    Mipmaps(TextureId),
    Timestamp(u32),
    Batch(PlannedBatch),
}

/// One recording's plan, and the GPU objects that only it uses. It is reused once that recording has finished.
#[derive(Default)]
pub(super) struct Replay {
    /// What it took along. The transfers are kept until it is submitted, and the released objects until it finishes.
    pub work: PendingWork,
    destination: Destination,
    states: Vec<BatchState>,
    buffer_draws: Vec<BufferDraw>,
    operations: Vec<Operation>,
    /// The operations that wait for a host's pass.
    held_back: Vec<Operation>,
    /// They give back what the four vectors above no longer need.
    shrinkers: [Shrinker; 4],
    passes: PassPlan,
    stream: Stream,
    /// The instances of long batches.
    spilled: GrowableBuffer,
    texture_sets: TextureSets,
    buffer_sets: BufferSets,
    paintings: Paintings,
    pub timers: Timers,
}

impl Replay {
    fn reset(&mut self) {
        let [states, buffer_draws, operations, held_back] = &mut self.shrinkers;
        states.clear(&mut self.states);
        buffer_draws.clear(&mut self.buffer_draws);
        operations.clear(&mut self.operations);
        held_back.clear(&mut self.held_back);
        self.texture_sets.reset();
        self.buffer_sets.reset();
        self.paintings.reset();
        self.timers.reset();
    }

    /// Makes its transfers and releases pending again, since it will never run.
    pub fn hand_back(&mut self, pending: &mut PendingWork) {
        self.work.detach_from_commands(self.operations.iter().filter_map(|operation| match *operation {
            Operation::Mipmaps(texture) => Some(texture),
            _ => None,
        }));
        pending.restore(&mut self.work);
    }

    pub fn add_to(&self, report: &mut MemoryReport) {
        report.frame_bytes += self.stream.bytes() + self.spilled.size() as u64 + self.paintings.bytes();
        report.descriptor_sets +=
            self.texture_sets.capacity() + self.buffer_sets.capacity() + self.paintings.set_count();
    }
}

/// What all of a renderer's replays share.
#[derive(Default)]
pub(super) struct Replayer {
    pub mapped: MappedInstances,
    scratch: PlanScratch,
    barriers: Barriers,
}

impl Replayer {
    /// Fills an idle `replay` from a finished list and the pending work, which it takes. A batch that cannot be
    /// drawn is left out, and noted as the list's error.
    pub fn plan(
        &mut self,
        replay: &mut Replay,
        resources: &mut Resources,
        pipelines: &mut Pipelines,
        pending: &mut PendingWork,
        list: &mut CommandList,
        destination: Destination,
    ) -> Result<Stats> {
        let scratch = &mut self.scratch;
        replay.reset();
        replay.destination = destination;

        // These queue first clears, so they come before the transfers are sorted.
        resources.undefer_used(list, pending)?;
        create_depth_buffers(resources, pending, list, destination)?;
        pending.lend_draws(list, &mut scratch.transfer_commands)?;

        let (device, transfers) = (&resources.device, pending.transfers());
        let (mapped, stats, refusal) = (&*self.mapped.instances(device), Stats::default(), None);
        let planner =
            Planner { resources, pipelines, replay, scratch, list, transfers, mapped, stats, refusal };
        let (mut stats, refusal) = planner.plan()?;
        replay.passes.plan(resources, &list.states, &replay.operations)?;
        replay.timers.allocate(device)?;
        stats.bytes = replay.stream.fill(resources, list, &scratch.uniform_blocks, pending)?;
        replay.paintings.bind(resources, &replay.stream, &self.mapped.buffer)?;
        stats.bytes += list.spilled() * size_of::<Instance>();
        stats.upload_bytes = pending.upload_size();

        std::mem::swap(&mut replay.work, pending);
        replay.states.clone_from(&list.states);
        replay.buffer_draws.clone_from(&list.buffer_draws);
        self.mapped.exchange(list, &mut replay.spilled);
        if let Some(refusal) = refusal {
            list.fail(|| refusal);
        }
        Ok(stats)
    }

    /// Records all but the operations that were held back, and leaves every image at rest.
    ///
    /// # Safety
    /// `replay` has just been planned from these resources. `commands` is of this device and is recording, outside
    /// a pass. Any image in the destination is as its output was described.
    pub unsafe fn encode(&mut self, replay: &Replay, resources: &Resources, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { Encoder::new(resources, replay, &mut self.barriers, commands) }.encode();
    }

    /// # Safety
    /// `commands` is of this device, and is recording inside the pass for which `replay` held operations back.
    pub unsafe fn encode_held_back(
        &mut self,
        replay: &Replay,
        resources: &Resources,
        commands: vk::CommandBuffer,
    ) {
        // SAFETY: the caller's promise.
        unsafe { Encoder::new(resources, replay, &mut self.barriers, commands) }.encode_held_back();
    }
}
