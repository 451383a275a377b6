//! Runs the steps of one call: gives each pass its textures, its values and a surface to draw on.

use std::ops::Range;

use glam::Vec4;

use super::graph::{GraphBuilder, NodeKind, PassId, ReadSource, TextureRead};
use super::merge::alpha_of;
use super::{Chain, ChainInfo, MergeCache, Pass, PassGraph};
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{Binding, ShadertoyAlpha};
use crate::core::Core;
use crate::error::ensure;
use crate::post::full_screen::{AlphaForm, FullScreenPass, InputNeeds, PassContext};
use crate::post::player::PlayerInfo;
use crate::post::pool::{Lease, SurfaceSpec};
use crate::post::report::{FIRST, Hindrance, IN_PROJECT, MIPMAPS, PassReport, TEXEL_EDGES, require};
use crate::post::step::{ListedStep, StepList};
use crate::post::{AnyStep, Player, Post, Purpose, Step};
use crate::shader::TextureKind;
use crate::shader::abi::Switches;
use crate::types::{Contents, Filter, Format, HandleMap};
use crate::{Error, Result};

impl Post {
    /// Gives the surface that holds the result. Without a target, the source must be a surface, and a result that was
    /// drawn lasts until the next frame begins.
    ///
    /// It is not generic, so that it is compiled once, and with the library's optimisation.
    pub fn process(
        &mut self,
        core: &mut Core,
        source: Sprite,
        target: Option<Surface>,
        given: &mut dyn Iterator<Item = AnyStep<'_>>,
        purpose: Purpose,
    ) -> Result<Surface> {
        self.roll_back_lost(core);
        let from = core.assets().sprite(source)?;
        let to = target.map_or(Ok(from), |target| core.assets().surface(target).map(|(info, _)| info))?;
        for info in [from, to] {
            ensure!(info.kind == TextureKind::Flat, "`{}` is not flat, so no pass can run on it", info.name);
        }
        let full = SurfaceSpec::between(from, to);
        let fixed_contents = (target.is_some() && !to.follows_draws()).then_some(to.contents);
        let source_may_change = from.follows_draws();

        let Self { options, chains, players, pool, merges, reports, steps, graph, .. } = self;
        let mut list = steps.restart(core, full.size);
        for step in given {
            step.add_to(&mut list)?;
        }
        let is_stale =
            |step: &ListedStep| matches!(*step, ListedStep::Player(player) if !players.contains_key(player));
        if steps.steps.iter().any(is_stale) {
            return Err(Error::Stale("player"));
        }
        let (cx, delivered) =
            (PassContext { core, pool, reports, options: *options, purpose }, Contents::AsStored);
        let mut call =
            PostCall { cx, chains, players, merges, steps, graph, source, target, full, delivered };
        // A surface may hold something else by the time that it is processed, and each case has its own pipelines.
        if purpose == Purpose::Prepare && source_may_change {
            for contents in [Contents::Opaque, Contents::Premultiplied, Contents::Lit, Contents::AsStored] {
                call.run(contents, fixed_contents)?;
            }
        }
        let result = call.run(call.cx.picture_contents(source)?, fixed_contents)?;
        if target.is_none() && purpose == Purpose::Draw {
            self.pool.set_lease(result, Lease::Frame);
        }
        Ok(result)
    }
}

/// One call of [`Post::process`].
pub(super) struct PostCall<'a> {
    pub cx: PassContext<'a>,
    chains: &'a mut HandleMap<Chain, ChainInfo>,
    players: &'a mut HandleMap<Player, PlayerInfo>,
    pub merges: &'a mut MergeCache,
    steps: &'a StepList,
    pub graph: &'a mut PassGraph,
    source: Sprite,
    target: Option<Surface>,
    /// The surface of a pass with all defaults.
    full: SurfaceSpec,
    /// What the result is to hold.
    delivered: Contents,
}

impl PostCall<'_> {
    /// `contents` is what the source holds, and `fixed` what the target does if draws cannot change that.
    fn run(&mut self, contents: Contents, fixed: Option<Contents>) -> Result<Surface> {
        let (values, assets) = self.cx.core.list_and_assets();
        let builder =
            GraphBuilder { graph: self.graph, assets, values, source: self.source, full: self.full };
        builder.build(self.steps, self.chains)?;
        self.delivered = self.graph.choose_contents(contents);
        // No pass reads the last result, unless its chain does next time.
        if let Some(last) = self.graph.nodes.last_mut().filter(|last| !last.kept) {
            last.contents = fixed.unwrap_or(self.delivered);
        }
        let result = self.run_nodes().and_then(|()| self.deliver(contents));
        if result.is_ok() && self.cx.purpose == Purpose::Draw {
            self.keep_history();
        }
        self.cx.pool.end_leases(Lease::Pass);
        self.cx.pool.end_leases(Lease::Call);
        result
    }

    fn run_nodes(&mut self) -> Result<()> {
        let (mut first, mut apart, mut unmerged) = (0, Hindrance::Rule(FIRST), None);
        while let Some(node) = self.graph.nodes.get(first) {
            let (count, end) = if let NodeKind::Player(player) = node.kind {
                let input = self.sprite_of(node.input.source)?;
                let reads_target = self.is_target(input)
                    || self.target.is_some_and(|target| self.players[player].reads(&self.cx, target));
                let target = self.surface_for(first, reads_target)?;
                self.players[player].run(&mut self.cx, Some(input), target)?;
                (1, Hindrance::Rule(IN_PROJECT))
            } else {
                let merged = self.merge_from(first, &mut unmerged)?;
                self.draw_merged(first..first + merged.count, merged.runner, merged.switches, apart)?;
                (merged.count, merged.end)
            };
            (first, apart) = (first + count, end);
            if first < self.graph.nodes.len() {
                self.release_read_by(first);
            }
        }
        Ok(())
    }

    /// Has other threads make the pipelines that these nodes need as one pass, and says whether they are still at it.
    pub(super) fn awaits_pipelines(&mut self, range: Range<usize>, runner: Shader) -> Result<bool> {
        self.cx.purpose = Purpose::Request { is_coming: false };
        let requested = self.draw_merged(range.clone(), runner, Switches::empty(), Hindrance::Rule(FIRST));
        let answer = std::mem::replace(&mut self.cx.purpose, Purpose::Draw);
        let borrowed = self.graph.nodes[range.end - 1].result.take().filter(|&it| Some(it) != self.target);
        borrowed.into_iter().for_each(|surface| self.cx.pool.set_lease(surface, Lease::Free));
        self.cx.pool.end_leases(Lease::Pass);
        requested.map(|()| answer == Purpose::Request { is_coming: true })
    }

    /// Runs nodes as one pass. `apart` is why the first is not merged with the node before.
    fn draw_merged(
        &mut self,
        range: Range<usize>,
        runner: Shader,
        switches: Switches,
        apart: Hindrance,
    ) -> Result<()> {
        let input = self.graph.nodes[range.start].input;
        // A shader of interface version 1 can neither encode linear light, nor keep light that was added.
        let old = self.cx.core.assets().shader(runner)?.program.interface_version() == 1;
        let premultiplied =
            self.graph.nodes[range.start].premultiplied || old && self.delivered == Contents::Lit;
        let needs = InputNeeds { whole: false, premultiplied, encoded: old };
        let source = self.readable(input, InputNeeds { whole: true, ..needs })?;
        let reads_target = self.bind_samplers(range.clone(), runner, needs)? || self.is_target(source);
        self.copy_uniforms(range.clone(), runner)?;
        let target = self.surface_for(range.end - 1, reads_target)?;

        let PassGraph { nodes, name, .. } = &mut *self.graph;
        let nodes = &nodes[range];
        name.clear();
        for node in nodes {
            name.push_str(if name.is_empty() { "" } else { " + " });
            name.push_str(&self.merges.name_of(self.cx.core.assets(), node));
        }
        let pass = FullScreenPass {
            name,
            shader: runner,
            source,
            sampling: input.sampling,
            target,
            alpha: alpha_of(nodes).unwrap_or(ShadertoyAlpha::Opaque),
            form: AlphaForm {
                premultiplied: premultiplied && !self.delivered.is_as_stored(),
                between: (nodes.len() > 1).then_some(nodes[0].contents),
                result: nodes[nodes.len() - 1].contents,
            },
            bottom_up: false,
            background: Some(Vec4::ZERO),
            compute: require(!nodes.iter().any(|node| node.picks_mipmaps), MIPMAPS)
                .and(require(!nodes[0].reads_texel_edges, TEXEL_EDGES)),
            inputs: self.cx.core.clock().inputs(),
            switches,
        };
        let compute = self.cx.draw(&pass)?;
        let mut apart = Some(apart);
        for node in nodes.iter().filter(|_| self.cx.purpose == Purpose::Draw) {
            let name = self.merges.name_of(self.cx.core.assets(), node);
            let merged = apart.take().map_or(Ok(()), Err);
            self.cx.reports.push(PassReport { name, merged, compute: compute.clone() });
        }
        Ok(())
    }

    fn is_target(&self, sprite: Sprite) -> bool {
        self.target.is_some_and(|target| self.cx.is_part_of(sprite, target))
    }

    fn sprite_of(&mut self, source: ReadSource) -> Result<Sprite> {
        let (last, size) = match source {
            ReadSource::Sprite(sprite) => return Ok(sprite),
            ReadSource::Node(index) => {
                let result = self.graph.nodes[index].result;
                return Ok(result
                    .expect("a node that is read is the last of those that merge with it")
                    .sprite());
            }
            ReadSource::History(chain, index, size) => (self.chains[chain].history[index].surface, size),
        };
        // The caller may have freed it, by a handle from when it was a frame's picture.
        if let Some(last) = last.filter(|&surface| self.cx.core.assets().surface(surface).is_ok()) {
            return Ok(last.sprite());
        }
        let spec = SurfaceSpec { size, format: Format::Rgba8, ..self.full };
        let blank = self.cx.borrow_surface(spec, Lease::Pass)?;
        self.cx.core.canvas_on(blank).clear(Vec4::ZERO);
        Ok(blank.sprite())
    }

    fn readable(&mut self, read: TextureRead, needs: InputNeeds) -> Result<Sprite> {
        let sprite = self.sprite_of(read.source)?;
        self.cx.readable(sprite, read.sampling, needs)
    }

    /// Gives the runner the textures of all its nodes, and says whether the target is one of them.
    fn bind_samplers(&mut self, range: Range<usize>, runner: Shader, needs: InputNeeds) -> Result<bool> {
        let nodes = &self.graph.nodes;
        let all = nodes[range.start].samplers.start..nodes[range.end - 1].samplers.end;
        let mut reads_target = false;
        for (index, place) in all.enumerate() {
            let mut binding = None;
            if let Some(read) = self.graph.samplers[place] {
                let sprite = self.readable(read, needs)?;
                reads_target |= self.is_target(sprite);
                binding = Some(Binding { sprite, sampling: read.sampling, bottom_up: false });
            }
            let (list, assets) = self.cx.core.list_and_assets();
            list.uniforms().bind(runner, assets.shader(runner)?, index, binding);
        }
        Ok(reads_target)
    }

    /// Gives the runner the values of each node's shader, with those of its pass over them.
    fn copy_uniforms(&mut self, range: Range<usize>, runner: Shader) -> Result<()> {
        let (list, assets) = self.cx.core.list_and_assets();
        let (runner_info, words) = (assets.shader(runner)?, &mut self.graph.words);
        let (mut next, mut next_buffer) = (0, 0);
        for node in &self.graph.nodes[range] {
            let NodeKind::Shader(shader, pass) = node.kind else { continue };
            let info = assets.shader(shader)?;
            let Pass { values: own, buffers: own_buffers, .. } = match pass {
                PassId::InChain(chain, index) => &self.chains[chain].passes[index],
                PassId::InStepList(index) => &self.steps.passes[index],
            };
            for (index, uniform) in info.interface().uniforms.iter().enumerate() {
                words.clear();
                words.extend_from_slice(list.uniforms().read(shader, info, index));
                if let Some(own) = own.iter().find(|own| own.ty == uniform.ty && *own.name == *uniform.name) {
                    words.iter_mut().zip(&own.words).for_each(|(word, own)| *word = *own);
                }
                list.uniforms().write(runner, runner_info, next, words.len(), |place| {
                    let changed = place != words;
                    place.copy_from_slice(words);
                    changed
                })?;
                next += 1;
            }
            for (index, buffer) in info.interface().buffers.iter().enumerate() {
                let own =
                    own_buffers.iter().find(|(name, _)| **name == *buffer.name).map(|&(_, range)| range);
                let range = own.or(*list.uniforms().buffer_mut(shader, info, index));
                *list.uniforms().buffer_mut(runner, runner_info, next_buffer) = range;
                next_buffer += 1;
            }
        }
        Ok(())
    }

    /// Where a node draws: straight on the target if it is the last, and that gives the same picture.
    fn surface_for(&mut self, index: usize, reads_target: bool) -> Result<Surface> {
        let is_last = index + 1 == self.graph.nodes.len();
        let node = &mut self.graph.nodes[index];
        let suits = |target: &Surface| {
            self.cx.core.assets().surface(*target).is_ok_and(|(info, _)| {
                info.size == node.spec.size && (!node.needs_format || info.format == node.spec.format)
            })
        };
        let surface = match self.target.filter(|_| is_last && !node.kept && !reads_target).filter(suits) {
            Some(target) => target,
            None => self.cx.borrow_surface(node.spec, Lease::Call)?,
        };
        Ok(*node.result.insert(surface))
    }

    /// Frees the results that no node from `next` on reads.
    fn release_read_by(&mut self, next: usize) {
        let pool = &mut self.cx.pool;
        pool.end_leases(Lease::Pass);
        let spent = self.graph.nodes[..next].iter_mut().filter(|node| node.last_reader < next && !node.kept);
        spent.filter_map(|node| node.result.take()).for_each(|surface| pool.set_lease(surface, Lease::Free));
    }

    /// Gets the last result onto the target or, without one, onto a surface of full size that nothing else needs.
    fn deliver(&mut self, source_contents: Contents) -> Result<Surface> {
        let last = self.graph.nodes.last();
        let result = last.and_then(|node| node.result).unwrap_or(Surface(self.source));
        let can_be_shown = last.is_none_or(|node| node.spec.size == self.full.size && !node.kept);
        let contents = last.map_or(source_contents, |node| node.contents);
        let filter = match last.map(|node| node.input.sampling.filter.untuned()) {
            None | Some(Filter::Nearest | Filter::NearestMipmap) => Filter::Nearest,
            _ => Filter::Linear,
        };
        let target = match self.target {
            Some(target) => target,
            None if can_be_shown => result,
            None => self.cx.borrow_surface(self.full, Lease::Call)?,
        };
        if target != result {
            self.cx.copy_over(result.sprite(), target, filter, [contents, self.delivered])?;
        }
        Ok(target)
    }

    fn keep_history(&mut self) {
        let recording = self.cx.core.gpu().next_recording();
        for node in &self.graph.nodes {
            if let NodeKind::Shader(_, PassId::InChain(chain, index)) = node.kind {
                let history = &mut self.chains[chain].history[index];
                history.advance(node.result.filter(|_| node.kept), recording, self.cx.pool);
            }
        }
    }
}
