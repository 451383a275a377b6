//! The renderer's methods for what is frozen in device memory: meshes, layers and tilemaps.

use std::ops::RangeBounds;

use glam::{IVec2, UVec2};

use super::Renderer;
use crate::Result;
use crate::assets::{Layer, LayerItem, Mesh, Sprite, Tile, Tilemap, TilemapInfo, Vertices, places};
use crate::core::Release;
use crate::types::PixelRect;

/// # Meshes, layers and tilemaps
impl Renderer {
    /// Freezes vertices in device memory, so that drawing them sends nothing: `vertex_freeze`.
    #[doc(alias = "vertex_freeze")]
    pub fn create_mesh(&mut self, vertices: Vertices<'_>) -> Result<Mesh> {
        self.core_for_upload()?.create_mesh(vertices)
    }

    /// Frees a mesh. Draws that were made with it still show it.
    #[doc(alias = "vertex_delete_buffer")]
    pub fn free_mesh(&mut self, mesh: Mesh) -> Result<()> {
        self.core.release(Release::Mesh(mesh))
    }

    /// Freezes up to 16,777,216 draws in device memory, to be drawn in this order. `None` leaves a place
    /// empty, for [`Renderer::update_layer`] to fill.
    #[doc(alias = "layer_sprite_create")]
    pub fn create_layer(&mut self, items: impl IntoIterator<Item = impl Into<LayerItem>>) -> Result<Layer> {
        self.core_for_upload()?.create_layer(items)
    }

    /// Replaces a layer's sprites from the place `first` on, for later draws. After an error it is unchanged.
    pub fn update_layer(
        &mut self,
        layer: Layer,
        first: usize,
        items: impl IntoIterator<Item = impl Into<LayerItem>>,
    ) -> Result<()> {
        self.core_for_upload()?.update_layer(layer, first, items)
    }

    /// Empties some of a layer's places, for later draws.
    pub fn clear_layer(&mut self, layer: Layer, range: impl RangeBounds<usize>) -> Result<()> {
        let range = places(range, self.layer_len(layer)?)?;
        self.update_layer(layer, range.start, range.map(|_| LayerItem::EMPTY))
    }

    /// How many places a layer has, empty ones included.
    pub fn layer_len(&self, layer: Layer) -> Result<usize> {
        self.core.layer_len(layer)
    }

    /// Frees a layer, but not its sprites. Draws that were made with it still show it.
    pub fn free_layer(&mut self, layer: Layer) -> Result<()> {
        self.core.release(Release::Layer(layer))
    }

    /// Makes a tilemap of `size` columns and rows, whose cells `tile` fills. The tile set is sprites of one
    /// size, such as the frames from [`Renderer::create_sheet`]; their origins do not matter.
    #[doc(alias = "layer_tilemap_create")]
    pub fn create_tilemap(
        &mut self,
        tile_set: &[Sprite],
        size: impl Into<UVec2>,
        tile: impl FnMut(UVec2) -> Option<Tile>,
    ) -> Result<Tilemap> {
        self.core_for_upload()?.create_tilemap(tile_set, size.into(), tile)
    }

    /// A tilemap's columns and rows.
    pub fn tilemap_size(&self, tilemap: Tilemap) -> Result<UVec2> {
        Ok(self.core.tilemap(tilemap)?.layout.size)
    }

    /// The tile in a cell; `None` if that is empty or outside the map.
    #[doc(alias = "tilemap_get")]
    pub fn tile(&self, tilemap: Tilemap, cell: impl Into<IVec2>) -> Result<Option<Tile>> {
        let TilemapInfo { layout, tiles, .. } = self.core.tilemap(tilemap)?;
        let cell = UVec2::try_from(cell.into()).ok().filter(|cell| cell.cmplt(layout.size).all());
        Ok(cell.and_then(|cell| tiles[layout.index(cell)]))
    }

    /// Puts a tile in a cell, or empties it, for later draws.
    #[doc(alias = "tilemap_set")]
    pub fn set_tile(
        &mut self,
        tilemap: Tilemap,
        cell: impl Into<IVec2>,
        tile: impl Into<Option<Tile>>,
    ) -> Result<()> {
        self.fill_tiles(tilemap, PixelRect { position: cell.into(), size: UVec2::ONE }, tile)
    }

    /// Puts one tile in a rectangle of cells, or empties them, for later draws.
    pub fn fill_tiles(
        &mut self,
        tilemap: Tilemap,
        cells: PixelRect,
        tile: impl Into<Option<Tile>>,
    ) -> Result<()> {
        let tile = tile.into();
        self.set_tiles(tilemap, cells, |_| tile)
    }

    /// Puts what `tile` gives for each in a rectangle of cells, row by row, for later draws. A tile that
    /// is not in the set is an error, and leaves its own cell as it was.
    pub fn set_tiles(
        &mut self,
        tilemap: Tilemap,
        cells: PixelRect,
        tile: impl FnMut(UVec2) -> Option<Tile>,
    ) -> Result<()> {
        self.core_for_upload()?.set_tiles(tilemap, cells, tile)
    }

    /// Replaces a sprite of a tilemap's set, for later draws. This animates all such tiles at once.
    pub fn set_tile_sprite(&mut self, tilemap: Tilemap, index: u16, sprite: Sprite) -> Result<()> {
        self.core.set_tile_sprite(tilemap, index, sprite)
    }

    /// Frees a tilemap, but not its tile set. Draws that were made with it still show it.
    pub fn free_tilemap(&mut self, tilemap: Tilemap) -> Result<()> {
        self.core.release(Release::Tilemap(tilemap))
    }
}
