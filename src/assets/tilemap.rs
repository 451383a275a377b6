//! Grids of tiles, kept in a layer row by row.

use glam::{UVec2, Vec2};

use super::appearances::AppearanceId;
use super::layer::LayerInfo;
use crate::shader::abi::Instance;
use crate::types::handles;
use crate::{Error, Result};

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
        let fit = if tile.rotate { Vec2::new(size.y, size.x) / size } else { Vec2::ONE };
        Ok(Instance {
            position: ((cell.as_vec2() + 0.5) * size).into(),
            scale: (fit * Vec2::new(sign(tile.mirror), sign(tile.flip))).into(),
            degrees: if tile.rotate { -90.0 } else { 0.0 },
            colour: u32::MAX,
            shape: self.entry(tile.index)?.slot(),
            record: 0,
        })
    }
}
