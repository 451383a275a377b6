//! The commands of uploads, downloads and first clears.

use ash::vk;

use super::Encoder;
use crate::gpu::device::Access;
use crate::gpu::resources::{Texture, Transfer};
use crate::types::{PixelRect, TextureId};

impl Encoder<'_> {
    /// `disjoint` says that this and the operation before are uploads to separate parts of one texture, and
    /// so need no barrier between them.
    pub(super) fn transfer(&mut self, transfer: &Transfer, disjoint: bool) {
        self.end_pass();
        let (raw, commands, stream) = (self.device.raw(), self.commands, &self.replay.stream);
        match *transfer {
            Transfer::Initialise { texture, clear: false } => self.leave(texture, Access::NEW),
            Transfer::Initialise { texture, clear: true } => self.clear_new(texture),
            Transfer::Mipmaps(texture) => self.build_mipmaps(texture),
            // The planner has made operations of its commands.
            Transfer::Draws(_) => {}
            Transfer::Upload { texture: id, area, ref bytes } => {
                let (texture, access) = (self.texture(id), Access::COPY_TARGET);
                if !(disjoint && self.barriers.withdraw(texture.image)) {
                    self.enter(id, access);
                    self.flush_barriers();
                }
                let (staging, start) = stream.staged(bytes.start);
                let region = [region(area, texture.size.z, texture.range.layer_count).buffer_offset(start)];
                // SAFETY: `Gpu::upload` checked the area against the texture, and the bytes against the area.
                unsafe {
                    raw.cmd_copy_buffer_to_image(commands, staging, texture.image, access.layout, &region)
                };
                self.leave(id, access);
            }
            Transfer::Write { buffer, offset, ref bytes } => {
                self.barriers.buffers(Access::DRAW_INPUT, Access::COPY_TARGET);
                self.barriers.buffers(Access::COPY_TARGET, Access::COPY_TARGET);
                self.flush_barriers();
                let ((staging, src_offset), buffer) =
                    (stream.staged(bytes.start), self.resources.buffer(buffer));
                let region =
                    vk::BufferCopy { src_offset, dst_offset: offset as u64, size: bytes.len() as u64 };
                if region.size > 0 {
                    // SAFETY: `Gpu::write_buffer` checked the bytes against the buffer, or it was made to fit them.
                    unsafe { raw.cmd_copy_buffer(commands, staging, buffer.handle(), &[region]) };
                }
                self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
            }
            Transfer::Download { texture: id, area, buffer } => {
                let (image, access) = (self.texture(id).image, Access::COPY_SOURCE);
                self.enter(id, access);
                self.flush_barriers();
                let (buffer, region) = (self.resources.buffer(buffer).handle(), [region(area, 1, 1)]);
                // SAFETY: `Gpu::download` checked the area, and made the buffer to fit it.
                unsafe { raw.cmd_copy_image_to_buffer(commands, image, access.layout, buffer, &region) };
                self.leave(id, access);
                self.barriers.buffers(Access::COPY_TARGET, Access::CPU_READ);
            }
        }
    }

    fn clear_new(&mut self, id: TextureId) {
        let Texture { image, range, .. } = *self.texture(id);
        self.barriers.change(image, range, Access::NEW, Access::COPY_TARGET);
        self.flush_barriers();
        let (raw, layout) = (self.device.raw(), Access::COPY_TARGET.layout);
        // SAFETY: every image of ours can be a transfer's target, and this one is in that layout now.
        unsafe {
            if range.aspect_mask == vk::ImageAspectFlags::COLOR {
                raw.cmd_clear_color_image(self.commands, image, layout, &Default::default(), &[range]);
            } else {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                raw.cmd_clear_depth_stencil_image(self.commands, image, layout, &far, &[range]);
            }
        }
        self.leave(id, Access::COPY_TARGET);
    }
}

pub(super) fn layers(mip_level: u32, layer_count: u32) -> vk::ImageSubresourceLayers {
    let colour = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    colour.mip_level(mip_level).layer_count(layer_count)
}

fn region(area: PixelRect, depth: u32, layer_count: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(layers(0, layer_count))
        .image_offset(vk::Offset3D { x: area.position.x, y: area.position.y, z: 0 })
        .image_extent(vk::Extent3D { width: area.size.x, height: area.size.y, depth })
}
