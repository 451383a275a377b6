//! Drawing added light under a precompiled shader of interface version 1.
//!
//! Such a shader would divide the light by an alpha of 0, and nothing would show. So it gets the surface's
//! premultiplied colour as it is, under a blend that expects that.

use glam::Vec4;

use crate::assets::Sprite;
use crate::canvas::Canvas;
use crate::types::{Colour, Contents};

impl Canvas<'_> {
    #[inline]
    pub(super) fn would_lose_light(&self, sprite: Sprite) -> bool {
        let blend = self.state().blend;
        let is_lit = |info| self.list.contents_of(sprite, info) == Contents::Lit;
        self.shader_info().is_some_and(|shader| shader.program.interface_version() == 1)
            && blend != blend.for_premultiplied()
            && self.assets.sprites.get(sprite).is_some_and(is_lit)
    }

    #[cold]
    pub(super) fn keeping_light(&mut self, draw: impl FnOnce(&mut Self)) {
        self.scoped(|canvas| {
            canvas.set_blend(canvas.state().blend.for_premultiplied());
            canvas.set_tint(premultiplied(canvas.state().tint));
            draw(canvas);
        });
    }
}

pub(super) fn premultiplied(colour: Colour) -> Colour {
    let colour = Vec4::from(colour);
    (colour * colour.w).with_w(colour.w).into()
}
