//! A ready event loop, for examples and small games. Engines bring their own.

mod input;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;
pub use input::Input;
pub use winit;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
pub use winit::event::MouseButton;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
pub use winit::keyboard::KeyCode;
use winit::window::{Window, WindowId};

use crate::{
    Device, DeviceOptions, Error, Frame, Inputs, OutputOptions, Presented, Renderer, RendererOptions, Result,
};

/// How long to rest after a frame that could not be shown, since nothing then paces the loop.
const HIDDEN_PAUSE: Duration = Duration::from_millis(16);

/// A program that [`run`] drives.
pub trait App {
    /// Updates and draws one frame. The loop presents it.
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()>;

    /// Draws over the finished frame, usually on [`Frame::gui`].
    fn overlay(&mut self, _frame: &mut Frame<'_>, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Sees each window event first. True keeps a key or button press from [`Context::input`].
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
#[derive(Clone)]
pub struct WindowOptions {
    /// The window's title.
    pub title: String,
    /// The window's size in logical pixels, or the offscreen picture's in real ones.
    pub size: UVec2,
    /// Ends the loop after this many frames.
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
pub fn run<A: App>(options: WindowOptions, create: impl FnOnce(&mut Renderer) -> Result<A>) -> Result<()> {
    if let Some(path) = &options.out {
        let mut renderer = Renderer::new(&Device::new(options.device)?, options.renderer)?;
        let output = renderer.add_offscreen(options.size, options.output)?;
        let mut running = Running::new(renderer, None, create)?;
        while running.frames < options.frames.unwrap_or(1) && !running.context.exit {
            let inputs = Inputs {
                time: running.frames as f32 / 60.0,
                frame: running.frames as i32,
                ..Inputs::default()
            };
            running.renderer.set_inputs(inputs);
            running.draw()?;
        }
        return running.renderer.read_output(output)?.save_png(path);
    }

    let no_display = |error| Error::Window(format!("{error}; without a display, draw offscreen instead"));
    let mut handler = Handler { options, create: Some(create), running: None, result: Ok(()) };
    EventLoop::new().map_err(no_display)?.run_app(&mut handler).map_err(no_display)?;
    handler.result
}

struct Running<A> {
    app: A,
    renderer: Renderer,
    context: Context,
    frames: u32,
}

impl<A: App> Running<A> {
    fn new(
        mut renderer: Renderer,
        window: Option<Arc<Window>>,
        create: impl FnOnce(&mut Renderer) -> Result<A>,
    ) -> Result<Self> {
        Ok(Self {
            app: create(&mut renderer)?,
            renderer,
            context: Context { window, ..Context::default() },
            frames: 0,
        })
    }

    fn draw(&mut self) -> Result<Presented> {
        let mut frame = self.renderer.begin_frame()?;
        let input = &mut self.context.input;
        input.mouse = frame.window_to_game(frame.output(), input.window_mouse)?;
        let height = frame.size_of(frame.picture())?.y;
        frame.set_mouse(input.shadertoy_mouse(height));

        self.app.frame(&mut frame, &mut self.context)?;
        self.app.overlay(&mut frame, &mut self.context)?;
        self.context.input.end_frame();
        self.frames = self.frames.saturating_add(1);
        frame.present()
    }
}

struct Handler<A, C> {
    options: WindowOptions,
    create: Option<C>,
    running: Option<Running<A>>,
    result: Result<()>,
}

impl<A: App, C: FnOnce(&mut Renderer) -> Result<A>> Handler<A, C> {
    fn start(&mut self, events: &ActiveEventLoop, create: C) -> Result<()> {
        let WindowOptions { title, size, device, renderer, output, .. } = self.options.clone();
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(size.x, size.y));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| Error::Window(error.to_string()))?);
        let mut renderer = Renderer::new(&Device::for_window(window.clone(), device)?, renderer)?;
        renderer.add_window(window.clone(), <(u32, u32)>::from(window.inner_size()), output)?;
        self.running = Some(Running::new(renderer, Some(window), create)?);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(running) = self.running.as_mut().filter(|_| !events.exiting()) else { return Ok(()) };
        let taken = running.context.window().is_some_and(|window| running.app.event(window, event));
        running.context.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(size) => running.renderer.resize(<(u32, u32)>::from(*size))?,
            WindowEvent::RedrawRequested => {
                events.set_control_flow(match running.draw()? {
                    Presented::Shown => ControlFlow::Wait,
                    Presented::Skipped => ControlFlow::wait_duration(HIDDEN_PAUSE),
                });
                if running.context.exit || self.options.frames.is_some_and(|frames| running.frames >= frames)
                {
                    events.exit();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl<A: App, C: FnOnce(&mut Renderer) -> Result<A>> ApplicationHandler for Handler<A, C> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.create.take().map_or(Ok(()), |create| self.start(events, create));
        self.stop_on_error(events, result);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(events, &event);
        self.stop_on_error(events, result);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let resting = matches!(events.control_flow(), ControlFlow::WaitUntil(end) if Instant::now() < end);
        if let Some(window) =
            self.running.as_ref().and_then(|running| running.context.window()).filter(|_| !resting)
        {
            window.request_redraw();
        }
    }

    /// The swapchain must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
