//! The renderer's methods for starting, drawing, submitting and the clock.

use std::sync::Arc;

use glam::UVec2;

use super::{Frame, Output, OutputOptions, Outputs, Renderer};
use crate::Result;
use crate::assets::Surface;
use crate::canvas::Canvas;
use crate::core::{Core, RendererOptions};
use crate::gpu::{Device, DeviceOptions, MemoryReport, Stats, Timing, Window};
use crate::post::Post;
use crate::types::Inputs;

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
        self.core.gpu_mut().wait_for_slot()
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
        self.core.gpu().stats()
    }

    /// GPU times from the last submission or recording that has finished: the whole, then each
    /// [timed pass](Canvas::timed). Asking never waits.
    pub fn timings(&self) -> &[Timing] {
        self.core.gpu().timings()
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
}
