//! Grids of tiles, kept in a layer row by row.

use glam::{UVec2, Vec2};

use super::appearances::AppearanceId;
use super::layer::LayerInfo;
use crate::canvas::{Canvas, Drawable};
use crate::error::ensure;
use crate::shader::abi::Instance;
use crate::types::handles;
use crate::{Error, Result};

/// Rows are drawn one by one where that leaves out more tiles of each than this.
const TILES_PER_DRAW: u32 = 512;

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
    tilemap: Tilemap,
    position: Vec2,
}

/// What a cell of a [`Tilemap`] shows, unless it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
        ensure!(usize::from(index) < self.kinds, "there is no tile {index} in a set of {}", self.kinds);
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

impl Drawable for Tilemap {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(self.at(Vec2::ZERO));
    }
}

impl Drawable for TilemapDraw {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let found = canvas.assets.tilemaps.get(self.tilemap).ok_or(Error::Stale("tilemap"));
        let Some(TilemapInfo { layer, layout, .. }) = canvas.check(found) else { return };
        canvas.moved_by(self.position, |canvas| {
            let (min, max) = canvas.visible_cells(*layout).unwrap_or((UVec2::ZERO, layout.size));
            let at = |column, row| layout.index(UVec2::new(column, row));
            if min.cmpge(max).any() {
                // A stale sprite is an error wherever the camera is.
                canvas.draw_frozen(layer, std::iter::empty());
            } else if layout.size.x - (max.x - min.x) > TILES_PER_DRAW {
                canvas.draw_frozen(layer, (min.y..max.y).map(|row| at(min.x, row)..at(max.x, row)));
            } else {
                canvas.draw_frozen(layer, std::iter::once(at(min.x, min.y)..at(max.x, max.y - 1)));
            }
        });
    }
}

impl Canvas<'_> {
    /// The first cell that can show, and the one past the last; `None` if any can.
    fn visible_cells(&mut self, layout: TileLayout) -> Option<(UVec2, UVec2)> {
        let (shader, shaping) = (self.list.state.shader, self.list.state.shaping.unwrap_or_default());
        if shader
            .and_then(|shader| self.assets.shaders.get(shader))
            .is_some_and(|info| !info.program.is_rigid())
        {
            return None;
        }
        let tile_size = layout.tile_size.as_vec2();
        // A rotated tile that is not square stretches its margin.
        let margin = shaping.margin.max(0.0) * tile_size.max_element() / tile_size.min_element();
        let visible = self.visible_rect()?.grown(margin);
        let cell = |cells: Vec2| cells.as_uvec2().min(layout.size);
        Some((cell(visible.min / tile_size), cell((visible.max / tile_size).ceil())))
    }
}
