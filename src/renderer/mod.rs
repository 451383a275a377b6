//! The front door: a [`Renderer`] owns resources and frames.

mod animations;
mod cache;
mod fonts;
mod frame;
mod host;
mod layers;
mod losses;
mod meshes;
mod output;
mod readback;
mod relist;
#[cfg(feature = "compiler")]
mod reload;
mod scaling;
mod shaders;
mod sprites;
mod surfaces;
mod textures;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;

pub use animations::TimedAnimation;
pub use frame::{Frame, Presented};
pub use host::{Encoding, HostImage, HostOutput, HostPass, ImageAccess, SharedImage};
pub use output::{Output, OutputOptions};
pub use readback::Readback;
#[cfg(feature = "compiler")]
pub use reload::{HotReload, Reload, Reloaded};
pub use scaling::Scaling;
pub use sprites::{Origin, SpriteOptions, SpriteUvs};
pub use surfaces::SurfaceOptions;
pub use textures::TextureOptions;

use self::output::OutputInfo;
use self::readback::ReadbackInfo;
use crate::assets::{Assets, Atlas, AtlasRegion, Surface};
use crate::canvas::{Canvas, DrawList};
use crate::error::ensure;
use crate::gpu::{
    Destination, Device, DeviceOptions, Gpu, MemoryReport, Pipelines, Queue, Semaphores, Stats, Timing,
    TransferOrder, Window,
};
use crate::types::{Clock, HandleMap, Inputs};
use crate::{Error, Result};

/// On its own device, a renderer submits uploads early rather than hold more than this.
const UPLOAD_BYTES: usize = 64 << 20;

/// How a [`Renderer`] works.
#[derive(Clone, Debug)]
pub struct RendererOptions {
    /// How many submissions may be unfinished at once, from 1 to 8. A host decides this for itself.
    pub frames_in_flight: u32,
    /// The side of a shared texture page. Sprites up to half of it share pages.
    pub page_size: u32,
    /// How many textures a draw call can choose from. Further ones cost more draw calls; 0 binds them all.
    pub texture_table: u32,
    /// A folder in which compiled shaders and pipelines are kept between runs. Processes may share it.
    /// What it holds goes to the driver, so it must be as trusted as the program itself.
    pub cache_dir: Option<PathBuf>,
    /// How many threads, the caller's included, compile when many shaders or pipelines are needed at
    /// once. 0 is one a core. None outlives the call.
    pub compile_threads: u32,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            frames_in_flight: 2,
            page_size: 2048,
            texture_table: 16_384,
            cache_dir: None,
            compile_threads: 0,
        }
    }
}

/// Owns sprites, surfaces, shaders and outputs, and turns what is drawn into Vulkan commands.
///
/// It is `Send` and `Sync`. Its handles are small `Copy` values that mean nothing to another renderer.
pub struct Renderer {
    /// First, so that it waits for the GPU before anything else goes. `None` on a host's device.
    queue: Option<Queue>,
    outputs: HandleMap<Output, OutputInfo>,
    pub(crate) gpu: Gpu,
    #[cfg(feature = "compiler")]
    shader_cache: Option<crate::shader::Cache>,
    pub(crate) assets: Assets,
    pub(crate) list: DrawList,
    /// Where copies are drawn, on their way to the pending transfers.
    side_list: Option<Box<DrawList>>,
    pub(crate) post: crate::post::Post,
    primary: Output,
    /// The output of a frame that has begun and not ended.
    open_frame: Option<Output>,
    /// Whether the list has draws on that output.
    output_drawn: bool,
    atlas: Atlas,
    /// Room on pages that pending draws may still sample.
    freed_regions: Vec<AtlasRegion>,
    readbacks: HandleMap<Readback, ReadbackInfo>,
    /// The last answer of `accesses`, kept for its memory.
    accesses: Vec<ImageAccess>,
    clock: Clock,
}

impl Renderer {
    /// A renderer without outputs. It can draw on surfaces at once; frames need a window, an offscreen
    /// picture or a host's image to be added.
    pub fn new(device: &Device, options: RendererOptions) -> Result<Self> {
        let RendererOptions { frames_in_flight, page_size, texture_table, cache_dir, compile_threads } =
            options;
        ensure!(
            (1..=8).contains(&frames_in_flight),
            "frames in flight must be 1 to 8, not {frames_in_flight}"
        );
        Error::check_size("a texture page", UVec2::splat(page_size), device.max_target_side())?;
        let mut renderer = Self {
            queue: (!device.is_adopted()).then(|| Queue::new(device, frames_in_flight)).transpose()?,
            outputs: HandleMap::default(),
            gpu: Gpu::new(
                device,
                texture_table,
                Pipelines::new(device, cache_dir.as_deref(), compile_threads)?,
            )?,
            #[cfg(feature = "compiler")]
            shader_cache: cache_dir.map(crate::shader::Cache::new),
            assets: Assets::default(),
            list: DrawList::new(),
            side_list: None,
            post: Default::default(),
            primary: Output::default(),
            open_frame: None,
            output_drawn: false,
            atlas: Atlas::new(page_size),
            freed_regions: Vec::new(),
            readbacks: HandleMap::default(),
            accesses: Vec::new(),
            clock: Clock::default(),
        };
        renderer.assets.fonts.pages_mut().limit_side(page_size);
        renderer.outdate_forks();
        renderer.add_built_in_textures()?;
        renderer.add_stock_shaders()?;
        Ok(renderer)
    }

    /// A renderer on the best device for a window of this size in physical pixels, with all defaults.
    pub fn windowed(window: Arc<dyn Window>, size: impl Into<UVec2>) -> Result<Self> {
        let device = Device::for_window(window.clone(), DeviceOptions::default())?;
        let mut renderer = Self::new(&device, RendererOptions::default())?;
        renderer.add_window(window, size, OutputOptions::default())?;
        Ok(renderer)
    }

    /// A renderer on the best device whose frames go to a picture that [`Renderer::read_output`] returns.
    pub fn offscreen(size: impl Into<UVec2>) -> Result<Self> {
        let mut renderer = Self::new(&Device::new(DeviceOptions::default())?, RendererOptions::default())?;
        renderer.add_offscreen(size, OutputOptions::default())?;
        Ok(renderer)
    }

    /// The device that it draws with.
    pub fn device(&self) -> &Device {
        &self.gpu.resources.device
    }

    /// A canvas on a surface. This needs no frame: the draws go with the next submission of any kind.
    pub fn canvas_on(&mut self, surface: Surface) -> Canvas<'_> {
        self.finish_canvas();
        Canvas::new(&mut self.list, &self.assets, self.gpu.mapped_instances(), surface, self.clock.read())
    }

    /// Sends what has been drawn to the GPU, and reports the first bad draw in it.
    pub fn submit(&mut self) -> Result<()> {
        self.flush(false)?;
        self.take_draw_error()
    }

    /// Waits until the next submission will not have to. Beginning a frame does this.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.queue.as_mut().map_or(Ok(()), |queue| queue.wait_for_slot(&mut self.gpu))
    }

    /// Submits, and waits until the GPU has done it all.
    pub fn wait_until_idle(&mut self) -> Result<()> {
        if self.finish_canvas() != TransferOrder::After(0) || !self.gpu.resources.pending.is_empty() {
            self.flush(false)?;
        }
        self.queue.as_mut().ok_or_else(host_never_waits)?.wait_for_all(&mut self.gpu)?;
        self.relist_textures();
        self.take_draw_error()
    }

    /// The draw calls and bytes of the last submission or recording.
    pub fn stats(&self) -> Stats {
        self.gpu.stats
    }

    /// GPU times from the last submission or recording that has finished: the whole, then each
    /// [timed pass](Canvas::timed). Asking never waits.
    pub fn timings(&self) -> &[Timing] {
        &self.gpu.timings
    }

    /// What it holds on the device.
    pub fn memory(&self) -> MemoryReport {
        self.gpu.report()
    }

    /// The clock and mouse that new canvases start with.
    pub fn inputs(&self) -> Inputs {
        self.clock.read().0
    }

    /// Sets the clock and mouse. Until this is called, each frame begins at the real time since the first.
    pub fn set_inputs(&mut self, inputs: Inputs) {
        self.clock.set(inputs);
    }

    /// Sets the time alone. Unlike [`Inputs::time`], which after a day and a half is coarser than a frame, this keeps
    /// stock effects smooth for months. Like [`Renderer::set_inputs`], it stops the renderer's own clock.
    pub fn set_time(&mut self, seconds: f64) {
        self.clock.set_time(seconds);
    }

    /// Sets `iMouse`, and leaves the clock running.
    pub fn set_mouse(&mut self, mouse: glam::Vec4) {
        self.clock.set_mouse(mouse);
    }

    /// Ends the last canvas, and gives the place in the list for a transfer that follows its draws.
    pub(crate) fn finish_canvas(&mut self) -> TransferOrder {
        if !self.list.finish() {
            self.gpu.drop_draws();
        }
        self.upload_glyphs();
        TransferOrder::After(self.list.commands().commands.len())
    }

    fn take_draw_error(&mut self) -> Result<()> {
        self.list.take_error()
    }

    /// Submits the list, and says whether a window's image was drawn. With `last`, that image is then ready to present.
    fn flush(&mut self, last: bool) -> Result<bool> {
        self.settle();
        self.queue.as_ref().ok_or_else(host_never_waits)?;
        let result = self.submit_list(last);
        self.start_next_list(result.is_ok());
        result
    }

    fn submit_list(&mut self, last: bool) -> Result<bool> {
        let Self { queue, gpu, list, outputs, .. } = self;
        let queue = queue.as_mut().ok_or_else(host_never_waits)?;
        let output = self.open_frame.filter(|_| self.output_drawn).and_then(|output| outputs.get_mut(output));
        if let Some(OutputInfo { swapchain: Some(swapchain), target, visible: visible @ true, .. }) = output {
            let texture = self.assets.sprite(target.sprite())?.texture;
            // A frame that misses part of its draws is not shown at all.
            *visible = false;
            if let Some(semaphores) = swapchain.acquire(gpu, texture, last)? {
                let result = queue.submit(gpu, list.commands_mut(), Destination::Image(texture), semaphores);
                gpu.resources.texture_mut(texture).detach();
                swapchain.submitted(result?);
                *visible = true;
                return Ok(true);
            }
        }
        queue.submit(gpu, list.commands_mut(), Destination::Nowhere, Semaphores::default()).map(|_| false)
    }

    fn start_next_list(&mut self, recorded: bool) {
        if recorded {
            self.list.recorded_as(self.gpu.next_recording() - 1);
        } else {
            self.gpu.drop_list(self.list.commands());
        }
        self.list.reset();
        self.output_drawn = false;
        self.settle();
        self.release_freed_regions();
        self.evict_glyphs();
        self.tidy_post();
        self.relist_textures();
    }

    /// Keeps a long run of loading from piling up in memory.
    fn submit_large_uploads(&mut self) -> Result<()> {
        if self.queue.is_some() && self.gpu.resources.pending.staged_bytes() > UPLOAD_BYTES {
            self.flush(false)?;
        }
        Ok(())
    }

    /// Notes that pending draws may name something which is gone.
    pub(crate) fn outdate_forks(&mut self) {
        // No two renderers share an epoch, so each also refuses the lists that were forked on another.
        static EPOCHS: AtomicU64 = AtomicU64::new(1);
        self.assets.epoch = EPOCHS.fetch_add(1, Ordering::Relaxed);
    }
}

fn host_never_waits() -> Error {
    Error::Invalid("on a host's device ashfx never submits or waits; use `record`".into())
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("device", self.device()).finish_non_exhaustive()
    }
}
