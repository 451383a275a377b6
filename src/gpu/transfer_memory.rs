//! The memory of large uploads and downloads, which is kept for the next of the same size, as the frames of a video are.

use std::ops::RangeInclusive;

use ash::vk::BufferUsageFlags as Usage;
use gpu_allocator::MemoryLocation;
use rustc_hash::FxHashSet;

use super::device::Buffer;
use super::resources::Resources;
use crate::Result;
use crate::types::{BufferId, RecycledBytes, Recycler};

/// Less is cheap to allocate, and more is too much to keep.
pub(super) const LARGE: RangeInclusive<usize> = 1 << 20..=160 << 20;
/// For how many recordings memory is kept unused.
const PATIENCE: u32 = 16;

#[derive(Default)]
pub(super) struct TransferMemory {
    in_use: FxHashSet<BufferId>,
    /// Each with the recordings since it was used.
    spare: Vec<(Buffer, u32)>,
    copies: Option<(Recycler, u32)>,
}

impl TransferMemory {
    /// A buffer in cached host memory, for one transfer in either direction.
    pub fn buffer(&mut self, resources: &mut Resources, name: &str, size: usize) -> Result<BufferId> {
        let buffer = match self.spare.iter().rposition(|(buffer, _)| buffer.size() == size) {
            Some(index) => self.spare.remove(index).0,
            None => {
                // Sizes that never repeat must not pile up.
                self.spare.retain(|_| !LARGE.contains(&size));
                let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
                Buffer::new(&resources.device, name, size, usage, MemoryLocation::GpuToCpu)?
            }
        };
        let id = resources.add_buffer(buffer);
        self.in_use.extend(LARGE.contains(&size).then_some(id));
        Ok(id)
    }

    /// Takes a buffer that no recording uses any more out of `resources`, if it is one to keep.
    pub fn reclaim(&mut self, resources: &mut Resources, id: BufferId) {
        if self.in_use.remove(&id) {
            self.spare.extend(resources.take_buffer(id).map(|buffer| (buffer, 0)));
        }
    }

    pub fn copy_of(&mut self, bytes: &[u8]) -> Result<RecycledBytes> {
        if !LARGE.contains(&bytes.len()) {
            return Recycler::default().copy_of(bytes);
        }
        let (recycler, idle) = self.copies.get_or_insert_default();
        *idle = 0;
        recycler.copy_of(bytes)
    }

    /// Counts a recording, and frees what has long been unused.
    pub fn age(&mut self) {
        let is_old = |idle: &mut u32| {
            *idle += 1;
            *idle > PATIENCE
        };
        self.spare.retain_mut(|(_, idle)| !is_old(idle));
        self.copies.take_if(|(_, idle)| is_old(idle));
    }

    pub fn free_spare(&mut self) {
        (self.spare, self.copies) = Default::default();
    }

    pub fn spare_bytes(&self) -> u64 {
        self.spare.iter().map(|(buffer, _)| buffer.size() as u64).sum()
    }
}
