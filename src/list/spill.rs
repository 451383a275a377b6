//! Sends long batches straight to the GPU while they are being drawn.
//!
//! Megabytes of instances would otherwise be written to memory, read back and written again, which costs
//! more than all the rest of drawing a sprite. Instead a batch that grows long moves to a mapped buffer, which
//! the renderer sizes from earlier frames, and goes on there. Short batches stay in the list, where sorting
//! and regrouping can read them.

use std::ops::Range;

use super::UNLISTED;
use crate::canvas::DrawList;
use crate::shader::abi::Instance;

/// A batch spills at this length.
pub(crate) const LONG_BATCH: usize = 256;
/// Past the end of any buffer, so that one bounds check finds out whether there is a spill and whether it has room.
const NOWHERE: usize = usize::MAX;

pub(crate) struct Spill {
    /// The length of the list's instances at which the open batch is long.
    pub at: usize,
    /// Where in the mapped buffer the open batch goes on; [`NOWHERE`] unless it has spilled.
    pub next: usize,
    /// How much of the mapped buffer closed batches have taken.
    used: usize,
    /// How many instances of this list's long batches could have gone there.
    wanted: usize,
    /// Binding textures means reading instances back, which is very slow from mapped memory.
    needs_binding: bool,
}

impl Default for Spill {
    fn default() -> Self {
        Self { at: NOWHERE, next: NOWHERE, used: 0, wanted: 0, needs_binding: false }
    }
}

impl DrawList {
    /// Moves the open batch to the mapped buffer, if it can be drawn from there.
    #[inline(never)]
    pub(crate) fn spill(&mut self, mapped: &mut [Instance]) {
        self.spill.at = NOWHERE;
        let batch = self.open.and_then(|open| self.instances.get(open.first as usize..)).unwrap_or_default();
        let end = self.spill.used + batch.len();
        if let Some(room) = mapped.get_mut(self.spill.used..end)
            && !self.seen.contains(UNLISTED)
            && !self.sorter.is_active()
        {
            room.copy_from_slice(batch);
            self.instances.truncate(self.instances.len() - room.len());
            self.spill.next = end;
        }
    }

    /// Ends the spill of a batch that has `rest` more instances in the list, and says what was spilled.
    #[inline]
    pub(crate) fn close_spill(&mut self, rest: u32) -> Range<u32> {
        let (first, end) = (self.spill.used, self.spilled());
        (self.spill.used, self.spill.next) = (end, NOWHERE);
        let length = end - first + rest as usize;
        if length >= LONG_BATCH && !self.sorter.is_active() {
            self.spill.wanted += length;
            self.spill.needs_binding |= self.seen.contains(UNLISTED);
        }
        first as u32..end as u32
    }

    /// How many instances a mapped buffer should hold for a list like this one; `None` if it should have none.
    pub(crate) fn spill_wanted(&self) -> Option<usize> {
        (!self.spill.needs_binding).then_some(self.spill.wanted)
    }

    #[inline]
    pub(crate) fn spilled(&self) -> usize {
        if self.spill.next == NOWHERE { self.spill.used } else { self.spill.next }
    }
}
