//! A buffer that is refilled for each recording, and so follows their size.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use crate::Result;
use crate::gpu::device::{Buffer, Device};

/// A buffer that grows at once and shrinks only after a long time of being mostly empty.
#[derive(Default)]
pub(super) struct GrowableBuffer {
    buffer: Option<Buffer>,
    /// For how many uses in a row it has been mostly empty.
    idle_uses: u32,
}

impl GrowableBuffer {
    const MIN_BYTES: usize = 256 << 10;
    const PATIENCE: u32 = 120;

    /// Makes it hold `needed` bytes, and says whether that took a new buffer.
    pub fn fit(
        &mut self,
        device: &Device,
        needed: usize,
        name: &str,
        usage: Usage,
        location: MemoryLocation,
    ) -> Result<bool> {
        let wanted =
            if needed == 0 { 0 } else { (needed + needed / 4).max(Self::MIN_BYTES).min(device.max_bytes()) };
        self.idle_uses = if self.size() > 4 * wanted { self.idle_uses + 1 } else { 0 };
        if self.size() >= needed && self.idle_uses < Self::PATIENCE {
            return Ok(false);
        }
        (self.buffer, self.idle_uses) = (None, 0);
        self.buffer = (wanted > 0)
            .then(|| Buffer::new(device, name, wanted.max(needed), usage, location))
            .transpose()?;
        Ok(true)
    }

    pub fn size(&self) -> usize {
        self.buffer.as_ref().map_or(0, Buffer::size)
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.as_ref().map_or(vk::Buffer::null(), Buffer::handle)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        self.buffer.as_mut().map(Buffer::bytes).unwrap_or_default()
    }

    pub fn is_device_local(&self) -> bool {
        self.buffer.as_ref().is_some_and(Buffer::is_device_local)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes()[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}
