//! Proves what a shader does as a full-screen pass: whether one function of the pixel can stand for
//! both its stages, and where it reads its input.

mod symbol;
mod trace;
mod weight;

use rustc_hash::{FxHashMap, FxHashSet};

use self::symbol::Symbol::{Input, InputAlpha, Number, Pixel, Resolution, Texel, Unknown, Uv};
use self::symbol::{Space, Symbol, degree, position_in};
use self::trace::{Read, Symbols, Trace, spread};
use super::link::{Linked, Unit};
use super::tree::{Expr, ExprId, Function, Level, Op, Statement, TextureOp, VariableId, is_derivative};
use crate::shader::chain::Behaviour;
use crate::shader::{Dialect, InputReads, Obstacle, Usage};

pub struct Analysis {
    pub behaviour: Behaviour,
    /// Whether its alpha is 1, or that of a texel of its input.
    pub keeps_alpha: bool,
    /// The texture functions whose sampler is the input.
    pub input_uses: FxHashSet<ExprId>,
}

impl Analysis {
    pub fn new(linked: &Linked) -> Self {
        let fragment = &linked.fragment;
        let varyings = check_results(linked).and_then(|()| varyings(linked).ok_or(Obstacle::VertexStage));
        let (mut input_uses, mut keeps_alpha) = (FxHashSet::default(), false);
        let per_pixel = varyings.as_ref().map(drop).map_err(Obstacle::clone);
        let input = varyings.and_then(|varyings| {
            let trace = Trace::run(fragment, input_name(linked.dialect), varyings)?;
            let colour = linked.outputs[0].filter(|(_, element)| element.is_none());
            let colour = colour.and_then(|(id, _)| trace.values.get(&id));
            keeps_alpha = matches!(colour.map(Vec::as_slice), Some([_, _, _, InputAlpha | Number(1.0)]));
            let (of_input, of_others): (Vec<_>, Vec<_>) =
                trace.reads.iter().partition(|read| read.arguments[0] == [Input]);
            input_uses.extend(of_input.iter().map(|read| read.expr.id()));
            let is_shared = of_others.iter().any(|read| input_uses.contains(&read.expr.id()));
            if is_shared { Err(Obstacle::UnclearReads) } else { classify(&of_input) }
        });
        let derivatives =
            fragment.expressions().any(|expr| matches!(expr.op, Op::BuiltIn(name) if is_derivative(name)));
        // The mask of a Shadertoy sprite is not read in a pass.
        let is_mask = |sampler| fragment.module.is_built_in(sampler, "_ownTexture");
        let implicit_levels = fragment.expressions().any(|expr| {
            matches!(expr.op, Op::Texture(op) if op.chooses_level()) && !is_mask(&expr.operands[0])
        });
        // Any depth but 0, which would hide a shader that adds it to x or y.
        let rigid = unmoved(linked, 3.0, [Unknown; 4], [Unknown; 4]).is_some();
        let behaviour = Behaviour {
            per_pixel,
            input,
            derivatives,
            rigid,
            implicit_levels,
            light: weight::is_light(linked),
            reads_world: linked.units().into_iter().any(reads_world),
        };
        Self { behaviour, keeps_alpha, input_uses }
    }
}

/// The behaviour of passes once they are merged.
pub fn combined(passes: &[Analysis]) -> Behaviour {
    match passes {
        [only] => only.behaviour.clone(),
        _ => Behaviour {
            per_pixel: Ok(()),
            rigid: false,
            light: false,
            reads_world: true,
            input: Err(Obstacle::NoSource),
            derivatives: passes.iter().any(|pass| pass.behaviour.derivatives),
            implicit_levels: passes.iter().any(|pass| pass.behaviour.implicit_levels),
        },
    }
}

/// The built-in sampler through which a pass reads the one before it.
pub fn input_name(dialect: Dialect) -> &'static str {
    if dialect == Dialect::Shadertoy { "iChannel0" } else { "gm_BaseTexture" }
}

/// The preamble's functions read the world matrix only under fog or lighting, so they do not count.
fn reads_world(Unit { module, .. }: &Unit) -> bool {
    let authors = module.functions.iter().filter(|function| function.live && !function.built_in);
    let initialisers = module.live_initialisers().flat_map(|(_, value)| value.walk());
    let is_matrices = |expr: &Expr| module.is_built_in(expr, "gm_Matrices");
    let (mut uses, mut of_others) = (0, 0);
    for expr in authors.flat_map(Function::expressions).chain(initialisers) {
        uses += u32::from(is_matrices(expr));
        if let (Op::Index, [array, index]) = (&expr.op, &expr.operands[..]) {
            of_others += u32::from(is_matrices(array) && matches!(module.integer(index), Some(0 | 1 | 4)));
        }
    }
    uses > of_others
}

fn check_results(linked: &Linked) -> Result<(), Obstacle> {
    let fragment = &linked.fragment;
    if fragment.statements().any(|statement| matches!(statement, Statement::Discard)) {
        return Err(Obstacle::Discard);
    }
    if linked.outputs[1..].iter().any(Option::is_some) || fragment.uses("gl_FragDepthEXT").is_some() {
        return Err(Obstacle::Outputs);
    }
    fragment.uses("gl_PointCoord").map_or(Ok(()), |_| Err(Obstacle::VertexStage))
}

/// Runs the vertex stage on a sprite with these attributes, if it leaves the corners alone.
fn unmoved(linked: &Linked, depth: f64, colour: [Symbol; 4], uv: [Symbol; 4]) -> Option<Trace<'_>> {
    let vertex = &linked.vertex;
    let mut attributes = FxHashMap::default();
    for (id, feed) in linked.sprite_feeds() {
        let value = match feed.sprite_usage()? {
            Usage::Position => [Pixel(0), Pixel(1), Number(depth), Number(1.0)],
            Usage::Colour => colour,
            _ => uv,
        };
        attributes.insert(id, spread(&value, &vertex.module[id].ty));
    }
    let trace = Trace::run(vertex, "gm_BaseTexture", attributes).ok()?;
    let position = trace.values.get(&vertex.module.built_in("gl_Position")?)?;
    (*position == position_in(Space::Clip)).then_some(trace)
}

/// The fragment stage's varyings, if the vertex stage leaves the corners alone and all of them are
/// affine. Running it at a pixel's centre then gives what interpolation would.
fn varyings(linked: &Linked) -> Option<FxHashMap<VariableId, Symbols>> {
    let trace = unmoved(linked, 0.0, [Number(1.0); 4], [Uv(0), Uv(1), Number(0.0), Number(1.0)])
        .filter(|trace| trace.reads.is_empty())?;
    let pass_on = |&(from, to): &(VariableId, VariableId)| {
        let mut value = trace.values.get(&from).cloned().unwrap_or(vec![Number(0.0)]);
        value.truncate(linked.fragment.module[to].ty.components() as usize);
        // A flat one has a corner's value, which is the pixel's only if it is the same everywhere.
        (degree(&value) <= if linked.fragment.module[to].flat { 0 } else { 1 }).then_some((to, value))
    };
    linked.varyings.iter().map(pass_on).collect()
}

/// The result of a texture function that asks for the input's size.
fn size_of_input(op: TextureOp, arguments: &[Symbols]) -> Option<Symbols> {
    match op {
        _ if arguments[0] != [Input] => None,
        TextureOp::Size if arguments[1] == [Number(0.0)] => Some(vec![Resolution(0), Resolution(1)]),
        TextureOp::Resolution => Some(vec![Resolution(0), Resolution(1), Number(1.0)]),
        _ => None,
    }
}

fn classify(uses: &[&Read]) -> Result<InputReads, Obstacle> {
    let (mut reads, mut elsewhere) = (0, None);
    for read in uses {
        let at_base_level = || read.arguments[2] == [Number(0.0)];
        let (own_pixel, kind) = match read.expr.op {
            Op::Texture(op) if size_of_input(op, &read.arguments).is_some() => continue,
            Op::Texture(TextureOp::Fetch { offset: false }) if at_base_level() => {
                ([Texel(0), Texel(1)], InputReads::OneFetch)
            }
            Op::Texture(TextureOp::Sample { projected: false, offset: false, level })
                if level == Level::Implicit || level == Level::Explicit && at_base_level() =>
            {
                ([Uv(0), Uv(1)], InputReads::OneSample)
            }
            _ => return Err(Obstacle::UnclearReads),
        };
        reads += if read.in_loop { 2 } else { 1 };
        elsewhere = elsewhere.or((read.arguments[1] != own_pixel).then_some(kind));
    }
    match elsewhere {
        None => Ok(InputReads::OwnPixel),
        Some(kind) if reads == 1 => Ok(kind),
        Some(_) => Err(Obstacle::ManyReads),
    }
}
