//! Pictures that a canvas makes as it draws, and keeps on the glyph pages: a whole label, or a shape's mask.

use glam::{Affine2, UVec2, Vec2};

use crate::Result;
use crate::assets::Label;
use crate::assets::fonts::{GlyphImage, GlyphKey, Memo, PictureKey, Piece, TextStyle, reach_of};
use crate::canvas::Canvas;
use crate::shader::abi::{Flags, Instance};
use crate::types::{Colour, Rect};

/// A picture, and how to draw it. Its rectangles are in its own texels, and may reach past it.
pub(in crate::canvas) struct Picture {
    /// A hash of all that its texels depend on.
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
            self.assets.fonts.pages().pin_picture(PictureKey::Other(hash), &mut self.list.glyphs, make);
        let pinned = self.check(pinned)??;
        let mut shape = pinned.shape_over(drawn, None);
        shape.texture.frame = pinned.shape_over(frame, None).uvs;
        shape.texture.size = frame_size.into();
        shape.texture.flags |= Flags::LOCAL;
        shape.uvs = drawn.map(|corner| (corner - frame.min) / frame.size()).edges();
        Some((self.list.store_glyph(&pinned, &shape), shape.texture.flags))
    }
}

/// A label that is drawn as one picture, since it has a margin.
pub(super) struct LabelPicture<'l> {
    pub label: &'l Label<'l>,
    pub placement: Affine2,
    pub frame: Option<Rect>,
    pub margin: f32,
}

impl LabelPicture<'_> {
    #[inline(never)]
    pub fn emit(
        &self,
        glyphs: impl Iterator<Item = (GlyphKey, Vec2)> + Clone,
        memo: &mut Memo<(TextStyle, u32), (), Piece>,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        let Self { label, placement, frame, margin } = *self;
        let (fonts, reach) = (&canvas.assets.fonts, reach_of(margin));
        let cut = |pieces: &mut _| fonts.cut_into_pieces(glyphs.clone(), reach, pieces);
        let ((), pieces) = memo.get_or_make((label.style, reach), label.text, cut)?;
        // Pieces take room on pages, so those out of view are left out, unless a shader might move them into it.
        let may_skip = pieces.len() > 1 && canvas.sync() && canvas.list.uniforms.is_rigid();
        let view = may_skip.then(|| canvas.visible_rect()).flatten();
        for piece in pieces {
            // The pixel of padding around a picture is drawn too.
            let Some(drawn) = Rect::from(piece.area).grown(margin + 1.0).intersection(piece.tile) else {
                continue;
            };
            let corners = drawn.corners().map(|corner| placement.transform_point2(corner));
            if view.is_some_and(|view| view.intersection(Rect::around(corners)).is_none()) {
                continue;
            }
            // A tint would reach colour glyphs too, so beside those the others get theirs as they are pasted.
            let ink = if piece.has_own_colours { label.tint.colour().with_alpha(1.0) } else { Colour::WHITE };
            let paste = || fonts.paste(glyphs.clone(), piece, ink);
            let key = PictureKey::Piece(piece.id, ink);
            let Some(pinned) = fonts.pages().pin_picture(key, &mut canvas.list.glyphs, paste)? else {
                continue;
            };
            let shape = pinned.shape_over(drawn, frame);
            canvas.on_grid(canvas.shaped_grid(drawn.size() * label.scale), |canvas| {
                if canvas.sync() {
                    let instance = Instance {
                        position: placement.translation.into(),
                        scale: label.scale.into(),
                        degrees: label.degrees,
                        colour: label.tint.packed() | pinned.whiten(),
                        shape: canvas.list.store_glyph(&pinned, &shape),
                        record: 0,
                    };
                    canvas.emit(instance, shape.texture.flags);
                }
            });
        }
        Ok(())
    }
}
