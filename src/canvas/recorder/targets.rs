//! Which surfaces are drawn on, and the commands that work on them as a whole.

use glam::UVec2;

use super::{Dirty, Recorder, Saved, State};
use crate::Result;
use crate::assets::{Assets, Sprite, Surface};
use crate::canvas::uniforms::Uniforms;
use crate::error::ensure;
use crate::list::{Clear, Command, MAX_TARGETS, Target};
use crate::shader::TextureKind;
use crate::types::{Contents, TextureId};

/// The handles of the current targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::canvas) struct TargetSurfaces {
    handles: [Option<Surface>; MAX_TARGETS],
    face: u8,
    /// Known once they have been resolved.
    multisampled: bool,
    pub(super) cube: bool,
}

impl TargetSurfaces {
    /// Too many surfaces become none, which is then reported like any other bad target.
    pub fn new(surfaces: &[Surface], face: u8) -> Self {
        let fits = surfaces.len() <= MAX_TARGETS;
        let handles = std::array::from_fn(|index| surfaces.get(index).copied().filter(|_| fits));
        Self { handles, face, ..Self::default() }
    }

    pub fn is_multisampled(&self) -> bool {
        self.multisampled
    }

    pub fn contains(&self, sprite: Sprite) -> bool {
        self.iter().any(|surface| surface.sprite() == sprite)
    }

    /// How many samples each pixel has.
    pub fn samples(&self, assets: &Assets) -> u32 {
        self.iter().find_map(|surface| assets.surface(surface).ok()).map_or(1, |(_, details)| details.samples)
    }

    pub fn iter(&self) -> impl Iterator<Item = Surface> + use<> {
        self.handles.into_iter().flatten()
    }

    fn resolve(&mut self, assets: &Assets) -> Result<(Target, UVec2)> {
        let mut target = Target { face: self.face, ..Target::default() };
        let mut shape = None;
        for surface in self.iter() {
            let (info, details) = assets.surface(surface)?;
            ensure!(!target.textures().contains(&info.texture), "surface `{}` is a target twice", info.name);
            ensure!(
                *shape.get_or_insert((info.size, details.samples)) == (info.size, details.samples),
                "surface `{}` differs from the other targets in size or sample count",
                info.name
            );
            self.multisampled |= details.samples > 1;
            self.cube |= info.kind == TextureKind::Cube;
            let faces = if info.kind == TextureKind::Cube { 6 } else { 1 };
            ensure!(self.face < faces, "surface `{}` has no face {}", info.name, self.face);
            target.textures[usize::from(target.count)] = info.texture;
            target.count += 1;
        }
        ensure!(target.count > 0, "a canvas draws on 1 to {MAX_TARGETS} surfaces at once");
        Ok((target, shape.unwrap_or_default().0))
    }
}

impl Recorder {
    #[inline]
    pub fn surfaces(&self) -> &TargetSurfaces {
        &self.surfaces
    }

    /// `None` while a target is stale or otherwise cannot be drawn on.
    #[inline]
    pub fn target_size(&self) -> Option<UVec2> {
        self.target.map(|(_, size)| size)
    }

    /// Saves what [`Self::pop_target`] restores.
    pub fn push_target(&mut self) {
        self.close_batch();
        self.sorter.enter_target(&self.list, self.state.depth);
        let State { camera, viewport, scissor, .. } = self.state;
        self.stack.push(Saved::Target { surfaces: self.surfaces, camera, viewport, scissor });
    }

    /// Restores the view of the matching push, if there is one, and gives the surfaces to set again.
    pub fn pop_target(&mut self) -> Option<TargetSurfaces> {
        let saved = self.stack.pop_if(|saved| matches!(saved, Saved::Target { .. }));
        let Some(Saved::Target { surfaces, camera, viewport, scissor }) = saved else { return None };
        self.close_batch();
        self.sorter.leave_target();
        (self.state.camera, self.state.viewport, self.state.scissor) = (camera, viewport, scissor);
        Some(surfaces)
    }

    pub fn set_surfaces(&mut self, mut surfaces: TargetSurfaces, assets: &Assets) {
        // Going from one face of a cube to the next is not leaving it, so its mipmaps are built only once.
        if surfaces.handles != self.surfaces.handles || self.contents.targets().is_empty() {
            self.leave_targets();
            for sprite in surfaces.iter().map(Surface::sprite) {
                if let Some(info) = assets.sprites.get(sprite) {
                    self.contents.add_target(sprite, info);
                }
            }
        }
        self.target = surfaces.resolve(assets).map_err(|error| self.list.fail(|| error)).ok();
        self.surfaces = surfaces;
        self.dirty |= Dirty::BATCH_STATE | Dirty::ENVIRONMENT | Dirty::BINDINGS;
    }

    /// Ends the drawing on the current targets, and brings their mipmaps up to date.
    pub(super) fn leave_targets(&mut self) {
        self.close_batch();
        while let Some(target) = self.contents.pop_target() {
            if let Some(texture) = target.outdated_mipmaps() {
                self.push_command(Command::Mipmaps(texture));
            }
        }
    }

    pub fn build_mipmaps(&mut self, surface: Sprite, texture: TextureId) {
        self.push_command(Command::Mipmaps(texture));
        self.contents.mipmaps_built(surface);
    }

    pub fn clear(&mut self, clear: Clear, uniforms: &Uniforms) {
        if self.target.is_none() {
            return;
        }
        self.close_batch();
        self.sorter.move_to(&self.list, self.state.depth);
        let state = self.batch_state(uniforms);
        let premultiply = clear.colour.map_or(0, |colour| self.note_clear(&state, colour.into()));
        let state = self.list.intern_state(&state);
        self.list.push(Command::Clear(Clear { state, premultiply, ..clear }));
    }

    pub fn declare_contents(&mut self, contents: Contents) {
        self.close_batch();
        self.contents.change(|_, _| contents);
    }
}
