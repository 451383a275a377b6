//! A renderer together with its open frame and canvas, for bindings to other languages.

use std::hint::cold_path;
use std::ops::Deref;

use super::frame::FrameProgress;
use super::{Frame, Output, Renderer};
use crate::assets::{BufferRange, Draw, Shader, Sprite, Surface};
use crate::canvas::{Canvas, PausedCanvas};
use crate::core::{Core, find_uniform};
use crate::error::ensure;
use crate::post::Step;
use crate::types::Sampling;
use crate::{Error, Result};

/// One of a [`Frame`]'s canvases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameCanvas {
    /// [`Frame::canvas`]
    Picture,
    /// [`Frame::gui`]
    Gui,
    /// [`Frame::scaled_gui`]
    ScaledGui,
    /// [`Frame::output_canvas`]
    Output,
}

/// A renderer that keeps its frame and its canvas open from one call to the next. It is for callers that cannot hold
/// a borrow, such as C or a scripting language, and checks at run time the order that Rust's types otherwise do.
///
/// A bad draw gives its error at once. The first is still reported with the frame too.
///
/// ```no_run
/// # use ashfx::*;
/// # fn frame(context: &mut RendererContext, hero: Sprite) -> Result<()> {
/// context.begin_frame(context.output())?;
/// context.begin_canvas(FrameCanvas::Picture).ok();
/// if let Err(error) = context.draw(|canvas| Ok(canvas.draw(hero.at((8.0, 8.0))))) {
///     eprintln!("{error}");
/// }
/// context.end_frame()?.present()?;
/// # Ok(()) }
/// ```
pub struct RendererContext {
    renderer: Renderer,
    frame: Option<FrameProgress>,
    /// The list's last canvas is open, and the renderer has not been lent out since.
    is_live: bool,
    paused: Option<PausedCanvas>,
    /// The list's error. It waits here while a canvas is live, so that the list shows whether a draw adds one.
    first_error: Option<Error>,
    later_error: Option<Error>,
}

crate::error::debug_showing!(RendererContext, renderer: |it| &it.renderer, has_frame: |it| it.has_frame());

const NO_FRAME: &str = "no frame is open; begin one first";

/// # The renderer and its frame
impl RendererContext {
    /// It starts with no frame and no canvas.
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, frame: None, is_live: false, paused: None, first_error: None, later_error: None }
    }

    /// The renderer, to change. The canvas goes on afterwards with its targets and settings, in a new batch, but any
    /// timed pass or sort ends. To only read the renderer, dereference the context.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        if std::mem::take(&mut self.is_live) {
            self.paused = Some(self.renderer.core.last_canvas().pause());
        }
        if let Some(error) = self.first_error.take() {
            self.renderer.core.note_draw_error(error);
        }
        &mut self.renderer
    }

    /// Whether a frame has begun and not ended.
    pub fn has_frame(&self) -> bool {
        self.frame.is_some()
    }

    /// [`Renderer::begin_frame_on`]. It ends the canvas, and is an error if a frame is open.
    pub fn begin_frame(&mut self, output: Output) -> Result<()> {
        ensure!(!self.has_frame(), "a frame is open already; record or abandon it first");
        self.end_canvas();
        self.frame = Some(self.renderer_mut().begin_frame_on(output)?.progress());
        Ok(())
    }

    /// Lends the open frame, with the same effect on the canvas as [`Self::renderer_mut`].
    pub fn in_frame<R>(&mut self, with: impl FnOnce(&mut Frame<'_>) -> R) -> Result<R> {
        let progress = self.frame.take().ok_or_else(|| Error::Invalid(NO_FRAME.into()))?;
        let mut frame = Frame::resume(self.renderer_mut(), progress);
        let result = with(&mut frame);
        self.frame = Some(frame.progress());
        Ok(result)
    }

    /// Ends the canvas, and hands over the frame to present, record or drop.
    pub fn end_frame(&mut self) -> Result<Frame<'_>> {
        let progress = self.frame.take().ok_or_else(|| Error::Invalid(NO_FRAME.into()))?;
        self.end_canvas();
        Ok(Frame::resume(self.renderer_mut(), progress))
    }

    /// [`Frame::post`]. It ends the canvas.
    pub fn post<S: Step>(&mut self, steps: &[S]) -> Result<(), &Error> {
        self.change_frame(false, |frame| frame.post(steps))
    }

    /// [`Frame::show`]. It ends the canvas.
    pub fn show(&mut self, surface: Surface) -> Result<(), &Error> {
        self.change_frame(false, |frame| match frame.core.assets().surface(surface) {
            Ok(_) => frame.show(surface),
            Err(error) => frame.core.note_draw_error(error),
        })
    }

    fn change_frame(
        &mut self,
        opens_canvas: bool,
        change: impl FnOnce(&mut Frame<'_>),
    ) -> Result<(), &Error> {
        self.end_canvas();
        let Some(progress) = self.frame.take() else {
            return self.report(Err(Error::Invalid(NO_FRAME.into())));
        };
        let mut frame = Frame::resume(&mut self.renderer, progress);
        change(&mut frame);
        self.frame = Some(frame.progress());
        self.is_live = opens_canvas && !self.renderer.core.has_draw_error();
        self.report(Ok(()))
    }
}

/// # The canvas
impl RendererContext {
    /// Opens one of the frame's canvases, in place of any other. After an error none is open.
    pub fn begin_canvas(&mut self, which: FrameCanvas) -> Result<(), &Error> {
        self.change_frame(true, |frame| {
            match which {
                FrameCanvas::Picture => frame.canvas(),
                FrameCanvas::Gui => frame.gui(),
                FrameCanvas::ScaledGui => frame.scaled_gui(),
                FrameCanvas::Output => frame.output_canvas(),
            };
        })
    }

    /// Opens [`Renderer::canvas_on`], in place of any other. After an error none is open.
    pub fn begin_canvas_on(&mut self, surface: Surface) -> Result<(), &Error> {
        self.end_canvas();
        self.renderer.canvas_on(surface);
        self.is_live = !self.renderer.core.has_draw_error();
        self.report(Ok(()))
    }

    /// Lends the open canvas. An error of `draw`'s own counts as a bad draw, and so does the lack of a canvas.
    #[inline(always)]
    pub fn draw(&mut self, draw: impl FnOnce(&mut Canvas<'_>) -> Result<()>) -> Result<(), &Error> {
        if !self.is_live && !self.resume() {
            cold_path();
            return self.report(Err(Error::Invalid("no canvas is open; begin one first".into())));
        }
        match draw(&mut self.renderer.core.last_canvas()) {
            Ok(()) if !self.renderer.core.has_draw_error() => Ok(()),
            result => self.report(result),
        }
    }

    /// Draws a sprite if nothing has changed since it was last drawn, and says whether it did; if not, use
    /// [`Self::draw`]. It calls nothing and cannot panic, so a binding that tries it first needs no stack frame.
    #[inline(always)]
    #[must_use]
    pub fn draw_if_ready(&mut self, sprite: Draw) -> bool {
        self.is_live && self.renderer.core.last_canvas().draw_if_ready(sprite)
    }

    /// The first half of [`Canvas::timed`].
    pub fn begin_timed(&mut self, name: &str) -> Result<(), &Error> {
        self.draw(|canvas| canvas.begin_timed(name))
    }

    /// The second half of [`Canvas::timed`].
    pub fn end_timed(&mut self) -> Result<(), &Error> {
        self.draw(|canvas| canvas.end_timed())
    }

    /// The first half of [`Canvas::sort_by_depth`].
    pub fn begin_sort(&mut self) -> Result<(), &Error> {
        self.draw(|canvas| canvas.begin_sort())
    }

    /// The second half of [`Canvas::sort_by_depth`].
    pub fn end_sort(&mut self) -> Result<(), &Error> {
        self.draw(|canvas| canvas.end_sort())
    }

    /// Makes a paused canvas live. False if there is none, or it has lost its target.
    #[cold]
    fn resume(&mut self) -> bool {
        let Some(paused) = self.paused.take() else { return false };
        self.finish_list();
        self.renderer.core.resume_canvas(paused);
        self.is_live = !self.renderer.core.has_draw_error();
        self.is_live
    }

    fn end_canvas(&mut self) {
        // A paused canvas that has a `push` left must be finished too, for that to be reported.
        if self.is_live || self.paused.as_ref().is_some_and(PausedCanvas::has_pushed) && self.resume() {
            self.renderer.core.last_canvas().end_sort().ok();
        }
        (self.is_live, self.paused) = (false, None);
        self.finish_list();
    }

    /// Leaves the list without an open canvas, and without an error.
    fn finish_list(&mut self) {
        self.renderer.core.finish_canvas();
        self.report(Ok(())).ok();
    }

    /// Takes over the list's error, or else this one.
    #[cold]
    fn report(&mut self, result: Result<()>) -> Result<(), &Error> {
        let Err(error) = self.renderer.core.take_draw_error().and(result) else { return Ok(()) };
        let place = if self.first_error.is_none() { &mut self.first_error } else { &mut self.later_error };
        Err(place.insert(error))
    }
}

/// # Uniforms, samplers and storage buffers
/// These need no canvas, and do not disturb one.
impl RendererContext {
    /// Where a uniform is in its shader's [interface](crate::shader::Interface).
    pub fn uniform_index(&self, shader: Shader, name: &str) -> Result<usize> {
        find_uniform(self.core.assets().shader(shader)?, name)
    }

    /// [`Renderer::set_uniform`], by [index](Self::uniform_index).
    #[inline(always)]
    pub fn set_uniform_at<N: Copy + Into<f64>>(
        &mut self,
        shader: Shader,
        index: usize,
        numbers: &[N],
    ) -> Result<()> {
        self.change_values(|core| core.set_uniform_at(shader, index, numbers))
    }

    /// [`Renderer::get_uniform`]
    pub fn get_uniform(&mut self, shader: Shader, name: &str) -> Result<Vec<f64>> {
        self.renderer.get_uniform(shader, name)
    }

    /// [`Renderer::set_texture`]
    pub fn set_texture(
        &mut self,
        shader: Shader,
        name: &str,
        texture: Sprite,
        sampling: Sampling,
    ) -> Result<()> {
        let result = self.renderer.set_texture(shader, name, texture, sampling);
        self.change_values(|_| result)
    }

    /// [`Renderer::set_buffer`]
    pub fn set_buffer(&mut self, shader: Shader, name: &str, range: BufferRange) -> Result<()> {
        self.change_values(|core| core.set_buffer(shader, name, range))
    }

    #[inline(always)]
    fn change_values(&mut self, change: impl FnOnce(&mut Core) -> Result<()>) -> Result<()> {
        change(&mut self.renderer.core)?;
        self.renderer.core.last_canvas().note_bindings();
        Ok(())
    }
}

impl Deref for RendererContext {
    type Target = Renderer;

    #[inline]
    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}
