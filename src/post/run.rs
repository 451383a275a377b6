//! Runs the steps of one call, stage by stage.

use std::ops::Range;

use glam::Vec4;

use super::cover::{Cover, Form, InputNeeds, Job};
use super::graph::{Graph, Node, Origin, Read, Work, default_format};
use super::merge::alpha_of;
use super::pool::{Lease, Shape};
use super::report::{Hindrance, PassReport, require};
use super::{AnyStep, Step};
use crate::Result;
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{Binding, ShadertoyAlpha};
use crate::error::ensure;
use crate::renderer::Renderer;
use crate::shader::TextureKind;
use crate::types::{Contents, Filter, Format};

struct Run<'a> {
    renderer: &'a mut Renderer,
    graph: &'a mut Graph,
    job: Job,
    target: Option<Surface>,
    /// Of a pass with all defaults.
    full: Shape,
    source_contents: Contents,
    /// What the result is to hold.
    delivered: Contents,
}

impl Renderer {
    /// Gives the surface that holds the result. Without a target, the source must be a surface, and the
    /// result is safe only until the next call or submission.
    pub(super) fn run_steps<S: Step>(
        &mut self,
        source: Sprite,
        target: Option<Surface>,
        steps: &[S],
        job: Job,
    ) -> Result<Surface> {
        self.settle();
        let mut graph = std::mem::take(&mut self.post.graph);
        let result = self.run_graph(&mut graph, source, target, &mut steps.iter().map(Step::step), job);
        self.post.graph = graph;
        self.post.pool.end_leases(Lease::Pass);
        self.post.pool.end_leases(Lease::Call);
        result
    }

    fn run_graph(
        &mut self,
        graph: &mut Graph,
        source: Sprite,
        target: Option<Surface>,
        steps: &mut dyn Iterator<Item = AnyStep<'_>>,
        job: Job,
    ) -> Result<Surface> {
        let from = self.assets.sprite(source)?;
        let to = target.map_or(Ok(from), |target| self.assets.surface(target).map(|(info, _)| info))?;
        for info in [from, to] {
            ensure!(info.kind == TextureKind::Flat, "`{}` is not flat, so no pass can run on it", info.name);
        }
        let full = Shape { size: to.size, format: default_format(from.format, to.format), mipmaps: false };
        let own_form = (target.is_some() && !to.follows_draws()).then_some(to.contents);
        let may_change = from.follows_draws();
        self.list_steps(steps, full.size)?;
        let mut run = |renderer: &mut Self, contents: Contents| {
            renderer.build_graph(graph, source, full)?;
            let delivered = graph.choose_contents(contents);
            // No pass reads the last result, unless its chain does next time.
            if let Some(last) = graph.nodes.last_mut().filter(|last| !last.kept) {
                last.contents = own_form.unwrap_or(delivered);
            }
            Run { renderer, graph, job, target, full, source_contents: contents, delivered }
                .all_stages(source)
        };
        if job == Job::Prepare && may_change {
            for contents in [Contents::Opaque, Contents::Premultiplied, Contents::Lit, Contents::AsStored] {
                run(self, contents)?;
                self.post.pool.end_leases(Lease::Pass);
                self.post.pool.end_leases(Lease::Call);
            }
        }
        let contents = self.picture_contents(source)?;
        run(self, contents)
    }
}

impl Run<'_> {
    fn all_stages(&mut self, source: Sprite) -> Result<Surface> {
        let (mut first, mut apart) = (0, Hindrance::First);
        while let Some(node) = self.graph.nodes.get(first) {
            let (count, end) = if let Work::Player(player) = node.work {
                let input = self.sprite_of(node.input.origin)?;
                let reads_target = self.is_target(input) || self.renderer.player_reads(player, self.target);
                let target = self.surface_for(first, reads_target)?;
                self.renderer.run_player(player, Some(input), target, self.job)?;
                (1, Hindrance::Project)
            } else {
                let stage = self.renderer.next_stage(&self.graph.nodes, first, self.job);
                self.shaders(first..first + stage.count, stage.runner, apart)?;
                (stage.count, stage.end)
            };
            (first, apart) = (first + count, end);
            if first < self.graph.nodes.len() {
                self.release_read_by(first);
            }
        }
        let result = self.deliver(source)?;
        if self.job == Job::Draw {
            self.keep_history();
        }
        Ok(result)
    }

    /// Runs nodes as one pass. `apart` is why the first is not part of the stage before.
    fn shaders(&mut self, range: Range<usize>, runner: Shader, apart: Hindrance) -> Result<()> {
        let input = self.graph.nodes[range.start].input;
        // A shader of interface 1 can neither encode linear light, nor keep light that was added.
        let old = self.renderer.assets.shader(runner)?.program.interface_version() == 1;
        let premultiplied =
            self.graph.nodes[range.start].premultiplied || old && self.delivered == Contents::Lit;
        let needs = InputNeeds { whole: false, premultiplied, encoded: old };
        let source = self.readable(input, InputNeeds { whole: true, ..needs })?;
        let reads_target = self.bind_samplers(range.clone(), runner, needs)? || self.is_target(source);
        self.copy_uniforms(range.clone(), runner)?;
        let target = self.surface_for(range.end - 1, reads_target)?;

        let Graph { nodes, name, .. } = &mut *self.graph;
        let nodes = &nodes[range];
        name.clear();
        for node in nodes {
            name.push_str(if name.is_empty() { "" } else { " + " });
            name.push_str(&self.renderer.name_of(node));
        }
        let cover = Cover {
            name,
            shader: runner,
            source,
            sampling: input.sampling,
            target,
            alpha: alpha_of(nodes).unwrap_or(ShadertoyAlpha::Opaque),
            form: Form {
                premultiplied: premultiplied && !self.delivered.is_as_stored(),
                between: (nodes.len() > 1).then_some(nodes[0].contents),
                result: nodes[nodes.len() - 1].contents,
            },
            bottom_up: false,
            background: Some(Vec4::ZERO),
            compute: require(!nodes.iter().any(|node| node.picks_mipmaps), Hindrance::Mipmaps)
                .and(require(!nodes[0].has_ties, Hindrance::Ties)),
            inputs: self.renderer.inputs(),
        };
        let compute = self.renderer.run_cover(&cover, self.job)?;
        let mut apart = Some(apart);
        for node in nodes.iter().filter(|_| self.job == Job::Draw) {
            let (name, merged) = (self.renderer.name_of(node), apart.take().map_or(Ok(()), Err));
            self.renderer.post.reports.pending.push(PassReport { name, merged, compute: compute.clone() });
        }
        Ok(())
    }

    fn is_target(&self, sprite: Sprite) -> bool {
        self.target.is_some_and(|target| self.renderer.is_part_of(sprite, target))
    }

    fn sprite_of(&mut self, origin: Origin) -> Result<Sprite> {
        let surface = match origin {
            Origin::Sprite(sprite) => return Ok(sprite),
            Origin::Node(index) => {
                self.graph.nodes[index].result.expect("a node that is read ends its stage")
            }
            Origin::History(chain, index, size) => {
                let last = self.renderer.post.chains[chain].history[index].surface;
                // The caller may have freed it, by a handle from when it was a frame's picture.
                match last.filter(|&surface| self.renderer.assets.surface(surface).is_ok()) {
                    Some(surface) => surface,
                    None => {
                        let shape = Shape { size, format: Format::Rgba8, ..self.full };
                        let blank = self.renderer.borrow_surface(shape, Lease::Pass)?;
                        self.renderer.canvas_on(blank).clear(Vec4::ZERO);
                        blank
                    }
                }
            }
        };
        Ok(surface.sprite())
    }

    fn readable(&mut self, read: Read, needs: InputNeeds) -> Result<Sprite> {
        let sprite = self.sprite_of(read.origin)?;
        self.renderer.readable(sprite, read.sampling, needs, self.job)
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
            let Renderer { list, assets, .. } = self.renderer;
            list.uniforms().bind(runner, assets.shader(runner)?, index, binding);
        }
        Ok(reads_target)
    }

    /// Gives the runner the values of each node's shader, with those of its pass over them.
    fn copy_uniforms(&mut self, range: Range<usize>, runner: Shader) -> Result<()> {
        let Renderer { list, assets, post, .. } = self.renderer;
        let (runner_info, words) = (assets.shader(runner)?, &mut self.graph.words);
        let mut next = 0;
        for node in &self.graph.nodes[range] {
            let Work::Shader(shader, pass) = node.work else { continue };
            let info = assets.shader(shader)?;
            let own = pass.map_or(&[][..], |(chain, index)| &post.chains[chain].passes[index].values);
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
        }
        Ok(())
    }

    /// Where a node draws: straight on the target if it is the last, and that gives the same picture.
    fn surface_for(&mut self, index: usize, reads_target: bool) -> Result<Surface> {
        let is_last = index + 1 == self.graph.nodes.len();
        let node = &mut self.graph.nodes[index];
        let suits = |target: &Surface| {
            self.renderer.assets.surface(*target).is_ok_and(|(info, _)| {
                info.size == node.shape.size && (!node.needs_format || info.format == node.shape.format)
            })
        };
        let surface = match self.target.filter(|_| is_last && !node.kept && !reads_target).filter(suits) {
            Some(target) => target,
            None => self.renderer.borrow_surface(node.shape, Lease::Call)?,
        };
        Ok(*node.result.insert(surface))
    }

    /// Frees the results that no node from `next` on reads.
    fn release_read_by(&mut self, next: usize) {
        let pool = &mut self.renderer.post.pool;
        pool.end_leases(Lease::Pass);
        let spent = |node: &&mut Node| node.last_reader < next && !node.kept;
        for surface in self.graph.nodes[..next].iter_mut().filter(spent).filter_map(|node| node.result.take())
        {
            pool.set_lease(surface, Lease::Free);
        }
    }

    /// Gets the last result onto the target or, without one, onto a surface of full size that nothing else needs.
    fn deliver(&mut self, source: Sprite) -> Result<Surface> {
        let last = self.graph.nodes.last();
        let result = last.and_then(|node| node.result).unwrap_or(Surface(source));
        let stands = last.is_none_or(|node| node.shape.size == self.full.size && !node.kept);
        let contents = last.map_or(self.source_contents, |node| node.contents);
        let filter = match last.map(|node| node.input.sampling.filter) {
            None | Some(Filter::Nearest | Filter::NearestMipmap) => Filter::Nearest,
            _ => Filter::Linear,
        };
        let target = match self.target {
            Some(target) => target,
            None if stands => result,
            None => self.renderer.borrow_surface(self.full, Lease::Call)?,
        };
        if target != result {
            self.renderer.copy_over(result.sprite(), target, filter, [contents, self.delivered], self.job)?;
        }
        Ok(target)
    }

    fn keep_history(&mut self) {
        let (recording, post) = (self.renderer.gpu.next_recording(), &mut self.renderer.post);
        for node in &self.graph.nodes {
            let Work::Shader(_, Some((chain, index))) = node.work else { continue };
            let Some(history) = post.chains[chain].history.get_mut(index) else { continue };
            history.advance(node.result.filter(|_| node.kept), recording, &mut post.pool);
        }
    }
}

impl Renderer {
    /// Whether sampling `sprite` rules out drawing on `surface`.
    pub(super) fn is_part_of(&self, sprite: Sprite, surface: Surface) -> bool {
        let depth = self.assets.surface(surface).ok().and_then(|(_, details)| details.depth);
        sprite == surface.sprite() || Some(sprite) == depth
    }
}
