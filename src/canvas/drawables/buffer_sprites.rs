//! Drawing sprites from a buffer that the CPU cannot see into. Only their shapes go to the heap.

use ash::vk::BufferUsageFlags as Usage;
use glam::Vec2;

use super::sprite::SpriteShape;
use crate::assets::{BufferSprites, Detail, ShaderInfo, Sprite};
use crate::canvas::{Canvas, Drawable};
use crate::error::ensure;
use crate::list::{Geometry, ONE_CELL, strip_length};
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, Instance, RectShape};
use crate::types::{BufferDraw, DataSource, SpriteInstance};
use crate::{Error, Result};

const MAX_SPRITES: usize = 1 << 16;

const _: () = assert!(size_of::<SpriteInstance>() == size_of::<Instance>());

impl Drawable for BufferSprites<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let found = locate(&self, canvas);
        let Some(mut draw) = canvas.check(found).filter(|_| canvas.sync()) else { return };
        let Some(table) = canvas.store_sprite_table(self.sprites) else { return };
        if draw.instance_count == 0 {
            return;
        }
        canvas.on_grid(canvas.shaped_grid(table.largest), |canvas| {
            let grid = canvas.list.recorder.grid();
            draw.count = strip_length(grid);
            // The host's command has the vertices of one cell, so one of ours takes over its count of instances.
            if let Some(range) = self.indirect.filter(|_| grid != ONE_CELL) {
                let Some(()) = canvas.check(canvas.assets.check_copyable(range)) else { return };
                let own =
                    canvas.list.commands_mut().store_vertices(bytemuck::bytes_of(&[draw.count, 0, 0, 0]));
                draw.counted_by = draw.indirect.replace(DataSource::List(own));
            }
            canvas.emit_batch(Flags::empty(), table.flags, |list, record| Geometry::BufferSprites {
                draw: list.push_buffer_draw(draw),
                grid,
                shapes: table.first,
                record,
            });
        });
    }
}

fn locate(draw: &BufferSprites<'_>, canvas: &Canvas<'_>) -> Result<BufferDraw> {
    if let Some(ShaderInfo { program, .. }) = canvas.shader_info() {
        // Such code would take the caller's numbers for places in the heap.
        let why = "has interface version 1, and so cannot draw sprites from a buffer; compile it from source";
        ensure!(program.interface_version() > 1, "shader {} {why}", program.name());
    }
    let (assets, kinds, stride) =
        (canvas.assets, draw.sprites.len() as f32, size_of::<SpriteInstance>() as u32);
    Error::check_range("the number of sprites that instances choose from", kinds, 1.0..=MAX_SPRITES as f32)?;
    let (span, instance_count) =
        assets.items_in(draw.instances, "sprite instances", Usage::VERTEX_BUFFER, stride)?;
    let indirect = draw.indirect.map(|range| assets.command_in(range, false)).transpose()?.map(Into::into);
    Ok(BufferDraw { vertices: Some(span.into()), instance_count, indirect, ..BufferDraw::default() })
}

/// The shapes that instances choose from, as [`Switches::BUFFER_SPRITES`](crate::shader::abi::Switches) lays them out.
struct SpriteTable {
    first: u32,
    /// The union of their flags.
    flags: Flags,
    /// A size that none of them exceeds, before an instance scales it.
    largest: Vec2,
}

impl Canvas<'_> {
    /// `None` if one of them cannot be sampled.
    fn store_sprite_table(&mut self, sprites: &[Sprite]) -> Option<SpriteTable> {
        let detail = Detail { margin: self.shaped_margin(), ..Detail::default() };
        let first = self.store(&[sprites.len() as u32, 0, 0, 0]);
        let mut table = SpriteTable { first, flags: Flags::empty(), largest: Vec2::ZERO };
        for &sprite in sprites {
            let info = self.sampled(sprite, TextureKind::Flat)?;
            let shape = match SpriteShape::of(info, &detail) {
                Some(SpriteShape::Rect(shape)) => shape,
                _ => RectShape { texture: info.value(), ..RectShape::default() },
            };
            self.store(&shape);
            (table.flags, table.largest) =
                (table.flags | shape.texture.flags, table.largest.max(detail.extent(&info)));
        }
        Some(table)
    }
}
