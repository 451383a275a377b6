//! Fonts from TrueType and OpenType files: harfrust shapes them, skrifa reads their glyphs and zeno fills those.
//!
//! The first two check each read of a file, so a damaged one gives errors or odd glyphs, and no panic.

mod paint;
mod rasteriser;
mod shaper;

use std::sync::Arc;

use skrifa::attribute::{Attributes, Style};
use skrifa::bitmap::BitmapFormat;
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::{FileRef, TableProvider};
use skrifa::{FontRef, MetadataProvider};

use super::font::{Metrics, check_size};
use crate::error::FontProblem;
use crate::types::with_defaults;
use crate::{Error, Result};

pub(super) use self::{rasteriser::Rasteriser, shaper::Shaper};

/// Above this size, nobody sees where in a pixel a glyph starts.
const MAX_PHASED_SIZE: f32 = 40.0;

with_defaults! {
    /// How a font file is used.
    #[derive(Clone, Debug)]
    pub struct FontOptions {
        /// For messages. A loaded font has its file's.
        pub name: Option<String> = None,
        /// The [size](crate::Label::size) of labels that give none.
        pub size: f32 = 16.0,
        /// For pixel fonts: every pixel is opaque or transparent, and glyphs and labels snap to whole pixels.
        pub crisp: bool = false,
        /// Which font of a collection.
        pub index: u32 = 0,
    }
}

impl FontOptions {
    /// For a pixel font that was designed for this size.
    pub fn crisp(size: f32) -> Self {
        Self { size, crisp: true, ..Self::default() }
    }

    fn error(&self, problem: FontProblem) -> Error {
        Error::Font { name: self.name.as_deref().unwrap_or("font").to_owned(), problem }
    }
}

/// A parsed font file. Its lengths are in ems.
pub(crate) struct OutlineFont {
    options: FontOptions,
    bytes: Arc<Vec<u8>>,
    /// The same bytes, with what the shaper has worked out from them.
    shaping: harfrust::Font,
    attributes: Attributes,
    has_colour: bool,
    units_per_em: f32,
    /// How far a line reaches from its baseline, with half of the gap between lines each way.
    above: f32,
    below: f32,
    space: f32,
}

impl super::Face {
    pub fn parse(bytes: Vec<u8>, options: &FontOptions) -> Result<Self> {
        check_size(options.size)?;
        let index = options.index;
        let unreadable = || options.error(FontProblem::Unreadable);
        match bytes[..] {
            [b'w', b'O', b'F', b'F', ..] => return Err(options.error(FontProblem::WebFont("WOFF"))),
            [b'w', b'O', b'F', b'2', ..] => return Err(options.error(FontProblem::WebFont("WOFF2"))),
            _ => {}
        }
        let count = match FileRef::new(&bytes).map_err(|_| unreadable())? {
            FileRef::Font(_) => 1,
            FileRef::Collection(fonts) => fonts.len(),
        };
        if index >= count {
            return Err(options.error(FontProblem::NoSuchIndex { index, count }));
        }
        let outline = OutlineFont::new(Arc::new(bytes), options).ok_or_else(unreadable)?;
        Ok(Self::Outline(Box::new(outline)))
    }
}

impl OutlineFont {
    fn new(bytes: Arc<Vec<u8>>, options: &FontOptions) -> Option<Self> {
        let font = FontRef::from_index(&bytes, options.index).ok()?;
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
            options: options.clone(),
            shaping: harfrust::Font::new(bytes.clone() as Arc<dyn AsRef<[u8]> + Send + Sync>, options.index)?,
            attributes: font.attributes(),
            has_colour: font.colr().is_ok()
                || matches!(bitmaps, Some(BitmapFormat::Cbdt | BitmapFormat::Sbix)),
            units_per_em: em,
            above: metrics.ascent / em + metrics.leading / em / 2.0,
            below: -metrics.descent / em + metrics.leading / em / 2.0,
            space: space / em,
            bytes,
        })
    }

    fn tables(&self) -> Result<FontRef<'_>> {
        FontRef::from_index(&self.bytes, self.options.index).map_err(|cause| self.damaged(cause))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        self.options.error(FontProblem::Damaged(cause.to_string()))
    }

    /// All that [`Self::unlikeness`] takes from it.
    fn looks(&self) -> [u32; 3] {
        let Attributes { weight, stretch, style } = self.attributes;
        [weight.value().to_bits(), stretch.percentage().to_bits(), (style == Style::Normal).into()]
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
        let scale = ((size.unwrap_or(self.options.size) * 4.0).round() / 4.0).max(0.25);
        let baseline = (self.above * scale).round();
        Metrics {
            scale,
            baseline,
            line_height: baseline + (self.below * scale).round(),
            space: self.space * scale,
            separation: 0.0,
            phases: if self.options.crisp || scale > MAX_PHASED_SIZE { 1 } else { 4 },
            snaps: self.options.crisp,
        }
    }
}
