//! Finds the passes in a row that can be one shader, and keeps those shaders between calls.
//!
//! Every pass is drawn by a *runner*: a shader that only this cache knows of. It has uniform values of its own, so
//! that a pass's values never disturb the user's shader. That of a lone shader shares its program and pipelines.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Node, NodeKind, ReadSource};
use super::run::PostCall;
use crate::assets::{Assets, Shader};
use crate::canvas::ShadertoyAlpha;
use crate::core::{Core, Release};
use crate::parallel::{Task, Urgency};
use crate::post::full_screen::PassContext;
use crate::post::report::{
    FIRST, Hindrance, IN_PROJECT, MIPMAPS, SWITCHED_OFF, TEXEL_EDGES, Verdict, require,
};
use crate::post::{Post, Purpose};
use crate::shader::abi::Switches;
use crate::shader::{InputReads, Obstacle, Program};
use crate::types::{Format, Sampling};
use crate::{Error, Result};

/// The most passes that are compiled into one shader. A driver needs memory and time by the square of this,
/// while one more trip through memory for so many passes costs little.
const MAX_MERGED: usize = 16;
/// A merged shader and its pipelines are released after this many submissions without use.
const MAX_IDLE: u64 = 600;
/// A frame may be several submissions, so what any of the last few needed counts as in use.
const RECENT: u64 = 16;
/// Of the merged shaders that are not in use, only this many keep their pipelines.
const SPARE_SHADERS: usize = 16;
/// Of the runs that are not in use, only this many keep their compiled code, which spares compiling it again.
const SPARE_RUNS: usize = 512;

const COMPILING: &str = "the merged shader is still being compiled";

type MergeResult = Result<Program, Arc<Obstacle>>;

/// Nodes that run as one pass.
pub(super) struct MergedPass {
    pub count: usize,
    /// The shader that draws them.
    pub runner: Shader,
    /// Why the next node is not part of it.
    pub end: Hindrance,
    /// For a node that runs alone until its run has been merged, and must give the same pixels.
    pub switches: Switches,
}

pub(super) fn shaders_of(nodes: &[Node]) -> impl Iterator<Item = Shader> {
    let shader = |node: &Node| if let NodeKind::Shader(shader, _) = node.kind { Some(shader) } else { None };
    nodes.iter().filter_map(shader)
}

/// What the Shadertoy shaders of a run do with their alpha, if it has any. They all agree.
pub(super) fn alpha_of(run: &[Node]) -> Option<ShadertoyAlpha> {
    run.iter().find_map(|node| node.alpha)
}

impl PostCall<'_> {
    /// As many nodes from `first` on as can run as one pass. While that pass is being compiled they run one by one, and
    /// `unmerged` has where they end, and why.
    pub fn merge_from(
        &mut self,
        first: usize,
        unmerged: &mut Option<(usize, Hindrance)>,
    ) -> Result<MergedPass> {
        let (mut count, mut displaced, mut switches) = (1, false, Switches::empty());
        switches.set(Switches::GENERAL | Switches::READS_STAGE, unmerged.is_some());
        let mut end = match unmerged.take_if(|(end, _)| *end == first + 1) {
            Some((_, hindrance)) => hindrance,
            None if unmerged.is_some() => Hindrance::Rule(COMPILING),
            None => loop {
                match self.can_absorb(first, first + count, &mut displaced) {
                    Ok(()) => count += 1,
                    Err(hindrance) => break hindrance,
                }
            },
        };
        loop {
            let (range, cx) = (first..first + count, &mut self.cx);
            let run = &self.graph.nodes[range.clone()];
            // A frame that would have to wait for each of them had better wait for the one.
            let can_defer = count > 1
                && cx.purpose == Purpose::Draw
                && shaders_of(run).all(|it| cx.core.is_pass_guessed(it));
            // A lone shader always has a runner.
            match self.merges.runner(cx, run, can_defer) {
                Ok(Some(runner)) if !(can_defer && self.awaits_pipelines(range.clone(), runner)?) => {
                    if unmerged.is_some() {
                        switches |= Switches::GENERAL | Switches::WRITES_STAGE;
                    }
                    return Ok(MergedPass { count, runner, end, switches });
                }
                Ok(_) => (*unmerged, count, end) = (Some((range.end, end)), 1, Hindrance::Rule(COMPILING)),
                Err(obstacle) => (count, end) = (count - 1, Hindrance::Link(obstacle)),
            }
        }
    }

    /// Whether node `last` can absorb those from `first` on. `displaced` says whether any of them would have to be
    /// evaluated at another point than the pixel being drawn.
    fn can_absorb(&mut self, first: usize, last: usize, displaced: &mut bool) -> Verdict {
        let run = self.graph.nodes.get(first..=last).unwrap_or_default();
        let [.., before, node] = run else { return Err(Hindrance::Rule(FIRST)) };
        let longest = self.merges.precompiled.iter().map(Program::pass_count).fold(MAX_MERGED, usize::max);
        require(run.len() <= longest, "the passes before it fill one shader")?;
        require(self.cx.options.merge, SWITCHED_OFF)?;
        let NodeKind::Shader(shader, _) = node.kind else { return Err(Hindrance::Rule(IN_PROJECT)) };
        let follows = node.input.source == ReadSource::Node(last - 1) && !node.ignores_input;
        require(follows, "its input is not the pass before")?;
        require(before.readers == 1 && !before.kept, "the result of the pass before is needed elsewhere")?;
        require(before.spec.size == node.spec.size, "its size differs from that of the pass before")?;
        require(before.spec.format == Format::Rgba8, "the pass before does not store Rgba8")?;
        let agrees = node.alpha.is_none() || node.alpha == alpha_of(run);
        require(agrees, "it and a pass before differ in keeping a Shadertoy shader's alpha")?;
        let assets = self.cx.core.assets();
        let reads_more = || assets.shaders[shader].interface().samplers.iter().any(|sampler| sampler.read);
        let straight = !(node.premultiplied || run[0].premultiplied && reads_more());
        require(straight, "it works on premultiplied colour, or has samplers and follows a pass that does")?;
        require(!before.spec.mipmaps, MIPMAPS)?;
        require(!before.reads_texel_edges, TEXEL_EDGES)?;
        let reads = self.merges.look_up(assets, run).input_reads.clone().map_err(Hindrance::Link)?;
        let exact = reads != InputReads::OneSample || node.input.sampling == Sampling::NEAREST;
        require(exact, "it filters or wraps its input, away from its own pixel")?;
        *displaced |= reads != InputReads::OwnPixel;
        require(!*displaced || !run.iter().any(|node| node.picks_mipmaps), MIPMAPS)
    }
}

/// What is known about one or more shaders in a row.
struct ShaderRun {
    /// Each with its stamp, which changes when it is reloaded.
    shaders: Box<[(Shader, u32)]>,
    /// How the last reads the others.
    input_reads: Result<InputReads, Arc<Obstacle>>,
    /// The code of them all, once it has been asked for.
    program: Option<MergeResult>,
    /// What will give that code.
    merging: Option<Task<Result<Program, Obstacle>>>,
    runner: Option<Shader>,
    /// Of the last shader.
    name: Arc<str>,
    /// The submission that last needed it.
    last_use: u64,
    /// The caller made it ahead of time to avoid a stall, so it stays however long it lies idle.
    prepared: bool,
}

impl ShaderRun {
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
pub(in crate::post) struct MergeCache {
    /// By the stamps of their shaders, and then whether they keep written alpha.
    known: FxHashMap<Box<[u32]>, ShaderRun>,
    precompiled: Vec<Program>,
    /// Counts submissions.
    now: u64,
    /// The asset epoch at which all were last known to be current.
    checked_epoch: u64,
    /// Room for a key, and for sorting by age.
    key: Vec<u32>,
    ages: Vec<u64>,
}

impl MergeCache {
    pub(super) fn name_of(&mut self, assets: &Assets, node: &Node) -> Arc<str> {
        node.name.clone().unwrap_or_else(|| self.look_up(assets, std::slice::from_ref(node)).name.clone())
    }

    fn look_up(&mut self, assets: &Assets, run: &[Node]) -> &mut ShaderRun {
        let key = &mut self.key;
        key.clear();
        key.extend(shaders_of(run).map(|shader| assets.shaders[shader].stamp));
        key.push(u32::from(alpha_of(run) == Some(ShadertoyAlpha::Written)));
        if !self.known.contains_key(&key[..]) {
            let (key, programs) = (key[..].into(), programs(assets, run));
            let (last, before) = programs.split_last().expect("a run has a shader");
            let known = ShaderRun {
                shaders: shaders_of(run).map(|shader| (shader, assets.shaders[shader].stamp)).collect(),
                input_reads: last.can_absorb(before).map_err(Arc::new),
                program: None,
                merging: None,
                runner: None,
                name: last.name().into(),
                last_use: 0,
                prepared: false,
            };
            self.known.insert(key, known);
        }
        let known = self.known.get_mut(&self.key[..]).expect("it was just made");
        known.last_use = self.now;
        known
    }

    /// `None` if it `can_defer`, and another thread is merging the run.
    fn runner(
        &mut self,
        cx: &mut PassContext<'_>,
        run: &[Node],
        can_defer: bool,
    ) -> Result<Option<Shader>, Arc<Obstacle>> {
        let (core, purpose) = (&mut *cx.core, cx.purpose);
        let known = self.look_up(core.assets(), run);
        known.prepared |= purpose == Purpose::Prepare;
        if let Some(runner) = known.runner {
            return Ok(Some(runner));
        }
        let runner = if let [Node { kind: NodeKind::Shader(only, _), .. }] = run {
            core.add_twin(*only)
        } else {
            let known = known.program.take().or_else(|| self.without_compiling(core, run));
            let Some(program) = known.or_else(|| self.compile(core, run, purpose, can_defer)) else {
                return Ok(None);
            };
            let refused = |error: Error| Arc::new(Obstacle::Refused(error.to_string()));
            let runner = program.clone().and_then(|program| core.add_shader(program).map_err(refused));
            self.look_up(core.assets(), run).program = Some(runner.clone().and(program));
            runner?
        };
        Ok(Some(*self.look_up(core.assets(), run).runner.insert(runner)))
    }

    /// What a run merges into, if that is known without the compiler.
    fn without_compiling(&self, core: &Core, run: &[Node]) -> Option<MergeResult> {
        let programs = programs(core.assets(), run);
        // `Program::merged` promises only opaque Shadertoy passes, and a stored one may have that built in.
        let opaque = alpha_of(run) != Some(ShadertoyAlpha::Written);
        if let Some(merged) = self.precompiled.iter().find(|merged| opaque && merged.is_merge_of(&programs)) {
            return Some(Ok(merged.clone()));
        }
        (run.len() > MAX_MERGED)
            .then(|| Err(Obstacle::Refused(format!("it has over {MAX_MERGED} passes")).into()))
    }

    fn compile(
        &mut self,
        core: &Core,
        run: &[Node],
        purpose: Purpose,
        can_defer: bool,
    ) -> Option<MergeResult> {
        let (known, merger) =
            (self.look_up(core.assets(), run), || core.merger(programs(core.assets(), run)));
        if can_defer && cfg!(feature = "compiler") {
            let task = known.merging.get_or_insert_with(|| Task::new(merger()));
            if core.gpu().workers().queue(task, Urgency::Wanted) && !task.has_ended() {
                return None;
            }
        } else if purpose != Purpose::Prepare {
            log::info!(
                "a frame waits while passes up to {} merge; `prepare_post` does that ahead",
                known.name
            );
        }
        Some(known.merging.take().and_then(Task::finish).unwrap_or_else(|| merger()()).map_err(Arc::new))
    }

    /// The least idle time at which runs of one kind must go, so that at most `spare` idle ones stay.
    fn age_limit(&mut self, spare: usize, of_kind: fn(&ShaderRun) -> bool) -> u64 {
        let runs = self.known.values().filter(|known| !known.prepared && of_kind(known));
        self.ages.clear();
        self.ages.extend(runs.map(|known| self.now - known.last_use).filter(|&age| age >= RECENT));
        if self.ages.len() > spare { *self.ages.select_nth_unstable(spare).1 } else { u64::MAX }
    }

    /// Counts a submission, and lets go of what is outdated, long idle, or one too many.
    pub fn evict_idle(&mut self, core: &mut Core) {
        let epoch = core.assets().epoch;
        let shader_limit = self.age_limit(SPARE_SHADERS, ShaderRun::has_pipelines).min(MAX_IDLE);
        let run_limit = self.age_limit(SPARE_RUNS, |_| true);
        let anything_freed = std::mem::replace(&mut self.checked_epoch, epoch) != epoch;
        self.known.retain(|_, known| {
            let age = if known.prepared { 0 } else { self.now - known.last_use };
            let stays = age < run_limit && (!anything_freed || known.is_current(core.assets()));
            let has_pipelines = known.has_pipelines();
            if let Some(runner) = known.runner.take_if(|_| !stays || has_pipelines && age >= shader_limit) {
                core.release(Release::Runner { shader: runner, owns_program: has_pipelines }).ok();
            }
            stays
        });
        self.now += 1;
    }
}

fn programs(assets: &Assets, run: &[Node]) -> Vec<Program> {
    shaders_of(run).map(|shader| assets.shaders[shader].program.clone()).collect()
}

impl Post {
    pub fn add_merged(&mut self, program: Program) {
        self.merges.precompiled.push(program);
        // It may be what a run that failed to merge was lacking.
        for known in self.merges.known.values_mut() {
            known.program.take_if(|program| program.is_err());
        }
    }

    /// Refuses to let the caller free or replace a runner. Only another renderer's handle can name one.
    pub fn check_not_runner(&self, shader: Shader) -> Result<()> {
        let is_runner = self.merges.known.values().any(|known| known.runner == Some(shader));
        if is_runner { Err(Error::Stale("shader")) } else { Ok(()) }
    }
}
