//! The open batch, which instances are added to, and the commands that end it.

use std::hint::cold_path;

use super::{Dirty, Recorder};
use crate::canvas::uniforms::Uniforms;
use crate::list::{Batch, BatchState, Command, Geometry, Look, ONE_CELL, Scissor, is_small};
use crate::shader::abi::{Flags, Instance};
use crate::types::{Blend, PixelRect};

#[derive(Clone, Copy)]
pub(super) struct OpenBatch {
    /// Indexes the list's states.
    state: u32,
    first_instance: u32,
    /// That of its last sprites.
    grid: u32,
    /// The pixels that may change where there is no scissor; `None` unless sprites of another look can join it.
    mixable_area: Option<Scissor>,
    /// Whether some have.
    is_mixed: bool,
    /// If so, a bit for each of [`Blend::AS_DATA`] that they have had.
    blends: u8,
}

impl OpenBatch {
    /// Of the batch as a whole.
    fn grid(&self) -> u32 {
        if self.is_mixed && is_small(self.grid) { ONE_CELL } else { self.grid }
    }
}

#[inline(always)]
fn blend_bit(look: Look) -> u8 {
    look.blend().map_or(0, |place| 1 << place)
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
            if start > first {
                self.push_mixed(open, start - first);
            }
            let state = self.list.states[open.state as usize].with_look(self.look);
            let state = self.list.intern_state(&state);
            self.open = Some(OpenBatch {
                state,
                first_instance: start,
                is_mixed: false,
                blends: blend_bit(self.look),
                ..open
            });
        }
        let first = self.open.map_or(u32::MAX, |open| open.first_instance);
        self.list.spill(mapped, first, self.seen, in_sort);
    }

    #[inline]
    pub(super) fn is_open_and_empty(&self) -> bool {
        self.open.is_some_and(|open| open.first_instance as usize == self.list.instances.len())
            && self.list.run_start().is_some()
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
        if self.dirty.contains(Dirty::BATCH_STATE) {
            self.sync_state(uniforms);
        } else if self.dirty.contains(Dirty::LOOK) && !self.mix_in(uniforms) {
            self.reopen_batch(uniforms);
        }
    }

    #[inline(never)]
    fn sync_state(&mut self, uniforms: &Uniforms) {
        let open = self.open.filter(|open| open.mixable_area.is_some());
        let is_alike = open.is_some_and(|open| {
            self.list.states[open.state as usize].mixed() == self.batch_state(uniforms).mixed()
        });
        if !(is_alike && self.mix_in(uniforms)) {
            self.reopen_batch(uniforms);
        }
    }

    /// Has the open batch, whose state suits the settings in all but their look, go on with that. False if it cannot.
    #[inline(always)]
    fn mix_in(&mut self, uniforms: &Uniforms) -> bool {
        let Some((open, program)) = self.open.as_mut().zip(uniforms.mixing_bits()) else { return false };
        let Some(area) = open.mixable_area else { return false };
        let scissor = self
            .state
            .scissor
            .map_or(area, |rect| Scissor::new(area.rect().intersection(rect).unwrap_or_default()));
        let look = Look::new(program, self.state.blend, self.grid, scissor);
        let has_blend = match look.blend() {
            Some(_) => self.look.blend().is_some(),
            None => self.list.states[open.state as usize].blend == self.state.blend,
        };
        if !has_blend || self.grid != open.grid && !(is_small(self.grid) && is_small(open.grid)) {
            return false;
        }
        if look == self.look {
            return true;
        }
        // A long run has become a batch of its own, so that it could spill.
        if self.list.run_start().is_none() && !self.sorter.is_active() {
            return false;
        }
        if !std::mem::replace(&mut open.is_mixed, true) {
            cold_path();
            open.state = self.list.intern_state(&self.list.states[open.state as usize].mixed());
        }
        self.list.begin_sprites();
        (open.grid, open.blends, self.look) = (self.grid, open.blends | blend_bit(look), look);
        true
    }

    #[inline(never)]
    fn reopen_batch(&mut self, uniforms: &Uniforms) {
        let (state, grid, program) = (self.batch_state(uniforms), self.grid, uniforms.mixing_bits());
        let look = Look::new(program.unwrap_or(0), state.blend, grid, Scissor::new(state.clip));
        // Under other blend modes, and in some post passes, how textures are read depends on the shader.
        let can_mix = program.is_some()
            && (state.blend.manages_alpha() || state.blend.multiplies_by_alpha())
            && !self.premultiplied_reads;
        // A sort puts sprites beside others than they were drawn beside. As mixed batches, they join whatever their looks.
        let is_mixed = can_mix && self.sorter.is_active();
        let index = self.list.intern_state(&if is_mixed { state.mixed() } else { state });
        if self.open.is_none_or(|open| (open.state, open.grid) != (index, grid)) {
            self.close_batch();
            let area = PixelRect::of_size(self.target.unwrap_or_default().1).intersection(state.viewport);
            let mixable_area = can_mix.then(|| Scissor::new(area.unwrap_or_default()));
            let (first_instance, blends) = (self.list.begin_sprites(), blend_bit(look));
            self.open =
                Some(OpenBatch { state: index, first_instance, grid, mixable_area, is_mixed, blends });
            (self.seen, self.last_mesh) = (Flags::empty(), None);
        }
        self.look = look;
    }

    #[inline(always)]
    pub(super) fn batch_state(&self, uniforms: &Uniforms) -> BatchState {
        let (target, size) = self.target.unwrap_or_default();
        let state = self.state.batch_state(uniforms.program(), target, size);
        let verbatim = state.verbatim | self.premultiplied_reads;
        let (rigid, has_style) = (uniforms.is_rigid(), uniforms.has_style());
        BatchState { rigid, has_style, verbatim, storage: uniforms.storage(), ..state }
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
        if count > 0 && is_mixed {
            self.push_mixed(open, count);
        } else if count > 0 {
            self.push_batch(state, self.seen, Geometry::Sprites { first, count, grid, spilled: false });
        }
    }

    fn push_mixed(&mut self, open: OpenBatch, count: u32) {
        let OpenBatch { state, first_instance: first, blends, .. } = open;
        let BatchState { blend, raster, .. } = self.list.states[state as usize];
        // From `ERASE` back, since light that is added matters only once a surface has stopped being opaque.
        let used = Blend::AS_DATA.into_iter().enumerate().rev().filter(|(place, _)| blends >> place & 1 == 1);
        for blend in used.map(|(_, blend)| blend).chain((blends == 0).then_some(blend)) {
            self.note_blend(blend, raster.colour_mask, self.seen);
        }
        let geometry = Geometry::Sprites { first, count, grid: open.grid(), spilled: false };
        self.list.push(Command::Draw(Batch { state, heap: 0, seen: self.seen, geometry }));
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
