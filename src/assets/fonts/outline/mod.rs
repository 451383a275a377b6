//! Fonts from TrueType and OpenType files: harfrust shapes them, skrifa reads their glyphs and zeno fills those.
//!
//! The first two check each read of a file, so a damaged one gives errors or odd glyphs, and no panic.

mod embedded_bitmap;
mod paint;
mod path;
mod rasteriser;
mod shaper;

use std::sync::Arc;

use skrifa::attribute::{Attributes, Style};
use skrifa::bitmap::BitmapFormat;
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::{FileRef, TableProvider};
use skrifa::{FontRef, MetadataProvider};

pub(super) use self::rasteriser::Rasteriser;
pub(super) use self::shaper::Shaper;
use super::font::{Metrics, check_size};
use crate::error::FontProblem;
use crate::{Error, Result};

/// Above this size, nobody sees where in a pixel a glyph starts.
const MAX_PHASED_SIZE: f32 = 40.0;

/// How a font file is used.
#[derive(Clone, Debug)]
pub struct FontOptions {
    /// For messages. A loaded font has its file's.
    pub name: Option<String>,
    /// The [size](crate::Label::size) of labels that give none.
    pub size: f32,
    /// For pixel fonts: every pixel is opaque or transparent, and glyphs and labels snap to whole pixels.
    pub crisp: bool,
    /// Which font of a collection.
    pub index: u32,
}

impl Default for FontOptions {
    fn default() -> Self {
        Self { name: None, size: 16.0, crisp: false, index: 0 }
    }
}

impl FontOptions {
    /// For a pixel font that was designed for this size.
    pub fn crisp(size: f32) -> Self {
        Self { size, crisp: true, ..Self::default() }
    }
}

/// A parsed font file. Its lengths are in ems.
pub(crate) struct OutlineFont {
    name: String,
    bytes: Arc<Vec<u8>>,
    index: u32,
    /// The same bytes, with what the shaper has worked out from them.
    shaping: harfrust::Font,
    attributes: Attributes,
    has_colour: bool,
    units_per_em: f32,
    size: f32,
    crisp: bool,
    ascent: f32,
    descent: f32,
    line_gap: f32,
    space: f32,
}

impl super::Face {
    pub fn parse(bytes: Vec<u8>, options: &FontOptions) -> Result<Self> {
        let FontOptions { ref name, size, crisp, index } = *options;
        check_size(size)?;
        let name = name.as_deref().unwrap_or("font");
        let refuse = |problem| Error::Font { name: name.to_owned(), problem };
        let unreadable = || refuse(FontProblem::Unreadable);
        match bytes[..] {
            [b'w', b'O', b'F', b'F', ..] => return Err(refuse(FontProblem::WebFont("WOFF"))),
            [b'w', b'O', b'F', b'2', ..] => return Err(refuse(FontProblem::WebFont("WOFF2"))),
            _ => {}
        }
        let count = match FileRef::new(&bytes).map_err(|_| unreadable())? {
            FileRef::Font(_) => 1,
            FileRef::Collection(fonts) => fonts.len(),
        };
        if index >= count {
            return Err(refuse(FontProblem::NoSuchIndex { index, count }));
        }
        let outline = OutlineFont::new(name, Arc::new(bytes), index, size, crisp).ok_or_else(unreadable)?;
        Ok(Self::Outline(Box::new(outline)))
    }
}

impl OutlineFont {
    fn new(name: &str, bytes: Arc<Vec<u8>>, index: u32, size: f32, crisp: bool) -> Option<Self> {
        let font = FontRef::from_index(&bytes, index).ok()?;
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        // A file that was cut short would otherwise load, and draw blanks.
        let mut tables = font.table_directory().table_records().iter();
        let whole =
            tables.all(|table| u64::from(table.offset()) + u64::from(table.length()) <= bytes.len() as u64);
        if !whole || metrics.units_per_em == 0 {
            return None;
        }
        let (em, advances) =
            (f32::from(metrics.units_per_em), font.glyph_metrics(Size::unscaled(), LocationRef::default()));
        let space = advances.advance_width(font.charmap().map(' ').unwrap_or_default()).unwrap_or(0.0);
        let bitmaps = font.bitmap_strikes().format();
        Some(Self {
            name: name.to_owned(),
            shaping: harfrust::Font::new(bytes.clone() as Arc<dyn AsRef<[u8]> + Send + Sync>, index)?,
            attributes: font.attributes(),
            has_colour: font.colr().is_ok()
                || matches!(bitmaps, Some(BitmapFormat::Cbdt | BitmapFormat::Sbix)),
            units_per_em: em,
            size,
            crisp,
            ascent: metrics.ascent / em,
            descent: -metrics.descent / em,
            line_gap: metrics.leading / em,
            space: space / em,
            bytes,
            index,
        })
    }

    fn tables(&self) -> Result<FontRef<'_>> {
        FontRef::from_index(&self.bytes, self.index).map_err(|cause| self.damaged(cause))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::Font { name: self.name.clone(), problem: FontProblem::Damaged(cause.to_string()) }
    }

    /// Lowest for the font that stands in best for this one: emoji in colour, then the nearest in looks.
    fn unlikeness(&self, other: &Self) -> impl Ord + use<> {
        let (own, theirs) = (self.attributes, other.attributes);
        (
            !other.has_colour,
            (own.weight.value() - theirs.weight.value()).abs() as u32,
            (own.stretch.percentage() - theirs.stretch.percentage()).abs() as u32,
            (own.style == Style::Normal) != (theirs.style == Style::Normal),
        )
    }

    pub(super) fn metrics(&self, size: Option<f32>) -> Metrics {
        // Quarter pixels look alike, and keep a size that drifts from making glyphs without end.
        let scale = ((size.unwrap_or(self.size) * 4.0).round() / 4.0).max(0.25);
        let baseline = ((self.ascent + self.line_gap / 2.0) * scale).round();
        Metrics {
            scale,
            baseline,
            line_height: baseline + ((self.descent + self.line_gap / 2.0) * scale).round(),
            space: self.space * scale,
            separation: 0.0,
            phases: if self.crisp || scale > MAX_PHASED_SIZE { 1 } else { 4 },
            snaps: self.crisp,
        }
    }
}
