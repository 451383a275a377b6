//! Buffers that callers fill or lend.

use ash::vk;

use super::Gpu;
use super::resources::AnyBuffer;
use crate::types::BufferId;

impl Gpu {
    /// Takes in a host's buffer, which releasing leaves alone. An id is only ever given to the GPU with ranges that have
    /// been checked against what the host promised of it.
    pub fn add_lent_buffer(&mut self, buffer: vk::Buffer) -> BufferId {
        self.resources.add_buffer(AnyBuffer::Lent(buffer))
    }

    /// Its handle, if it is a host's.
    pub fn lent_buffer(&self, id: BufferId) -> Option<vk::Buffer> {
        self.resources.any_buffer(id).lent()
    }

    /// What a storage buffer's offset must be a multiple of, and the most bytes that it can have.
    pub fn storage_limits(&self) -> (u64, u64) {
        let limits = self.device().limits();
        (limits.min_storage_buffer_offset_alignment.max(4), limits.max_storage_buffer_range.into())
    }
}
