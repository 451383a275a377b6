//! What a frame costs through wgpu, beside the same frame on a renderer of our own.
//!
//! `cargo bench --features wgpu --bench wgpu`. "CPU" is the median time to draw and submit a frame. "Alone" is from its start
//! until the GPU has finished it and it is cleared up, with no other in flight. "Frame" is the mean time when frames overlap, as in a game.

use std::time::{Duration, Instant};

use anyhow::Result;
use ashfx::effects::Vignette;
use ashfx::glam::{UVec2, Vec2, Vec3, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::*;
use wgpu::TextureUsages as Usage;

const SCREEN: UVec2 = UVec2::new(1920, 1080);
const RUN: Duration = Duration::from_millis(200);
/// The best of these counts, and they take turns, so that a busy moment hits no one renderer.
const ROUNDS: usize = 5;

struct Scene {
    sprites: [Sprite; 8],
    places: Vec<Vec2>,
    /// The engine's picture: one of wgpu's textures, or on our own renderer a surface.
    backdrop: Surface,
    world: Surface,
}

type Draw = fn(&Scene, &mut Frame);
const SCENES: [(&str, Draw); 3] = [
    ("HUD", Scene::hud),
    ("post pass and HUD", Scene::post),
    ("50,000 sprites, post pass, HUD", Scene::sprites),
];

impl Scene {
    fn new(renderer: &mut Renderer, backdrop: Surface) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut sprites = [renderer.white(); 8];
        for sprite in &mut sprites {
            let image = RgbaImage::from_pixel(16, 16, Rgba([rng.u8(..), rng.u8(..), rng.u8(..), 200]));
            *sprite = renderer.create_sprite(&image, SpriteOptions::default())?;
        }
        let places = (0..50_000).map(|_| vec2(rng.f32(), rng.f32()) * SCREEN.as_vec2()).collect();
        Ok(Self { sprites, places, backdrop, world: renderer.create_surface(SCREEN)? })
    }

    /// Not through `gui`, which would have our own renderer show its application surface first. It does clear its output.
    fn hud(&self, frame: &mut Frame) {
        self.draw_hud(frame.default_font(), frame.output_canvas());
    }

    fn draw_hud(&self, font: Font, mut gui: Canvas) {
        gui.draw_all((0..20).map(|index| self.sprites[index % 8].at((20.0 * index as f32, 8.0))));
        gui.draw(font.text("Score 12,400\nLevel 3").at((8.0, 40.0)));
    }

    fn post(&self, frame: &mut Frame) {
        Self::show(self.backdrop, frame);
        self.draw_hud(frame.default_font(), frame.gui());
    }

    fn show(surface: Surface, frame: &mut Frame) {
        frame.show(surface);
        frame.post(&[Vignette::default()]);
    }

    fn sprites(&self, frame: &mut Frame) {
        let draws =
            self.places.iter().zip(self.sprites.iter().cycle()).map(|(&place, sprite)| sprite.at(place));
        frame.canvas_on(self.world).draw_all(draws);
        Self::show(self.world, frame);
        self.draw_hud(frame.default_font(), frame.gui());
    }
}

enum Runner {
    Own(Box<Renderer>),
    Wgpu(Box<on_wgpu::Renderer>, wgpu::Device, wgpu::Texture),
}

impl Runner {
    fn own() -> Result<(Self, Scene)> {
        let mut renderer =
            Renderer::new(&Device::new(DeviceOptions::default())?, RendererOptions::default())?;
        renderer.add_offscreen(SCREEN, OutputOptions::default())?;
        println!("Our own renderer is on {}", renderer.device().name());
        let backdrop = renderer.create_surface_with(SCREEN, SurfaceOptions::default().data())?;
        let scene = Scene::new(&mut renderer, backdrop)?;
        Ok((Self::Own(Box::new(renderer)), scene))
    }

    fn on_wgpu((device, queue): (wgpu::Device, wgpu::Queue)) -> Result<(Self, Scene)> {
        let [target, backdrop] = [(); 2].map(|()| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: SCREEN.x, height: SCREEN.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        });
        let mut renderer = on_wgpu::Renderer::new(&device, &queue, RendererOptions::default())?;
        let backdrop = renderer.import_surface(&backdrop, on_wgpu::Alpha::Straight)?;
        let scene = Scene::new(&mut renderer, backdrop)?;
        Ok((Self::Wgpu(Box::new(renderer), device, target), scene))
    }

    fn submit_frame(&mut self, scene: &Scene, draw: Draw) -> Result<()> {
        match self {
            Self::Own(renderer) => {
                let mut frame = renderer.begin_frame()?;
                draw(scene, &mut frame);
                frame.present()?;
            }
            Self::Wgpu(renderer, _, target) => {
                let mut frame = renderer.begin_frame(target)?;
                draw(scene, &mut frame);
                frame.finish()?;
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        match self {
            Self::Own(renderer) => renderer.wait_until_idle()?,
            Self::Wgpu(renderer, device, _) => {
                device.poll(wgpu::PollType::wait_indefinitely())?;
                renderer.wait_for_slot()?;
            }
        }
        Ok(())
    }

    /// "CPU", "alone" and "frame", in milliseconds.
    fn measure(&mut self, scene: &Scene, draw: Draw) -> Result<Vec3> {
        // This one makes the pipelines, or wakes the device.
        self.submit_frame(scene, draw)?;
        match self {
            Self::Own(renderer) => renderer.finish_compiling(),
            Self::Wgpu(renderer, ..) => renderer.finish_compiling(),
        }
        self.wait()?;
        let (run, mut times) = (Instant::now(), Vec::new());
        while run.elapsed() < RUN {
            let start = Instant::now();
            self.submit_frame(scene, draw)?;
            let submitted = start.elapsed();
            self.wait()?;
            times.push([submitted, start.elapsed()]);
        }
        let [cpu, alone] = [0, 1].map(|part| {
            times.sort_unstable_by_key(|time| time[part]);
            times[times.len() / 2][part]
        });
        let start = Instant::now();
        times.iter().try_for_each(|_| self.submit_frame(scene, draw))?;
        self.wait()?;
        let frame = start.elapsed() / times.len() as u32;
        Ok(Vec3::from([cpu, alone, frame].map(|time| time.as_secs_f32() * 1e3)))
    }
}

fn main() -> Result<()> {
    let backends = wgpu::Backends::VULKAN;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    println!("wgpu is on {}", adapter.get_info().name);
    let mut runners = [
        ("our own", Runner::own()?),
        ("wgpu, our features", Runner::on_wgpu(on_wgpu::request_device(&adapter, &Default::default())?)?),
        ("wgpu, default", Runner::on_wgpu(pollster::block_on(adapter.request_device(&Default::default()))?)?),
    ];

    let titles = ["CPU", "alone", "frame"].map(|title| format!("{title:>6} ms     more"));
    println!("{:<32} {:<20} {}", "scene", "device", titles.join(" "));
    for (scene_name, draw) in SCENES {
        let mut best = [Vec3::INFINITY; 3];
        for _ in 0..ROUNDS {
            for (best, (_, (runner, scene))) in best.iter_mut().zip(&mut runners) {
                *best = best.min(runner.measure(scene, draw)?);
            }
        }
        for (time, (name, _)) in best.into_iter().zip(&runners) {
            let columns = [0, 1, 2].map(|at| format!("{:>9.3} {:>+8.3}", time[at], time[at] - best[0][at]));
            println!("{scene_name:<32} {name:<20} {}", columns.join(" "));
        }
    }
    Ok(())
}
