//! Turns a command list into Vulkan commands, in two halves.
//!
//! `plan` lists the operations and makes all that they need. It can fail, but touches no command buffer, so a failure
//! leaves a host's as it was. `encode` writes the commands, and cannot fail. Both hand each batch to `executors`.
//!
//! - For planning, `stream` copies the list's data to the GPU, where `mapped` has put long batches already; both use
//!   a `growable` buffer. `texture_sets` and `timers` hand out descriptor sets and queries. `host_pass` holds draws
//!   back for a pass that a host opens.
//! - For encoding, `render_pass` opens and clears attachments, `transfer` and `mipmaps` copy, and `barrier` orders it all.

mod barrier;
mod encode;
mod executors;
mod growable;
mod host_pass;
mod mapped;
mod mipmaps;
mod plan;
mod render_pass;
mod stream;
mod texture_sets;
mod timers;
mod transfer;

use ash::vk;

use self::barrier::Barriers;
use self::encode::Encoder;
use self::executors::PlannedBatch;
pub(super) use self::executors::{BatchKind, can_dispatch, prepare_pipelines};
use self::growable::GrowableBuffer;
use self::mapped::MappedInstances;
use self::plan::{PlanScratch, Planner, create_depth_buffers};
use self::stream::Stream;
use self::texture_sets::TextureSets;
use self::timers::Timers;
use crate::Result;
use crate::gpu::device::{Access, Device};
use crate::gpu::resources::{PendingWork, Pipelines, Resources};
use crate::gpu::stats::{MemoryReport, Stats, Timing};
use crate::list::{BatchState, Clear, CommandList};
use crate::shader::abi::Instance;
use crate::types::{Shrinker, TextureId};

/// Where a recording's draws on an output go.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    /// There are none, or they are dropped.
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
pub(super) struct Replay {
    states: Vec<BatchState>,
    operations: Vec<Operation>,
    /// The operations that wait for a host's pass.
    held_back: Vec<Operation>,
    /// Of those three.
    shrinkers: [Shrinker; 3],
    stream: Stream,
    /// The instances of long batches.
    spilled: GrowableBuffer,
    texture_sets: TextureSets,
    timers: Timers,
}

impl Replay {
    pub fn new(resources: &Resources) -> Result<Self> {
        let stream = Stream::new(resources.device(), resources.descriptors())?;
        let (states, operations, held_back, shrinkers, spilled, texture_sets, timers) = Default::default();
        Ok(Self { states, operations, held_back, shrinkers, stream, spilled, texture_sets, timers })
    }

    fn reset(&mut self) {
        let [states, operations, held_back] = &mut self.shrinkers;
        states.clear(&mut self.states);
        operations.clear(&mut self.operations);
        held_back.clear(&mut self.held_back);
        self.texture_sets.reset();
        self.timers.reset();
    }

    /// The textures whose mipmaps the list's commands build.
    pub fn mipmapped(&self) -> impl Iterator<Item = TextureId> {
        self.operations.iter().filter_map(|operation| match *operation {
            Operation::Mipmaps(texture) => Some(texture),
            _ => None,
        })
    }

    /// Replaces `timings` with its own. The recording must have finished.
    pub fn read_timers(&mut self, device: &Device, timings: &mut Vec<Timing>) {
        self.timers.collect(device, timings);
    }

    pub fn add_to(&self, report: &mut MemoryReport) {
        report.frame_bytes += self.stream.bytes() + self.spilled.size() as u64;
        report.descriptor_sets += self.texture_sets.capacity();
    }
}

/// What all of a renderer's replays share.
#[derive(Default)]
pub(super) struct Replayer {
    mapped: MappedInstances,
    scratch: PlanScratch,
    barriers: Barriers,
}

impl Replayer {
    pub fn mapped_instances(&mut self, device: &Device) -> &mut [Instance] {
        self.mapped.instances(device)
    }

    pub fn bytes(&self) -> u64 {
        self.mapped.size() as u64
    }

    /// Fills an idle `replay` from a finished list and the pending work. A batch that cannot be drawn is left out,
    /// and noted as the list's error.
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

        pending.lend_draws(list, &mut scratch.transfer_commands)?;
        // This queues the buffers' first clears, so it comes before the transfers are placed.
        create_depth_buffers(resources, pending, list, destination)?;
        pending.sort();

        let (resources, device) = (&*resources, resources.device());
        let (mapped, stats, refusal) = (&*self.mapped.instances(device), Stats::default(), None);
        let planner =
            Planner { resources, pipelines, replay, scratch, list, mapped, destination, stats, refusal };
        let (mut stats, refusal) = planner.plan(pending.transfers())?;
        replay.timers.allocate(device)?;
        stats.bytes = replay.stream.fill(device, list, scratch.uniform_blocks.slots(), pending)?;
        stats.bytes += list.spilled() * size_of::<Instance>();
        stats.upload_bytes = pending.bytes().len();

        replay.states.clone_from(&list.states);
        self.mapped.exchange(list, &mut replay.spilled);
        if let Some(refusal) = refusal {
            list.fail(|| refusal);
        }
        Ok(stats)
    }

    /// Records all but the operations that were held back, and leaves every image at rest.
    ///
    /// # Safety
    /// `replay` has just been planned from these arguments. `commands` is of this device and is recording, outside
    /// a pass. Any image in the destination is as its output was described.
    pub unsafe fn encode(
        &mut self,
        replay: &Replay,
        resources: &mut Resources,
        work: &PendingWork,
        commands: vk::CommandBuffer,
        destination: Destination,
    ) {
        let mut arriving = None;
        if let Destination::Image { output, image, view, before, after } = destination {
            resources.attach(output, image, view, after);
            arriving = Some((output, before));
        }
        // SAFETY: the caller's promise.
        unsafe { Encoder::new(resources, replay, &mut self.barriers, commands) }
            .encode(work.transfers(), arriving);
        if let Some((output, _)) = arriving {
            resources.attach(output, vk::Image::null(), vk::ImageView::null(), Access::SAMPLED);
        }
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
