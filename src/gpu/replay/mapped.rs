//! The mapped buffer that long batches are written to while they are being drawn.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::GrowableBuffer;
use crate::gpu::device::Device;
use crate::list::CommandList;
use crate::shader::abi::Instance;

/// Each list's buffer leaves with its recording, in exchange for that of a finished one.
#[derive(Default)]
pub(super) struct MappedInstances {
    buffer: GrowableBuffer,
    /// The most instances that recent lists have wanted. It fades slowly, so that small submissions
    /// between large ones do not shrink it.
    peak: usize,
    /// Whether the buffer has been sized for the list that is being drawn.
    fitted: bool,
}

impl MappedInstances {
    /// The room for the list that is being drawn.
    pub fn instances(&mut self, device: &Device) -> &mut [Instance] {
        if !std::mem::replace(&mut self.fitted, true) {
            let bytes = (self.peak * size_of::<Instance>()).min(device.max_bytes());
            let (usage, location) = (vk::BufferUsageFlags::VERTEX_BUFFER, MemoryLocation::CpuToGpu);
            // Without the buffer, instances stay in the list and are copied like any others.
            let _ = self.buffer.fit(device, bytes, "long batches", usage, location);
        }
        let bytes = self.buffer.bytes();
        let whole = if self.peak == 0 { 0 } else { bytes.len() - bytes.len() % size_of::<Instance>() };
        bytemuck::try_cast_slice_mut(&mut bytes[..whole]).unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.buffer.size()
    }

    /// Trades the buffer that `list` has filled for an idle one.
    pub fn exchange(&mut self, list: &CommandList, idle: &mut GrowableBuffer) {
        std::mem::swap(&mut self.buffer, idle);
        self.peak = list.spill_wanted().map_or(0, |wanted| wanted.max(self.peak - self.peak.div_ceil(64)));
        self.fitted = false;
    }
}
