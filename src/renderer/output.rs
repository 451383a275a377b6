//! The renderer's methods for where frames go: a window, an offscreen picture or a host's image.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use glam::{UVec2, Vec2};

use super::output_set::OutputKind;
use super::{HostOutput, Renderer};
use crate::assets::Surface;
use crate::core::SurfaceOptions;
use crate::error::ensure;
use crate::gpu::{PresentMode, Swapchain, Window};
use crate::types::{Filter, PixelRect, Pixels, Scaling, handles, with_defaults};
use crate::{Error, Result};

handles! {
    /// A window, an offscreen picture or a host's image that a renderer draws frames for.
    pub struct Output;
}

with_defaults! {
    /// How an output shows its application surface.
    #[derive(Clone, Debug)]
    pub struct OutputOptions {
        /// The application surface's size, which [`Renderer::resize_surface`] can change later. With
        /// `None` it follows the output's until then.
        pub application_size: Option<UVec2> = None,
        /// The application surface's format and sample count.
        pub application: SurfaceOptions = SurfaceOptions::default(),
        /// How it fills the output.
        pub scaling: Scaling = Scaling::default(),
        /// How it is filtered when it is scaled, unless by [`Scaling::Integer`].
        pub filter: Filter = Filter::Linear,
        /// Windows only: how frames wait for the display.
        pub present_mode: PresentMode = PresentMode::default(),
        /// Windows only: how long to wait for an image before the frame is skipped.
        pub acquire_timeout: Duration = Duration::from_millis(250),
    }
}

/// # Outputs
impl Renderer {
    /// Adds a window of this size in physical pixels. Pass on its size changes with [`Renderer::resize_output`].
    pub fn add_window(
        &mut self,
        window: Arc<dyn Window>,
        size: impl Into<UVec2>,
        options: OutputOptions,
    ) -> Result<Output> {
        let size = size.into();
        let swapchain =
            Swapchain::new(self.device(), window, size, options.present_mode, options.acquire_timeout)?;
        let size = size.clamp(UVec2::ONE, UVec2::splat(self.device().max_target_side()));
        let target = HostOutput::new(swapchain.format(), size).stand_in(&mut self.core);
        self.outputs.add(&mut self.core, OutputKind::Window(swapchain), target, options)
    }

    /// Adds an offscreen picture, which [`Renderer::read_output`] returns.
    pub fn add_offscreen(&mut self, size: impl Into<UVec2>, options: OutputOptions) -> Result<Output> {
        let target = self.create_surface_with(size, SurfaceOptions::named("output").data())?;
        self.outputs.add(&mut self.core, OutputKind::Offscreen, target, options)
    }

    /// Adds an output whose image a host supplies with each [`Frame::record_to`](super::Frame::record_to).
    pub fn add_host_output(&mut self, host: HostOutput, options: OutputOptions) -> Result<Output> {
        ensure!(
            self.core.is_guest(),
            "a host's output needs a renderer on the host's device; see `Device::adopt`"
        );
        Error::check_size("an output", host.size, self.device().max_target_side())?;
        self.device().check_attachments(host.format, host.pass)?;
        let target = host.stand_in(&mut self.core);
        self.outputs.add(&mut self.core, OutputKind::Host(host), target, options)
    }

    /// Removes an output and its application surface, and lets go of its window.
    pub fn remove_output(&mut self, output: Output) -> Result<()> {
        self.outputs.remove(&mut self.core, output)
    }

    /// The output that [`Renderer::begin_frame`] draws for: the first that was added.
    pub fn output(&self) -> Output {
        self.outputs.primary()
    }

    /// [`Renderer::resize_output`] for the first output.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<()> {
        self.resize_output(self.output(), size)
    }

    /// Tells an output its new size in physical pixels. A window's may be zero, and then frames are skipped.
    pub fn resize_output(&mut self, output: Output, size: impl Into<UVec2>) -> Result<()> {
        self.outputs.get_mut(output)?.resize(&mut self.core, size.into())
    }

    /// Changes how an output shows its application surface.
    pub fn set_scaling(&mut self, output: Output, scaling: Scaling, filter: Filter) -> Result<()> {
        let options = &mut self.outputs.get_mut(output)?.options;
        (options.scaling, options.filter) = (scaling, filter);
        Ok(())
    }

    /// Changes how a window's frames wait for the display.
    pub fn set_present_mode(&mut self, output: Output, mode: PresentMode) -> Result<()> {
        if let OutputKind::Window(swapchain) = &mut self.outputs.get_mut(output)?.kind {
            swapchain.set_mode(mode);
        }
        Ok(())
    }

    /// The mode that a window's frames really have, as of the last that began. Other outputs have none.
    pub fn present_mode(&self, output: Output) -> Result<Option<PresentMode>> {
        Ok(self.outputs.get(output)?.swapchain().map(Swapchain::mode))
    }

    /// An output's application surface: an ordinary surface, but that it cannot be freed.
    pub fn application_surface(&self, output: Output) -> Result<Surface> {
        Ok(self.outputs.get(output)?.application)
    }

    /// An output's size in physical pixels, as of the last frame that began.
    pub fn output_size(&self, output: Output) -> Result<UVec2> {
        self.size_of(self.outputs.get(output)?.target)
    }

    /// An output's pixel format.
    pub fn output_format(&self, output: Output) -> Result<vk::Format> {
        Ok(self.shared_image(self.outputs.get(output)?.target)?.format)
    }

    /// Where the application surface shows in its output: `application_get_position`.
    #[doc(alias = "application_get_position")]
    pub fn application_rect(&self, output: Output) -> Result<PixelRect> {
        let info = self.outputs.get(output)?;
        Ok(info.options.scaling.place(self.size_of(info.application)?, self.size_of(info.target)?))
    }

    /// The point of the application surface that shows at a point of its output, in physical pixels.
    pub fn window_to_game(&self, output: Output, point: impl Into<Vec2>) -> Result<Vec2> {
        let (rect, size) = (self.application_rect(output)?, self.size_of(self.application_surface(output)?)?);
        Ok((point.into() - rect.position.as_vec2()) * size.as_vec2() / rect.size.as_vec2())
    }

    /// The inverse of [`Renderer::window_to_game`], for a GUI that points at things in the game.
    pub fn game_to_window(&self, output: Output, point: impl Into<Vec2>) -> Result<Vec2> {
        let (rect, size) = (self.application_rect(output)?, self.size_of(self.application_surface(output)?)?);
        Ok(point.into() * rect.size.as_vec2() / size.as_vec2() + rect.position.as_vec2())
    }

    /// Waits for an offscreen output's last frame. Like a window, it is opaque.
    pub fn read_output(&mut self, output: Output) -> Result<Pixels> {
        let info = self.outputs.get(output)?;
        ensure!(
            matches!(info.kind, OutputKind::Offscreen),
            "only an offscreen output can be read; read the application surface instead"
        );
        let mut pixels = self.read_pixels(info.target)?;
        pixels.bytes.chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
        Ok(pixels)
    }
}
