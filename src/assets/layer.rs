//! Sprites that are frozen in device memory, and grids of tiles, which are kept in such a layer row by row.
//!
//! An instance names an appearance in its layer's table. Only that table goes to the heap when the layer is drawn,
//! so a draw costs the same for any number of sprites, and shows sprites as they now are.

use std::ops::{Bound, Range, RangeBounds};

use fixedbitset::FixedBitSet;
use glam::{UVec2, Vec2, Vec2Swizzles};

use super::appearances::{AppearanceId, AppearanceTable};
use super::{Detail, Draw, Sprite};
use crate::error::ensure;
use crate::shader::abi::Instance;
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
        let (ids, page_changes) = (vec![AppearanceId::EMPTY; len], FixedBitSet::with_capacity(len));
        Self { buffer, appearances, ids, page_changes }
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
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, AppearanceId)> {
        let Range { mut start, end } = range;
        std::iter::from_fn(move || {
            let (first, mut id) = (start, AppearanceId::EMPTY);
            while start < end {
                let (next, page) = (self.ids[start], |id| self.appearances.page(id));
                if id == AppearanceId::EMPTY {
                    id = next;
                } else if next != AppearanceId::EMPTY && page(next) != page(id) {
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

handles! {
    /// A grid of tiles in device memory. [`Renderer::create_tilemap`](crate::Renderer::create_tilemap) makes one.
    pub struct Tilemap;
}

impl Tilemap {
    /// A draw with its top left corner at `position`, to which the world matrix moves it.
    pub fn at(self, position: impl Into<Vec2>) -> TilemapDraw {
        TilemapDraw { tilemap: self, position: position.into() }
    }
}

/// A [`Tilemap`], placed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct TilemapDraw {
    pub(crate) tilemap: Tilemap,
    pub(crate) position: Vec2,
}

/// What a cell of a [`Tilemap`] shows, unless it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tile {
    /// Which sprite of the tile set, from 0.
    pub index: u16,
    /// Left and right change places.
    pub mirror: bool,
    /// Top and bottom change places.
    pub flip: bool,
    /// After those, it turns a quarter clockwise.
    pub rotate: bool,
}

impl Tile {
    /// A sprite of the tile set, as it is.
    pub const fn new(index: u16) -> Self {
        Self { index, mirror: false, flip: false, rotate: false }
    }

    /// Mirrored left to right, top to bottom, or both.
    #[must_use]
    pub const fn mirrored(self, x: bool, y: bool) -> Self {
        let (mirror, flip) = if self.rotate { (y, x) } else { (x, y) };
        Self { mirror: self.mirror ^ mirror, flip: self.flip ^ flip, ..self }
    }

    /// Turned a quarter clockwise.
    #[must_use]
    pub const fn rotated(self) -> Self {
        Self { rotate: !self.rotate, ..self.mirrored(self.rotate, self.rotate) }
    }
}

pub(crate) struct TilemapInfo {
    pub layer: LayerInfo,
    pub layout: TileLayout,
    pub tiles: Vec<Option<Tile>>,
}

#[derive(Clone, Copy)]
pub(crate) struct TileLayout {
    /// In tiles.
    pub size: UVec2,
    pub tile_size: UVec2,
    /// How many sprites the tile set has.
    pub kinds: usize,
}

impl TileLayout {
    pub fn index(self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }

    pub fn entry(self, index: u16) -> Result<AppearanceId> {
        Error::check_index("tile", index.into(), self.kinds, "tiles")?;
        Ok(AppearanceId(u32::from(index) + 1))
    }

    /// Its position and corners are exact, so neighbours meet without a seam under any matrix.
    pub fn instance(self, cell: UVec2, tile: Tile) -> Result<Instance> {
        let (size, sign) = (self.tile_size.as_vec2(), |mirror| if mirror { -1.0 } else { 1.0 });
        let (degrees, fit) = if tile.rotate { (-90.0, size.yx() / size) } else { (0.0, Vec2::ONE) };
        let position = ((cell.as_vec2() + 0.5) * size).into();
        let scale = (fit * Vec2::new(sign(tile.mirror), sign(tile.flip))).into();
        let shape = self.entry(tile.index)?.slot();
        Ok(Instance { position, scale, degrees, colour: u32::MAX, shape, record: 0 })
    }
}
