//! Fonts whose glyphs are pictures.

use glam::{IVec2, UVec2, Vec2};
use image::{GenericImageView, RgbaImage};
use rustc_hash::FxHashMap;

use super::Font;
use super::font::{GlyphImage, GlyphKey, Metrics, SOFT_HYPHEN, ShapedGlyph, is_ignorable};
use crate::Result;
use crate::assets::{cut_sheet, visible_bounds};
use crate::error::ensure;
use crate::types::PixelRect;

/// How a strip of pictures becomes a font: the arguments of `font_add_sprite_ext`.
#[derive(Clone, Debug)]
pub struct SpriteFontOptions {
    /// The character of each frame, in order. The default is printable ASCII, from the space to the tilde.
    pub characters: String,
    /// How many rows the frames stand in. The last may be short.
    pub rows: u32,
    /// Makes each character as wide as its visible pixels, rather than as its frame.
    pub proportional: bool,
    /// The pixels between characters.
    pub separation: i32,
    /// The width of a space, and of a character that the font lacks. The default is that of the space's
    /// frame, or of any frame.
    pub space: Option<u32>,
}

impl Default for SpriteFontOptions {
    fn default() -> Self {
        Self { characters: (' '..='~').collect(), rows: 1, proportional: false, separation: 0, space: None }
    }
}

struct Glyph {
    width: f32,
    /// Its visible pixels, from the top left of its room on the line.
    ink: Option<PixelRect>,
    texels: Box<[[u8; 4]]>,
}

pub(crate) struct Strip {
    glyphs: Vec<Glyph>,
    ids: FxHashMap<char, u32>,
    height: f32,
    separation: f32,
    space: f32,
    /// The size at which one texel is one pixel.
    pub(super) size: f32,
    pub(super) baseline: f32,
    pub(super) snaps: bool,
}

impl Strip {
    pub fn new(sheet: &RgbaImage, options: &SpriteFontOptions) -> Result<Self> {
        let SpriteFontOptions { ref characters, rows, proportional, separation, space } = *options;
        let count = characters.chars().count() as u32;
        ensure!(count > 0 && rows > 0, "a sprite font needs at least one character and one row");
        let cells = UVec2::new(count.div_ceil(rows), rows);
        let purpose = format!(" for {count} characters");
        let (pictures, frame) = (cut_sheet(sheet, cells, &purpose)?, UVec2::from(sheet.dimensions()) / cells);
        GlyphImage::check_size(frame.as_vec2())?;

        let (mut glyphs, mut ids) = (Vec::new(), FxHashMap::default());
        for ((id, character), picture) in (0..).zip(characters.chars()).zip(pictures) {
            let mut glyph = Glyph::new(&picture, proportional);
            if character == ' ' {
                // Its frame shows how wide a space is, and is not drawn.
                glyph.ink = None;
                glyph.width = space.map_or(glyph.width, |space| space as f32);
            }
            glyphs.push(glyph);
            ids.entry(character).or_insert(id);
        }
        let space = ids.get(&' ').map_or(space.unwrap_or(frame.x) as f32, |&id| glyphs[id as usize].width);
        let (height, separation) = (frame.y as f32, separation as f32);
        Ok(Self { glyphs, ids, height, separation, space, size: height, baseline: height, snaps: false })
    }

    pub(super) fn metrics(&self, size: Option<f32>) -> Metrics {
        let scale = size.map_or(1.0, |size| (size / self.size).round().max(1.0));
        Metrics {
            scale,
            baseline: self.baseline * scale,
            line_height: self.height * scale,
            space: (self.space + self.separation) * scale,
            separation: self.separation * scale,
            phases: 1,
            snaps: self.snaps,
        }
    }

    pub(super) fn shape(&self, source: Font, run: &str) -> impl Iterator<Item = ShapedGlyph> {
        // A sheet of Latin-1 has a frame for the soft hyphen only because it comes next in the table.
        let shows = |&(_, character): &(usize, char)| {
            !is_ignorable(character) || character != SOFT_HYPHEN && self.ids.contains_key(&character)
        };
        run.char_indices().filter(shows).map(move |(start, character)| {
            let stand_in = if character.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
            let id = self.ids.get(&character).or_else(|| self.ids.get(&stand_in)).copied();
            let glyph = id.map(|id| &self.glyphs[id as usize]);
            ShapedGlyph {
                source,
                id: glyph.and_then(|glyph| glyph.ink).and(id),
                advance: glyph.map_or(self.space, |glyph| glyph.width) + self.separation,
                offset: Vec2::ZERO,
                start: start as u32,
                starts_cluster: true,
            }
        })
    }

    /// Enlarges by repeating texels, so that a larger size is crisp under any filter.
    pub(super) fn rasterise(&self, key: GlyphKey) -> Result<GlyphImage> {
        let Glyph { ink, texels, .. } = &self.glyphs[key.id as usize];
        let (ink, scale) = (ink.unwrap_or_default(), key.scale.get() as u32);
        let size = ink.size * scale;
        GlyphImage::check_size(size.as_vec2())?;
        let row = |y| (0..size.x).map(move |x| texels[(y / scale * ink.size.x + x / scale) as usize]);
        Ok(GlyphImage {
            size,
            offset: (ink.position - IVec2::new(0, self.baseline as i32)) * scale as i32,
            texels: (0..size.y).flat_map(row).collect(),
            keeps_colour: false,
        })
    }
}

impl Glyph {
    fn new(frame: &RgbaImage, proportional: bool) -> Self {
        let Some(mut ink) = visible_bounds(frame.as_chunks().0, frame.dimensions().into()) else {
            return Self { width: frame.width() as f32, ink: None, texels: Box::default() };
        };
        let visible = frame.view(ink.position.x as u32, ink.position.y as u32, ink.size.x, ink.size.y);
        let texels = visible.pixels().map(|(_, _, pixel)| pixel.0).collect();
        if proportional {
            ink.position.x = 0;
        }
        Self { width: if proportional { ink.size.x } else { frame.width() } as f32, ink: Some(ink), texels }
    }
}
