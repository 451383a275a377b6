//! The `ashfx` command: checks, renders, plays and precompiles shaders.

mod batch;
mod keys;
mod media;
mod play;
mod quad;
mod render;
mod scene;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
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
    Check(batch::Selection),
    /// Draws a shader offscreen, to a PNG file
    Render(render::Arguments),
    /// Plays a shader in a window, and reloads it on save
    Play(play::Arguments),
    /// Writes precompiled shaders, which load without the compiler
    Compile {
        #[command(flatten)]
        selection: batch::Selection,
        /// The folder for the .ashfx files
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Also merges the shaders, in this order, into NAME.ashfx for a post chain
        #[arg(long, value_name = "NAME")]
        chain: Option<String>,
    },
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Check(selection) => batch::check(&selection),
        Command::Render(arguments) => render::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Play(arguments) => play::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Compile { selection, out, chain } => batch::compile(&selection, &out, chain.as_deref()),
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
    say(io::stderr(), format_args!("{heading}{}", message.trim_end()));
}

fn notice(message: impl Display) {
    say(io::stderr(), format_args!("note: {message}"));
}

/// Unlike `println!`, it does not panic once a reader such as `head` has had enough.
fn say(mut to: impl Write, line: impl Display) {
    writeln!(to, "{line}").ok();
}

/// Names the file that an I/O error is about.
fn about(path: &Path) -> impl Fn(io::Error) -> ashfx::Error {
    |cause| ashfx::Error::Io { path: path.to_owned(), cause }
}
