//! The render passes that ashfx opens itself. Each has one subpass, and changes no layout: barriers do that.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::{self, AttachmentLoadOp as LoadOp, SampleCountFlags as Samples};
use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::gpu::device::{Access, Attachments, Device, Owned};

/// What a pass does with the earlier contents of its attachments. Pipelines and framebuffers do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Loads {
    pub colour: LoadOp,
    pub depth: LoadOp,
    pub stencil: LoadOp,
}

type Made = FxHashMap<(Attachments, Loads), Owned<vk::RenderPass>>;

/// Clones share them, because pipelines, which each need a render pass, are made on several threads.
#[derive(Clone, Default)]
pub(crate) struct RenderPasses(Arc<Mutex<Made>>);

impl RenderPasses {
    /// Finds or makes one. Its attachments are the colours, any depth buffer, and then, if the colours are
    /// multisampled, the images that they are resolved into.
    pub fn get(&self, device: &Device, attachments: &Attachments, loads: Loads) -> Result<vk::RenderPass> {
        match self.0.lock().unwrap_or_else(PoisonError::into_inner).entry((*attachments, loads)) {
            Entry::Occupied(known) => Ok(**known.get()),
            Entry::Vacant(place) => Ok(**place.insert(new_render_pass(device, attachments, loads)?)),
        }
    }
}

fn new_render_pass(
    device: &Device,
    attachments: &Attachments,
    loads: Loads,
) -> Result<Owned<vk::RenderPass>> {
    let Attachments { depth, samples, .. } = *attachments;
    let mut all = Vec::new();
    let mut add = |format, samples, load_op, Access { layout, .. }| {
        // Only the likeness of a host's subpass has such a gap.
        if format == vk::Format::UNDEFINED {
            return vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout };
        }
        let store = vk::AttachmentStoreOp::STORE;
        let description = vk::AttachmentDescription::default().format(format).samples(samples);
        let description =
            description.load_op(load_op).store_op(store).initial_layout(layout).final_layout(layout);
        all.push(description.stencil_load_op(loads.stencil).stencil_store_op(store));
        vk::AttachmentReference { attachment: all.len() as u32 - 1, layout }
    };
    let formats = attachments.colours().iter().copied();
    let colours =
        Vec::from_iter(formats.clone().map(|format| add(format, samples, loads.colour, Access::COLOUR)));
    let depth = (depth != vk::Format::UNDEFINED).then(|| add(depth, samples, loads.depth, Access::DEPTH));
    let resolved = formats.filter(|_| samples != Samples::TYPE_1);
    let resolved = Vec::from_iter(
        resolved.map(|format| add(format, Samples::TYPE_1, LoadOp::DONT_CARE, Access::COLOUR)),
    );

    let mut subpass = vk::SubpassDescription::default().color_attachments(&colours);
    if let Some(depth) = &depth {
        subpass = subpass.depth_stencil_attachment(depth);
    }
    if !resolved.is_empty() {
        subpass = subpass.resolve_attachments(&resolved);
    }
    let info =
        vk::RenderPassCreateInfo::default().attachments(&all).subpasses(std::slice::from_ref(&subpass));
    // Khronos's validation layer 1.4.341 can crash if two renderers make one at once. Few are ever made.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the formats and sample counts are those of images that can be drawn to.
    device.own("vkCreateRenderPass", |raw| unsafe { raw.create_render_pass(&info, None) })
}

/// The views are of one level each, at least of this size, and in the order that [`RenderPasses::get`] states.
pub(crate) fn new_framebuffer(
    device: &Device,
    render_pass: vk::RenderPass,
    views: &[vk::ImageView],
    size: UVec2,
) -> Result<Owned<vk::Framebuffer>> {
    let info = vk::FramebufferCreateInfo::default().render_pass(render_pass).attachments(views);
    let info = info.width(size.x).height(size.y).layers(1);
    // SAFETY: callers pass live views of this device, of the images that the render pass was made for.
    device.own("vkCreateFramebuffer", |raw| unsafe { raw.create_framebuffer(&info, None) })
}
