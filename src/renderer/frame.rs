//! One frame of one output.

use std::ops::{Deref, DerefMut};

use super::{Output, Renderer, Scaling};
use crate::error::ensure;
use crate::{Blend, Canvas, Colour, ColourMask, Error, Filter, Result, Sampling, Surface};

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
    pub(super) renderer: &'r mut Renderer,
    pub(super) output: Output,
    application: Surface,
    /// What the output will show, once something has been drawn for it.
    picture: Option<Surface>,
    pub(crate) composed: bool,
    /// Whether the output has its background yet.
    started: bool,
    gui_on_intermediate: bool,
}

impl Renderer {
    /// Begins a frame for the first output.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        self.begin_frame_on(self.primary)
    }

    /// Begins a frame for an output. On its own device, this waits for a frame in flight if need be.
    pub fn begin_frame_on(&mut self, output: Output) -> Result<Frame<'_>> {
        let application = self.application_surface(output)?;
        if let Some(abandoned) = self.open_frame.take() {
            if self.queue.is_some() {
                self.flush(false)?;
            } else if let Some(host) = self.outputs.get(abandoned).and_then(|info| info.host) {
                self.renew_stand_in(abandoned, &host);
                self.output_drawn = false;
            }
        }
        self.wait_for_slot()?;
        self.refresh_output(output)?;
        self.clock.begin_frame();
        self.begin_post_frame();
        self.open_frame = Some(output);
        Ok(Frame {
            renderer: self,
            output,
            application,
            picture: None,
            composed: false,
            started: false,
            gui_on_intermediate: false,
        })
    }
}

impl Frame<'_> {
    /// Whether the frame can be shown at all. A game may skip its drawing if not.
    pub fn is_visible(&self) -> bool {
        self.renderer.outputs.get(self.output).is_some_and(|info| info.visible)
    }

    /// A canvas on the application surface, which keeps the last frame's pixels until it is cleared.
    pub fn canvas(&mut self) -> Canvas<'_> {
        self.picture = Some(self.application);
        self.renderer.canvas_on(self.application)
    }

    /// What the output will show: the application surface, or the result of the last post-processing.
    pub fn picture(&self) -> Surface {
        self.picture.unwrap_or(self.application)
    }

    /// Shows this surface in place of the application surface.
    pub fn show(&mut self, surface: Surface) {
        self.picture = Some(surface);
    }

    /// A canvas on the output, over the picture and in the output's own pixels. Post-processing does not touch it.
    pub fn gui(&mut self) -> Canvas<'_> {
        let intermediate = self.renderer.outputs.get(self.output).and_then(|info| info.intermediate);
        match intermediate.filter(|_| self.gui_on_intermediate || self.picture.is_some() && !self.started) {
            Some(intermediate) => {
                if !std::mem::replace(&mut self.gui_on_intermediate, true) {
                    self.renderer.canvas_on(intermediate).clear(Colour::BLACK);
                    self.compose_on(intermediate);
                }
                self.renderer.canvas_on(intermediate)
            }
            None => {
                self.compose();
                self.output_canvas()
            }
        }
    }

    /// A canvas straight on the output, under the picture if there is one. A window starts black,
    /// and a host's image as the host left it.
    pub fn output_canvas(&mut self) -> Canvas<'_> {
        let is_hosts = self.renderer.outputs.get(self.output).is_some_and(|info| info.host.is_some());
        let target = self.start_output(!is_hosts);
        self.renderer.canvas_on(target)
    }

    /// Finishes the frame and submits it.
    ///
    /// # Errors
    /// The first bad draw of the frame is reported here, after the rest has been shown.
    pub fn present(mut self) -> Result<Presented> {
        self.finish()?;
        let drawn = self.renderer.flush(true);
        self.renderer.open_frame = None;
        let drawn = drawn?;
        let shown = match &mut self.renderer.output_info(self.output)?.swapchain {
            Some(swapchain) => drawn && swapchain.present()?,
            None => true,
        };
        self.renderer.take_draw_error()?;
        Ok(if shown { Presented::Shown } else { Presented::Skipped })
    }

    /// Gets the picture onto the output, if it is not there yet.
    pub(super) fn finish(&mut self) -> Result<()> {
        ensure!(self.renderer.open_frame == Some(self.output), "another frame was begun inside this one");
        let info = self.renderer.output_info(self.output)?;
        if let Some(intermediate) = info.intermediate.filter(|_| self.gui_on_intermediate) {
            let target = self.start_output(false);
            let mut canvas = self.renderer.canvas_on(target);
            canvas.set_blend(Blend::OFF);
            canvas.cover(intermediate);
        } else {
            if !self.started && info.host.is_none() {
                self.picture = Some(self.picture());
            }
            self.compose();
        }
        // Even with nothing left to draw, a window's image must be made ready to present.
        self.renderer.output_drawn = true;
        Ok(())
    }

    fn start_output(&mut self, clear: bool) -> Surface {
        // A removed output gives a stale surface, which the canvas reports.
        let target = self.renderer.outputs.get(self.output).map_or(self.application, |info| info.target);
        self.renderer.output_drawn = true;
        if !std::mem::replace(&mut self.started, true) && clear {
            self.renderer.canvas_on(target).clear(Colour::BLACK);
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
        let options =
            self.renderer.outputs.get(self.output).map(|info| (info.options.scaling, info.options.filter));
        let mut canvas = self.renderer.canvas_on(target);
        let Some((scaling, filter)) = canvas.check(options.ok_or(Error::Stale("output"))) else { return };
        let Some(size) = canvas.check(canvas.size_of(picture)) else { return };
        let rect = scaling.place(size, canvas.size());
        let whole_texels = rect.size == size || scaling == Scaling::Integer && rect.size.x > size.x;
        canvas.set_sampling(Sampling {
            filter: if whole_texels { Filter::Nearest } else { filter },
            ..Sampling::NEAREST
        });
        canvas.set_viewport(rect);
        canvas.set_blend(Blend::OFF);
        // The output stays opaque, whatever blending did to the picture's alpha.
        canvas.set_colour_mask(ColourMask::RGB);
        canvas.cover(picture);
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
