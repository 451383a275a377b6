//! The open batch, which instances are added to, and the commands that end it.

use std::hint::cold_path;

use super::{Dirty, Recorder};
use crate::canvas::uniforms::Uniforms;
use crate::list::{Batch, BatchState, Command, Geometry};
use crate::shader::abi::{Flags, Instance};

#[derive(Clone, Copy)]
pub(super) struct OpenBatch {
    /// Indexes the list's states.
    pub state: u32,
    first_instance: u32,
    grid: u32,
}

impl Recorder {
    /// Whether a shape with these flags can join the open batch as things stand.
    #[inline(always)]
    pub fn is_ready_for(&self, shape_flags: Flags) -> bool {
        self.dirty.is_empty() && self.seen.contains(shape_flags)
    }

    /// Adds an instance, under the current record, to a batch that is ready for it.
    #[inline(always)]
    pub fn add_instance(&mut self, mapped: &mut [Instance], instance: Instance) {
        if self.list.push_sprite(mapped, Instance { record: self.record.slot, ..instance }) {
            cold_path();
            self.spill(mapped);
        }
    }

    #[inline(never)]
    fn spill(&mut self, mapped: &mut [Instance]) {
        let first = self.open.map_or(u32::MAX, |open| open.first_instance);
        self.list.spill(mapped, first, self.seen, self.sorter.is_active());
    }

    pub fn grid(&self) -> u32 {
        self.grid
    }

    /// Leaves a batch open that suits the settings: the same one, if it still does.
    #[inline]
    pub(super) fn sync_batch(&mut self, uniforms: &Uniforms) {
        if self.sorter.separates(self.state.depth) {
            let open = self.open.filter(|_| !self.dirty.contains(Dirty::BATCH_STATE));
            self.close_batch_at_depth();
            if let Some(OpenBatch { state, .. }) = open {
                return self.open_batch(state);
            }
        }
        if self.dirty.contains(Dirty::BATCH_STATE) {
            let state = self.list.intern_state(&self.batch_state(uniforms));
            if self.open.is_none_or(|open| (open.state, open.grid) != (state, self.grid)) {
                self.close_batch();
                self.open_batch(state);
            }
        }
    }

    #[inline(always)]
    pub(super) fn batch_state(&self, uniforms: &Uniforms) -> BatchState {
        let (target, size) = self.target.unwrap_or_default();
        let state = self.state.batch_state(uniforms.program(), target, size);
        let verbatim = state.verbatim | self.premultiplied_reads;
        BatchState { rigid: uniforms.is_rigid(), verbatim, storage: uniforms.storage(), ..state }
    }

    fn open_batch(&mut self, state: u32) {
        self.open = Some(OpenBatch { state, first_instance: self.list.begin_sprites(), grid: self.grid });
        self.seen = Flags::empty();
    }

    pub(super) fn close_batch(&mut self) {
        self.dirty |= Dirty::BATCH_STATE;
        let Some(OpenBatch { state, first_instance: first, grid }) = self.open.take() else { return };
        let (mapped, count) = self.list.end_sprites(first, self.seen, self.sorter.is_active());
        // A batch that has filled the mapped buffer goes on in the list, and so becomes two.
        if !mapped.is_empty() {
            let (first, count) = (mapped.start, mapped.end - mapped.start);
            self.push_batch(state, self.seen, Geometry::Sprites { first, count, grid, spilled: true });
        }
        if count > 0 {
            self.push_batch(state, self.seen, Geometry::Sprites { first, count, grid, spilled: false });
        }
    }

    /// Ends the open batch, so that in a sort later commands can take the current depth.
    #[inline]
    pub(super) fn close_batch_at_depth(&mut self) {
        self.close_batch();
        self.sorter.move_to(&self.list, self.state.depth);
    }

    #[inline(always)]
    pub(super) fn push_batch(&mut self, state: u32, seen: Flags, geometry: Geometry) {
        let batch = Batch { state, heap: 0, seen, geometry };
        self.note_batch(&batch);
        self.list.push(Command::Draw(batch));
    }

    /// Appends a command after the open batch.
    pub(super) fn push_command(&mut self, command: Command) {
        self.close_batch();
        self.list.push(command);
    }
}
