//! The steps of one call, flattened into passes that know what they read and who reads them.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use super::{Chain, ChainInfo, Pass, PassInput};
use crate::assets::{Assets, Shader, Sprite, Surface};
use crate::canvas::{DrawList, ShadertoyAlpha};
use crate::post::Player;
use crate::post::pool::SurfaceSpec;
use crate::post::step::{ListedStep, StepList};
use crate::shader::Dialect;
use crate::types::{Contents, Filter, HandleMap, Sampling};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadSource {
    Sprite(Sprite),
    Node(usize),
    /// What a pass of a chain gave last time, or else transparency of this size.
    History(Chain, usize, UVec2),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TextureRead {
    pub source: ReadSource,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum NodeKind {
    Shader(Shader, PassId),
    Player(Player),
}

/// Where the [`Pass`] is that a node was made from.
#[derive(Clone, Copy, Debug)]
pub(super) enum PassId {
    InChain(Chain, usize),
    InStepList(usize),
}

pub(super) struct Node {
    pub kind: NodeKind,
    pub name: Option<Arc<str>>,
    pub input: TextureRead,
    /// Its part of the graph's `samplers`.
    pub samplers: Range<usize>,
    pub spec: SurfaceSpec,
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
    pub reads_texel_edges: bool,
    /// How many reads of its result there are, and the last node that makes one.
    pub readers: u32,
    pub last_reader: usize,
    /// Its chain reads its result next time.
    pub kept: bool,
    /// From when it has run until its last reader has.
    pub result: Option<Surface>,
}

#[derive(Default)]
pub(in crate::post) struct PassGraph {
    pub(super) nodes: Vec<Node>,
    /// For each sampler of each node, what it reads.
    pub(super) samplers: Vec<Option<TextureRead>>,
    /// Room for the name of a pass, and for a uniform's words.
    pub(super) name: String,
    pub(super) words: Vec<u32>,
}

impl PassGraph {
    /// Chooses what each result holds, given what the source does. Gives what the last should be delivered as.
    ///
    /// Between passes, results stay as they were written, so a pass can hand data to the next in any channel. They
    /// are premultiplied only where a translucent picture would suffer: under a filter, or with added light.
    pub(super) fn choose_contents(&mut self, source: Contents) -> Contents {
        if source.is_as_stored() {
            self.nodes.iter_mut().for_each(|node| node.contents = source);
            return source;
        }
        let Self { nodes, samplers, .. } = self;
        let premultiplied = if source == Contents::Lit { source } else { Contents::Premultiplied };
        let filters = |read: &TextureRead| {
            !matches!(read.source, ReadSource::Sprite(_)) && read.sampling.filter != Filter::Nearest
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
                if let ReadSource::Node(index) = read.source {
                    nodes[index].contents = premultiplied;
                }
            }
        }
        premultiplied
    }
}

/// Fills a graph.
pub(super) struct GraphBuilder<'a> {
    pub graph: &'a mut PassGraph,
    pub assets: &'a Assets,
    /// For the samplers that a pass leaves to its shader.
    pub values: &'a mut DrawList,
    pub source: Sprite,
    /// Of a pass with all defaults.
    pub full: SurfaceSpec,
}

/// The chain whose passes are being added.
#[derive(Clone, Copy)]
struct ChainScope<'a> {
    chain: Chain,
    passes: &'a [Pass],
    input: ReadSource,
    first_node: usize,
}

impl GraphBuilder<'_> {
    pub fn build(mut self, list: &StepList, chains: &HandleMap<Chain, ChainInfo>) -> Result<()> {
        self.graph.nodes.clear();
        self.graph.samplers.clear();
        list.steps.iter().try_for_each(|step| match *step {
            ListedStep::Passes(Range { start, end }) => {
                let id = |index| PassId::InStepList(start + index);
                self.add_chain(Chain::default(), &list.passes[start..end], id)
            }
            ListedStep::Chain(chain) => {
                let passes = &chains.get(chain).ok_or(Error::Stale("chain"))?.passes;
                self.add_chain(chain, passes, |index| PassId::InChain(chain, index))
            }
            ListedStep::Player(player) => {
                let input = TextureRead { source: self.previous(), sampling: Sampling::LINEAR };
                self.add_node(NodeKind::Player(player), input).map(drop)
            }
        })
    }

    fn previous(&self) -> ReadSource {
        self.graph.nodes.len().checked_sub(1).map_or(ReadSource::Sprite(self.source), ReadSource::Node)
    }

    fn read(&self, input: PassInput, sampling: Sampling, scope: ChainScope<'_>) -> TextureRead {
        let source = match input {
            PassInput::Previous => self.previous(),
            PassInput::ChainInput => scope.input,
            PassInput::Pass(index) => ReadSource::Node(scope.first_node + index),
            PassInput::LastFrame(index) => {
                ReadSource::History(scope.chain, index, scope.passes[index].size.of(self.full.size))
            }
            PassInput::Sprite(sprite) => ReadSource::Sprite(sprite),
        };
        TextureRead { source, sampling }
    }

    /// Notes that the next node reads this, and gives its size.
    fn note_read(&mut self, read: TextureRead) -> Result<UVec2> {
        let reader = self.graph.nodes.len();
        Ok(match read.source {
            ReadSource::Sprite(sprite) => self.assets.sprite(sprite)?.size,
            ReadSource::History(.., size) => size,
            ReadSource::Node(index) => {
                let node = &mut self.graph.nodes[index];
                (node.readers, node.last_reader) = (node.readers + 1, reader);
                node.spec.mipmaps |= read.sampling.filter.uses_mipmaps();
                node.spec.size
            }
        })
    }

    /// Adds a node with all defaults, and gives the size of its input.
    fn add_node(&mut self, kind: NodeKind, input: TextureRead) -> Result<(&mut Node, UVec2)> {
        let input_size = self.note_read(input)?;
        let index = self.graph.nodes.len();
        self.graph.nodes.push(Node {
            kind,
            name: None,
            input,
            samplers: 0..0,
            spec: self.full,
            needs_format: false,
            alpha: None,
            premultiplied: false,
            contents: Contents::AsStored,
            ignores_input: false,
            picks_mipmaps: false,
            reads_texel_edges: false,
            readers: 0,
            last_reader: index,
            kept: false,
            result: None,
        });
        Ok((&mut self.graph.nodes[index], input_size))
    }

    fn add_chain(&mut self, chain: Chain, passes: &[Pass], id: impl Fn(usize) -> PassId) -> Result<()> {
        let scope = ChainScope { chain, passes, input: self.previous(), first_node: self.graph.nodes.len() };
        for (index, pass) in passes.iter().enumerate() {
            self.add_pass(pass, id(index), scope)?;
        }
        for input in passes.iter().flat_map(Pass::inputs) {
            if let PassInput::LastFrame(index) = input {
                self.graph.nodes[scope.first_node + index].kept = true;
            }
        }
        Ok(())
    }

    fn add_pass(&mut self, pass: &Pass, id: PassId, scope: ChainScope<'_>) -> Result<()> {
        let (info, full) = (self.assets.shader(pass.shader)?, self.full);
        let shadertoy = info.interface().dialect == Dialect::Shadertoy;
        let sampling = pass.sampling.unwrap_or(if shadertoy { Sampling::LINEAR } else { Sampling::NEAREST });
        let input = self.read(pass.input, sampling, scope);

        let first = self.graph.samplers.len();
        for (index, sampler) in info.interface().samplers.iter().enumerate() {
            let given = match pass.textures.iter().find(|texture| *texture.name == *sampler.name) {
                _ if !sampler.read => None,
                Some(own) => Some((own.input, own.sampling)),
                None => (self.values.uniforms().binding(pass.shader, info, index))
                    .map(|binding| (binding.sprite.into(), binding.sampling)),
            };
            let read = given.map(|(input, sampling)| self.read(input, sampling, scope));
            read.map(|read| self.note_read(read)).transpose().map_err(|_| info.freed_texture(sampler))?;
            self.graph.samplers.push(read);
        }
        let (samplers, extras) = (first..self.graph.samplers.len(), &self.graph.samplers[first..]);
        let ignores_input = shadertoy && extras.first().is_some_and(Option::is_some);
        let offers_mipmaps =
            extras.iter().flatten().chain([&input]).any(|read| read.sampling.filter.uses_mipmaps());

        let (node, input_size) = self.add_node(NodeKind::Shader(pass.shader, id), input)?;
        let size = pass.size.of(full.size);
        node.spec = SurfaceSpec { size, format: pass.format.unwrap_or(full.format), ..full };
        (node.name, node.samplers, node.alpha) =
            (pass.name.clone(), samplers, shadertoy.then_some(pass.alpha));
        (node.needs_format, node.ignores_input) = (pass.format.is_some(), ignores_input);
        node.premultiplied = pass.premultiplied;
        node.picks_mipmaps = offers_mipmaps && info.program.chooses_mipmaps();
        // Pixel x reads texel (x + 1/2) * input side / own side. That is a whole number, and so an edge, for some
        // x exactly if the input's side has more factors of two.
        let ties = |axis: usize| input_size[axis].trailing_zeros() > size[axis].trailing_zeros();
        node.reads_texel_edges = sampling.filter == Filter::Nearest && (ties(0) || ties(1));
        Ok(())
    }
}
