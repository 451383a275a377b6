//! Sends long batches straight to the GPU while they are being drawn.
//!
//! Megabytes of instances would otherwise be written to memory, read back and written again, which costs
//! more than all the rest of drawing a sprite. Instead a long batch passes through a few cache lines of the
//! list, and from there to a mapped buffer that the renderer sizes from earlier frames. Short batches stay
//! in the list, where sorting and regrouping can read them.

use super::{Batch, Canvas, Command, DrawList, Geometry, Span, UNLISTED};
use crate::shader::abi::Instance;

/// A batch starts to spill at this length.
pub(super) const LONG_BATCH: usize = 256;
/// Then it moves this many at a time: few enough that the bus carries them while the next are being made.
const CHUNK: usize = 16;

#[derive(Default)]
pub(super) struct Spill {
    /// The length of the list's instances at which to spill next.
    pub at: usize,
    /// What has been spilled of the open batch.
    pub open: u32,
    /// How much of the mapped buffer is taken, and its length.
    used: u32,
    pub room: u32,
    /// How many instances of this list's long batches could have gone there.
    wanted: u32,
    /// Binding textures means reading instances back, which is very slow from mapped memory.
    needs_binding: bool,
}

impl Canvas<'_> {
    #[inline(never)]
    pub(super) fn spill(&mut self) {
        let list = &mut *self.list;
        let waiting =
            list.open.and_then(|open| list.instances.get(open.first as usize..)).unwrap_or_default();
        let start = (list.spill.used + list.spill.open) as usize;
        match self.mapped.get_mut(start..start + waiting.len()) {
            Some(room) if !list.seen.contains(UNLISTED) && !list.sorter.is_active() => {
                room.copy_from_slice(waiting);
                list.spill.open += room.len() as u32;
                list.instances.truncate(list.instances.len() - room.len());
                list.spill.at = list.instances.len() + CHUNK;
            }
            _ => list.spill.at = usize::MAX,
        }
    }
}

impl DrawList {
    /// Ends the spill of a batch that has `rest` more instances in the list. Says what was spilled, and
    /// whether there is room behind it for the rest.
    #[inline]
    pub(super) fn close_spill(&mut self, rest: u32) -> Option<(Span, bool)> {
        let spill = &mut self.spill;
        let spilled = Span { first: spill.used, count: std::mem::take(&mut spill.open) };
        if (spilled.count + rest) as usize >= LONG_BATCH && !self.sorter.is_active() {
            spill.wanted = spill.wanted.saturating_add(spilled.count + rest);
            spill.needs_binding |= self.seen.contains(UNLISTED);
        }
        (spilled.count > 0).then(|| {
            let fits = spill.used + spilled.count + rest <= spill.room;
            spill.used += spilled.count + if fits { rest } else { 0 };
            (spilled, fits)
        })
    }

    /// How many instances a mapped buffer should hold for a list like this one; `None` if it should have none.
    pub(crate) fn spill_wanted(&self) -> Option<usize> {
        (!self.spill.needs_binding).then_some(self.spill.wanted as usize)
    }

    pub(crate) fn spilled(&self) -> usize {
        (self.spill.used + self.spill.open) as usize
    }

    /// Copies the rest of each spilled batch behind its beginning, in a finished list.
    pub(crate) fn complete_spills(&self, mapped: &mut [Instance]) {
        for command in &self.commands {
            if let Command::Draw(Batch {
                geometry: Geometry::Sprites { first, count, spilled: Some(spilled), .. },
                ..
            }) = *command
            {
                let rest = &self.instances[first as usize..][..count as usize];
                mapped[(spilled.first + spilled.count) as usize..][..rest.len()].copy_from_slice(rest);
            }
        }
    }
}
