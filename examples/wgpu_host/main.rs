//! A wgpu engine that takes ashfx as a guest, with no `unsafe` code.
//!
//! `scene.rs` is plain wgpu. `guest.rs` is all of ashfx: it puts that scene through a Shadertoy shader, under a HUD.

#![forbid(unsafe_code)]

#[allow(dead_code, reason = "only its arguments are used, since an engine has its own loop")]
#[path = "../common/mod.rs"]
mod common;
mod guest;
mod scene;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use ashfx::on_wgpu;
use ashfx::window::winit;
use clap::Parser;
use guest::Guest;
use scene::Scene;
use wgpu::{CurrentSurfaceTexture, TextureUsages as Usage};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

fn main() -> Result<()> {
    let common::Arguments { frames, out } = common::Arguments::parse();
    let backends = wgpu::Backends::VULKAN;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    if let Some(path) = out {
        return run_offscreen(&instance, frames.unwrap_or(1), &path);
    }
    let mut app = App { instance, running: None, frames_left: frames, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}

struct Engine {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    scene: Scene,
    guest: Guest,
}

impl Engine {
    fn new(instance: &wgpu::Instance, compatible_surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions { compatible_surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let scene = Scene::new(&device);
        let guest = Guest::new(&device, &queue, &scene.picture)?;
        Ok(Self { adapter, device, queue, scene, guest })
    }

    fn frame(&mut self, time: f32, target: &wgpu::Texture) -> Result<()> {
        self.scene.draw(&self.device, &self.queue, time);
        Ok(self.guest.draw(target, time)?)
    }
}

fn run_offscreen(instance: &wgpu::Instance, frames: u32, path: &Path) -> Result<()> {
    let mut engine = Engine::new(instance, None)?;
    let usage = Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING;
    let target = scene::texture(&engine.device, wgpu::TextureFormat::Rgba8UnormSrgb, 1, usage);
    for frame in 0..frames {
        engine.frame(frame as f32 / 60.0, &target)?;
    }
    let picture = engine.guest.renderer.import_texture(&target, on_wgpu::Alpha::Straight)?;
    Ok(engine.guest.renderer.read_pixels(picture)?.save_png(path)?)
}

struct App {
    instance: wgpu::Instance,
    running: Option<Running>,
    frames_left: Option<u32>,
    result: Result<()>,
}

struct Running {
    engine: Engine,
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
    start: Instant,
}

impl Running {
    fn new(instance: &wgpu::Instance, events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::LogicalSize::<u32>::from(scene::SIZE);
        let attributes = Window::default_attributes().with_title("ashfx: wgpu host").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes)?);
        let surface = instance.create_surface(window.clone())?;
        let running =
            Self { engine: Engine::new(instance, Some(&surface))?, surface, window, start: Instant::now() };
        running.configure().map(|()| running)
    }

    fn configure(&self) -> Result<()> {
        let size = self.window.inner_size();
        let config =
            self.surface.get_default_config(&self.engine.adapter, size.width.max(1), size.height.max(1));
        self.surface.configure(&self.engine.device, &config.context("the GPU cannot show this window")?);
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => {
                self.engine.frame(self.start.elapsed().as_secs_f32(), &image.texture)?;
                self.engine.queue.present(image);
            }
            CurrentSurfaceTexture::Outdated => self.configure()?,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            failure => bail!("the window failed: {failure:?}"),
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.running.is_none() {
            self.result = Running::new(&self.instance, events).map(|running| self.running = Some(running));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.running) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::Resized(_), Some(running)) if self.result.is_ok() => {
                self.result = running.configure()
            }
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
