//! Drawing vertex buffers, sent anew or frozen.

use crate::assets::{Mesh, MeshDraw, Sprite, Vertices};
use crate::canvas::{Canvas, Drawable};
use crate::list::Geometry;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, RectShape};
use crate::types::{MeshRange, VertexFormat, VertexSource};

impl Drawable for Vertices<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(self.textured(canvas.assets.white));
    }
}

impl Drawable for Mesh {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(self.textured(canvas.assets.white));
    }
}

impl Drawable for MeshDraw<Vertices<'_>> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let source = VertexSource::List(canvas.list.commands().vertices.len() as u32);
        let Some(range) = canvas.check(self.mesh.range(source)) else { return };
        canvas.list.commands_mut().store_vertices(self.mesh.bytes);
        canvas.list.commands_mut().store_vertices(self.mesh.index_bytes());
        canvas.draw_mesh(range, self.mesh.format, self.texture);
    }
}

impl Drawable for MeshDraw<Mesh> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let found = canvas.assets.meshes.get(self.mesh).ok_or(crate::Error::Stale("mesh"));
        if let Some(info) = canvas.check(found) {
            canvas.draw_mesh(info.range, &info.format, self.texture);
        }
    }
}

impl Canvas<'_> {
    fn draw_mesh(&mut self, range: MeshRange, format: &VertexFormat, texture: Sprite) {
        let Some(info) = self.sampled(texture, TextureKind::Flat) else { return };
        if range.indices.unwrap_or(range.vertices) == 0 {
            return;
        }
        let texture = info.value();
        self.emit_batch(Flags::LOCAL, texture.flags, |list, record| {
            let shape = list.store(&RectShape { texture, ..RectShape::default() });
            Geometry::Mesh { range, format: list.intern_format(format), shape, record }
        });
    }
}
