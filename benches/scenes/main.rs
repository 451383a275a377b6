//! Times ashfx beside raw Vulkan and, given `--peers`, beside other renderers, and checks that all of them
//! draw the same pictures. `scripts/bench` builds and runs the lot.

mod agreement;
mod chart;
mod common;
mod floor;
mod ours;
mod peers;
mod table;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;

use common::run::{self, Options};

/// Times renderers on the same scenes. Prints a line of JSON for each result, then a table.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The program built from benches/peers, to run as well
    #[arg(long, value_name = "PATH")]
    peers: Option<PathBuf>,
    /// Writes the frame times of the first four scenes to this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { mut options, peers, chart, .. } = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let pictures = options.pictures.get_or_insert_with(|| scratch.path().to_owned()).clone();

    let contenders: Vec<_> = [floor::contender()?].into_iter().chain(ours::contenders()).collect();
    let mut measurements = run::measure_all(&contenders, &options)?;
    if let Some(program) = peers {
        measurements.extend(peers::measure(&program, &options)?);
    }
    run::print_json_lines(&measurements)?;

    let rows = table::rows(&measurements, &pictures)?;
    table::print(&rows);
    if let Some(path) = chart {
        std::fs::write(path, chart::svg(&measurements))?;
    }

    let is_absent = |name: &&String| measurements.iter().all(|measured| measured.renderer != **name);
    if let Some(name) = options.renderers.iter().find(is_absent) {
        bail!("no renderer called {name} draws these scenes; those of benches/peers need --peers");
    }
    ensure!(!rows.is_empty(), "no renderer draws these scenes; those of benches/peers need --peers");
    let disagreeing: Vec<_> = rows.iter().filter(|row| !row.agrees()).map(table::Row::title).collect();
    ensure!(disagreeing.is_empty(), "pictures disagree (--pictures keeps them): {}", disagreeing.join(", "));
    Ok(())
}
