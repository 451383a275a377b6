//! The renderer's methods for buffers, its own and a host's. `docs/buffers.md` is the contract.

use bytemuck::Pod;

use super::Renderer;
use crate::Result;
use crate::assets::{Buffer, BufferRange, Shader};
use crate::canvas::StorageBuffer;
use crate::core::{BufferAccess, Release, SharedBuffer, find_buffer};

/// # Buffers
impl Renderer {
    /// Copies data to a new buffer in device memory, which can hold vertices, instances, sprite instances or a shader's
    /// storage buffer.
    pub fn create_buffer<T: Pod>(&mut self, name: &str, data: &[T]) -> Result<Buffer> {
        self.core_for_upload()?.create_buffer(name, bytes_of(data))
    }

    /// Replaces bytes of such a buffer, from `offset` on, for later draws.
    pub fn update_buffer<T: Pod>(&mut self, buffer: Buffer, offset: u64, data: &[T]) -> Result<()> {
        self.core_for_upload()?.update_buffer(buffer, offset, bytes_of(data))
    }

    /// Makes a handle for a host's buffer. Freeing the handle leaves the buffer alone.
    ///
    /// # Safety
    /// The buffer is of this device, is bound to memory, and has at least this size and usage. It lives until the handle
    /// is freed and the recording after that has finished. Whenever a recording reads it:
    ///
    /// - The recording's queue family can use it, the host's writes are visible to
    ///   [those reads](Renderer::buffer_accesses), and later writes wait for them.
    /// - Each index in it, plus any vertex offset, names one of the draw's vertices, and is below 16,777,216.
    /// - An indirect command in it keeps within the draw's slices and ranges, and its `firstInstance` is 0.
    pub unsafe fn import_buffer(&mut self, name: &str, shared: SharedBuffer) -> Result<Buffer> {
        self.core.import_buffer(name, shared)
    }

    /// A buffer's size in bytes.
    pub fn buffer_size(&self, buffer: Buffer) -> Result<u64> {
        Ok(self.core.assets().buffer(buffer)?.size)
    }

    /// Frees a buffer. Draws that were made with it still read it.
    pub fn free_buffer(&mut self, buffer: Buffer) -> Result<()> {
        self.core.release(Release::Buffer(buffer))
    }

    /// Finds one of a shader's storage buffers, by the name of its block.
    pub fn storage_buffer(&self, shader: Shader, name: &str) -> Result<StorageBuffer> {
        let info = self.core.assets().shader(shader)?;
        Ok(StorageBuffer::new(shader, info, find_buffer(info, name)?))
    }

    /// [`Canvas::set_buffer`](crate::Canvas::set_buffer), by name. A range that does not suit the block is an error at once.
    pub fn set_buffer(&mut self, shader: Shader, name: &str, range: impl Into<BufferRange>) -> Result<()> {
        self.core.set_buffer(shader, name, range.into())
    }

    /// What the offset of a storage buffer's range must be a multiple of on this device. It is at most 256.
    pub fn storage_alignment(&self) -> u64 {
        self.core.gpu().storage_limits().0
    }

    /// The host's buffers that the next recording will read, as things stand: each once, with the barrier that it needs.
    pub fn buffer_accesses(&mut self) -> &[BufferAccess] {
        self.core.buffer_accesses()
    }
}

/// `cast_slice` would panic at a type of no size.
fn bytes_of<T: Pod>(data: &[T]) -> &[u8] {
    bytemuck::try_cast_slice(data).unwrap_or_default()
}
