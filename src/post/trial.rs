//! Measures whether a pass is faster as a draw or as a dispatch, on the frames that run it anyway.

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::report::{Hindrance, Verdict, require};
use crate::draw::Assets;
use crate::{Shader, Timing};

/// How many runs a trial takes.
const RUNS: u32 = 12;
/// A run's time arrives within this many submissions, or never.
const LATENCY: u32 = 16;
/// Below this many pixels, either way costs too little to measure.
const MIN_PIXELS: u32 = 128 * 128;
/// The share of a draw's time that a dispatch must stay under, so that noise does not choose it.
const MARGIN: f32 = 0.9;

/// One way of running a pass.
struct Way {
    /// Of the timer around each such run.
    name: Arc<str>,
    /// Other work on the GPU only ever adds time, so the least is the truest.
    best: Option<Duration>,
}

struct Trial {
    shader: Shader,
    runs: u32,
    /// A draw, then a dispatch.
    ways: [Way; 2],
}

#[derive(Default)]
pub(super) struct Trials {
    /// By the shader's stamp and the size, to within a factor of four in area.
    trials: FxHashMap<(u32, u32), Trial>,
    /// For how many more submissions times may arrive.
    listening: u32,
}

pub(super) fn is_measurable(size: UVec2) -> Verdict {
    require(size.element_product() >= MIN_PIXELS, Hindrance::Small)
}

impl Trials {
    /// Whether this run should be a dispatch and, during the trial, the name to time it under.
    pub fn choose(&mut self, shader: Shader, stamp: u32, size: UVec2) -> (Verdict, Option<Arc<str>>) {
        let class = size.element_product().ilog(4);
        let way = |way| Way { name: format!("trial {stamp}.{class} as a {way}").into(), best: None };
        let new = || Trial { shader, runs: 0, ways: ["draw", "dispatch"].map(way) };
        let trial = self.trials.entry((stamp, class)).or_insert_with(new);
        if trial.runs < RUNS {
            trial.runs += 1;
            self.listening = LATENCY;
            // In pairs, so that both ways are heard of even if every other recording's times are missed.
            // Draws come first and last, so that a GPU whose clock is rising does not favour dispatches.
            let way = (trial.runs / 2 % 2) as usize;
            return (require(way == 1, Hindrance::Unmeasured), Some(trial.ways[way].name.clone()));
        }
        let verdict = match trial.ways.each_ref().map(|way| way.best) {
            [Some(draw), Some(dispatch)] => {
                require(dispatch < draw.mul_f32(MARGIN), Hindrance::NoFaster { draw, dispatch })
            }
            _ => Err(Hindrance::Unmeasured),
        };
        (verdict, None)
    }

    /// Seeing the same times twice does no harm.
    pub fn gather(&mut self, timings: &[Timing]) {
        if self.listening == 0 {
            return;
        }
        for way in self.trials.values_mut().flat_map(|trial| &mut trial.ways) {
            let times = timings.iter().filter(|timing| timing.name == way.name).map(|timing| timing.duration);
            way.best = times.filter(|time| !time.is_zero()).chain(way.best).min();
        }
    }

    pub fn age(&mut self) {
        self.listening = self.listening.saturating_sub(1);
    }

    pub fn sweep(&mut self, assets: &Assets) {
        self.trials.retain(|&(stamp, _), trial| assets.has_revision(trial.shader, stamp));
    }
}

impl Assets {
    /// Whether a shader has been neither freed nor reloaded since it had this stamp.
    pub(super) fn has_revision(&self, shader: Shader, stamp: u32) -> bool {
        self.shaders.get(shader).is_some_and(|info| info.stamp == stamp)
    }
}
