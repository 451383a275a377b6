//! Runs a full-screen pass as a compute dispatch, which writes its target as a storage image.

use ash::vk;

use super::{BatchBindings, BatchKind, Execution, PlannedBatch, ShaderChoice};
use crate::Result;
use crate::gpu::device::Access;
use crate::gpu::replay::{Encoder, Operation, Planner};
use crate::gpu::resources::Resources;
use crate::list::{Batch, BatchState};
use crate::shader::Variant;
use crate::shader::abi::{Switches, WORK_GROUP};
use crate::types::ColourMask;

/// Whether storing each pixel gives what a draw in this state would.
pub(in crate::gpu) fn can_dispatch(resources: &Resources, state: &BatchState) -> bool {
    let texture = resources.texture(state.target.textures[0]);
    (texture.storage && resources.device.features().storage_without_format)
        && (state.target.count, texture.range.layer_count) == (1, 1)
        && (state.viewport, state.clip) == (texture.area(), texture.area())
        && state.blend.replaces()
        && state.raster.colour_mask == ColourMask::RGBA
        && !state.raster.needs_depth_buffer()
}

#[inline(always)]
pub(super) fn choose(resources: &Resources, state: &BatchState, kind: BatchKind) -> Option<ShaderChoice> {
    let BatchKind::Pass { compute: true, switches } = kind else { return None };
    let switches = switches | Switches::PASS | Switches::UNIFORM_BLOCK;
    can_dispatch(resources, state).then_some(ShaderChoice { variant: Variant::Compute, switches })
}

impl Planner<'_> {
    pub(super) fn add_dispatch(&mut self, batch: &Batch, choice: ShaderChoice) -> Result<()> {
        let mut bindings = self.bindings_for(batch, choice)?;
        // A pass has one instance.
        for slots in self.slots_of_instances(batch) {
            let mut textures = self.textures_of(self.interface_of(batch), slots);
            textures.storage = Some(self.state(batch.state).target.textures[0]);
            bindings.textures = self.replay.texture_sets.get(self.resources, &self.list.heap, &textures)?;
        }
        self.stats.dispatches += 1;
        let planned = PlannedBatch { state: batch.state, bindings, execution: Execution::Dispatch };
        self.push(batch.state, Operation::Batch(planned));
        Ok(())
    }
}

impl Encoder<'_> {
    pub(super) fn dispatch(&mut self, state: &BatchState, bindings: &BatchBindings) {
        let target = state.target.textures[0];
        self.end_pass();
        self.enter(target, Access::STORAGE);
        self.flush_barriers();
        // Compute has a pipeline and descriptor sets of its own, but shares the push constants with draws.
        self.forget_bindings();
        self.bind(bindings, vk::PipelineBindPoint::COMPUTE);
        self.forget_bindings();
        let size = self.texture(target).size;
        let (columns, rows) = (size.x.div_ceil(WORK_GROUP[0]), size.y.div_ceil(WORK_GROUP[1]));
        // SAFETY: no pass is open, and even the largest target needs fewer groups than Vulkan guarantees.
        unsafe { self.device.raw().cmd_dispatch(self.commands, columns, rows, 1) };
        self.leave(target, Access::STORAGE);
    }
}
