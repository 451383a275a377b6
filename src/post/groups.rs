//! What is kept between calls about runs of shaders, and when it is let go.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::{Assets, Shader};
use crate::gpu::ResourceId;
use crate::renderer::Renderer;
use crate::shader::{InputReads, Obstacle, Program};

/// A merged shader and its pipelines are released after this many submissions without use.
const MAX_IDLE: u64 = 600;
/// A frame may be several submissions, so what any of the last few needed counts as in use.
const RECENT: u64 = 16;
/// Of the merged shaders that are not in use, only this many keep their pipelines.
const SPARE_SHADERS: usize = 16;
/// Of the groups that are not in use, only this many keep their compiled code, which spares compiling it again.
const SPARE_GROUPS: usize = 512;

/// What is known about one or more shaders in a row.
pub(super) struct Group {
    /// With the stamps that they had.
    pub shaders: Box<[(Shader, u32)]>,
    /// How the last reads the others.
    pub link: Result<InputReads, Arc<Obstacle>>,
    /// The code of them all, once it has been asked for.
    pub program: Option<Result<Program, Arc<Obstacle>>>,
    /// The shader that runs that code. It has values of its own, so that a pass's values never disturb the
    /// user's shader. A lone shader's runner shares that shader's pipelines.
    pub runner: Option<Shader>,
    /// Of the last shader.
    pub name: Arc<str>,
    /// The submission that last needed it.
    pub last_use: u64,
    /// The caller made it ahead of time to avoid a stall, so it stays however long it lies idle.
    pub prepared: bool,
}

impl Group {
    fn has_pipelines(&self) -> bool {
        self.runner.is_some() && self.shaders.len() > 1
    }

    /// Whether none of its shaders has been freed or reloaded.
    fn is_current(&self, assets: &Assets) -> bool {
        (self.shaders.iter())
            .all(|&(shader, stamp)| assets.shaders.get(shader).is_some_and(|info| info.stamp == stamp))
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// By the stamps of their shaders, and then whether they keep written alpha.
    pub known: FxHashMap<Box<[u32]>, Group>,
    pub precompiled: Vec<Program>,
    /// Counts submissions.
    pub now: u64,
    /// The asset epoch at which all were last known to be current.
    swept: u64,
    /// Room for a key, and for sorting by age.
    pub key: Vec<u32>,
    ages: Vec<u64>,
}

impl Groups {
    pub fn is_runner(&self, shader: Shader) -> bool {
        self.known.values().any(|group| group.runner == Some(shader))
    }

    /// The least idle time at which groups of one kind must go, so that at most `spare` idle ones stay.
    fn age_limit(&mut self, spare: usize, of_kind: fn(&Group) -> bool) -> u64 {
        let groups = self.known.values().filter(|group| !group.prepared && of_kind(group));
        self.ages.clear();
        self.ages.extend(groups.map(|group| self.now - group.last_use).filter(|&age| age >= RECENT));
        if self.ages.len() > spare { *self.ages.select_nth_unstable(spare).1 } else { u64::MAX }
    }
}

impl Renderer {
    /// Ends a submission: lets go of what is outdated, long idle, or one too many.
    pub(super) fn age_groups(&mut self) {
        let Self { post, assets, list, gpu, .. } = self;
        let groups = &mut post.groups;
        let shader_limit = groups.age_limit(SPARE_SHADERS, Group::has_pipelines).min(MAX_IDLE);
        let group_limit = groups.age_limit(SPARE_GROUPS, |_| true);
        let anything_freed = std::mem::replace(&mut groups.swept, assets.epoch) != assets.epoch;
        groups.known.retain(|_, group| {
            let age = if group.prepared { 0 } else { groups.now - group.last_use };
            let stays = age < group_limit && (!anything_freed || group.is_current(assets));
            let has_pipelines = group.has_pipelines();
            if let Some(runner) = group.runner.take_if(|_| !stays || has_pipelines && age >= shader_limit) {
                // Only passes draw with a runner, so no forked list needs to hear of this.
                list.uniforms().remove(runner);
                if let Some(info) = assets.shaders.remove(runner).filter(|_| has_pipelines) {
                    gpu.resources.release(ResourceId::Program(info.id));
                }
            }
            stays
        });
        groups.now += 1;
    }
}
