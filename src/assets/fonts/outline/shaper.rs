//! From a run of text to glyphs, taking what its font lacks from the others.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Buffer, Direction, Script, ShapeOptions, ShapePlan, ShaperFont};
use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

use crate::Result;
use crate::assets::Font;
use crate::assets::fonts::font::{ShapedGlyph, TextRun, is_ignorable};
use crate::assets::fonts::memo::Memo;

/// Longer runs are shaped in pieces, which bounds the work that a font can ask for.
const MAX_RUN_BYTES: usize = 256;
/// The glyph that a font gives for a character that it lacks.
const MISSING: Option<u32> = Some(0);

#[derive(Default)]
pub(in crate::assets::fonts) struct Shaper {
    /// The glyphs of recent runs. They are in ems, so that all sizes share them.
    runs: Memo<(Font, bool), (), ShapedGlyph>,
    stand_ins: StandIns,
    engine: Engine,
}

/// The fonts that fill some gaps, by the looks of the font that has those, and by direction. Without it, each font that lacks a
/// character would try all the others.
type StandIns = Memo<([u32; 3], bool), (), Font>;

#[derive(Default)]
struct Engine {
    buffer: Buffer,
    plans: FxHashMap<(Font, Option<Script>, bool), ShapePlan>,
}

impl Shaper {
    pub fn shape(&mut self, run: TextRun<'_>, mut each: impl FnMut(ShapedGlyph)) -> Result<()> {
        let mut done = 0;
        while done < run.text.len() {
            let text = &run.text[done..][..piece_length(&run.text[done..])];
            let shape = |glyphs: &mut _| {
                self.engine.shape_with_fallback(TextRun { text, ..run }, &mut self.stand_ins, glyphs)
            };
            let ((), glyphs) = self.runs.get_or_make((run.font, run.backwards), text, shape)?;
            // A space that no font has takes up room, but is no box.
            let shows = !text.trim().is_empty();
            for &glyph in glyphs {
                let (id, start) = (glyph.id.filter(|_| shows), glyph.start + done as u32);
                each(ShapedGlyph { id, start, ..glyph });
            }
            done += text.len();
        }
        Ok(())
    }
}

impl Engine {
    fn shape_with_fallback(
        &mut self,
        run: TextRun<'_>,
        stand_ins: &mut StandIns,
        glyphs: &mut Vec<ShapedGlyph>,
    ) -> Result<()> {
        let first = glyphs.len();
        self.shape(run, 0..run.text.len(), glyphs)?;
        if is_whole(&glyphs[first..]) {
            return Ok(());
        }
        let mut best = glyphs.split_off(first);
        // What the font has is left out, so that runs which lack the same share an entry.
        let mut gaps = String::new();
        for (bytes, _) in clusters(&best, run.text.len()).filter(|(_, cluster)| !is_whole(cluster)) {
            gaps.extend([run.text.get(bytes).unwrap_or(""), "\n"]);
        }
        let key = (run.fonts.outline(run.font)?.looks(), run.backwards);
        let ((), fonts) =
            stand_ins.get_or_make(key, &gaps, |found| self.find_stand_ins(run, &best, found))?;
        for &font in fonts {
            best = self.fill_gaps(TextRun { font, ..run }, &best)?;
        }
        glyphs.extend(best);
        Ok(())
    }

    /// Tries the other fonts, the most alike first, and appends each that fills a gap which is still open.
    fn find_stand_ins(
        &mut self,
        run: TextRun<'_>,
        glyphs: &[ShapedGlyph],
        found: &mut Vec<Font>,
    ) -> Result<()> {
        let own = run.fonts.outline(run.font)?;
        let mut others: Vec<_> = run.fonts.outlines().filter(|&(other, _)| other != run.font).collect();
        others.sort_by_key(|(_, other)| own.unlikeness(other));
        let mut best = glyphs.to_vec();
        for (font, _) in others {
            best = self.fill_gaps(TextRun { font, ..run }, &best)?;
            found.extend(best.iter().any(|glyph| glyph.source == font).then_some(font));
            if is_whole(&best) {
                break;
            }
        }
        Ok(())
    }

    /// The glyphs, with each cluster that has a missing one replaced by that of the run's font, if that is whole.
    fn fill_gaps(&mut self, run: TextRun<'_>, glyphs: &[ShapedGlyph]) -> Result<Vec<ShapedGlyph>> {
        let (mut filled, mut offered) = (Vec::new(), Vec::new());
        let all: Vec<_> = clusters(glyphs, run.text.len()).collect();
        // Neighbouring gaps are shaped together, so that their letters join.
        for alike in all.chunk_by(|a, b| is_whole(a.1) == is_whole(b.1)) {
            let bytes = alike[0].0.start..alike[alike.len() - 1].0.end;
            offered.clear();
            if !is_whole(alike[0].1) {
                self.shape(run, bytes.clone(), &mut offered)?;
            }
            let mut offers =
                clusters(&offered, bytes.end).filter(|(_, cluster)| is_whole(cluster)).peekable();
            let mut replaced_to = 0;
            for (bytes, cluster) in alike {
                while let Some((taken, offer)) = offers.next_if(|(offer, _)| offer.start < bytes.end) {
                    filled.extend_from_slice(offer);
                    replaced_to = taken.end;
                }
                if replaced_to <= bytes.start {
                    filled.extend_from_slice(cluster);
                }
            }
        }
        Ok(filled)
    }

    /// Appends the glyphs that a run's font has for these of its bytes, in reading order.
    fn shape(&mut self, run: TextRun<'_>, bytes: Range<usize>, glyphs: &mut Vec<ShapedGlyph>) -> Result<()> {
        let (outline, Self { buffer, plans }) = (run.fonts.outline(run.font)?, self);
        let text = run.text.get(bytes.clone()).unwrap_or("");
        let direction = if run.backwards { Direction::RightToLeft } else { Direction::LeftToRight };
        buffer.clear();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        let plan = plans
            .entry((run.font, buffer.script(), run.backwards))
            .or_insert_with(|| ShapePlan::new(&outline.shaping, direction, buffer.script(), None, &[]));
        harfrust::shape(&ShaperFont::new(&outline.shaping), buffer, ShapeOptions::new().plan(Some(plan)))
            .map_err(|cause| outline.damaged(cause))?;
        if run.backwards {
            buffer.reverse();
        }

        let mut cluster = None;
        for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            // The shaper hides most of what is ignorable, but would give a box for a few.
            let is_ignored =
                text.get(glyph.cluster as usize..).is_some_and(|rest| rest.starts_with(is_ignorable));
            if Some(glyph.glyph_id) == MISSING && is_ignored {
                continue;
            }
            glyphs.push(ShapedGlyph {
                source: run.font,
                id: Some(glyph.glyph_id),
                advance: place.x_advance as f32 / outline.units_per_em,
                offset: Vec2::new(place.x_offset as f32, -(place.y_offset as f32)) / outline.units_per_em,
                start: bytes.start as u32 + glyph.cluster,
                starts_cluster: cluster.replace(glyph.cluster) != Some(glyph.cluster),
            });
        }
        Ok(())
    }
}

/// The bytes and the glyphs of each cluster, of text that ends at byte `end`.
fn clusters(glyphs: &[ShapedGlyph], end: usize) -> impl Iterator<Item = (Range<usize>, &[ShapedGlyph])> {
    let each = || glyphs.chunk_by(|_, next| !next.starts_cluster);
    let ends = each().skip(1).map(|next| next[0].start as usize).chain([end]);
    each().zip(ends).map(|(cluster, end)| (cluster[0].start as usize..end, cluster))
}

fn is_whole(cluster: &[ShapedGlyph]) -> bool {
    cluster.iter().all(|glyph| glyph.id != MISSING)
}

/// How much of a run to shape at once: whole clusters, unless one alone is too long.
fn piece_length(run: &str) -> usize {
    if run.len() <= MAX_RUN_BYTES {
        return run.len();
    }
    let most = run.floor_char_boundary(MAX_RUN_BYTES);
    run[..most].grapheme_indices(true).map(|(start, _)| start).rfind(|&start| start > 0).unwrap_or(most)
}
