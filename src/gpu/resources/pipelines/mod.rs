//! The pipelines made so far, by key. `create` makes one, with `vertex_input` and `blending`, and `driver_cache` keeps
//! the driver's work between runs.
//!
//! Which key a batch needs is for the executors in `replay` to say.

mod blending;
mod create;
mod driver_cache;
mod vertex_input;

use std::path::Path;
use std::time::Instant;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use self::create::create_pipeline;
pub(in crate::gpu) use self::create::{GraphicsDesc, PipelineKey};
use self::driver_cache::DriverCache;
pub(in crate::gpu) use self::vertex_input::{DEFAULT_ATTRIBUTES, INSTANCE_BINDING};
use super::Resources;
use crate::gpu::device::{Device, Owned};
use crate::{Result, parallel};

pub(in crate::gpu) struct Pipelines {
    made: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
    pub cache: DriverCache,
    pub threads: u32,
    created: u64,
}

impl Pipelines {
    pub fn new(device: &Device, cache_dir: Option<&Path>, threads: u32) -> Result<Self> {
        let cache = DriverCache::new(device, cache_dir)?;
        Ok(Self { made: FxHashMap::default(), cache, threads, created: 0 })
    }

    /// Finds or makes one.
    pub fn get(&mut self, resources: &Resources, key: PipelineKey) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.made.get(&key) {
            return Ok(**pipeline);
        }
        let (start, pipeline) = (Instant::now(), self.create(resources, &key)?);
        let (time, shader) = (start.elapsed(), resources.program(key.program).name());
        log::info!("a frame waited {time:.1?} for a pipeline of {shader}; `prepare` makes them ahead");
        Ok(self.add(key, pipeline))
    }

    /// Makes all that are missing, on several threads if there are many, and gives the first failure.
    pub fn make_all(&mut self, resources: &Resources, mut keys: Vec<PipelineKey>) -> Result<()> {
        let mut seen = FxHashSet::default();
        keys.retain(|key| !self.made.contains_key(key) && seen.insert(key.clone()));
        let pipelines = parallel::map(&keys, self.threads, |key| self.create(resources, key));
        let mut result = Ok(());
        for (key, pipeline) in keys.into_iter().zip(pipelines) {
            result = result.and(pipeline.map(|pipeline| _ = self.add(key, pipeline)));
        }
        result
    }

    fn create(&self, resources: &Resources, key: &PipelineKey) -> Result<Owned<vk::Pipeline>> {
        // Passes can merge in endless combinations.
        create_pipeline(resources, self.cache.handle(resources.program(key.program).pass_count() > 1), key)
    }

    fn add(&mut self, key: PipelineKey, pipeline: Owned<vk::Pipeline>) -> vk::Pipeline {
        self.created += 1;
        self.cache.changed = true;
        **self.made.entry(key).or_insert(pipeline)
    }

    /// Destroys those for something that no recording uses any more.
    pub fn forget(&mut self, is_gone: impl Fn(&PipelineKey) -> bool) {
        self.made.retain(|key, _| !is_gone(key));
    }

    pub fn len(&self) -> usize {
        self.made.len()
    }

    /// How many have ever been made.
    pub fn created(&self) -> u64 {
        self.created
    }
}
