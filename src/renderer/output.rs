//! Where frames go: windows, offscreen pictures and hosts' images, with their surfaces and which has a frame open.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use glam::{UVec2, Vec2};

use super::Renderer;
use crate::assets::{SpriteInfo, Surface};
use crate::core::{Core, HostOutput, SurfaceOptions};
use crate::error::ensure;
use crate::gpu::{Attachments, PresentMode, Swapchain, Window};
use crate::types::{ColourMask, Filter, HandleMap, PixelRect, Pixels, Scaling, handles, with_defaults};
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
        let target = self.core.add_stand_in(HostOutput::new(swapchain.format(), size), None);
        self.add_output(OutputKind::Window(Box::new(swapchain)), target, options)
    }

    /// Adds an offscreen picture, which [`Renderer::read_output`] returns.
    pub fn add_offscreen(&mut self, size: impl Into<UVec2>, options: OutputOptions) -> Result<Output> {
        let target = self.create_surface_with(size, SurfaceOptions::named("output").data())?;
        self.add_output(OutputKind::Offscreen, target, options)
    }

    /// Adds an output whose image a host supplies with each [`Frame::record_to`](super::Frame::record_to).
    pub fn add_host_output(&mut self, host: HostOutput, options: OutputOptions) -> Result<Output> {
        let is_guest = self.core.is_guest();
        ensure!(is_guest, "a host's output needs a renderer on the host's device; see `Device::adopt`");
        Error::check_size("an output", host.size, self.device().max_target_side())?;
        self.device().check_output(host.format, host.pass)?;
        let pass = host.pass.map(|pass| Attachments::of_host(host.format, pass));
        let target = self.core.add_stand_in(host, pass);
        self.add_output(OutputKind::Host(host, pass), target, options)
    }

    fn add_output(&mut self, kind: OutputKind, target: Surface, options: OutputOptions) -> Result<Output> {
        let Self { core, outputs, .. } = self;
        let size = options.application_size.unwrap_or(core.assets().sprites[target.sprite()].size);
        let name = options.application.name.clone().or(Some("application surface".into()));
        let application =
            core.create_spare_surface(size, &SurfaceOptions { name, ..options.application.clone() });
        let application = application.inspect_err(|_| core.release_sprite(target))?;
        let (intermediate, visible, had_turn) = (None, true, false);
        let mut info = OutputInfo { kind, target, application, intermediate, options, visible, had_turn };
        // Now rather than with the first frame, so that `prepare` knows of every surface.
        info.fit_surfaces(core).inspect_err(|_| info.release(core))?;
        core.guess_stock_uses();
        let output = outputs.all.insert(info);
        if !outputs.all.contains_key(outputs.primary) {
            outputs.primary = output;
        }
        Ok(output)
    }

    /// Removes an output and its application surface, and lets go of its window.
    pub fn remove_output(&mut self, output: Output) -> Result<()> {
        self.outputs.all.remove(output).ok_or(Error::Stale("output"))?.release(&mut self.core);
        if self.outputs.primary == output {
            self.outputs.primary = self.outputs.all.keys().next().unwrap_or_default();
        }
        Ok(())
    }

    /// The output that [`Renderer::begin_frame`] draws for: the first that was added.
    pub fn output(&self) -> Output {
        self.outputs.primary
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
        let offscreen = matches!(info.kind, OutputKind::Offscreen);
        ensure!(offscreen, "only an offscreen output can be read; read the application surface instead");
        let mut pixels = self.read_pixels(info.target)?;
        pixels.bytes.chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
        Ok(pixels)
    }
}

pub(super) enum OutputKind {
    Window(Box<Swapchain>),
    Offscreen,
    /// With the pass of the host's that it is drawn in, if any.
    Host(HostOutput, Option<Attachments>),
}

pub(super) struct OutputInfo {
    pub kind: OutputKind,
    /// An offscreen output's own surface; otherwise a stand-in for whichever image the window or host supplies.
    pub target: Surface,
    pub application: Surface,
    /// Where the target holds linear light, the picture and the GUI are drawn on this, and then copied.
    pub intermediate: Option<Surface>,
    pub options: OutputOptions,
    /// Whether the current frame can be shown.
    pub visible: bool,
    /// Whether a frame has begun for it since the clock last moved.
    had_turn: bool,
}

impl OutputInfo {
    pub fn swapchain(&self) -> Option<&Swapchain> {
        if let OutputKind::Window(swapchain) = &self.kind { Some(swapchain) } else { None }
    }

    fn surfaces(&self) -> impl Iterator<Item = Surface> + use<> {
        [self.target, self.application].into_iter().chain(self.intermediate)
    }

    fn release(&self, core: &mut Core) {
        self.surfaces().for_each(|surface| core.release_sprite(surface));
        self.host_pass().inspect(|pass| core.release_host_pass(pass));
    }

    fn host_pass(&self) -> Option<Attachments> {
        if let OutputKind::Host(_, pass) = self.kind { pass } else { None }
    }

    /// A window's or host's surfaces follow when the next frame begins.
    pub fn resize(&mut self, core: &mut Core, size: UVec2) -> Result<()> {
        let fits = || Error::check_size("an output", size, core.device().max_target_side());
        match &mut self.kind {
            OutputKind::Window(swapchain) => swapchain.resize(size),
            OutputKind::Host(host, _) => host.size = fits().map(|()| size)?,
            OutputKind::Offscreen => fits().and_then(|()| core.resize_surface(self.target, size))?,
        }
        Ok(())
    }

    /// Brings the surfaces up to date with the window or host.
    fn refresh(&mut self, core: &mut Core) -> Result<()> {
        let wanted = match &mut self.kind {
            OutputKind::Window(swapchain) => {
                swapchain.refresh()?.map(|size| HostOutput::new(swapchain.format(), size))
            }
            OutputKind::Host(host, _) => Some(*host),
            OutputKind::Offscreen => return self.fit_surfaces(core),
        };
        self.visible = wanted.is_some();
        let current = core.shared_image(self.target.sprite())?;
        let differs = |wanted: &HostOutput| (wanted.size, wanted.format) != (current.size, current.format);
        if let Some(wanted) = wanted.filter(differs) {
            self.renew_stand_in(core, wanted);
        }
        self.fit_surfaces(core)
    }

    /// Any pending draws on the old stand-in are dropped, since no image will be attached to it.
    fn renew_stand_in(&mut self, core: &mut Core, like: HostOutput) {
        let new = core.add_stand_in(like, self.host_pass());
        let old = std::mem::replace(&mut self.target, new);
        core.release_sprite(old);
    }

    fn fit_surfaces(&mut self, core: &mut Core) -> Result<()> {
        let SpriteInfo { size, texture, format, .. } = *core.assets().sprite(self.target.sprite())?;
        if self.options.application_size.is_none() {
            core.resize_surface(self.application, size)?;
        }
        if let Some(intermediate) = self.intermediate {
            core.resize_surface(intermediate, size)?;
        } else if core.gpu().texture(texture).imitates_gamma {
            self.intermediate =
                Some(core.create_spare_surface(size, &SurfaceOptions::named("GUI").data().format(format))?);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Outputs {
    all: HandleMap<Output, OutputInfo>,
    primary: Output,
    /// The output of a frame that has begun and not ended.
    pub open: Option<Output>,
    /// Whether the list has draws on that output.
    pub has_draws: bool,
}

impl Outputs {
    pub fn get(&self, output: Output) -> Result<&OutputInfo> {
        ensure!(
            output != Output::default(),
            "this renderer has no output; call `add_window`, `add_offscreen` or `add_host_output`"
        );
        self.all.get(output).ok_or(Error::Stale("output"))
    }

    pub fn get_mut(&mut self, output: Output) -> Result<&mut OutputInfo> {
        self.get(output)?;
        Ok(&mut self.all[output])
    }

    pub fn owns(&self, surface: Surface) -> bool {
        self.all.values().flat_map(OutputInfo::surfaces).any(|owned| owned == surface)
    }

    /// If this is an application surface, it stops following its output's size.
    pub fn fix_application_size(&mut self, surface: Surface, size: UVec2) {
        for info in self.all.values_mut().filter(|info| info.application == surface) {
            info.options.application_size = Some(size);
        }
    }

    /// The surfaces that frames copy to without blending, each with the channels that are written.
    pub fn copies(&self) -> impl Iterator<Item = (Surface, ColourMask)> {
        self.all.values().flat_map(|info| {
            let colours = [info.target].into_iter().chain(info.intermediate).map(|to| (to, ColourMask::RGB));
            colours.chain(info.swapchain().map(|_| (info.target, ColourMask::A)))
        })
    }

    pub fn open_frame(&mut self, core: &mut Core, output: Output) -> Result<()> {
        self.get_mut(output)?.refresh(core)?;
        // The clock moves when an output comes round again, so that several windows show the same moment.
        if self.all[output].had_turn || !self.all.values().any(|info| info.had_turn) {
            let recording = core.gpu().next_recording();
            core.clock_mut().begin_frame(recording);
            self.all.values_mut().for_each(|info| info.had_turn = false);
        }
        self.all[output].had_turn = true;
        self.open = Some(output);
        Ok(())
    }

    /// Closes a frame that a host dropped, and drops its draws on the output.
    pub fn abandon_host_frame(&mut self, core: &mut Core) {
        if let Some(info) = self.open.take().and_then(|output| self.all.get_mut(output))
            && let OutputKind::Host(host, _) = info.kind
        {
            let size = core.assets().sprites[info.target.sprite()].size;
            info.renew_stand_in(core, HostOutput { size, ..host });
        }
        self.has_draws = false;
    }

    /// [`Core::submit`], with the open frame's window if the list draws on that.
    pub fn submit(&mut self, core: &mut Core, last: bool) -> Result<bool> {
        let open = self.open.filter(|_| self.has_draws).and_then(|output| self.all.get_mut(output));
        let Some(OutputInfo { kind: OutputKind::Window(swapchain), target, visible: visible @ true, .. }) =
            open
        else {
            return core.submit(None, last);
        };
        let result = core.submit(Some((swapchain, *target)), last);
        // A frame that misses part of its draws is not shown at all.
        *visible = matches!(result, Ok(true));
        result
    }
}
