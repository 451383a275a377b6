//! The Vulkan layer: it owns GPU objects, and replays a draw list into a command buffer.
//!
//! Two invariants make its `unsafe` blocks sound, and their comments lean on them:
//!
//! - **Objects outlive their use.** A released object waits in [`Pending`], travels with
//!   the next recording, and is destroyed when that recording and all before it have finished.
//! - **Images rest.** Outside a pass or a transfer, every image is in its resting layout. So barriers
//!   follow from the current step alone, and nothing about layouts is tracked between recordings.

mod barrier;
mod convert;
mod descriptors;
mod device;
mod encode;
mod features;
mod instance;
mod limits;
mod memory;
mod mipmaps;
mod owned;
mod pending;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod plan;
mod queue;
mod recording;
mod relist;
mod resources;
mod selection;
mod slab;
mod sources;
mod spill;
mod stats;
mod stream;
mod swapchain;
mod texture;
mod timers;
mod transfer;

pub(crate) use barrier::Use;
pub(crate) use convert::{holds_linear_light, nearest_format, vulkan_format};
pub use device::{Device, DeviceOptions, HostDevice};
pub use features::{FeatureStructs, Features};
pub use instance::Validation;
pub(crate) use pending::{Order, Pending, Transfer};
pub(crate) use pipelines::Pipelines;
pub(crate) use queue::{Queue, Semaphores};
pub use recording::Recording;
pub(crate) use recording::{Destination, Gpu};
pub(crate) use resources::Doomed;
pub use stats::{Breaks, MemoryReport, Stats, Timing};
pub(crate) use swapchain::Swapchain;
pub use swapchain::{PresentMode, Window};
pub(crate) use texture::{OpenPass, Texture, TextureDesc};

use ash::prelude::VkResult;
use ash::vk;

use crate::{Error, Result};

/// Names the call behind a Vulkan result.
trait Called<T> {
    fn called(self, call: &'static str) -> Result<T>;
}

impl<T> Called<T> for VkResult<T> {
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::OutOfMemory { call }
            }
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
            result => Error::Vulkan { call, result },
        })
    }
}
