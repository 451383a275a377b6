//! Barriers, derived from what an image was used for and what it will be used for.

use ash::vk;

use crate::gpu::device::{Access, Device};

/// Barriers that wait for the next piece of work, so that they go in one call, and so that an image
/// which is wanted again at once skips its resting layout.
#[derive(Default)]
pub(super) struct Barriers {
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    buffers: Option<vk::MemoryBarrier2<'static>>,
}

// SAFETY: the structs' only pointers are their `p_next`, which stay null.
unsafe impl Send for Barriers {}
// SAFETY: as above.
unsafe impl Sync for Barriers {}

impl Barriers {
    /// Withdraws the barrier that is waiting for an image, and says whether there was one.
    pub fn withdraw(&mut self, image: vk::Image) -> bool {
        let waiting = self.images.iter().position(|barrier| barrier.image == image);
        waiting.map(|index| self.images.swap_remove(index)).is_some()
    }

    /// Adds a barrier, or redirects the one that is already waiting for the same levels.
    pub fn change(&mut self, image: vk::Image, range: vk::ImageSubresourceRange, old: Access, new: Access) {
        let same_levels = |barrier: &&mut vk::ImageMemoryBarrier2<'_>| {
            let waiting = barrier.subresource_range;
            barrier.image == image
                && (waiting.base_mip_level, waiting.level_count) == (range.base_mip_level, range.level_count)
        };
        let aimed = |barrier: vk::ImageMemoryBarrier2<'static>| {
            barrier.dst_stage_mask(new.stage).dst_access_mask(new.mask).new_layout(new.layout)
        };
        if let Some(waiting) = self.images.iter_mut().find(same_levels) {
            *waiting = aimed(*waiting);
            return;
        }
        self.images.push(aimed(
            vk::ImageMemoryBarrier2::default()
                .image(image)
                .subresource_range(range)
                .src_stage_mask(old.stage)
                .src_access_mask(old.mask)
                .old_layout(old.layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED),
        ));
    }

    /// Orders two uses of any buffers.
    pub fn buffers(&mut self, old: Access, new: Access) {
        let barrier = self.buffers.get_or_insert_default();
        barrier.src_stage_mask |= old.stage;
        barrier.src_access_mask |= old.mask;
        barrier.dst_stage_mask |= new.stage;
        barrier.dst_access_mask |= new.mask;
    }

    /// # Safety
    /// `commands` is recording, outside a pass.
    pub unsafe fn flush(&mut self, device: &Device, commands: vk::CommandBuffer) {
        let buffers = self.buffers.take();
        if self.images.is_empty() && buffers.is_none() {
            return;
        }
        let info = vk::DependencyInfo::default()
            .image_memory_barriers(&self.images)
            .memory_barriers(buffers.as_slice());
        // SAFETY: the caller's promise; the images are alive, since objects outlive their use.
        unsafe { (device.0.synchronization2.cmd_pipeline_barrier2_khr)(commands, &info) };
        self.images.clear();
    }
}
