//! The half of a replay that can fail: it merges the list's commands with the transfers, and has each batch planned.

use std::collections::VecDeque;

use ash::vk;
use rustc_hash::FxHashSet;

use super::executors::LastPipeline;
use super::{Destination, Operation, Replay};
use crate::gpu::resources::{PendingWork, Pipelines, Resources, Transfer, TransferOrder};
use crate::gpu::stats::Stats;
use crate::list::{Batch, BatchState, Clear, Command, CommandList};
use crate::shader::abi::{Instance, Slot};
use crate::types::{Shrinker, TextureId};
use crate::{Error, Result};

/// Memory that planning reuses.
#[derive(Default)]
pub(super) struct PlanScratch {
    /// The uniform blocks of one recording, end to end.
    pub uniform_blocks: Vec<Slot>,
    /// Gives back what `uniform_blocks` no longer needs.
    shrinker: Shrinker,
    /// The commands of the drawn transfers that are still to be planned.
    pub transfer_commands: VecDeque<Command>,
    /// For each of the list's states. It spares most batches a key and its hash.
    pub last_pipelines: Vec<Option<LastPipeline>>,
    /// The images that a batch of sprites from a buffer has been drawn for so far.
    pub pages: FxHashSet<u32>,
    /// The textures that the held-back draws sample. They are gathered only once some other operation follows.
    pub held_back_reads: FxHashSet<TextureId>,
    /// How many of the list's commands that covers.
    pub commands_gathered: usize,
}

pub(super) struct Planner<'a> {
    pub resources: &'a Resources,
    pub pipelines: &'a mut Pipelines,
    pub replay: &'a mut Replay,
    pub scratch: &'a mut PlanScratch,
    pub list: &'a CommandList,
    /// Sorted.
    pub transfers: &'a [(TransferOrder, Transfer)],
    /// The list's spilled instances. Reading them is slow.
    pub mapped: &'a [Instance],
    pub stats: Stats,
    /// The first reason for leaving a batch out.
    pub refusal: Option<Error>,
}

impl<'a> Planner<'a> {
    /// Gives the counts of what it planned, and the first refusal.
    pub fn plan(mut self) -> Result<(Stats, Option<Error>)> {
        let (list, scratch) = (self.list, &mut *self.scratch);
        scratch.shrinker.clear(&mut scratch.uniform_blocks);
        scratch.last_pipelines.clear();
        scratch.last_pipelines.resize(list.states.len(), None);
        scratch.held_back_reads.clear();
        scratch.commands_gathered = 0;

        let mut next_transfer = 0;
        let mut previous: Option<&Batch> = None;
        let mut pipelines_at_start = Some(self.pipelines.created());
        // Where the last run that the painter was offered ends, and whether it took that.
        let (mut offered, mut is_painted) = (0, false);
        for (index, command) in list.commands.iter().enumerate() {
            let first_new = self.replay.operations.len();
            self.add_transfers(&mut next_transfer, index)?;
            if self.resources.painter.is_none() {
                self.stats.unpainted.off += u32::from(matches!(command, Command::Draw(_)));
            } else if index == offered {
                let end = self
                    .transfers
                    .get(next_transfer)
                    .map_or(usize::MAX, |(order, _)| order.commands_before());
                let (length, taken) =
                    self.offer_to_painter(&list.commands[index..end.min(list.commands.len())])?;
                (offered, is_painted) = (index + length, taken);
            }
            if !is_painted
                && self.add_command(command)?
                && let Command::Draw(batch) = command
                && let Some(previous) = previous.replace(batch)
            {
                self.stats.breaks.count(&list.states, previous, batch);
            }
            self.check_held_back_reads(first_new, index);
            if pipelines_at_start.take_if(|count| *count != self.pipelines.created()).is_some() {
                self.make_pipelines_ahead(&list.commands[index + 1..]);
            }
        }
        let first_new = self.replay.operations.len();
        self.add_transfers(&mut next_transfer, usize::MAX)?;
        self.check_held_back_reads(first_new, list.commands.len());
        Ok((self.stats, self.refusal))
    }

    /// Says whether it was kept, rather than left out.
    #[inline(always)]
    fn add_command(&mut self, command: &Command) -> Result<bool> {
        match *command {
            Command::Draw(ref batch) if self.is_drawn(batch.state) => match self.add_batch(batch) {
                // These are faults of the one batch, so the rest of the frame is still drawn.
                Err(
                    error @ (Error::Shader(_)
                    | Error::MissingAttribute { .. }
                    | Error::Unsupported(_)
                    | Error::Invalid(_)),
                ) => {
                    self.refusal.get_or_insert(error);
                    return Ok(false);
                }
                result => result?,
            },
            Command::Clear(clear) if self.is_drawn(clear.state) => {
                self.push(clear.state, Operation::Clear(clear))
            }
            Command::Draw(_) | Command::Clear(_) => return Ok(false),
            Command::Mipmaps(texture) => self.replay.operations.push(Operation::Mipmaps(texture)),
            Command::BeginTimer(name) => {
                let query = self.replay.timers.begin(&self.list.timer_names[name]);
                self.replay.operations.push(Operation::Timestamp(query));
            }
            Command::EndTimer => {
                self.replay.operations.extend(self.replay.timers.end().map(Operation::Timestamp))
            }
        }
        Ok(true)
    }

    /// Adds the transfers, from `next` on, that come before the command of this index.
    fn add_transfers(&mut self, next: &mut usize, index: usize) -> Result<()> {
        while let Some((order, transfer)) = self.transfers.get(*next)
            && order.commands_before() <= index
        {
            if let Transfer::Write { buffer, .. } = *transfer {
                self.drop_held_back_draws_of(buffer);
            }
            if let Transfer::Draws(draws) = transfer {
                for _ in 0..draws.command_count() {
                    let Some(command) = self.scratch.transfer_commands.pop_front() else { break };
                    self.add_command(&command)?;
                }
            } else {
                self.replay.operations.push(Operation::Transfer(*next));
            }
            *next += 1;
        }
        Ok(())
    }

    /// Adds an operation that writes the target of a state.
    pub fn push(&mut self, state: u32, operation: Operation) {
        let held_back = self.replay.destination.holds_back(self.state(state));
        if held_back { &mut self.replay.held_back } else { &mut self.replay.operations }.push(operation);
    }

    pub fn state(&self, index: u32) -> &'a BatchState {
        &self.list.states[index as usize]
    }

    pub fn is_drawn(&self, state: u32) -> bool {
        is_drawn(self.resources, self.replay.destination, self.state(state))
    }
}

/// False if nothing could show, or if the target is an output that this recording has no image or pass for.
fn is_drawn(resources: &Resources, destination: Destination, state: &BatchState) -> bool {
    let has_image = |&id: &_| resources.texture(id).image != vk::Image::null();
    state.clip.size.x > 0 && (state.target.textures().iter().all(has_image) || destination.holds_back(state))
}

/// Gives a depth buffer to each target on which the list is the first to test or clear depth or stencil.
pub(super) fn create_depth_buffers(
    resources: &mut Resources,
    pending: &mut PendingWork,
    list: &CommandList,
    destination: Destination,
) -> Result<()> {
    let uses_depth = |state: u32| list.states[state as usize].raster.needs_depth_buffer();
    for command in &list.commands {
        let state = match *command {
            Command::Draw(Batch { state, .. }) if uses_depth(state) => state,
            Command::Clear(Clear { state, colour: None, .. }) => state,
            _ => continue,
        };
        let state = &list.states[state as usize];
        if is_drawn(resources, destination, state) && !destination.holds_back(state) {
            resources.provide_depth(&state.target, pending)?;
        }
    }
    Ok(())
}
