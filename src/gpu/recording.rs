//! Recordings, from the replay of a command list until the GPU is done with it.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use super::device::Device;
use super::replay::{
    Barriers, Encoder, GrowableBuffer, Operation, PlanScratch, Planner, SpillBuffer, Stream, Timers,
};
use super::resources::{BoundSets, PendingWork, ResourceId, Resources, Transfer};
use super::stats::{MemoryReport, Stats, Timing};
use crate::error::ensure;
use crate::list::BatchState;
use crate::list::CommandList;
use crate::shader::abi::Instance;
use crate::types::{BufferId, Shrinker, TextureId};
use crate::{Error, Result};

/// A host that has more unfinished than this has forgotten to report on them.
const MAX_UNFINISHED: usize = 64;

/// One replay of everything that was drawn since the last. A renderer's later recordings compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Recording {
    /// Tells apart the renderers that share a device.
    owner: u64,
    number: u64,
}

/// Where a recording's draws on an output go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// There are none, or they are dropped.
    Nowhere,
    /// To the image that is attached to this texture.
    Image(TextureId),
    /// They are held back for a pass that the host opens later.
    OpenPass(TextureId),
}

/// All that one recording needs until it has finished. It is then reused.
pub(super) struct Parcel {
    id: Recording,
    submitted: bool,
    pub stream: Stream,
    pub spilled: GrowableBuffer,
    pub bound: BoundSets,
    pub timers: Timers,
    pub pending: PendingWork,
    pub states: Vec<BatchState>,
    pub steps: Vec<Operation>,
    pub held_back: Vec<Operation>,
    /// Of the states, the steps and those held back.
    shrinkers: [Shrinker; 3],
    /// The readback buffers that it fills.
    downloads: Vec<BufferId>,
}

pub(crate) struct Gpu {
    /// Oldest first. Ahead of `resources`, whose layouts its descriptor sets were made from.
    unfinished: VecDeque<Parcel>,
    spare: Vec<Parcel>,
    pub resources: Resources,
    /// Of the last recording.
    pub stats: Stats,
    /// Of the last recording to finish.
    pub timings: Vec<Timing>,
    /// Readback buffers that hold their pixels now.
    downloaded: Vec<BufferId>,
    last: Recording,
    /// The number of the first recording whose draws were lost, until the renderer has heard of it.
    pub first_lost: Option<u64>,
    spill: SpillBuffer,
    scratch: PlanScratch,
    barriers: Barriers,
    whole_frame: Arc<str>,
}

impl Gpu {
    pub fn new(device: &Device, table_capacity: u32, pipelines: super::Pipelines) -> Result<Self> {
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            unfinished: VecDeque::new(),
            spare: Vec::new(),
            resources: Resources::new(device, table_capacity, pipelines)?,
            stats: Stats::default(),
            timings: Vec::new(),
            downloaded: Vec::new(),
            last: Recording { owner: OWNERS.fetch_add(1, Ordering::Relaxed), number: 0 },
            first_lost: None,
            spill: SpillBuffer::default(),
            scratch: PlanScratch::default(),
            barriers: Barriers::default(),
            whole_frame: "frame".into(),
        })
    }

    /// Replays a finished list and everything pending. A batch that cannot be drawn is left out, and
    /// noted as the list's error. On failure nothing is recorded, the transfers stay pending, and the
    /// caller [drops the list](Self::drop_list).
    ///
    /// # Safety
    /// `commands` is of this device and is recording, outside a pass. Any image attached to the
    /// destination is as its texture says. The recording is then reported as submitted and finished, or
    /// as discarded, truthfully and before this value is dropped.
    pub unsafe fn record(
        &mut self,
        list: &mut CommandList,
        commands: vk::CommandBuffer,
        destination: Destination,
    ) -> Result<Recording> {
        ensure!(
            self.unfinished.len() < MAX_UNFINISHED,
            "{MAX_UNFINISHED} recordings are unfinished; report each one as finished or discarded"
        );
        let mut parcel = self.spare.pop().map_or_else(|| self.new_parcel(), Ok)?;
        if let Err(error) = self.pack(&mut parcel, list, destination) {
            self.spare.push(parcel);
            return Err(error);
        }
        self.last.number += 1;
        (parcel.id, parcel.submitted) = (self.last, false);
        mem::swap(&mut parcel.pending, &mut self.resources.pending);
        self.spill.exchange(list, &mut parcel.spilled);
        parcel.states.clone_from(&list.states);
        parcel.downloads.clear();
        parcel.downloads.extend(parcel.pending.transfers.iter().filter_map(|(_, transfer)| match transfer {
            Transfer::Download { buffer, .. } => Some(*buffer),
            _ => None,
        }));

        let output = if let Destination::Image(texture) = destination { Some(texture) } else { None };
        // SAFETY: the caller's promise about `commands`.
        unsafe { Encoder::new(&mut self.resources, &mut self.barriers, &parcel, commands) }.encode(output);
        self.unfinished.push_back(parcel);
        Ok(self.last)
    }

    /// Records what a recording held back for an open pass.
    ///
    /// # Safety
    /// `commands` is recording inside a pass that is as the recording's output describes it, and runs
    /// after that recording's own commands and before any later recording's.
    pub unsafe fn record_in_pass(&mut self, recording: Recording, commands: vk::CommandBuffer) -> Result<()> {
        let parcel = self.unfinished.iter().find(|parcel| parcel.id == recording);
        let parcel = parcel.ok_or(Error::Stale("recording"))?;
        // SAFETY: the caller's promise about `commands`.
        unsafe { Encoder::new(&mut self.resources, &mut self.barriers, parcel, commands) }.encode_in_pass();
        Ok(())
    }

    /// Lets released objects go without a recording. Otherwise freeing could not cure a lack of memory,
    /// since the recording that takes them along needs memory itself.
    fn shed(&mut self) {
        let objects = self.resources.pending.shed(&self.resources.textures);
        match self.unfinished.back_mut() {
            Some(newest) => newest.pending.released.extend(objects),
            None => objects.into_iter().for_each(|object| self.destroy(object)),
        }
    }

    fn destroy(&mut self, object: ResourceId) {
        self.downloaded.retain(|&buffer| ResourceId::Buffer(buffer) != object);
        self.resources.destroy(object);
    }

    /// The number that the list which is being drawn will have as a recording.
    pub fn next_recording(&self) -> u64 {
        self.last.number + 1
    }

    /// The number of the oldest recording that may yet be lost.
    pub fn first_unsubmitted(&self) -> u64 {
        let oldest = self.unfinished.iter().find(|parcel| !parcel.submitted);
        oldest.map_or(self.next_recording(), |parcel| parcel.id.number)
    }

    /// The list has overflowed, and starts again. The transfers that were placed among its draws come first.
    pub fn drop_draws(&mut self) {
        self.resources.pending.detach_from_commands([]);
        self.note_loss(self.next_recording());
    }

    /// The list could not be recorded or submitted, and is about to be reset. Its transfers stay pending.
    pub fn drop_list(&mut self, list: &CommandList) {
        self.resources.pending.detach_from_commands(list.mipmapped());
        self.note_loss(self.next_recording());
        self.shed();
    }

    fn note_loss(&mut self, number: u64) {
        self.first_lost = Some(self.first_lost.map_or(number, |first| first.min(number)));
    }

    pub fn check_owner(&self, recording: Recording) -> Result<()> {
        ensure!(
            recording.owner == self.last.owner,
            "this recording is another renderer's; report it to that one"
        );
        Ok(())
    }

    /// Where the list that is being drawn may put long batches.
    pub fn mapped_instances(&mut self) -> &mut [Instance] {
        self.spill.instances(&self.resources.device)
    }

    fn new_parcel(&self) -> Result<Parcel> {
        Ok(Parcel {
            id: self.last,
            submitted: false,
            stream: Stream::new(&self.resources.device, &self.resources.descriptors)?,
            spilled: GrowableBuffer::default(),
            bound: BoundSets::default(),
            timers: Timers::default(),
            pending: PendingWork::default(),
            states: Vec::new(),
            steps: Vec::new(),
            held_back: Vec::new(),
            shrinkers: Default::default(),
            downloads: Vec::new(),
        })
    }

    /// Adds the data of the pending copies to the list, and keeps their commands for the planner.
    fn lend_copies(&mut self, list: &mut CommandList) -> Result<()> {
        let (pending, was_empty) = (&mut self.resources.pending, list.heap.is_empty());
        pending.sort();
        self.scratch.copies.clear();
        for (_, transfer) in &pending.transfers {
            let Transfer::Draws(draws) = transfer else { continue };
            let Some(commands) = draws.lend_to(list) else {
                // Copies that do not fit even by themselves would fail every later recording too.
                pending
                    .transfers
                    .retain(|(_, transfer)| !was_empty || !matches!(transfer, Transfer::Draws(_)));
                return Err(Error::FrameTooLarge("128 MiB of uniforms, shapes and copies"));
            };
            self.scratch.copies.extend(commands);
        }
        Ok(())
    }

    fn pack(&mut self, parcel: &mut Parcel, list: &mut CommandList, destination: Destination) -> Result<()> {
        self.lend_copies(list)?;
        let [states, steps, held_back] = &mut parcel.shrinkers;
        states.clear(&mut parcel.states);
        steps.clear(&mut parcel.steps);
        held_back.clear(&mut parcel.held_back);
        parcel.bound.reset();
        parcel.timers.reset();
        parcel.timers.begin(&self.whole_frame);
        let mapped = self.spill.instances(&self.resources.device);
        let (resources, scratch) = (&mut self.resources, &mut self.scratch);
        let mut planner = Planner {
            resources,
            parcel,
            scratch,
            list,
            mapped,
            destination,
            stats: Stats::default(),
            refusal: None,
        };
        planner.plan()?;
        let Planner { mut stats, refusal, .. } = planner;

        let Resources { device, pending, .. } = &self.resources;
        parcel.timers.allocate(device)?;
        stats.bytes = parcel.stream.fill(device, list, &self.scratch.steady, pending)?;
        stats.bytes += list.spilled() * size_of::<Instance>();
        stats.upload_bytes = pending.bytes.len();
        self.stats = stats;
        if let Some(refusal) = refusal {
            list.fail(|| refusal);
        }
        Ok(())
    }

    /// This recording and all before it will run, so their transfers need not be kept.
    pub fn submitted(&mut self, recording: Recording) {
        for parcel in self.unfinished.iter_mut().filter(|parcel| parcel.id <= recording && !parcel.submitted)
        {
            parcel.submitted = true;
            parcel.pending.forget_transfers();
        }
    }

    /// This recording and the unsubmitted ones after it will never run, so their transfers are pending again.
    pub fn discarded(&mut self, recording: Recording) {
        while let Some(mut parcel) =
            self.unfinished.pop_back_if(|parcel| parcel.id >= recording && !parcel.submitted)
        {
            self.note_loss(parcel.id.number);
            parcel.pending.detach_from_commands(parcel.steps.iter().filter_map(|step| match *step {
                Operation::Mipmaps(texture) => Some(texture),
                _ => None,
            }));
            self.resources.pending.restore(&mut parcel.pending);
            self.spare.push(parcel);
        }
    }

    /// # Safety
    /// The GPU has finished this recording and all before it.
    pub unsafe fn finished(&mut self, recording: Recording) {
        self.submitted(recording);
        while let Some(mut parcel) = self.unfinished.pop_front_if(|parcel| parcel.id <= recording) {
            parcel.timers.collect(&self.resources.device, &mut self.timings);
            self.downloaded.append(&mut parcel.downloads);
            parcel.pending.released.drain(..).for_each(|object| self.destroy(object));
            self.spare.push(parcel);
        }
    }

    /// A readback buffer's bytes, if they have arrived. The buffer is then gone.
    pub fn take_download(&mut self, buffer: BufferId) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.downloaded.iter().position(|downloaded| *downloaded == buffer) else {
            return Ok(None);
        };
        let bytes = self.resources.take_readback(buffer)?;
        self.downloaded.swap_remove(index);
        Ok(Some(bytes))
    }

    pub fn is_finished(&self, recording: Recording) -> bool {
        self.unfinished.front().is_none_or(|oldest| oldest.id > recording)
    }

    pub fn report(&self) -> MemoryReport {
        let parcels = || self.unfinished.iter().chain(&self.spare);
        MemoryReport {
            frame_bytes: parcels()
                .map(|parcel| parcel.stream.bytes() + parcel.spilled.size() as u64)
                .sum::<u64>()
                + self.spill.buffer.size() as u64,
            descriptor_sets: parcels().map(|parcel| parcel.bound.capacity()).sum(),
            ..self.resources.report()
        }
    }
}
