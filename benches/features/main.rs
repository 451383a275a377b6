//! Times each feature through the public API, at a usual size and at ten times that.

mod blur;
mod drawing;
#[cfg(feature = "text")]
mod fonts;
mod game;
mod loading;
mod objects;
mod shadertoy;
mod stopwatch;

use std::path::PathBuf;

use anyhow::Result;
use ashfx::{Device, DeviceOptions};
use clap::{Parser, ValueEnum};

use self::stopwatch::Stopwatch;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// A game-like frame
    Game,
    /// Objects that each set a shader, a blend mode, a scissor or a matrix
    Objects,
    /// Sprites, layers, sorting, text, shapes and meshes
    Drawing,
    /// Blur and bloom at 4K, beside plain Gaussian passes
    Blur,
    /// Packing, upload and readback
    Loading,
    /// Many font files at once
    #[cfg(feature = "text")]
    Fonts,
    /// The shaders of --shadertoys, beside the same on a plain uniform buffer
    Shadertoy,
}

/// Prints a line of JSON for each result, and a table on standard error.
#[derive(Parser)]
struct Arguments {
    /// What to time [default: all]
    #[arg(long, value_delimiter = ',')]
    groups: Vec<Group>,
    /// Multiplies counts and areas; 0.02 suits a software driver
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// A folder of Shadertoy shaders, of which the 20 slowest single-pass ones are compared
    #[arg(long, value_name = "FOLDER")]
    shadertoys: Option<PathBuf>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let stopwatch = Stopwatch::new(Device::new(DeviceOptions::default())?, arguments.scale);
    let chosen = |group: &&Group| arguments.groups.is_empty() || arguments.groups.contains(group);
    for group in Group::value_variants().iter().filter(chosen) {
        match (group, &arguments.shadertoys) {
            (Group::Game, _) => game::run(&stopwatch)?,
            (Group::Objects, _) => objects::run(&stopwatch)?,
            (Group::Drawing, _) => drawing::run(&stopwatch)?,
            (Group::Blur, _) => blur::run(&stopwatch)?,
            (Group::Loading, _) => loading::run(&stopwatch)?,
            #[cfg(feature = "text")]
            (Group::Fonts, _) => fonts::run(&stopwatch)?,
            (Group::Shadertoy, Some(folder)) => shadertoy::run(&stopwatch, folder)?,
            (Group::Shadertoy, None) => {
                eprintln!("shadertoy: not timed, since no --shadertoys folder was given")
            }
        }
    }
    Ok(())
}
