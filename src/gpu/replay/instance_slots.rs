//! What a batch reads, looked up on the CPU for draws that bind their textures or have a steady block.

use super::stream::STEADY_ALIGNMENT;
use crate::gpu::resources::{Bindings, Resources};
use crate::list::CommandList;
use crate::list::{Batch, Geometry, read_slots};
use crate::shader::abi::{
    self, Environment, Flags, Header, Instance, QuadShape, Slot, TextureValue, slots_of,
};
use crate::shader::{Interface, Storage};
use crate::types::TextureId;

/// The heap slots of one instance's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstanceSlots {
    shape: u32,
    record: u32,
}

/// One for each of a batch's instances, or one for the batch as a whole.
pub(crate) fn sources<'a>(
    list: &'a CommandList,
    mapped: &'a [Instance],
    batch: &Batch,
) -> impl Iterator<Item = InstanceSlots> + use<'a> {
    let (instances, whole) = match batch.geometry {
        Geometry::Sprites { first, count, spilled, .. } => {
            (&if spilled { mapped } else { &list.instances }[first as usize..][..count as usize], None)
        }
        Geometry::Pass { instance, .. } => (&list.instances[instance as usize..][..1], None),
        Geometry::Frozen { shape, record, .. } | Geometry::Mesh { shape, record, .. } => {
            (&[][..], Some((shape, record)))
        }
    };
    let heap = batch.heap;
    (instances.iter().map(|instance| (instance.shape, instance.record)))
        .chain(whole)
        .map(move |(shape, record)| InstanceSlots { shape: heap + shape, record: heap + record })
}

impl InstanceSlots {
    pub fn bindings(self, resources: &Resources, interface: &Interface, heap: &[Slot]) -> Bindings {
        let shape = read_slots::<TextureValue>(heap, self.shape);
        let (own, own_area) = (TextureId(shape.image), shape.flags & Flags::REGION);
        let mut bindings = Bindings::default();
        bindings.push(own, read_slots::<Header>(heap, self.record).flags | own_area);
        for sampler in &interface.samplers {
            match sampler.slot.map(|slot| read_slots::<TextureValue>(heap, self.record + slot)) {
                Some(value) if value.flags.contains(Flags::OWN_TEXTURE) => {
                    bindings.push(own, value.flags | own_area)
                }
                Some(value) => bindings.push(TextureId(value.image), value.flags),
                None => bindings.push(resources.unset[sampler.kind as usize], Flags::empty()),
            }
        }
        bindings
    }

    /// Appends all that the instance reads to `blocks`, as the steady block lays it out, and says at which byte.
    /// `base` is the batch's place in the heap.
    pub fn write_steady(
        self,
        interface: &Interface,
        heap: &[Slot],
        base: u32,
        blocks: &mut Vec<Slot>,
    ) -> u32 {
        let start = blocks.len().next_multiple_of(STEADY_ALIGNMENT / size_of::<Slot>());
        let mut copy = |to: u32, from: u32, count: u32| {
            let (to, from) = (start + to as usize, &heap[from as usize..]);
            // A rectangle is shorter than the room for a shape, and may be the last thing in the heap.
            let from = &from[..from.len().min(count as usize)];
            blocks.resize(blocks.len().max(to + from.len()), [0; 4]);
            blocks[to..][..from.len()].copy_from_slice(from);
        };
        copy(0, base + read_slots::<Header>(heap, self.record).environment, slots_of::<Environment>());
        copy(abi::STEADY_SHAPE, self.shape, slots_of::<QuadShape>());
        copy(abi::STEADY_RECORD, self.record, interface.record_slots);
        for uniform in interface.uniforms_and_tables() {
            if let Storage::Bulk { pointer_word, steady_slot: Some(slot) } = uniform.storage {
                let pointer = heap[self.record as usize..].as_flattened()[pointer_word as usize];
                copy(slot, base + pointer, uniform.components().div_ceil(4) as u32);
            }
        }
        (start * size_of::<Slot>()) as u32
    }
}
