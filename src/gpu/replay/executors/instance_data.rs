//! What an instance reads from the heap, looked up on the CPU.
//!
//! Shaders usually do this themselves. But a draw that binds its textures must know which they are, and a draw of one
//! large instance gets a copy of its data in a uniform block.

use crate::gpu::replay::Planner;
use crate::gpu::replay::stream::UNIFORM_ALIGNMENT;
use crate::gpu::replay::texture_sets::TextureBindings;
use crate::list::{Batch, Geometry, Look, read_slots};
use crate::shader::abi::{
    self, Environment, Flags, Header, QuadShape, RectShape, Slot, TextureValue, Tunings, slots_of,
};
use crate::shader::{Interface, Storage};
use crate::types::TextureId;
use crate::{Error, Result};

const MAX_UNIFORM_BLOCK_SLOTS: usize = 1 << 24;

/// Where in the heap one instance's data is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstanceSlots {
    pub shape: u32,
    record: u32,
    /// What the slots that they name count from.
    heap: u32,
}

impl<'a> Planner<'a> {
    /// One for each of a batch's instances, or for each shape that those in a buffer choose from. A frozen batch or a
    /// mesh has one for the whole.
    pub fn slots_of_instances(&self, batch: &Batch) -> impl Iterator<Item = InstanceSlots> + use<'a> {
        let (list, heap) = (self.list, batch.heap);
        let (instances, shapes, record) = match batch.geometry {
            Geometry::Sprites { first, count, spilled, .. } => {
                let instances = if spilled { self.mapped } else { &list.instances };
                (&instances[first as usize..][..count as usize], 0..0, 0)
            }
            Geometry::Pass { instance, .. } => (&list.instances[instance as usize..][..1], 0..0, 0),
            Geometry::Frozen { shape, record, .. } | Geometry::Mesh { shape, record, .. } => {
                (&[][..], shape..shape + 1, record)
            }
            Geometry::BufferSprites { shapes, record, .. } => {
                let count = list.heap[(heap + shapes) as usize][0];
                (&[][..], shapes + 1..shapes + 1 + count * slots_of::<RectShape>(), record)
            }
        };
        (instances.iter().map(|instance| (instance.shape, instance.record)))
            .chain(shapes.step_by(slots_of::<RectShape>() as usize).map(move |shape| (shape, record)))
            .map(move |(shape, record)| InstanceSlots { shape: heap + shape, record: heap + record, heap })
    }

    pub fn interface_of(&self, batch: &Batch) -> &'a Interface {
        self.resources.program(self.state(batch.state).program).interface()
    }

    /// That of one instance's own shader, even if its batch has a linked program.
    pub fn interface_at(&self, batch: &Batch, slots: InstanceSlots) -> &'a Interface {
        let program = self.resources.program(self.state(batch.state).program);
        if program.members().is_empty() {
            return program.interface();
        }
        let look = Look::of(read_slots(&self.list.heap, slots.record + slots_of::<Header>()));
        self.resources.program(look.program()).interface()
    }

    /// A shape's texture, and those of its flags that bear on how that is bound.
    #[inline(always)]
    fn own_texture(&self, slots: InstanceSlots) -> (TextureId, Flags) {
        let shape = read_slots::<TextureValue>(&self.list.heap, slots.shape);
        (TextureId(shape.image), shape.flags & (Flags::REGION | Flags::SOLID) | Flags::OWN_TEXTURE)
    }

    /// A quick test, which sprites of one page pass: if it is true, [`Self::textures_of`] is the same for both.
    #[inline(always)]
    pub fn surely_bind_alike(&self, one: InstanceSlots, other: InstanceSlots) -> bool {
        one.record == other.record && self.own_texture(one) == self.own_texture(other)
    }

    /// An instance's own texture, then those of the shader's samplers.
    pub fn textures_of(&self, interface: &Interface, slots: InstanceSlots) -> TextureBindings {
        let heap = &self.list.heap;
        let (own, own_flags) = self.own_texture(slots);
        let mut textures = TextureBindings::default();
        let header = read_slots::<Header>(heap, slots.record);
        if header.flags.contains(Flags::OUTSIDE_TABLE) {
            textures.tunings = Some(slots.heap + header.environment - slots_of::<Tunings>());
        }
        textures.push(own, header.flags | own_flags);
        for sampler in &interface.samplers {
            let value = sampler.slot.map(|slot| read_slots::<TextureValue>(heap, slots.record + slot));
            let (texture, flags) = match value {
                Some(value) if value.flags.contains(Flags::OWN_TEXTURE) => (own, value.flags | own_flags),
                Some(value) => (TextureId(value.image), value.flags),
                None => (self.resources.placeholders[sampler.kind as usize], Flags::empty()),
            };
            textures.push(texture, flags);
        }
        textures
    }

    /// Copies all that a batch of one instance reads to a new uniform block, and says at which byte that starts.
    pub(super) fn write_uniform_block(&mut self, batch: &Batch) -> Result<Option<u32>> {
        let Some(slots) = self.slots_of_instances(batch).next() else { return Ok(None) };
        let (heap, interface) = (&self.list.heap, self.interface_of(batch));
        let blocks = &mut self.scratch.uniform_blocks;
        if blocks.len() > MAX_UNIFORM_BLOCK_SLOTS {
            return Err(Error::FrameTooLarge("256 MiB of uniforms for full-screen passes"));
        }
        let start = blocks.len().next_multiple_of(UNIFORM_ALIGNMENT / size_of::<Slot>());
        let mut copy = |to: u32, from: u32, count: u32| {
            let (to, from) = (start + to as usize, &heap[from as usize..]);
            // A rectangle is shorter than the room for a shape, and may be the last thing in the heap.
            let from = &from[..from.len().min(count as usize)];
            blocks.resize(blocks.len().max(to + from.len()), [0; 4]);
            blocks[to..][..from.len()].copy_from_slice(from);
        };
        copy(0, batch.heap + read_slots::<Header>(heap, slots.record).environment, slots_of::<Environment>());
        let transform = self.list.transform_of(batch, slots.record - batch.heap);
        let before = Environment::TRANSFORM - Environment::WORLD;
        copy(Environment::WORLD, transform - before, before + slots_of::<[f32; 16]>());
        copy(abi::BLOCK_SHAPE, slots.shape, slots_of::<QuadShape>());
        copy(abi::BLOCK_RECORD, slots.record, interface.record_slots);
        for uniform in interface.uniforms_and_tables() {
            if let Storage::Bulk { pointer_word, block_slot: Some(slot) } = uniform.storage {
                let pointer = heap[slots.record as usize..].as_flattened()[pointer_word as usize];
                copy(slot, batch.heap + pointer, uniform.components().div_ceil(4) as u32);
            }
        }
        Ok(Some((start * size_of::<Slot>()) as u32))
    }
}
