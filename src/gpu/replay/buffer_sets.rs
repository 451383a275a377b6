//! The descriptor sets of shaders that read storage buffers.

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::texture_sets::SetPool;
use crate::Result;
use crate::gpu::resources::{Resources, write_to};
use crate::list::StorageBindings;
use crate::types::BufferSpan;

/// The sets of one recording, which are written anew for the next.
#[derive(Default)]
pub(super) struct BufferSets {
    known: FxHashMap<StorageBindings, vk::DescriptorSet>,
    pool: SetPool,
}

impl BufferSets {
    pub fn reset(&mut self) {
        self.known.clear();
        self.pool.used = 0;
    }

    pub fn capacity(&self) -> usize {
        self.pool.sets.len()
    }

    pub fn get(&mut self, resources: &Resources, bindings: &StorageBindings) -> Result<vk::DescriptorSet> {
        if let Some(&set) = self.known.get(bindings) {
            return Ok(set);
        }
        let (device, count) = (&resources.device, resources.device.max_storage_buffers());
        let set =
            self.pool.take(device, *resources.descriptors.buffer_set, &[(Type::STORAGE_BUFFER, count)])?;
        self.known.insert(*bindings, set);

        let info = |BufferSpan { buffer, offset, size }| vk::DescriptorBufferInfo {
            buffer: resources.any_buffer(buffer).handle(),
            offset,
            range: size,
        };
        // The first stands in for those that the shader lacks, so that the set never names a buffer that is gone.
        let infos = bindings.map(|span| span.or(bindings[0]).map(info).unwrap_or_default());
        // A write runs on into the following bindings, since they are alike.
        let write = write_to(set, 0, Type::STORAGE_BUFFER).buffer_info(&infos[..count as usize]);
        // SAFETY: the recording that last used the set has finished, and a list is consistent, so each range suits its
        // buffer and the device.
        unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        Ok(set)
    }
}
