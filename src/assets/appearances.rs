//! The distinct appearances of a layer's sprites. Each is one shape in the heap, however many instances have it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{Assets, Detail, Placement, Sprite, SpriteInfo};
use crate::error::ensure;
use crate::shader::TextureKind;
use crate::shader::abi::{QuadShape, slots_of};
use crate::types::{Colour, Rect};
use crate::{Error, Result};

/// Each appearance has room for the larger kind of shape.
const SHAPE_SLOTS: u32 = slots_of::<QuadShape>();
/// A quarter of the heap.
const MAX_APPEARANCES: usize = 1 << 18;

/// A place in an [`AppearanceTable`].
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
pub(crate) struct Appearance {
    pub sprite: Sprite,
    pub detail: Detail,
    /// The page that it is on, or else the sprite itself. A texture's id would change when a surface is resized.
    pub page: Sprite,
    uses: u32,
    /// The largest scale that it has been used at.
    pub scale: Vec2,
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
    /// By id. The first is [`AppearanceId::EMPTY`], and is never used.
    all: Vec<Appearance>,
    /// Those that are in use. A tile set has none here, since its ids are fixed: one for each tile, used or not.
    by_key: FxHashMap<AppearanceKey, AppearanceId>,
    /// Lowest first, so that the end of the appearance table empties. Some may lie past that end.
    free: BinaryHeap<Reverse<AppearanceId>>,
}

impl Appearance {
    fn new(assets: &Assets, sprite: Sprite, detail: Detail) -> Result<Self> {
        let SpriteInfo { name, kind, placement, .. } = assets.sprite(sprite)?;
        ensure!(*kind == TextureKind::Flat, "texture `{name}` is {kind:?}; a layer needs flat ones");
        ensure!(detail.grid.is_none(), "a sprite in a layer has no grid of its own; use `set_shaping`");
        let page = if let Placement::Shared(region) = placement { region.page } else { sprite };
        Ok(Self { sprite, detail, page, ..Self::default() })
    }
}

impl AppearanceTable {
    pub fn in_use(&self) -> impl DoubleEndedIterator<Item = (AppearanceId, &Appearance)> {
        let all = self.all.iter().enumerate().map(|(index, entry)| (AppearanceId(index as u32), entry));
        all.filter(|(_, appearance)| appearance.uses > 0)
    }

    pub fn page(&self, id: AppearanceId) -> Sprite {
        self.all.get(id.index()).map(|appearance| appearance.page).unwrap_or_default()
    }

    /// The id of an appearance, which is added if it is new. Count its use before finding another.
    pub fn find(&mut self, assets: &Assets, sprite: Sprite, detail: Detail) -> Result<AppearanceId> {
        let (appearance, key) =
            (Appearance::new(assets, sprite, detail)?, AppearanceKey::new(sprite, &detail));
        if let Some(&id) = self.by_key.get(&key) {
            return Ok(id);
        }
        let end = AppearanceId(self.all.len().max(1) as u32);
        if self.free.peek().is_some_and(|lowest| lowest.0 >= end) {
            self.free.clear();
        }
        let id = self.free.pop().map_or(end, |lowest| lowest.0);
        let what = "different sprites, parts and sizes in a layer";
        Error::check_count(what, id.index(), MAX_APPEARANCES, "scale them instead, or split it")?;
        self.put(id, appearance);
        self.by_key.insert(key, id);
        Ok(id)
    }

    /// Gives a tile of a set its sprite, about its centre. Says whether the page changed.
    pub fn set_tile(&mut self, assets: &Assets, id: AppearanceId, sprite: Sprite) -> Result<bool> {
        let detail = Detail { origin: Some(assets.sprite(sprite)?.frame().centre()), ..Detail::default() };
        let before = self.all.get(id.index()).copied().unwrap_or_default();
        let appearance =
            Appearance { uses: before.uses, scale: before.scale, ..Appearance::new(assets, sprite, detail)? };
        self.put(id, appearance);
        Ok(appearance.page != before.page)
    }

    fn put(&mut self, id: AppearanceId, appearance: Appearance) {
        let index = id.index();
        self.all.resize(self.all.len().max(index + 1), Appearance::default());
        self.all[index] = appearance;
    }

    #[inline]
    pub fn count_use(&mut self, id: AppearanceId, scale: Vec2) {
        if id != AppearanceId::EMPTY {
            let appearance = &mut self.all[id.index()];
            (appearance.uses, appearance.scale) = (appearance.uses + 1, appearance.scale.max(scale.abs()));
        }
    }

    #[inline]
    pub fn release(&mut self, id: AppearanceId) {
        if id == AppearanceId::EMPTY {
            return;
        }
        let appearance = &mut self.all[id.index()];
        appearance.uses -= 1;
        if appearance.uses == 0
            && self.by_key.remove(&AppearanceKey::new(appearance.sprite, &appearance.detail)).is_some()
        {
            self.free.push(Reverse(id));
            *appearance = Appearance::default();
        }
    }

    /// Drops free ids from the end, which every draw would otherwise visit.
    pub fn trim(&mut self) {
        let last = self.all.iter().rposition(|appearance| appearance.sprite != Sprite::default());
        self.all.truncate(last.unwrap_or(0) + 1);
    }
}
