//! Depth buffers that have a sprite: those that are sampled, shared between surfaces, or lent by a host.
//!
//! Such a buffer lasts for as long as a surface has it. It follows the size of the surface that it was made for, or,
//! once that has let go of it, of any that has it.

use glam::UVec2;

use super::{Core, Release};
use crate::assets::{Placement, Sprite, SpriteInfo, Surface};
use crate::error::ensure;
use crate::gpu::Texture;
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Format, TextureId};
use crate::{Error, Result};

fn depth_info(user: &SpriteInfo, (texture, flags): (TextureId, Flags), maker: Option<Surface>) -> SpriteInfo {
    let whole =
        SpriteInfo::whole(&format!("{} depth", user.name), texture, flags, user.size, Format::R32Float);
    SpriteInfo { placement: Placement::Depth(maker), ..whole }
}

impl Core {
    pub fn depth_texture(&mut self, surface: Surface) -> Result<Sprite> {
        let depth = self.depth_sprite(surface)?;
        let is_sampled = self.gpu.texture(self.assets.sprites[depth].texture).is_sampled();
        let what = "sampling this depth buffer; a multisampled or a lent one never can be";
        if is_sampled { Ok(depth) } else { Err(Error::Unsupported(what.into())) }
    }

    pub fn share_depth(&mut self, surface: Surface, owner: Surface) -> Result<()> {
        let [(info, details), (other, theirs)] = [self.assets.surface(surface)?, self.assets.surface(owner)?];
        ensure!(
            (info.size, details.samples) == (other.size, theirs.samples),
            "surfaces that share a depth buffer must agree in size and samples, but `{}` is {} with {}, and `{}` is {} with {}",
            info.name,
            info.size,
            details.samples,
            other.name,
            other.size,
            theirs.samples
        );
        let depth = self.depth_sprite(owner)?;
        self.attach_depth(surface, depth)
    }

    pub fn unshare_depth(&mut self, surface: Surface) -> Result<()> {
        self.assets.surface(surface)?;
        if self.assets.borrows_depth(surface) { self.give_own_depth(surface).map(drop) } else { Ok(()) }
    }

    pub fn import_depth(&mut self, surface: Surface, texture: Texture, size: UVec2) -> Result<()> {
        let (info, _) = self.assets.surface(surface)?;
        ensure!(info.size == size, "surface `{}` is {}, but the depth image is {size}", info.name, info.size);
        let depth = depth_info(info, self.gpu.add_texture(texture, TextureKind::Flat), None);
        let depth = self.assets.sprites.insert(depth);
        self.attach_depth(surface, depth)
    }

    fn depth_sprite(&mut self, surface: Surface) -> Result<Sprite> {
        self.assets.surface(surface)?.1.depth.map_or_else(|| self.give_own_depth(surface), Ok)
    }

    fn give_own_depth(&mut self, surface: Surface) -> Result<Sprite> {
        let (info, details) = self.assets.surface(surface)?;
        let is_first = details.depth.is_none();
        let depth = depth_info(info, self.gpu.separate_depth(info.texture)?, Some(surface));
        let depth = self.assets.sprites.insert(depth);
        // The first is the buffer that its draws use already, so forks stay good.
        if is_first {
            self.replace_depth(surface, Some(depth));
        } else {
            self.attach_depth(surface, depth)?;
        }
        Ok(depth)
    }

    /// Has later draws on a surface use this depth buffer, in place of the one that it had.
    fn attach_depth(&mut self, surface: Surface, depth: Sprite) -> Result<()> {
        self.finish_canvas();
        self.gpu.release_own_depth(self.assets.sprites[surface.sprite()].texture);
        match self.replace_depth(surface, Some(depth)) {
            Some(same) if same == depth => return Ok(()),
            Some(old) => self.leave_depth(old),
            None => {}
        }
        self.release(Release::DepthChoice)
    }

    pub(super) fn replace_depth(&mut self, surface: Surface, depth: Option<Sprite>) -> Option<Sprite> {
        std::mem::replace(&mut self.assets.sprites[surface.sprite()].surface.as_mut()?.depth, depth)
    }

    /// Frees a depth buffer that a surface has let go of, unless another has it.
    pub(super) fn leave_depth(&mut self, depth: Sprite) {
        let mut surfaces = self.assets.sprites.values().filter_map(|info| info.surface.as_ref());
        if surfaces.all(|details| details.depth != Some(depth)) {
            self.release_sprite(depth);
        }
    }

    /// Gives a new image to the depth buffer of a surface that is about to become `new`, if it follows that surface's size.
    pub(super) fn resize_depth(&mut self, surface: Surface, new: &SpriteInfo) -> Result<()> {
        let Some((depth, old @ &SpriteInfo { placement: Placement::Depth(Some(maker)), .. })) =
            self.assets.depth_of(surface)
        else {
            return Ok(());
        };
        let follows_another =
            maker != surface && self.assets.depth_of(maker).is_some_and(|(its, _)| its == depth);
        if follows_another || old.size == new.size {
            return Ok(());
        }
        let resized = depth_info(new, self.gpu.separate_depth(new.texture)?, Some(maker));
        // The handle keeps its place.
        let old = std::mem::replace(&mut self.assets.sprites[depth], resized);
        let old = self.assets.sprites.insert(old);
        self.release(Release::Sprite(old))
    }
}
