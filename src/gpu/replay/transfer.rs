//! The commands of uploads, downloads and first clears.

use ash::vk;

use super::encode::Encoder;
use crate::gpu::device::Access;
use crate::gpu::resources::Transfer;
use crate::types::{PixelRect, TextureId};

impl Encoder<'_> {
    /// `follows_fresh` says that this and the step before are fresh uploads to one texture, so they cannot overlap.
    pub(in crate::gpu) fn transfer(&mut self, transfer: &Transfer, follows_fresh: bool) {
        let (raw, commands) = (self.device.raw(), self.commands);
        match *transfer {
            Transfer::Initialise { texture, clear } => self.initialise(texture, clear),
            Transfer::Mipmaps(texture) => self.build_mipmaps(texture),
            // The planner has made steps of its commands.
            Transfer::Draws(_) => {}
            Transfer::Upload { texture: id, area, ref bytes } => {
                if !(follows_fresh && self.barriers.stay(&self.textures[id.0])) {
                    self.barriers.enter(&mut self.textures[id.0], Access::COPY_TARGET);
                    self.flush_barriers();
                }
                let texture = &self.textures[id.0];
                let (staging, start) = self.stream.staged(bytes.start);
                let region = region(area, texture.size.z, texture.range.layer_count).buffer_offset(start);
                // SAFETY: whoever queued the upload checked the area against the texture, and the bytes against the area.
                unsafe {
                    raw.cmd_copy_buffer_to_image(
                        commands,
                        staging,
                        texture.image,
                        Access::COPY_TARGET.layout,
                        &[region],
                    )
                };
                self.barriers.leave(texture, Access::COPY_TARGET);
            }
            Transfer::Write { buffer, offset, ref bytes } => {
                self.barriers.buffers(Access::DRAW_INPUT, Access::COPY_TARGET);
                self.barriers.buffers(Access::COPY_TARGET, Access::COPY_TARGET);
                self.flush_barriers();
                let (staging, src_offset) = self.stream.staged(bytes.start);
                let region =
                    vk::BufferCopy { src_offset, dst_offset: offset as u64, size: bytes.len() as u64 };
                if region.size > 0 {
                    // SAFETY: whoever queued the write checked it against the buffer's size.
                    unsafe {
                        raw.cmd_copy_buffer(commands, staging, self.buffers[buffer.0].handle(), &[region])
                    };
                }
                self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
            }
            Transfer::Download { texture: id, area, buffer } => {
                self.barriers.enter(&mut self.textures[id.0], Access::COPY_SOURCE);
                self.flush_barriers();
                let (texture, buffer) = (&self.textures[id.0], self.buffers[buffer.0].handle());
                // SAFETY: whoever queued the download checked the area, and made the buffer to fit it.
                unsafe {
                    raw.cmd_copy_image_to_buffer(
                        commands,
                        texture.image,
                        Access::COPY_SOURCE.layout,
                        buffer,
                        &[region(area, 1, 1)],
                    )
                };
                self.barriers.leave(texture, Access::COPY_SOURCE);
                self.barriers.buffers(Access::COPY_TARGET, Access::CPU_READ);
            }
        }
    }

    fn initialise(&mut self, id: TextureId, clear: bool) {
        let texture = &self.textures[id.0];
        let (image, range) = (texture.image, texture.range);
        if !clear {
            return self.barriers.leave(texture, Access::NEW);
        }
        self.barriers.change(image, range, Access::NEW, Access::COPY_TARGET);
        self.flush_barriers();
        let (raw, layout) = (self.device.raw(), Access::COPY_TARGET.layout);
        // SAFETY: every image of ours can be a transfer's target, and this one is in that layout now.
        unsafe {
            if range.aspect_mask == vk::ImageAspectFlags::COLOR {
                raw.cmd_clear_color_image(
                    self.commands,
                    image,
                    layout,
                    &vk::ClearColorValue::default(),
                    &[range],
                );
            } else {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                raw.cmd_clear_depth_stencil_image(self.commands, image, layout, &far, &[range]);
            }
        }
        self.barriers.leave(&self.textures[id.0], Access::COPY_TARGET);
    }
}

pub(crate) fn layers(mip_level: u32, layer_count: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level,
        base_array_layer: 0,
        layer_count,
    }
}

fn region(area: PixelRect, depth: u32, layer_count: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(layers(0, layer_count))
        .image_offset(vk::Offset3D { x: area.position.x, y: area.position.y, z: 0 })
        .image_extent(vk::Extent3D { width: area.size.x, height: area.size.y, depth })
}
