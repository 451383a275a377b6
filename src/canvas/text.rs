//! From a label to instances, through the draw list's cache of layouts and glyph shapes.

use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;

use super::{Canvas, DrawList, Drawable};
use crate::Result;
use crate::assets::fonts::{
    GlyphKey, GlyphPages, LabelExtent, Memo, PictureKey, Piece, Pinned, TextStyle, reach_of,
};
use crate::assets::{Fonts, Label};
use crate::list::{Batch, Command, Geometry};
use crate::shader::abi::{Flags, Instance, RectShape};
use crate::types::{Colour, Rect, TextureId, direction};

/// A cache that knows more glyphs than this starts afresh with the next frame.
const KEPT_GLYPHS: usize = 1 << 16;

/// A glyph of a layout.
#[derive(Clone, Copy)]
struct PlacedGlyph {
    pen: Vec2,
    /// Its number in the [`GlyphTable`].
    glyph: u32,
}

/// A label that has been laid out.
struct PlacedLabel<'l> {
    label: &'l Label<'l>,
    placement: Affine2,
    /// The box of its lines, if the shader reads that.
    frame: Option<Rect>,
    layout: &'l [PlacedGlyph],
}

/// All that drawing a glyph once more takes.
#[derive(Clone, Copy, Default)]
struct StoredGlyph {
    /// The [round](crate::assets::GlyphUses::round) in which the rest holds.
    round: u64,
    slot: u32,
    visible: bool,
    flags: Flags,
    /// See [`Pinned::whiten`].
    whiten: u32,
}

/// Numbers the glyphs that a list's layouts use.
#[derive(Default)]
struct GlyphTable {
    numbers: FxHashMap<GlyphKey, u32>,
    stored: Vec<StoredGlyph>,
    details: Vec<(GlyphKey, Option<Pinned>)>,
}

/// What a draw list remembers of its labels, from frame to frame.
#[derive(Default)]
pub(super) struct LabelCache {
    /// That of the set of fonts which it was filled from.
    stamp: u64,
    /// The list has been reset since this was last used, so it is time to fit its memory to the demand.
    pub frame_ended: bool,
    layouts: Memo<TextStyle, LabelExtent, PlacedGlyph>,
    /// By style and reach. It is made for the first label that has a margin.
    pieces: Option<Memo<(TextStyle, u32), (), Piece>>,
    glyphs: GlyphTable,
}

impl Drawable for Label<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let mut cache = canvas.list.labels.take().unwrap_or_default();
        let drawn = cache.draw(&self, canvas);
        canvas.list.labels = Some(cache);
        canvas.check(drawn);
    }
}

impl LabelCache {
    #[inline]
    fn draw(&mut self, label: &Label<'_>, canvas: &mut Canvas<'_>) -> Result<()> {
        let assets = canvas.assets;
        if self.stamp != assets.fonts.stamp() || self.frame_ended {
            self.refresh(assets.fonts.stamp());
        }
        let Self { layouts, pieces, glyphs, .. } = self;
        let (extent, layout) = layouts.get_or_make(label.style, label.text, |layout| {
            let place = |key, pen| layout.push(PlacedGlyph { pen, glyph: glyphs.number(key) });
            assets.fonts.lay_out(&label.style, label.text, place)
        })?;
        let frame = canvas.shader_reads_frame().then_some(extent.frame);
        let shaping = canvas.state().shaping;
        let margin = shaping.map_or(label.margin, |shaping| shaping.margin.max(label.margin));
        let placed = PlacedLabel { label, placement: placement(label, &extent), frame, layout };
        if margin > 0.0 {
            let parts =
                layout.iter().map(|&PlacedGlyph { pen, glyph }| (glyphs.details[glyph as usize].0, pen));
            placed.emit_picture(parts, margin, pieces.get_or_insert_default(), canvas)?;
        } else if frame.is_none() && shaping.is_none() {
            glyphs.emit(&placed, canvas, |_, _, stored, _| (stored.slot, stored.flags));
        } else {
            glyphs.emit_for_shader(&placed, extent.line_height, canvas);
        }
        Ok(())
    }

    #[cold]
    fn refresh(&mut self, stamp: u64) {
        if self.stamp != stamp || self.glyphs.stored.len() > KEPT_GLYPHS {
            self.layouts.clear();
            self.pieces = None;
            self.glyphs = GlyphTable::default();
        }
        self.layouts.adapt();
        self.pieces.iter_mut().for_each(Memo::adapt);
        (self.stamp, self.frame_ended) = (stamp, false);
    }
}

impl GlyphTable {
    fn number(&mut self, key: GlyphKey) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.stored.push(StoredGlyph { round: u64::MAX, ..StoredGlyph::default() });
            self.details.push((key, None));
            self.stored.len() as u32 - 1
        })
    }

    /// Adds an instance for each glyph, with the slot and flags that `shape` gives it.
    #[inline(always)]
    fn emit(
        &mut self,
        &PlacedLabel { label, placement, layout, .. }: &PlacedLabel<'_>,
        canvas: &mut Canvas<'_>,
        shape: impl Fn(&Self, PlacedGlyph, StoredGlyph, &mut Canvas<'_>) -> (u32, Flags),
    ) {
        if !canvas.sync() {
            return;
        }
        let (round, scale, degrees) = (canvas.list.glyphs.round(), label.scale.into(), label.degrees);
        let tint = label.tint.packed();
        for &placed @ PlacedGlyph { pen, glyph } in layout {
            if self.stored[glyph as usize].round != round {
                self.store(glyph, canvas);
            }
            let stored = self.stored[glyph as usize];
            if stored.visible {
                let (shape, flags) = shape(self, placed, stored, canvas);
                let position = placement.transform_point2(pen).into();
                let colour = tint | stored.whiten;
                canvas.emit(Instance { position, scale, degrees, colour, shape, record: 0 }, flags);
            }
        }
    }

    /// Gives each glyph a shape of its own, with the frame and grid that the shader needs.
    #[inline(never)]
    fn emit_for_shader(&mut self, placed: &PlacedLabel<'_>, line_height: f32, canvas: &mut Canvas<'_>) {
        // Every glyph is treated as a square as high as a line, so that all get one grid and batch.
        canvas.on_grid(canvas.shaped_grid(line_height * placed.label.scale), |canvas| {
            self.emit(placed, canvas, |table, PlacedGlyph { pen, glyph }, _, canvas| {
                let pinned = table.details[glyph as usize].1.as_ref().expect("a visible glyph is pinned");
                let shape = pinned.shape_over(pinned.corners(), placed.frame.map(|frame| frame.moved(-pen)));
                (canvas.list.store_glyph(pinned, &shape), shape.texture.flags)
            });
        });
    }

    /// Gets a glyph onto a page and its shape into the heap. One that fails is blank for this round.
    #[cold]
    #[inline(never)]
    fn store(&mut self, glyph: u32, canvas: &mut Canvas<'_>) {
        let (fonts, list) = (&canvas.assets.fonts, &mut *canvas.list);
        let (stored, (key, pinned)) = (&mut self.stored[glyph as usize], &mut self.details[glyph as usize]);
        *stored = StoredGlyph { round: list.glyphs.round(), ..StoredGlyph::default() };
        let found = fonts.pages().pin(*key, fonts, &mut list.glyphs);
        *pinned = found.map_err(|error| list.fail(|| error)).ok().flatten();
        if let Some(pinned) = pinned {
            stored.slot = list.store_glyph(pinned, &pinned.shape);
            (stored.visible, stored.flags) = (true, pinned.shape.texture.flags);
            stored.whiten = pinned.whiten();
        }
    }
}

/// From a label's own pixels to the room.
#[inline(always)]
fn placement(label: &Label<'_>, extent: &LabelExtent) -> Affine2 {
    let Label { mut position, scale, degrees, .. } = *label;
    // Scaled down, the label's units may be far larger than a pixel.
    if extent.snaps && scale.abs().min_element() >= 1.0 {
        position = (position + 0.5).floor();
    }
    let along = direction(degrees);
    Affine2::from_cols(along * scale.x, along.perp() * scale.y, position)
}

impl DrawList {
    /// The glyph pages that its draws sample, with repeats.
    pub(crate) fn glyph_textures(&self) -> impl Iterator<Item = TextureId> {
        self.glyphs.textures()
    }

    /// Gives textures to the glyphs that were drawn before their pages had any. The list must be finished.
    pub(crate) fn complete_glyphs(&mut self, pages: &GlyphPages, stand_in: (TextureId, Flags)) {
        let list = &mut self.recorder.list;
        if !pages.complete(&mut self.glyphs, &mut list.heap, stand_in).contains(Flags::OUTSIDE_TABLE) {
            return;
        }
        // Any batch can be drawn with bound textures, so there is no need to find out which have these glyphs.
        for command in self.recorder.unsettled() {
            if let Command::Draw(Batch { seen, geometry: Geometry::Sprites { .. }, .. }) = command {
                *seen |= Flags::OUTSIDE_TABLE;
            }
        }
    }

    /// Stores a shape that draws this glyph.
    #[inline(always)]
    pub(super) fn store_glyph(&mut self, glyph: &Pinned, shape: &RectShape) -> u32 {
        let slot = self.commands_mut().store(shape);
        self.glyphs.note_shape(glyph, slot);
        slot
    }

    /// The size of a label. If this list has drawn it, it is not laid out again.
    pub(crate) fn measure(&self, label: &Label<'_>, fonts: &Fonts) -> Result<Vec2> {
        let cache = self.labels.as_ref().filter(|cache| cache.stamp == fonts.stamp());
        let extent = match cache.and_then(|cache| cache.layouts.get(label.style, label.text)) {
            Some(extent) => extent,
            None => fonts.lay_out(&label.style, label.text, |_, _| ())?,
        };
        Ok(extent.frame.size() * label.scale.abs())
    }
}

impl Canvas<'_> {
    /// The built-in pixel font. See [`Renderer::default_font`](crate::Renderer::default_font).
    pub fn default_font(&self) -> crate::assets::Font {
        self.assets.fonts.built_in
    }

    /// The width and height of a label's lines, scaled but not rotated: `string_width` and `string_height`.
    pub fn measure(&self, label: Label<'_>) -> Result<Vec2> {
        self.list.measure(&label, &self.assets.fonts)
    }
}

impl PlacedLabel<'_> {
    /// Draws it as one picture, which a margin needs, and keeps that on the glyph pages.
    #[inline(never)]
    fn emit_picture(
        &self,
        glyphs: impl Iterator<Item = (GlyphKey, Vec2)> + Clone,
        margin: f32,
        memo: &mut Memo<(TextStyle, u32), (), Piece>,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        let Self { label, placement, frame, .. } = *self;
        let (fonts, reach) = (&canvas.assets.fonts, reach_of(margin));
        let cut = |pieces: &mut _| fonts.cut_into_pieces(glyphs.clone(), reach, pieces);
        let ((), pieces) = memo.get_or_make((label.style, reach), label.text, cut)?;
        // Pieces take room on pages, so those out of view are left out, unless a shader might move them into it.
        let may_skip = pieces.len() > 1 && canvas.sync() && canvas.list.uniforms.is_rigid();
        let view = may_skip.then(|| canvas.visible_rect()).flatten();
        for piece in pieces {
            // The pixel of padding around a picture is drawn too.
            let padded = Rect::from(piece.area).grown(margin + 1.0);
            let Some(drawn) = padded.intersection(piece.tile) else { continue };
            let corners = drawn.corners().map(|corner| placement.transform_point2(corner));
            if view.is_some_and(|view| view.intersection(Rect::around(corners)).is_none()) {
                continue;
            }
            // A tint would reach colour glyphs too, so beside those the others get theirs as they are pasted.
            let ink = if piece.has_own_colours { label.tint.colour().with_alpha(1.0) } else { Colour::WHITE };
            let paste = || fonts.paste(glyphs.clone(), piece, ink);
            let key = PictureKey::Piece(piece.id, ink);
            let pinned = fonts.pages().pin_picture(key, &mut canvas.list.glyphs, paste)?;
            let Some(pinned) = pinned else { continue };
            let (rect, colour) = (pinned.shape_over(drawn, frame), label.tint.packed() | pinned.whiten());
            let (position, scale, degrees) =
                (placement.translation.into(), label.scale.into(), label.degrees);
            canvas.on_grid(canvas.shaped_grid(drawn.size() * label.scale), |canvas| {
                if canvas.sync() {
                    let (shape, flags) = (canvas.list.store_glyph(&pinned, &rect), rect.texture.flags);
                    canvas.emit(Instance { position, scale, degrees, colour, shape, record: 0 }, flags);
                }
            });
        }
        Ok(())
    }
}
