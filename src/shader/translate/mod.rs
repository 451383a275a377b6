//! The compiler: one pipeline for every dialect.
//!
//! `lexer`, `preprocess` and `parse` make a typed `tree` of each stage, inside its `dialect`'s preamble.
//! `link` joins the stages and finds what is `live`, `fold` follows constants, `layout` places the uniforms and `tables`,
//! `emit` writes Vulkan GLSL around the code in `glsl/`, and the `backend` compiles that. `analysis` proves
//! which passes may merge or run as compute.

mod analysis;
mod backend;
mod builtins;
mod constant;
mod dialect;
mod discards;
mod effects;
mod emit;
mod fold;
mod intrinsics;
mod layout;
mod lexer;
mod limits;
mod link;
mod live;
mod macros;
mod parse;
mod preprocess;
mod problem;
mod strides;
mod tables;
mod tree;
mod types;

use shaderc::ShaderKind;

use self::analysis::Analysis;
pub use self::backend::compiler_has_started;
use self::layout::Layout;
use self::link::Linked;
use super::chain::Behaviour;
use super::source::PassSource;
use super::{Dialect, Interface, ShaderError, Source, Stages, Variant};

/// A program that has been parsed and linked, and can be compiled into any variant.
pub struct Translation {
    sources: Vec<Source>,
    passes: Vec<Linked>,
    analyses: Vec<Analysis>,
    layout: Layout,
    pub interface: Interface,
}

/// Translates `passes` and hands the result to `then`.
///
/// Both run on a thread of their own, so that the limits on nesting need not allow for the caller's stack.
pub fn translate<T: Send>(
    passes: &[PassSource],
    then: impl FnOnce(&Translation) -> Result<T, ShaderError> + Send,
) -> Result<T, ShaderError> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().name("ashfx shader".to_owned()).stack_size(limits::STACK_BYTES);
        let work = || {
            let mut sources = Vec::new();
            then(&Translation::new(passes, &mut sources).map_err(|problem| problem.into_error(&sources))?)
        };
        let thread = thread.spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| ShaderError::Compiler(format!("its thread did not start: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Translation {
    fn new(passes: &[PassSource], sources: &mut Vec<Source>) -> problem::Result<Self> {
        let passes =
            passes.iter().map(|pass| Linked::new(pass, sources)).collect::<problem::Result<Vec<_>>>()?;
        let layout = Layout::new(&passes)?;
        let first = &passes[0];
        let asks_for_frame = |name| first.units().iter().any(|unit| unit.uses(name).is_some());
        let interface = Interface {
            dialect: first.dialect,
            uniforms: layout.uniforms.clone(),
            tables: layout.tables_uniform.clone(),
            samplers: layout.samplers.clone(),
            attributes: first.attributes.clone(),
            outputs: first
                .outputs
                .iter()
                .rev()
                .fold(0, |bits, output| bits << 1 | u8::from(output.is_some())),
            record_slots: layout.record_slots,
            reads_frame: first.dialect == Dialect::Shadertoy
                || ["ash_FrameUVs", "ash_FrameSize"].into_iter().any(asks_for_frame),
            varying_components: first.varying_components(),
        };
        let analyses = passes.iter().map(Analysis::new).collect();
        Ok(Self { sources: std::mem::take(sources), passes, analyses, layout, interface })
    }

    pub fn behaviour(&self) -> Behaviour {
        analysis::combined(&self.analyses)
    }

    /// The GLSL of a variant's stages.
    pub fn glsl(&self, variant: Variant) -> Vec<String> {
        match variant {
            Variant::Compute => vec![emit::compute(self)],
            _ if self.passes.len() > 1 => emit::merged(self, variant).into(),
            _ => emit::graphics(self, variant).into(),
        }
    }

    pub fn compile(&self, variant: Variant) -> Result<Stages, ShaderError> {
        let compile = |glsl, kind| backend::compile(glsl, kind, &self.sources);
        let glsl = self.glsl(variant);
        Ok(match &glsl[..] {
            [vertex, fragment] => Stages::Graphics {
                vertex: compile(vertex, ShaderKind::Vertex)?,
                fragment: compile(fragment, ShaderKind::Fragment)?,
            },
            only => Stages::Compute(compile(&only[0], ShaderKind::Compute)?),
        })
    }
}
