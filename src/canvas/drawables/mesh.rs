//! Drawing vertices, whether they are sent anew, frozen or in a buffer.

use crate::assets::{Instances, Mesh, MeshDraw, Vertices};
use crate::canvas::{Canvas, Drawable};
use crate::list::Geometry;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, RectShape};
use crate::types::{BufferDraw, DataSource, Primitive, VertexFormat};

impl Drawable for Vertices<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(MeshDraw::of(self));
    }
}

impl Drawable for Mesh {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        canvas.draw(MeshDraw::of(self));
    }
}

impl<'i, I: Into<Instances<'i>>> Drawable for MeshDraw<Vertices<'_>, I> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let (Vertices { format, primitive, .. }, list) = (self.mesh, canvas.list.commands_mut());
        let found =
            self.mesh.locate(canvas.assets, &mut |bytes| DataSource::List(list.store_vertices(bytes)));
        if let Some(draw) = canvas.check(found) {
            canvas.draw_mesh(&located(self, draw), format, primitive);
        }
    }
}

impl<'i, I: Into<Instances<'i>>> Drawable for MeshDraw<Mesh, I> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let found = canvas.assets.meshes.get(self.mesh).ok_or(crate::Error::Stale("mesh"));
        if let Some(info) = canvas.check(found) {
            canvas.draw_mesh(&located(self, info.draw), &info.format, info.primitive);
        }
    }
}

fn located<'i, M>(
    draw: MeshDraw<M, impl Into<Instances<'i>>>,
    mesh: BufferDraw,
) -> MeshDraw<BufferDraw, Instances<'i>> {
    MeshDraw { mesh, texture: draw.texture, instances: draw.instances.into(), indirect: draw.indirect }
}

impl Canvas<'_> {
    fn draw_mesh(
        &mut self,
        mesh: &MeshDraw<BufferDraw, Instances<'_>>,
        format: &VertexFormat,
        primitive: Primitive,
    ) {
        let (assets, list, mut draw) = (self.assets, self.list.commands_mut(), mesh.mesh);
        let found = mesh.instances.locate(assets, &mut |bytes| DataSource::List(list.store_vertices(bytes)));
        let Some(found) = self.check(found) else { return };
        (draw.instances, draw.instance_count) = found;
        let mut instances = mesh.instances.format;
        if let Some(range) = mesh.indirect {
            let Some(command) = self.check(assets.command_in(range, draw.indices.is_some())) else { return };
            // The command may ask for any number of instances.
            (draw.indirect, instances) = (Some(command.into()), instances.or(Some(VertexFormat::empty())));
        }
        let Some(info) = self.sampled(mesh.texture.unwrap_or(assets.white), TextureKind::Flat) else {
            return;
        };
        // An indirect command overrules a bare count, but must keep within any data.
        let is_empty = |count, has_data| count == 0 && (has_data || draw.indirect.is_none());
        if is_empty(draw.count, draw.vertices.is_some() || draw.indices.is_some())
            || is_empty(draw.instance_count, draw.instances.is_some())
        {
            return;
        }
        let texture = info.value();
        self.emit_batch(Flags::LOCAL, texture.flags, |list, record| {
            let shape = list.store(&RectShape { texture, ..RectShape::default() });
            let layout = list.intern_layout(format, instances, primitive);
            Geometry::Mesh { draw: list.push_buffer_draw(draw), layout, shape, record }
        });
    }
}
