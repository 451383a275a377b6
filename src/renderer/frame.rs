//! One frame of one output: how the picture, post-processing and the GUI come together on it.

use std::ops::{Deref, DerefMut};

use super::output::{OutputInfo, OutputKind};
use super::{Output, Renderer};
use crate::assets::Surface;
use crate::canvas::Canvas;
use crate::error::ensure;
use crate::list::{Command, CommandList};
use crate::post::{Purpose, Step};
use crate::types::{Blend, Camera, Colour, ColourMask, Filter, Sampling, Scaling, TextureId};
use crate::{Error, Result};

/// What became of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presented {
    /// It is on its way to the output.
    Shown,
    /// The window is minimised, hidden or being resized. What was drawn on surfaces is kept.
    Skipped,
}

/// A frame in the making. The usual order is [`canvas`](Frame::canvas), `post`, [`gui`](Frame::gui) and
/// [`present`](Frame::present), and each but the last is optional.
///
/// It dereferences to its renderer, so resources can be made in mid-frame. Dropping it is harmless: its
/// draws on surfaces still happen, and nothing is shown.
#[must_use = "nothing shows until `present` or `record_to`"]
pub struct Frame<'r> {
    renderer: &'r mut Renderer,
    pub(super) output: Output,
    application: Surface,
    /// What the output will show, once something has been drawn for it.
    pub(super) picture: Option<Surface>,
    /// Whether the picture has been drawn on the output, or on its intermediate surface.
    composed: bool,
    /// Whether the output has its background yet.
    started: bool,
    /// Whether the GUI is drawn on the output's intermediate surface, which must then be copied to it.
    gui_on_intermediate: bool,
}

crate::error::debug_showing!(Frame<'_>, output: |it| it.output);

impl<'r> Frame<'r> {
    pub(super) fn begin(renderer: &'r mut Renderer, output: Output) -> Result<Self> {
        let application = renderer.application_surface(output)?;
        // The last frame may have been dropped.
        if renderer.core.is_guest() {
            renderer.outputs.abandon_host_frame(&mut renderer.core);
        } else if renderer.outputs.open.take().is_some() {
            renderer.flush(false)?;
        }
        let Renderer { core, post, outputs } = renderer;
        core.gpu_mut().wait_for_slot()?;
        post.begin_frame(core);
        core.move_textures_into_table();
        outputs.open_frame(core, output)?;
        Ok(Self {
            renderer,
            output,
            application,
            picture: None,
            composed: false,
            started: false,
            gui_on_intermediate: false,
        })
    }

    /// `None` if the output has been removed in mid-frame.
    fn info(&self) -> Option<&OutputInfo> {
        self.outputs.get(self.output).ok()
    }

    /// Whether the frame can be shown at all. A game may skip its drawing if not.
    pub fn is_visible(&self) -> bool {
        self.info().is_some_and(|info| info.visible)
    }

    /// A canvas on the application surface, which keeps the last frame's pixels until it is cleared.
    ///
    /// It comes before post-processing and the GUI. To draw over the former, use `canvas_on(frame.picture())`.
    pub fn canvas(&mut self) -> Canvas<'_> {
        if self.composed || *self.picture.get_or_insert(self.application) != self.application {
            self.too_late("`canvas` must come before `post`, `show` and `gui`");
        }
        self.renderer.canvas_on(self.application)
    }

    /// What the output will show: the application surface, or the result of the last post-processing.
    pub fn picture(&self) -> Surface {
        self.picture.unwrap_or(self.application)
    }

    /// Runs the [picture](Frame::picture) through [steps](Step), and shows the result instead.
    /// The application surface does not change.
    ///
    /// Like a canvas's methods, it returns no error: a bad call is left out, and reported by `present`.
    pub fn post<S: Step>(&mut self, steps: &[S]) {
        if self.composed {
            let problem = "`post` came after `gui`, which has already shown the picture; call it first";
            return self.core.note_draw_error(Error::Invalid(problem.into()));
        }
        let (picture, Renderer { core, post, .. }) = (self.picture(), &mut *self.renderer);
        match post.process(core, picture.into(), None, &mut steps.iter().map(Step::step), Purpose::Draw) {
            Ok(result) => self.show(result),
            Err(error) => core.note_draw_error(error),
        }
    }

    /// Shows this surface in place of the application surface.
    pub fn show(&mut self, surface: Surface) {
        if self.composed {
            self.too_late("`post` and `show` must come before `gui`");
        }
        self.picture = Some(surface);
    }

    fn too_late(&mut self, rule: &str) {
        self.core.note_draw_error(Error::Invalid(format!("{rule}, or this frame cannot show the result")));
    }

    /// The application surface shows even in a frame that leaves it alone, unless the output is drawn on
    /// directly or holds a host's picture.
    fn default_to_application_surface(&mut self) {
        if !self.started && !self.is_on_host() {
            self.picture = Some(self.picture());
        }
    }

    fn is_on_host(&self) -> bool {
        self.info().is_some_and(|info| matches!(info.kind, OutputKind::Host(..)))
    }

    /// A canvas on the output, over the picture and in the output's own pixels. Post-processing does not touch it.
    pub fn gui(&mut self) -> Canvas<'_> {
        self.default_to_application_surface();
        let intermediate = self.info().and_then(|info| info.intermediate);
        match intermediate.filter(|_| self.gui_on_intermediate || self.picture.is_some() && !self.started) {
            Some(intermediate) => {
                if !std::mem::replace(&mut self.gui_on_intermediate, true) {
                    self.canvas_on(intermediate).clear(Colour::BLACK);
                    self.compose_on(intermediate);
                }
                self.canvas_on(intermediate)
            }
            None => {
                self.compose();
                self.output_canvas()
            }
        }
    }

    /// Like [`Frame::gui`], but laid out in the picture's own pixels, and kept within it.
    pub fn scaled_gui(&mut self) -> Canvas<'_> {
        let scaling = self.info().map(|info| info.options.scaling);
        let size = self.size_of(self.picture()).ok();
        let mut canvas = self.gui();
        if let Some((scaling, size)) = scaling.zip(size) {
            canvas.set_viewport(scaling.place(size, canvas.size()));
            canvas.set_camera(Camera::pixels(size.as_vec2()));
        }
        canvas
    }

    /// A canvas straight on the output, under the picture if there is one. A window starts black,
    /// and a host's image as the host left it.
    pub fn output_canvas(&mut self) -> Canvas<'_> {
        let target = self.start_output(!self.is_on_host());
        self.canvas_on(target)
    }

    /// Finishes the frame and submits it.
    ///
    /// # Errors
    /// The first bad draw of the frame is reported here, after the rest has been shown.
    pub fn present(mut self) -> Result<Presented> {
        let shown = self.submit_and_present();
        // Taken whatever happened, or a later frame would get the blame.
        let draws = self.core.take_draw_error();
        Ok(if shown.and_then(|shown| draws.map(|()| shown))? { Presented::Shown } else { Presented::Skipped })
    }

    fn submit_and_present(&mut self) -> Result<bool> {
        self.device().check_not_adopted()?;
        self.finish()?;
        self.keep_window_opaque()?;
        let drawn = self.flush(true);
        self.outputs.open = None;
        match (drawn?, &mut self.renderer.outputs.get_mut(self.output)?.kind) {
            (true, OutputKind::Window(swapchain)) => swapchain.present(),
            (_, kind) => Ok(!matches!(kind, OutputKind::Window(_))),
        }
    }

    /// Some window systems show the desktop through a low alpha, even when told not to. So a frame whose
    /// draws on the window could have lowered it ends with a pass that restores it.
    fn keep_window_opaque(&mut self) -> Result<()> {
        let Renderer { core, outputs, .. } = self.renderer;
        core.finish_canvas();
        let info = outputs.get(self.output)?;
        let Some(swapchain) = info.swapchain() else { return Ok(()) };
        let (target, white) = (info.target, core.assets().white);
        let texture = core.assets().sprites[target.sprite()].texture;
        if swapchain.is_partly_drawn() || may_lower_alpha(core.list().commands(), texture) {
            let mut canvas = core.canvas_on(target);
            canvas.set_blend(Blend::OFF);
            canvas.set_colour_mask(ColourMask::A);
            canvas.cover(white);
        }
        Ok(())
    }

    /// Gets the picture onto the output, if it is not there yet.
    pub(super) fn finish(&mut self) -> Result<()> {
        ensure!(self.outputs.open == Some(self.output), "another frame was begun inside this one");
        let info = self.outputs.get(self.output)?;
        if let Some(intermediate) = info.intermediate.filter(|_| self.gui_on_intermediate) {
            let target = self.start_output(true);
            let mut canvas = self.canvas_on(target);
            canvas.set_blend(Blend::OFF);
            canvas.set_colour_mask(ColourMask::RGB);
            canvas.cover(intermediate);
        } else {
            self.default_to_application_surface();
            self.compose();
        }
        // Even with nothing left to draw, a window's image must be made ready to present.
        self.outputs.has_draws = true;
        Ok(())
    }

    fn start_output(&mut self, clear: bool) -> Surface {
        // A removed output gives a stale surface, which the canvas reports.
        let target = self.info().map_or(self.application, |info| info.target);
        self.outputs.has_draws = true;
        if !std::mem::replace(&mut self.started, true) && clear {
            self.canvas_on(target).clear(Colour::BLACK);
        }
        target
    }

    fn compose(&mut self) {
        if self.picture.is_some() && !self.composed {
            let target = self.start_output(true);
            self.compose_on(target);
        }
    }

    fn compose_on(&mut self, target: Surface) {
        self.composed = true;
        let picture = self.picture();
        let options = self.info().map(|info| (info.options.scaling, info.options.filter));
        let mut canvas = self.canvas_on(target);
        let Some((scaling, filter)) = canvas.check(options.ok_or(Error::Stale("output"))) else { return };
        let Some(size) = canvas.check(canvas.size_of(picture)) else { return };
        let rect = scaling.place(size, canvas.size());
        let whole_texels = rect.size == size || scaling == Scaling::Integer && rect.size.x > size.x;
        let filter = if whole_texels { Filter::Nearest } else { filter };
        canvas.set_sampling(Sampling { filter, ..Sampling::NEAREST });
        canvas.set_viewport(rect);
        canvas.set_blend(Blend::OFF);
        // The output stays opaque, whatever blending did to the picture's alpha.
        canvas.set_colour_mask(ColourMask::RGB);
        canvas.cover(picture);
    }
}

/// Whether an opaque texture could be any less so after the list's commands.
fn may_lower_alpha(list: &CommandList, texture: TextureId) -> bool {
    let aimed =
        |state: u32| Some(&list.states[state as usize]).filter(|state| state.target.textures() == [texture]);
    list.commands.iter().any(|command| match command {
        Command::Draw(batch) => aimed(batch.state).is_some_and(|state| {
            state.raster.colour_mask.contains(ColourMask::A) && !state.blend.keeps_opaque()
        }),
        Command::Clear(clear) => {
            clear.colour.is_some_and(|[.., alpha]| alpha != 1.0) && aimed(clear.state).is_some()
        }
        _ => false,
    })
}

/// All of a frame but its borrow, for a [`RendererContext`](super::RendererContext) to keep between calls.
pub(super) struct FrameProgress {
    output: Output,
    application: Surface,
    picture: Option<Surface>,
    composed: bool,
    started: bool,
    gui_on_intermediate: bool,
}

impl<'r> Frame<'r> {
    pub(super) fn progress(self) -> FrameProgress {
        let Self { renderer: _, output, application, picture, composed, started, gui_on_intermediate } = self;
        FrameProgress { output, application, picture, composed, started, gui_on_intermediate }
    }

    pub(super) fn resume(renderer: &'r mut Renderer, progress: FrameProgress) -> Self {
        let FrameProgress { output, application, picture, composed, started, gui_on_intermediate } = progress;
        Self { renderer, output, application, picture, composed, started, gui_on_intermediate }
    }
}

impl Deref for Frame<'_> {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        self.renderer
    }
}

impl DerefMut for Frame<'_> {
    fn deref_mut(&mut self) -> &mut Renderer {
        self.renderer
    }
}
