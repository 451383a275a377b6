//! Works out where in a recording each of our own render passes begins, and finds its framebuffer.

use std::collections::hash_map::Entry;

use ash::vk::{self, AttachmentLoadOp as LoadOp};
use rustc_hash::FxHashMap;

use super::Operation;
use crate::Result;
use crate::gpu::device::Owned;
use crate::gpu::resources::{Loads, Resources, new_framebuffer};
use crate::list::{BatchState, Clear, MAX_TARGETS, Target};
use crate::types::{Shrinker, TextureId};

/// Colours, depth, and the images that the colours are resolved into.
pub(super) const MAX_ATTACHMENTS: usize = 2 * MAX_TARGETS + 1;

/// A framebuffer goes once this many plans in a row have not used it.
const IDLE_PLANS: u64 = 8;

/// The images of one pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PassImages {
    pub target: Target,
    pub depth: Option<TextureId>,
}

impl PassImages {
    fn new(resources: &Resources, target: Target, with_depth: bool) -> Self {
        Self { target, depth: with_depth.then(|| resources.depth_of(&target)).flatten() }
    }

    /// In the order of the render pass's attachments.
    pub fn all<'a>(&'a self, resources: &'a Resources) -> impl Iterator<Item = TextureId> + 'a {
        let colours = self.target.textures().iter().map(|&id| (id, resources.texture(id).multisampled));
        let resolved = colours.clone().filter_map(|(id, multisampled)| multisampled.and(Some(id)));
        colours.map(|(id, multisampled)| multisampled.unwrap_or(id)).chain(self.depth).chain(resolved)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PlannedPass {
    /// Indexes the operations.
    pub first: usize,
    pub images: PassImages,
    /// Its first operation, if that is a clear of the whole target. The pass then clears in place of loading.
    pub clear: Option<Clear>,
    pub render_pass: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
}

#[derive(Default)]
pub(super) struct PassPlan {
    pub passes: Vec<PlannedPass>,
    shrinker: Shrinker,
    /// By the serial numbers of their images and the face, each with the plan that last used it. No other plan's recording
    /// can be running, and a framebuffer may outlive its images, so nothing needs to tell this when one is destroyed.
    framebuffers: FxHashMap<([u64; MAX_ATTACHMENTS], u8), (Owned<vk::Framebuffer>, u64)>,
    plans: u64,
}

impl PassPlan {
    /// Plans anew. Any operation but a draw, a clear or a timestamp ends the pass before it.
    pub fn plan(
        &mut self,
        resources: &Resources,
        states: &[BatchState],
        operations: &[Operation],
    ) -> Result<()> {
        self.shrinker.clear(&mut self.passes);
        self.plans += 1;
        self.framebuffers.retain(|_, (_, used)| self.plans - *used <= IDLE_PLANS);
        let mut open = None;
        for (index, operation) in operations.iter().enumerate() {
            let (images, clear) = match operation {
                Operation::Batch(batch) if batch.is_drawn() => {
                    let state = &states[batch.state as usize];
                    (PassImages::new(resources, state.target, state.raster.needs_depth_buffer()), None)
                }
                Operation::Clear(clear) => {
                    let BatchState { target, clip, .. } = states[clear.state as usize];
                    let is_whole = clip == resources.texture(target.textures[0]).area();
                    (PassImages::new(resources, target, true), is_whole.then_some(clear))
                }
                Operation::Timestamp(_) => continue,
                Operation::Batch(_) | Operation::Transfer(_) | Operation::Mipmaps(_) => {
                    open = None;
                    continue;
                }
            };
            if open.replace(images) != Some(images) {
                self.add(resources, index, images, clear.copied())?;
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        resources: &Resources,
        first: usize,
        images: PassImages,
        clear: Option<Clear>,
    ) -> Result<()> {
        let Clear { colour, depth, stencil, .. } = clear.unwrap_or_default();
        let load = |clears: bool| if clears { LoadOp::CLEAR } else { LoadOp::LOAD };
        let loads = Loads {
            colour: load(colour.is_some()),
            depth: load(depth.is_some()),
            stencil: load(stencil.is_some()),
        };
        let attachments = resources.attachments(&images.target, images.depth.is_some());
        let render_pass = resources.render_passes.get(&resources.device, &attachments, loads)?;

        let (mut serials, face) = ([0; MAX_ATTACHMENTS], images.target.face);
        serials
            .iter_mut()
            .zip(images.all(resources))
            .for_each(|(serial, id)| *serial = resources.texture(id).serial);
        let (framebuffer, used) = match self.framebuffers.entry((serials, face)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                // The faces of a cube share one flat depth buffer.
                let view =
                    |id| resources.texture(id).faces[if Some(id) == images.depth { 0 } else { face.into() }];
                let views = Vec::from_iter(images.all(resources).map(view));
                let size = resources.texture(images.target.textures[0]).size.truncate();
                place.insert((new_framebuffer(&resources.device, render_pass, &views, size)?, 0))
            }
        };
        *used = self.plans;
        self.passes.push(PlannedPass { first, images, clear, render_pass, framebuffer: **framebuffer });
        Ok(())
    }
}
