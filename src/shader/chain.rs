//! Which full-screen passes may run as compute, and which may merge into one.
//!
//! A pass here is a shader drawn once over its whole target under the default camera: white, at depth 0,
//! with texture coordinates that span its input, and blending off. Its input is the draw's own texture, which a
//! Shadertoy shader reads as `iChannel0`.

use super::{Program, Variant};

/// Why a pass cannot run as compute, or merge with its neighbour. `Display` gives a clause about "it".
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// Its vertex stage is not provably the plain full-screen one.
    #[error(
        "its vertex shader may move the corners, or pass on values that are not linear across the screen"
    )]
    VertexStage,
    /// It calls `dFdx`, `dFdy` or `fwidth`.
    #[error("it takes derivatives, which need the neighbouring pixels")]
    Derivatives,
    /// It has a `discard`.
    #[error("it discards pixels")]
    Discard,
    /// It writes depth, or a colour output other than the first.
    #[error("it writes more than one colour")]
    Outputs,
    /// It reads its input more than once, away from its own pixel.
    #[error("it may read its input at several places")]
    ManyReads,
    /// It reads its input in a way that the analysis does not follow.
    #[error("it reads its input in a way that cannot be followed")]
    UnclearReads,
    /// The pass before it writes something that merging cannot reproduce.
    #[error("the pass before it cannot merge: {0}")]
    Previous(Box<Obstacle>),
    /// It was not compiled from source text, or is itself the result of merging.
    #[error("it is not a single shader with source text")]
    NoSource,
    /// Merging needs the `compiler` feature.
    #[error("this build has no shader compiler")]
    NoCompiler,
    /// It comes from a precompiled file that lacks the code for a dispatch.
    #[error("its precompiled file has no code for that")]
    NotPrecompiled,
    /// The passes together exceed a limit.
    #[error("the merged shader would be refused: {0}")]
    Refused(String),
}

crate::error::debug_as_display!(Obstacle);

/// How a pass reads its input, which says what merging with the pass before it requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputReads {
    /// Only at its own pixel, or never. Filter and wrap mode make no difference.
    OwnPixel,
    /// Once, by `texelFetch`. Filter and wrap mode make no difference.
    OneFetch,
    /// Once, anywhere. Merging gives the picture of the nearest filter, clamped.
    OneSample,
}

/// What the translator has proved about how a shader behaves, which decides how it may be batched, merged and dispatched.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Behaviour {
    /// Whether a function of the pixel alone can stand for both stages.
    pub per_pixel: Result<(), Obstacle>,
    pub input: Result<InputReads, Obstacle>,
    pub derivatives: bool,
    /// Whether the vertex stage puts a sprite's corners where the matrices say, whatever its data.
    pub rigid: bool,
    pub implicit_levels: bool,
    /// Whether it is small and plain enough to be linked with others.
    pub light: bool,
    /// Whether it reads `MATRIX_WORLD` or `MATRIX_WORLD_VIEW`, other than for fog and lighting.
    pub reads_world: bool,
}

impl Behaviour {
    pub const UNKNOWN: Self = Self {
        per_pixel: Err(Obstacle::NoSource),
        input: Err(Obstacle::NoSource),
        derivatives: true,
        rigid: false,
        implicit_levels: true,
        light: false,
        reads_world: true,
    };

    pub fn as_compute(&self) -> Result<(), Obstacle> {
        self.per_pixel.clone()?;
        if self.derivatives { Err(Obstacle::Derivatives) } else { Ok(()) }
    }
}

/// Several passes as one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// Draw it as a pass, with the first pass's input. Its interface has the first pass's dialect, and
    /// lists the uniforms, samplers and storage buffers of all the passes in order.
    pub program: Program,
    /// How each pass after the first reads the one before.
    pub links: Vec<InputReads>,
}

impl Program {
    /// Whether its vertex stage is proven to leave a sprite's corners where the matrices put them.
    pub(crate) fn is_rigid(&self) -> bool {
        self.0.description.behaviour.rigid
    }

    /// Whether a dispatch, with one thread a pixel, gives the same picture as drawing it as a pass.
    /// If it [chooses mipmaps](Self::chooses_mipmaps), none of its textures may be read with them.
    pub fn as_compute(&self) -> Result<(), Obstacle> {
        self.0.description.behaviour.as_compute()?;
        if self.has(Variant::Compute) { Ok(()) } else { Err(Obstacle::NotPrecompiled) }
    }

    /// Whether it has reads that leave the mipmap level to the hardware. Those read level 0 in a
    /// dispatch, and in a merged shader with a link other than [`InputReads::OwnPixel`].
    pub fn chooses_mipmaps(&self) -> bool {
        self.0.description.behaviour.implicit_levels
    }

    /// Whether this pass can compute its input by running `before`, the passes ahead of it that already
    /// merge. It compiles nothing.
    pub fn can_absorb(&self, before: &[Program]) -> Result<InputReads, Obstacle> {
        let behaviour = &self.0.description.behaviour;
        behaviour.per_pixel.clone()?;
        let reads = behaviour.input.clone()?;
        for earlier in before.iter().map(|program| &program.0.description.behaviour) {
            // A pass that is run at another pixel has no neighbours to take derivatives with.
            let usable =
                if reads == InputReads::OwnPixel { earlier.per_pixel.clone() } else { earlier.as_compute() };
            usable.map_err(|obstacle| Obstacle::Previous(obstacle.into()))?;
        }
        Ok(reads)
    }

    /// How many shaders' sources it was compiled from.
    pub(crate) fn pass_count(&self) -> usize {
        self.0.description.passes.len()
    }

    /// Whether [`Self::merged`] made this of shaders with the same source as these.
    pub fn is_merge_of(&self, passes: &[Program]) -> bool {
        let sources = |program: &Program| -> Vec<_> {
            program.0.description.passes.iter().map(super::source::PassSource::without_folders).collect()
        };
        // Values are copied by place, and files of different ages may list the same source's differently.
        let uniforms = |program: &Program| -> Vec<_> {
            program.interface().uniforms.iter().map(|uniform| (uniform.ty, uniform.array_len)).collect()
        };
        let samplers = |program: &Program| program.interface().samplers.len();
        sources(self).into_iter().eq(passes.iter().flat_map(sources))
            && uniforms(self).into_iter().eq(passes.iter().flat_map(uniforms))
            && self.interface().buffers.iter().eq(passes.iter().flat_map(|pass| &pass.interface().buffers))
            && samplers(self) == passes.iter().map(samplers).sum::<usize>()
    }

    /// One shader that gives the picture of these passes run in turn, through RGBA8 targets of one size
    /// without mipmaps. Shadertoy passes are opaque.
    pub fn merged(passes: &[Program]) -> Result<Merged, Obstacle> {
        #[cfg(feature = "compiler")]
        return merge(passes, |name, sources| Self::compile(name, sources).map_err(refused));
        #[cfg(not(feature = "compiler"))]
        merge(passes, |_, _| Err(Obstacle::NoCompiler))
    }
}

#[cfg(feature = "compiler")]
impl super::Cache {
    /// [`Program::merged`], through the cache.
    pub fn merged(&self, passes: &[Program]) -> Result<Merged, Obstacle> {
        merge(passes, |name, sources| self.compile(name, sources).map_err(refused))
    }
}

#[cfg(feature = "compiler")]
fn refused(error: super::ShaderError) -> Obstacle {
    Obstacle::Refused(match error {
        super::ShaderError::Compile(error) => error.message,
        other => other.to_string(),
    })
}

fn merge(
    passes: &[Program],
    compile: impl FnOnce(String, Vec<super::source::PassSource>) -> Result<Program, Obstacle>,
) -> Result<Merged, Obstacle> {
    let links = (1..passes.len()).map(|index| passes[index].can_absorb(&passes[..index]));
    let links = links.collect::<Result<_, _>>()?;
    let program = match passes {
        [] => return Err(Obstacle::NoSource),
        [only] => only.clone(),
        _ => {
            let name = passes.iter().map(Program::name).collect::<Vec<_>>().join(" + ");
            compile(name, passes.iter().flat_map(|pass| pass.0.description.passes.clone()).collect())?
        }
    };
    Ok(Merged { program, links })
}
