//! A renderer's fonts, and what the two kinds have in common.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{IVec2, UVec2, Vec2};

use super::label::{FloatBits, Label};
use super::label_picture::GlyphImages;
#[cfg(feature = "text")]
use super::outline::{OutlineFont, Rasteriser, Shaper};
use super::pages::GlyphPages;
use super::strip::{Strip, built_in};
use super::typesetter::Typesetter;
use crate::error::ensure;
use crate::types::{HandleMap, handles};
use crate::{Error, Result};

/// The longest side of one glyph, in pixels.
pub(super) const MAX_GLYPH_SIDE: u32 = 4000;
/// Where a word may be broken, with a hyphen that shows only then.
pub(super) const SOFT_HYPHEN: char = '\u{AD}';

handles! {
    /// A font that a renderer has loaded. [`Font::text`] makes a label in it.
    pub struct Font;
}

/// Where a font's glyphs come from.
pub(crate) enum Face {
    BuiltIn,
    Strip(Box<Strip>),
    #[cfg(feature = "text")]
    Outline(Box<OutlineFont>),
}

/// A font at one size, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Metrics {
    /// What the lengths of a [`ShapedGlyph`] are multiplied by.
    pub scale: f32,
    pub baseline: f32,
    pub line_height: f32,
    pub space: f32,
    /// The part of each advance that is only the gap to the next glyph.
    pub separation: f32,
    /// How many places within a pixel a glyph can start at.
    pub phases: u8,
    /// Whether advances and the label's position are rounded.
    pub snaps: bool,
}

/// Text of one font and direction.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only font files need all of it"))]
pub(super) struct TextRun<'a> {
    pub fonts: &'a Fonts,
    pub font: Font,
    pub text: &'a str,
    pub backwards: bool,
}

/// A glyph of a run of text, in its font's units.
#[derive(Clone, Copy)]
pub(super) struct ShapedGlyph {
    /// The font that has it, which may be a fallback.
    pub source: Font,
    /// `None` if it only takes up room.
    pub id: Option<u32>,
    pub advance: f32,
    pub offset: Vec2,
    /// The first byte of its cluster in the run.
    pub start: u32,
    /// False for an accent, which must stay with its letter.
    pub starts_cluster: bool,
}

/// Names one picture of a glyph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct GlyphKey {
    pub font: Font,
    pub source: Font,
    pub id: u32,
    pub scale: FloatBits,
    /// How far into a pixel it starts.
    pub phase: FloatBits,
}

/// A glyph's pixels, with straight alpha.
#[derive(Default)]
pub(crate) struct GlyphImage {
    pub size: UVec2,
    /// From the pen, which is on the baseline, to the top left pixel.
    pub offset: IVec2,
    pub texels: Vec<[u8; 4]>,
    /// Whether it ignores the label's colour.
    pub keeps_colour: bool,
}

impl GlyphImage {
    pub fn check_size(size: Vec2) -> Result<()> {
        let (Vec2 { x, y }, advice) = (size, "use a smaller size, and `scaled`");
        let fits = size.cmple(Vec2::splat(MAX_GLYPH_SIDE as f32)).all();
        ensure!(fits, "a glyph cannot be {x:.0}x{y:.0} pixels, only {MAX_GLYPH_SIDE} a side; {advice}");
        Ok(())
    }
}

pub(crate) struct Fonts {
    faces: HandleMap<Font, Face>,
    pub built_in: Font,
    /// Names this set of fonts among those of all renderers. Layouts depend on the whole set, through fallback.
    stamp: u64,
    pages: Mutex<GlyphPages>,
    pub(super) typesetter: Mutex<Typesetter>,
    pub(super) images: Mutex<GlyphImages>,
    /// Made when a font file is first used. It is locked after any of the others.
    #[cfg(feature = "text")]
    tools: Mutex<Option<Box<(Shaper, Rasteriser)>>>,
}

impl Default for Fonts {
    fn default() -> Self {
        let mut faces = HandleMap::default();
        Self {
            built_in: faces.insert(Face::BuiltIn),
            faces,
            stamp: new_stamp(),
            pages: Mutex::default(),
            typesetter: Mutex::default(),
            images: Mutex::default(),
            #[cfg(feature = "text")]
            tools: Mutex::default(),
        }
    }
}

impl Fonts {
    pub fn add(&mut self, face: Face) -> Font {
        let font = self.faces.insert(face);
        self.note_change();
        font
    }

    pub fn remove(&mut self, font: Font) -> Result<()> {
        ensure!(font != self.built_in, "the default font belongs to the renderer, and cannot be freed");
        self.faces.remove(font).ok_or(Error::Stale("font"))?;
        self.note_change();
        Ok(())
    }

    #[inline]
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    pub fn pages(&self) -> MutexGuard<'_, GlyphPages> {
        lock(&self.pages)
    }

    pub fn pages_mut(&mut self) -> &mut GlyphPages {
        self.pages.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_change(&mut self) {
        self.stamp = new_stamp();
        #[cfg(feature = "text")]
        {
            *lock(&self.tools) = None;
        }
    }

    pub(super) fn face(&self, font: Font) -> Result<&Face> {
        self.faces.get(font).ok_or(Error::Stale("font"))
    }

    /// `None` for a size of zero.
    pub(super) fn metrics(&self, font: Font, size: Option<f32>) -> Result<Option<Metrics>> {
        let face = self.face(font)?;
        size.map(check_size).transpose()?;
        Ok((size != Some(0.0)).then(|| match face {
            Face::BuiltIn => built_in().metrics(size),
            Face::Strip(strip) => strip.metrics(size),
            #[cfg(feature = "text")]
            Face::Outline(outline) => outline.metrics(size),
        }))
    }

    /// Gives the glyphs of a run, in reading order.
    pub(super) fn shape(&self, run: TextRun<'_>, each: impl FnMut(ShapedGlyph)) -> Result<()> {
        match self.face(run.font)? {
            Face::BuiltIn => built_in().shape(run.font, run.text).for_each(each),
            Face::Strip(strip) => strip.shape(run.font, run.text).for_each(each),
            #[cfg(feature = "text")]
            Face::Outline(_) => lock(&self.tools).get_or_insert_default().0.shape(run, each)?,
        }
        Ok(())
    }

    pub(super) fn rasterise(&self, key: GlyphKey) -> Result<GlyphImage> {
        match self.face(key.font)? {
            Face::BuiltIn => built_in().rasterise(key),
            Face::Strip(strip) => strip.rasterise(key),
            #[cfg(feature = "text")]
            Face::Outline(_) => lock(&self.tools).get_or_insert_default().1.rasterise(self, key),
        }
    }

    #[cfg(feature = "text")]
    pub(super) fn outline(&self, font: Font) -> Result<&OutlineFont> {
        match self.face(font)? {
            Face::Outline(outline) => Ok(outline),
            _ => Err(Error::Stale("font")),
        }
    }

    /// Those that came from font files.
    #[cfg(feature = "text")]
    pub(super) fn outlines(&self) -> impl Iterator<Item = (Font, &OutlineFont)> {
        self.faces.keys().filter_map(|font| Some((font, self.outline(font).ok()?)))
    }
}

/// Unicode's default-ignorable characters, such as joiners and direction marks, which only guide a shaper.
pub(super) fn is_ignorable(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFF8
            | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF
    )
}

pub(super) fn check_size(size: f32) -> Result<()> {
    Error::check_range("a text size in pixels", size, 0.0..=Label::MAX_SIZE).map(drop)
}

/// What these locks guard is only caches, which a panic on another thread leaves usable.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn new_stamp() -> u64 {
    static STAMPS: AtomicU64 = AtomicU64::new(1);
    STAMPS.fetch_add(1, Ordering::Relaxed)
}
