//! The command line that every example shares.

use std::path::PathBuf;
use std::process::ExitCode;

use ashfx::window::{App, WindowOptions};
use ashfx::{Renderer, Result};
use clap::Parser;

/// An example of ashfx.
#[derive(Parser)]
#[group(skip)]
pub struct Arguments {
    /// Exit after this many frames.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Draw offscreen, with no need of a display, and write the last frame to this file.
    #[arg(long, value_name = "FILE.png")]
    pub out: Option<PathBuf>,
}

impl Arguments {
    /// Runs the app as these arguments say. An example with more of its own flattens them into its parser.
    pub fn run<A: App>(
        self,
        options: WindowOptions,
        create: impl FnOnce(&mut Renderer) -> Result<A>,
    ) -> ExitCode {
        match ashfx::window::run(WindowOptions { frames: self.frames, out: self.out, ..options }, create) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::FAILURE
            }
        }
    }
}

/// Runs the app as the command line says.
#[allow(dead_code, reason = "an example with arguments of its own calls `Arguments::run`")]
pub fn run<A: App>(options: WindowOptions, create: impl FnOnce(&mut Renderer) -> Result<A>) -> ExitCode {
    Arguments::parse().run(options, create)
}
