//! The draw calls whose input is the caller's own: meshes, and sprites from a buffer.

use std::mem::offset_of;

use ash::vk;

use super::{BatchBindings, ShaderChoice};
use crate::Result;
use crate::gpu::device::Access;
use crate::gpu::replay::{Encoder, Planner};
use crate::gpu::resources::{INSTANCE_BINDING, Readiness};
use crate::list::{Batch, BatchState, Geometry, read_slots};
use crate::parallel::Urgency;
use crate::shader::abi::{Switches, TextureValue};
use crate::types::{BufferDraw, DataSource, IndexType};

/// Fewer copies of a mesh than this cost less as draw calls than as a change of pipeline.
const MIN_COPIES: u32 = 4;

impl Planner<'_> {
    /// Whether copies of a mesh are to be one draw call. A frame that can draw them apart does not wait for that.
    #[inline(never)]
    pub(super) fn joins_copies(&mut self, batch: &Batch, choice: ShaderChoice, copies: u32) -> Result<bool> {
        if copies < MIN_COPIES {
            return Ok(false);
        }
        let apart = ShaderChoice { switches: choice.switches - Switches::MESH_COPIES, ..choice };
        let (joined, apart) = (self.key_for(batch, choice)?, self.key_for(batch, apart)?);
        Ok(!self.pipelines.has(&apart)
            || self.pipelines.request(self.resources, &joined, Urgency::Wanted) != Readiness::Coming)
    }

    #[inline(never)]
    pub(super) fn add_copies_apart(&mut self, batch: &Batch) -> Result<()> {
        let Geometry::Mesh { draw, layout, shape, copies, records, .. } = batch.geometry else {
            return Ok(());
        };
        for &record in &self.list.heap[(batch.heap + records) as usize..].as_flattened()[..copies as usize] {
            let geometry = Geometry::Mesh { draw, layout, shape, record, copies: 1, records };
            self.add_batch(&Batch { geometry, ..*batch })?;
        }
        self.stats.breaks.geometry += copies - 1;
        Ok(())
    }

    /// Refuses a mesh that the driver would draw with the wrong indices.
    #[inline]
    pub(super) fn check_mesh(&self, draw: u32) -> Result<()> {
        if let BufferDraw { indirect: Some(_), indices: Some((source, _)), .. } =
            self.list.buffer_draws[draw as usize]
        {
            ensure_supported!(
                matches!(source, DataSource::Buffer(_, 0)) || !self.resources.device.drops_index_offsets(),
                "an indirect draw whose indices do not start a buffer; freeze the mesh, or use the command's `firstIndex`"
            );
        }
        Ok(())
    }

    /// The CPU cannot see which instance has which texture. So where textures are bound, all instances are drawn once for
    /// each page, and the shader leaves out those of other pages. That changes their order, so it must not show.
    pub(super) fn add_draw_for_each_page(
        &mut self,
        batch: &Batch,
        mut bindings: BatchBindings,
    ) -> Result<()> {
        let (heap, interface, sprites) = (&self.list.heap, self.interface_of(batch), self.stats.sprites);
        let BatchState { blend, raster, .. } = self.state(batch.state);
        let in_any_order = blend.commutes() && !raster.writes_depth() && raster.stencil.is_none();
        let mut pages = std::mem::take(&mut self.scratch.pages);
        pages.clear();
        for slots in self.slots_of_instances(batch) {
            let TextureValue { image, .. } = *read_slots(heap, slots.shape);
            if pages.insert(image) {
                ensure_supported!(
                    pages.len() == 1 || in_any_order,
                    "sprites from a buffer that are on several pages and must keep their order, since this draw binds \
                     its textures; cut them from one sheet, draw a range for each page, or blend with `Blend::ADD`"
                );
                bindings.textures = self.replay.texture_sets.get(
                    self.resources,
                    &self.list.heap,
                    &self.textures_of(interface, slots),
                )?;
                bindings.constants.image = image;
                self.stats.sprites = sprites;
                self.stats.breaks.texture += u32::from(pages.len() > 1);
                self.add_draw(batch, bindings, batch.geometry);
            }
        }
        self.scratch.pages = pages;
        Ok(())
    }
}

impl Encoder<'_> {
    fn place_of(&self, source: DataSource) -> (vk::Buffer, u64) {
        let stream = &self.replay.stream;
        match source {
            DataSource::List(at) => (stream.data.handle(), stream.offsets.vertices as u64 + u64::from(at)),
            DataSource::Spilled(at) => (self.replay.spilled.handle(), at.into()),
            DataSource::Buffer(id, offset) => (self.resources.any_buffer(id).handle(), offset),
        }
    }

    /// Fills in the commands of ours that take their count of instances from a host's. The barriers start and end at the
    /// stage of indirect commands, so that the host's own need not know of the copies.
    pub fn copy_instance_counts(&mut self) {
        const COUNT: u64 = offset_of!(vk::DrawIndirectCommand, instance_count) as u64;
        let mut copies =
            self.replay.buffer_draws.iter().filter_map(|draw| draw.counted_by.zip(draw.indirect)).peekable();
        if copies.peek().is_none() {
            return;
        }
        self.barriers.buffers(Access::INDIRECT, Access::COPY_SOURCE);
        self.flush_barriers();
        for (from, to) in copies {
            let ((from, source), (to, target)) = (self.place_of(from), self.place_of(to));
            let region = vk::BufferCopy { src_offset: source + COUNT, dst_offset: target + COUNT, size: 4 };
            // SAFETY: no pass is open, and the canvas checked that the host's buffer holds a command and can be copied.
            unsafe { self.device.raw().cmd_copy_buffer(self.commands, from, to, &[region]) };
        }
        self.barriers.buffers(Access::COPY_TARGET, Access::INDIRECT);
        // Our commands lie within the range that is bound as the heap.
        self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
    }

    pub(super) fn draw_from_buffers(&mut self, index: u32, copies: u32) {
        let BufferDraw { vertices, indices, instances, count, instance_count, indirect, .. } =
            self.replay.buffer_draws[index as usize];
        let instance_count = instance_count * copies;
        // The default attributes are bound along with the vertices, so something must stand in for absent ones.
        self.bind_vertices(self.place_of(vertices.unwrap_or(DataSource::List(0))));
        let (raw, commands, place) = (self.device.raw(), self.commands, |source| self.place_of(source));
        // SAFETY: a list is consistent, so each buffer has the usage, alignment and size for these counts. Indices that
        // the canvas could not check, and indirect commands, are in a buffer whose host has vouched for them.
        unsafe {
            if let Some((buffer, offset)) = instances.map(place) {
                raw.cmd_bind_vertex_buffers(commands, INSTANCE_BINDING, &[buffer], &[offset]);
            }
            if let Some((source, ty)) = indices {
                let (buffer, offset) = place(source);
                let ty = if ty == IndexType::U16 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
                raw.cmd_bind_index_buffer(commands, buffer, offset, ty);
            }
            match (indirect.map(place), indices) {
                (Some((buffer, offset)), Some(_)) => {
                    raw.cmd_draw_indexed_indirect(commands, buffer, offset, 1, 0)
                }
                (Some((buffer, offset)), None) => raw.cmd_draw_indirect(commands, buffer, offset, 1, 0),
                (None, Some(_)) => raw.cmd_draw_indexed(commands, count, instance_count, 0, 0, 0),
                (None, None) => raw.cmd_draw(commands, count, instance_count, 0, 0),
            }
        }
    }
}
