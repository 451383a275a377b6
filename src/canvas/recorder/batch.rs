//! The open batch, which instances are added to, and the commands that end it.

use std::hint::cold_path;

use super::{Dirty, Recorder};
use crate::canvas::uniforms::Uniforms;
use crate::list::{Batch, BatchState, Command, CommandList, DepthSorter, Geometry};
use crate::shader::abi::{Flags, Instance};

#[derive(Clone, Copy)]
pub(super) struct OpenBatch {
    /// Indexes the list's states.
    state: u32,
    first_instance: u32,
    grid: u32,
}

impl Recorder {
    /// Whether a shape with these flags can join the open batch as things stand.
    #[inline(always)]
    pub fn is_ready_for(&self, shape_flags: Flags) -> bool {
        self.dirty.is_empty() && self.seen.contains(shape_flags)
    }

    /// Readies the open batch for a shape with these flags.
    #[inline(always)]
    pub fn admit(&mut self, shape_flags: Flags) {
        // Tested first, so that each sprite does not wait for the last one's store.
        if !self.seen.contains(shape_flags) {
            cold_path();
            self.seen |= shape_flags;
        }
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

    /// Adds a batch of its own in the state of the open one. `geometry` is given the slot of its record.
    pub fn add_batch(
        &mut self,
        uniforms: &mut Uniforms,
        header_flags: Flags,
        shape_flags: Flags,
        geometry: impl FnOnce(&mut CommandList, u32) -> Geometry,
    ) {
        let Some(OpenBatch { state, .. }) = self.open else { return };
        self.close_batch();
        if !header_flags.is_empty() {
            uniforms.header().flags |= header_flags;
            self.record.slot = uniforms.store_record(&mut self.list);
            self.dirty |= Dirty::HEADER;
        }
        let geometry = geometry(&mut self.list, self.record.slot);
        self.push_batch(state, self.record.flags | header_flags | shape_flags, geometry);
    }

    pub fn grid(&self) -> u32 {
        self.grid
    }

    pub fn set_grid(&mut self, grid: u32) {
        self.grid = grid;
        self.dirty |= Dirty::BATCH_STATE;
    }

    /// Leaves a batch open that suits the settings: the same one, if it still does.
    #[inline]
    pub(super) fn sync_batch(&mut self, uniforms: &Uniforms) {
        if self.sorter.separates(self.state.depth) {
            let open = self.open.filter(|_| !self.dirty.contains(Dirty::BATCH_STATE));
            self.close_batch();
            self.sorter.move_to(&self.list, self.state.depth);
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

    #[inline]
    pub(super) fn batch_state(&self, uniforms: &Uniforms) -> BatchState {
        let (target, size) = self.target.unwrap_or_default();
        let state = self.state.batch_state(uniforms.program(), target, size);
        BatchState {
            rigid: uniforms.is_rigid(),
            verbatim: state.verbatim | self.premultiplied_reads,
            ..state
        }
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

    #[inline]
    fn push_batch(&mut self, state: u32, seen: Flags, geometry: Geometry) {
        let batch = Batch { state, heap: 0, seen, geometry };
        self.note_batch(&batch);
        self.list.push(Command::Draw(batch));
    }

    /// Appends a command after the open batch.
    pub(super) fn push_command(&mut self, command: Command) {
        self.close_batch();
        self.list.push(command);
    }

    pub fn begin_timer(&mut self, name: &str) {
        let name = self.list.intern_timer_name(name);
        self.push_command(Command::BeginTimer(name));
        self.open_timers += 1;
    }

    pub fn end_timer(&mut self) {
        self.open_timers -= 1;
        self.push_command(Command::EndTimer);
    }

    pub fn sorter(&self) -> &DepthSorter {
        &self.sorter
    }

    pub fn begin_sort(&mut self) {
        self.close_batch();
        self.sorter.begin(&self.list, self.state.depth);
    }

    pub fn end_sort(&mut self) {
        self.close_batch();
        self.sorter.end(&mut self.list);
    }
}
