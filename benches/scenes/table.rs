//! Sets each result beside the others of its scene, as a table for people.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use crate::agreement::{self, LEVELS, SHARE};
use crate::common::run::Measurement;
use crate::common::scene::Kind;
use crate::floor;

const OURS: &str = "ashfx";
const HEADINGS: &str = "scene,renderer,count,frame ms,CPU ms,GPU ms,draws,\
                        frame/base,CPU/base,frame/ashfx,CPU/ashfx,differ,setup";
const TEXT_COLUMNS: [&str; 3] = ["scene", "renderer", "setup"];

pub struct Row<'a> {
    measured: &'a Measurement,
    /// What the scene is judged by: the floor, or without one, the fastest peer.
    base: &'a Measurement,
    ours: Option<&'a Measurement>,
    /// Against the base's picture, and so absent for the base itself.
    differing_share: Option<f64>,
}

impl Row<'_> {
    pub fn title(&self) -> String {
        format!("{} and {} on {}", self.measured.renderer, self.base.renderer, self.measured.scene)
    }

    pub fn agrees(&self) -> bool {
        self.differing_share.is_none_or(|share| share <= SHARE)
    }

    fn cells(&self) -> Vec<String> {
        let Self { measured, base, ours, differing_share } = *self;
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
        let time = |milliseconds: f64| format!("{milliseconds:.3}");
        let frame_ratio = |other: &Measurement| format!("{:.2}x", measured.frame_ms / other.frame_ms);
        let cpu_ratio = |other: &Measurement| format!("{:.2}x", measured.cpu_ms / other.cpu_ms);
        vec![
            measured.scene.to_string(),
            measured.renderer.clone(),
            measured.count.to_string(),
            time(measured.frame_ms),
            time(measured.cpu_ms),
            or_dash(measured.gpu_ms.map(time)),
            or_dash(measured.draws.map(|draws| draws.to_string())),
            frame_ratio(base),
            cpu_ratio(base),
            or_dash(ours.map(frame_ratio)),
            or_dash(ours.map(cpu_ratio)),
            differing_share.map_or_else(|| "base".to_owned(), |share| format!("{:.3}%", share * 100.0)),
            measured.setup.clone(),
        ]
    }
}

/// Groups the results by scene, and compares the pictures that were saved in `pictures`.
pub fn rows<'a>(measurements: &'a [Measurement], pictures: &Path) -> Result<Vec<Row<'a>>> {
    let mut rows = Vec::new();
    for &kind in Kind::value_variants() {
        let scene = measurements.iter().filter(|measured| measured.scene == kind);
        let rank = |of: &Measurement| (of.renderer != floor::NAME, of.renderer.starts_with(OURS));
        let base = scene.clone().min_by(|a, b| rank(a).cmp(&rank(b)).then(a.frame_ms.total_cmp(&b.frame_ms)));
        let Some(base) = base else { continue };
        let ours = scene.clone().find(|measured| measured.renderer == OURS);
        for measured in scene {
            let compare =
                || agreement::differing_share(&measured.picture_path(pictures), &base.picture_path(pictures));
            let differing_share = (measured.renderer != base.renderer).then(compare).transpose()?;
            rows.push(Row { measured, base, ours, differing_share });
        }
    }
    Ok(rows)
}

pub fn print(rows: &[Row]) {
    let mut devices: Vec<_> = rows.iter().map(|row| row.measured.device.as_str()).collect();
    devices.sort_unstable();
    devices.dedup();
    println!("\nOn {}\n", devices.join("; "));

    let headings: Vec<_> = HEADINGS.split(',').map(str::to_owned).collect();
    let lines: Vec<_> = [headings.clone()].into_iter().chain(rows.iter().map(Row::cells)).collect();
    for line in &lines {
        let padded = line.iter().enumerate().map(|(column, cell)| {
            let width = lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
            let is_text = TEXT_COLUMNS.contains(&headings[column].as_str());
            if is_text { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        println!("{}", padded.collect::<Vec<_>>().join("  ").trim_end());
    }
    println!("\nbase: the floor, or in a scene without one, the fastest peer.");
    let percent = SHARE * 100.0;
    println!("differ: drawn pixels more than {LEVELS} of 255 from the base's; over {percent}% fails.");
}
