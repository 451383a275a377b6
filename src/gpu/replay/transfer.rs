//! The commands of uploads, downloads, first clears and mipmaps.

use ash::vk;
use glam::IVec3;

use super::Encoder;
use crate::gpu::device::{Access, convert};
use crate::gpu::resources::{LevelDraws, Staged, Texture, Transfer};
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
            Transfer::Upload { texture: id, level, area, ref bytes } => {
                let Texture { image, range, .. } = *self.texture(id);
                let access = Access::COPY_TARGET;
                if !(disjoint && self.barriers.withdraw(image)) {
                    self.enter(id, access);
                    self.flush_barriers();
                }
                let (staging, start) = match bytes {
                    Staged::Pending(bytes) => stream.staged(bytes.start),
                    Staged::Buffer(buffer, _) => (self.resources.buffer(*buffer).handle(), 0),
                };
                let region =
                    [region(level, area, self.texture(id).size_of_level(level).z, range.layer_count)
                        .buffer_offset(start)];
                // SAFETY: `Gpu` checked the area against the texture, and the bytes against the area.
                unsafe { raw.cmd_copy_buffer_to_image(commands, staging, image, access.layout, &region) };
                self.leave(id, access);
            }
            Transfer::Write { buffer, offset, ref bytes } => {
                self.barriers.buffers(Access::DRAW_INPUT, Access::COPY_TARGET);
                self.barriers.buffers(Access::COPY_TARGET, Access::COPY_TARGET);
                self.flush_barriers();
                let (staging, src_offset) = stream.staged(bytes.start);
                let (buffer, size) = (self.resources.buffer(buffer), bytes.len() as u64);
                let region = vk::BufferCopy { src_offset, dst_offset: offset as u64, size };
                if size > 0 {
                    // SAFETY: `Gpu::write_buffer` checked the bytes against the buffer, or it was made to fit them.
                    unsafe { raw.cmd_copy_buffer(commands, staging, buffer.handle(), &[region]) };
                }
                self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
            }
            Transfer::Download { texture: id, area, buffer } => {
                let (image, access) = (self.texture(id).image, Access::COPY_SOURCE);
                self.enter(id, access);
                self.flush_barriers();
                let (buffer, region) = (self.resources.buffer(buffer).handle(), [region(0, area, 1, 1)]);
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

    /// Builds a texture's smaller levels, each from the one before.
    ///
    /// A blit averages two texels by two, which is right where a side halves exactly. Along an odd side it would pass
    /// over some texels and count others twice, so such a texture's levels are drawn instead.
    pub(super) fn build_mipmaps(&mut self, id: TextureId) {
        self.end_pass();
        let texture = self.texture(id);
        if let Some(draws) = &texture.level_draws {
            self.draw_levels(texture, draws);
        } else if texture.range.level_count > 1 {
            self.blit_levels(id);
        }
    }

    fn draw_levels(&mut self, texture: &Texture, draws: &LevelDraws) {
        let (raw, commands) = (self.device.raw(), self.commands);
        let point = vk::PipelineBindPoint::GRAPHICS;
        // Barriers on single levels must not share a call with one on the whole image.
        self.flush_barriers();
        for level in 1..texture.range.level_count {
            let range = texture.range.base_mip_level(level).level_count(1);
            self.barriers.change(texture.image, range, Access::SAMPLED, Access::COLOUR);
            self.flush_barriers();
            let area = PixelRect::of_size(texture.size_of_level(level).truncate());
            let info = vk::RenderPassBeginInfo::default().render_pass(draws.render_pass);
            let info = info.render_area(convert::rect(area));
            for (larger, framebuffer) in draws.faces(level) {
                // SAFETY: no pass is open, this level is an attachment, and the one before it is at rest.
                // The pipeline is for this format, and reads nothing but this set.
                unsafe {
                    raw.cmd_begin_render_pass(
                        commands,
                        &info.framebuffer(framebuffer),
                        vk::SubpassContents::INLINE,
                    );
                    raw.cmd_bind_pipeline(commands, point, draws.pipeline);
                    raw.cmd_bind_descriptor_sets(commands, point, draws.layout, 0, &[larger], &[]);
                    self.set_dynamic_state(area, area, 0);
                    raw.cmd_draw(commands, 3, 1, 0, 0);
                    raw.cmd_end_render_pass(commands);
                }
            }
            self.barriers.change(texture.image, range, Access::COLOUR, Access::SAMPLED);
        }
        self.flush_barriers();
        self.forget_bindings();
    }

    fn blit_levels(&mut self, id: TextureId) {
        let (raw, commands, texture) = (self.device.raw(), self.commands, self.texture(id));
        let Texture { image, range, .. } = *texture;
        let (from, to) = (Access::COPY_SOURCE, Access::COPY_TARGET);
        let filter = if texture.is_filterable() { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let corners = |level| {
            let far = texture.size_of_level(level).as_ivec3();
            [IVec3::ZERO, far].map(|IVec3 { x, y, z }| vk::Offset3D { x, y, z })
        };
        self.enter(id, to);
        self.flush_barriers();
        for level in 0..range.level_count {
            self.barriers.change(image, range.base_mip_level(level).level_count(1), to, from);
            self.flush_barriers();
            if level + 1 < range.level_count {
                let blit = [vk::ImageBlit {
                    src_subresource: layers(level, range.layer_count),
                    src_offsets: corners(level),
                    dst_subresource: layers(level + 1, range.layer_count),
                    dst_offsets: corners(level + 1),
                }];
                // SAFETY: a texture has levels only if its format can be blitted, and the two are in these layouts.
                unsafe { raw.cmd_blit_image(commands, image, from.layout, image, to.layout, &blit, filter) };
            }
        }
        self.leave(id, from);
    }
}

fn layers(mip_level: u32, layer_count: u32) -> vk::ImageSubresourceLayers {
    let colour = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    colour.mip_level(mip_level).layer_count(layer_count)
}

fn region(level: u32, area: PixelRect, depth: u32, layer_count: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(layers(level, layer_count))
        .image_offset(vk::Offset3D { x: area.position.x, y: area.position.y, z: 0 })
        .image_extent(vk::Extent3D { width: area.size.x, height: area.size.y, depth })
}
