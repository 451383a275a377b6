//! The front door: [`Renderer`] and [`Frame`].
//!
//! A renderer is three parts: `Core` has the assets and the GPU, `Post` post-processes, and [`Outputs`] knows where
//! frames go. Its public methods stand here by topic, carry the documentation, and hand the work to those parts.
//! It does itself only what involves more than one of them, such as a submission.

#![deny(unsafe_code)]

mod fonts;
mod frame;
#[expect(unsafe_code, reason = "a host makes promises that cannot be checked")]
mod host;
mod layers;
mod output;
mod output_set;
mod post;
#[cfg(feature = "compiler")]
mod reload;
mod shaders;
mod sprites;

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

pub use frame::{Frame, Presented};
pub use host::{HostImage, HostOutput, HostPass};
pub use output::{Output, OutputOptions};
#[cfg(feature = "compiler")]
pub use reload::{HotReload, Reload, Reloaded};

use self::output_set::Outputs;
use crate::Result;
use crate::assets::Surface;
use crate::canvas::Canvas;
use crate::core::{Core, RendererOptions};
use crate::gpu::{Device, DeviceOptions, MemoryReport, Stats, Timing, Window};
use crate::post::Post;
use crate::types::Inputs;

/// Owns sprites, surfaces, shaders and outputs, and turns what is drawn into Vulkan commands.
///
/// It is `Send` and `Sync`. Its handles are small `Copy` values that mean nothing to another renderer.
pub struct Renderer {
    /// First, so that it waits for the GPU before the outputs' swapchains are dropped.
    core: Core,
    post: Post,
    outputs: Outputs,
}

/// # Starting, drawing and submitting
impl Renderer {
    /// A renderer without outputs. It can draw on surfaces at once; frames need a window, an offscreen
    /// picture or a host's image to be added.
    pub fn new(device: &Device, options: RendererOptions) -> Result<Self> {
        Ok(Self { core: Core::new(device, options)?, post: Post::default(), outputs: Outputs::default() })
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
        self.core.device()
    }

    /// Begins a frame for the first output.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        self.begin_frame_on(self.output())
    }

    /// Begins a frame for an output. On its own device, this waits for a frame in flight if need be.
    pub fn begin_frame_on(&mut self, output: Output) -> Result<Frame<'_>> {
        Frame::begin(self, output)
    }

    /// A canvas on a surface. This needs no frame: the draws go with the next submission of any kind.
    pub fn canvas_on(&mut self, surface: Surface) -> Canvas<'_> {
        self.core.canvas_on(surface)
    }

    /// Sends what has been drawn to the GPU, and reports the first bad draw in it.
    pub fn submit(&mut self) -> Result<()> {
        self.flush(false)?;
        self.core.take_draw_error()
    }

    /// Waits until the next submission will not have to. Beginning a frame does this.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.core.wait_for_slot()
    }

    /// Submits, and waits until the GPU has done it all.
    pub fn wait_until_idle(&mut self) -> Result<()> {
        if self.core.has_pending_work() {
            self.flush(false)?;
        }
        self.core.wait_for_all()?;
        self.core.take_draw_error()
    }

    /// The draw calls and bytes of the last submission or recording.
    pub fn stats(&self) -> Stats {
        self.core.gpu().stats
    }

    /// GPU times from the last submission or recording that has finished: the whole, then each
    /// [timed pass](Canvas::timed). Asking never waits.
    pub fn timings(&self) -> &[Timing] {
        &self.core.gpu().timings
    }

    /// What it holds on the device.
    pub fn memory(&self) -> MemoryReport {
        self.core.gpu().report()
    }

    /// The clock and mouse that new canvases start with.
    pub fn inputs(&self) -> Inputs {
        self.core.clock().inputs()
    }

    /// Sets the clock and mouse. Until this is called, each frame begins at the real time since the first.
    pub fn set_inputs(&mut self, inputs: Inputs) {
        self.core.clock_mut().set(inputs);
    }

    /// Sets the time alone. Unlike [`Inputs::time`], which after a day and a half is coarser than a frame, this keeps
    /// stock effects smooth for months. Like [`Renderer::set_inputs`], it stops the renderer's own clock.
    pub fn set_time(&mut self, seconds: f64) {
        self.core.clock_mut().set_time(seconds);
    }

    /// Sets `iMouse`, and leaves the clock running.
    pub fn set_mouse(&mut self, mouse: glam::Vec4) {
        self.core.clock_mut().set_mouse(mouse);
    }

    /// Submits the list, and says whether a window's image was drawn. With `last`, that image is then ready to present.
    fn flush(&mut self, last: bool) -> Result<bool> {
        self.post.roll_back_lost(&mut self.core);
        self.core.check_own_device()?;
        let result = self.outputs.submit(&mut self.core, last);
        self.start_next_list(result.is_ok());
        result
    }

    /// Follows every submission or recording, and every failed attempt at one.
    fn start_next_list(&mut self, recorded: bool) {
        self.core.start_next_list(recorded);
        self.outputs.forget_draws();
        self.post.end_submission(&mut self.core);
    }

    /// The core, for a call that uploads. Earlier uploads are submitted first if they are large, so that a long
    /// run of loading does not pile up in memory.
    fn core_for_upload(&mut self) -> Result<&mut Core> {
        if self.core.has_large_uploads() {
            self.flush(false)?;
        }
        Ok(&mut self.core)
    }

    /// Makes something of each item. If one fails, those before it are freed again.
    fn make_all<T, H>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Result<H>,
        free: fn(&mut Self, H) -> Result<()>,
    ) -> Result<Vec<H>> {
        let mut made = Vec::new();
        match items.into_iter().try_for_each(|item| make(self, item).map(|handle| made.push(handle))) {
            Ok(()) => Ok(made),
            Err(error) => made.into_iter().try_for_each(|handle| free(self, handle)).and(Err(error)),
        }
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("device", self.device()).finish_non_exhaustive()
    }
}
