//! Lending the glyph pages to other pictures that a canvas makes as it draws.

use glam::{UVec2, Vec2};

use crate::assets::fonts::font::{GlyphImage, lock};
use crate::assets::fonts::pages::PictureKey;
use crate::canvas::Canvas;
use crate::shader::abi::Flags;
use crate::types::Rect;

/// Its rectangles are in its own texels, and may reach past it.
pub(in crate::canvas) struct Picture {
    /// Of all that its texels depend on.
    pub hash: blake3::Hash,
    pub size: UVec2,
    pub drawn: Rect,
    /// What a shader's coordinates run 0 to 1 across.
    pub frame: Rect,
    /// The size that a shader takes the frame to have.
    pub frame_size: Vec2,
}

impl Canvas<'_> {
    /// Stores a shape that draws a picture, and gives its slot and flags. `texels` is called unless the
    /// picture is still on a page.
    pub(in crate::canvas) fn store_picture(
        &mut self,
        &Picture { hash, size, drawn, frame, frame_size }: &Picture,
        texels: impl FnOnce() -> Vec<[u8; 4]>,
    ) -> Option<(u32, Flags)> {
        let make = || Ok(GlyphImage { size, texels: texels(), ..GlyphImage::default() });
        let pinned =
            lock(&self.assets.fonts.pages).pin_picture(PictureKey::Other(hash), &mut self.list.glyphs, make);
        let pinned = self.check(pinned)??;
        let mut shape = pinned.shape_over(drawn, None);
        shape.texture.frame = pinned.shape_over(frame, None).uvs;
        shape.texture.size = frame_size.into();
        shape.texture.flags |= Flags::LOCAL;
        shape.uvs =
            Rect { min: (drawn.min - frame.min) / frame.size(), max: (drawn.max - frame.min) / frame.size() }
                .edges();
        Some((self.list.store_glyph(&pinned, &shape), shape.texture.flags))
    }
}
