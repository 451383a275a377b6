//! From a string to glyphs at positions: paragraphs, runs, lines, direction and alignment.

use glam::Vec2;
use unicode_linebreak::linebreaks;

use super::Font;
use super::font::{Fonts, GlyphKey, Metrics, SOFT_HYPHEN, ShapedGlyph, TextRun, lock};
use super::label::{Align, FloatBits, Label, TextStyle, VAlign};
use crate::error::ensure;
use crate::types::Rect;
use crate::{Error, Result};

/// How many spaces apart tab stops are.
const TAB_SPACES: f32 = 4.0;
/// Keeps rounding errors from wrapping a line at exactly its measured width, or adding a pixel to that.
const TOLERANCE: f32 = 1.0 / 64.0;
/// Scratch memory for more glyphs than this is not kept.
const KEPT_GLYPHS: usize = 1 << 14;
/// How many glyphs after a hyphen are shaped anew. What lay before it cannot matter farther on.
const RESHAPED_GLYPHS: usize = 32;

/// What a layout is, besides its glyphs.
#[derive(Clone, Copy, Default)]
pub(crate) struct LabelExtent {
    /// The box of its lines, relative to the label's position. Its edges are whole pixels.
    pub frame: Rect,
    pub line_height: f32,
    pub snaps: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharacterKind {
    Letter,
    Space,
    Tab,
    Control,
}

impl CharacterKind {
    fn of(character: char) -> Self {
        match character {
            '\t' => Self::Tab,
            // The spaces that forbid a break are part of their word.
            '\u{A0}' | '\u{2007}' | '\u{202F}' => Self::Letter,
            '\u{200B}' | '\u{FEFF}' => Self::Control,
            _ if character.is_control() => Self::Control,
            _ if character.is_whitespace() => Self::Space,
            _ => Self::Letter,
        }
    }
}

/// A glyph of a paragraph, in pixels. Its `start` counts from the paragraph's.
#[derive(Clone, Copy)]
struct GlyphItem {
    glyph: ShapedGlyph,
    kind: CharacterKind,
    /// Its bidirectional level: odd runs right to left.
    #[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only font files have a direction"))]
    level: u8,
    starts_word: bool,
}

/// Scratch memory for layouts.
#[derive(Default)]
pub(super) struct Typesetter {
    items: Vec<GlyphItem>,
    /// A line that ends in a hyphen.
    hyphenated: Vec<GlyphItem>,
    placed: Vec<(GlyphKey, Vec2)>,
}

/// The text between two line ends, and what it is set in.
struct Paragraph<'a> {
    fonts: &'a Fonts,
    font: Font,
    metrics: &'a Metrics,
    text: &'a str,
    /// The bidirectional level of each byte, or none if all run left to right.
    levels: Vec<u8>,
}

impl Fonts {
    /// Gives each visible glyph, with its pen's whole-pixel offset from the label's position.
    pub(crate) fn lay_out(
        &self,
        style: &TextStyle,
        text: &str,
        mut each: impl FnMut(GlyphKey, Vec2),
    ) -> Result<LabelExtent> {
        let (length, limit) = (text.len(), Label::MAX_BYTES);
        Error::check_count("bytes in a label", length, limit, "draw only what is in view")?;
        let Some(metrics) = self.metrics(style.font, style.size.map(FloatBits::get))? else {
            return Ok(LabelExtent::default());
        };
        let wrap = style.wrap.get();
        let line_height = style.line_height.map_or(metrics.line_height, FloatBits::get);
        let pitch = (line_height * style.line_spacing.get()).round();
        ensure!(!wrap.is_nan(), "text cannot wrap at a width of NaN");
        ensure!(pitch.is_finite() && pitch >= 0.0, "lines of text cannot be {pitch} pixels apart");

        let Typesetter { items, hyphenated, placed } = &mut *lock(&self.typesetter);
        placed.clear();
        let (mut widest, mut lines) = (0.0f32, 0.0);
        for text in paragraphs(text) {
            let levels = self.levels(style, text);
            let paragraph = Paragraph { fonts: self, font: style.font, metrics: &metrics, text, levels };
            items.clear();
            let mut start = 0;
            for end in word_ends(text) {
                paragraph.shape_word(&text[start..end], start, items)?;
                start = end;
            }
            let mut first = 0;
            loop {
                let (line, width) = paragraph.take_line(items, &mut first, wrap, hyphenated)?;
                let pen = Vec2::new(style.align.start(width), lines * pitch + metrics.baseline);
                paragraph.place_line(line, pen, placed);
                (widest, lines) = (widest.max(width), lines + 1.0);
                if first == items.len() {
                    break;
                }
            }
        }
        let height = (lines - 1.0) * pitch + metrics.line_height;
        let top = -match style.valign {
            VAlign::Top => 0.0,
            VAlign::Middle => (height / 2.0).floor(),
            VAlign::Baseline => metrics.baseline,
            VAlign::Bottom => height,
        };
        placed.drain(..).for_each(|(key, pen)| each(key, pen + Vec2::new(0.0, top)));
        placed.shrink_to(KEPT_GLYPHS);
        for scratch in [items, hyphenated] {
            scratch.clear();
            scratch.shrink_to(KEPT_GLYPHS);
        }
        let frame = Rect::new(style.align.start(widest), top, widest, height);
        Ok(LabelExtent { frame, line_height: metrics.line_height, snaps: metrics.snaps })
    }

    #[cfg(feature = "text")]
    fn levels(&self, style: &TextStyle, text: &str) -> Vec<u8> {
        if text.is_ascii() || !matches!(self.face(style.font), Ok(super::Face::Outline(_))) {
            return Vec::new();
        }
        let paragraph = unicode_bidi::ParagraphBidiInfo::new(text, None);
        paragraph.reordered_levels(0..text.len()).into_iter().map(u8::from).collect()
    }

    #[cfg(not(feature = "text"))]
    fn levels(&self, _: &TextStyle, _: &str) -> Vec<u8> {
        Vec::new()
    }
}

impl Paragraph<'_> {
    /// Shapes each run of one kind and direction, in reading order. The word stands at this byte of the paragraph.
    fn shape_word(&self, word: &str, offset: usize, items: &mut Vec<GlyphItem>) -> Result<()> {
        let Self { fonts, font, metrics, .. } = *self;
        let class = |at: usize, character| {
            (CharacterKind::of(character), self.levels.get(offset + at).copied().unwrap_or(0))
        };
        let (mut start, mut starts_word) = (0, true);
        while let Some(first) = word[start..].chars().next() {
            let (kind, level) = class(start, first);
            let mut characters = word[start..].char_indices();
            let other = characters.find(|&(at, character)| class(start + at, character) != (kind, level));
            let text = &word[start..other.map_or(word.len(), |(at, _)| start + at)];
            let run = TextRun { fonts, font, text, backwards: level % 2 == 1 };
            let mut push = |mut glyph: ShapedGlyph| {
                glyph.start += (offset + start) as u32;
                glyph.advance *= metrics.scale;
                glyph.offset *= metrics.scale;
                if metrics.snaps {
                    glyph.advance = glyph.advance.round();
                }
                items.push(GlyphItem { glyph, kind, level, starts_word: std::mem::take(&mut starts_word) });
            };
            match kind {
                CharacterKind::Letter | CharacterKind::Space => fonts.shape(run, push)?,
                CharacterKind::Tab => {
                    (0..text.len() as u32).for_each(|start| push(ShapedGlyph::blank(font, start)))
                }
                CharacterKind::Control => {}
            }
            start += text.len();
        }
        Ok(())
    }

    /// The line that starts at item `first`, and its width. `first` moves on to the next line.
    fn take_line<'i>(
        &self,
        items: &'i mut Vec<GlyphItem>,
        first: &mut usize,
        wrap: f32,
        hyphenated: &'i mut Vec<GlyphItem>,
    ) -> Result<(&'i [GlyphItem], f32)> {
        let Break { shown, next, width, overflow } = break_line(&mut items[*first..], wrap, self.metrics);
        if let Some(overflow) = overflow
            && let Some((rest, width)) = self.hyphenate(&items[*first..], overflow, wrap, hyphenated)?
        {
            *first = self.resume_at(rest, items, *first + overflow)?;
            return Ok((hyphenated, width));
        }
        let line = &items[*first..][..shown];
        *first += next;
        Ok((line, width))
    }

    /// Ends `line` at the last soft hyphen that fits, in the word of item `overflow`. The word is shaped anew,
    /// since kerning and ligatures reach across a soft hyphen. Gives the byte after that, and the line's width.
    fn hyphenate(
        &self,
        items: &[GlyphItem],
        overflow: usize,
        wrap: f32,
        line: &mut Vec<GlyphItem>,
    ) -> Result<Option<(usize, f32)>> {
        let word = items[..=overflow].iter().rposition(|item| item.starts_word).unwrap_or(0);
        let (start, end) = (self.start_of(items, word), self.start_of(items, next_cluster(items, overflow)));
        for (length, hyphen) in self.text.get(start..end).unwrap_or("").rmatch_indices(SOFT_HYPHEN) {
            let (head, rest) = (&self.text[start..][..length], start + length + hyphen.len());
            let may_break =
                linebreaks(&self.text[start + length..]).next().is_some_and(|(at, _)| at == hyphen.len());
            if length > 0 && rest < end && may_break {
                line.clear();
                line.extend_from_slice(&items[..word]);
                self.shape_word(&format!("{head}-"), start, line)?;
                if let Break { overflow: None, width, .. } = break_line(line, wrap, self.metrics) {
                    return Ok(Some((rest, width)));
                }
            }
        }
        Ok(None)
    }

    /// Shapes a broken word anew from byte `rest` to some way past item `overflow`, and says where its items begin.
    fn resume_at(&self, rest: usize, items: &mut Vec<GlyphItem>, overflow: usize) -> Result<usize> {
        let in_word = items[overflow + 1..].iter().take(RESHAPED_GLYPHS).take_while(|item| !item.starts_word);
        let end = next_cluster(items, overflow + in_word.count());
        let mut reshaped = Vec::new();
        self.shape_word(self.text.get(rest..self.start_of(items, end)).unwrap_or(""), rest, &mut reshaped)?;
        // They take the places of items that have been set, so those that follow need not move.
        let first = end.saturating_sub(reshaped.len());
        items.splice(first..end, reshaped);
        Ok(first)
    }

    fn place_line(&self, line: &[GlyphItem], mut pen: Vec2, out: &mut Vec<(GlyphKey, Vec2)>) {
        let (order, phases) = (visual_order(line), f32::from(self.metrics.phases));
        for index in 0..line.len() {
            let glyph = &line[order.get(index).copied().unwrap_or(index)].glyph;
            if let Some(id) = glyph.id {
                let x = ((pen.x + glyph.offset.x) * phases + 0.5).floor() / phases;
                let (scale, phase) = (FloatBits::of(self.metrics.scale), FloatBits::of(x - x.floor()));
                let key = GlyphKey { font: self.font, source: glyph.source, id, scale, phase };
                out.push((key, Vec2::new(x.floor(), pen.y + glyph.offset.y.round())));
            }
            pen.x += glyph.advance;
        }
    }

    /// The first byte of an item, or the end of the text.
    fn start_of(&self, items: &[GlyphItem], index: usize) -> usize {
        items.get(index).map_or(self.text.len(), |item| item.glyph.start as usize)
    }
}

/// The index of the first item after this one that starts a cluster, or the number of items.
fn next_cluster(items: &[GlyphItem], index: usize) -> usize {
    (index + 1..items.len()).find(|&next| items[next].glyph.starts_cluster).unwrap_or(items.len())
}

impl ShapedGlyph {
    fn blank(source: Font, start: u32) -> Self {
        Self { source, id: None, advance: 0.0, offset: Vec2::ZERO, start, starts_cluster: true }
    }
}

impl Align {
    /// Where a line of this width starts.
    fn start(self, width: f32) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Centre => -(width / 2.0).floor(),
            Self::Right => -width,
        }
    }
}

fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    const ENDS: [char; 7] = ['\n', '\r', '\x0B', '\x0C', '\u{85}', '\u{2028}', '\u{2029}'];
    text.split("\r\n").flat_map(|part| part.split(ENDS))
}

/// Where a line may end. Unicode also allows that within `->` or `!=`, which fonts may join, and after a soft
/// hyphen, which must not part its neighbours unless the line does end there.
fn word_ends(text: &str) -> impl Iterator<Item = usize> {
    let is_symbol = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_punctuation);
    linebreaks(text)
        .map(|(end, _)| end)
        .filter(move |&end| !(is_symbol(end) && is_symbol(end.wrapping_sub(1))))
        .filter(move |&end| end == text.len() || !text[..end].ends_with(SOFT_HYPHEN))
}

struct Break {
    /// How many items the line has, without the spaces that it was broken at.
    shown: usize,
    /// The first item of the next line.
    next: usize,
    /// In whole pixels.
    width: f32,
    /// The first letter that did not fit.
    overflow: Option<usize>,
}

/// Takes as much as fits, and at least one cluster. Tabs get their width here.
fn break_line(items: &mut [GlyphItem], wrap: f32, metrics: &Metrics) -> Break {
    let width_to = |pen: f32| (pen - metrics.separation - TOLERANCE).ceil().max(0.0);
    let tab = (TAB_SPACES * metrics.space).round().max(1.0);
    let mut pen = 0.0f32;
    // The item after the last letter, and the pen there.
    let mut ink = (0, 0.0);
    let (mut at_word, mut at_cluster) = (None, None);
    for (index, item) in items.iter_mut().enumerate() {
        if ink.0 > 0 && item.starts_word {
            at_word = Some((ink, index));
        }
        if index > 0 && item.glyph.starts_cluster {
            at_cluster = Some((ink, index));
        }
        if item.kind == CharacterKind::Tab {
            item.glyph.advance = tab - pen.rem_euclid(tab);
        }
        pen += item.glyph.advance;
        if item.kind == CharacterKind::Letter {
            if pen - metrics.separation - TOLERANCE > wrap.floor()
                && let Some(((shown, pen), next)) = at_word.or(at_cluster)
            {
                return Break { shown, next, width: width_to(pen), overflow: Some(index) };
            }
            ink = (index + 1, pen);
        }
    }
    // Spaces at the end of a paragraph count, as a caret after them would want, unless they do not fit.
    let (shown, pen) = if width_to(pen) > wrap { ink } else { (items.len(), pen) };
    Break { shown, next: items.len(), width: if shown == 0 { 0.0 } else { width_to(pen) }, overflow: None }
}

/// The indices of a line's items from left to right; none if that is their reading order.
#[cfg_attr(not(feature = "text"), expect(unused_variables, reason = "only font files have a direction"))]
fn visual_order(line: &[GlyphItem]) -> Vec<usize> {
    #[cfg(feature = "text")]
    if line.iter().any(|item| item.level > 0) {
        let levels: Vec<_> = line.iter().map(|item| item.level.into()).collect();
        return unicode_bidi::BidiInfo::reorder_visual(&levels);
    }
    Vec::new()
}
