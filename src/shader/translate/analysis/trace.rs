//! Runs a stage on symbols instead of numbers.
//!
//! It follows straight-line code and calls exactly. Whatever a branch or a loop may change becomes unknown.

use rustc_hash::FxHashMap;

use super::super::link::Unit;
use super::super::tree::{Binary, Expr, FunctionId, Op, Role, Statement, Variable, VariableId};
use super::super::types::Type;
use super::symbol::Symbol::{self, *};
use super::symbol::{Space, degree, matrix_product};
use crate::shader::Scalar;

/// A symbol for each component of a vector, or one that holds for all components of any value.
pub type Value = Vec<Symbol>;

/// Expressions to follow before giving up. A pass that is larger gains nothing from merging.
const STEPS: u32 = 20_000;
/// The spaces that each of `gm_Matrices` leads from and to.
const MATRICES: [(Space, Space); 5] = [
    (Space::World, Space::View),
    (Space::View, Space::Clip),
    (Space::Object, Space::World),
    (Space::Object, Space::View),
    (Space::Object, Space::Clip),
];

/// One run of a texture function.
pub struct Read<'a> {
    pub expr: &'a Expr,
    pub arguments: Vec<Value>,
    pub in_loop: bool,
}

/// The trace was too long, or lost sight of the input's sampler.
pub struct Lost;

pub struct Trace<'a> {
    unit: &'a Unit,
    /// The name of the built-in sampler that is the input.
    input: &'static str,
    pub values: FxHashMap<VariableId, Value>,
    pub reads: Vec<Read<'a>>,
    steps: u32,
    /// Whether the code being followed might not run.
    doubtful: bool,
    in_loop: bool,
    /// The result of the function being followed, once it may have returned.
    returned: Option<Value>,
}

impl<'a> Trace<'a> {
    /// `values` are those of the attributes or varyings.
    pub fn run(
        unit: &'a Unit,
        input: &'static str,
        values: FxHashMap<VariableId, Value>,
    ) -> Result<Self, Lost> {
        let reads = Vec::new();
        let mut trace =
            Self { unit, input, values, reads, steps: 0, doubtful: false, in_loop: false, returned: None };
        for (id, global) in unit.module.variables().filter(|(id, _)| unit.live.has(*id)) {
            if let Some(initialiser) = &global.initialiser {
                let value = trace.data(initialiser)?;
                trace.values.insert(id, value);
            }
        }
        trace.call(unit.entry)?;
        Ok(trace)
    }

    fn call(&mut self, function: FunctionId) -> Result<Value, Lost> {
        let outer = (self.doubtful, self.returned.take());
        self.statements(self.unit.module[function].body.iter().flatten())?;
        let result = self.returned.take().unwrap_or(vec![Unknown]);
        (self.doubtful, self.returned) = outer;
        Ok(result)
    }

    fn statements(&mut self, statements: impl Iterator<Item = &'a Statement>) -> Result<(), Lost> {
        let unit = self.unit;
        for statement in statements.filter(|statement| !unit.live.is_dead(&unit.module, statement)) {
            match statement {
                Statement::Declare(id, value) => {
                    let value = value.as_ref().map_or(Ok(vec![Number(0.0)]), |value| self.data(value))?;
                    self.values.insert(*id, value);
                }
                Statement::Evaluate(expr) => drop(self.value(expr)?),
                Statement::Block(body) => self.statements(body.iter())?,
                Statement::Return(value) => {
                    let value = value.as_ref().map_or(Ok(vec![Unknown]), |value| self.data(value))?;
                    self.returned = Some(if self.doubtful { vec![Unknown] } else { value });
                    self.doubtful = true;
                }
                _ => {
                    let outer = (self.doubtful, self.in_loop);
                    self.doubtful = true;
                    self.in_loop |= matches!(statement, Statement::Loop { .. } | Statement::DoWhile(..));
                    // The body goes between two runs of a loop's condition, so either order is sound.
                    statement.expressions().try_for_each(|expr| self.data(expr).map(drop))?;
                    self.statements(statement.children())?;
                    (self.doubtful, self.in_loop) = (outer.0 || self.returned.is_some(), outer.1);
                }
            }
        }
        Ok(())
    }

    /// The value of an expression that must not be the input's sampler.
    fn data(&mut self, expr: &'a Expr) -> Result<Value, Lost> {
        Some(self.value(expr)?).filter(|value| *value != [Input]).ok_or(Lost)
    }

    fn value(&mut self, expr: &'a Expr) -> Result<Value, Lost> {
        self.steps += 1;
        if self.steps > STEPS {
            return Err(Lost);
        }
        let module = &self.unit.module;
        let was_doubtful = self.doubtful;
        self.doubtful |= matches!(expr.op, Op::Select | Op::Binary(Binary::And | Binary::Or));
        let takes_samplers = matches!(expr.op, Op::Call(_) | Op::Texture(_));
        let operands =
            expr.operands.iter().map(|one| if takes_samplers { self.value(one) } else { self.data(one) });
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        self.doubtful = was_doubtful;

        let value = match expr.op {
            Op::Variable(id) => self.variable(id),
            Op::Call(function) => {
                for (&parameter, argument) in module[function].parameters.iter().zip(operands) {
                    if argument == [Input] && module[parameter].writes > 0 {
                        return Err(Lost);
                    }
                    let starts_at_zero = module[parameter].role == Role::Out;
                    self.values.insert(parameter, if starts_at_zero { vec![Number(0.0)] } else { argument });
                }
                self.call(function)?
            }
            Op::Texture(op) => {
                let is_input_texel = operands[0] == [Input] && expr.ty.components() == 4;
                let texel =
                    if is_input_texel { vec![Unknown, Unknown, Unknown, InputAlpha] } else { vec![Unknown] };
                let value = super::size_of_input(op, &operands).unwrap_or(texel);
                self.reads.push(Read { expr, arguments: operands, in_loop: self.in_loop });
                value
            }
            _ => self.compute(expr, &operands),
        };
        for target in module.targets(expr) {
            let known = matches!(expr.op, Op::Assign(_)) && !self.doubtful;
            self.assign(target, if known { &value } else { &[Unknown] });
        }
        Ok(value)
    }

    fn variable(&self, id: VariableId) -> Value {
        let variable = &self.unit.module[id];
        match built_in(variable) {
            _ if variable.is_built_in(self.input) => vec![Input],
            Some(value) => value,
            None if variable.role == Role::Uniform => vec![Uniform],
            None if self.in_loop && variable.writes > 0 => vec![Unknown],
            None => self.values.get(&id).cloned().unwrap_or(vec![Number(0.0)]),
        }
    }

    fn assign(&mut self, target: &Expr, value: &[Symbol]) {
        let Some(id) = target.root() else { return };
        let old = self.variable(id);
        let new = match (&target.op, target.operands.first()) {
            (Op::Variable(_), _) => value.to_vec(),
            (Op::Swizzle(picks), Some(whole @ Expr { op: Op::Variable(_), .. })) => {
                let mut components = spread(&old, &whole.ty);
                for (&pick, &symbol) in picks.iter().zip(value.iter().cycle()) {
                    components[usize::from(pick)] = symbol;
                }
                components
            }
            _ if target.walk().all(|part| part.op != Op::Index || part.operands[1].constant) => {
                vec![Symbol::of_degree(degree(old.iter().chain(value)))]
            }
            _ => vec![Unknown],
        };
        self.values.insert(id, new);
    }

    fn compute(&self, expr: &Expr, operands: &[Value]) -> Value {
        let all = || operands.iter().flatten();
        let vector = expr.ty.as_vector();
        let scalar = expr.ty.innermost().numeric().map(|numeric| numeric.scalar);
        let component = |operand: usize, index: usize| operands[operand][index % operands[operand].len()];
        match &expr.op {
            Op::Literal(value) => vec![Number(*value)],
            Op::Assign(None) | Op::Sequence => operands[1].clone(),
            Op::Swizzle(picks) => picks.iter().map(|&pick| component(0, pick.into())).collect(),
            Op::Binary(operator) | Op::Assign(Some(operator)) if scalar == Some(Scalar::Float) => {
                let has_matrix = expr.operands.iter().any(|operand| operand.ty.as_vector().is_none());
                let count = vector.map_or(1, |vector| vector.components());
                match (has_matrix, operator) {
                    (true, Binary::Multiply) => matrix_product(&operands[0], &operands[1]),
                    (true, _) => vec![Symbol::function_of(all())],
                    _ => (0..count)
                        .map(|n| Symbol::arithmetic(*operator, component(0, n), component(1, n)))
                        .collect(),
                }
            }
            Op::Construct if vector.is_some() && scalar != Some(Scalar::Bool) => {
                let given = expr
                    .operands
                    .iter()
                    .zip(operands)
                    .flat_map(|(operand, value)| spread(value, &operand.ty));
                let given = given.take(expr.ty.components() as usize);
                given
                    .map(|symbol| if scalar == Some(Scalar::Float) { symbol } else { symbol.to_integer() })
                    .collect()
            }
            Op::Index
                if expr.operands[0].root().is_some_and(|id| self.is_matrices(id, &expr.operands[0])) =>
            {
                let index = self.unit.module.integer(&expr.operands[1]).map(|index| MATRICES[index as usize]);
                vec![index.map_or(Symbol::function_of(all()), |(from, to)| Transform(from, to))]
            }
            Op::Index if degree(&operands[1]) > 0 => vec![Unknown],
            Op::Index | Op::Field(_) | Op::Unary('-') => vec![Symbol::of_degree(degree(all()))],
            _ => vec![Symbol::function_of(all())],
        }
    }

    fn is_matrices(&self, id: VariableId, expr: &Expr) -> bool {
        expr.op == Op::Variable(id) && self.unit.module[id].is_built_in("gm_Matrices")
    }
}

/// A symbol for each component.
pub fn spread(value: &[Symbol], ty: &Type) -> Value {
    value.iter().copied().cycle().take(ty.components() as usize).collect()
}

/// These hold for a pass whose input is as large as its target, which is the only time that they matter.
fn built_in(variable: &Variable) -> Option<Value> {
    Some(match &*variable.name {
        _ if !variable.built_in || !variable.role.is_global() => return None,
        "gl_FragCoord" => vec![Pixel(0), Pixel(1), Uniform, Uniform],
        "iResolution" => vec![Resolution(0), Resolution(1), Number(1.0)],
        "ash_Resolution" | "ash_FrameSize" => vec![Resolution(0), Resolution(1)],
        "ash_TexelSize" => vec![TexelSize(0), TexelSize(1)],
        _ => return None,
    })
}
