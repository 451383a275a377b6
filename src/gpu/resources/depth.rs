//! Depth buffers. A target gets its own when a draw first needs one, and that goes when the target does.
//!
//! One that is sampled, shared or lent stands alone: it is released like any texture, and draws name it in their
//! [`Target`]. So the draws from before a change keep the buffer that they had.

use super::texture::OwnDepth;
use super::{PendingWork, Resources, Texels, Texture, TextureDesc};
use crate::Result;
use crate::list::Target;
use crate::types::{Format, TextureId};

impl Resources {
    /// The depth buffer that draws on a target use, if there is one yet.
    pub fn depth_of(&self, target: &Target) -> Option<TextureId> {
        target.depth().or_else(|| Some(self.texture(target.textures[0]).depth?.id))
    }

    /// Sees to it that there is one.
    pub fn provide_depth(&mut self, target: &Target, pending: &mut PendingWork) -> Result<()> {
        if self.depth_of(target).is_none() {
            let id = self.new_depth(target.textures[0], pending)?;
            self.texture_mut(target.textures[0]).depth = Some(OwnDepth { id, outlives: false });
        }
        Ok(())
    }

    /// Has a target's own depth buffer stand alone, unless it has none or does so already.
    pub fn take_depth(&mut self, target: TextureId) -> Option<TextureId> {
        let own = self.texture_mut(target).depth.as_mut()?;
        (!std::mem::replace(&mut own.outlives, true)).then_some(own.id)
    }

    /// A depth buffer that suits a target, and has no owner.
    pub fn new_depth(&mut self, target: TextureId, pending: &mut PendingWork) -> Result<TextureId> {
        let texture = self.texture(target);
        let (name, samples) = (format!("{} depth", texture.name), self.drawn_image(target).samples.as_raw());
        let flat = TextureDesc::flat(&name, texture.size.truncate(), Format::default());
        let desc = TextureDesc { texels: Texels::Depth, samples, target: true, ..flat };
        Ok(self.initialise(Texture::new(&self.device, &desc)?, true, pending))
    }

    /// Tells the target whose own depth buffer this is that it has a new id, or is gone.
    pub(super) fn rename_depth(&mut self, old: TextureId, new: Option<TextureId>) {
        for depth in self.textures.iter_mut().map(|owner| &mut owner.depth) {
            if let Some(own) = depth.filter(|own| own.id == old) {
                *depth = new.map(|id| OwnDepth { id, ..own });
            }
        }
    }
}
