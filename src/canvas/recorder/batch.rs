//! The open batch, which instances are added to, and the commands that end it.

use std::hint::cold_path;

use super::{Dirty, Recorder};
use crate::canvas::uniforms::Uniforms;
use crate::list::{Batch, BatchState, Command, Geometry, Look, ONE_CELL, is_small};
use crate::shader::abi::{Flags, Instance};
use crate::types::Blend;

#[derive(Clone, Copy)]
pub(super) struct OpenBatch {
    /// Indexes the list's states.
    state: u32,
    first_instance: u32,
    /// That of its last sprites, as is the blend mode.
    grid: u32,
    blend: Blend,
    /// Whether sprites of another look can join it, and whether some have.
    can_mix: bool,
    is_mixed: bool,
}

impl OpenBatch {
    /// Of the batch as a whole.
    fn grid(&self) -> u32 {
        if self.is_mixed && is_small(self.grid) { ONE_CELL } else { self.grid }
    }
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

    /// The last run has grown long. It becomes a batch of its own, and moves to the mapped buffer.
    #[inline(never)]
    fn spill(&mut self, mapped: &mut [Instance]) {
        let in_sort = self.sorter.is_active();
        if let Some(open @ OpenBatch { is_mixed: true, first_instance: first, .. }) =
            self.open.filter(|_| !in_sort)
            && let Some(start) = self.list.run_start()
        {
            let geometry = Geometry::Sprites {
                first,
                count: start.saturating_sub(first),
                grid: open.grid(),
                spilled: false,
            };
            if start > first {
                self.list.push(Command::Draw(Batch {
                    state: open.state,
                    heap: 0,
                    seen: self.seen,
                    geometry,
                }));
            }
            let state = self.list.states[open.state as usize].with_look(self.look);
            let state = self.list.intern_state(&state);
            self.open = Some(OpenBatch { state, first_instance: start, is_mixed: false, ..open });
        }
        let first = self.open.map_or(u32::MAX, |open| open.first_instance);
        self.list.spill(mapped, first, self.seen, in_sort);
    }

    pub fn grid(&self) -> u32 {
        self.grid
    }

    /// Leaves a batch open that suits the settings: the same one, if it still does.
    #[inline]
    pub(super) fn sync_batch(&mut self, uniforms: &Uniforms) {
        if self.sorter.separates(self.state.depth) {
            self.sorter.move_to(&self.list, self.open.map(|open| open.first_instance), self.state.depth);
        }
        if !self.dirty.intersects(Dirty::BATCH_STATE | Dirty::LOOK) {
            return;
        }
        let (blend, grid, program) = (self.state.blend, self.grid, uniforms.mixing_bits());
        let clip = self.state.clip(self.target.unwrap_or_default().1);
        let before = std::mem::replace(&mut self.look, Look::new(program.unwrap_or(0), blend, grid, clip));
        // Under other blend modes, and in some post passes, how textures are read depends on the shader.
        let can_mix = program.is_some()
            && (blend.manages_alpha() || blend.multiplies_by_alpha())
            && !self.premultiplied_reads;
        if let Some(open) = self.open.filter(|open| open.can_mix && can_mix)
            && (before.blend().and(self.look.blend()).is_some() || blend == open.blend)
            && (is_small(grid) && is_small(open.grid) || grid == open.grid)
            && (!self.dirty.contains(Dirty::BATCH_STATE) || self.has_state_of(open, uniforms))
        {
            if self.look == before {
                return;
            }
            if self.list.run_start().is_some() || self.sorter.is_active() {
                return self.begin_run(open);
            }
        }
        self.reopen_batch(uniforms, can_mix);
    }

    /// Whether the settings are those of the open batch, but for its look.
    fn has_state_of(&self, open: OpenBatch, uniforms: &Uniforms) -> bool {
        self.list.states[open.state as usize].mixed() == self.batch_state(uniforms).mixed()
    }

    /// Has the open batch go on with sprites of another look.
    #[inline]
    fn begin_run(&mut self, mut open: OpenBatch) {
        if self.list.begin_sprites() > open.first_instance && open.blend != self.state.blend {
            self.note_blend(open.blend, self.state.colour_mask, self.seen);
        }
        if !open.is_mixed {
            open.state = self.list.intern_state(&self.list.states[open.state as usize].mixed());
        }
        self.open = Some(OpenBatch { grid: self.grid, blend: self.state.blend, is_mixed: true, ..open });
    }

    #[inline(never)]
    fn reopen_batch(&mut self, uniforms: &Uniforms, can_mix: bool) {
        // A sort puts sprites beside others than they were drawn beside. As mixed batches, they join whatever their looks.
        let (state, is_mixed) = (self.batch_state(uniforms), can_mix && self.sorter.is_active());
        let state = self.list.intern_state(&if is_mixed { state.mixed() } else { state });
        let (grid, blend) = (self.grid, self.state.blend);
        if self.open.is_none_or(|open| (open.state, open.grid, open.blend) != (state, grid, blend)) {
            self.close_batch();
            self.open = Some(OpenBatch {
                state,
                first_instance: self.list.begin_sprites(),
                grid,
                blend,
                can_mix,
                is_mixed,
            });
            self.seen = Flags::empty();
        }
    }

    #[inline(always)]
    pub(super) fn batch_state(&self, uniforms: &Uniforms) -> BatchState {
        let (target, size) = self.target.unwrap_or_default();
        let state = self.state.batch_state(uniforms.program(), target, size);
        let verbatim = state.verbatim | self.premultiplied_reads;
        BatchState { rigid: uniforms.is_rigid(), verbatim, storage: uniforms.storage(), ..state }
    }

    /// Ends the open batch, which suits the settings, and gives the index of their state.
    #[inline]
    pub(super) fn take_state(&mut self, uniforms: &Uniforms) -> Option<u32> {
        let open = self.open?;
        self.close_batch();
        Some(if open.is_mixed { self.list.intern_state(&self.batch_state(uniforms)) } else { open.state })
    }

    pub(super) fn close_batch(&mut self) {
        self.dirty |= Dirty::BATCH_STATE;
        let Some(open @ OpenBatch { state, first_instance: first, is_mixed, .. }) = self.open.take() else {
            return;
        };
        let (mapped, count) = self.list.end_sprites(first, self.seen, !is_mixed && !self.sorter.is_active());
        let grid = open.grid();
        // A batch that has filled the mapped buffer goes on in the list, and so becomes two.
        if !mapped.is_empty() {
            let (first, count) = (mapped.start, mapped.end - mapped.start);
            self.push_batch(state, self.seen, Geometry::Sprites { first, count, grid, spilled: true });
        }
        let geometry = Geometry::Sprites { first, count, grid, spilled: false };
        if count > 0 && is_mixed {
            self.note_blend(open.blend, self.list.states[state as usize].raster.colour_mask, self.seen);
            self.list.push(Command::Draw(Batch { state, heap: 0, seen: self.seen, geometry }));
        } else if count > 0 {
            self.push_batch(state, self.seen, geometry);
        }
    }

    /// Ends the open batch, so that in a sort later commands can take the current depth.
    #[inline]
    pub(super) fn close_batch_at_depth(&mut self) {
        self.close_batch();
        self.sorter.move_to(&self.list, None, self.state.depth);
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
