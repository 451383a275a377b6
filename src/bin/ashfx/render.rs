//! `ashfx render`: a shader drawn offscreen, as one picture or a numbered sequence.

use std::path::{Path, PathBuf};

use ashfx::{Device, DeviceOptions, Inputs, Pixels, Renderer, RendererOptions, Result, SurfaceOptions};
use clap::builder::{PathBufValueParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressIterator};
use rayon::prelude::*;

use crate::scene::{Loaded, Scene, Settings};

const FRAME_RATE: f64 = 60.0;
/// Frames wait to be saved together only while they total less than this.
const MOST_UNSAVED_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    /// The file for the last frame or, with %d or %04d in its name, for every frame
    #[arg(long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png_path))]
    out: PathBuf,
    /// How many frames to run, at 60 a second
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(i32).range(1..))]
    frames: i32,
}

fn png_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("the picture is a PNG, so its name must end in .png") }
}

pub fn run(Arguments { settings, out, frames }: &Arguments) -> Result<()> {
    let loaded = Loaded::new(settings)?;
    let sequence = Sequence::of(out);
    if let Some(folder) = out.parent() {
        std::fs::create_dir_all(folder).map_err(crate::about(folder))?;
    }
    // Every pipeline is needed at once or never, so there is nothing to compile ahead.
    let options = RendererOptions { compile_threads: 1, ..RendererOptions::default() };
    let mut renderer = Renderer::new(&Device::new(DeviceOptions::default())?, options)?;
    renderer.set_inputs(Inputs::default());
    let target = renderer.create_surface_with(loaded.size, SurfaceOptions::named("the picture").data())?;
    let scene = Scene::new(&mut renderer, loaded, settings)?;

    let first = if sequence.is_some() || scene.has_memory() { 0 } else { frames - 1 };
    let progress = if frames - first > 1 { ProgressBar::new(*frames as u64) } else { ProgressBar::hidden() };
    let mut unsaved = Vec::new();
    for frame in (first..*frames).progress_with(progress) {
        scene.draw(&mut renderer, target, settings.time + f64::from(frame) / FRAME_RATE, frame)?;
        match &sequence {
            Some(sequence) => unsaved.push((sequence.path(frame), renderer.read_pixels(target)?)),
            None if frame + 1 == *frames => unsaved.push((out.clone(), renderer.read_pixels(target)?)),
            None => renderer.submit()?,
        }
        let bytes: usize = unsaved.iter().map(|(_, pixels)| pixels.bytes().len()).sum();
        if unsaved.len() == rayon::current_num_threads() || bytes >= MOST_UNSAVED_BYTES {
            save(&mut unsaved)?;
        }
    }
    save(&mut unsaved)
}

/// Encoding takes longer than drawing, so all cores share it.
fn save(pictures: &mut Vec<(PathBuf, Pixels)>) -> Result<()> {
    pictures.par_drain(..).try_for_each(|(path, pixels)| pixels.save_png(path))
}

/// A file name with a place for a frame's number, written as for `printf`.
struct Sequence<'a> {
    pattern: &'a Path,
    before: &'a str,
    digits: usize,
    after: &'a str,
}

impl<'a> Sequence<'a> {
    fn of(pattern: &'a Path) -> Option<Self> {
        let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
        Some(Self { pattern, before, digits, after })
    }

    fn path(&self, frame: i32) -> PathBuf {
        let Self { pattern, before, digits, after } = self;
        pattern.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }
}
