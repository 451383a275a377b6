//! Sends long batches straight to the GPU while they are being drawn.
//!
//! Megabytes of instances would otherwise be written to memory, read back and written again, which costs
//! more than all the rest of drawing a sprite. Instead a batch that grows long moves to a mapped buffer, which
//! the renderer sizes from earlier frames, and goes on there. Short batches stay in the list, where sorting
//! and regrouping can read them. Large streams of vertices go to the same buffer.

use std::ops::Range;

use super::CommandList;
use super::command_list::MAX_VERTEX_BYTES;
use crate::shader::abi::{Flags, Instance};
use crate::types::{DataSource, with_defaults};

/// A batch spills at this length.
pub(super) const LONG_BATCH: usize = 256;
/// Vertices of this many bytes spill.
pub(crate) const LONG_STREAM: usize = 64 << 10;
/// Past the end of any buffer, so that one bounds check finds out whether there is a spill and whether it has room.
const NOWHERE: usize = usize::MAX;

with_defaults! {
    pub(super) struct Spill {
        /// The length of the list's instances at which the open batch is long.
        long_at: usize = NOWHERE,
        /// Where in the mapped buffer the open batch goes on; [`NOWHERE`] unless it has spilled.
        next: usize = NOWHERE,
        /// How much of the mapped buffer closed batches have taken.
        used: usize = 0,
        /// How much of that is vertices.
        vertices: usize = 0,
        /// How many instances of this list's long batches could have gone there.
        wanted: usize = 0,
        /// A long batch has a texture outside the table. Replay must then read its instances to bind their textures,
        /// which is very slow from mapped memory.
        needs_binding: bool = false,
    }
}

impl CommandList {
    /// Starts a batch of sprites, or a run of them in a mixed one, and gives the index of its first instance.
    #[inline]
    pub fn begin_sprites(&mut self) -> u32 {
        self.spill.long_at = self.instances.len() + LONG_BATCH;
        self.instances.len() as u32
    }

    /// Where the open batch's last run starts; `None` once that is long.
    #[inline]
    pub fn run_start(&self) -> Option<u32> {
        (self.spill.long_at != NOWHERE).then(|| (self.spill.long_at - LONG_BATCH) as u32)
    }

    /// Adds an instance to the open batch. True if that has just become long, and [`Self::spill`] is due.
    #[inline(always)]
    pub fn push_sprite(&mut self, mapped: &mut [Instance], instance: Instance) -> bool {
        if let Some(place) = mapped.get_mut(self.spill.next) {
            self.spill.next += 1;
            *place = instance;
            return false;
        }
        self.push_instance(instance);
        self.instances.len() >= self.spill.long_at
    }

    /// Like [`Self::push_sprite`], but it does nothing and gives false rather than grow the list or make a spill due.
    #[inline(always)]
    pub fn push_sprite_if_room(&mut self, mapped: &mut [Instance], instance: Instance) -> bool {
        if let Some(place) = mapped.get_mut(self.spill.next) {
            self.spill.next += 1;
            *place = instance;
            return true;
        }
        let length = self.instances.len();
        let has_room = length != self.instances.capacity() && length + 1 < self.spill.long_at;
        if has_room {
            self.instances.push(instance);
        }
        has_room
    }

    /// Moves the open batch, which starts at `first`, to the mapped buffer if it can be drawn from there.
    pub fn spill(&mut self, mapped: &mut [Instance], first: u32, seen: Flags, in_sort: bool) {
        self.spill.long_at = NOWHERE;
        let batch = self.instances.get(first as usize..).unwrap_or_default();
        let end = self.spill.used + batch.len();
        if let Some(room) = mapped.get_mut(self.spill.used..end)
            && !seen.contains(Flags::OUTSIDE_TABLE)
            && !in_sort
        {
            room.copy_from_slice(batch);
            self.instances.truncate(self.instances.len() - room.len());
            self.spill.next = end;
        }
    }

    /// Ends the batch that starts at `first`. Gives its part of the mapped buffer, and how much of it is in the list.
    #[inline]
    pub fn end_sprites(&mut self, first: u32, seen: Flags, can_spill: bool) -> (Range<u32>, u32) {
        let (start, end) = (self.spill.used, self.spilled());
        (self.spill.used, self.spill.next) = (end, NOWHERE);
        let rest = (self.instances.len() as u32).saturating_sub(first);
        let length = end - start + rest as usize;
        if length >= LONG_BATCH && can_spill {
            self.spill.wanted += length;
            self.spill.needs_binding |= seen.contains(Flags::OUTSIDE_TABLE);
        }
        (start as u32..end as u32, rest)
    }

    /// Like [`Self::store_vertices`], but into the mapped buffer if that has room. No batch may be open.
    pub fn spill_vertices(&mut self, mapped: &mut [Instance], bytes: &[u8]) -> DataSource {
        let (first, count) = (self.spill.used, bytes.len().div_ceil(size_of::<Instance>()));
        let fits = self.vertices.len() + self.spilled_vertex_bytes() + bytes.len() <= MAX_VERTEX_BYTES;
        self.spill.wanted += if fits { count } else { 0 };
        let Some(room) = mapped.get_mut(first..first + count).filter(|_| fits) else {
            return DataSource::List(self.store_vertices(bytes));
        };
        bytemuck::cast_slice_mut(room)[..bytes.len()].copy_from_slice(bytes);
        self.spill.used += count;
        self.spill.vertices += count;
        DataSource::Spilled((first * size_of::<Instance>()) as u32)
    }

    pub(super) fn spilled_vertex_bytes(&self) -> usize {
        self.spill.vertices * size_of::<Instance>()
    }

    /// How many instances a mapped buffer should hold for a list like this one; `None` if it should have none.
    pub fn spill_wanted(&self) -> Option<usize> {
        (!self.spill.needs_binding).then_some(self.spill.wanted)
    }

    /// How much of the mapped buffer is filled, in instances.
    #[inline]
    pub fn spilled(&self) -> usize {
        if self.spill.next == NOWHERE { self.spill.used } else { self.spill.next }
    }
}
