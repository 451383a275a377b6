//! A renderer's outputs, their surfaces, and which of them has a frame open.

use glam::UVec2;

use super::{HostOutput, Output, OutputOptions};
use crate::assets::{SpriteInfo, Surface};
use crate::core::{Core, SurfaceOptions};
use crate::error::ensure;
use crate::gpu::Swapchain;
use crate::types::{ColourMask, HandleMap};
use crate::{Error, Result};

#[expect(clippy::large_enum_variant, reason = "a renderer has few outputs")]
pub(super) enum OutputKind {
    Window(Swapchain),
    Offscreen,
    Host(HostOutput),
}

pub(super) struct OutputInfo {
    pub kind: OutputKind,
    /// An offscreen output's own surface; otherwise a stand-in for whichever image the window or host supplies.
    pub target: Surface,
    pub application: Surface,
    /// Where the target refuses blending, the picture and the GUI are drawn on this, and then copied.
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

    /// A window's or host's surfaces follow when the next frame begins.
    pub fn resize(&mut self, core: &mut Core, size: UVec2) -> Result<()> {
        let fits = || Error::check_size("an output", size, core.device().max_target_side());
        match &mut self.kind {
            OutputKind::Window(swapchain) => swapchain.resize(size),
            OutputKind::Host(host) => host.size = fits().map(|()| size)?,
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
            OutputKind::Host(host) => Some(*host),
            OutputKind::Offscreen => return self.fit_surfaces(core),
        };
        self.visible = wanted.is_some();
        let current = core.shared_image(self.target.sprite())?;
        if let Some(wanted) =
            wanted.filter(|wanted| (wanted.size, wanted.format) != (current.size, current.format))
        {
            self.renew_stand_in(core, wanted);
        }
        self.fit_surfaces(core)
    }

    /// Any pending draws on the old stand-in are dropped, since no image will be attached to it.
    fn renew_stand_in(&mut self, core: &mut Core, like: HostOutput) {
        let old = std::mem::replace(&mut self.target, like.stand_in(core));
        core.release_sprite(old);
    }

    fn fit_surfaces(&mut self, core: &mut Core) -> Result<()> {
        let SpriteInfo { size, texture, format, .. } = *core.assets().sprite(self.target.sprite())?;
        if self.options.application_size.is_none() {
            core.resize_surface(self.application, size)?;
        }
        if let Some(intermediate) = self.intermediate {
            core.resize_surface(intermediate, size)?;
        } else if core.gpu().texture(texture).refuses_blending() {
            self.intermediate =
                Some(core.create_surface(size, &SurfaceOptions::named("GUI").data().format(format))?);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Outputs {
    all: HandleMap<Output, OutputInfo>,
    primary: Output,
    /// The output of a frame that has begun and not ended.
    open: Option<Output>,
    /// Whether the list has draws on that output.
    drawn: bool,
}

impl Outputs {
    pub fn add(
        &mut self,
        core: &mut Core,
        kind: OutputKind,
        target: Surface,
        options: OutputOptions,
    ) -> Result<Output> {
        let size = options.application_size.unwrap_or(core.assets().sprites[target.sprite()].size);
        let name = options.application.name.clone().or(Some("application surface".into()));
        let application = core.create_surface(size, &SurfaceOptions { name, ..options.application.clone() });
        let application = application.inspect_err(|_| core.release_sprite(target))?;
        let mut info = OutputInfo {
            kind,
            target,
            application,
            intermediate: None,
            options,
            visible: true,
            had_turn: false,
        };
        // Now rather than with the first frame, so that `prepare` knows of every surface.
        info.fit_surfaces(core)
            .inspect_err(|_| info.surfaces().for_each(|made| core.release_sprite(made)))?;
        let output = self.all.insert(info);
        if !self.all.contains_key(self.primary) {
            self.primary = output;
        }
        Ok(output)
    }

    pub fn remove(&mut self, core: &mut Core, output: Output) -> Result<()> {
        let info = self.all.remove(output).ok_or(Error::Stale("output"))?;
        info.surfaces().for_each(|surface| core.release_sprite(surface));
        if self.primary == output {
            self.primary = self.all.keys().next().unwrap_or_default();
        }
        Ok(())
    }

    pub fn primary(&self) -> Output {
        self.primary
    }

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

    pub fn is_open(&self, output: Output) -> bool {
        self.open == Some(output)
    }

    /// Gives the output whose frame was open, if any.
    pub fn close_frame(&mut self) -> Option<Output> {
        self.open.take()
    }

    /// Closes a frame that a host dropped, and drops its draws on the output.
    pub fn abandon_host_frame(&mut self, core: &mut Core) {
        if let Some(info) = self.close_frame().and_then(|output| self.all.get_mut(output))
            && let OutputKind::Host(host) = info.kind
        {
            let size = core.assets().sprites[info.target.sprite()].size;
            info.renew_stand_in(core, HostOutput { size, ..host });
        }
        self.forget_draws();
    }

    /// Whether the list has draws on the open frame's output.
    pub fn has_draws(&self) -> bool {
        self.drawn
    }

    pub fn note_draws(&mut self) {
        self.drawn = true;
    }

    pub fn forget_draws(&mut self) {
        self.drawn = false;
    }

    /// [`Core::submit`], with the open frame's window if the list draws on that.
    pub fn submit(&mut self, core: &mut Core, last: bool) -> Result<bool> {
        match self.open.filter(|_| self.drawn).and_then(|output| self.all.get_mut(output)) {
            Some(OutputInfo {
                kind: OutputKind::Window(swapchain), target, visible: visible @ true, ..
            }) => {
                let result = core.submit(Some((swapchain, *target)), last);
                // A frame that misses part of its draws is not shown at all.
                *visible = matches!(result, Ok(true));
                result
            }
            _ => core.submit(None, last),
        }
    }
}
