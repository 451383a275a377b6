//! Joins a pass's two stages.
//!
//! `discards` and `strides` find the code that drivers would otherwise run differently from the shader's first host.

mod discards;
mod strides;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::discards::LateDiscards;
use super::fold::Folding;
use super::limits::Limit;
use super::parse::parse_stage;
use super::tree::{
    Expr, ExprId, Function, FunctionId, Module, Op, Role, Stage, Statement, Type, Variable, VariableId,
};
use super::{Result, limits, refuse};
use crate::shader::source::PassSource;
use crate::shader::{
    Attribute, Dialect, Feed, SPRITE_ELEMENTS, Scalar, Source, UniformType, bind_attributes,
};

/// Vulkan guarantees this many colour attachments.
const OUTPUTS: usize = 4;
/// Vulkan guarantees this many vertex attributes.
const ATTRIBUTES: Limit =
    Limit::new(16, "a shader may have {} attributes at most, and each column of a matrix is one");

/// One stage, and what of it matters.
pub struct Unit {
    pub stage: Stage,
    pub module: Module,
    pub entry: FunctionId,
    /// Which it is of several programs that become one shader.
    pub member: usize,

    pub folding: Folding,
    pub late_discards: Option<LateDiscards>,
    pub strides: FxHashSet<ExprId>,
}

/// The variable that holds a colour output, and the element if it is an array.
pub type ColourOutput = (VariableId, Option<usize>);

pub struct Linked {
    pub dialect: Dialect,
    pub vertex: Unit,
    pub fragment: Unit,
    /// The varyings that the vertex stage writes and the fragment stage reads, in each of the two.
    pub varyings: Vec<(VariableId, VariableId)>,
    /// The first is always there.
    pub outputs: [Option<ColourOutput>; OUTPUTS],
    pub attributes: Vec<Attribute>,
}

impl Unit {
    fn new(stage: Stage, mut module: Module, entry: &str, results: Vec<VariableId>) -> Result<Self> {
        let is_entry =
            |one: &Function| *one.name == *entry && one.parameters.is_empty() && one.body.is_some();
        let Some(entry) = module.functions.iter().position(is_entry).map(FunctionId) else {
            refuse!(module.end, "the shader must define `void main()`");
        };
        module.mark_live(entry, results)?;
        let (folding, late_discards) = (Folding::new(&module, entry), LateDiscards::find(&module, entry));
        Ok(Self { stage, strides: strides::find(&module), module, entry, member: 0, folding, late_discards })
    }

    /// The preamble's global of this name, if it matters.
    pub fn uses(&self, name: &str) -> Option<VariableId> {
        self.module.built_in(name).filter(|&id| self.module[id].live)
    }

    /// The statements that can run and have an effect.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let functions = self.module.functions.iter().filter(|function| function.live);
        functions.flat_map(Function::statements).filter(|statement| self.module.matters(statement))
    }

    /// Every expression that can run, operands and globals' initialisers included.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let initialisers = self.module.live_initialisers().map(|(_, value)| value);
        self.statements().flat_map(Statement::expressions).chain(initialisers).flat_map(Expr::walk)
    }

    fn attributes(&self) -> Result<Vec<Attribute>> {
        let mut attributes: Vec<Attribute> = Vec::new();
        for (_, variable) in self.module.with_role(Role::Attribute) {
            let Some(UniformType { scalar, rows: components, columns }) = numbers_in(&variable.ty) else {
                refuse!(
                    variable.span,
                    "an attribute must be a number, a vector or a matrix, not `{}`",
                    variable.ty
                );
            };
            let (name, read) = (variable.name.to_string(), variable.live);
            attributes.push(Attribute { name, components, columns, scalar, read });
            let locations = attributes.iter().filter(|one| one.read).map(|one| usize::from(one.columns));
            ATTRIBUTES.check(locations.sum::<usize>(), variable.span)?;
            // Those that are never read take no location, so there may be more of them.
            ATTRIBUTES.check(attributes.len().div_ceil(4), variable.span)?;
        }
        Ok(attributes)
    }

    fn outputs(&self) -> Result<[Option<ColourOutput>; OUTPUTS]> {
        let module = &self.module;
        let mut outputs = [None; OUTPUTS];
        for target in self.expressions().flat_map(|expr| module.targets(expr)) {
            let Some(id) = target.root() else { continue };
            let variable = &module[id];
            if variable.role != Role::Output && !variable.is_built_in("gl_FragData") {
                continue;
            }
            let (ty, elements) = match &variable.ty {
                Type::Array(element, length) => {
                    let selects =
                        |part: &&Expr| part.op == Op::Index && part.operands[0].op == Op::Variable(id);
                    let index =
                        target.walk().find(selects).and_then(|part| module.integer(&part.operands[1]));
                    let indices = index.map_or(0..*length as usize, |at| at as usize..at as usize + 1);
                    (&**element, indices.map(Some).collect())
                }
                other => (other, vec![None]),
            };
            let Variable { name, span, location, .. } = variable;
            if ty.as_vector().is_none() || !ty.is_float() {
                refuse!(span, "an output must be a `float`, `vec2`, `vec3` or `vec4`, not `{}`", variable.ty);
            }
            for element in elements {
                let Some(output) = outputs.get_mut(location.unwrap_or(0) as usize + element.unwrap_or(0))
                else {
                    refuse!(span, "a shader may have {OUTPUTS} colour outputs at most");
                };
                if output.replace((id, element)).is_some_and(|(other, _)| other != id) {
                    refuse!(span, "`{name}` needs a `layout(location = ...)` of its own");
                }
            }
        }
        outputs[0] = outputs[0].or(module.built_in("gl_FragColor").map(|id| (id, None)));
        Ok(outputs)
    }
}

impl Linked {
    pub fn new(pass: &PassSource, sources: &mut Vec<Source>) -> Result<Self> {
        let vertex = parse_stage(pass, Stage::Vertex, sources)?;
        let fragment = parse_stage(pass, Stage::Fragment, sources)?;

        let is_result = |variable: &Variable| {
            let optional = ["gl_FragData", "gl_FragDepthEXT"].iter().any(|name| variable.is_built_in(name));
            variable.is_built_in("gl_FragColor")
                || variable.writes > 0 && (optional || variable.role == Role::Output)
        };
        let results = fragment.variables().filter(|(_, one)| is_result(one)).map(|(id, _)| id).collect();
        let entry = if pass.dialect() == Dialect::Shadertoy { "_main" } else { "main" };
        let fragment = Unit::new(Stage::Fragment, fragment, entry, results)?;

        let varyings = match_varyings(&vertex, &fragment.module)?;
        let placement = ["gl_Position", "gl_PointSize"].into_iter().filter_map(|name| vertex.built_in(name));
        let results = placement.chain(varyings.iter().map(|pair| pair.0)).collect();
        let vertex = Unit::new(Stage::Vertex, vertex, "main", results)?;
        let (outputs, attributes) = (fragment.outputs()?, vertex.attributes()?);
        Ok(Self { dialect: pass.dialect(), vertex, fragment, varyings, outputs, attributes })
    }

    pub fn units(&self) -> [&Unit; 2] {
        [&self.vertex, &self.fragment]
    }

    /// Each attribute that is read, and what a sprite feeds it.
    pub fn sprite_feeds(&self) -> impl Iterator<Item = (VariableId, Feed)> {
        let feeds = bind_attributes(&self.attributes, &SPRITE_ELEMENTS);
        let fitting = |(feed, one): (_, &Attribute)| if one.is_float_vector() { feed } else { Feed::Missing };
        let feeds = feeds.into_iter().zip(&self.attributes).map(fitting);
        let attributes = self.vertex.module.with_role(Role::Attribute).zip(feeds);
        attributes.filter_map(|((id, attribute), feed)| attribute.live.then_some((id, feed)))
    }

    /// How many numbers pass between the stages.
    pub fn varying_components(&self) -> u32 {
        let read = self.varyings.iter().map(|&(_, read)| &self.fragment.module[read]);
        read.fold(VaryingComponents::default(), VaryingComponents::with).total() as u32
    }
}

#[derive(Clone, Copy, Default)]
struct VaryingComponents {
    smooth: u64,
    flat: u64,
}

impl VaryingComponents {
    fn with(mut self, varying: &Variable) -> Self {
        *if varying.flat { &mut self.flat } else { &mut self.smooth } += varying.ty.components();
        self
    }

    /// The two kinds share no location.
    fn total(self) -> u64 {
        if self.flat == 0 { self.smooth } else { self.smooth.next_multiple_of(4) + self.flat }
    }
}

/// Its shape, if it is a scalar, vector or matrix of anything but `bool`.
fn numbers_in(ty: &Type) -> Option<UniformType> {
    ty.numeric().filter(|numeric| numeric.scalar != Scalar::Bool)
}

fn match_varyings(vertex: &Module, fragment: &Module) -> Result<Vec<(VariableId, VariableId)>> {
    let (mut pairs, mut components) = (Vec::new(), VaryingComponents::default());
    let written = || vertex.with_role(Role::Varying).filter(|(_, variable)| variable.writes > 0);
    let by_name: FxHashMap<_, _> = written().map(|(id, variable)| (&variable.name, id)).collect();
    let by_location: FxHashMap<_, _> = written().filter_map(|(id, one)| Some((one.location?, id))).collect();
    for (read_id, read) in fragment.with_role(Role::Varying).filter(|(_, read)| read.live) {
        let named = by_name.get(&read.name).filter(|&&id| read.location.and(vertex[id].location).is_none());
        let Some(&written_id) = read.location.and_then(|at| by_location.get(&at)).or(named) else { continue };
        let written = &vertex[written_id];
        if numbers_in(read.ty.innermost()).is_none() {
            refuse!(read.span, "a varying must be made of floats or integers, not `{}`", read.ty);
        }
        if !read.flat && !read.ty.innermost().is_float() {
            refuse!(read.span, "a varying must be made of floats, not `{}`, unless it is `flat`", read.ty);
        }
        // Direct3D lets a fragment shader take only the first components of a vector.
        let vectors = written.ty.as_vector().zip(read.ty.as_vector());
        let is_start = vectors.is_some_and(|(from, to)| from.scalar == to.scalar && from.rows > to.rows);
        if written.ty != read.ty && !is_start {
            let (name, here, there) = (&read.name, &read.ty, &written.ty);
            let message = format!("`{name}` is `{here}` here, but `{there}` in the vertex shader");
            return Err(read.span.problem(message).with(written.span, "the vertex shader's declaration"));
        }
        components = components.with(read);
        limits::VARYING_COMPONENTS.check(components.total(), read.span)?;
        pairs.push((written_id, read_id));
    }
    Ok(pairs)
}
