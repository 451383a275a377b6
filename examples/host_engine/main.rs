//! An engine in raw ash, with its own device, swapchain and 3D pass, that takes ashfx as a guest.
//!
//! The engine draws the columns. ashfx adds lanterns and sparks inside the engine's pass, so that columns
//! hide them, and then bloom, a vignette and a HUD. `guest.rs` has all that ashfx draws, and `Engine::frame`
//! has the order of a frame.

#[path = "../common/art.rs"]
mod art;
mod columns;
#[allow(dead_code, reason = "only its arguments are used, since an engine has its own loop")]
#[path = "../common/mod.rs"]
mod common;
mod engine;
mod gpu;
mod guest;
mod swapchain;
mod world;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use ashfx::ash::vk;
use ashfx::glam::UVec2;
use ashfx::window::winit;
use clap::Parser;
use engine::Engine;
use gpu::{Gpu, Image};
use swapchain::Swapchain;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SIZE: UVec2 = UVec2::new(1280, 720);

fn main() -> Result<()> {
    let common::Arguments { frames, out } = common::Arguments::parse();
    if let Some(path) = out {
        return run_offscreen(frames.unwrap_or(1), &path);
    }
    let mut app = App { running: None, frames_left: frames, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}

fn run_offscreen(frames: u32, path: &Path) -> Result<()> {
    use vk::{ImageLayout as Layout, ImageUsageFlags as Usage};
    let (gpu, format) = (Gpu::new(None)?, vk::Format::R8G8B8A8_SRGB);
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
    let picture = Image::new(&gpu, format, SIZE, vk::SampleCountFlags::TYPE_1, usage)?;
    let mut engine = Engine::new(&gpu, format, SIZE)?;
    for frame in 0..frames {
        engine.wait_for_slot()?;
        let (image, view) = (picture.image, picture.view);
        let target =
            ashfx::HostImage { image, view, before: Layout::UNDEFINED, after: Layout::TRANSFER_SRC_OPTIMAL };
        engine.frame(frame as f32 / 60.0, target, None)?;
    }
    Ok(picture.read()?.save(path)?)
}

struct App {
    running: Option<Running>,
    frames_left: Option<u32>,
    result: Result<()>,
}

/// In the order of destruction.
struct Running {
    engine: Engine,
    swapchain: Swapchain,
    window: Window,
    start: Instant,
}

impl Running {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(SIZE.x, SIZE.y);
        let window = events.create_window(
            Window::default_attributes().with_title("ashfx: host engine").with_inner_size(size),
        )?;
        let gpu = Gpu::new(Some(&window))?;
        let swapchain = Swapchain::new(&gpu)?;
        let engine = Engine::new(&gpu, swapchain.format(), SIZE)?;
        Ok(Self { engine, swapchain, window, start: Instant::now() })
    }

    fn draw(&mut self) -> Result<()> {
        let acquired = self.engine.wait_for_slot()?;
        let Some(image) =
            self.swapchain.acquire(<(u32, u32)>::from(self.window.inner_size()).into(), acquired)?
        else {
            return Ok(());
        };
        self.engine.resize(self.swapchain.size)?;
        self.engine.frame(self.start.elapsed().as_secs_f32(), image.target, Some(image.drawn))?;
        self.swapchain.present(image)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.running.is_none() {
            self.result = Running::new(events).map(|running| self.running = Some(running));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.running) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(running)) if self.result.is_ok() => {
                self.result = running.draw();
                self.frames_left = self.frames_left.map(|left| left.saturating_sub(1));
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.result.is_err() || self.frames_left == Some(0) {
            events.exit();
        } else if let Some(running) = &self.running {
            running.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
