//! The Vulkan layer: it owns GPU objects, and replays a command list into a command buffer.
//!
//! Two invariants make its `unsafe` blocks sound, and their comments lean on them:
//!
//! - **Objects outlive their use.** A released object waits in [`PendingWork`], travels with
//!   the next recording, and is destroyed when that recording and all before it have finished.
//! - **Images rest.** Outside a pass or a transfer, every image is in its resting layout. So barriers
//!   follow from the current step alone, and nothing about layouts is tracked between recordings.

mod device;
mod queue;
mod recording;
mod replay;
mod resources;
mod stats;
mod swapchain;
mod texture_table;

pub(crate) use self::device::Access;
pub(crate) use self::device::convert::{holds_linear_light, nearest_format, vulkan_format};
pub use self::device::{Device, DeviceOptions, FeatureStructs, Features, HostDevice, Validation, Window};
pub(crate) use self::queue::{Queue, Semaphores};
pub use self::recording::Recording;
pub(crate) use self::recording::{Destination, Gpu};
pub(crate) use self::resources::{
    OpenPass, PendingWork, Pipelines, ResourceId, Texture, TextureDesc, Transfer, TransferOrder,
};
pub use self::stats::{Breaks, MemoryReport, Stats, Timing};
pub use self::swapchain::PresentMode;
pub(crate) use self::swapchain::Swapchain;
