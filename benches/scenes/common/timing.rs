//! The timing loop, and what it asks of a renderer.

use std::time::{Duration, Instant};

use anyhow::Result;
use image::RgbaImage;

use super::scene::Scene;

pub const FRAMES_IN_FLIGHT: usize = 2;

/// Long enough for a GPU to raise its clocks.
const WARM_UP: Duration = Duration::from_millis(200);
const ROUND: Duration = Duration::from_millis(80);

/// A renderer that has been set up for one scene.
pub trait Renderer {
    /// Waits until fewer than [`FRAMES_IN_FLIGHT`] frames are unfinished, then records and submits one.
    /// Returns the length of that wait, which is not counted as CPU time.
    fn draw_frame(&mut self, scene: &Scene) -> Result<Duration>;

    /// Waits for whatever other threads compile.
    fn finish_compiling(&mut self) {}

    /// Waits for the last frame and reads it back.
    fn finish(&mut self) -> Result<Outcome>;
}

pub struct Outcome {
    pub device: String,
    pub picture: RgbaImage,
    /// The milliseconds between the timestamps of some recent frames; empty without timestamps.
    pub gpu_ms: Vec<f64>,
    /// Draws and dispatches in a frame, where the renderer tells.
    pub draws: Option<u32>,
}

/// Medians, in milliseconds a frame.
pub struct Timing {
    pub cpu_ms: f64,
    pub frame_ms: f64,
}

/// Times `rounds` rounds of `frames` frames, or by default, of as many as fill [`ROUND`].
///
/// The queue stays full from the warm-up to the end, so no round pays for filling or draining it.
pub fn time(renderer: &mut dyn Renderer, scene: &Scene, rounds: u32, frames: Option<u32>) -> Result<Timing> {
    // The first use of each slot may compile pipelines and grow buffers.
    for _ in 0..=FRAMES_IN_FLIGHT {
        renderer.draw_frame(scene)?;
        renderer.finish_compiling();
    }
    let warm_up = Instant::now();
    let mut warm_frames = 0;
    while warm_up.elapsed() < WARM_UP {
        renderer.draw_frame(scene)?;
        warm_frames += 1;
    }
    let frames_to_fill_round = (f64::from(warm_frames) * ROUND.div_duration_f64(warm_up.elapsed())) as u32;
    let frames = frames.unwrap_or(frames_to_fill_round.max(1).next_multiple_of(FRAMES_IN_FLIGHT as u32));

    let mut cpu_ms = Vec::with_capacity(rounds as usize * frames as usize);
    let mut frame_ms = Vec::with_capacity(rounds as usize);
    for _ in 0..rounds {
        let round = Instant::now();
        for _ in 0..frames {
            let (waited, took) = timed(|| renderer.draw_frame(scene))?;
            cpu_ms.push(milliseconds(took.saturating_sub(waited)));
        }
        frame_ms.push(milliseconds(round.elapsed()) / f64::from(frames));
    }
    let medians = median(cpu_ms).zip(median(frame_ms));
    let (cpu_ms, frame_ms) = medians.ok_or_else(|| anyhow::anyhow!("no frame was timed"))?;
    Ok(Timing { cpu_ms, frame_ms })
}

/// What `work` gives, and how long it took.
pub fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

pub fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// Hands out a pair of timestamp queries to each frame. They are read only at the end, so reading them
/// costs the timed frames nothing.
#[derive(Default)]
pub struct TimestampRing {
    frames: u32,
}

impl TimestampRing {
    pub const QUERIES: u32 = 128;

    /// The query for the start of a new frame. The one after it is for the end.
    pub fn advance(&mut self) -> u32 {
        self.frames += 1;
        (self.frames - 1) * 2 % Self::QUERIES
    }

    /// How many queries have been written.
    pub fn written(&self) -> u32 {
        (self.frames * 2).min(Self::QUERIES)
    }

    pub fn milliseconds(ticks: &[u64], nanoseconds_a_tick: f32) -> Vec<f64> {
        let span = |[start, end]: &[u64; 2]| end.wrapping_sub(*start) as f64 * f64::from(nanoseconds_a_tick);
        ticks.as_chunks().0.iter().map(|pair| span(pair) / 1e6).collect()
    }
}
