//! Barriers, derived from what an image was used for and what it will be used for.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::{Device, Texture};

/// One way of using an image or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    stage: Stage,
    access: Access,
    pub(super) layout: Layout,
}

macro_rules! union {
    ($ty:ident: $($flag:ident)|+) => {
        $ty::from_raw($($ty::$flag.as_raw())|+)
    };
}

impl Use {
    const fn new(stage: Stage, access: Access, layout: Layout) -> Self {
        Self { stage, access, layout }
    }

    pub(super) const NEW: Self = Self::new(Stage::NONE, Access::NONE, Layout::UNDEFINED);
    pub(super) const SAMPLED: Self = Self::new(
        union!(Stage: VERTEX_SHADER | FRAGMENT_SHADER | COMPUTE_SHADER),
        Access::SHADER_READ,
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );
    pub(super) const COLOUR: Self = Self::new(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        union!(Access: COLOR_ATTACHMENT_READ | COLOR_ATTACHMENT_WRITE),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub(super) const DEPTH: Self = Self::new(
        union!(Stage: EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS),
        union!(Access: DEPTH_STENCIL_ATTACHMENT_READ | DEPTH_STENCIL_ATTACHMENT_WRITE),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    pub(super) const STORAGE: Self = Self::new(Stage::COMPUTE_SHADER, Access::SHADER_WRITE, Layout::GENERAL);
    pub(super) const COPY_SOURCE: Self =
        Self::new(Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    pub(super) const COPY_TARGET: Self =
        Self::new(Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    /// These two name the stage at which a submission waits for its swapchain image, and so chain to that wait.
    pub(super) const ACQUIRED: Self =
        Self::new(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::UNDEFINED);
    pub(super) const PRESENT: Self =
        Self::new(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::PRESENT_SRC_KHR);
    /// Buffers only: whatever draws and dispatches read from them.
    pub(super) const DRAW_INPUT: Self = Self::new(
        union!(Stage: VERTEX_INPUT | VERTEX_SHADER | FRAGMENT_SHADER | COMPUTE_SHADER),
        union!(Access: VERTEX_ATTRIBUTE_READ | INDEX_READ | UNIFORM_READ | SHADER_READ),
        Layout::UNDEFINED,
    );
    pub(super) const CPU_READ: Self = Self::new(Stage::HOST, Access::HOST_READ, Layout::UNDEFINED);

    /// Anything that a host might do with an image in this layout.
    pub(crate) const fn by_host(layout: Layout) -> Self {
        Self::new(Stage::ALL_COMMANDS, union!(Access: MEMORY_READ | MEMORY_WRITE), layout)
    }
}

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
    /// Takes an image out of its rest.
    pub fn enter(&mut self, texture: &mut Texture, new: Use) {
        let old = texture.arrives.take().unwrap_or(texture.rest);
        self.change(texture.image, texture.range, old, new);
    }

    /// Puts an image back to rest.
    pub fn leave(&mut self, texture: &Texture, old: Use) {
        self.change(texture.image, texture.range, old, texture.rest);
    }

    /// Withdraws the `leave` that is waiting for an image, if there is one.
    pub fn stay(&mut self, texture: &Texture) -> bool {
        let waiting = self.images.iter().position(|barrier| barrier.image == texture.image);
        waiting.map(|index| self.images.swap_remove(index)).is_some()
    }

    pub fn change(&mut self, image: vk::Image, range: vk::ImageSubresourceRange, old: Use, new: Use) {
        let same_levels = |barrier: &&mut vk::ImageMemoryBarrier2<'_>| {
            let waiting = barrier.subresource_range;
            barrier.image == image
                && (waiting.base_mip_level, waiting.level_count) == (range.base_mip_level, range.level_count)
        };
        let aimed = |barrier: vk::ImageMemoryBarrier2<'static>| {
            barrier.dst_stage_mask(new.stage).dst_access_mask(new.access).new_layout(new.layout)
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
                .src_access_mask(old.access)
                .old_layout(old.layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED),
        ));
    }

    /// Orders two uses of any buffers.
    pub fn buffers(&mut self, old: Use, new: Use) {
        let barrier = self.buffers.get_or_insert_default();
        barrier.src_stage_mask |= old.stage;
        barrier.src_access_mask |= old.access;
        barrier.dst_stage_mask |= new.stage;
        barrier.dst_access_mask |= new.access;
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
