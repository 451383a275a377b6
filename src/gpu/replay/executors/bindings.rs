//! What a batch binds, and the commands that bind whatever of it has changed since the last batch.

use std::mem::replace;

use ash::vk;

use super::ShaderChoice;
use crate::Result;
use crate::gpu::device::convert;
use crate::gpu::replay::{Encoder, Planner};
use crate::gpu::resources::SHADER_STAGES;
use crate::list::{Batch, Geometry, ONE_CELL};
use crate::shader::abi::{BUFFER_SET, PushConstants, Switches};
use crate::types::PixelRect;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BatchBindings {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    /// The texture table, until an executor puts a set of bound textures here.
    pub textures: vk::DescriptorSet,
    /// Null if the shader reads no storage buffers.
    buffers: vk::DescriptorSet,
    /// The offset of its uniform block, in bytes.
    uniform_block: Option<u32>,
    pub constants: PushConstants,
}

/// What the command buffer has bound. It starts unknown, since a host may have bound anything.
#[derive(Default)]
pub(crate) struct BoundState {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    textures: vk::DescriptorSet,
    buffers: vk::DescriptorSet,
    uniform_block: Option<u32>,
    constants: Option<PushConstants>,
    vertices: (vk::Buffer, u64),
    dynamic: Option<(PixelRect, PixelRect, u8)>,
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn bindings_for(&mut self, batch: &Batch, choice: ShaderChoice) -> Result<BatchBindings> {
        let (grid, shapes, records) = match batch.geometry {
            Geometry::Sprites { grid, .. } => (grid, 0, 0),
            Geometry::Pass { .. } => (ONE_CELL, 0, 0),
            Geometry::Frozen { grid, shapes, record, .. }
            | Geometry::BufferSprites { grid, shapes, record, .. } => (grid, shapes, record),
            Geometry::Mesh { shape, record, copies: 1, .. } => (ONE_CELL, shape, record),
            Geometry::Mesh { shape, records, .. } => (ONE_CELL, shape, records),
        };
        let (heap, descriptors) = (batch.heap, &self.resources.descriptors);
        let has_block = choice.switches.contains(Switches::UNIFORM_BLOCK);
        let (pipeline, switches) = self.pipeline_for(batch, choice)?;
        let (shapes, records, switches) = (heap + shapes, heap + records, switches.bits());
        Ok(BatchBindings {
            pipeline,
            layout: descriptors.layout(choice.uses_table()),
            textures: descriptors.table().unwrap_or_default(),
            buffers: match self.state(batch.state).storage as usize {
                0 => vk::DescriptorSet::null(),
                number => self.replay.buffer_sets.get(self.resources, &self.list.storage[number - 1])?,
            },
            uniform_block: if has_block { self.write_uniform_block(batch)? } else { None },
            constants: PushConstants { heap, shapes, records, grid, image: 0, switches },
        })
    }
}

impl Encoder<'_> {
    pub fn forget_bindings(&mut self) {
        self.bound = BoundState::default();
    }

    pub(super) fn bind(&mut self, new: &BatchBindings, point: vk::PipelineBindPoint) {
        let (raw, commands, stream) = (self.device.raw(), self.commands, &self.replay.stream);
        let BatchBindings { pipeline, layout, textures, buffers, uniform_block, ref constants } = *new;
        let bound = &mut self.bound;
        let new_layout = replace(&mut bound.layout, layout) != layout;
        // SAFETY: the sets and constants are what the layout describes, and the uniform block is within its buffer.
        unsafe {
            if replace(&mut bound.pipeline, pipeline) != pipeline {
                raw.cmd_bind_pipeline(commands, point, pipeline);
            }
            if new_layout || uniform_block.is_some() && uniform_block != bound.uniform_block {
                let offset = stream.offsets.uniform_blocks as u32 + uniform_block.unwrap_or(0);
                raw.cmd_bind_descriptor_sets(commands, point, layout, 0, &[stream.set, textures], &[offset]);
                bound.uniform_block = uniform_block;
            } else if bound.textures != textures {
                raw.cmd_bind_descriptor_sets(commands, point, layout, 1, &[textures], &[]);
            }
            if (replace(&mut bound.buffers, buffers) != buffers || new_layout)
                && buffers != vk::DescriptorSet::null()
            {
                raw.cmd_bind_descriptor_sets(commands, point, layout, BUFFER_SET, &[buffers], &[]);
            }
            if bound.constants.replace(*constants) != Some(*constants) || new_layout {
                raw.cmd_push_constants(commands, layout, SHADER_STAGES, 0, bytemuck::bytes_of(constants));
            }
        }
        bound.textures = textures;
    }

    pub(super) fn bind_vertices(&mut self, (buffer, offset): (vk::Buffer, u64)) {
        if replace(&mut self.bound.vertices, (buffer, offset)) != (buffer, offset) {
            let stream = &self.replay.stream;
            let (buffers, offsets) =
                ([buffer, stream.data.handle()], [offset, stream.offsets.default_attributes as u64]);
            // SAFETY: both are vertex buffers, and both offsets are within them.
            unsafe { self.device.raw().cmd_bind_vertex_buffers(self.commands, 0, &buffers, &offsets) };
        }
    }

    pub fn set_dynamic_state(&mut self, viewport: PixelRect, clip: PixelRect, stencil_reference: u8) {
        let dynamic = Some((viewport, clip, stencil_reference));
        if replace(&mut self.bound.dynamic, dynamic) == dynamic {
            return;
        }
        let (raw, faces) = (self.device.raw(), vk::StencilFaceFlags::FRONT_AND_BACK);
        let ([x, y], [width, height]) = (viewport.position.as_vec2().into(), viewport.size.as_vec2().into());
        let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: the viewport is a whole level's or was checked by the planner, and the clip lies within the target.
        unsafe {
            raw.cmd_set_viewport(self.commands, 0, &[viewport]);
            raw.cmd_set_scissor(self.commands, 0, &[convert::rect(clip)]);
            raw.cmd_set_stencil_reference(self.commands, faces, stencil_reference.into());
        }
    }
}
