//! Finds the passes in a row that can be one shader.

use super::MergeCache;
use super::graph::{Node, NodeKind, ReadSource};
use crate::assets::{Assets, Shader};
use crate::canvas::ShadertoyAlpha;
use crate::post::full_screen::PassContext;
use crate::post::report::{Hindrance, Verdict, require};
use crate::shader::InputReads;
use crate::types::{Format, Sampling};

/// Nodes that run as one pass.
pub(super) struct MergedPass {
    pub count: usize,
    /// The shader that draws them.
    pub runner: Shader,
    /// Why the next node is not part of it.
    pub end: Hindrance,
}

pub(super) fn shaders_of(nodes: &[Node]) -> impl Iterator<Item = Shader> {
    nodes
        .iter()
        .filter_map(|node| if let NodeKind::Shader(shader, _) = node.kind { Some(shader) } else { None })
}

/// What the Shadertoy shaders of a run do with their alpha, if it has any. They all agree.
pub(super) fn alpha_of(run: &[Node]) -> Option<ShadertoyAlpha> {
    run.iter().find_map(|node| node.alpha)
}

/// As many nodes from `first` on as can run as one pass.
pub(super) fn merge_from(
    cx: &mut PassContext<'_>,
    cache: &mut MergeCache,
    nodes: &[Node],
    first: usize,
) -> MergedPass {
    let longest = cache.longest_run();
    let (mut count, mut displaced) = (1, false);
    let mut end = loop {
        let Some(run) = nodes.get(first..=first + count) else { break Hindrance::First };
        if run.len() > longest {
            break Hindrance::Length;
        }
        match can_absorb(cx, cache, run, first + count - 1, &mut displaced) {
            Ok(()) => count += 1,
            Err(hindrance) => break hindrance,
        }
    };
    loop {
        // A lone shader always has a runner.
        match cache.runner(cx.core, &nodes[first..first + count], cx.purpose) {
            Ok(runner) => return MergedPass { count, runner, end },
            Err(obstacle) => (count, end) = (count - 1, Hindrance::Link(obstacle)),
        }
    }
}

/// Whether the last of `run` can absorb the rest, which end with node `previous`. `displaced` says
/// whether any of them would have to be evaluated at another point than the pixel being drawn.
fn can_absorb(
    cx: &PassContext<'_>,
    cache: &mut MergeCache,
    run: &[Node],
    previous: usize,
    displaced: &mut bool,
) -> Verdict {
    let [.., before, node] = run else { return Err(Hindrance::First) };
    require(cx.options.merge, Hindrance::SwitchedOff)?;
    require(matches!(node.kind, NodeKind::Shader(..)), Hindrance::Project)?;
    require(node.input.source == ReadSource::Node(previous) && !node.ignores_input, Hindrance::OtherInput)?;
    require(before.readers == 1 && !before.kept, Hindrance::Shared)?;
    require(before.spec.size == node.spec.size, Hindrance::Size)?;
    require(before.spec.format == Format::Rgba8, Hindrance::Format)?;
    require(node.alpha.is_none() || node.alpha == alpha_of(run), Hindrance::Alpha)?;
    let reads_more =
        || shaders_of(&run[run.len() - 1..]).any(|shader| reads_samplers(cx.core.assets(), shader));
    require(!(node.premultiplied || run[0].premultiplied && reads_more()), Hindrance::Premultiplied)?;
    require(!before.spec.mipmaps, Hindrance::Mipmaps)?;
    require(!before.reads_texel_edges, Hindrance::TexelEdges)?;
    let reads = cache.input_reads(cx.core.assets(), run).map_err(Hindrance::Link)?;
    require(reads != InputReads::OneSample || node.input.sampling == Sampling::NEAREST, Hindrance::Filter)?;
    *displaced |= reads != InputReads::OwnPixel;
    require(!*displaced || !run.iter().any(|node| node.picks_mipmaps), Hindrance::Mipmaps)
}

fn reads_samplers(assets: &Assets, shader: Shader) -> bool {
    assets.shaders[shader].interface().samplers.iter().any(|sampler| sampler.read)
}
