//! Opening, closing and clearing the attachments that draws go to.

use ash::vk::{self, AttachmentLoadOp as LoadOp, ImageAspectFlags as Aspect};
use glam::Vec4;

use super::Encoder;
use crate::gpu::device::{Access, convert, depth_aspects};
use crate::gpu::resources::Texture;
use crate::list::{BatchState, Clear, MAX_TARGETS, Target};
use crate::types::TextureId;

/// The attachments of one stretch of dynamic rendering.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RenderPass {
    target: Target,
    depth: Option<TextureId>,
}

impl Encoder<'_> {
    /// Opens the pass that draws in this state need, unless it is open.
    pub(super) fn begin_pass_for(&mut self, state: &BatchState) {
        let pass = self.pass_on(state.target, state.raster.needs_depth_buffer());
        if self.open_pass != Some(pass) {
            self.begin_pass(pass, &Clear::default());
        }
    }

    fn pass_on(&self, target: Target, with_depth: bool) -> RenderPass {
        RenderPass { target, depth: self.texture(target.textures[0]).depth.filter(|_| with_depth) }
    }

    /// Calls `visit` with each image of a pass, and its access there.
    fn each_attachment(&mut self, pass: RenderPass, visit: impl Fn(&mut Self, TextureId, Access)) {
        for &id in pass.target.textures() {
            for id in [Some(id), self.texture(id).multisampled].into_iter().flatten() {
                visit(self, id, Access::COLOUR);
            }
        }
        if let Some(id) = pass.depth {
            visit(self, id, Access::DEPTH);
        }
    }

    /// Opens a pass. Whatever `clear` has a value for is cleared whole, in place of being loaded.
    fn begin_pass(&mut self, pass: RenderPass, clear: &Clear) {
        self.end_pass();
        self.each_attachment(pass, Self::enter);
        self.flush_barriers();

        let face = usize::from(pass.target.face);
        let mut colours = [vk::RenderingAttachmentInfo::default(); MAX_TARGETS];
        for (index, (colour, &id)) in colours.iter_mut().zip(pass.target.textures()).enumerate() {
            let texture = self.texture(id);
            let value = clear_colour(clear, index, texture);
            *colour = attachment(self.resources.drawn_image(id).faces[face], Access::COLOUR, value);
            if texture.multisampled.is_some() {
                *colour = (colour.resolve_mode(vk::ResolveModeFlags::AVERAGE))
                    .resolve_image_view(texture.faces[face])
                    .resolve_image_layout(Access::COLOUR.layout);
            }
        }
        let depth_view = pass.depth.map_or(vk::ImageView::null(), |id| self.texture(id).faces[0]);
        let [depth, stencil] =
            clear_depth_stencil(clear).map(|value| attachment(depth_view, Access::DEPTH, value));
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(self.texture(pass.target.textures[0]).area()))
            .layer_count(1)
            .color_attachments(&colours[..pass.target.count.into()]);
        if pass.depth.is_some() {
            info = info.depth_attachment(&depth).stencil_attachment(&stencil);
        }
        // SAFETY: the barriers above brought the images, which agree in size and samples, to these layouts.
        unsafe { (self.device.0.rendering.cmd_begin_rendering_khr)(self.commands, &info) };
        self.open_pass = Some(pass);
    }

    pub(super) fn end_pass(&mut self) {
        let Some(pass) = self.open_pass.take() else { return };
        // SAFETY: `begin_pass` opened it.
        unsafe { (self.device.0.rendering.cmd_end_rendering_khr)(self.commands) };
        self.each_attachment(pass, Self::leave);
    }

    pub(super) fn clear(&mut self, clear: &Clear) {
        let state = self.state(clear.state);
        let pass = self.pass_on(state.target, true);
        if self.open_pass != Some(pass) {
            if state.clip == self.texture(pass.target.textures[0]).area() {
                return self.begin_pass(pass, clear);
            }
            self.begin_pass(pass, &Clear::default());
        }
        self.clear_within_pass(clear, pass.depth.map(|id| self.texture(id).format));
    }

    /// `depth_format` is that of the open pass, if its depth and stencil may be cleared.
    pub(super) fn clear_within_pass(&self, clear: &Clear, depth_format: Option<vk::Format>) {
        let state = self.state(clear.state);
        let area = [vk::ClearRect { rect: convert::rect(state.clip), base_array_layer: 0, layer_count: 1 }];
        let fill = |aspect_mask, index: usize, value| {
            let Some(clear_value) = value else { return };
            let attachment = vk::ClearAttachment { aspect_mask, color_attachment: index as u32, clear_value };
            // SAFETY: the open pass has this attachment, and the clip lies within it.
            unsafe { self.device.raw().cmd_clear_attachments(self.commands, &[attachment], &area) };
        };
        for (index, &id) in state.target.textures().iter().enumerate() {
            fill(Aspect::COLOR, index, clear_colour(clear, index, self.texture(id)));
        }
        let present = depth_aspects(depth_format.unwrap_or_default());
        for (aspect, value) in [Aspect::DEPTH, Aspect::STENCIL].into_iter().zip(clear_depth_stencil(clear)) {
            fill(aspect, 0, value.filter(|_| present.contains(aspect)));
        }
    }
}

pub(super) fn attachment(
    view: vk::ImageView,
    access: Access,
    clear: Option<vk::ClearValue>,
) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default()
        .image_view(view)
        .image_layout(access.layout)
        .load_op(if clear.is_some() { LoadOp::CLEAR } else { LoadOp::LOAD })
        .store_op(vk::AttachmentStoreOp::STORE)
        .clear_value(clear.unwrap_or_default())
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
