//! Fonts from TrueType and OpenType files: cosmic-text shapes them and swash draws their glyphs.

use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cosmic_text::fontdb::{self, Database, FaceInfo, Language, Weight};
use cosmic_text::skrifa::FontRef;
use cosmic_text::{Attrs, AttrsList, Family, FontSystem, ShapeWord, Shaping};
use glam::{IVec2, UVec2, Vec2};
use swash::scale::image::Content;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::zeno::Vector;
use unicode_bidi::Level;
use unicode_segmentation::UnicodeSegmentation;

use super::Font;
use super::font::{GlyphImage, GlyphKey, Metrics, Shaped, check_size, is_ignorable};
use super::memo::Memo;
use crate::error::ensure;
use crate::{Error, Result};

/// Longer runs are shaped in pieces, since fallback takes quadratic time.
const MAX_RUN_BYTES: usize = 256;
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

/// Its lengths are in ems.
pub(crate) struct Outline {
    info: FaceInfo,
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
        let unreadable = || Error::Invalid(format!("{name} is not a whole TrueType or OpenType font"));
        let count = swash::FontDataRef::new(&bytes).ok_or_else(unreadable)?.len();
        ensure!((index as usize) < count, "{name} has no font {index}: it holds {count}, numbered from 0");
        // A file that was cut short would otherwise load, and draw blanks.
        let directory = FontRef::from_index(&bytes, index).map_err(|_| unreadable())?.table_directory;
        let mut tables = directory.table_records().iter();
        if tables.any(|table| u64::from(table.offset()) + u64::from(table.length()) > bytes.len() as u64) {
            return Err(unreadable());
        }
        let mut database = Database::new();
        database.load_font_data(bytes);
        let info = database.faces().find(|face| face.index == index).ok_or_else(unreadable)?.clone();
        let outline = survive_damage(|| Outline::new(&database, info, size, crisp));
        outline.flatten().map(Self::Outline).ok_or_else(unreadable)
    }
}

impl Outline {
    fn new(database: &Database, info: FaceInfo, size: f32, crisp: bool) -> Option<Self> {
        let font = cosmic_text::Font::new(database, info.id, info.weight)?;
        let (metrics, glyphs) = (font.metrics(), font.as_swash());
        let em = f32::from(metrics.units_per_em);
        let space = glyphs.glyph_metrics(&[]).advance_width(glyphs.charmap().map(' ')) / em;
        let (ascent, descent, line_gap) = (metrics.ascent / em, -metrics.descent / em, metrics.leading / em);
        Some(Self { info, size, crisp, ascent, descent, line_gap, space })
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

/// A font as the shaper knows it.
struct Member {
    font: Font,
    id: fontdb::ID,
    /// What selects it, and no other.
    attributes: AttrsList,
}

pub(super) struct Shaper {
    system: FontSystem,
    members: Vec<Member>,
    scaler: ScaleContext,
    /// In ems, so that all sizes share them.
    runs: Memo<(Font, bool), (), Shaped>,
    scratch: Option<ShapeWord>,
}

impl Shaper {
    pub fn new<'a>(outlines: impl Iterator<Item = (Font, &'a Outline)>) -> Self {
        let mut database = Database::new();
        let members = outlines.enumerate().map(|(number, (font, Outline { info, .. }))| {
            // Real family names need not be unique.
            let family = number.to_string();
            let attributes = Attrs::new().family(Family::Name(&family));
            let attributes = attributes.weight(info.weight).style(info.style).stretch(info.stretch);
            let attributes = AttrsList::new(&attributes);
            let families = vec![(family, Language::English_UnitedStates)];
            Member { font, id: database.push_face_info(FaceInfo { families, ..info.clone() }), attributes }
        });
        Self {
            members: members.collect(),
            system: FontSystem::new_with_locale_and_db("en-US".into(), database),
            scaler: ScaleContext::new(),
            runs: Memo::default(),
            scratch: None,
        }
    }

    pub fn shape(
        &mut self,
        font: Font,
        run: &str,
        backwards: bool,
        mut each: impl FnMut(Shaped),
    ) -> Result<()> {
        let Self { system, members, runs, scratch, .. } = self;
        let attributes = &member(members, font)?.attributes;
        let mut done = 0;
        while done < run.len() {
            let piece = &run[done..][..piece_length(&run[done..])];
            let Ok(((), glyphs)) = runs.get_or_make((font, backwards), piece, |shaped| {
                let word = scratch.get_or_insert(ShapeWord { blank: false, glyphs: Vec::new() });
                let level = if backwards { Level::rtl() } else { Level::ltr() };
                word.build(system, piece, attributes, 0..piece.len(), level, false, Shaping::Advanced);
                if backwards {
                    word.glyphs.reverse();
                }
                let mut cluster = None;
                // The shaper hides most of what is ignorable, but would give a box for a few.
                let shown = word
                    .glyphs
                    .iter()
                    .filter(|glyph| glyph.glyph_id != 0 || !piece[glyph.start..].starts_with(is_ignorable));
                shaped.extend(shown.map(|glyph| Shaped {
                    source: members.iter().find(|member| member.id == glyph.font_id).map_or(font, |m| m.font),
                    id: (!piece.trim().is_empty()).then_some(glyph.glyph_id.into()),
                    advance: glyph.x_advance,
                    offset: Vec2::new(glyph.x_offset, -glyph.y_offset),
                    start: glyph.start as u32,
                    starts_cluster: cluster.replace(glyph.start) != Some(glyph.start),
                }));
                Ok::<_, Infallible>(())
            });
            glyphs.iter().for_each(|&glyph| each(Shaped { start: glyph.start + done as u32, ..glyph }));
            done += piece.len();
        }
        Ok(())
    }

    pub fn rasterise(&mut self, outline: &Outline, key: GlyphKey) -> Result<GlyphImage> {
        let Weight(weight) = outline.info.weight;
        let source = member(&self.members, key.source)?.id;
        let font = self.system.get_font(source, Weight(weight)).ok_or(Error::Stale("font"))?;
        let (font, id) = (font.as_swash(), key.id as u16);
        let coordinates = font.variations().normalized_coords([("wght", f32::from(weight))]);
        // Hinting would move the edges of a pixel font, which are on the grid already.
        let builder = self.scaler.builder(font).size(key.scale.get()).hint(!outline.crisp);
        let mut scaler = builder.normalized_coords(coordinates).build();
        if let Some(path) = scaler.scale_color_outline(id).or_else(|| scaler.scale_outline(id)) {
            let bounds = path.bounds();
            GlyphImage::check_size(Vec2::new(bounds.width(), bounds.height()))?;
        }
        let sources = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
        let image = Render::new(&sources).offset(Vector::new(key.phase.get(), 0.0)).render(&mut scaler, id);
        let Some(image) = image else { return Ok(GlyphImage::default()) };

        let mut texels: Vec<[u8; 4]> = match (image.content, image.source) {
            (Content::Mask, _) => image.data.iter().map(|&alpha| [255, 255, 255, alpha]).collect(),
            (_, Source::ColorOutline(_)) => {
                image.data.as_chunks().0.iter().copied().map(straighten).collect()
            }
            _ => image.data.as_chunks().0.to_vec(),
        };
        if outline.crisp {
            texels.iter_mut().for_each(|texel| texel[3] = if texel[3] < 128 { 0 } else { 255 });
        }
        let size = UVec2::new(image.placement.width, image.placement.height);
        GlyphImage::check_size(size.as_vec2())?;
        let offset = IVec2::new(image.placement.left, -image.placement.top);
        Ok(GlyphImage { size, offset, texels, keeps_colour: image.content == Content::Color })
    }
}

/// The font libraries read tables only as they need them, and panic on some damaged ones.
pub(super) fn survive_damage<R>(work: impl FnOnce() -> R) -> Option<R> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn member(members: &[Member], font: Font) -> Result<&Member> {
    members.iter().find(|member| member.font == font).ok_or(Error::Stale("font"))
}

/// How much of a run to shape at once: whole clusters, unless one alone is too long.
fn piece_length(run: &str) -> usize {
    if run.len() <= MAX_RUN_BYTES {
        return run.len();
    }
    let most = run.floor_char_boundary(MAX_RUN_BYTES);
    run[..most].grapheme_indices(true).map(|(start, _)| start).rfind(|&start| start > 0).unwrap_or(most)
}

/// Undoes the multiplication by alpha that layers are blended with.
fn straighten([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let [r, g, b] = [r, g, b].map(|channel| (u32::from(channel) * 255 / u32::from(a.max(1))).min(255) as u8);
    [r, g, b, a]
}
