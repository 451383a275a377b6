//! A ready event loop, for examples and small games. Engines bring their own.

mod handler;
mod input;

use std::path::PathBuf;
use std::sync::Arc;

use glam::UVec2;
pub use handler::run_on;
pub use input::Input;
pub use winit;
use winit::error::EventLoopError;
pub use winit::event::MouseButton;
use winit::event::WindowEvent;
use winit::event_loop::EventLoop;
pub use winit::keyboard::KeyCode;
use winit::window::Window;

use crate::{
    Device, DeviceOptions, Error, Frame, Inputs, OutputOptions, PresentMode, Presented, Renderer,
    RendererOptions, Result,
};

/// A program that [`run`] drives.
pub trait App {
    /// Updates and draws one frame. The loop presents it.
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()>;

    /// Draws over the finished frame, usually on [`Frame::gui`].
    fn overlay(&mut self, _frame: &mut Frame<'_>, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Sees each window event first. True keeps a press or a scroll from [`Context::input`], and refuses a
    /// request to close.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }
}

/// What an [`App`] knows of the world outside.
#[derive(Debug, Default)]
pub struct Context {
    /// The keyboard and mouse.
    pub input: Input,
    window: Option<Arc<Window>>,
    exit: bool,
}

impl Context {
    /// The window, unless the loop runs offscreen.
    pub fn window(&self) -> Option<&Window> {
        self.window.as_deref()
    }

    /// Ends the loop after this frame.
    pub fn exit(&mut self) {
        self.exit = true;
    }
}

/// How [`run`] runs.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The window's title.
    pub title: String,
    /// The window's size in logical pixels, or the offscreen picture's in real ones.
    pub size: UVec2,
    /// Ends the loop after this many frames, and at least one.
    pub frames: Option<u32>,
    /// Runs offscreen at a steady 60 frames a second, and writes the last frame to this PNG file.
    /// Without `frames`, that is the first.
    pub out: Option<PathBuf>,
    /// How to choose the device.
    pub device: DeviceOptions,
    /// How the renderer works.
    pub renderer: RendererOptions,
    /// How the application surface is sized and shown.
    pub output: OutputOptions,
}

impl WindowOptions {
    /// A resizable window whose application surface follows its size.
    pub fn new(title: impl Into<String>, size: impl Into<UVec2>) -> Self {
        let (device, renderer, output) = Default::default();
        Self { title: title.into(), size: size.into(), frames: None, out: None, device, renderer, output }
    }

    /// With an application surface of a fixed size, whatever the window's.
    #[must_use]
    pub fn application_size(mut self, size: impl Into<UVec2>) -> Self {
        self.output.application_size = Some(size.into());
        self
    }
}

/// Opens a window, makes the app with `create`, and draws frames until the window closes or one fails.
///
/// winit allows one event loop in a process, on its main thread. With [`WindowOptions::out`] there is none.
pub fn run<A: App>(options: WindowOptions, create: impl FnOnce(&mut Renderer) -> Result<A>) -> Result<()> {
    let Some(path) = options.out else { return run_on(event_loop()?, options, create) };
    let mut renderer = Renderer::new(&Device::new(options.device)?, options.renderer)?;
    let output = renderer.add_offscreen(options.size, options.output)?;
    let mut running = Running::new(create(&mut renderer)?, renderer, None, options.frames.or(Some(1)));
    while !running.context.exit {
        let (time, frame) = (running.frames as f32 / 60.0, running.frames.cast_signed());
        running.renderer.set_inputs(Inputs { time, frame, ..Inputs::default() });
        running.draw()?;
    }
    running.renderer.read_output(output)?.save_png(path)
}

fn event_loop() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|error| {
        let EventLoopError::Os(error) = error else { return Error::Window(error.to_string()) };
        // The cause comes after a place in winit's own source.
        let text = error.to_string();
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause).trim_end_matches('.');
        Error::Window(format!("{cause}; without a display, draw offscreen to a file instead"))
    })
}

struct Running<A> {
    app: A,
    renderer: Renderer,
    context: Context,
    frames: u32,
    limit: Option<u32>,
}

impl<A: App> Running<A> {
    fn new(app: A, renderer: Renderer, window: Option<Arc<Window>>, limit: Option<u32>) -> Self {
        Self { app, renderer, context: Context { window, ..Context::default() }, frames: 0, limit }
    }

    fn draw(&mut self) -> Result<Presented> {
        let mut frame = self.renderer.begin_frame()?;
        let (output, input) = (frame.output(), &mut self.context.input);
        input.mouse = frame.window_to_game(output, input.window_mouse)?;
        let height = frame.size_of(frame.picture())?.y;
        frame.set_mouse(input.shadertoy_mouse(height));

        self.app.frame(&mut frame, &mut self.context)?;
        self.app.overlay(&mut frame, &mut self.context)?;
        self.context.input.end_frame();
        self.frames = self.frames.saturating_add(1);
        self.context.exit |= self.limit.is_some_and(|limit| self.frames >= limit);

        // On Wayland this holds back redraws while the window is hidden, where presenting would block.
        let paced = matches!(frame.present_mode(output)?, Some(PresentMode::Vsync | PresentMode::Adaptive));
        if let Some(window) = self.context.window().filter(|_| paced) {
            window.pre_present_notify();
        }
        frame.present()
    }
}
