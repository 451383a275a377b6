//! Vulkan handles that destroy themselves, so that no error path leaks.

use std::ops::Deref;

use ash::prelude::VkResult;
use ash::vk;

use super::{Called, Device};
use crate::Result;

pub(crate) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The handle is of this device, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy_with {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is all that these functions ask.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroy_with! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// A handle, and a reference that keeps its device alive.
pub(crate) struct Owned<H: Destroy> {
    handle: H,
    device: Device,
}

impl Device {
    /// Takes ownership of what `create` makes on this device.
    pub(in crate::gpu) fn own<H: Destroy>(
        &self,
        call: &'static str,
        create: impl FnOnce(&ash::Device) -> VkResult<H>,
    ) -> Result<Owned<H>> {
        Ok(Owned { handle: create(self.raw()).called(call)?, device: self.clone() })
    }
}

impl<H: Destroy> Owned<H> {
    pub fn named(self, name: &str) -> Self {
        self.device.name_object(self.handle, name);
        self
    }
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle was made on this device, and objects outlive their use.
        unsafe { self.handle.destroy(self.device.raw()) }
    }
}
