//! Opening, closing and clearing the attachments that draws go to.

use ash::vk::{self, ImageAspectFlags as Aspect};
use glam::Vec4;

use super::Encoder;
use super::pass_plan::{MAX_ATTACHMENTS, PassImages, PlannedPass};
use crate::gpu::device::{Access, convert, depth_aspects};
use crate::gpu::resources::Texture;
use crate::list::Clear;
use crate::types::TextureId;

impl Encoder<'_> {
    /// Calls `visit` with each image of a pass, and its access there.
    fn each_attachment(&mut self, images: PassImages, visit: impl Fn(&mut Self, TextureId, Access)) {
        for id in images.all(self.resources) {
            visit(self, id, if Some(id) == images.depth { Access::DEPTH } else { Access::COLOUR });
        }
    }

    pub(super) fn begin_pass(&mut self, pass: &PlannedPass) {
        self.end_pass();
        self.each_attachment(pass.images, Self::enter);
        self.flush_barriers();

        let (clear, targets) = (&pass.clear.unwrap_or_default(), pass.images.target.textures());
        let mut values = [vk::ClearValue::default(); MAX_ATTACHMENTS];
        for (index, &id) in targets.iter().enumerate() {
            values[index] = clear_colour(clear, index, self.texture(id)).unwrap_or_default();
        }
        let [depth, stencil] = clear_depth_stencil(clear);
        values[targets.len()] = depth.or(stencil).unwrap_or_default();
        let count =
            if pass.clear.is_some() { targets.len() + usize::from(pass.images.depth.is_some()) } else { 0 };
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass.render_pass)
            .framebuffer(pass.framebuffer)
            .render_area(convert::rect(self.texture(targets[0]).area()))
            .clear_values(&values[..count]);
        // SAFETY: the barriers above brought the framebuffer's images to the layouts that the render pass names.
        unsafe { self.device.raw().cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE) };
        self.open_pass = Some(pass.images);
    }

    pub(super) fn end_pass(&mut self) {
        let Some(images) = self.open_pass.take() else { return };
        // SAFETY: `begin_pass` opened it.
        unsafe { self.device.raw().cmd_end_render_pass(self.commands) };
        self.each_attachment(images, Self::leave);
    }

    /// Clears within the open pass, be it ours or a host's.
    pub(super) fn clear(&self, clear: &Clear) {
        let state = self.state(clear.state);
        let (first, depth_format) = match &self.texture(state.target.textures[0]).host_pass {
            // The host's depth is part of its scene, so a clear of colour spares it.
            Some(pass) => (pass.first.into(), clear.colour.is_none().then_some(pass.depth)),
            None => (0, self.open_pass.and_then(|images| images.depth).map(|id| self.texture(id).format)),
        };
        let area = [vk::ClearRect { rect: convert::rect(state.clip), base_array_layer: 0, layer_count: 1 }];
        let fill = |aspect_mask, index: usize, value| {
            let Some(clear_value) = value else { return };
            let attachment = vk::ClearAttachment { aspect_mask, color_attachment: index as u32, clear_value };
            // SAFETY: the open pass has this attachment, and the clip lies within it.
            unsafe { self.device.raw().cmd_clear_attachments(self.commands, &[attachment], &area) };
        };
        for (index, &id) in state.target.textures().iter().enumerate() {
            fill(Aspect::COLOR, first + index, clear_colour(clear, index, self.texture(id)));
        }
        let present = depth_aspects(depth_format.unwrap_or_default());
        for (aspect, value) in [Aspect::DEPTH, Aspect::STENCIL].into_iter().zip(clear_depth_stencil(clear)) {
            fill(aspect, 0, value.filter(|_| present.contains(aspect)));
        }
    }
}

fn clear_colour(clear: &Clear, index: usize, texture: &Texture) -> Option<vk::ClearValue> {
    let colour = Vec4::from(clear.colour?);
    let mut rgb = colour.truncate();
    if texture.linear {
        rgb = rgb.map(convert::srgb_to_linear);
    }
    if clear.premultiply >> index & 1 == 1 {
        rgb *= colour.w;
    }
    Some(vk::ClearValue { color: vk::ClearColorValue { float32: rgb.extend(colour.w).into() } })
}

/// The values for the depth attachment and for the stencil attachment.
fn clear_depth_stencil(clear: &Clear) -> [Option<vk::ClearValue>; 2] {
    let (depth, stencil) = (clear.depth.unwrap_or(1.0), clear.stencil.unwrap_or(0).into());
    let value = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } };
    [clear.depth.and(Some(value)), clear.stencil.and(Some(value))]
}
