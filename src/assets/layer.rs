//! Sprites that are frozen in device memory.
//!
//! An instance names an appearance in its layer's table. Only that table goes to the heap when the layer is drawn,
//! so a draw costs the same for any number of sprites, and shows sprites as they now are.

use std::ops::{Bound, Range, RangeBounds};

use fixedbitset::FixedBitSet;
use glam::Vec2;

use super::appearances::{AppearanceId, AppearanceTable};
use super::{Detail, Draw, Sprite};
use crate::Result;
use crate::error::ensure;
use crate::shader::abi::Instance;
use crate::types::{BufferId, handles};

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
    pub(crate) layer: Layer,
    pub(crate) position: Vec2,
    pub(crate) range: (Bound<usize>, Bound<usize>),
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
    /// Each instance's appearance.
    ids: Vec<AppearanceId>,
    /// Bit `n` is set if instance `n` is on another page than the one before it.
    page_changes: FixedBitSet,
}

impl LayerInfo {
    /// A layer whose places are all empty.
    pub fn new(buffer: BufferId, appearances: AppearanceTable, len: usize) -> Self {
        Self {
            buffer,
            appearances,
            ids: vec![AppearanceId::EMPTY; len],
            page_changes: FixedBitSet::with_capacity(len),
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Notes what the places from `first` on now hold. The appearance table already counts these uses.
    pub fn assign(&mut self, first: usize, ids: impl ExactSizeIterator<Item = AppearanceId>) {
        let end = first + ids.len();
        for (place, id) in self.ids[first..end].iter_mut().zip(ids) {
            self.appearances.release(std::mem::replace(place, id));
        }
        self.appearances.trim();
        self.find_page_changes(first..end + 1);
    }

    pub fn find_page_changes(&mut self, range: Range<usize>) {
        for index in range.start.max(1)..range.end.min(self.len()) {
            let [before, here] = [index - 1, index].map(|index| self.appearances.page(self.ids[index]));
            self.page_changes.set(index, before != here);
        }
    }

    /// The first instance after `index` that is on another page, or else `end`.
    fn next_page_change(&self, index: usize, end: usize) -> usize {
        // The set's own iterator cannot start in the middle.
        const BITS: usize = usize::BITS as usize;
        let after = |word: usize| if word == index / BITS { !1 << (index % BITS) } else { usize::MAX };
        let change = (index / BITS..end.div_ceil(BITS)).find_map(|word| {
            let bits = self.page_changes.as_slice()[word] & after(word);
            (bits != 0).then(|| word * BITS + bits.trailing_zeros() as usize)
        });
        change.map_or(end, |change| change.min(end))
    }

    /// Cuts a range into runs that are each on one page, and gives an appearance on that page with each.
    pub fn runs(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, AppearanceId)> {
        std::iter::from_fn(move || {
            let (first, mut id) = (start, AppearanceId::EMPTY);
            while start < end {
                let next = self.ids[start];
                if id == AppearanceId::EMPTY {
                    id = next;
                } else if next != AppearanceId::EMPTY
                    && self.appearances.page(next) != self.appearances.page(id)
                {
                    break;
                }
                start = self.next_page_change(start, end);
            }
            (id != AppearanceId::EMPTY).then_some((first..start, id))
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
