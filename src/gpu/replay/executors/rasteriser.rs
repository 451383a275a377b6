//! Runs a batch as draw calls. It takes every batch that no other executor does.

use ash::vk;

use super::{BatchBindings, BatchKind, Execution, PlannedBatch, ShaderChoice};
use crate::Result;
use crate::gpu::replay::texture_sets::TextureBindings;
use crate::gpu::replay::{Encoder, Operation, Planner};
use crate::gpu::resources::Resources;
use crate::list::{Batch, BatchState, Geometry, UNIFORM_BLOCK_AREA, strip_length};
use crate::shader::Variant;
use crate::shader::abi::Switches;

#[inline(always)]
pub(super) fn choose(
    resources: &Resources,
    state: &BatchState,
    kind: BatchKind,
    lone_area: impl FnOnce() -> f32,
) -> ShaderChoice {
    let program = resources.program(state.program);
    let can_index = || resources.descriptors.table().is_some() && program.has(Variant::IndexedSprites);
    let block = Switches::UNIFORM_BLOCK;
    let (variant, switches) = match kind {
        BatchKind::MeshCopies if program.interface_version() > 1 => (Variant::Mesh, Switches::MESH_COPIES),
        BatchKind::Mesh | BatchKind::MeshCopies => (Variant::Mesh, Switches::empty()),
        BatchKind::Pass { switches, .. } => (Variant::BoundSprites, switches | Switches::PASS | block),
        BatchKind::BufferSprites { in_table: true } if can_index() => {
            (Variant::IndexedSprites, Switches::BUFFER_SPRITES)
        }
        BatchKind::BufferSprites { .. } => (Variant::BoundSprites, Switches::BUFFER_SPRITES),
        _ if program.has_uniforms() && lone_area() >= UNIFORM_BLOCK_AREA => (Variant::BoundSprites, block),
        BatchKind::Sprites { in_table: true } if can_index() => (Variant::IndexedSprites, Switches::empty()),
        BatchKind::Sprites { .. } => (Variant::BoundSprites, Switches::empty()),
    };
    ShaderChoice { variant, switches }
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn add_draws(&mut self, batch: &Batch, choice: ShaderChoice) -> Result<()> {
        // A viewport that overlaps its target and is no larger than this lies within the bounds that Vulkan guarantees.
        let size = self.state(batch.state).viewport.size;
        let limit = self.resources.device.max_target_side();
        ensure_supported!(size.max_element() <= limit, "a viewport of {size}; {limit} is the longest side");
        if let Geometry::Mesh { draw, copies, .. } = batch.geometry {
            self.check_mesh(draw)?;
            if copies > 1 && !self.joins_copies(batch, choice, copies)? {
                return self.add_copies_apart(batch);
            }
        }
        let bindings = self.bindings_for(batch, choice)?;
        if choice.uses_table() {
            self.add_draw(batch, bindings, batch.geometry);
            return Ok(());
        }
        if let Geometry::BufferSprites { .. } = batch.geometry {
            return self.add_draw_for_each_page(batch, bindings);
        }
        self.add_runs(batch, bindings)
    }

    /// Adds a draw for each run of instances that have the same textures.
    fn add_runs(&mut self, batch: &Batch, mut bindings: BatchBindings) -> Result<()> {
        let mut geometry = batch.geometry;
        let mut instances = self.slots_of_instances(batch).peekable();
        let (interface, mut run) = (self.interface_of(batch), 0);
        let knows_white = self.resources.program(self.state(batch.state).program).interface_version() > 1;
        let join = |own: &mut TextureBindings, other| *own == other || knows_white && own.join(&other);
        while let Some(mut slots) = instances.next() {
            let mut textures = self.textures_of(interface, slots);
            let previous_run = std::mem::replace(&mut run, 1);
            while let Some(next) = instances.next_if(|&next| {
                self.surely_bind_alike(next, slots) || join(&mut textures, self.textures_of(interface, next))
            }) {
                (slots, run) = (next, run + 1);
            }
            bindings.textures = self.replay.texture_sets.get(self.resources, &self.list.heap, &textures)?;
            // Frozen instances and meshes have one set of textures, and are drawn whole.
            if let Geometry::Sprites { first, count, .. } = &mut geometry {
                (*first, *count) = (*first + previous_run, run);
            }
            self.add_draw(batch, bindings, geometry);
            self.stats.breaks.texture += u32::from(instances.peek().is_some());
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn add_draw(&mut self, batch: &Batch, bindings: BatchBindings, geometry: Geometry) {
        self.stats.draws += 1;
        self.stats.sprites += match geometry {
            Geometry::Sprites { count, .. } | Geometry::Frozen { count, .. } => count.into(),
            Geometry::Pass { .. } => 1,
            Geometry::BufferSprites { draw, .. } => {
                let draw = &self.list.buffer_draws[draw as usize];
                if draw.indirect.is_none() { draw.instance_count.into() } else { 0 }
            }
            Geometry::Mesh { .. } => 0,
        };
        let planned = PlannedBatch { state: batch.state, bindings, execution: Execution::Draw(geometry) };
        self.push(batch.state, Operation::Batch(planned));
    }
}

impl Encoder<'_> {
    /// Draws in the open pass.
    pub(super) fn draw(&mut self, state: &BatchState, bindings: &BatchBindings, geometry: &Geometry) {
        let (raw, stream) = (self.device.raw(), &self.replay.stream);
        self.bind(bindings, vk::PipelineBindPoint::GRAPHICS);
        let reference = state.raster.stencil.map_or(0, |stencil| stencil.reference);
        self.set_dynamic_state(state.viewport, state.clip, reference);
        let streamed = (stream.data.handle(), stream.offsets.instances as u64);
        let frozen = |id| (self.resources.buffer(id).handle(), 0);
        let (instances, first, count) = match *geometry {
            Geometry::Sprites { first, count, spilled: false, .. } => (streamed, first, count),
            Geometry::Sprites { first, count, .. } => ((self.replay.spilled.handle(), 0), first, count),
            Geometry::Pass { instance, .. } => (streamed, instance, 1),
            Geometry::Frozen { buffer, first, count, .. } => (frozen(buffer), first, count),
            Geometry::BufferSprites { draw, .. } => return self.draw_from_buffers(draw, 1),
            Geometry::Mesh { draw, copies, .. } => return self.draw_from_buffers(draw, copies),
        };
        self.bind_vertices(instances);
        // SAFETY: a list is consistent, so the buffer holds these instances and the heap their slots.
        unsafe { raw.cmd_draw(self.commands, strip_length(bindings.constants.grid), count, 0, first) };
    }
}
