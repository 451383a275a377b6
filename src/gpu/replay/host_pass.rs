//! Draws inside a host's open pass.
//!
//! They are held back until the host has opened it, and so run after everything else in their recording. That is
//! only right if nothing that they read changes later in the list, so planning refuses such changes.

use super::{Destination, Encoder, Operation, PlannedBatch, Planner};
use crate::Error;
use crate::gpu::resources::Transfer;
use crate::list::{BatchState, Clear, Command};
use crate::types::BufferId;

impl Destination {
    pub(super) fn holds_back(&self, state: &BatchState) -> bool {
        matches!(*self, Self::OpenPass(output) if state.target.textures() == [output])
    }
}

impl Planner<'_> {
    /// A buffer is about to be written. Its held-back draws would read the new bytes, and a layer's with the old palette.
    pub(super) fn drop_held_back_draws_of(&mut self, buffer: BufferId) {
        let reads_it = |operation: &mut _| matches!(operation, Operation::Batch(batch) if batch.reads(self.list, buffer));
        if self.replay.held_back.extract_if(.., reads_it).count() > 0 {
            let cure = "a buffer, layer or tilemap changes after being drawn in the host's pass, which runs last; edit it first";
            self.refusal.get_or_insert_with(|| Error::Invalid(cure.into()));
        }
    }

    /// Checks the operations from `first_new` on against the held-back draws among the first `commands` of the list.
    pub(super) fn check_held_back_reads(&mut self, first_new: usize, commands: usize) {
        if self.replay.held_back.is_empty() || self.replay.operations.len() == first_new {
            return;
        }
        let first = std::mem::replace(&mut self.scratch.commands_gathered, commands);
        for command in &self.list.commands[first..commands] {
            if let Command::Draw(batch) = command
                && self.replay.destination.holds_back(self.state(batch.state))
            {
                for slots in self.slots_of_instances(batch) {
                    let textures = self.textures_of(self.interface_at(batch, slots), slots);
                    self.scratch.held_back_reads.extend(textures.iter().map(|(id, _)| id));
                }
            }
        }
        let mut written = self.replay.operations[first_new..].iter().flat_map(|operation| {
            let (colours, depth) = match *operation {
                Operation::Batch(PlannedBatch { state, .. }) => {
                    let BatchState { target, raster, .. } = self.state(state);
                    (target.textures(), target.depth().filter(|_| raster.writes_depth()))
                }
                Operation::Clear(Clear { state, depth, .. }) => {
                    let target = &self.state(state).target;
                    (target.textures(), depth.and(target.depth()))
                }
                Operation::Transfer(index)
                    if let Transfer::Upload { texture, .. } = &self.transfers[index].1 =>
                {
                    (std::slice::from_ref(texture), None)
                }
                _ => (&[][..], None),
            };
            colours.iter().copied().chain(depth)
        });
        if let Some(id) = written.find(|id| self.scratch.held_back_reads.contains(id)) {
            let name = &self.resources.texture(id).name;
            let why = "changes after being drawn in the host's pass, which runs last; use a second surface";
            self.refusal.get_or_insert_with(|| Error::Invalid(format!("`{name}` {why}")));
        }
    }
}

impl Encoder<'_> {
    /// Records the held-back operations in the pass that the host now has open.
    pub(super) fn encode_held_back(mut self) {
        for operation in &self.replay.held_back {
            match operation {
                Operation::Batch(batch) => self.execute(batch),
                Operation::Clear(clear) => self.clear(clear),
                Operation::Transfer(_) | Operation::Mipmaps(_) | Operation::Timestamp(_) => {}
            }
        }
    }
}
