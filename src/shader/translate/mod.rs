//! The compiler: one pipeline for every dialect.
//!
//! The phases, in order:
//!
//! 1. `preprocess` turns text into tokens, and expands macros.
//! 2. `parse` makes a typed `tree` of each stage, inside its dialect's preamble.
//! 3. `link` joins the stages and marks what is live. It has `fold` follow constants, and finds what drivers need help with.
//! 4. `layout` places the uniforms, samplers and tables.
//! 5. `analysis` proves which passes may merge or run as compute.
//! 6. `emit` writes Vulkan GLSL around the library in `glsl/`, and the `backend` compiles that.
//!
//! Only the last depends on the [`Variant`]. A new one is emitted from `compile`, by a function beside
//! `emit::graphics` and `emit::compute`; `Description::has` says which programs have it.

mod analysis;
mod backend;
mod emit;
mod fold;
mod layout;
mod limits;
mod link;
mod parse;
mod preprocess;
mod problem;
mod tree;

use std::thread::Builder;

use shaderc::ShaderKind;

use self::analysis::Analysis;
pub use self::backend::compiler_has_started;
use self::emit::Member;
use self::layout::Layout;
use self::link::Linked;
use self::problem::{Result, Span, refuse};
use super::chain::Behaviour;
use super::source::PassSource;
use super::{Dialect, Interface, Program, ShaderError, Source, Stages, Variant};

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
    on_large_stack(|| then(&Translation::of(passes)?))
}

/// Compiles one shader that runs, for each sprite, the program whose id its style has. Each is one light pass.
pub fn compile_linked(programs: &[(u32, Program)], variant: Variant) -> Result<Stages, ShaderError> {
    on_large_stack(|| {
        let translate = |(member, (_, program)): (usize, &(u32, Program))| {
            let mut translation = Translation::of(&program.0.description.passes)?;
            let Linked { vertex, fragment, .. } = &mut translation.passes[0];
            (vertex.member, fragment.member) = (member, member);
            // Records are laid out as the program's own interface says, which an older translator may have made.
            let is_alike = translation.interface == *program.interface();
            let differs = || ShaderError::unusable(program.name(), "it was precompiled with another layout");
            is_alike.then_some(translation).ok_or_else(differs)
        };
        let translations = programs.iter().enumerate().map(translate).collect::<Result<Vec<_>, _>>()?;
        compile(&Vec::from_iter(programs.iter().map(|&(id, _)| id).zip(&translations)), variant)
    })
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, ShaderError> + Send) -> Result<T, ShaderError> {
    std::thread::scope(|scope| {
        let thread = Builder::new().name("ashfx shader".to_owned()).stack_size(limits::STACK_BYTES);
        let failed = |error| ShaderError::Compiler(format!("its thread did not start: {error}"));
        let thread = thread.spawn_scoped(scope, work).map_err(failed)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile(members: &[Member<'_>], variant: Variant) -> Result<Stages, ShaderError> {
    let first = members[0].1;
    let compile = |glsl: String, kind| backend::compile(&glsl, kind, &first.sources);
    let [vertex, fragment] = match variant {
        Variant::Compute => return compile(emit::compute(first), ShaderKind::Compute).map(Stages::Compute),
        Variant::IndexedTiles | Variant::BoundTiles => {
            return compile(emit::tiles(members, variant), ShaderKind::Compute).map(Stages::Compute);
        }
        Variant::IndexedSprites | Variant::BoundSprites if first.passes.len() > 1 => {
            emit::merged(first, variant)
        }
        Variant::IndexedSprites | Variant::BoundSprites | Variant::Mesh => emit::graphics(members, variant),
    };
    let vertex = compile(vertex, ShaderKind::Vertex)?;
    Ok(Stages::Graphics { vertex, fragment: compile(fragment, ShaderKind::Fragment)? })
}

impl Translation {
    fn of(passes: &[PassSource]) -> Result<Self, ShaderError> {
        let mut sources = Vec::new();
        Self::new(passes, &mut sources).map_err(|problem| problem.into_error(&sources))
    }

    fn new(passes: &[PassSource], sources: &mut Vec<Source>) -> Result<Self> {
        let passes: Vec<_> = passes.iter().map(|pass| Linked::new(pass, sources)).collect::<Result<_>>()?;
        let layout = Layout::new(&passes)?;
        let first = &passes[0];
        let asks_for_frame = |name| first.units().iter().any(|unit| unit.uses(name).is_some());
        let interface = Interface {
            dialect: first.dialect,
            uniforms: layout.uniforms.clone(),
            tables: layout.tables_uniform.clone(),
            samplers: layout.samplers.clone(),
            buffers: layout.buffers.list.clone(),
            attributes: first.attributes.clone(),
            outputs: first.outputs.iter().rfold(0, |bits, output| bits << 1 | u8::from(output.is_some())),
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

    pub fn compile(&self, variant: Variant) -> Result<Stages, ShaderError> {
        compile(&[(0, self)], variant)
    }
}
