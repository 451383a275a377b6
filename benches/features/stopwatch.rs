//! Timing and reporting.

use std::time::{Duration, Instant};

use anyhow::Result;
use ashfx::glam::{UVec2, Vec2, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::{Device, Renderer, RendererOptions};
use fastrand::Rng;

pub const SCREEN: UVec2 = UVec2::new(1920, 1080);

/// Enough for buffers to reach their size.
const WARM_FRAMES: usize = 20;
const MIN_FRAMES: usize = 9;
const MIN_TIME: Duration = Duration::from_millis(100);

/// Medians, in milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Times {
    pub cpu: f64,
    pub gpu: f64,
    pub draws: u32,
}

pub struct Stopwatch {
    device: Device,
    scale: f64,
}

impl Stopwatch {
    pub fn new(device: Device, scale: f64) -> Self {
        eprintln!(
            "On {}\n{:<34} {:>9} {:>9} {:>9} {:>7}",
            device.name(),
            "work",
            "count",
            "CPU ms",
            "GPU ms",
            "draws"
        );
        Self { device, scale }
    }

    pub fn renderer(&self) -> Result<Renderer> {
        Ok(Renderer::new(&self.device, RendererOptions::default())?)
    }

    pub fn count(&self, usual: usize) -> usize {
        (usual as f64 * self.scale).ceil() as usize
    }

    /// A count, and ten times it.
    pub fn counts(&self, usual: usize) -> [usize; 2] {
        [1, 10].map(|factor| factor * self.count(usual))
    }

    pub fn size(&self, usual: UVec2) -> UVec2 {
        (usual.as_dvec2() * self.scale.sqrt()).ceil().as_uvec2()
    }

    /// Times a frame that `draw` records, with its submission and without the wait for a frame slot.
    pub fn frames(
        &self,
        renderer: &mut Renderer,
        mut draw: impl FnMut(&mut Renderer) -> Result<()>,
    ) -> Result<Times> {
        let mut frame = |renderer: &mut Renderer| -> Result<_> {
            renderer.wait_for_slot()?;
            let start = Instant::now();
            draw(renderer)?;
            renderer.submit()?;
            Ok((start.elapsed(), renderer.timings().first().map_or(Duration::ZERO, |frame| frame.duration)))
        };
        for _ in 0..WARM_FRAMES {
            frame(renderer)?;
            renderer.finish_compiling();
        }
        let (start, mut samples) = (Instant::now(), (Vec::new(), Vec::new()));
        while samples.0.len() < MIN_FRAMES || start.elapsed() < MIN_TIME {
            samples.extend([frame(renderer)?]);
        }
        let stats = renderer.stats();
        renderer.wait_until_idle()?;
        Ok(Times { cpu: median(samples.0), gpu: median(samples.1), draws: stats.draws + stats.dispatches })
    }

    /// Times work from its start until the GPU has finished it, on a new renderer each time.
    pub fn once<T>(
        &self,
        mut set_up: impl FnMut(&mut Renderer) -> Result<T>,
        mut work: impl FnMut(&mut Renderer, T) -> Result<()>,
    ) -> Result<Times> {
        let mut run = || -> Result<_> {
            let mut renderer = self.renderer()?;
            let made = set_up(&mut renderer)?;
            renderer.wait_until_idle()?;
            let start = Instant::now();
            work(&mut renderer, made)?;
            renderer.wait_until_idle()?;
            Ok(start.elapsed())
        };
        Ok(Times { cpu: median(vec![run()?, run()?, run()?]), ..Times::default() })
    }

    pub fn report(&self, work: &str, count: usize, Times { cpu, gpu, draws }: Times) {
        eprintln!("{work:<34} {count:>9} {cpu:>9.3} {gpu:>9.3} {draws:>7}");
        let device = self.device.name();
        println!(
            "{}",
            serde_json::json!({ "device": device, "work": work, "count": count, "cpu_ms": cpu, "gpu_ms": gpu, "draws": draws })
        );
    }
}

fn median(mut samples: Vec<Duration>) -> f64 {
    samples.sort_unstable();
    samples[samples.len() / 2].as_secs_f64() * 1e3
}

pub fn anywhere(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * SCREEN.as_vec2()
}

/// A ball of some colour on a transparent ground.
pub fn ball(rng: &mut Rng, side: u32) -> RgbaImage {
    let [r, g, b] = [(); 3].map(|()| rng.u8(64..));
    RgbaImage::from_fn(side, side, |x, y| {
        let inside = 1.0 - ((vec2(x as f32, y as f32) + 0.5) * 2.0 / side as f32 - 1.0).length();
        Rgba([r, g, b, (inside * 1024.0) as u8])
    })
}
