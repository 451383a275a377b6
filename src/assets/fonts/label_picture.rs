//! A label as one picture, for a shader with a margin.
//!
//! Glyph by glyph, each outline or glow would lie over the letters before it, and blend again where it meets
//! the next. So the glyphs are pasted together first. A large label is cut into pieces that overlap by the
//! margin, each of which draws only its own tile.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use glam::{IVec2, UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::font::{Fonts, GlyphImage, GlyphKey, lock, new_stamp};
use crate::Result;
use crate::types::{Colour, PixelRect, Rect};

/// The side of a tile, which leaves room on a page for the margins of the stock effects.
const TILE: i32 = 960;
/// How far past its tile a piece can hold glyphs.
const MAX_REACH: u32 = 1024;
/// When more texels of glyphs than this are kept for pasting, all are forgotten.
const KEPT_TEXELS: usize = 1 << 22;
/// What keeping a glyph costs besides its texels, in texels.
const ENTRY_TEXELS: usize = 32;

/// A part of a label that is one picture. Its rectangles are relative to the label's position.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// Names its picture among all pieces.
    pub id: u64,
    /// The area that it alone draws. The tiles at the edges of the label reach outwards without end.
    pub tile: Rect,
    /// What its picture holds.
    pub area: PixelRect,
    /// Whether some of its glyphs ignore the label's colour.
    pub has_own_colours: bool,
}

/// The pixels of glyphs that were lately pasted, so that a label which changes need not make them again.
#[derive(Default)]
pub(super) struct GlyphImages {
    images: FxHashMap<GlyphKey, GlyphImage>,
    texels: usize,
}

impl GlyphImages {
    fn get(&mut self, key: GlyphKey, fonts: &Fonts) -> Result<&GlyphImage> {
        if self.texels > KEPT_TEXELS {
            *self = Self::default();
        }
        Ok(match self.images.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = fonts.rasterise(key)?;
                self.texels += ENTRY_TEXELS + image.texels.len();
                entry.insert(image)
            }
        })
    }
}

/// How far from a pixel a shader with this margin reads, through a filter.
pub(crate) fn reach_of(margin: f32) -> u32 {
    ((margin.ceil() + 1.0) as u32).min(MAX_REACH)
}

impl Fonts {
    /// Appends the pieces of a label with these glyphs and pens. A tile with no glyph in reach has none.
    pub(crate) fn cut_into_pieces(
        &self,
        glyphs: impl Iterator<Item = (GlyphKey, Vec2)>,
        reach: u32,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let (mut images, mut inked) = (lock(&self.images), Vec::new());
        for (key, pen) in glyphs {
            let image = images.get(key, self)?;
            inked.extend(image.area_at(pen).map(|area| (area, image.keeps_colour)));
        }
        let Some(all) = inked.iter().map(|&(area, _)| area).reduce(union) else { return Ok(()) };
        let last = (all.size.as_ivec2() - 1) / TILE;
        let index_of = |pixel: IVec2| ((pixel - all.position) / TILE).clamp(IVec2::ZERO, last);

        let mut found = BTreeMap::new();
        for (area, keeps_colour) in inked {
            let [from, to] = [area.grown(reach).position, area.grown(reach).end() - 1].map(index_of);
            for index in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y))) {
                let tile =
                    PixelRect { position: all.position + index * TILE, size: UVec2::splat(TILE as u32) };
                let Some(area) = area.intersection(tile.grown(reach)) else { continue };
                let piece = found.entry((index.y, index.x)).or_insert_with(|| {
                    let Rect { min, max } = tile.into();
                    let min = Vec2::select(index.cmpeq(IVec2::ZERO), Vec2::NEG_INFINITY, min);
                    let max = Vec2::select(index.cmpeq(last), Vec2::INFINITY, max);
                    Piece { id: new_stamp(), tile: Rect { min, max }, area, has_own_colours: false }
                });
                piece.area = union(piece.area, area);
                piece.has_own_colours |= keeps_colour;
            }
        }
        pieces.extend(found.into_values());
        Ok(())
    }

    /// Makes the picture of a piece. `ink` multiplies the glyphs that do not keep their own colours.
    pub(crate) fn paste(
        &self,
        glyphs: impl Iterator<Item = (GlyphKey, Vec2)>,
        piece: &Piece,
        ink: Colour,
    ) -> Result<GlyphImage> {
        let PixelRect { position: offset, size } = piece.area;
        let mut texels = vec![[255, 255, 255, 0]; size.element_product() as usize];
        let mut images = lock(&self.images);
        for (key, pen) in glyphs {
            let image = images.get(key, self)?;
            let Some(area) = image.area_at(pen) else { continue };
            let Some(common) = area.intersection(piece.area) else { continue };
            let ink = if image.keeps_colour { Colour::WHITE } else { ink };
            for y in common.position.y..common.end().y {
                let row_in = |area: PixelRect| {
                    let start = (common.position.with_y(y) - area.position).as_usizevec2();
                    let first = start.y * area.size.x as usize + start.x;
                    first..first + common.size.x as usize
                };
                for (below, &above) in texels[row_in(piece.area)].iter_mut().zip(&image.texels[row_in(area)])
                {
                    *below = over(above, ink, *below);
                }
            }
        }
        Ok(GlyphImage { size, offset, texels, keeps_colour: piece.has_own_colours })
    }
}

impl GlyphImage {
    /// `None` if it has no pixels, or lies farther off than a float can count pixels.
    fn area_at(&self, pen: Vec2) -> Option<PixelRect> {
        let corner = pen + self.offset.as_vec2();
        (!self.texels.is_empty() && corner.abs().max_element() < (1 << 24) as f32)
            .then(|| PixelRect { position: corner.as_ivec2(), size: self.size })
    }
}

fn union(a: PixelRect, b: PixelRect) -> PixelRect {
    let position = a.position.min(b.position);
    PixelRect { position, size: (a.end().max(b.end()) - position).as_uvec2() }
}

/// One texel times `ink`, over another. All have straight alpha.
#[inline]
fn over(above: [u8; 4], ink: Colour, below: [u8; 4]) -> [u8; 4] {
    if above[3] == 0 {
        return below;
    }
    if below[3] == 0 && ink == Colour::WHITE {
        return above;
    }
    let [above, ink, below] = [above.into(), ink, below.into()].map(Vec4::from);
    let alpha = above.w + below.w * (1.0 - above.w);
    Colour::from(below.lerp(above * ink, above.w / alpha).with_w(alpha)).into()
}
