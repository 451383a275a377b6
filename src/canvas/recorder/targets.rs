//! Which surfaces are drawn on, and the commands that work on them as a whole.

use glam::{UVec2, Vec4};

use super::{Dirty, Recorder, Saved, State};
use crate::Result;
use crate::assets::{Assets, Sprite, Surface};
use crate::canvas::Canvas;
use crate::error::ensure;
use crate::list::{Clear, Command, MAX_TARGETS, Target};
use crate::shader::TextureKind;
use crate::types::{Contents, PixelRect};

/// The handles of the current targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::canvas) struct TargetSurfaces {
    handles: [Option<Surface>; MAX_TARGETS],
    face: u8,
    /// Known once they have been resolved.
    pub multisampled: bool,
    pub(super) cube: bool,
}

impl TargetSurfaces {
    /// Too many surfaces become none, which is then reported like any other bad target.
    pub fn new(surfaces: &[Surface], face: u8) -> Self {
        let fits = surfaces.len() <= MAX_TARGETS;
        let handles = std::array::from_fn(|index| surfaces.get(index).copied().filter(|_| fits));
        Self { handles, face, ..Self::default() }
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
        let mut target = Target::default();
        target.face = self.face;
        let mut shape = None;
        for surface in self.iter() {
            let (info, details) = assets.surface(surface)?;
            let (name, own_shape) = (&info.name, (info.size, details.samples));
            ensure!(!target.textures().contains(&info.texture), "surface `{name}` is a target twice");
            let alike = *shape.get_or_insert(own_shape) == own_shape;
            ensure!(alike, "surface `{name}` differs from the other targets in size or sample count");
            self.multisampled |= details.samples > 1;
            self.cube |= info.kind == TextureKind::Cube;
            let faces = if info.kind == TextureKind::Cube { 6 } else { 1 };
            ensure!(self.face < faces, "surface `{name}` has no face {}", self.face);
            if let (0, Some(depth)) =
                (target.count, details.depth.and_then(|depth| assets.sprites.get(depth)))
            {
                ensure!(
                    depth.size == info.size,
                    "surface `{name}` is {}, but `{}` is {}; resize what shares a depth buffer together, or lend another",
                    info.size,
                    depth.name,
                    depth.size
                );
                target = target.with_depth(Some(depth.texture));
            }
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

    /// Ends the drawing on the current targets, and brings their mipmaps up to date.
    pub(super) fn leave_targets(&mut self) {
        self.close_batch();
        while let Some(target) = self.contents.pop_target() {
            if let Some(texture) = target.mipmaps.filter(|_| target.changed) {
                self.push_command(Command::Mipmaps(texture));
            }
        }
    }
}

impl Canvas<'_> {
    /// The size of the target, in pixels.
    pub fn size(&self) -> UVec2 {
        self.list.recorder.target.unwrap_or_default().1
    }

    /// Draws on another surface until [`Canvas::pop_target`], with a viewport and camera that cover it
    /// and no scissor. Other settings carry over.
    #[doc(alias = "surface_set_target")]
    pub fn push_target(&mut self, surface: Surface) {
        self.push_targets(&[surface]);
    }

    /// Like [`Canvas::push_target`] for up to four surfaces of one size, which are `gl_FragData[0]`
    /// onwards. They share the depth buffer of the first.
    pub fn push_targets(&mut self, surfaces: &[Surface]) {
        self.push_faces(surfaces, 0);
    }

    /// Like [`Canvas::push_target`] for one face of a cube surface: +x, -x, +y, -y, +z, -z.
    pub fn push_cube_face(&mut self, surface: Surface, face: u8) {
        self.push_faces(&[surface], face);
    }

    fn push_faces(&mut self, surfaces: &[Surface], face: u8) {
        let recorder = &mut self.list.recorder;
        recorder.close_batch();
        recorder.sorter.enter_target(&recorder.list, recorder.state.depth);
        let State { camera, viewport, scissor, .. } = recorder.state;
        recorder.stack.push(Saved::Target { surfaces: recorder.surfaces, camera, viewport, scissor });
        self.aim_at(surfaces, face);
    }

    /// Goes back to the target before the matching push, with its camera, viewport and scissor.
    #[doc(alias = "surface_reset_target")]
    pub fn pop_target(&mut self) {
        let recorder = &mut self.list.recorder;
        let saved = recorder.stack.pop_if(|saved| matches!(saved, Saved::Target { .. }));
        let Some(Saved::Target { surfaces, camera, viewport, scissor }) = saved else {
            return self.invalid(|| "`pop_target` has no matching `push_target`".into());
        };
        recorder.close_batch();
        recorder.sorter.leave_target();
        (recorder.state.camera, recorder.state.viewport, recorder.state.scissor) =
            (camera, viewport, scissor);
        self.set_surfaces(surfaces);
    }

    /// Runs `draw` on another surface.
    pub fn on<R>(&mut self, surface: Surface, draw: impl FnOnce(&mut Self) -> R) -> R {
        self.push_target(surface);
        let result = draw(self);
        self.pop_target();
        result
    }

    pub(in crate::canvas) fn aim_at(&mut self, surfaces: &[Surface], face: u8) {
        self.set_surfaces(TargetSurfaces::new(surfaces, face));
        self.set_viewport(PixelRect::of_size(self.size()));
    }

    pub(super) fn set_surfaces(&mut self, mut surfaces: TargetSurfaces) {
        let recorder = &mut self.list.recorder;
        // Going from one face of a cube to the next is not leaving it, so its mipmaps are built only once.
        if surfaces.handles != recorder.surfaces.handles || !recorder.contents.has_targets() {
            recorder.leave_targets();
            for sprite in surfaces.iter().map(Surface::sprite) {
                if let Some(info) = self.assets.sprites.get(sprite) {
                    recorder.contents.add_target(sprite, info);
                }
            }
        }
        recorder.target = surfaces.resolve(self.assets).map_err(|error| recorder.list.fail(|| error)).ok();
        recorder.surfaces = surfaces;
        recorder.dirty |= Dirty::BATCH_STATE | Dirty::ENVIRONMENT | Dirty::BINDINGS;
        // Sampling a target is an error, which a draw with a cached shape would not notice.
        surfaces.iter().for_each(|surface| self.list.forget_sprite(surface.sprite()));
    }

    /// Fills the viewport, within any scissor, and resets its depth, unless that is [another
    /// surface's](crate::Renderer::share_depth) or a host's. Float surfaces take a [`Vec4`].
    #[doc(alias("draw_clear", "draw_clear_alpha"))]
    pub fn clear(&mut self, colour: impl Into<Vec4>) {
        let borrows =
            self.list.recorder.surfaces.iter().next().is_some_and(|it| self.assets.borrows_depth(it));
        let (colour, depth) = (Some(colour.into().into()), (!borrows).then_some(1.0));
        self.push_clear(Clear { colour, depth, ..Clear::default() });
    }

    /// Fills the depth buffer with a value from 0, nearest, to 1.
    pub fn clear_depth(&mut self, depth: f32) {
        let depth = if depth >= 0.0 { depth.min(1.0) } else { 0.0 };
        self.push_clear(Clear { depth: Some(depth), ..Clear::default() });
    }

    /// Fills the stencil buffer.
    pub fn clear_stencil(&mut self, value: u8) {
        self.push_clear(Clear { stencil: Some(value), ..Clear::default() });
    }

    fn push_clear(&mut self, clear: Clear) {
        let recorder = &mut self.list.recorder;
        if recorder.target.is_some() {
            recorder.close_batch_at_depth();
            let state = recorder.batch_state(&self.list.uniforms);
            let premultiply = clear.colour.map_or(0, |colour| recorder.note_clear(&state, colour.into()));
            let state = recorder.list.intern_state(&state);
            recorder.list.push(Command::Clear(Clear { state, premultiply, ..clear }));
        }
    }

    /// Rebuilds a surface's mipmaps now, which otherwise happens when it stops being the target. Without mipmaps,
    /// this does nothing.
    pub fn build_mipmaps(&mut self, surface: Surface) {
        if let Some((info, _)) = self.check(self.assets.surface(surface)) {
            self.list.recorder.push_command(Command::Mipmaps(info.texture));
            self.list.recorder.contents.mipmaps_built(surface.sprite());
        }
    }

    /// Says what the targets now hold, where the caller knows more than the draws tell.
    pub(crate) fn declare_contents(&mut self, contents: Contents) {
        self.list.recorder.close_batch();
        self.list.recorder.contents.change(|_, _| contents);
    }
}
