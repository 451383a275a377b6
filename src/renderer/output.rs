//! Where frames go: a window, an offscreen picture or a host's image.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use glam::{UVec2, Vec2};

use super::{Encoding, HostOutput, Renderer, Scaling, SurfaceOptions};
use crate::assets::{Placement, SpriteInfo, Surface, SurfaceInfo};
use crate::error::ensure;
use crate::gpu::{PresentMode, Swapchain, Texture, Window, holds_linear_light, nearest_format};
use crate::types::{Filter, PixelRect, Pixels, handles};
use crate::{Error, Result};

handles! {
    /// A window, an offscreen picture or a host's image that a renderer draws frames for.
    pub struct Output;
}

/// How an output shows its application surface.
#[derive(Clone, Debug)]
pub struct OutputOptions {
    /// The application surface's size, which [`Renderer::resize_surface`] can change later. With
    /// `None` it follows the output's until then.
    pub application_size: Option<UVec2>,
    /// The application surface's format and sample count.
    pub application: SurfaceOptions,
    /// How it fills the output.
    pub scaling: Scaling,
    /// How it is filtered when it is scaled, unless by [`Scaling::Integer`].
    pub filter: Filter,
    /// Windows only: how frames wait for the display.
    pub present_mode: PresentMode,
    /// Windows only: how long to wait for an image before the frame is skipped.
    pub acquire_timeout: Duration,
}

impl Default for OutputOptions {
    fn default() -> Self {
        Self {
            application_size: None,
            application: SurfaceOptions::default(),
            scaling: Scaling::default(),
            filter: Filter::Linear,
            present_mode: PresentMode::default(),
            acquire_timeout: Duration::from_millis(250),
        }
    }
}

pub(super) struct OutputInfo {
    pub swapchain: Option<Swapchain>,
    pub host: Option<HostOutput>,
    /// An offscreen output's own surface; otherwise it stands for whichever image comes.
    pub target: Surface,
    pub application: Surface,
    /// Takes the picture and the GUI ahead of a last copy, where the target refuses blending.
    pub intermediate: Option<Surface>,
    pub options: OutputOptions,
    /// Whether the current frame can be shown.
    pub visible: bool,
    /// Whether a frame has begun for it since the clock last moved.
    pub had_turn: bool,
}

impl OutputInfo {
    pub fn owns(&self, surface: Surface) -> bool {
        [Some(self.target), Some(self.application), self.intermediate].contains(&Some(surface))
    }

    pub fn is_offscreen(&self) -> bool {
        self.swapchain.is_none() && self.host.is_none()
    }
}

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
        let target = self.add_stand_in(&HostOutput::new(swapchain.format(), size));
        self.add_output(Some(swapchain), None, target, options)
    }

    /// Adds an offscreen picture, which [`Renderer::read_output`] returns.
    pub fn add_offscreen(&mut self, size: impl Into<UVec2>, options: OutputOptions) -> Result<Output> {
        let target = self.create_surface_with(size, SurfaceOptions::named("output").data())?;
        self.add_output(None, None, target, options)
    }

    /// Adds an output whose image a host supplies with each [`Frame::record_to`](super::Frame::record_to).
    pub fn add_host_output(&mut self, host: HostOutput, options: OutputOptions) -> Result<Output> {
        ensure!(
            self.queue.is_none(),
            "a host's output needs a renderer on the host's device; see `Device::adopt`"
        );
        Error::check_size("an output", host.size, self.device().max_target_side())?;
        self.device().check_attachments(host.format, host.open_pass())?;
        let target = self.add_stand_in(&host);
        self.add_output(None, Some(host), target, options)
    }

    fn add_output(
        &mut self,
        swapchain: Option<Swapchain>,
        host: Option<HostOutput>,
        target: Surface,
        options: OutputOptions,
    ) -> Result<Output> {
        let size = options.application_size.unwrap_or(self.assets.sprites[target.sprite()].size);
        let name = options.application.name.clone().or(Some("application surface".into()));
        let application =
            self.create_surface_with(size, SurfaceOptions { name, ..options.application.clone() });
        let application = application.inspect_err(|_| self.remove_sprite(target.sprite()))?;
        let (intermediate, visible, had_turn) = (None, true, false);
        let info =
            OutputInfo { swapchain, host, target, application, intermediate, options, visible, had_turn };
        let output = self.outputs.insert(info);
        if !self.outputs.contains_key(self.primary) {
            self.primary = output;
        }
        // Now rather than with the first frame, so that `prepare` knows of every surface.
        self.fit_surfaces(output).or_else(|error| self.remove_output(output).and(Err(error)))?;
        Ok(output)
    }

    /// A surface for images that ashfx does not own.
    fn add_stand_in(&mut self, like: &HostOutput) -> Surface {
        let mut texture = Texture::foreign(self.device(), "output", like.format, like.size);
        texture.linear = like.encoding != Encoding::Gamma && holds_linear_light(like.format);
        texture.refuses_blending = texture.linear && like.encoding != Encoding::BlendInLinearLight;
        texture.open_pass = like.open_pass();
        let (texture, flags) = self.gpu.resources.add_foreign(texture);
        Surface(self.assets.sprites.insert(SpriteInfo {
            placement: Placement::Host,
            surface: Some(SurfaceInfo {
                samples: like.pass.map_or(1, |pass| pass.samples.as_raw()),
                ..SurfaceInfo::PLAIN
            }),
            ..SpriteInfo::whole("output", texture, flags, like.size, nearest_format(like.format))
        }))
    }

    /// Gives an output a new stand-in, which also drops any pending draws on the old one.
    pub(super) fn renew_stand_in(&mut self, output: Output, like: &HostOutput) {
        let new = self.add_stand_in(like);
        let old = std::mem::replace(&mut self.outputs[output].target, new);
        self.remove_sprite(old.sprite());
    }

    /// Removes an output and its application surface, and lets go of its window.
    pub fn remove_output(&mut self, output: Output) -> Result<()> {
        let info = self.outputs.remove(output).ok_or(Error::Stale("output"))?;
        for surface in [Some(info.target), Some(info.application), info.intermediate].into_iter().flatten() {
            self.remove_sprite(surface.sprite());
        }
        if self.primary == output {
            self.primary = self.outputs.keys().next().unwrap_or_default();
        }
        Ok(())
    }

    /// The output that [`Renderer::begin_frame`] draws for: the first that was added.
    pub fn output(&self) -> Output {
        self.primary
    }

    pub(super) fn output_info(&mut self, output: Output) -> Result<&mut OutputInfo> {
        self.checked_output(output)?;
        Ok(&mut self.outputs[output])
    }

    fn checked_output(&self, output: Output) -> Result<&OutputInfo> {
        ensure!(
            output != Output::default(),
            "this renderer has no output; call `add_window`, `add_offscreen` or `add_host_output`"
        );
        self.outputs.get(output).ok_or(Error::Stale("output"))
    }

    /// [`Renderer::resize_output`] for the first output.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<()> {
        self.resize_output(self.primary, size)
    }

    /// Tells an output its new size in physical pixels. A window's may be zero, and then frames are skipped.
    pub fn resize_output(&mut self, output: Output, size: impl Into<UVec2>) -> Result<()> {
        let (size, limit) = (size.into(), self.device().max_target_side());
        let info = self.output_info(output)?;
        if let Some(swapchain) = &mut info.swapchain {
            swapchain.resize(size);
            return Ok(());
        }
        Error::check_size("an output", size, limit)?;
        if let Some(host) = &mut info.host {
            host.size = size;
            return Ok(());
        }
        let target = info.target;
        self.reallocate_surface(target, size)
    }

    /// Changes how an output shows its application surface.
    pub fn set_scaling(&mut self, output: Output, scaling: Scaling, filter: Filter) -> Result<()> {
        let options = &mut self.output_info(output)?.options;
        (options.scaling, options.filter) = (scaling, filter);
        Ok(())
    }

    /// Changes how a window's frames wait for the display.
    pub fn set_present_mode(&mut self, output: Output, mode: PresentMode) -> Result<()> {
        self.output_info(output)?.swapchain.iter_mut().for_each(|swapchain| swapchain.set_mode(mode));
        Ok(())
    }

    /// The mode that a window's frames really have, as of the last that began. Other outputs have none.
    pub fn present_mode(&self, output: Output) -> Result<Option<PresentMode>> {
        Ok(self.checked_output(output)?.swapchain.as_ref().map(Swapchain::mode))
    }

    /// An output's application surface: an ordinary surface, but that it cannot be freed.
    pub fn application_surface(&self, output: Output) -> Result<Surface> {
        Ok(self.checked_output(output)?.application)
    }

    /// An output's size in physical pixels, as of the last frame that began.
    pub fn output_size(&self, output: Output) -> Result<UVec2> {
        self.size_of(self.checked_output(output)?.target)
    }

    /// An output's pixel format.
    pub fn output_format(&self, output: Output) -> Result<vk::Format> {
        Ok(self.shared_image(self.checked_output(output)?.target)?.format)
    }

    /// Where the application surface shows in its output: `application_get_position`.
    pub fn application_rect(&self, output: Output) -> Result<PixelRect> {
        let info = self.checked_output(output)?;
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
        let info = self.checked_output(output)?;
        ensure!(
            info.is_offscreen(),
            "only an offscreen output can be read; read the application surface instead"
        );
        let mut pixels = self.read_pixels(info.target)?;
        pixels.bytes.chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
        Ok(pixels)
    }

    /// Brings an output's surfaces up to date with its window or host, at the start of a frame.
    pub(super) fn refresh_output(&mut self, output: Output) -> Result<()> {
        let info = self.output_info(output)?;
        let wanted = match &mut info.swapchain {
            Some(swapchain) => swapchain.refresh()?.map(|size| HostOutput::new(swapchain.format(), size)),
            None => info.host,
        };
        info.visible = wanted.is_some() || info.is_offscreen();
        if let Some(like) = wanted
            && (like.size, like.format) != (self.output_size(output)?, self.output_format(output)?)
        {
            self.renew_stand_in(output, &like);
        }
        self.fit_surfaces(output)
    }

    /// If this is an application surface, it stops following its output's size.
    pub(super) fn fix_application_size(&mut self, surface: Surface, size: UVec2) {
        for info in self.outputs.values_mut().filter(|info| info.application == surface) {
            info.options.application_size = Some(size);
        }
    }

    fn fit_surfaces(&mut self, output: Output) -> Result<()> {
        let (size, info) = (self.output_size(output)?, &self.outputs[output]);
        let (application, intermediate, target) = (info.application, info.intermediate, info.target);
        if info.options.application_size.is_none() {
            self.reallocate_surface(application, size)?;
        }
        let SpriteInfo { texture, format, .. } = self.assets.sprites[target.sprite()];
        if let Some(intermediate) = intermediate {
            self.reallocate_surface(intermediate, size)?;
        } else if self.gpu.resources.texture(texture).refuses_blending {
            self.outputs[output].intermediate =
                Some(self.create_surface_with(size, SurfaceOptions::named("GUI").data().format(format))?);
        }
        Ok(())
    }
}
