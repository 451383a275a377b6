//! Recordings, from the replay of a command list until the GPU is done with it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use super::Gpu;
use super::replay::{Destination, Replay};
use super::resources::ResourceId;
use super::stats::{Stats, Timing};
use crate::error::ensure;
use crate::list::CommandList;
use crate::types::{BufferId, RecycledBytes};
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

impl Recording {
    /// Which renderer's it is and its number from 1, for a language that cannot hold Rust's types.
    pub fn to_bits(self) -> [u64; 2] {
        [self.owner, self.number]
    }

    /// The inverse of [`Recording::to_bits`]. A renderer refuses a recording that it has not made.
    pub fn from_bits([owner, number]: [u64; 2]) -> Self {
        Self { owner, number }
    }
}

/// A recording that has not finished, with all that must last until it has.
struct InFlight {
    id: Recording,
    submitted: bool,
    replay: Replay,
}

pub(super) struct Recordings {
    /// Oldest first.
    unfinished: VecDeque<InFlight>,
    /// What finished recordings leave for new ones to reuse.
    spare: Vec<Replay>,
    last: Recording,
    /// The number of the first recording whose draws were lost, until the renderer has heard of it.
    first_lost: Option<u64>,
    /// Readback buffers, each with the submitted recording that fills it.
    downloads: Vec<(BufferId, Recording)>,
    stats: Stats,
    timings: Vec<Timing>,
}

impl Recordings {
    pub fn new() -> Self {
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        let last = Recording { owner: OWNERS.fetch_add(1, Ordering::Relaxed), number: 0 };
        let (unfinished, spare, first_lost, downloads, stats, timings) = Default::default();
        Self { unfinished, spare, last, first_lost, downloads, stats, timings }
    }

    pub fn replays(&self) -> impl Iterator<Item = &Replay> {
        self.unfinished.iter().map(|flight| &flight.replay).chain(&self.spare)
    }

    pub fn is_finished(&self, recording: Recording) -> bool {
        self.unfinished.front().is_none_or(|oldest| oldest.id > recording)
    }

    fn check_owner(&self, recording: Recording) -> Result<()> {
        ensure!(recording.number > 0, "this recording is zero, so the call that should have made it failed");
        let is_ours = recording.owner == self.last.owner;
        ensure!(is_ours, "this recording is another renderer's; report it to that one");
        ensure!(recording <= self.last, "recording {} has not been made yet", recording.number);
        Ok(())
    }

    fn note_loss(&mut self, number: u64) {
        self.first_lost = Some(self.first_lost.map_or(number, |first| first.min(number)));
    }
}

impl Gpu {
    /// Replays a finished list and everything pending. A batch that cannot be drawn is left out, and
    /// noted as the list's error. On failure nothing is recorded, the transfers stay pending, and the
    /// caller [drops the list](Self::drop_list).
    ///
    /// # Safety
    /// `commands` is of this device and is recording, outside a pass. Any image in the destination is as
    /// its output was described. The recording is then reported as submitted and finished, or
    /// as discarded, truthfully and before this value is dropped.
    pub unsafe fn record(
        &mut self,
        list: &mut CommandList,
        commands: vk::CommandBuffer,
        destination: Destination,
    ) -> Result<Recording> {
        let Self { recordings, replayer, pending, pipelines, resources, .. } = self;
        ensure!(
            recordings.unfinished.len() < MAX_UNFINISHED,
            "{MAX_UNFINISHED} recordings are unfinished; report each one as finished or discarded"
        );
        let mut replay = recordings.spare.pop().unwrap_or_default();
        let planned = destination.attached(resources, |resources| {
            let stats = replayer.plan(&mut replay, resources, pipelines, pending, list, destination)?;
            // SAFETY: the caller's promise, and the replay has just been planned from these.
            unsafe { replayer.encode(&replay, resources, commands) };
            Ok(stats)
        });
        match planned {
            Ok(stats) => recordings.stats = stats,
            Err(error) => {
                recordings.spare.push(replay);
                return Err(error);
            }
        }
        self.transfer_memory.age();
        recordings.last.number += 1;
        recordings.unfinished.push_back(InFlight { id: recordings.last, submitted: false, replay });
        Ok(recordings.last)
    }

    /// Records what a recording held back for an open pass.
    ///
    /// # Safety
    /// `commands` is recording inside a pass that is as the recording's output describes it, and runs
    /// after that recording's own commands and before any later recording's.
    pub unsafe fn record_in_pass(&mut self, recording: Recording, commands: vk::CommandBuffer) -> Result<()> {
        self.recordings.check_owner(recording)?;
        let flight = self.recordings.unfinished.iter().find(|flight| flight.id == recording);
        let replay = &flight.ok_or(Error::Stale("recording"))?.replay;
        // SAFETY: the caller's promise, and what an unfinished recording names is still alive.
        unsafe { self.replayer.encode_held_back(replay, &self.resources, commands) };
        Ok(())
    }

    /// This recording and all before it will run, so their transfers need not be kept.
    pub fn submitted(&mut self, recording: Recording) -> Result<()> {
        self.recordings.check_owner(recording)?;
        let Recordings { unfinished, downloads, .. } = &mut self.recordings;
        for flight in unfinished.iter_mut().filter(|flight| flight.id <= recording && !flight.submitted) {
            flight.submitted = true;
            downloads.extend(flight.replay.work.downloads().map(|buffer| (buffer, flight.id)));
            flight.replay.work.forget_transfers();
        }
        Ok(())
    }

    /// Makes the transfers of this recording, and of the unsubmitted ones after it, pending again.
    ///
    /// # Safety
    /// None of those recordings will ever run.
    pub unsafe fn discarded(&mut self, recording: Recording) -> Result<()> {
        self.recordings.check_owner(recording)?;
        let is_lost = |flight: &mut InFlight| flight.id >= recording && !flight.submitted;
        while let Some(InFlight { id, mut replay, .. }) = self.recordings.unfinished.pop_back_if(is_lost) {
            self.recordings.note_loss(id.number);
            replay.hand_back(&mut self.pending);
            self.recordings.spare.push(replay);
        }
        Ok(())
    }

    /// Destroys what was released before this recording, and reads its timers.
    ///
    /// # Safety
    /// The GPU has finished this recording and all before it.
    pub unsafe fn finished(&mut self, recording: Recording) -> Result<()> {
        self.submitted(recording)?;
        let is_done = |flight: &mut InFlight| flight.id <= recording;
        while let Some(InFlight { mut replay, .. }) = self.recordings.unfinished.pop_front_if(is_done) {
            replay.timers.collect(&self.resources.device, &mut self.recordings.timings);
            replay.work.take_released().for_each(|object| self.destroy(object));
            self.recordings.spare.push(replay);
        }
        Ok(())
    }

    fn destroy(&mut self, object: ResourceId) {
        match object {
            ResourceId::Buffer(id) => {
                self.recordings.downloads.retain(|&(buffer, _)| buffer != id);
                self.transfer_memory.reclaim(&mut self.resources, id);
            }
            ResourceId::Program(id) => self.pipelines.forget(|key| key.program == id),
            ResourceId::Subpass(id) => self.pipelines.forget(|key| key.attachments.subpass_id() == Some(id)),
            ResourceId::Texture(_) => {}
        }
        self.resources.destroy(object);
    }

    /// The list has overflowed, and starts again. The transfers that were placed among its draws come first.
    pub fn drop_draws(&mut self) {
        self.pending.detach_from_commands([]);
        self.recordings.note_loss(self.next_recording());
    }

    /// The list could not be recorded or submitted, and is about to be reset. Its transfers stay pending.
    pub fn drop_list(&mut self, list: &CommandList) {
        self.pending.detach_from_commands(list.mipmapped());
        self.recordings.note_loss(self.next_recording());
        // Released objects usually go with the next recording. But that needs memory itself, so if they
        // waited for it, freeing things could never cure a lack of memory.
        for object in self.pending.take_unneeded(&self.resources) {
            match self.recordings.unfinished.back_mut() {
                Some(newest) => newest.replay.work.release(object),
                None => self.destroy(object),
            }
        }
        self.transfer_memory.free_spare();
    }

    /// The number that the list which is being drawn will have as a recording.
    pub fn next_recording(&self) -> u64 {
        self.recordings.last.number + 1
    }

    /// The number of the oldest recording that may yet be lost.
    pub fn first_unsubmitted(&self) -> u64 {
        let oldest = self.recordings.unfinished.iter().find(|flight| !flight.submitted);
        oldest.map_or(self.next_recording(), |flight| flight.id.number)
    }

    /// The number of the first recording whose draws have been lost since the last call.
    pub fn take_first_lost(&mut self) -> Option<u64> {
        self.recordings.first_lost.take()
    }

    /// The bytes of a download, if they have arrived. The buffer is then gone; after an error it stays.
    pub fn take_download(&mut self, buffer: BufferId) -> Result<Option<RecycledBytes>> {
        self.retire(0)?;
        let has_arrived = |&(id, recording): &_| id == buffer && self.recordings.is_finished(recording);
        if !self.recordings.downloads.iter().any(has_arrived) {
            return Ok(None);
        }
        let bytes = self.transfer_memory.copy_of(self.resources.buffer(buffer).read())?;
        self.destroy(ResourceId::Buffer(buffer));
        Ok(Some(bytes))
    }

    /// Of the last recording.
    pub fn stats(&self) -> Stats {
        self.recordings.stats
    }

    /// Of the last recording to finish.
    pub fn timings(&self) -> &[Timing] {
        &self.recordings.timings
    }
}
