//! Sprites that are frozen in device memory.
//!
//! An instance names an entry of its layer's appearance table. Only the appearance table goes to the heap when the layer
//! is drawn, so that costs the same for any number of sprites, and follows sprites that change.

use std::ops::{Bound, Range, RangeBounds};

use glam::{Mat4, Vec2};

use super::appearances::{AppearanceId, AppearanceTable, Stored};
use super::{Detail, Draw, Sprite};
use crate::canvas::{Canvas, Drawable};
use crate::error::ensure;
use crate::list::Geometry;
use crate::shader::Variant;
use crate::shader::abi::{Flags, Instance};
use crate::types::{BufferId, handles};
use crate::{Error, Result};

handles! {
    /// Sprites that stay in device memory, so that drawing them costs next to no CPU time.
    /// [`Renderer::create_layer`](crate::Renderer::create_layer) makes one.
    pub struct Layer;
}

impl Layer {
    /// A draw that is moved by `position`, through the world matrix.
    pub fn at(self, position: impl Into<Vec2>) -> LayerDraw {
        LayerDraw { layer: self, position: position.into(), range: (Bound::Unbounded, Bound::Unbounded) }
    }

    /// A draw of only some of its sprites.
    pub fn range(self, range: impl RangeBounds<usize>) -> LayerDraw {
        self.at(Vec2::ZERO).range(range)
    }
}

/// A [`Layer`], moved or in part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct LayerDraw {
    layer: Layer,
    position: Vec2,
    range: (Bound<usize>, Bound<usize>),
}

impl LayerDraw {
    /// Only these of the layer's sprites.
    pub fn range(self, range: impl RangeBounds<usize>) -> Self {
        Self { range: (range.start_bound().cloned(), range.end_bound().cloned()), ..self }
    }
}

/// What one place in a [`Layer`] holds: any [`Draw`] without a grid, or from `None` nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerItem(pub(crate) Option<(Instance, Sprite, Detail)>);

impl LayerItem {
    /// Nothing.
    pub const EMPTY: Self = Self(None);
}

impl<D: Into<Detail>> From<Draw<D>> for LayerItem {
    #[inline]
    fn from(draw: Draw<D>) -> Self {
        Self(Some((draw.instance(0), draw.sprite, draw.detail.into())))
    }
}

impl<D: Into<Detail>> From<Option<Draw<D>>> for LayerItem {
    #[inline]
    fn from(draw: Option<Draw<D>>) -> Self {
        draw.map_or(Self::EMPTY, Self::from)
    }
}

pub(crate) struct LayerInfo {
    pub buffer: BufferId,
    pub appearances: AppearanceTable,
    /// Of each instance.
    entries: Vec<AppearanceId>,
    /// Bit `n` is set if instance `n` is on another page than the one before it.
    page_turns: Vec<u64>,
}

impl LayerInfo {
    /// A layer whose places are all empty.
    pub fn new(buffer: BufferId, appearances: AppearanceTable, len: usize) -> Self {
        Self {
            buffer,
            appearances,
            entries: vec![AppearanceId::EMPTY; len],
            page_turns: vec![0; len.div_ceil(64)],
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Notes what the places from `first` on now hold. The appearance table already counts these uses.
    pub fn assign(&mut self, first: usize, entries: impl ExactSizeIterator<Item = AppearanceId>) {
        let end = first + entries.len();
        for (place, entry) in self.entries[first..end].iter_mut().zip(entries) {
            self.appearances.release(std::mem::replace(place, entry));
        }
        self.appearances.trim();
        self.find_page_turns(first..end + 1);
    }

    pub fn find_page_turns(&mut self, range: Range<usize>) {
        for index in range.start.max(1)..range.end.min(self.len()) {
            let turns =
                self.appearances.page(self.entries[index]) != self.appearances.page(self.entries[index - 1]);
            let word = &mut self.page_turns[index / 64];
            *word = *word & !(1 << (index % 64)) | u64::from(turns) << (index % 64);
        }
    }

    /// The first page turn after `index`, or else `end`.
    fn next_page_turn(&self, index: usize, end: usize) -> usize {
        let after = |word: usize| if word == index / 64 { !1 << (index % 64) } else { u64::MAX };
        let turn = (index / 64..end.div_ceil(64)).find_map(|word| {
            let bits = self.page_turns[word] & after(word);
            (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize)
        });
        turn.map_or(end, |turn| turn.min(end))
    }

    /// Cuts a range into runs that are each on one page, and gives an entry of that page with each.
    fn runs(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, AppearanceId)> {
        std::iter::from_fn(move || {
            let (first, mut entry) = (start, AppearanceId::EMPTY);
            while start < end {
                let next = self.entries[start];
                if entry == AppearanceId::EMPTY {
                    entry = next;
                } else if next != AppearanceId::EMPTY
                    && self.appearances.page(next) != self.appearances.page(entry)
                {
                    break;
                }
                start = self.next_page_turn(start, end);
            }
            (entry != AppearanceId::EMPTY).then_some((first..start, entry))
        })
    }
}

/// The range, if it is within `len`.
pub(crate) fn places(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    ensure!(start <= end && end <= len, "{start}..{end} is not a range within a layer of {len} sprites");
    Ok(start..end)
}

impl Drawable for Layer {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(self.at(Vec2::ZERO));
    }
}

impl Drawable for LayerDraw {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Some(layer) = canvas.check(canvas.assets.layers.get(self.layer).ok_or(Error::Stale("layer")))
        else {
            return;
        };
        if let Some(range) = canvas.check(places(self.range, layer.len())) {
            canvas.moved_by(self.position, |canvas| canvas.draw_frozen(layer, std::iter::once(range)));
        }
    }
}

impl Canvas<'_> {
    pub(crate) fn moved_by(&mut self, offset: Vec2, draw: impl FnOnce(&mut Self)) {
        let world = self.list.state.world;
        if offset.is_finite() {
            self.set_world(world * Mat4::from_translation(offset.extend(0.0)));
            draw(self);
            self.set_world(world);
        }
    }

    /// Draws ranges that are within the layer.
    pub(crate) fn draw_frozen(&mut self, layer: &LayerInfo, ranges: impl Iterator<Item = Range<usize>>) {
        if !self.sync() {
            return;
        }
        let margin = self.list.state.shaping.unwrap_or_default().margin;
        if let Some(stored) = self.store_palette(&layer.appearances, margin) {
            self.on_grid(self.shaped_grid(stored.largest), |canvas| {
                canvas.emit_frozen(layer, &stored, ranges)
            });
        }
    }

    fn emit_frozen(
        &mut self,
        layer: &LayerInfo,
        stored: &Stored,
        ranges: impl Iterator<Item = Range<usize>>,
    ) {
        let indexed = !(stored.flags | self.list.record_flags).contains(Flags::OUTSIDE_TABLE)
            && self.assets.shaders[self.list.values.shader].program.has(Variant::IndexedSprites);
        let mut emit = |range: Range<usize>, entry: AppearanceId| {
            let (buffer, first, count) = (layer.buffer, range.start as u32, range.len() as u32);
            let (shapes, shape) = (stored.first, stored.first + entry.slot());
            self.emit_batch(Flags::empty(), stored.flags, |list, record| Geometry::Frozen {
                buffer,
                first,
                count,
                grid: list.grid,
                shapes,
                shape,
                record,
            });
        };
        for range in ranges.filter(|range| !range.is_empty()) {
            if indexed || stored.one_page {
                emit(range, stored.any);
            } else {
                layer.runs(range).for_each(|(run, entry)| emit(run, entry));
            }
        }
    }
}
