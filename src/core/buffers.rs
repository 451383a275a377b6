//! Making, lending and updating buffers, and giving them to shaders.

use ash::vk::{self, AccessFlags as Access, BufferUsageFlags as Usage, PipelineStageFlags as Stage};

use super::Core;
use super::shaders::find_buffer;
use crate::Result;
use crate::assets::{Buffer, BufferRange, DeviceBuffer, Shader};
use crate::error::ensure;
use crate::types::BufferId;

/// Each way of reading a buffer, as a barrier names it.
const READS: [(Usage, Stage, Access); 4] = [
    (Usage::VERTEX_BUFFER, Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ),
    (Usage::INDEX_BUFFER, Stage::VERTEX_INPUT, Access::INDEX_READ),
    (Usage::INDIRECT_BUFFER, Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
    (Usage::STORAGE_BUFFER, SHADERS, Access::SHADER_READ),
];
const SHADERS: Stage = Stage::from_raw(
    Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw(),
);

/// A buffer that a host lends. ashfx only ever reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedBuffer {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// How many of its bytes, from the first, ashfx may read.
    pub size: u64,
    /// What it was created for. Each use is checked against this.
    pub usage: vk::BufferUsageFlags,
}

/// How the next recording will read one of a host's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferAccess {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// As what: vertices (which instances are too), indices, an indirect command or storage.
    pub usage: vk::BufferUsageFlags,
    /// The destination stages of a barrier after the host's writes.
    pub stages: vk::PipelineStageFlags,
    /// The destination access of that barrier.
    pub access: vk::AccessFlags,
}

impl Core {
    pub fn create_buffer(&mut self, name: &str, bytes: &[u8]) -> Result<Buffer> {
        let (id, _) = self.gpu.create_buffer_from(name, |staged| {
            staged.extend_from_slice(bytes);
            Ok(())
        })?;
        // Safe code could write indices or counts that lead the GPU out of bounds, so it holds neither.
        Ok(self.add_buffer(name, id, bytes.len() as u64, Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER))
    }

    pub fn import_buffer(
        &mut self,
        name: &str,
        SharedBuffer { buffer, size, usage }: SharedBuffer,
    ) -> Result<Buffer> {
        ensure!(buffer != vk::Buffer::null(), "`{name}` is a null buffer");
        ensure!(
            size != 0 && size != vk::WHOLE_SIZE,
            "`{name}` needs its size in bytes, which is neither 0 nor `WHOLE_SIZE`"
        );
        let is_readable = READS.iter().any(|&(read, ..)| usage.contains(read));
        ensure!(
            is_readable,
            "`{name}` has no vertex, index, indirect or storage usage, so no draw could read it"
        );
        let id = self.gpu.add_lent_buffer(buffer);
        Ok(self.add_buffer(name, id, size, usage))
    }

    fn add_buffer(&mut self, name: &str, id: BufferId, size: u64, usage: Usage) -> Buffer {
        let (lent, storage_limits) = (self.gpu.lent_buffer(id).is_some(), self.gpu.storage_limits());
        self.assets.buffers.insert(DeviceBuffer { name: name.into(), id, size, usage, lent, storage_limits })
    }

    pub fn update_buffer(&mut self, buffer: Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let &DeviceBuffer { ref name, id, lent, .. } = self.assets.buffer(buffer)?;
        ensure!(!lent, "`{name}` is a host's buffer, which only the host writes");
        let (order, offset) = (self.finish_canvas(), usize::try_from(offset).unwrap_or(usize::MAX));
        let fill = |staged: &mut Vec<u8>| {
            staged.extend_from_slice(bytes);
            Ok(())
        };
        self.gpu.write_buffer(order, id, offset, fill).map(drop)
    }

    pub fn set_buffer(&mut self, shader: Shader, name: &str, range: BufferRange) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let index = find_buffer(info, name)?;
        self.assets.storage_in(range, info, &info.interface().buffers[index])?;
        *self.list.uniforms().buffer_mut(shader, info, index) = Some(range);
        Ok(())
    }

    pub fn buffer_accesses(&mut self) -> &[BufferAccess] {
        self.finish_canvas();
        let reads = self.list.commands().buffers().filter_map(|(id, usage)| {
            let (_, stages, access) = READS.into_iter().find(|&(read, ..)| read == usage)?;
            Some(BufferAccess { buffer: self.gpu.lent_buffer(id)?, usage, stages, access })
        });
        self.buffer_accesses.clear();
        self.buffer_accesses.extend(reads);
        self.buffer_accesses.sort_unstable_by_key(|access| access.buffer);
        self.buffer_accesses.dedup_by(|next, first| {
            let same = next.buffer == first.buffer;
            if same {
                first.usage |= next.usage;
                first.stages |= next.stages;
                first.access |= next.access;
            }
            same
        });
        &self.buffer_accesses
    }
}
