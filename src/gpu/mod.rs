//! The Vulkan layer: a [`Gpu`] owns one renderer's GPU objects, and replays its command lists into command buffers.
//!
//! Each part imports only those before it:
//!
//! - `stats` is plain data, and `device` is what renderers share: the device, its limits and its memory.
//! - `resources` owns what commands name by id, the pipelines, and the transfers that wait for a recording.
//! - `replay` turns one list into Vulkan commands.
//! - The files here are the methods of [`Gpu`], which is all that other layers call. This one makes and releases,
//!   `transfers` checks uploads and downloads, `transfer_memory` keeps the buffers of large ones, `buffers` takes in a
//!   host's, `recording` follows each replay until it has finished, and `queue` submits on a device of our own.
//!   `keeping` holds on to things for a host.
//! - `swapchain` submits through a [`Gpu`] to a window.
//!
//! The `unsafe` blocks rely on three invariants, which their comments cite:
//!
//! - **Objects outlive their use.** A released object travels with the next recording, and is destroyed when that
//!   recording and all before it have finished.
//! - **Images rest.** Outside a pass or a transfer, every image is in its resting layout. So barriers
//!   follow from the current operation alone, and nothing about layouts is tracked between recordings.
//! - **A list is consistent.** Its commands name only its own data and objects that were live when it was drawn.

/// Returns early with [`Error::Unsupported`](crate::Error::Unsupported) unless the condition holds.
macro_rules! ensure_supported {
    ($condition:expr, $($what:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Unsupported(format!($($what)+)));
        }
    };
}

mod buffers;
mod device;
#[cfg(unix)]
mod exit;
mod keeping;
mod queue;
mod recording;
mod replay;
mod resources;
mod stats;
mod swapchain;
mod transfer_memory;
mod transfers;

use std::path::Path;

use glam::UVec2;

pub(crate) use self::device::convert::{holds_linear_light, nearest_format, vulkan_format};
pub(crate) use self::device::{Attachments, Loan};
pub use self::device::{
    Device, DeviceOptions, FeatureStorage, FeatureStructs, Features, HostDevice, HostPass, Subpass,
    Validation, Window,
};
pub use self::device::{HostAllocator, HostMemory, MemoryRequest};
pub use self::keeping::{DeviceOwner, HeldImage};
use self::queue::Queue;
pub use self::recording::Recording;
use self::recording::Recordings;
pub(crate) use self::replay::BatchKind;
pub(crate) use self::replay::Destination;
use self::replay::{
    Replayer, can_dispatch, guess_pipeline, painter_keys, prepare_pipelines, request_pipeline,
};
use self::resources::{PendingWork, Pipelines, Resources};
pub(crate) use self::resources::{Readiness, ResourceId, Texels, Texture, TextureDesc, TransferOrder};
pub use self::stats::{Breaks, MemoryReport, Stats, Timing, Unpainted};
pub use self::swapchain::PresentMode;
pub(crate) use self::swapchain::Swapchain;
use self::transfer_memory::TransferMemory;
use crate::Result;
use crate::list::{BatchState, CommandList, Target};
use crate::parallel::{Urgency, Workers};
use crate::shader::Variant;
use crate::shader::abi::{Flags, Instance, Switches};
use crate::shader::{Program, TextureKind};
use crate::types::{Compute, Format, MeshLayout, ProgramId, TextureId};

/// One renderer's side of a device. The fields are in the order of destruction.
pub(crate) struct Gpu {
    /// Dropping it waits for the GPU. `None` on a host's device.
    queue: Option<Queue>,
    recordings: Recordings,
    replayer: Replayer,
    pending: PendingWork,
    transfer_memory: TransferMemory,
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
        painter: Compute,
    ) -> Result<Self> {
        let resources = Resources::new(device, table_capacity, painter)?;
        Ok(Self {
            queue: (!device.is_adopted()).then(|| Queue::new(device, frames_in_flight)).transpose()?,
            recordings: Recordings::new(),
            replayer: Replayer::default(),
            pending: PendingWork::default(),
            transfer_memory: TransferMemory::default(),
            pipelines: Pipelines::new(&resources, cache_dir, compile_threads)?,
            resources,
        })
    }

    pub fn device(&self) -> &Device {
        &self.resources.device
    }

    /// Where the list that is being drawn may put long batches.
    pub fn mapped_instances(&mut self) -> &mut [Instance] {
        self.replayer.mapped.instances(&self.resources.device)
    }

    /// The same room, at no cost. It is empty until [`Self::mapped_instances`] has been called for this list.
    #[inline(always)]
    pub fn mapped_instances_again(&mut self) -> &mut [Instance] {
        self.replayer.mapped.instances_again()
    }

    pub fn report(&self) -> MemoryReport {
        let mut report = self.resources.report();
        report.pipelines += self.pipelines.len();
        report.pipelines_created = self.pipelines.created();
        report.frame_bytes = self.replayer.mapped.buffer.size() as u64 + self.transfer_memory.spare_bytes();
        self.recordings.replays().for_each(|replay| replay.add_to(&mut report));
        report
    }

    pub fn texture(&self, id: TextureId) -> &Texture {
        self.resources.texture(id)
    }

    /// Makes a texture that starts transparent or, without `clear`, whose texels are arbitrary until they are written.
    /// Like every new one, it comes with flags for the shapes that read it: [`Flags::OUTSIDE_TABLE`] or none.
    pub fn create_texture(&mut self, desc: &TextureDesc<'_>, clear: bool) -> Result<(TextureId, Flags)> {
        self.resources.create_texture(desc, clear, &mut self.pending)
    }

    /// Like [`Gpu::create_texture`] for a plain target, but its image is made only once something uses it.
    pub fn defer_target(&mut self, name: &str, size: UVec2, format: Format) -> Result<(TextureId, Flags)> {
        self.resources.defer_target(name, size, format)
    }

    /// Whether a target is deferred, and neither this finished list nor anything before it has used it.
    pub fn is_still_deferred(&mut self, id: TextureId, list: &CommandList) -> Result<bool> {
        if self.resources.is_deferred(id) {
            self.resources.undefer_used(list, &mut self.pending)?;
        }
        Ok(self.resources.is_deferred(id))
    }

    /// Like [`Gpu::texture`], but a deferred target is given its image.
    pub fn texture_with_image(&self, id: TextureId) -> Result<&Texture> {
        self.resources.texture_with_image(id)
    }

    /// Takes in a texture from [`Texture::without_image`].
    pub fn add_texture(&mut self, texture: Texture, kind: TextureKind) -> (TextureId, Flags) {
        self.resources.add_texture(texture, kind)
    }

    /// Says whether shaders are to write linear light to a texture.
    pub fn set_linear(&mut self, id: TextureId, linear: bool) {
        self.resources.texture_mut(id).linear = linear;
    }

    pub fn set_host_pass(&mut self, id: TextureId, pass: Attachments) {
        self.resources.texture_mut(id).host_pass = Some(Box::new(pass));
    }

    /// A depth buffer for a target that is released by itself: the one that it has been using, or else a new one.
    /// Later draws must name it.
    pub fn separate_depth(&mut self, target: TextureId) -> Result<(TextureId, Flags)> {
        self.resources.provide_depth(&Target::of(target), &mut self.pending)?;
        let own = self.resources.take_depth(target);
        let depth = own.map_or_else(|| self.resources.new_depth(target, &mut self.pending), Ok)?;
        Ok((depth, self.resources.enter_in_table(depth)))
    }

    /// Releases the depth buffer that a target has to itself, if any. Later draws must name another.
    pub fn release_own_depth(&mut self, target: TextureId) {
        if let Some(depth) = self.resources.take_depth(target) {
            self.release(ResourceId::Texture(depth));
        }
    }

    /// Names a texture of each [`TextureKind`] to bind where a shader reads none.
    /// They must never be released.
    pub fn set_placeholders(&mut self, textures: [TextureId; TextureKind::ALL.len()]) {
        self.resources.placeholders = textures;
    }

    /// Whether [`Gpu::fill_table`] may have work to do. It waits until no transfer that could still be recorded
    /// names a texture.
    pub fn can_fill_table(&self) -> bool {
        self.resources.can_fill_table()
            && self.pending.transfers().is_empty()
            && self.first_unsubmitted() == self.next_recording()
    }

    /// Moves textures that were made while the texture table was full into it, now that it has room.
    ///
    /// A texture's id is its place in the table. So `visit` passes each flat texture that it holds to a function, which
    /// gives the new id of one that has moved. The command list must be empty.
    pub fn fill_table(&mut self, visit: impl FnOnce(&mut dyn FnMut(TextureId) -> Option<TextureId>)) {
        self.resources.fill_table(visit);
    }

    pub fn add_program(&mut self, program: Program) -> Result<ProgramId> {
        self.resources.add_program(program)
    }

    pub fn program(&self, id: ProgramId) -> &Program {
        self.resources.program(id)
    }

    /// Whether draws in this state can blend with a second output, which takes a pass with one colour attachment.
    pub fn has_dual_source(&self, state: &BatchState) -> bool {
        let host_pass = self.texture(state.target.textures[0]).host_pass.as_deref();
        let colours = host_pass.map_or(state.target.count.into(), |pass| pass.colours().len());
        self.device().features().dual_source_blend && colours == 1
    }

    /// Whether a linked program could ever draw: it needs the texture table, and a thread to be compiled on.
    pub fn can_use_links(&self) -> bool {
        self.has_table() && self.compile_threads() != 1
    }

    /// Has an object destroyed once no recording can use it. Draws and transfers so far still can.
    pub fn release(&mut self, object: ResourceId) {
        self.pending.release(object);
    }

    /// Makes every pipeline that these kinds of batch can need in these states. A mesh needs its layout.
    pub fn prepare(
        &mut self,
        states: &[BatchState],
        kinds: &[BatchKind],
        mesh: Option<&MeshLayout>,
    ) -> Result<()> {
        prepare_pipelines(&self.resources, &mut self.pipelines, states, kinds, mesh)
    }

    /// Makes the pipelines of a full-screen pass alone. `compute` allows it to be a dispatch.
    pub fn prepare_pass(&mut self, state: &BatchState, switches: Switches, compute: bool) -> Result<()> {
        let kind = BatchKind::Pass { compute, switches };
        prepare_pipelines(&self.resources, &mut self.pipelines, &[*state], &[kind], None)
    }

    /// Whether such a batch of small sprites, or such a pass, would find its pipeline. If not, another thread starts on
    /// that. This never waits. `plain` is [`Batch::is_plain`](crate::list::Batch::is_plain).
    pub fn request(&mut self, state: &BatchState, kind: BatchKind, plain: bool) -> Readiness {
        request_pipeline(&self.resources, &mut self.pipelines, state, kind, plain)
    }

    /// Whether anything is compiled before a draw asks for it. A software driver needs the cores to draw, and compiles
    /// at the first draw whatever was made ahead, so there it takes a number of threads from the caller.
    pub fn guesses(&self) -> bool {
        self.compile_threads() > 1 || self.compile_threads() == 0 && !self.device().is_software()
    }

    /// Has another thread compile a variant of the state's program, for draws in any state.
    pub fn guess(
        &mut self,
        state: &BatchState,
        variant: Variant,
        mesh: Option<&MeshLayout>,
        urgency: Urgency,
    ) {
        guess_pipeline(&self.resources, &mut self.pipelines, state, variant, mesh, urgency);
    }

    /// Has another thread make the painter's pipelines for a program, if it could need any.
    pub fn guess_painting(&mut self, program: ProgramId, urgency: Urgency) {
        for key in painter_keys(&self.resources, program) {
            self.pipelines.request(&self.resources, &key, urgency);
        }
    }

    /// Whether such a guess has been compiled.
    pub fn has_guessed(&mut self, program: ProgramId, variant: Variant) -> bool {
        self.pipelines.compiled_guess(program, variant).is_some()
    }

    #[cfg(feature = "compiler")]
    pub fn has_painter(&self) -> bool {
        self.resources.painter.is_some()
    }

    pub fn has_table(&self) -> bool {
        self.resources.descriptors.table().is_some()
    }

    /// The threads that compile off the frame.
    pub fn workers(&self) -> &Workers {
        &self.pipelines.workers
    }

    /// Whether a full-screen pass in this state can be a dispatch, if its shader allows that.
    pub fn can_dispatch(&self, state: &BatchState) -> bool {
        can_dispatch(&self.resources, state)
    }

    pub fn compile_threads(&self) -> u32 {
        self.pipelines.threads
    }

    pub fn save_pipelines(&mut self) -> Result<()> {
        self.pipelines.save()
    }
}
