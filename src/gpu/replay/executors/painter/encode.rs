//! The commands of one painting.

use ash::vk;

use crate::gpu::device::Access;
use crate::gpu::replay::Encoder;
use crate::shader::abi::Slot;
use crate::shader::tiles::{self, Painting};

impl Encoder<'_> {
    pub(in crate::gpu::replay::executors) fn paint(&mut self, index: u32) {
        let (paintings, stream) = (&self.replay.paintings, &self.replay.stream);
        let planned = &paintings.planned[index as usize];
        let (raw, commands, layout) = (self.device.raw(), self.commands, planned.layout);
        let point = vk::PipelineBindPoint::COMPUTE;
        let pieces = planned.constants.pieces + (stream.offsets.uniform_blocks / size_of::<Slot>()) as u32;

        self.end_pass();
        self.enter(planned.target, Access::PAINTED);
        // The last painting may still be reading the scratch buffer.
        self.barriers.buffers(Access::PAINTED, Access::PAINTED);
        self.flush_barriers();
        // SAFETY: no pass is open, and the sets and constants are what the layout describes. The planner sized the scratch
        // buffer for these groups and tiles, of which there are fewer than Vulkan guarantees.
        unsafe {
            raw.cmd_bind_pipeline(commands, point, planned.pipelines[0]);
            raw.cmd_bind_descriptor_sets(commands, point, layout, 0, &[stream.set, planned.textures], &[0]);
            for set_up in &paintings.set_ups[planned.set_ups.clone()] {
                let constants = Painting { pieces, first_group: set_up.groups.start, ..planned.constants };
                raw.cmd_bind_descriptor_sets(commands, point, layout, tiles::SET, &[set_up.set], &[]);
                let stages = vk::ShaderStageFlags::COMPUTE;
                raw.cmd_push_constants(commands, layout, stages, 0, bytemuck::bytes_of(&constants));
                raw.cmd_dispatch(commands, set_up.groups.len() as u32, 1, 1);
                // Set-ups could overlap, since each has its own part of the buffer, but validation cannot see that.
                self.barriers.buffers(Access::PAINTED, Access::PAINTED);
                self.flush_barriers();
            }
            raw.cmd_bind_pipeline(commands, point, planned.pipelines[1]);
            raw.cmd_dispatch(commands, planned.constants.tiles[0], planned.constants.tiles[1], 1);
        }
        self.leave(planned.target, Access::PAINTED);
        // Draws share the push constants.
        self.forget_bindings();
    }
}
