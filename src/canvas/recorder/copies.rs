//! Joins draws in a row of one frozen mesh, which then differ only in their records, into one instanced draw.

use super::Recorder;
use crate::assets::{Mesh, Sprite};
use crate::canvas::Canvas;
use crate::list::{Batch, Command, Geometry, Look};
use crate::shader::abi::Flags;

/// The draw that is the list's last command.
#[derive(Clone, Copy)]
pub(super) struct LastMesh {
    drawn: (Mesh, Option<Sprite>),
    look: Look,
    record_flags: Flags,
    depth: f32,
}

impl Canvas<'_> {
    /// Notes that the last command draws one instance of this mesh with this texture, under the current settings.
    pub(in crate::canvas) fn allow_copies(&mut self, drawn: (Mesh, Option<Sprite>)) {
        // This opens a batch of sprites, and whatever would end that forgets the mesh.
        if self.sync() && self.list.uniforms.has_style() && !self.list.recorder.has_tunings() {
            let Recorder { look, record, state, last_mesh, .. } = &mut self.list.recorder;
            *last_mesh =
                Some(LastMesh { drawn, look: *look, record_flags: record.flags, depth: state.depth });
        }
    }

    /// Draws it as one more copy in the last command. False, with nothing drawn, if it cannot be.
    #[inline]
    pub(in crate::canvas) fn draw_copy(&mut self, drawn: (Mesh, Option<Sprite>)) -> bool {
        if self.list.recorder.last_mesh.is_none_or(|last| last.drawn != drawn) || !self.sync() {
            return false;
        }
        let recorder = &mut self.list.recorder;
        let is_alike = |last: &LastMesh| {
            (last.look, last.record_flags) == (recorder.look, recorder.record.flags)
                && !(recorder.sorter.follows_depth() && last.depth != recorder.state.depth)
        };
        if !(recorder.last_mesh.as_ref().is_some_and(is_alike) && recorder.is_open_and_empty()) {
            return false;
        }
        let (list, new) = (&mut recorder.list, recorder.record.slot);
        let Some(&Command::Draw(Batch {
            geometry: Geometry::Mesh { record, copies, mut records, .. }, ..
        })) = list.commands.last()
        else {
            return false;
        };
        // Past a limit, the heap no longer has what slots name.
        if list.has_overflowed() {
            return false;
        }
        // A draw call has one set of textures. The first two words of each are its image and its flags.
        let bound = |record: u32, slot: u32| &list.heap[(record + slot) as usize][..2];
        let samplers = || self.assets.shaders[self.list.uniforms.shader()].interface().samplers.iter();
        if self.list.uniforms.has_samplers()
            && samplers()
                .filter_map(|sampler| sampler.slot)
                .any(|slot| bound(record, slot) != bound(new, slot))
        {
            return false;
        }

        // The table of records moves to one of twice the size whenever it is full.
        if copies == 1 {
            records = list.store_slots(&[[record, 0, 0, 0]]);
        } else if copies >= 4 && copies.is_power_of_two() {
            let (start, slots) = (records as usize, copies as usize / 4);
            records = list.reserve_slots(2 * slots);
            if list.has_overflowed() {
                return true;
            }
            list.heap.extend_from_within(start..start + slots);
            list.heap.resize(records as usize + 2 * slots, [0; 4]);
        }
        list.heap[records as usize..].as_flattened_mut()[copies as usize] = new;
        if let Some(Command::Draw(Batch {
            geometry: Geometry::Mesh { copies, records: table, .. }, ..
        })) = list.commands.last_mut()
        {
            (*copies, *table) = (*copies + 1, records);
        }
        true
    }
}
