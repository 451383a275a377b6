//! What the loop does with each of winit's events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::{App, Running, WindowOptions};
use crate::{Device, Error, Presented, Renderer, Result};

/// How long to rest after a frame that could not be shown, since nothing then paces the loop.
const HIDDEN_PAUSE: Duration = Duration::from_millis(16);
/// X11 counts a window's pixels in 16 bits.
const LONGEST_SIDE: u32 = i16::MAX as u32;

/// [`run`](super::run) in a window, on an event loop that you have built: for another thread, or to choose X11 over
/// Wayland.
pub fn run_on<A: App>(
    events: EventLoop<()>,
    options: WindowOptions,
    create: impl FnOnce(&mut Renderer) -> Result<A>,
) -> Result<()> {
    let size = PhysicalSize::default();
    let mut handler = Handler { options, create: Some(create), running: None, size, result: Ok(()) };
    let ended = events.run_app(&mut handler);
    handler.result.and(ended.map_err(|error| Error::Window(error.to_string())))
}

struct Handler<A, C> {
    options: WindowOptions,
    create: Option<C>,
    running: Option<Running<A>>,
    /// What the renderer was last told.
    size: PhysicalSize<u32>,
    result: Result<()>,
}

impl<A: App, C: FnOnce(&mut Renderer) -> Result<A>> Handler<A, C> {
    fn start(&mut self, events: &ActiveEventLoop, create: C) -> Result<()> {
        let WindowOptions { title, size, frames, device, renderer, output, .. } = self.options.clone();
        Error::check_size("a window", size, LONGEST_SIDE)?;
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(size.x, size.y));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| Error::Window(error.to_string()))?);
        let mut renderer = Renderer::new(&Device::for_window(window.clone(), device)?, renderer)?;
        self.size = window.inner_size();
        renderer.add_window(window.clone(), <(u32, u32)>::from(self.size), output)?;
        self.running = Some(Running::new(create(&mut renderer)?, renderer, Some(window), frames));
        Ok(())
    }

    fn window(&self) -> Option<&Window> {
        self.running.as_ref()?.context.window()
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(running) = &mut self.running else { return Ok(()) };
        let taken = running.context.window().is_some_and(|window| running.app.event(window, event));
        running.context.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested if taken => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(size) => self.resize(*size)?,
            WindowEvent::RedrawRequested => self.draw(events)?,
            _ => {}
        }
        Ok(())
    }

    fn resize(&mut self, size: PhysicalSize<u32>) -> Result<()> {
        self.size = size;
        self.running.as_mut().map_or(Ok(()), |running| running.renderer.resize(<(u32, u32)>::from(size)))
    }

    fn draw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // There, a size that the app itself asks for comes with no event.
        let on_wayland = |window: &&Window| {
            window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
        };
        if let Some(size) = self.window().filter(on_wayland).map(Window::inner_size)
            && size != self.size
        {
            self.resize(size)?;
        }
        let Some(running) = &mut self.running else { return Ok(()) };
        events.set_control_flow(match running.draw()? {
            Presented::Shown => ControlFlow::Wait,
            Presented::Skipped => ControlFlow::wait_duration(HIDDEN_PAUSE),
        });
        if running.context.exit {
            events.exit();
        }
        Ok(())
    }

    /// Runs a step unless the loop is ending, and ends it if the step fails.
    fn attempt(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Self) -> Result<()>) {
        if !events.exiting() {
            self.result = step(self).inspect_err(|_| events.exit());
        }
    }
}

impl<A: App, C: FnOnce(&mut Renderer) -> Result<A>> ApplicationHandler for Handler<A, C> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(create) = self.create.take() {
            self.attempt(events, |handler| handler.start(events, create));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.attempt(events, |handler| handler.handle(events, &event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        // A window that was shown nothing may never grant a redraw.
        if matches!(events.control_flow(), ControlFlow::WaitUntil(end) if end <= Instant::now()) {
            self.attempt(events, |handler| handler.draw(events));
        }
        if let Some(window) = self.window().filter(|_| events.control_flow() == ControlFlow::Wait) {
            window.request_redraw();
        }
    }

    /// The swapchain must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
