//! Runs the chosen renderers on the chosen scenes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, value_parser};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::scene::{Kind, Scene};
use super::timing::{self, Renderer};

/// Frame times this close are a tie, which CPU time decides.
const TIE: f64 = 1.01;

#[derive(Args)]
pub struct Options {
    /// The scenes to draw [default: all]
    #[arg(long, value_delimiter = ',')]
    pub scenes: Vec<Kind>,
    /// The renderers to run [default: all]
    #[arg(long, value_delimiter = ',')]
    pub renderers: Vec<String>,
    /// Multiplies the number of sprites; 0.05 suits a software driver
    #[arg(long, default_value_t = 1.0, value_parser = parse_scale)]
    pub scale: f64,
    /// The rounds to take the median of
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// The frames in a round [default: as many as take 80 ms]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Keeps each renderer's picture in this folder
    #[arg(long, value_name = "FOLDER")]
    pub pictures: Option<PathBuf>,
}

fn parse_scale(text: &str) -> Result<f64, &'static str> {
    let in_range = |scale: &f64| *scale > 0.0 && *scale <= 100.0;
    text.parse().ok().filter(in_range).ok_or("expected a number above 0 and up to 100")
}

type Open = dyn Fn(&Scene) -> Result<Box<dyn Renderer>>;

/// A row of the table: a renderer, and the scenes that it draws.
pub struct Contender {
    name: &'static str,
    scenes: &'static [Kind],
    setups: Vec<(String, Box<Open>)>,
}

impl Contender {
    pub fn new(name: &'static str, scenes: &'static [Kind]) -> Self {
        Self { name, scenes, setups: Vec::new() }
    }

    /// Adds a way to set the renderer up. Where the best way depends on the machine, add each: all are
    /// timed, and the fastest that works stands for the renderer.
    pub fn setup<R: Renderer + 'static>(
        mut self,
        label: impl Into<String>,
        open: impl Fn(&Scene) -> Result<R> + 'static,
    ) -> Self {
        self.setups.push((label.into(), Box::new(move |scene| Ok(Box::new(open(scene)?)))));
        self
    }

    fn measure_best(&self, scene: &Scene, options: &Options) -> Result<(Measurement, RgbaImage)> {
        let mut results = Vec::new();
        for (label, open) in &self.setups {
            let title = format!("{} {} ({label})", scene.kind, self.name);
            match open(scene) {
                Ok(mut renderer) => {
                    let (measured, picture) = self.measure(label, &mut *renderer, scene, options)?;
                    eprintln!("{title}: {:.3} ms, CPU {:.3}", measured.frame_ms, measured.cpu_ms);
                    results.push((measured, picture));
                }
                Err(error) => eprintln!("{title} is unavailable: {error:#}"),
            }
        }
        let fastest = results.iter().map(|(measured, _)| measured.frame_ms).fold(f64::INFINITY, f64::min);
        let tied = results.into_iter().filter(|(measured, _)| measured.frame_ms <= fastest * TIE);
        tied.min_by(|(a, _), (b, _)| a.cpu_ms.total_cmp(&b.cpu_ms)).context("it could not be set up")
    }

    fn measure(
        &self,
        label: &str,
        renderer: &mut dyn Renderer,
        scene: &Scene,
        options: &Options,
    ) -> Result<(Measurement, RgbaImage)> {
        let timing = timing::time(renderer, scene, options.rounds, options.frames)?;
        let outcome = renderer.finish()?;
        let measurement = Measurement {
            device: outcome.device,
            scene: scene.kind,
            renderer: self.name.to_owned(),
            count: scene.count(),
            cpu_ms: timing.cpu_ms,
            gpu_ms: timing::median(outcome.gpu_ms),
            frame_ms: timing.frame_ms,
            draws: outcome.draws,
            setup: label.to_owned(),
        };
        Ok((measurement, outcome.picture))
    }
}

/// One line of JSON output.
#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub device: String,
    pub scene: Kind,
    pub renderer: String,
    pub count: usize,
    /// Recording and submitting, without the wait for a frame slot.
    pub cpu_ms: f64,
    /// Between timestamps at the two ends of a frame.
    pub gpu_ms: Option<f64>,
    /// Wall time.
    pub frame_ms: f64,
    pub draws: Option<u32>,
    pub setup: String,
}

impl Measurement {
    pub fn picture_path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}-{}.png", self.scene, self.renderer))
    }
}

pub fn measure_all(contenders: &[Contender], options: &Options) -> Result<Vec<Measurement>> {
    let mut measurements = Vec::new();
    for &kind in Kind::value_variants().iter().filter(|kind| is_chosen(&options.scenes, *kind)) {
        let scene = Scene::new(kind, options.scale);
        for contender in contenders {
            if !contender.scenes.contains(&kind) || !is_chosen(&options.renderers, &contender.name) {
                continue;
            }
            let best = contender.measure_best(&scene, options);
            let (measurement, picture) = best.with_context(|| format!("{} on {kind}", contender.name))?;
            if let Some(folder) = &options.pictures {
                let path = measurement.picture_path(folder);
                let failure = || format!("cannot write {}", path.display());
                fs::create_dir_all(folder).with_context(failure)?;
                picture.save(&path).with_context(failure)?;
            }
            measurements.push(measurement);
        }
    }
    Ok(measurements)
}

/// Choosing nothing chooses everything.
fn is_chosen<C: PartialEq<T>, T>(choices: &[C], item: &T) -> bool {
    choices.is_empty() || choices.iter().any(|choice| choice == item)
}

pub fn print_json_lines(measurements: &[Measurement]) -> Result<()> {
    for measurement in measurements {
        println!("{}", serde_json::to_string(measurement)?);
    }
    Ok(())
}
