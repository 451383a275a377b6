//! Finds the runs of passes that can be one shader, and keeps a shader for each run.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Node, Origin, Work};
use super::report::{Hindrance, Verdict, require};
use crate::draw::ShaderInfo;
use crate::shader::{InputReads, Obstacle, Program};
use crate::{Format, Renderer, Result, Sampling, Shader};

/// What is known about one or more shaders in a row.
struct Group {
    shaders: Box<[Shader]>,
    /// How the last reads the others.
    link: Result<InputReads, Arc<Obstacle>>,
    /// The shader that runs them all, once it has been asked for. It has values of its own, so that a
    /// pass's values never disturb the user's shader.
    runner: Option<Result<Shader, Arc<Obstacle>>>,
    /// Of the last shader.
    name: Arc<str>,
}

#[derive(Default)]
pub(super) struct Groups {
    /// By the stamps of their shaders, which a reload changes.
    known: FxHashMap<Box<[u32]>, Group>,
    key: Vec<u32>,
    precompiled: Vec<Program>,
}

/// Nodes that run as one pass.
pub(super) struct Stage {
    pub count: usize,
    pub runner: Shader,
    /// Why the next node is not part of it.
    pub end: Hindrance,
}

fn shaders_of(nodes: &[Node]) -> impl Iterator<Item = Shader> {
    nodes.iter().filter_map(|node| if let Work::Shader(shader, _) = node.work { Some(shader) } else { None })
}

impl Renderer {
    /// Offers a program from [`Program::merged`], which is used wherever the shaders that it was made from
    /// would merge. Builds without the `compiler` feature merge only what they are given this way.
    pub fn add_merged(&mut self, program: Program) {
        self.post.groups.precompiled.push(program);
        for group in self.post.groups.known.values_mut() {
            group.runner.take_if(|runner| runner.is_err());
        }
    }

    /// [`Renderer::add_merged`], for a file that `ashfx compile --chain` wrote.
    pub fn load_merged(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.add_merged(Program::load(path)?);
        Ok(())
    }

    /// The longest stage that starts with the shader of node `first`.
    pub(super) fn next_stage(&mut self, nodes: &[Node], first: usize) -> Stage {
        let (mut count, mut displaced) = (1, false);
        let mut end = loop {
            let Some(run) = nodes.get(first..=first + count) else { break Hindrance::First };
            match self.link(run, first + count - 1, &mut displaced) {
                Ok(()) => count += 1,
                Err(hindrance) => break hindrance,
            }
        };
        loop {
            // A lone shader always has a runner.
            match self.runner(&nodes[first..first + count]) {
                Ok(runner) => return Stage { count, runner, end },
                Err(obstacle) => (count, end) = (count - 1, Hindrance::Link(obstacle)),
            }
        }
    }

    /// Whether the last of `run` can absorb the rest, which end with node `previous`. `displaced` says
    /// whether any of them is run away from the pixel being drawn.
    fn link(&mut self, run: &[Node], previous: usize, displaced: &mut bool) -> Verdict {
        let [.., before, node] = run else { return Err(Hindrance::First) };
        require(self.post.options.merge, Hindrance::SwitchedOff)?;
        require(matches!(node.work, Work::Shader(..)), Hindrance::Project)?;
        require(node.input.origin == Origin::Node(previous) && !node.ignores_input, Hindrance::OtherInput)?;
        require(before.readers == 1 && !before.kept, Hindrance::Shared)?;
        require(before.shape.size == node.shape.size, Hindrance::Size)?;
        require(before.shape.format == Format::Rgba8, Hindrance::Format)?;
        require(before.alpha == node.alpha, Hindrance::Alpha)?;
        require(!before.shape.mipmaps, Hindrance::Mipmaps)?;
        require(!before.has_ties, Hindrance::Ties)?;
        let reads = self.group(run).link.clone().map_err(Hindrance::Link)?;
        require(
            reads != InputReads::OneSample || node.input.sampling == Sampling::NEAREST,
            Hindrance::Filter,
        )?;
        *displaced |= reads != InputReads::OwnPixel;
        require(!*displaced || !run.iter().any(|node| node.picks_mipmaps), Hindrance::Mipmaps)
    }

    pub(super) fn name_of(&mut self, node: &Node) -> Arc<str> {
        node.name.clone().unwrap_or_else(|| self.group(std::slice::from_ref(node)).name.clone())
    }

    fn programs(&self, run: &[Node]) -> Vec<Program> {
        shaders_of(run).map(|shader| self.assets.shaders[shader].program.clone()).collect()
    }

    fn group(&mut self, run: &[Node]) -> &mut Group {
        let key = &mut self.post.groups.key;
        key.clear();
        key.extend(shaders_of(run).map(|shader| self.assets.shaders[shader].stamp));
        if !self.post.groups.known.contains_key(&key[..]) {
            let (key, programs) = (key[..].into(), self.programs(run));
            let (last, before) = programs.split_last().expect("a run has a shader");
            let link = last.can_absorb(before).map_err(Arc::new);
            let group =
                Group { shaders: shaders_of(run).collect(), link, runner: None, name: last.name().into() };
            self.post.groups.known.insert(key, group);
        }
        let Groups { known, key, .. } = &mut self.post.groups;
        known.get_mut(&key[..]).expect("it was just made")
    }

    fn runner(&mut self, run: &[Node]) -> Result<Shader, Arc<Obstacle>> {
        if let Some(runner) = &self.group(run).runner {
            return runner.clone();
        }
        let runner = self.new_runner(run).map_err(Arc::new);
        self.group(run).runner.insert(runner).clone()
    }

    fn new_runner(&mut self, run: &[Node]) -> Result<Shader, Obstacle> {
        if let [Node { work: Work::Shader(only, _), .. }] = run {
            // It shares the shader's pipelines, and is never used once the shader has let go of them.
            let ShaderInfo { program, id, .. } = &self.assets.shaders[*only];
            let twin = ShaderInfo::new(program.clone(), *id);
            return Ok(self.assets.shaders.insert(twin));
        }
        let programs = self.programs(run);
        let program = match self.post.groups.precompiled.iter().find(|merged| merged.is_merge_of(&programs)) {
            Some(merged) => merged.clone(),
            None => self.merge_programs(&programs)?.program,
        };
        self.add_shader(program).map_err(|error| Obstacle::Refused(error.to_string()))
    }

    /// Forgets the groups that have a shader which was freed or reloaded.
    pub(super) fn sweep_groups(&mut self) {
        let mut known = std::mem::take(&mut self.post.groups.known);
        known.retain(|stamps, group| {
            let current = group
                .shaders
                .iter()
                .zip(stamps)
                .all(|(&shader, &stamp)| self.assets.has_revision(shader, stamp));
            match group.runner {
                Some(Ok(twin)) if !current && stamps.len() == 1 => {
                    self.assets.shaders.remove(twin);
                    self.list.forget_shader(twin);
                }
                Some(Ok(merged)) if !current => drop(self.free_shader(merged)),
                _ => {}
            }
            current
        });
        self.post.groups.known = known;
    }
}
