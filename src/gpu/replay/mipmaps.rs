//! Building a texture's smaller levels, each from the one before.
//!
//! A blit averages two texels by two, which is right where a side halves exactly. Along an odd side it would pass
//! over some texels and count others twice, so such a texture's levels are drawn instead.

use ash::vk;
use glam::{IVec3, UVec3};

use super::Encoder;
use super::render_pass::attachment;
use super::transfer::layers;
use crate::gpu::device::{Access, convert};
use crate::gpu::resources::{LevelDraws, Texture};
use crate::types::{PixelRect, TextureId};

impl Encoder<'_> {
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
        let (raw, rendering, commands) = (self.device.raw(), &self.device.0.rendering, self.commands);
        let point = vk::PipelineBindPoint::GRAPHICS;
        // Barriers on single levels must not share a call with one on the whole image.
        self.flush_barriers();
        for level in 1..texture.range.level_count {
            let range = texture.range.base_mip_level(level).level_count(1);
            self.barriers.change(texture.image, range, Access::SAMPLED, Access::COLOUR);
            self.flush_barriers();
            let area = PixelRect::of_size(size_of_level(texture.size, level).truncate());
            let info = vk::RenderingInfo::default().render_area(convert::rect(area)).layer_count(1);
            for (larger, view) in draws.faces(level) {
                let target =
                    [attachment(view, Access::COLOUR, None).load_op(vk::AttachmentLoadOp::DONT_CARE)];
                // SAFETY: no pass is open, this level is an attachment, and the one before it is at rest.
                // The pipeline is for this format, and reads nothing but this set.
                unsafe {
                    (rendering.cmd_begin_rendering_khr)(commands, &info.color_attachments(&target));
                    raw.cmd_bind_pipeline(commands, point, draws.pipeline);
                    raw.cmd_bind_descriptor_sets(commands, point, draws.layout, 0, &[larger], &[]);
                    self.set_dynamic_state(area, area, 0);
                    raw.cmd_draw(commands, 3, 1, 0, 0);
                    (rendering.cmd_end_rendering_khr)(commands);
                }
            }
            self.barriers.change(texture.image, range, Access::COLOUR, Access::SAMPLED);
        }
        self.flush_barriers();
        self.forget_bindings();
    }

    fn blit_levels(&mut self, id: TextureId) {
        let (raw, texture) = (self.device.raw(), self.texture(id));
        let (image, range, from, to) =
            (texture.image, texture.range, Access::COPY_SOURCE, Access::COPY_TARGET);
        let filter = if texture.is_filterable() { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let corners = |level| {
            let far = size_of_level(texture.size, level).as_ivec3();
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
                unsafe {
                    raw.cmd_blit_image(self.commands, image, from.layout, image, to.layout, &blit, filter)
                };
            }
        }
        self.leave(id, from);
    }
}

fn size_of_level(size: UVec3, level: u32) -> UVec3 {
    (size >> level).max(UVec3::ONE)
}
