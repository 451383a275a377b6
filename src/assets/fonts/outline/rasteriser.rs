//! A glyph's pixels, from whichever kind of picture its font has for it.

use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, Engine, HintingInstance, HintingOptions, SmoothMode, Target};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::path::{GlyphArea, GlyphPath};
use super::{OutlineFont, embedded_bitmap, paint};
use crate::Result;
use crate::assets::fonts::font::{GlyphImage, GlyphKey};
use crate::assets::fonts::label::FloatBits;
use crate::assets::{Font, Fonts};

/// When hints for this many fonts and sizes are kept, all are forgotten.
const KEPT_HINTERS: usize = 16;
/// Stems move only up and down, so advances stay as they were shaped.
const HINTING: HintingOptions = HintingOptions {
    engine: Engine::AutoFallback,
    target: Target::Smooth {
        mode: SmoothMode::Lcd,
        symmetric_rendering: true,
        preserve_linear_metrics: true,
    },
};

#[derive(Default)]
pub(in crate::assets::fonts) struct Rasteriser {
    /// `None` if the font's hints fail, so that it goes without.
    hinters: FxHashMap<(Font, FloatBits), Option<HintingInstance>>,
}

impl Rasteriser {
    pub fn rasterise(&mut self, fonts: &Fonts, key: GlyphKey) -> Result<GlyphImage> {
        let (crisp, source) = (fonts.outline(key.font)?.crisp, fonts.outline(key.source)?);
        let (tables, id, size) = (source.tables()?, GlyphId::new(key.id), key.scale.get());
        let shift = Affine2::from_translation(Vec2::X * key.phase.get());
        let mut image = if let Some(glyph) = tables.color_glyphs().get(id) {
            paint::paint(
                source,
                &glyph,
                shift * Affine2::from_scale(Vec2::splat(size / source.units_per_em)),
            )?
        } else if let Some(glyph) = embedded_bitmap::find(&tables, id, size) {
            embedded_bitmap::resample(source, &glyph, size)?
        } else {
            // Hinting would move the edges of a pixel font, which are on the grid already.
            self.fill(source, &tables, key, !crisp, GlyphPath::new(shift))?
        };
        if crisp {
            image.texels.iter_mut().for_each(|texel| texel[3] = if texel[3] < 128 { 0 } else { 255 });
        }
        Ok(image)
    }

    fn fill(
        &mut self,
        source: &OutlineFont,
        tables: &FontRef<'_>,
        key: GlyphKey,
        hinted: bool,
        mut path: GlyphPath,
    ) -> Result<GlyphImage> {
        let (outlines, size) = (tables.outline_glyphs(), Size::new(key.scale.get()));
        let Some(glyph) = outlines.get(GlyphId::new(key.id)) else {
            // A font of bitmaps has none for what is blank.
            if !tables.bitmap_strikes().is_empty() {
                return Ok(GlyphImage::default());
            }
            return Err(source.damaged(format_args!("it has no outline for glyph {}", key.id)));
        };
        if self.hinters.len() >= KEPT_HINTERS {
            self.hinters.clear();
        }
        let make = || HintingInstance::new(&outlines, size, LocationRef::default(), HINTING).ok();
        let hinter =
            hinted.then(|| self.hinters.entry((key.source, key.scale)).or_insert_with(make).as_ref());
        let settings = hinter.flatten().map_or(size.into(), DrawSettings::from);
        glyph.draw(settings, &mut path).map_err(|cause| source.damaged(cause))?;
        let area = GlyphArea::around(path.bounds)?;
        Ok(area.image(path.coverage(area).into_iter().map(|alpha| [255, 255, 255, alpha]).collect(), false))
    }
}
