//! The distinct looks of a layer's sprites.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::sampled::Sampled;
use super::{Assets, Detail, Placement, Sprite};
use crate::Result;
use crate::canvas::{Canvas, Shape};
use crate::error::ensure;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, QuadShape, RectShape, slots_of};
use crate::types::{Colour, Rect};

/// Each entry has room for the larger kind of shape.
const SHAPE_SLOTS: u32 = slots_of::<QuadShape>();
/// A quarter of the heap.
const MAX_APPEARANCES: usize = 1 << 18;

/// A place in a [`AppearanceTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AppearanceId(pub u32);

impl AppearanceId {
    /// A shape of no size.
    pub const EMPTY: Self = Self(0);

    pub fn at_slot(slot: u32) -> Self {
        Self(slot / SHAPE_SLOTS)
    }

    /// From the start of the stored appearance table.
    pub fn slot(self) -> u32 {
        self.0 * SHAPE_SLOTS
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// All of a draw that its instance does not hold.
#[derive(Clone, Copy, Default)]
struct Appearance {
    sprite: Sprite,
    detail: Detail,
    /// The sprite that stands for its texture. Unlike the texture, that survives the resizing of a surface.
    page: Sprite,
    uses: u32,
    /// The largest scale that it has been used at.
    scale: Vec2,
}

/// A sprite and its [`Detail`], with floats as bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct AppearanceKey {
    sprite: Sprite,
    origin: Option<[u32; 2]>,
    part: Option<[u32; 4]>,
    size: Option<[u32; 2]>,
    margin: u32,
    colours: Option<[Colour; 4]>,
    quad: Option<[u32; 8]>,
}

impl AppearanceKey {
    fn new(sprite: Sprite, detail: &Detail) -> Self {
        let Detail { origin, part, size, margin, grid: _, colours, quad } = *detail;
        Self {
            sprite,
            origin: origin.map(bytemuck::cast),
            part: part.map(Rect::edges).map(bytemuck::cast),
            size: size.map(bytemuck::cast),
            margin: margin.to_bits(),
            colours,
            quad: quad.map(bytemuck::cast),
        }
    }
}

#[derive(Default)]
pub(crate) struct AppearanceTable {
    /// By entry. The first stays unused.
    looks: Vec<Appearance>,
    /// The entries that are in use. A tile set has none here: its entries are its tiles, used or not.
    by_key: FxHashMap<AppearanceKey, AppearanceId>,
    /// Lowest first, so that the end of the appearance table empties. Some may lie past that end.
    free: BinaryHeap<Reverse<AppearanceId>>,
}

impl Appearance {
    fn new(assets: &Assets, sprite: Sprite, detail: Detail) -> Result<Self> {
        let info = assets.sprite(sprite)?;
        ensure!(
            info.kind == TextureKind::Flat,
            "texture `{}` is {:?}; a layer needs flat ones",
            info.name,
            info.kind
        );
        ensure!(detail.grid.is_none(), "a sprite in a layer has no grid of its own; use `set_shaping`");
        let page = if let Placement::Shared(region) = info.placement { region.page } else { sprite };
        Ok(Self { sprite, detail, page, ..Self::default() })
    }
}

impl AppearanceTable {
    pub fn page(&self, entry: AppearanceId) -> Sprite {
        self.looks.get(entry.index()).map(|look| look.page).unwrap_or_default()
    }

    /// The entry of a look, which is added if it is new. Count its use before looking for another.
    pub fn find(&mut self, assets: &Assets, sprite: Sprite, detail: Detail) -> Result<AppearanceId> {
        let (look, key) = (Appearance::new(assets, sprite, detail)?, AppearanceKey::new(sprite, &detail));
        if let Some(&entry) = self.by_key.get(&key) {
            return Ok(entry);
        }
        let end = AppearanceId(self.looks.len().max(1) as u32);
        if self.free.peek().is_some_and(|lowest| lowest.0 >= end) {
            self.free.clear();
        }
        let entry = self.free.pop().map_or(end, |lowest| lowest.0);
        ensure!(
            entry.index() <= MAX_APPEARANCES,
            "a layer holds at most {MAX_APPEARANCES} different sprites, parts and sizes; scale them instead, or split it"
        );
        self.put(entry, look);
        self.by_key.insert(key, entry);
        Ok(entry)
    }

    /// Gives an entry of a tile set its sprite, about its centre. Says whether the page changed.
    pub fn set_tile(&mut self, assets: &Assets, entry: AppearanceId, sprite: Sprite) -> Result<bool> {
        let detail = Detail { origin: Some(assets.sprite(sprite)?.frame().centre()), ..Detail::default() };
        let before = self.looks.get(entry.index()).copied().unwrap_or_default();
        let look =
            Appearance { uses: before.uses, scale: before.scale, ..Appearance::new(assets, sprite, detail)? };
        self.put(entry, look);
        Ok(look.page != before.page)
    }

    fn put(&mut self, entry: AppearanceId, look: Appearance) {
        let index = entry.index();
        self.looks.resize(self.looks.len().max(index + 1), Appearance::default());
        self.looks[index] = look;
    }

    #[inline]
    pub fn count_use(&mut self, entry: AppearanceId, scale: Vec2) {
        if entry != AppearanceId::EMPTY {
            let look = &mut self.looks[entry.index()];
            (look.uses, look.scale) = (look.uses + 1, look.scale.max(scale.abs()));
        }
    }

    #[inline]
    pub fn release(&mut self, entry: AppearanceId) {
        if entry == AppearanceId::EMPTY {
            return;
        }
        let look = &mut self.looks[entry.index()];
        look.uses -= 1;
        if look.uses == 0 && self.by_key.remove(&AppearanceKey::new(look.sprite, &look.detail)).is_some() {
            self.free.push(Reverse(entry));
            *look = Appearance::default();
        }
    }

    /// Drops free entries from the end, which every draw would otherwise visit.
    pub fn trim(&mut self) {
        let last = self.looks.iter().rposition(|look| look.sprite != Sprite::default());
        self.looks.truncate(last.unwrap_or(0) + 1);
    }
}

/// A appearance table in the heap.
pub(crate) struct Stored {
    pub first: u32,
    /// The union of its shapes' flags.
    pub flags: Flags,
    /// An entry that is in use, if there is one.
    pub any: AppearanceId,
    pub one_page: bool,
    /// A size that none of its sprites exceeds in the room.
    pub largest: Vec2,
}

impl Canvas<'_> {
    /// Writes a appearance table's shapes, each with at least this margin. `None` if it has none, or one
    /// cannot be sampled.
    pub(crate) fn store_palette(&mut self, appearances: &AppearanceTable, margin: f32) -> Option<Stored> {
        let empty = |info: Sampled<'_>| RectShape { texture: info.value(), ..RectShape::default() };
        let used = appearances.looks.iter().rposition(|look| look.uses > 0)?;
        let first = self.list.reserve_slots((used + 1) * SHAPE_SLOTS as usize);
        let white = self.sampled(self.assets.white, TextureKind::Flat)?;
        self.list.store(&empty(white));

        let mut stored = Stored {
            first,
            flags: white.value().flags,
            any: AppearanceId(used as u32),
            one_page: true,
            largest: Vec2::ZERO,
        };
        for (index, look) in appearances.looks.iter().enumerate().filter(|(_, look)| look.uses > 0) {
            let info = self.sampled(look.sprite, TextureKind::Flat)?;
            self.list.heap.resize((first + AppearanceId(index as u32).slot()) as usize, [0; 4]);
            let detail = Detail { margin: look.detail.margin.max(margin), ..look.detail };
            let (_, flags) =
                Shape::of(info, &detail).unwrap_or_else(|| Shape::Rect(empty(info))).store(self.list);
            stored.flags |= flags;
            stored.one_page &= look.page == appearances.page(stored.any);
            stored.largest = stored.largest.max(detail.extent(&info) * look.scale);
        }
        Some(stored)
    }
}
