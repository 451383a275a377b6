//! Draws the benchmark scenes with wgpu and SDL. The `scenes` benchmark runs this program, reads its
//! results and checks its pictures.

#[path = "../../scenes/common/mod.rs"]
mod common;
mod with_sdl;
mod with_wgpu;

use anyhow::Result;
use clap::Parser;

use common::run::{self, Options};

/// Times wgpu and SDL on the benchmark scenes. Prints a line of JSON for each result.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
}

fn main() -> Result<()> {
    let Arguments { options } = Arguments::parse();
    let mut contenders = with_wgpu::contenders()?;
    contenders.extend(with_sdl::contenders());
    run::print_json_lines(&run::measure_all(&contenders, &options)?)
}
