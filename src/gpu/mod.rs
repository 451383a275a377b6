//! The Vulkan layer: a [`Gpu`] owns one renderer's GPU objects, and replays its command lists into command buffers.
//!
//! Each part imports only those before it:
//!
//! - `stats` is plain data, and `device` is what renderers share: the device, its limits and its memory.
//! - `resources` owns what commands name by id, the pipelines, and the transfers that wait for a recording.
//! - `replay` turns one list into Vulkan commands.
//! - The files here are the methods of [`Gpu`], which is all that other layers call. `objects` makes and releases,
//!   `transfers` checks uploads and downloads, `recording` follows each replay until it has finished, and `queue`
//!   submits on a device of our own.
//! - `swapchain` submits through a [`Gpu`] to a window.
//!
//! The `unsafe` blocks rely on three invariants, which their comments cite:
//!
//! - **Objects outlive their use.** A released object travels with the next recording, and is destroyed when that
//!   recording and all before it have finished.
//! - **Images rest.** Outside a pass or a transfer, every image is in its resting layout. So barriers
//!   follow from the current operation alone, and nothing about layouts is tracked between recordings.
//! - **A list is consistent.** Its commands name only its own data and objects that were live when it was drawn.

mod device;
mod objects;
mod queue;
mod recording;
mod replay;
mod resources;
mod stats;
mod swapchain;
mod transfers;

use std::path::Path;

pub(crate) use self::device::convert::{holds_linear_light, nearest_format};
pub use self::device::{
    Device, DeviceOptions, FeatureStructs, Features, HostDevice, HostPass, Validation, Window,
};
use self::queue::Queue;
pub use self::recording::Recording;
use self::recording::Recordings;
pub(crate) use self::replay::Destination;
use self::replay::Replayer;
use self::resources::{PendingWork, Pipelines, Resources};
pub(crate) use self::resources::{ResourceId, Texture, TextureDesc, TransferOrder};
pub use self::stats::{Breaks, MemoryReport, Stats, Timing};
pub use self::swapchain::PresentMode;
pub(crate) use self::swapchain::Swapchain;
use crate::Result;
use crate::shader::abi::Instance;

/// One renderer's side of a device. The fields are in the order of destruction.
pub(crate) struct Gpu {
    /// Dropping it waits for the GPU. `None` on a host's device.
    queue: Option<Queue>,
    recordings: Recordings,
    replayer: Replayer,
    pending: PendingWork,
    pipelines: Pipelines,
    resources: Resources,
}

impl Gpu {
    pub fn new(
        device: &Device,
        frames_in_flight: u32,
        table_capacity: u32,
        cache_dir: Option<&Path>,
        compile_threads: u32,
    ) -> Result<Self> {
        Ok(Self {
            queue: (!device.is_adopted()).then(|| Queue::new(device, frames_in_flight)).transpose()?,
            recordings: Recordings::new(),
            replayer: Replayer::default(),
            pending: PendingWork::default(),
            pipelines: Pipelines::new(device, cache_dir, compile_threads)?,
            resources: Resources::new(device, table_capacity)?,
        })
    }

    pub fn device(&self) -> &Device {
        self.resources.device()
    }

    /// Where the list that is being drawn may put long batches.
    pub fn mapped_instances(&mut self) -> &mut [Instance] {
        self.replayer.mapped_instances(self.resources.device())
    }

    pub fn report(&self) -> MemoryReport {
        let mut report = self.resources.report();
        report.pipelines += self.pipelines.len();
        report.pipelines_created = self.pipelines.created();
        report.frame_bytes = self.replayer.bytes();
        self.recordings.replays().for_each(|replay| replay.add_to(&mut report));
        report
    }
}
