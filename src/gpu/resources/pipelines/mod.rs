//! The pipelines made so far, by key. `create` makes one, with `vertex_input` and `blending`, and `driver_cache` keeps
//! the driver's work between runs. Other threads make those that are asked for ahead, and meanwhile `stand_ins` draw.
//!
//! Which key a batch needs is for the executors in `replay` to say.

mod blending;
mod create;
mod driver_cache;
mod libraries;
mod stand_ins;
mod vertex_input;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use self::create::{Factory, Pipeline};
pub(in crate::gpu) use self::create::{GraphicsDesc, PipelineKey};
use self::driver_cache::DriverCache;
pub(in crate::gpu) use self::vertex_input::{DEFAULT_ATTRIBUTES, INSTANCE_BINDING};
use super::Resources;
use crate::Result;
use crate::parallel::{self, Task, Urgency, Workers};
use crate::shader::Variant;
use crate::shader::abi::Switches;
use crate::types::ProgramId;

/// A program whose pipeline takes this long gets no guesses. They would take longer still, and could hold up an exit.
const TOO_SLOW_TO_GUESS: Duration = Duration::from_secs(1);

/// A pipeline, and the switches that it is to be given as push constants.
pub(in crate::gpu) type LivePipeline = (vk::Pipeline, Switches);

/// Whether a draw would find its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Readiness {
    Ready,
    /// Another thread is making it, or soon will.
    Coming,
    /// There is no thread for it, or it could not be made. A draw that needs it makes it, or says why it cannot.
    NotComing,
}

/// A pipeline that was left to the workers.
enum Ahead {
    /// It gives what [`Factory::create_ahead`] does.
    Coming(Task<Result<Option<Pipeline>>>),
    /// Its code is in the driver's cache.
    Rehearsed,
    Failed,
}

pub(in crate::gpu) struct Pipelines {
    /// First, so that no thread is left when the rest goes.
    pub workers: Workers,
    made: FxHashMap<PipelineKey, Pipeline>,
    ahead: FxHashMap<PipelineKey, Ahead>,
    /// The general key that each variant of a program is first compiled for.
    guesses: FxHashMap<(ProgramId, Variant), PipelineKey>,
    factory: Arc<Factory>,
    pub threads: u32,
    created: u64,
}

fn log_wait(resources: &Resources, key: &PipelineKey, start: Instant) {
    let (time, shader) = (start.elapsed(), resources.program(key.program).name());
    log::info!("a frame waited {time:.1?} for a pipeline of {shader}; `prepare` makes them ahead");
}

impl Pipelines {
    pub fn new(resources: &Resources, cache_dir: Option<&Path>, threads: u32) -> Result<Self> {
        let (device, render_passes) = (resources.device.clone(), resources.render_passes.clone());
        let factory =
            Arc::new(Factory { cache: DriverCache::new(&device, cache_dir)?, device, render_passes });
        #[cfg(unix)]
        crate::gpu::exit::stop_workers_at_exit();
        let (made, ahead, guesses, created) = Default::default();
        Ok(Self { workers: Workers::new(threads), made, ahead, guesses, factory, threads, created })
    }

    pub fn find(&self, key: &PipelineKey) -> Option<LivePipeline> {
        self.made.get(key).map(|pipeline| (*pipeline.handle, Switches::empty()))
    }

    /// Finds one or a stand-in, waits for it, or makes it.
    pub fn get(&mut self, resources: &Resources, key: PipelineKey) -> Result<LivePipeline> {
        if let Some(pipeline) = self.find(&key).or_else(|| self.stand_in(resources, &key)) {
            return Ok(pipeline);
        }
        let (start, before) = (Instant::now(), self.created);
        self.make_all(resources, vec![key.clone()])?;
        if self.created != before {
            log_wait(resources, &key, start);
        }
        Ok((*self.made[&key].handle, Switches::empty()))
    }

    /// Whether [`Self::get`] would have to wait.
    pub fn is_lacking(&mut self, resources: &Resources, key: &PipelineKey) -> bool {
        self.readiness(key) != Some(Readiness::Ready) && self.stand_in_key(resources, key).is_none()
    }

    pub fn has(&self, key: &PipelineKey) -> bool {
        self.made.contains_key(key)
    }

    /// Has another thread make it, if it is missing. This never waits.
    pub fn request(&mut self, resources: &Resources, key: &PipelineKey, urgency: Urgency) -> Readiness {
        if self.made.contains_key(key) {
            return Readiness::Ready;
        }
        self.readiness(key).unwrap_or_else(|| {
            let ahead = self.ahead.entry(key.clone()).or_insert_with(|| {
                let (factory, program, key) =
                    (self.factory.clone(), resources.program(key.program).clone(), key.clone());
                Ahead::Coming(Task::new(move || factory.create_ahead(&program, &key)))
            });
            let is_queued = matches!(ahead, Ahead::Coming(task) if self.workers.queue(task, urgency));
            if is_queued { Readiness::Coming } else { Readiness::NotComing }
        })
    }

    /// What has come of leaving it to the workers, if anything has yet.
    fn readiness(&mut self, key: &PipelineKey) -> Option<Readiness> {
        if matches!(self.ahead.get(key), Some(Ahead::Coming(task)) if task.has_ended()) {
            self.collect(key);
        }
        match self.ahead.get(key) {
            Some(Ahead::Coming(_)) => None,
            Some(Ahead::Rehearsed) => Some(Readiness::Ready),
            Some(Ahead::Failed) => Some(Readiness::NotComing),
            None => self.made.contains_key(key).then_some(Readiness::Ready),
        }
    }

    /// Takes the result of its task, which has begun, and waits for that if need be.
    fn collect(&mut self, key: &PipelineKey) {
        let Some((key, ahead)) = self.ahead.remove_entry(key) else { return };
        let Ahead::Coming(task) = ahead else { return drop(self.ahead.insert(key, ahead)) };
        match task.finish() {
            Some(Ok(Some(pipeline))) => drop(self.made.insert(key, pipeline)),
            Some(Ok(None)) => drop(self.ahead.insert(key, Ahead::Rehearsed)),
            _ => drop(self.ahead.insert(key, Ahead::Failed)),
        }
    }

    /// Makes all that are missing, on several threads if there are many, and gives the first failure.
    pub fn make_all(&mut self, resources: &Resources, mut keys: Vec<PipelineKey>) -> Result<()> {
        let mut seen = FxHashSet::default();
        keys.retain(|key| seen.insert(key.clone()));
        let is_late = |key: &&PipelineKey| self.readiness(key) != Some(Readiness::Ready);
        let late = Vec::from_iter(keys.iter().filter(is_late).cloned());
        // What no worker has begun is made here, before waiting for the rest.
        let (begun, rest): (Vec<_>, _) = keys.into_iter().partition(|key| match self.ahead.get(key) {
            Some(Ahead::Coming(task)) => !task.cancel(),
            _ => false,
        });
        let result = self.make_here(resources, rest);
        begun.iter().for_each(|key| self.collect(key));
        // One that failed on another thread is tried again, which gives its error.
        let result = result.and(self.make_here(resources, begun));
        self.created += late.iter().filter(|key| self.made.contains_key(key)).count() as u64;
        result
    }

    fn make_here(&mut self, resources: &Resources, mut keys: Vec<PipelineKey>) -> Result<()> {
        keys.retain(|key| !self.made.contains_key(key));
        if keys.is_empty() {
            return Ok(());
        }
        let create = |key: &PipelineKey| {
            let start = Instant::now();
            (self.factory.create(resources.program(key.program), key), start.elapsed())
        };
        // Once a game is under way, one stall is no reason to put off what would prevent the next.
        let holds = parallel::spreads(keys.len()) || !self.workers.has_guessed();
        let _hold = holds.then(|| self.workers.hold_guesses());
        let pipelines = parallel::map(&keys, self.threads, create);
        let mut result = Ok(());
        for (key, (pipeline, time)) in keys.into_iter().zip(pipelines) {
            if time > TOO_SLOW_TO_GUESS {
                let guesses = self.guesses.values().filter(|guess| guess.program == key.program);
                guesses.for_each(|guess| drop(self.ahead.remove(guess)));
            }
            self.ahead.remove(&key);
            result = result.and(pipeline.map(|pipeline| _ = self.made.insert(key, pipeline)));
        }
        result
    }

    /// Destroys those for something that no recording uses any more. One that is being made goes when it is done.
    pub fn forget(&mut self, is_gone: impl Fn(&PipelineKey) -> bool) {
        self.made.retain(|key, _| !is_gone(key));
        self.ahead.retain(|key, _| !is_gone(key));
        self.guesses.retain(|_, key| !is_gone(key));
    }

    pub fn save(&self) -> Result<()> {
        self.factory.cache.save()
    }

    pub fn len(&self) -> usize {
        let has_ended = |ahead: &&Ahead| matches!(ahead, Ahead::Coming(task) if task.has_ended());
        self.made.len() + self.ahead.values().filter(has_ended).count()
    }

    /// How many a caller has had to wait for.
    pub fn created(&self) -> u64 {
        self.created
    }
}
