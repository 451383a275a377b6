//! General pipelines, which draw while special ones are being made.
//!
//! Nearly all that a pipeline costs is compiling its code. A *general* one reads the [live](LIVE_SWITCHES) switches from
//! its push constants, so one guess for a variant of a program compiles the code for all its draws. A draw in another
//! blend mode, or on another kind of target, makes a general pipeline of its own, whose code the driver finds in its
//! cache: always with `libraries`, and often without. If it does not, the frame waits, as it would have anyway.

use std::time::{Duration, Instant};

use super::blending::Blending;
use super::vertex_input::VertexInput;
use super::{LivePipeline, PipelineKey, Pipelines, Readiness, log_wait};
use crate::gpu::resources::Resources;
use crate::parallel::Urgency;
use crate::shader::abi::{LIVE_SWITCHES, Switches};
use crate::shader::{Program, Variant};
use crate::types::ProgramId;

/// A driver that takes longer than this for a pipeline has compiled it.
const FROM_CACHE: Duration = Duration::from_millis(5);

impl PipelineKey {
    /// The key of a pipeline that gives the same pixels, and serves as many other keys as it can.
    fn general(&self, program: &Program) -> Self {
        let mut switches = self.switches - Switches::PLAIN - Switches::UNIFORM_BLOCK;
        if program.has_live_switches() {
            switches = switches.difference(LIVE_SWITCHES) | Switches::GENERAL;
        }
        Self { switches, ..self.clone() }
    }
}

impl Pipelines {
    /// Has a general pipeline like this one made, unless that variant of the program has had its guess.
    pub fn guess(&mut self, resources: &Resources, key: &PipelineKey, urgency: Urgency) {
        let (program, code) = (resources.program(key.program), (key.program, key.variant));
        if !self.guesses.contains_key(&code) && VertexInput::new(program, key.mesh.as_ref()).is_ok() {
            let general = key.general(program);
            self.request(resources, &general, urgency);
            self.guesses.insert(code, general);
        }
    }

    /// The switches of the guess for this variant of a program, once it has been compiled.
    pub fn compiled_guess(&mut self, program: ProgramId, variant: Variant) -> Option<Switches> {
        let guess = self.guesses.get(&(program, variant))?.clone();
        (self.readiness(&guess) == Some(Readiness::Ready)).then_some(guess.switches)
    }

    /// The general key that can stand in for one that is not ready.
    pub(super) fn stand_in_key(&mut self, resources: &Resources, key: &PipelineKey) -> Option<PipelineKey> {
        let compiled = self.compiled_guess(key.program, key.variant)?;
        let program = resources.program(key.program);
        let general = key.general(program);
        // A draw that cannot be made must be refused at once.
        let is_valid = || Blending::new(&resources.device, program, key).is_ok();
        (compiled == general.switches && self.readiness(key).is_none() && is_valid()).then_some(general)
    }

    /// A general pipeline to draw with, if its code has been compiled. The special one is then on its way.
    pub(super) fn stand_in(&mut self, resources: &Resources, key: &PipelineKey) -> Option<LivePipeline> {
        let general = self.stand_in_key(resources, key)?;
        if !self.made.contains_key(&general) {
            let start = Instant::now();
            let pipeline = self.factory.create(resources.program(key.program), &general).ok()?;
            self.made.insert(general.clone(), pipeline);
            if start.elapsed() > FROM_CACHE {
                log_wait(resources, key, start);
            }
        }
        self.want(resources, key);
        Some((*self.made[&general].handle, key.switches & LIVE_SWITCHES))
    }

    /// Asks for a special pipeline, and says whether draws should make do without it. A key with [`Switches::GENERAL`]
    /// is content with a general one.
    pub fn want(&mut self, resources: &Resources, key: &PipelineKey) -> bool {
        key.switches.contains(Switches::GENERAL)
            || self.request(resources, key, Urgency::Wanted) == Readiness::Coming
    }
}
