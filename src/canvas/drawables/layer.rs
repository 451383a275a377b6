//! Drawing layers and tilemaps. Their instances are on the device already, so only their shapes go to the heap.

use std::ops::Range;

use glam::{Mat4, UVec2, Vec2};

use super::sprite::SpriteShape;
use crate::Error;
use crate::assets::{
    AppearanceId, AppearanceTable, Detail, Layer, LayerDraw, LayerInfo, Sampled, TileLayout, Tilemap,
    TilemapDraw, TilemapInfo, places,
};
use crate::canvas::{Canvas, Drawable};
use crate::list::Geometry;
use crate::shader::abi::{Flags, RectShape};
use crate::shader::{TextureKind, Variant};

/// Rows are drawn one by one where that leaves out more tiles of each than this.
const TILES_PER_DRAW: u32 = 512;

/// A layer's appearances, as shapes in the heap.
struct LayerShapes {
    first: u32,
    /// The union of their flags.
    flags: Flags,
    /// One that is in use.
    any: AppearanceId,
    one_page: bool,
    /// A size that none of its sprites exceeds in the room.
    largest: Vec2,
}

impl Drawable for Layer {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(self.at(Vec2::ZERO));
    }
}

impl Drawable for LayerDraw {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let found = canvas.assets.layers.get(self.layer).ok_or(Error::Stale("layer"));
        let Some(layer) = canvas.check(found) else { return };
        if let Some(range) = canvas.check(places(self.range, layer.len())) {
            canvas.moved_by(self.position, |canvas| canvas.draw_frozen(layer, std::iter::once(range)));
        }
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
            let (min, max) = canvas.visible_tiles(*layout).unwrap_or((UVec2::ZERO, layout.size));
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
    fn moved_by(&mut self, offset: Vec2, draw: impl FnOnce(&mut Self)) {
        let world = self.state().world;
        if offset.is_finite() {
            self.set_world(world * Mat4::from_translation(offset.extend(0.0)));
            draw(self);
            self.set_world(world);
        }
    }

    /// Draws ranges that are within the layer.
    fn draw_frozen(&mut self, layer: &LayerInfo, ranges: impl Iterator<Item = Range<usize>>) {
        if !self.sync() {
            return;
        }
        let Some(stored) = self.store_appearances(&layer.appearances) else { return };
        let indexed = !(stored.flags | self.list.recorder.record_flags()).contains(Flags::OUTSIDE_TABLE)
            && self.assets.shaders[self.list.uniforms.shader()].program.has(Variant::IndexedSprites);
        let emit = |canvas: &mut Self, range: Range<usize>, id: AppearanceId| {
            let (buffer, first, count) = (layer.buffer, range.start as u32, range.len() as u32);
            let (grid, shapes, shape) = (canvas.list.recorder.grid(), stored.first, stored.first + id.slot());
            let geometry = |record| Geometry::Frozen { buffer, first, count, grid, shapes, shape, record };
            canvas.emit_batch(Flags::empty(), stored.flags, |_, record| geometry(record));
        };
        self.on_grid(self.shaped_grid(stored.largest), |canvas| {
            for range in ranges.filter(|range| !range.is_empty()) {
                if indexed || stored.one_page {
                    emit(canvas, range, stored.any);
                } else {
                    layer.runs(range).for_each(|(run, id)| emit(canvas, run, id));
                }
            }
        });
    }

    /// `None` if none is in use, or one cannot be sampled.
    fn store_appearances(&mut self, table: &AppearanceTable) -> Option<LayerShapes> {
        let empty = |info: Sampled<'_>| RectShape { texture: info.value(), ..RectShape::default() };
        let ((any, last), margin) = (table.in_use().next_back()?, self.shaped_margin());
        let first = self.list.commands_mut().reserve_slots(AppearanceId(any.0 + 1).slot() as usize);
        let white = self.sampled(self.assets.white, TextureKind::Flat)?;
        self.store(&empty(white));

        let mut stored =
            LayerShapes { first, flags: white.value().flags, any, one_page: true, largest: Vec2::ZERO };
        for (id, appearance) in table.in_use() {
            let (info, list) =
                (self.sampled(appearance.sprite, TextureKind::Flat)?, self.list.commands_mut());
            list.heap.resize((first + id.slot()) as usize, [0; 4]);
            let detail = Detail { margin: appearance.detail.margin.max(margin), ..appearance.detail };
            let shape = SpriteShape::of(info, &detail).unwrap_or_else(|| SpriteShape::Rect(empty(info)));
            stored.flags |= shape.store(list).1;
            stored.one_page &= appearance.page == last.page;
            stored.largest = stored.largest.max(detail.extent(&info) * appearance.scale);
        }
        Some(stored)
    }

    /// The first cell that can show, and the one past the last; `None` if any can.
    fn visible_tiles(&mut self, layout: TileLayout) -> Option<(UVec2, UVec2)> {
        if self.shader_info().is_some_and(|info| !info.program.is_rigid()) {
            return None;
        }
        let tile_size = layout.tile_size.as_vec2();
        // A rotated tile that is not square stretches its margin.
        let margin = self.shaped_margin() * tile_size.max_element() / tile_size.min_element();
        let visible = self.visible_rect()?.grown(margin);
        let cell = |cells: Vec2| cells.as_uvec2().min(layout.size);
        Some((cell(visible.min / tile_size), cell((visible.max / tile_size).ceil())))
    }
}
