//! The steps of one call, flattened into passes that know what they read and who reads them.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use super::pool::Shape;
use super::{Chain, Pass, PassInput, Player, PostStep};
use crate::assets::{Assets, Shader, Sprite, Surface};
use crate::canvas::{DrawList, ShadertoyAlpha};
use crate::renderer::Renderer;
use crate::shader::Dialect;
use crate::types::{Contents, Filter, Format, Sampling};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Sprite(Sprite),
    Node(usize),
    /// What a pass of a chain gave last time, or else transparency of this size.
    History(Chain, usize, UVec2),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Read {
    pub origin: Origin,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    /// With the pass of a chain that has its values, unless it is a bare shader.
    Shader(Shader, Option<(Chain, usize)>),
    Player(Player),
}

pub(super) struct Node {
    pub work: Work,
    pub name: Option<Arc<str>>,
    pub input: Read,
    /// Its part of the graph's `samplers`.
    pub samplers: Range<usize>,
    pub shape: Shape,
    /// Whether the format was asked for, so that a target's will not do instead.
    pub needs_format: bool,
    /// `None` unless it is a Shadertoy shader.
    pub alpha: Option<ShadertoyAlpha>,
    /// It reads and writes premultiplied colour.
    pub premultiplied: bool,
    /// What its result holds, unless it goes straight to the target.
    pub contents: Contents,
    /// It is a Shadertoy shader whose `iChannel0` is not its input.
    pub ignores_input: bool,
    /// It leaves the choice of a mipmap to the hardware, and some texture offers one.
    pub picks_mipmaps: bool,
    /// Its pixels' centres fall on the edges of its input's texels, which it does not filter.
    pub has_ties: bool,
    pub readers: u32,
    pub last_reader: usize,
    /// Its chain reads its result next time.
    pub kept: bool,
    pub result: Option<Surface>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// For each sampler of each node, what it reads.
    pub samplers: Vec<Option<Read>>,
    /// Room for the name of a pass, and for a uniform's words.
    pub name: String,
    pub words: Vec<u32>,
}

impl Graph {
    /// Chooses what each result holds, given what the source does. Gives what the last should be delivered as.
    ///
    /// Between passes, results stay as they were written, so a pass can hand data to the next in any channel. They
    /// are premultiplied only where a translucent picture would suffer: under a filter, or with added light.
    pub fn choose_contents(&mut self, source: Contents) -> Contents {
        if source.is_as_stored() {
            self.nodes.iter_mut().for_each(|node| node.contents = source);
            return source;
        }
        let Self { nodes, samplers, .. } = self;
        let premultiplied = if source == Contents::Lit { source } else { Contents::Premultiplied };
        let filters = |read: &Read| {
            !matches!(read.origin, Origin::Sprite(_)) && read.sampling.filter != Filter::Nearest
        };
        let filtered = nodes.iter().map(|node| &node.input).chain(samplers.iter().flatten()).any(filters);
        let suffers = source == Contents::Lit || source != Contents::Opaque && filtered;
        for node in nodes.iter_mut() {
            node.contents = if suffers { premultiplied } else { Contents::Straight };
        }
        for reader in (0..nodes.len()).rev() {
            let Node { input, samplers: places, premultiplied: true, .. } = &nodes[reader] else { continue };
            let (input, places) = (*input, places.clone());
            for read in samplers[places].iter().flatten().chain([&input]) {
                if let Origin::Node(index) = read.origin {
                    nodes[index].contents = premultiplied;
                }
            }
        }
        premultiplied
    }
}

/// Fills a graph.
struct Builder<'a> {
    graph: &'a mut Graph,
    assets: &'a Assets,
    list: &'a mut DrawList,
    source: Sprite,
    /// Of a pass with all defaults.
    full: Shape,
}

/// The chain whose passes are being added.
#[derive(Clone, Copy)]
struct Scope<'a> {
    chain: Chain,
    passes: &'a [Pass],
    input: Origin,
    first_node: usize,
}

impl Renderer {
    pub(super) fn build_graph(&mut self, graph: &mut Graph, source: Sprite, full: Shape) -> Result<()> {
        graph.nodes.clear();
        graph.samplers.clear();
        let mut builder = Builder { graph, assets: &self.assets, list: &mut self.list, source, full };
        for &step in &self.post.steps.list {
            let (input, first_node) = (builder.previous(), builder.graph.nodes.len());
            let alone = Scope { chain: Chain::default(), passes: &[], input, first_node };
            match step {
                PostStep::Shader(shader) => builder.add_pass(&Pass::new(shader), None, alone)?,
                PostStep::Chain(chain) => {
                    let passes = &self.post.chains.get(chain).ok_or(Error::Stale("chain"))?.passes;
                    for (index, pass) in passes.iter().enumerate() {
                        builder.add_pass(pass, Some((chain, index)), Scope { chain, passes, ..alone })?;
                    }
                    for input in passes.iter().flat_map(Pass::inputs) {
                        if let PassInput::LastFrame(index) = input {
                            builder.graph.nodes[first_node + index].kept = true;
                        }
                    }
                }
                PostStep::Player(player) => {
                    self.post.players.get(player).ok_or(Error::Stale("player"))?;
                    builder
                        .add_node(Work::Player(player), Read { origin: input, sampling: Sampling::LINEAR })?;
                }
            }
        }
        Ok(())
    }
}

impl Builder<'_> {
    fn previous(&self) -> Origin {
        self.graph.nodes.len().checked_sub(1).map_or(Origin::Sprite(self.source), Origin::Node)
    }

    fn origin(&self, input: PassInput, scope: Scope<'_>) -> Origin {
        match input {
            PassInput::Previous => self.previous(),
            PassInput::ChainInput => scope.input,
            PassInput::Pass(index) => Origin::Node(scope.first_node + index),
            PassInput::LastFrame(index) => {
                Origin::History(scope.chain, index, scope.passes[index].extent.of(self.full.size))
            }
            PassInput::Sprite(sprite) => Origin::Sprite(sprite),
        }
    }

    /// Notes that the next node reads this, and gives its size.
    fn note_read(&mut self, read: Read) -> Result<UVec2> {
        let reader = self.graph.nodes.len();
        Ok(match read.origin {
            Origin::Sprite(sprite) => self.assets.sprite(sprite)?.size,
            Origin::History(.., size) => size,
            Origin::Node(index) => {
                let node = &mut self.graph.nodes[index];
                (node.readers, node.last_reader) = (node.readers + 1, reader);
                node.shape.mipmaps |= read.sampling.filter.uses_mipmaps();
                node.shape.size
            }
        })
    }

    /// Adds a node with all defaults, and gives the size of its input.
    fn add_node(&mut self, work: Work, input: Read) -> Result<(&mut Node, UVec2)> {
        let input_size = self.note_read(input)?;
        let index = self.graph.nodes.len();
        self.graph.nodes.push(Node {
            work,
            name: None,
            input,
            samplers: 0..0,
            shape: self.full,
            needs_format: false,
            alpha: None,
            premultiplied: false,
            contents: Contents::AsStored,
            ignores_input: false,
            picks_mipmaps: false,
            has_ties: false,
            readers: 0,
            last_reader: index,
            kept: false,
            result: None,
        });
        Ok((&mut self.graph.nodes[index], input_size))
    }

    fn add_pass(&mut self, pass: &Pass, place: Option<(Chain, usize)>, scope: Scope<'_>) -> Result<()> {
        let (info, full) = (self.assets.shader(pass.shader)?, self.full);
        let shadertoy = info.interface().dialect == Dialect::Shadertoy;
        let sampling = pass.sampling.unwrap_or(if shadertoy { Sampling::LINEAR } else { Sampling::NEAREST });
        let input = Read { origin: self.origin(pass.input, scope), sampling };

        let first = self.graph.samplers.len();
        for (index, sampler) in info.interface().samplers.iter().enumerate() {
            let read = match pass.textures.iter().find(|texture| *texture.name == *sampler.name) {
                _ if !sampler.read => None,
                Some(own) => Some(Read { origin: self.origin(own.input, scope), sampling: own.sampling }),
                None => (self.list.uniforms().binding(pass.shader, info, index)).map(|binding| Read {
                    origin: Origin::Sprite(binding.sprite),
                    sampling: binding.sampling,
                }),
            };
            read.map(|read| self.note_read(read)).transpose().map_err(|_| info.freed_texture(sampler))?;
            self.graph.samplers.push(read);
        }
        let (samplers, extras) = (first..self.graph.samplers.len(), &self.graph.samplers[first..]);
        let ignores_input = shadertoy && extras.first().is_some_and(Option::is_some);
        let offers_mipmaps =
            extras.iter().flatten().chain([&input]).any(|read| read.sampling.filter.uses_mipmaps());

        let (node, input_size) = self.add_node(Work::Shader(pass.shader, place), input)?;
        let size = pass.extent.of(full.size);
        node.shape = Shape { size, format: pass.format.unwrap_or(full.format), ..full };
        (node.name, node.samplers, node.alpha) =
            (pass.name.clone(), samplers, shadertoy.then_some(pass.alpha));
        (node.needs_format, node.ignores_input) = (pass.format.is_some(), ignores_input);
        node.premultiplied = pass.premultiplied;
        node.picks_mipmaps = offers_mipmaps && info.program.chooses_mipmaps();
        // (x + 1/2) * input / own is whole for some x exactly if the input's side has more factors of two.
        let ties = |axis: usize| input_size[axis].trailing_zeros() > size[axis].trailing_zeros();
        node.has_ties = sampling.filter == Filter::Nearest && (ties(0) || ties(1));
        Ok(())
    }
}

/// The format of passes that ask for none: one that loses nothing that either of these can hold.
pub(super) fn default_format(source: Format, target: Format) -> Format {
    let either = |formats: [Format; 2]| formats.contains(&source) || formats.contains(&target);
    if either([Format::Rgba32Float, Format::R32Float]) {
        Format::Rgba32Float
    } else if either([Format::Rgba16Float, Format::R16Float]) {
        Format::Rgba16Float
    } else {
        Format::Rgba8
    }
}
