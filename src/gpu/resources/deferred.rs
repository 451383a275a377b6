//! Targets that get their image only once something uses them. A guest that draws just a HUD never pays for its
//! application surface.
//!
//! Until then such a texture has a null image, and the placeholder's view. Planning gives it both before it is used.

use std::sync::OnceLock;

use glam::UVec2;

use super::{PendingWork, Resources, Texture, TextureDesc, Transfer};
use crate::Result;
use crate::list::CommandList;
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Format, TextureId};

pub(super) struct DeferredTarget {
    format: Format,
    /// Set early if a host asks for the image, which it does through a shared reference.
    made: OnceLock<Texture>,
}

fn target_desc(name: &str, size: UVec2, format: Format) -> TextureDesc<'_> {
    TextureDesc { target: true, ..TextureDesc::flat(name, size, format) }
}

impl Resources {
    /// A flat, transparent target of one level and one sample.
    pub fn defer_target(&mut self, name: &str, size: UVec2, format: Format) -> Result<(TextureId, Flags)> {
        let (mut texture, _) =
            Texture::described(&self.device, &self.for_painter(target_desc(name, size, format)))?;
        texture.view = self.texture(self.placeholders[TextureKind::Flat as usize]).view;
        let (id, flags) = self.add_texture(texture, TextureKind::Flat);
        self.deferred.insert(id, DeferredTarget { format, made: OnceLock::new() });
        Ok((id, flags))
    }

    pub fn is_deferred(&self, id: TextureId) -> bool {
        self.deferred.contains_key(&id)
    }

    /// Like [`Resources::texture`], but a deferred one has its image.
    pub fn texture_with_image(&self, id: TextureId) -> Result<&Texture> {
        let texture = self.texture(id);
        let Some(DeferredTarget { format, made }) = self.deferred.get(&id) else { return Ok(texture) };
        if let Some(made) = made.get() {
            return Ok(made);
        }
        let new = Texture::new(
            &self.device,
            &self.for_painter(target_desc(&texture.name, texture.size.truncate(), *format)),
        )?;
        Ok(made.get_or_init(|| new))
    }

    /// Gives their images to the deferred targets that a finished list, the transfers or a host uses.
    pub fn undefer_used(&mut self, list: &CommandList, pending: &mut PendingWork) -> Result<()> {
        let is_used = |pending: &PendingWork, id: &TextureId, target: &DeferredTarget| {
            target.made.get().is_some()
                || list.states.iter().any(|state| state.target.textures().contains(id))
                || list.sampled.contains(id)
                || pending.textures().any(|(other, _)| other == *id)
        };
        while let Some((&id, _)) = self.deferred.iter().find(|(id, target)| is_used(pending, id, target)) {
            self.texture_with_image(id)?;
            let Some(mut made) = self.deferred.remove(&id).and_then(|target| target.made.into_inner()) else {
                break;
            };
            made.depth = self.texture(id).depth;
            *self.texture_mut(id) = made;
            self.enter_in_table(id);
            pending.push_first(Transfer::Initialise { texture: id, clear: true });
        }
        Ok(())
    }
}
