//! Uploads, downloads and copies. Each is checked against the object that it touches, and joins the next recording.
//!
//! Bytes come from a `fill` function, which appends them to the staging memory and so spares a copy.

use ash::vk::BufferUsageFlags as Usage;
use glam::UVec3;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::device::{Buffer, convert};
use super::resources::{PendingWork, Staged, Transfer, TransferOrder};
use super::transfer_memory::LARGE;
use crate::Result;
use crate::error::ensure;
use crate::list::CommandList;
use crate::types::{Blocks, BufferId, Format, PixelRect, TextureId};

impl Gpu {
    /// Replaces an area of every face or slice of a texture's largest level, and rebuilds any smaller ones.
    /// The bytes are in the format that the texture was made with.
    pub fn upload(
        &mut self,
        order: TransferOrder,
        id: TextureId,
        area: PixelRect,
        fill: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let texture = self.resources.texture(id);
        let format = texture.check_transfer(area)?;
        let size = area.size.extend(texture.size.z * texture.range.layer_count);
        let bytes = self.pending.stage(|staged| {
            let start = staged.len();
            fill(staged);
            format.check_bytes(&texture.name, size, &staged[start..])?;
            if texture.format != convert::vulkan_format(format) {
                let packed = staged.split_off(start);
                staged.extend(format.widen(&packed));
            }
            Ok(())
        })?;
        self.push_upload(order, id, area, Staged::Pending(bytes));
        Ok(())
    }

    /// Like [`Gpu::upload`], for bytes that are ready. Many of them are copied only once, to where the GPU reads them.
    pub fn upload_slice(
        &mut self,
        order: TransferOrder,
        id: TextureId,
        area: PixelRect,
        bytes: &[u8],
    ) -> Result<()> {
        let texture = self.resources.texture(id);
        let format = texture.check_transfer(area)?;
        format.check_bytes(
            &texture.name,
            area.size.extend(texture.size.z * texture.range.layer_count),
            bytes,
        )?;
        // The other way needs no device memory until the recording, by when some may have been freed.
        if LARGE.contains(&bytes.len())
            && texture.format == convert::vulkan_format(format)
            && let Ok(buffer) = self.transfer_memory.buffer(&mut self.resources, "upload", bytes.len())
        {
            self.resources.buffer_mut(buffer).bytes().copy_from_slice(bytes);
            self.push_upload(order, id, area, Staged::Buffer(buffer, bytes.len()));
            return Ok(());
        }
        self.upload(order, id, area, |staged| staged.extend_from_slice(bytes))
    }

    fn push_upload(&mut self, order: TransferOrder, id: TextureId, area: PixelRect, bytes: Staged) {
        self.pending.push(order, Transfer::Upload { texture: id, level: 0, area, bytes });
        if self.texture(id).range.level_count > 1 {
            self.pending.push(order, Transfer::Mipmaps(id));
        }
    }

    /// Fills the whole of one level of a new texture, with bytes in the format that it is stored in.
    pub fn upload_level(&mut self, id: TextureId, level: u32, given: &[u8]) -> Result<()> {
        let texture = self.resources.texture(id);
        let size = texture.size_of_level(level) * UVec3::new(1, 1, texture.range.layer_count);
        let needed = Blocks::of(texture.format).map(|blocks| blocks.bytes_for(size));
        let fits = level < texture.range.level_count && needed == Some(given.len());
        ensure!(fits, "these bytes are not level {level} of `{}`", texture.name);
        let bytes = self.pending.stage(|staged| {
            staged.extend_from_slice(given);
            Ok(())
        })?;
        let (area, bytes) = (PixelRect::of_size(size.truncate()), Staged::Pending(bytes));
        self.pending.push(TransferOrder::First, Transfer::Upload { texture: id, level, area, bytes });
        Ok(())
    }

    /// Starts reading an area of a texture's first face or slice. Gives the buffer for [`Gpu::take_download`], and the
    /// format that its bytes will have.
    pub fn download(
        &mut self,
        order: TransferOrder,
        id: TextureId,
        area: PixelRect,
    ) -> Result<(BufferId, Format)> {
        let format = self.device().stored_format(self.texture(id).check_transfer(area)?);
        let buffer =
            self.transfer_memory.buffer(&mut self.resources, "readback", format.bytes_for(area.size))?;
        self.pending.push(order, Transfer::Download { texture: id, area, buffer });
        Ok((buffer, format))
    }

    /// Makes a buffer for vertices, indices, instances or shaders to read. Its contents are arbitrary until they are written.
    pub fn create_buffer(&mut self, name: &str, size: usize) -> Result<BufferId> {
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_DST;
        Ok(self.resources.add_buffer(Buffer::new(self.device(), name, size, usage, MemoryLocation::GpuOnly)?))
    }

    /// Makes such a buffer of as many bytes as `fill` appends, and gives those bytes too.
    pub fn create_buffer_from(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<(BufferId, &[u8])> {
        let bytes = self.pending.stage(fill)?;
        let buffer = self.create_buffer(name, bytes.len())?;
        self.pending.push(TransferOrder::First, Transfer::Write { buffer, offset: 0, bytes: bytes.clone() });
        Ok((buffer, &self.pending.bytes()[bytes]))
    }

    /// Replaces part of a buffer with what `fill` appends, and gives those bytes.
    pub fn write_buffer(
        &mut self,
        order: TransferOrder,
        buffer: BufferId,
        offset: usize,
        fill: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<&[u8]> {
        let (bytes, size) = (self.pending.stage(fill)?, self.resources.buffer(buffer).size());
        let count = bytes.len();
        let fits = offset.saturating_add(count) <= size;
        ensure!(fits, "{count} bytes from {offset} on do not fit in a buffer of {size}");
        self.pending.push(order, Transfer::Write { buffer, offset, bytes: bytes.clone() });
        Ok(&self.pending.bytes()[bytes])
    }

    /// Queues the draws of a finished list, which are all on `target`. Like an upload, they survive a lost recording.
    pub fn queue_draws(&mut self, order: TransferOrder, list: &CommandList, target: TextureId) {
        self.pending.push_draws(order, list, target);
    }

    /// What the next recording takes along besides the command list.
    pub fn pending(&self) -> &PendingWork {
        &self.pending
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::gpu::{Device, TextureDesc};
    use crate::shader::TextureKind;

    /// Core's own checks come first, so no public call reaches most of these.
    #[test]
    fn a_transfer_that_does_not_fit_is_refused() -> Result<()> {
        let gpu = &mut Gpu::new(&Device::new(Default::default())?, 1, 0, None, 1, Default::default())?;
        let (first, flat) = (TransferOrder::First, TextureDesc::flat("cube", UVec2::splat(2), Format::R8));
        let (cube, _) =
            gpu.create_texture(&TextureDesc { kind: TextureKind::Cube, target: true, ..flat }, true)?;
        let ((depth, _), buffer) = (gpu.separate_depth(cube)?, gpu.create_buffer("buffer", 8)?);
        let [inside, outside] = [0, 1].map(|x| PixelRect::new(x, 0, 2, 2));
        let mut upload =
            |id, area, count| gpu.upload(first, id, area, |bytes| bytes.extend(vec![0; count])).is_ok();
        assert!(!upload(cube, inside, 4) && !upload(cube, outside, 24) && !upload(depth, inside, 16));
        assert!(upload(cube, inside, 24));
        assert!(gpu.download(first, cube, outside).is_err() && gpu.download(first, depth, inside).is_err());
        let fill = |bytes: &mut Vec<u8>| {
            bytes.extend([0; 4]);
            Ok(())
        };
        let fits = [4, 5, usize::MAX].map(|offset| gpu.write_buffer(first, buffer, offset, fill).is_ok());
        assert_eq!(fits, [true, false, false]);
        Ok(())
    }
}
