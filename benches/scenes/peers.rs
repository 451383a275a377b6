//! Runs the program of the `peers` package, and collects its results.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::common::run::{Measurement, Options};

pub fn measure(program: &Path, options: &Options) -> Result<Vec<Measurement>> {
    let mut command = Command::new(program);
    command
        .args(options.scenes.iter().map(|scene| format!("--scenes={scene}")))
        .args(options.renderers.iter().map(|renderer| format!("--renderers={renderer}")))
        .arg(format!("--scale={}", options.scale))
        .arg(format!("--rounds={}", options.rounds))
        .args(options.frames.map(|frames| format!("--frames={frames}")))
        .stderr(Stdio::inherit());
    if let Some(folder) = &options.pictures {
        command.arg("--pictures").arg(folder);
    }
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(output.status.success(), "{} failed with {}", program.display(), output.status);

    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    lines.collect::<Result<_, _>>().context("the peers printed something other than results")
}
