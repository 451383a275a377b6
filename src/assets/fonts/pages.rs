//! The texture pages that glyphs live on.
//!
//! A canvas cannot make a texture, so a new page is at first only an allocator, and the renderer makes its texture
//! before the draws are replayed. Pages are evicted whole, between submissions, so no texel is ever written twice.

use std::sync::{Arc, OnceLock};

use etagere::{BucketedAtlasAllocator, size2};
use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use super::font::{Fonts, GlyphImage, GlyphKey};
use crate::Result;
use crate::assets::bleed;
use crate::error::ensure;
use crate::shader::abi::{Flags, RectShape, Slot, TextureValue, slots_of};
use crate::types::{Colour, PixelRect, Rect, TextureId, with_defaults};

/// The side of a page, unless the renderer's pages are smaller or one glyph is larger.
const PAGE_SIDE: u32 = 1024;
/// How many pages are kept beyond twice what recent submissions drew from.
const SPARE_PAGES: u64 = 4;
const MAX_TEXELS: u64 = 64 << 20;
/// The transparent texels around a glyph. They are drawn with it, so that filtering fades its edges
/// out, and a filter that reaches past them finds only those of a neighbour.
const PADDING: u32 = 1;
/// Staging memory for more texels than this is not kept.
const KEPT_TEXELS: usize = 1 << 16;

new_key_type! {
    struct PageId;
}

/// Names something on a page.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PictureKey {
    Glyph(GlyphKey),
    /// A [piece](super::label_picture::Piece) of a label, and the colour that its plain glyphs were pasted in.
    Piece(u64, Colour),
    /// Any other picture that a canvas makes, such as a shape's mask, by the hash of what it shows.
    Other(blake3::Hash),
}

/// A page's texture, once the renderer has made it. Each list that draws from the page holds a clone.
type Pin = Arc<OnceLock<(TextureId, Flags)>>;

struct Page {
    size: UVec2,
    /// `None` if one glyph fills it.
    packer: Option<BucketedAtlasAllocator>,
    pin: Pin,
    last_used: u64,
}

impl Page {
    fn texture(&self) -> Option<(TextureId, Flags)> {
        self.pin.get().copied()
    }

    fn allocate(&mut self, size: UVec2) -> Option<IVec2> {
        let room = self.packer.as_mut()?.allocate(size2(size.x as i32, size.y as i32))?;
        Some(room.rectangle.min.to_array().into())
    }
}

#[derive(Clone, Copy)]
struct ResidentPicture {
    page: PageId,
    area: PixelRect,
    offset: IVec2,
    keeps_colour: bool,
    last_used: u64,
}

/// A glyph or picture that is kept on its page until the list that draws it is reset.
#[derive(Clone, Copy)]
pub(crate) struct Pinned {
    /// Its corners are relative to the pen.
    pub shape: RectShape,
    keeps_colour: bool,
    /// Its page, if that has no texture yet.
    unmade: Option<PageId>,
}

impl Pinned {
    /// A shape for one use: over a rectangle that may reach past it, and perhaps as part of a frame. Both are
    /// relative to the pen.
    #[inline(always)]
    pub fn shape_over(&self, drawn: Rect, frame: Option<Rect>) -> RectShape {
        let (corners, uvs) = (self.corners(), Rect::of_edges(self.shape.uvs));
        let texel = uvs.size() / corners.size();
        let on_page = |Rect { min, max }| {
            Rect { min: uvs.min + (min - corners.min) * texel, max: uvs.max + (max - corners.max) * texel }
                .edges()
        };
        let mut texture = self.shape.texture;
        texture.flags |= Flags::CLIP;
        if let Some(frame) = frame {
            // Accents alone have no width, and shaders divide by it.
            let frame = Rect::at(frame.min, frame.size().max(Vec2::ONE));
            (texture.frame, texture.size) = (on_page(frame), frame.size().into());
        }
        RectShape { texture, corners: drawn.edges(), uvs: on_page(drawn) }
    }

    #[inline]
    pub fn corners(&self) -> Rect {
        Rect::of_edges(self.shape.corners)
    }

    /// The bits to set in the label's packed colour: all of red, green and blue if the glyph has colours of its own.
    pub fn whiten(&self) -> u32 {
        if self.keeps_colour { Colour::rgba(255, 255, 255, 0).packed() } else { 0 }
    }
}

/// The pages that a draw list keeps from being evicted, and its shapes that wait for their textures.
#[derive(Default)]
pub(crate) struct GlyphUses {
    pins: Vec<Pin>,
    /// The slots of the shapes whose page had no texture.
    unmade: Vec<(u32, PageId)>,
    round: u64,
}

impl GlyphUses {
    pub fn reset(&mut self) {
        self.pins.clear();
        self.unmade.clear();
        self.round += 1;
    }

    /// Takes on those of a list whose heap was appended at this slot.
    pub fn absorb(&mut self, other: &Self, heap: u32) {
        self.pins.extend_from_slice(&other.pins);
        self.unmade.extend(other.unmade.iter().map(|&(slot, page)| (heap + slot, page)));
    }

    /// Changes when the shapes stored so far must not be used for further draws.
    #[inline]
    pub fn round(&self) -> u64 {
        self.round
    }

    /// Those of the pages that it holds, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.pins.iter().filter_map(|pin| Some(pin.get()?.0))
    }

    /// Notes that a shape at this slot draws a glyph, in case it has yet to be given its texture.
    #[inline(always)]
    pub fn note_shape(&mut self, glyph: &Pinned, slot: u32) {
        if let Some(page) = glyph.unmade {
            self.unmade.push((slot, page));
        }
    }
}

with_defaults! {
    pub(crate) struct GlyphPages {
        side: u32 = PAGE_SIDE,
        /// The most texels that the pages may have.
        limit: u64 = MAX_TEXELS,
        pages: SlotMap<PageId, Page> = SlotMap::default(),
        /// `None` for a glyph without pixels.
        glyphs: FxHashMap<PictureKey, Option<ResidentPicture>> = FxHashMap::default(),
        /// What waits to be uploaded. The texels follow each other in `staged_texels`.
        staged: Vec<(PageId, PixelRect)> = Vec::new(),
        staged_texels: Vec<[u8; 4]> = Vec::new(),
        /// Counts submissions.
        now: u64 = 1,
        /// The texels of the glyphs that were drawn since the last submission.
        drawn: u64 = 0,
        /// The most that `drawn` has been, slowly forgotten.
        peak: u64 = 0,
        /// Whether a glyph was refused since the last submission, so that others are not even made.
        full: bool = false,
    }
}

impl GlyphPages {
    pub fn limit_side(&mut self, side: u32) {
        self.side = self.side.min(side);
    }

    pub fn pin(&mut self, key: GlyphKey, fonts: &Fonts, uses: &mut GlyphUses) -> Result<Option<Pinned>> {
        self.pin_picture(PictureKey::Glyph(key), uses, || fonts.rasterise(key))
    }

    /// Puts a picture on a page unless it is there, and keeps it there for `uses`. `None` if it has no pixels.
    pub fn pin_picture(
        &mut self,
        key: PictureKey,
        uses: &mut GlyphUses,
        make: impl FnOnce() -> Result<GlyphImage>,
    ) -> Result<Option<Pinned>> {
        if !self.glyphs.contains_key(&key) {
            self.check_room()?;
            let resident = self.add(&make()?)?;
            self.glyphs.insert(key, resident);
        }
        let Some(Some(glyph)) = self.glyphs.get_mut(&key) else { return Ok(None) };
        if std::mem::replace(&mut glyph.last_used, self.now) != self.now {
            self.drawn += texels(glyph.area.size);
        }
        let page = &mut self.pages[glyph.page];
        page.last_used = self.now;
        if !uses.pins.iter().rev().any(|pin| Arc::ptr_eq(pin, &page.pin)) {
            uses.pins.push(page.pin.clone());
        }

        let (area, (TextureId(image), flags)) = (Rect::from(glyph.area), page.texture().unwrap_or_default());
        let uvs = area.map(|corner| corner / page.size.as_vec2()).edges();
        let flags = flags | Flags::REGION | Flags::STRAIGHT;
        let texture = TextureValue { image, flags, size: area.size().into(), frame: uvs, bounds: uvs };
        let corners = Rect::at(glyph.offset.as_vec2(), area.size()).edges();
        let shape = RectShape { texture, corners, uvs };
        let unmade = page.texture().is_none().then_some(glyph.page);
        Ok(Some(Pinned { shape, keeps_colour: glyph.keeps_colour, unmade }))
    }

    fn add(&mut self, image: &GlyphImage) -> Result<Option<ResidentPicture>> {
        if image.texels.is_empty() || image.texels.len() as u64 != texels(image.size) {
            return Ok(None);
        }
        let size = image.size + 2 * PADDING;
        let (page, position) = self.allocate(size)?;
        let area = PixelRect { position, size };
        self.staged.push((page, area));

        let first = self.staged_texels.len();
        self.staged_texels.resize(first + texels(size) as usize, [255, 255, 255, 0]);
        let padded = &mut self.staged_texels[first..];
        let rows = padded.chunks_exact_mut(size.x as usize).skip(PADDING as usize);
        for (row, source) in rows.zip(image.texels.chunks_exact(image.size.x as usize)) {
            row[PADDING as usize..][..source.len()].copy_from_slice(source);
        }
        if image.texels.iter().any(|texel| texel[..3] != [255; 3]) {
            bleed(padded, size);
        }
        let offset = image.offset - PADDING as i32;
        Ok(Some(ResidentPicture { page, area, offset, keeps_colour: image.keeps_colour, last_used: 0 }))
    }

    fn allocate(&mut self, size: UVec2) -> Result<(PageId, IVec2)> {
        if let Some(room) = self.pages.iter_mut().find_map(|(id, page)| Some((id, page.allocate(size)?))) {
            return Ok(room);
        }
        let packer = BucketedAtlasAllocator::new(size2(self.side as i32, self.side as i32));
        let mut page =
            Page { size: UVec2::splat(self.side), packer: Some(packer), pin: Pin::default(), last_used: 0 };
        let position = page.allocate(size).unwrap_or_else(|| {
            (page.size, page.packer) = (size, None);
            IVec2::ZERO
        });
        self.full = self.held() + texels(page.size) > self.limit;
        self.check_room()?;
        Ok((self.pages.insert(page), position))
    }

    fn check_room(&self) -> Result<()> {
        let advice = "use fewer sizes, and `scaled`";
        ensure!(!self.full, "the glyphs of one submission do not fit in 256 MiB; {advice}");
        Ok(())
    }

    fn held(&self) -> u64 {
        self.pages.values().map(|page| texels(page.size)).sum()
    }

    /// Has `make` make the textures of new pages. A page that fails is dropped.
    pub fn make_textures(&mut self, mut make: impl FnMut(UVec2) -> Option<(TextureId, Flags)>) {
        if self.staged.is_empty() {
            return;
        }
        let count = self.pages.len();
        self.pages.retain(|_, page| {
            page.texture().is_some() || make(page.size).is_some_and(|made| page.pin.set(made).is_ok())
        });
        if self.pages.len() < count {
            self.forget_glyphs_of_lost_pages();
        }
    }

    /// Hands over the pixels of new glyphs. No draw has sampled their areas.
    pub fn take_uploads(&mut self, mut upload: impl FnMut(TextureId, PixelRect, &[u8])) {
        let mut rest = &self.staged_texels[..];
        for (page, area) in self.staged.drain(..) {
            let own;
            (own, rest) = rest.split_at(texels(area.size) as usize);
            if let Some((texture, _)) = self.pages.get(page).and_then(Page::texture) {
                upload(texture, area, own.as_flattened());
            }
        }
        self.staged_texels.clear();
        self.staged_texels.shrink_to(KEPT_TEXELS);
    }

    /// Gives textures to the shapes that were stored before their pages were made, and returns the union of the
    /// textures' flags. The shapes of a page that failed become empty, on `stand_in`.
    pub fn complete(&self, uses: &mut GlyphUses, heap: &mut [Slot], stand_in: (TextureId, Flags)) -> Flags {
        uses.round += u64::from(!uses.unmade.is_empty());
        let mut seen = Flags::empty();
        for (slot, page) in uses.unmade.drain(..) {
            let slots = &mut heap[slot as usize..][..slots_of::<RectShape>() as usize];
            let shape = &mut bytemuck::cast_slice_mut::<_, RectShape>(slots)[0];
            let texture = self.pages.get(page).and_then(Page::texture);
            let (TextureId(image), flags) = texture.unwrap_or_else(|| {
                shape.corners = [0.0; 4];
                stand_in
            });
            shape.texture.image = image;
            shape.texture.flags |= flags;
            seen |= flags;
        }
        seen
    }

    /// Ends a submission. While there are too many pages, evicts the least recently used that no list
    /// holds. Any of its glyphs that are still wanted move to a newer page.
    pub fn evict(&mut self, mut release: impl FnMut(TextureId)) {
        (self.now, self.full) = (self.now + 1, false);
        self.peak = std::mem::take(&mut self.drawn).max(self.peak - self.peak.div_ceil(16));
        let budget = (SPARE_PAGES * texels(UVec2::splat(self.side)) + 2 * self.peak).min(self.limit / 2);
        let count = self.pages.len();
        while self.held() > budget {
            let free = self.pages.iter().filter(|(_, page)| Arc::strong_count(&page.pin) == 1);
            let Some((oldest, _)) = free.min_by_key(|(_, page)| page.last_used) else { break };
            if let Some((texture, _)) = self.pages.remove(oldest).and_then(|page| page.texture()) {
                release(texture);
            }
        }
        if self.pages.len() < count {
            self.forget_glyphs_of_lost_pages();
        }
    }

    /// Gives pages the ids that `new_id` finds for them in the texture table. No list may be drawing from them.
    pub fn change_texture_ids(&mut self, mut new_id: impl FnMut(TextureId) -> Option<TextureId>) {
        for page in self.pages.values_mut() {
            let moved =
                page.texture().and_then(|(old, flags)| Some((new_id(old)?, flags - Flags::OUTSIDE_TABLE)));
            if let Some(moved) = moved {
                page.pin = Arc::new(moved.into());
            }
        }
    }

    fn forget_glyphs_of_lost_pages(&mut self) {
        self.glyphs.retain(|_, glyph| glyph.is_some_and(|glyph| self.pages.contains_key(glyph.page)));
    }
}

fn texels(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}

#[cfg(test)]
mod tests {
    use super::super::label::FloatBits;
    use super::*;

    /// The built-in font's capital letters, so large that each needs a page.
    fn letter(fonts: &Fonts, index: u32) -> GlyphKey {
        let (font, id) = (fonts.built_in, u32::from(b'A' - b' ') + index);
        GlyphKey { font, source: font, id, scale: FloatBits::of(8.0), phase: FloatBits::of(0.0) }
    }

    #[test]
    fn glyphs_past_the_limit_are_refused_until_the_next_submission() {
        let (fonts, mut uses) = (Fonts::default(), GlyphUses::default());
        let mut pages = GlyphPages { side: 64, limit: 4 * 64 * 64, ..GlyphPages::default() };
        let fitted = (0..6).map(|index| pages.pin(letter(&fonts, index), &fonts, &mut uses).is_ok());
        assert_eq!(fitted.collect::<Vec<_>>(), [true, true, true, true, false, false]);
        assert!(pages.pin(letter(&fonts, 0), &fonts, &mut uses).is_ok());

        uses.reset();
        pages.evict(|_| ());
        assert!((4..6).all(|index| pages.pin(letter(&fonts, index), &fonts, &mut uses).is_ok()));
    }

    #[test]
    fn a_page_that_cannot_be_made_draws_nothing_and_is_tried_again() {
        let (fonts, mut uses, mut pages) = (Fonts::default(), GlyphUses::default(), GlyphPages::default());
        for (made, image, width, uploads) in [(None, 1, 0.0, 0), (Some(TextureId(7)), 7, 42.0, 1)] {
            let glyph = pages.pin(letter(&fonts, 0), &fonts, &mut uses).unwrap().unwrap();
            let mut heap = [glyph.shape];
            uses.note_shape(&glyph, 0);
            pages.make_textures(|_| made.map(|texture| (texture, Flags::empty())));
            let mut uploaded = 0;
            pages.take_uploads(|_, _, _| uploaded += 1);
            pages.complete(&mut uses, bytemuck::cast_slice_mut(&mut heap), (TextureId(1), Flags::empty()));
            let RectShape { texture, corners, .. } = heap[0];
            assert_eq!((texture.image, corners[2] - corners[0], uploaded), (image, width, uploads));
            uses.reset();
        }
    }
}
