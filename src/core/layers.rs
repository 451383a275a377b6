//! Making and editing what is frozen in device memory: meshes, layers and tilemaps.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::UVec2;

use super::{Core, Release};
use crate::assets::{
    AppearanceId, AppearanceTable, Assets, Layer, LayerInfo, LayerItem, Mesh, MeshInfo, Sprite, Tile,
    TileLayout, Tilemap, TilemapInfo, Vertices, places,
};
use crate::error::ensure;
use crate::gpu::TransferOrder;
use crate::shader::abi::Instance;
use crate::types::{DataSource, MeshLayout, PixelRect};
use crate::{Error, Result};

/// The most sprites in a layer, and tiles in a tilemap.
const MAX_PLACES: usize = 1 << 24;
const MAX_TILE_SET: usize = 1 << 16;
/// Up to here a float holds every half pixel, so tiles meet exactly.
const MAX_TILEMAP_PIXELS: u32 = 1 << 23;

/// Stages instances, whose uses the appearance table then counts. After an error it is as it was.
fn stage(
    staged: &mut Vec<u8>,
    appearances: &mut AppearanceTable,
    mut next: impl FnMut(&mut AppearanceTable) -> Option<Result<Instance>>,
) -> Result<()> {
    let (start, mut result) = (staged.len(), Ok(()));
    while let Some(Ok(instance)) = next(appearances).map(|next| next.map_err(|error| result = Err(error))) {
        appearances.count_use(AppearanceId::at_slot(instance.shape), instance.scale.into());
        staged.extend_from_slice(bytemuck::bytes_of(&instance));
    }
    if result.is_err() {
        appearances_of(&staged[start..]).for_each(|id| appearances.release(id));
        appearances.trim();
    }
    result
}

fn appearances_of(instances: &[u8]) -> impl ExactSizeIterator<Item = AppearanceId> {
    let instances =
        instances.chunks_exact(size_of::<Instance>()).map(bytemuck::pod_read_unaligned::<Instance>);
    instances.map(|instance| AppearanceId::at_slot(instance.shape))
}

/// Stages up to `room` items.
fn stage_items(
    staged: &mut Vec<u8>,
    assets: &Assets,
    appearances: &mut AppearanceTable,
    items: impl IntoIterator<Item = impl Into<LayerItem>>,
    room: usize,
) -> Result<()> {
    let mut items = items.into_iter().enumerate();
    let too_many =
        || Error::Invalid(format!("the layer has room for {room} more sprites there, and was given more"));
    if items.size_hint().0 > room {
        return Err(too_many());
    }
    stage(staged, appearances, |appearances| {
        let (index, item) = items.next()?;
        Some(match item.into() {
            _ if index == room => Err(too_many()),
            LayerItem(None) => Ok(Instance::default()),
            LayerItem(Some((instance, sprite, detail))) => {
                appearances.find(assets, sprite, detail).map(|id| Instance { shape: id.slot(), ..instance })
            }
        })
    })
}

impl Core {
    pub fn create_mesh(&mut self, vertices: Vertices<'_>) -> Result<Mesh> {
        ensure!(
            vertices.is_in_memory(),
            "vertices or indices in a buffer are on the device already; draw them as they are"
        );
        let mut parts = Vec::new();
        let mut draw = vertices.locate(&self.assets, &mut |bytes| {
            parts.push(bytes);
            DataSource::List(0)
        })?;
        let buffer = self.gpu.create_buffer("mesh", parts.iter().map(|part| part.len()).sum())?;
        // The indices go first, where even Mesa 22's lavapipe finds them in an indirect draw.
        self.gpu.write_buffer(TransferOrder::First, buffer, 0, |staged| {
            parts.iter().rev().for_each(|part| staged.extend_from_slice(part));
            Ok(())
        })?;
        let index_bytes = draw.indices.map_or(0, |(_, ty)| u64::from(draw.count * ty.size()));
        draw.vertices = draw.vertices.map(|_| DataSource::Buffer(buffer, index_bytes));
        draw.indices = draw.indices.map(|(_, ty)| (DataSource::Buffer(buffer, 0), ty));
        let (format, primitive) = (vertices.format.clone(), vertices.primitive);
        self.guess_mesh_uses(&MeshLayout { vertices: format.clone(), instances: None, primitive });
        Ok(self.assets.meshes.insert(MeshInfo { format, primitive, buffer, draw }))
    }

    pub fn create_layer(&mut self, items: impl IntoIterator<Item = impl Into<LayerItem>>) -> Result<Layer> {
        self.guess_layer_uses();
        let mut appearances = AppearanceTable::default();
        let (buffer, bytes) = self.gpu.create_buffer_from("layer", |staged| {
            stage_items(staged, &self.assets, &mut appearances, items, MAX_PLACES)
        })?;
        let mut layer = LayerInfo::new(buffer, appearances, bytes.len() / size_of::<Instance>());
        layer.assign(0, appearances_of(bytes));
        Ok(self.assets.layers.insert(layer))
    }

    pub fn update_layer(
        &mut self,
        layer: Layer,
        first: usize,
        items: impl IntoIterator<Item = impl Into<LayerItem>>,
    ) -> Result<()> {
        let room = places(first.., self.layer_len(layer)?)?.len();
        let order = self.begin_edit()?;
        let (assets, offset) = (&mut self.assets, first * size_of::<Instance>());
        let bytes = self.gpu.write_buffer(order, assets.layers[layer].buffer, offset, |staged| {
            let mut appearances = std::mem::take(&mut assets.layers[layer].appearances);
            // The frozen instances index the appearance table, so it must come back even if the caller's iterator panics.
            let result =
                catch_unwind(AssertUnwindSafe(|| stage_items(staged, assets, &mut appearances, items, room)));
            assets.layers[layer].appearances = appearances;
            result.unwrap_or_else(|panic| resume_unwind(panic))
        })?;
        assets.layers[layer].assign(first, appearances_of(bytes));
        Ok(())
    }

    /// Gives the place in the list for an edit, which only later draws see.
    fn begin_edit(&mut self) -> Result<TransferOrder> {
        self.release(Release::LayerContents)?;
        Ok(self.finish_canvas())
    }

    pub fn layer_len(&self, layer: Layer) -> Result<usize> {
        Ok(self.assets.layers.get(layer).ok_or(Error::Stale("layer"))?.len())
    }

    pub fn create_tilemap(
        &mut self,
        tile_set: &[Sprite],
        size: UVec2,
        tile: impl FnMut(UVec2) -> Option<Tile>,
    ) -> Result<Tilemap> {
        self.guess_layer_uses();
        let kinds = tile_set.len();
        Error::check_range("the number of sprites in a tile set", kinds as f32, 1.0..=MAX_TILE_SET as f32)?;
        let layout = TileLayout { size, tile_size: self.assets.sprite(tile_set[0])?.size, kinds };
        Error::check_size("a tilemap", size, MAX_TILEMAP_PIXELS / layout.tile_size.max_element())?;
        let len = size.as_u64vec2().element_product() as usize;
        Error::check_count("cells in a tilemap", len, MAX_PLACES, "split it")?;
        let mut appearances = AppearanceTable::default();
        for (index, &sprite) in (0..=u16::MAX).zip(tile_set) {
            appearances.set_tile(&self.assets, self.tile_appearance(layout, index, sprite)?, sprite)?;
        }

        let buffer = self.gpu.create_buffer("tilemap", len * size_of::<Instance>())?;
        let layer = LayerInfo::new(buffer, appearances, len);
        let tilemap = self.assets.tilemaps.insert(TilemapInfo { layer, layout, tiles: vec![None; len] });
        if let Err(error) = self.set_tiles(tilemap, PixelRect::of_size(size), tile) {
            return self.release(Release::Tilemap(tilemap)).and(Err(error));
        }
        Ok(tilemap)
    }

    /// The appearance of a tile of the set, if the sprite can stand there.
    fn tile_appearance(&self, layout: TileLayout, index: u16, sprite: Sprite) -> Result<AppearanceId> {
        let (own, first) = (self.assets.sprite(sprite)?.size, layout.tile_size);
        let text = |size: UVec2| format!("{}x{}", size.x, size.y);
        ensure!(own == first, "tile {index} is {}, but the first of its set is {}", text(own), text(first));
        layout.entry(index)
    }

    pub fn tilemap(&self, tilemap: Tilemap) -> Result<&TilemapInfo> {
        self.assets.tilemaps.get(tilemap).ok_or(Error::Stale("tilemap"))
    }

    pub fn set_tiles(
        &mut self,
        tilemap: Tilemap,
        cells: PixelRect,
        mut tile: impl FnMut(UVec2) -> Option<Tile>,
    ) -> Result<()> {
        let size = self.tilemap(tilemap)?.layout.size;
        if cells.size.min_element() == 0 {
            return Ok(());
        }
        let inside = cells.intersection(PixelRect::of_size(size)) == Some(cells);
        ensure!(inside, "the cells {cells} are not all within a tilemap of {}x{}", size.x, size.y);
        let order = self.begin_edit()?;
        let TilemapInfo { layer, layout, tiles } = &mut self.assets.tilemaps[tilemap];
        let (min, max) = (cells.position.as_uvec2(), cells.end().as_uvec2());

        let mut result = Ok(());
        // Whole rows follow each other in the buffer, and so are one copy.
        let rows_per_copy = if cells.size.x == size.x { cells.size.y } else { 1 };
        for top in (min.y..max.y).step_by(rows_per_copy as usize) {
            let mut cells =
                (top..top + rows_per_copy).flat_map(|y| (min.x..max.x).map(move |x| UVec2::new(x, y)));
            let next = |_: &mut _| {
                let cell = cells.next()?;
                let place = &mut tiles[layout.index(cell)];
                match tile(cell) {
                    Some(tile) if let Err(error) = layout.entry(tile.index) => result = Err(error),
                    tile => *place = tile,
                }
                Some(place.map_or(Ok(Instance::default()), |tile| layout.instance(cell, tile)))
            };
            let first = layout.index(UVec2::new(min.x, top));
            let fill = |staged: &mut _| stage(staged, &mut layer.appearances, next);
            let bytes = self.gpu.write_buffer(order, layer.buffer, first * size_of::<Instance>(), fill)?;
            layer.assign(first, appearances_of(bytes));
        }
        result
    }

    pub fn set_tile_sprite(&mut self, tilemap: Tilemap, index: u16, sprite: Sprite) -> Result<()> {
        let entry = self.tile_appearance(self.tilemap(tilemap)?.layout, index, sprite)?;
        let mut appearances = std::mem::take(&mut self.assets.tilemaps[tilemap].layer.appearances);
        let page_changed = appearances.set_tile(&self.assets, entry, sprite);
        let layer = &mut self.assets.tilemaps[tilemap].layer;
        layer.appearances = appearances;
        if page_changed? {
            layer.find_page_changes(0..layer.len());
        }
        Ok(())
    }
}
