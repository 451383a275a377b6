//! wgpu's buffers as ours.

use std::ops::Deref;

use ash::vk;
use wgpu::hal::api::Vulkan;
use wgpu::{BufferUsages as Usage, BufferUses as Uses, hal};

use super::link::Link;
use crate::{Buffer, Error, Renderer, Result, SharedBuffer};

/// Each way in which a draw can read a buffer, as the user, wgpu's barriers and Vulkan name it.
const READS: [(Usage, Uses, vk::BufferUsageFlags); 4] = [
    (Usage::VERTEX, Uses::VERTEX, vk::BufferUsageFlags::VERTEX_BUFFER),
    (Usage::STORAGE, Uses::STORAGE_READ_ONLY, vk::BufferUsageFlags::STORAGE_BUFFER),
    (Usage::INDEX, Uses::INDEX, vk::BufferUsageFlags::INDEX_BUFFER),
    (Usage::INDIRECT, Uses::INDIRECT, vk::BufferUsageFlags::INDIRECT_BUFFER),
];

pub(super) struct LentBuffer {
    pub handle: Buffer,
    pub buffer: wgpu::Buffer,
    /// All the ways in which draws may read it.
    pub state: Uses,
    name: String,
}

impl LentBuffer {
    /// Like [`textures::lock`](super::textures::lock), with which it shares wgpu's one lock.
    pub fn lock(&self) -> Result<impl Deref<Target = hal::vulkan::Buffer>> {
        // SAFETY: nothing is destroyed through it.
        let raw = unsafe { self.buffer.as_hal::<Vulkan>() };
        raw.ok_or_else(|| {
            Error::Invalid(format!("`{}` has been destroyed, or wgpu failed to make it", self.name))
        })
    }
}

impl Link {
    /// Lends a buffer for those of its usages that are `allowed`.
    ///
    /// # Safety
    /// If they include indices or indirect commands, their values are as [`Renderer::import_buffer`] asks.
    pub unsafe fn import_buffer(
        &mut self,
        renderer: &mut Renderer,
        name: &str,
        buffer: &wgpu::Buffer,
        allowed: Usage,
    ) -> Result<Buffer> {
        self.check(renderer)?;
        let usage = buffer.usage() & allowed;
        ensure!(!usage.is_empty() && buffer.size() > 0, "`{name}` is empty, or has none of {allowed:?}");
        let reads = READS.into_iter().filter(|&(read, ..)| usage.contains(read));
        let (state, flags) =
            reads.fold((Uses::empty(), Default::default()), |all, read| (all.0 | read.1, all.1 | read.2));
        let mut lent =
            LentBuffer { handle: Buffer::default(), buffer: buffer.clone(), state, name: name.into() };
        // SAFETY: the handle is not destroyed, and each use of it is under `lock`.
        let raw = unsafe { lent.lock()?.raw_handle() };
        self.preparation.zero_unwritten(&self.host, buffer, state)?;

        if self.buffers.contains_key(&raw) {
            self.sweep_buffers(renderer).unwrap_or_else(|problem| _ = self.problem.get_or_insert(problem));
        }
        if let Some(earlier) = self.buffers.get(&raw) {
            ensure!(
                renderer.buffer_size(earlier.handle).is_err(),
                "`{name}` is imported already; keep its handle, or free that first"
            );
            // Draws with the freed handle may be pending.
            lent.state |= earlier.state;
        }
        let shared = SharedBuffer { buffer: raw, size: buffer.size(), usage: flags };
        // SAFETY: the caller's promise covers its values. `flush` sees to its barriers, and `sweep_buffers` to its end.
        let handle = unsafe { renderer.import_buffer(name, shared) }?;
        self.buffers.insert(raw, LentBuffer { handle, ..lent });
        Ok(handle)
    }

    /// Frees the handles of buffers that have been destroyed. If pending draws read one, all are lost, which is the error.
    pub fn sweep_buffers(&mut self, renderer: &mut Renderer) -> Result<()> {
        let mut result = Ok(());
        self.buffers.retain(|&raw, lent| {
            let Err(gone) = lent.lock() else { return true };
            if renderer.buffer_accesses().iter().any(|access| access.buffer == raw) {
                renderer.lose_draws();
                result = Err(gone);
            }
            // Its owner may have freed it already.
            renderer.free_buffer(lent.handle).ok();
            false
        });
        result
    }
}
