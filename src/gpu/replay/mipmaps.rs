//! Building a texture's smaller levels, each from the one before.
//!
//! A blit averages two texels by two, which is right where a side halves exactly. Along an odd side it would pass
//! over some texels and count others twice, so such a texture's levels are drawn instead.

use ash::vk;
use glam::{IVec3, UVec3};

use super::encode::Encoder;
use super::transfer::layers;
use crate::gpu::device::{Access, convert};
use crate::types::{PixelRect, TextureId};

impl Encoder<'_> {
    pub(in crate::gpu) fn build_mipmaps(&mut self, id: TextureId) {
        let texture = &self.textures[id.0];
        if texture.level_draws.is_some() {
            self.draw_levels(id);
        } else if texture.range.level_count > 1 {
            self.blit_levels(id);
        }
    }

    fn draw_levels(&mut self, id: TextureId) {
        // Barriers on single levels must not share a call with one on the whole image.
        self.flush_barriers();
        let (image, range, size) = {
            let texture = &self.textures[id.0];
            (texture.image, texture.range, texture.size)
        };
        for level in 1..range.level_count {
            let one_level = range.base_mip_level(level).level_count(1);
            self.barriers.change(image, one_level, Access::SAMPLED, Access::COLOUR);
            self.flush_barriers();
            let area = convert::rect(PixelRect::of_size(size_of_level(size, level).truncate()));
            if let Some(draws) = &self.textures[id.0].level_draws {
                // SAFETY: no pass is open, this level is an attachment, and the one before it is at rest.
                unsafe { draws.record(self.device, self.commands, level, area) };
            }
            self.barriers.change(image, one_level, Access::COLOUR, Access::SAMPLED);
        }
        self.flush_barriers();
        self.forget_bindings();
    }

    fn blit_levels(&mut self, id: TextureId) {
        let texture = &mut self.textures[id.0];
        let (image, range, size) = (texture.image, texture.range, texture.size);
        let filter = if texture.is_filterable() { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        self.barriers.enter(texture, Access::COPY_TARGET);
        self.flush_barriers();
        let level_of = |level: u32| {
            let far = size_of_level(size, level).as_ivec3();
            (
                layers(level, range.layer_count),
                [IVec3::ZERO, far].map(|IVec3 { x, y, z }| vk::Offset3D { x, y, z }),
            )
        };
        for level in 0..range.level_count {
            self.barriers.change(
                image,
                range.base_mip_level(level).level_count(1),
                Access::COPY_TARGET,
                Access::COPY_SOURCE,
            );
            self.flush_barriers();
            if level + 1 < range.level_count {
                let ((src_subresource, src_offsets), (dst_subresource, dst_offsets)) =
                    (level_of(level), level_of(level + 1));
                let blit = vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets };
                let (from, to) = (Access::COPY_SOURCE.layout, Access::COPY_TARGET.layout);
                // SAFETY: a texture has levels only if its format can be blitted, and the two are in these layouts.
                unsafe {
                    self.device.raw().cmd_blit_image(self.commands, image, from, image, to, &[blit], filter)
                };
            }
        }
        self.barriers.leave(&self.textures[id.0], Access::COPY_SOURCE);
    }
}

fn size_of_level(size: UVec3, level: u32) -> UVec3 {
    (size >> level).max(UVec3::ONE)
}
