//! Finds the runs of passes that can be one shader, and keeps a shader for each run.

use std::path::Path;
use std::sync::Arc;

use super::cover::Job;
use super::graph::{Node, Origin, Work};
use super::groups::{Group, Groups};
use super::report::{Hindrance, Verdict, require};
use crate::Result;
use crate::assets::{Shader, ShaderInfo};
use crate::canvas::ShadertoyAlpha;
use crate::renderer::Renderer;
use crate::shader::{InputReads, Obstacle, Program};
use crate::types::{Format, Sampling};

/// The most passes that are compiled into one shader. A driver needs memory and time by the square of this,
/// while one more trip through memory for so many passes costs little.
const MAX_MERGED: usize = 16;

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

/// What the Shadertoy shaders of a run do with their alpha, if it has any. They all agree.
pub(super) fn alpha_of(run: &[Node]) -> Option<ShadertoyAlpha> {
    run.iter().find_map(|node| node.alpha)
}

impl Renderer {
    /// Offers a program from [`Program::merged`], which is used wherever the shaders that it was made from
    /// would merge. Builds without the `compiler` feature merge only what they are given this way.
    pub fn add_merged(&mut self, program: Program) {
        self.post.groups.precompiled.push(program);
        for group in self.post.groups.known.values_mut() {
            group.program.take_if(|program| program.is_err());
        }
    }

    /// [`Renderer::add_merged`], for a file that `ashfx compile --chain` wrote.
    pub fn load_merged(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.add_merged(Program::load(path)?);
        Ok(())
    }

    /// The longest stage that starts with the shader of node `first`.
    pub(super) fn next_stage(&mut self, nodes: &[Node], first: usize, job: Job) -> Stage {
        let longest =
            self.post.groups.precompiled.iter().map(Program::pass_count).fold(MAX_MERGED, usize::max);
        let (mut count, mut displaced) = (1, false);
        let mut end = loop {
            let Some(run) = nodes.get(first..=first + count) else { break Hindrance::First };
            if run.len() > longest {
                break Hindrance::Length;
            }
            match self.link(run, first + count - 1, &mut displaced) {
                Ok(()) => count += 1,
                Err(hindrance) => break hindrance,
            }
        };
        loop {
            // A lone shader always has a runner.
            match self.runner(&nodes[first..first + count], job) {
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
        require(node.alpha.is_none() || node.alpha == alpha_of(run), Hindrance::Alpha)?;
        let reads_more = || shaders_of(&run[run.len() - 1..]).any(|shader| self.reads_samplers(shader));
        require(!(node.premultiplied || run[0].premultiplied && reads_more()), Hindrance::Premultiplied)?;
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

    fn reads_samplers(&self, shader: Shader) -> bool {
        self.assets.shaders[shader].interface().samplers.iter().any(|sampler| sampler.read)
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
        key.push(u32::from(alpha_of(run) == Some(ShadertoyAlpha::Written)));
        if !self.post.groups.known.contains_key(&key[..]) {
            let (key, programs) = (key[..].into(), self.programs(run));
            let (last, before) = programs.split_last().expect("a run has a shader");
            let group = Group {
                shaders: shaders_of(run).map(|shader| (shader, self.assets.shaders[shader].stamp)).collect(),
                link: last.can_absorb(before).map_err(Arc::new),
                program: None,
                runner: None,
                name: last.name().into(),
                last_use: 0,
                prepared: false,
            };
            self.post.groups.known.insert(key, group);
        }
        let Groups { known, key, now, .. } = &mut self.post.groups;
        let group = known.get_mut(&key[..]).expect("it was just made");
        group.last_use = *now;
        group
    }

    fn runner(&mut self, run: &[Node], job: Job) -> Result<Shader, Arc<Obstacle>> {
        let group = self.group(run);
        group.prepared |= job == Job::Prepare;
        if let Some(runner) = group.runner {
            return Ok(runner);
        }
        let runner = if let [Node { work: Work::Shader(only, _), .. }] = run {
            // It is never used once the shader has let go of the pipelines that they share.
            let ShaderInfo { program, id, .. } = &self.assets.shaders[*only];
            let twin = ShaderInfo::new(program.clone(), *id);
            self.assets.shaders.insert(twin)
        } else {
            let program = group.program.take().unwrap_or_else(|| self.merge_run(run).map_err(Arc::new));
            let refused = |error: crate::Error| Arc::new(Obstacle::Refused(error.to_string()));
            let runner = program.clone().and_then(|program| self.add_shader(program).map_err(refused));
            self.group(run).program = Some(runner.clone().and(program));
            runner?
        };
        Ok(*self.group(run).runner.insert(runner))
    }

    fn merge_run(&self, run: &[Node]) -> Result<Program, Obstacle> {
        let programs = self.programs(run);
        // `Program::merged` promises only opaque Shadertoy passes, and a stored one may have that built in.
        let opaque = alpha_of(run) != Some(ShadertoyAlpha::Written);
        match self.post.groups.precompiled.iter().find(|merged| opaque && merged.is_merge_of(&programs)) {
            Some(merged) => Ok(merged.clone()),
            None if run.len() > MAX_MERGED => {
                Err(Obstacle::Refused(format!("it has over {MAX_MERGED} passes")))
            }
            None => Ok(self.merge_programs(&programs)?.program),
        }
    }
}
