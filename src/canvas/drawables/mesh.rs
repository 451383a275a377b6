//! Drawing vertices, whether they are sent anew, frozen or in a buffer.

use crate::assets::{Instances, Mesh, MeshDraw, Vertices};
use crate::canvas::{Canvas, Drawable};
use crate::list::Geometry;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, RectShape};
use crate::types::{BufferDraw, Primitive, VertexFormat};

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
        let Vertices { format, primitive, .. } = self.mesh;
        let found = self.mesh.locate(canvas.assets, &mut |bytes| canvas.store_vertices(bytes));
        if let Some(draw) = canvas.check(found) {
            canvas.draw_mesh(&located(self, draw), format, primitive);
        }
    }
}

impl<'i, I: Into<Instances<'i>>> Drawable for MeshDraw<Mesh, I> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { mesh, texture, instances, indirect } = self;
        canvas.draw_frozen_mesh(&MeshDraw { mesh, texture, instances: instances.into(), indirect });
    }
}

fn located<'i, M>(
    draw: MeshDraw<M, impl Into<Instances<'i>>>,
    mesh: BufferDraw,
) -> MeshDraw<BufferDraw, Instances<'i>> {
    MeshDraw { mesh, texture: draw.texture, instances: draw.instances.into(), indirect: draw.indirect }
}

impl Canvas<'_> {
    fn draw_frozen_mesh(&mut self, draw: &MeshDraw<Mesh, Instances<'_>>) {
        let single =
            (draw.instances.format.is_none() && draw.indirect.is_none()).then_some((draw.mesh, draw.texture));
        if single.is_some_and(|drawn| self.draw_copy(drawn)) {
            return;
        }
        let found = self.assets.meshes.get(draw.mesh).ok_or(crate::Error::Stale("mesh"));
        let Some(info) = self.check(found) else { return };
        let before = self.list.commands().buffer_draws.len();
        self.draw_mesh(&located(*draw, info.draw), &info.format, info.primitive);
        if let Some(drawn) = single.filter(|_| self.list.commands().buffer_draws.len() > before) {
            self.allow_copies(drawn);
        }
    }

    #[inline(never)]
    fn draw_mesh(
        &mut self,
        mesh: &MeshDraw<BufferDraw, Instances<'_>>,
        format: &VertexFormat,
        primitive: Primitive,
    ) {
        let (assets, mut draw) = (self.assets, mesh.mesh);
        let found = mesh.instances.locate(assets, &mut |bytes| self.store_vertices(bytes));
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
        let mut texture = info.value();
        texture.flags |= Flags::LOCAL;
        self.emit_batch(Flags::empty(), texture.flags, |list, record| {
            let shape = list.store(&RectShape { texture, ..RectShape::default() });
            let layout = list.intern_layout(format, instances, primitive);
            Geometry::Mesh { draw: list.push_buffer_draw(draw), layout, shape, record, copies: 1, records: 0 }
        });
    }
}
