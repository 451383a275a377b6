//! Choosing and clearing the surfaces that a canvas draws on.

use glam::Vec4;

use crate::assets::Surface;
use crate::canvas::Canvas;
use crate::canvas::recorder::TargetSurfaces;
use crate::list::Clear;
use crate::types::{Contents, PixelRect};

impl Canvas<'_> {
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
        self.list.recorder.push_target();
        self.aim_at(surfaces, face);
    }

    /// Goes back to the target before the matching push, with its camera, viewport and scissor.
    #[doc(alias = "surface_reset_target")]
    pub fn pop_target(&mut self) {
        match self.list.recorder.pop_target() {
            Some(surfaces) => self.set_surfaces(surfaces),
            None => self.invalid(|| "`pop_target` has no matching `push_target`".into()),
        }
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

    pub(in crate::canvas) fn set_surfaces(&mut self, surfaces: TargetSurfaces) {
        self.list.recorder.set_surfaces(surfaces, self.assets);
        // Sampling a target is an error, which a draw with a cached shape would not notice.
        surfaces.iter().for_each(|surface| self.list.forget_sprite(surface.sprite()));
    }

    /// Fills the viewport, within any scissor, and resets its depth. Float surfaces take a [`Vec4`].
    #[doc(alias("draw_clear", "draw_clear_alpha"))]
    pub fn clear(&mut self, colour: impl Into<Vec4>) {
        let colour = Some(colour.into().into());
        self.list.recorder.clear(Clear { colour, depth: Some(1.0), ..Clear::default() }, &self.list.uniforms);
    }

    /// Fills the depth buffer with a value from 0, nearest, to 1.
    pub fn clear_depth(&mut self, depth: f32) {
        let depth = if depth >= 0.0 { depth.min(1.0) } else { 0.0 };
        self.list.recorder.clear(Clear { depth: Some(depth), ..Clear::default() }, &self.list.uniforms);
    }

    /// Fills the stencil buffer.
    pub fn clear_stencil(&mut self, value: u8) {
        self.list.recorder.clear(Clear { stencil: Some(value), ..Clear::default() }, &self.list.uniforms);
    }

    /// Rebuilds a surface's mipmaps now, which otherwise happens when it stops being the target. Without mipmaps,
    /// this does nothing.
    pub fn build_mipmaps(&mut self, surface: Surface) {
        if let Some((info, _)) = self.check(self.assets.surface(surface)) {
            self.list.recorder.build_mipmaps(surface.sprite(), info.texture);
        }
    }

    /// Says what the targets now hold, where the caller knows more than the draws tell.
    pub(crate) fn declare_contents(&mut self, contents: Contents) {
        self.list.recorder.declare_contents(contents);
    }
}
