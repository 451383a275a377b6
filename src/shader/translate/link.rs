//! Joins a pass's two stages.

use rustc_hash::FxHashMap;

use super::dialect::parse_stage;
use super::discards::LateDiscards;
use super::fold::Folding;
use super::limits;
use super::live::Live;
use super::problem::{Result, refuse};
use super::strides::Strides;
use super::tree::{Expr, FunctionId, Module, Op, Role, Stage, Statement, Variable, VariableId};
use super::types::Type;
use crate::shader::source::PassSource;
use crate::shader::{Attribute, Dialect, Scalar, Source};

/// Vulkan guarantees this many colour attachments.
const OUTPUTS: usize = 4;
/// Vulkan guarantees this many vertex attributes.
const ATTRIBUTES: usize = 16;

/// One stage, and what of it matters.
pub struct Unit {
    pub stage: Stage,
    pub module: Module,
    pub entry: FunctionId,
    pub live: Live,
    pub folding: Folding,
    pub late_discards: Option<LateDiscards>,
    pub strides: Strides,
}

/// The variable that holds a colour output, and the element if it is an array.
pub type Output = (VariableId, Option<usize>);

pub struct Linked {
    pub dialect: Dialect,
    pub vertex: Unit,
    pub fragment: Unit,
    /// The varyings that the vertex stage writes and the fragment stage reads, in each of the two.
    pub varyings: Vec<(VariableId, VariableId)>,
    /// The first is always there.
    pub outputs: [Option<Output>; OUTPUTS],
    pub attributes: Vec<Attribute>,
}

impl Unit {
    fn new(stage: Stage, module: Module, entry: &str, results: Vec<VariableId>) -> Result<Self> {
        let is_entry = |id: &FunctionId| {
            let function = &module[*id];
            *function.name == *entry && function.parameters.is_empty() && function.body.is_some()
        };
        let Some(entry) = (0..module.functions.len()).map(FunctionId).find(is_entry) else {
            refuse!(module.end, "the shader must define `void main()`");
        };
        let live = Live::find(&module, entry, results)?;
        let (folding, late_discards) =
            (Folding::new(&module, &live, entry), LateDiscards::find(&module, &live, entry));
        let strides = Strides::find(&module, &live);
        Ok(Self { stage, module, entry, live, folding, late_discards, strides })
    }

    /// The preamble's global of this name, if it matters.
    pub fn uses(&self, name: &str) -> Option<VariableId> {
        self.module.built_in(name).filter(|&id| self.live.has(id))
    }

    /// The statements that can run and have an effect, with the function of each.
    pub fn statements(&self) -> impl Iterator<Item = (FunctionId, &Statement)> {
        let within = |&id: &FunctionId| self.module[id].statements().map(move |statement| (id, statement));
        self.live
            .functions
            .iter()
            .flat_map(within)
            .filter(|(_, statement)| !self.live.is_dead(&self.module, statement))
    }

    /// Every expression that can run, operands and globals' initialisers included.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let globals = self.module.variables().filter(|(id, _)| self.live.has(*id));
        let initialisers = globals.filter_map(|(_, global)| global.initialiser.as_ref());
        self.statements()
            .flat_map(|(_, statement)| statement.expressions())
            .chain(initialisers)
            .flat_map(Expr::walk)
    }

    fn attributes(&self) -> Result<Vec<Attribute>> {
        let mut attributes: Vec<Attribute> = Vec::new();
        for (id, variable) in self.module.with_role(Role::Attribute) {
            let components = check_float_vector(&variable.ty, variable, "an attribute")?;
            attributes.push(Attribute {
                name: variable.name.to_string(),
                components,
                read: self.live.has(id),
            });
            if attributes.len() > 4 * ATTRIBUTES
                || attributes.iter().filter(|one| one.read).count() > ATTRIBUTES
            {
                refuse!(variable.span, "a shader may have {ATTRIBUTES} attributes at most");
            }
        }
        Ok(attributes)
    }

    fn outputs(&self) -> Result<[Option<Output>; OUTPUTS]> {
        let module = &self.module;
        let mut outputs = [None; OUTPUTS];
        for target in self.expressions().flat_map(|expr| module.targets(expr)) {
            let Some(id) = target.root() else { continue };
            let variable = &module[id];
            if variable.role != Role::Output && !variable.is_built_in("gl_FragData") {
                continue;
            }
            let first = variable.location.unwrap_or(0) as usize;
            let elements = match variable.ty {
                Type::Array(_, length) => {
                    let selects =
                        |part: &&Expr| part.op == Op::Index && part.operands[0].op == Op::Variable(id);
                    let index =
                        target.walk().find(selects).and_then(|part| module.integer(&part.operands[1]));
                    index
                        .map_or(0..length as usize, |index| index as usize..index as usize + 1)
                        .map(Some)
                        .collect()
                }
                _ => vec![None],
            };
            let element_type =
                if let Type::Array(element, _) = &variable.ty { element } else { &variable.ty };
            check_float_vector(element_type, variable, "an output")?;
            for element in elements {
                match outputs.get_mut(first + element.unwrap_or(0)) {
                    Some(Some((other, _))) if *other != id => {
                        refuse!(
                            variable.span,
                            "`{}` needs a `layout(location = ...)` of its own",
                            variable.name
                        )
                    }
                    Some(output) => *output = Some((id, element)),
                    None => refuse!(variable.span, "a shader may have {OUTPUTS} colour outputs at most"),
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
        let results =
            fragment.variables().filter(|(_, variable)| is_result(variable)).map(|(id, _)| id).collect();
        let entry = if pass.dialect() == Dialect::Shadertoy { "_main" } else { "main" };
        let fragment = Unit::new(Stage::Fragment, fragment, entry, results)?;

        let varyings = match_varyings(&vertex, &fragment)?;
        let placement = ["gl_Position", "gl_PointSize"].into_iter().filter_map(|name| vertex.built_in(name));
        let results = placement.chain(varyings.iter().map(|pair| pair.0)).collect();
        let vertex = Unit::new(Stage::Vertex, vertex, "main", results)?;
        let (outputs, attributes) = (fragment.outputs()?, vertex.attributes()?);
        Ok(Self { dialect: pass.dialect(), vertex, fragment, varyings, outputs, attributes })
    }

    pub fn units(&self) -> [&Unit; 2] {
        [&self.vertex, &self.fragment]
    }

    /// How many numbers pass between the stages.
    pub fn varying_components(&self) -> u32 {
        self.varyings.iter().map(|&(_, read)| self.fragment.module[read].ty.components() as u32).sum()
    }
}

fn check_float_vector(ty: &Type, variable: &Variable, what: &str) -> Result<u8> {
    match ty.as_vector() {
        Some(vector) if vector.scalar == Scalar::Float => Ok(vector.rows),
        _ => refuse!(
            variable.span,
            "{what} must be a `float`, `vec2`, `vec3` or `vec4`, not `{}`",
            variable.ty
        ),
    }
}

fn match_varyings(vertex: &Module, fragment: &Unit) -> Result<Vec<(VariableId, VariableId)>> {
    let (mut pairs, mut components) = (Vec::new(), 0);
    let written = || vertex.with_role(Role::Varying).filter(|(_, variable)| variable.writes > 0);
    let by_name: FxHashMap<_, _> = written().map(|(id, variable)| (&variable.name, id)).collect();
    let by_location: FxHashMap<_, _> =
        written().filter_map(|(id, variable)| Some((variable.location?, id))).collect();
    for (read_id, read) in fragment.module.with_role(Role::Varying).filter(|(id, _)| fragment.live.has(*id)) {
        let named =
            || by_name.get(&read.name).filter(|&&id| read.location.and(vertex[id].location).is_none());
        let Some(&written_id) = read.location.and_then(|at| by_location.get(&at)).or_else(named) else {
            continue;
        };
        let written = &vertex[written_id];
        if read.ty.innermost().numeric().is_none_or(|numeric| numeric.scalar != Scalar::Float) {
            refuse!(read.span, "a varying must be made of floats, not `{}`", read.ty);
        }
        // Direct3D lets a fragment shader take only the first components of a vector.
        let vectors = written.ty.as_vector().zip(read.ty.as_vector());
        if written.ty != read.ty
            && !vectors.is_some_and(|(from, to)| from.scalar == to.scalar && from.rows > to.rows)
        {
            let message =
                format!("`{}` is `{}` here, but `{}` in the vertex shader", read.name, read.ty, written.ty);
            return Err(read.span.problem(message).with(written.span, "the vertex shader's declaration"));
        }
        components += read.ty.components();
        if components > limits::VARYING_COMPONENTS {
            refuse!(read.span, "varyings may hold {} numbers at most", limits::VARYING_COMPONENTS);
        }
        pairs.push((written_id, read_id));
    }
    Ok(pairs)
}
