//! The `ashfx` command: checks, renders, plays and precompiles shaders.

mod batch;
mod quad;
mod render;
mod settings;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs GameMaker and Shadertoy shaders on Vulkan, unchanged.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 1 for bad input, 2 for bad usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compiles and links shaders. Needs no GPU
    Check {
        /// Shader files, or folders to search
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Draws a shader offscreen, to a PNG file
    Render(render::Arguments),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Check { paths } => batch::check(&paths),
        Command::Render(arguments) => render::run(&arguments).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

/// A compile error comes with its own heading.
fn report(error: &ashfx::Error) {
    let message = error.to_string();
    let heading = if message.starts_with("error") { "" } else { "error: " };
    eprintln!("{heading}{}", message.trim_end());
}
