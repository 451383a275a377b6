//! Runs a stage on symbols instead of numbers.
//!
//! It follows straight-line code and calls exactly. Whatever a branch or a loop may change becomes unknown.

use rustc_hash::FxHashMap;

use super::super::link::Unit;
use super::super::tree::{Binary, Expr, FunctionId, Module, Op, Role, Statement, Type, Variable, VariableId};
use super::symbol::Symbol::{self, *};
use super::symbol::{Space, degree, matrix_product};
use crate::shader::{Obstacle, Scalar};

/// A symbol for each component of a vector, or one that holds for all components of any value.
pub type Symbols = Vec<Symbol>;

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
    pub arguments: Vec<Symbols>,
    pub in_loop: bool,
}

/// A trace fails if it is too long, or loses sight of the input's sampler.
type Traced<T> = Result<T, Obstacle>;

pub struct Trace<'a> {
    module: &'a Module,
    /// The name of the built-in sampler that is the input.
    input: &'static str,
    pub values: FxHashMap<VariableId, Symbols>,
    pub reads: Vec<Read<'a>>,
    steps: u32,
    /// Whether the code being followed might not run.
    doubtful: bool,
    in_loop: bool,
    /// The result of the function being followed, once it may have returned.
    returned: Option<Symbols>,
}

impl<'a> Trace<'a> {
    /// `values` are those of the attributes or varyings.
    pub fn run(unit: &'a Unit, input: &'static str, values: FxHashMap<VariableId, Symbols>) -> Traced<Self> {
        let (module, reads, returned) = (&unit.module, Vec::new(), None);
        let mut trace =
            Self { module, input, values, reads, steps: 0, doubtful: false, in_loop: false, returned };
        for (id, initialiser) in module.live_initialisers() {
            let value = trace.data(initialiser)?;
            trace.values.insert(id, value);
        }
        trace.call(unit.entry)?;
        Ok(trace)
    }

    fn call(&mut self, function: FunctionId) -> Traced<Symbols> {
        let outer = (self.doubtful, self.returned.take());
        self.statements(self.module[function].body.iter().flatten())?;
        let result = self.returned.take().unwrap_or(vec![Unknown]);
        (self.doubtful, self.returned) = outer;
        Ok(result)
    }

    fn statements(&mut self, statements: impl Iterator<Item = &'a Statement>) -> Traced<()> {
        for statement in statements.filter(|statement| self.module.matters(statement)) {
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
    fn data(&mut self, expr: &'a Expr) -> Traced<Symbols> {
        Some(self.value(expr)?).filter(|value| *value != [Input]).ok_or(Obstacle::UnclearReads)
    }

    fn value(&mut self, expr: &'a Expr) -> Traced<Symbols> {
        self.steps += 1;
        if self.steps > STEPS {
            return Err(Obstacle::UnclearReads);
        }
        let module = self.module;
        let was_doubtful = self.doubtful;
        self.doubtful |= matches!(expr.op, Op::Select | Op::Binary(Binary::And | Binary::Or));
        let takes_samplers = matches!(expr.op, Op::Call(_) | Op::Texture(_));
        let operand = |one| if takes_samplers { self.value(one) } else { self.data(one) };
        let operands = expr.operands.iter().map(operand).collect::<Traced<Vec<_>>>()?;
        self.doubtful = was_doubtful;

        let value = match expr.op {
            Op::Variable(id) => self.variable(id),
            Op::Call(function) => {
                for (&parameter, argument) in module[function].parameters.iter().zip(operands) {
                    if argument == [Input] && module[parameter].writes > 0 {
                        return Err(Obstacle::UnclearReads);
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

    fn variable(&self, id: VariableId) -> Symbols {
        let variable = &self.module[id];
        match built_in(variable) {
            _ if variable.is_built_in(self.input) => vec![Input],
            Some(value) => value,
            None if variable.role.is_in_memory() => vec![Uniform],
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

    fn compute(&self, expr: &Expr, operands: &[Symbols]) -> Symbols {
        let all = || operands.iter().flatten();

        let scalar = expr.ty.innermost().scalar();
        let component = |operand: usize, index: usize| operands[operand][index % operands[operand].len()];
        match &expr.op {
            Op::Literal(value) => vec![Number(*value)],
            Op::Assign(None) | Op::Sequence => operands[1].clone(),
            Op::Swizzle(picks) => picks.iter().map(|&pick| component(0, pick.into())).collect(),
            Op::Binary(operator) | Op::Assign(Some(operator)) if scalar == Some(Scalar::Float) => {
                let has_matrix = expr.operands.iter().any(|operand| operand.ty.as_vector().is_none());

                let each = |n| Symbol::arithmetic(*operator, component(0, n), component(1, n));
                match (has_matrix, operator) {
                    (true, Binary::Multiply) => matrix_product(&operands[0], &operands[1]),
                    (true, _) => vec![Symbol::function_of(all())],
                    _ => (0..expr.ty.components() as usize).map(each).collect(),
                }
            }
            Op::Construct if expr.ty.as_vector().is_some() && scalar != Some(Scalar::Bool) => {
                let given = expr.operands.iter().zip(operands).flat_map(|(it, value)| spread(value, &it.ty));
                let convert = |symbol: Symbol| if expr.ty.is_float() { symbol } else { symbol.to_integer() };
                given.take(expr.ty.components() as usize).map(convert).collect()
            }
            Op::Index if self.module.is_built_in(&expr.operands[0], "gm_Matrices") => {
                let index = self.module.integer(&expr.operands[1]).map(|index| MATRICES[index as usize]);
                vec![index.map_or(Symbol::function_of(all()), |(from, to)| Transform(from, to))]
            }
            Op::Index if degree(&operands[1]) > 0 => vec![Unknown],
            Op::Index | Op::Field(_) | Op::Unary('-') => vec![Symbol::of_degree(degree(all()))],
            _ => vec![Symbol::function_of(all())],
        }
    }
}

/// A symbol for each component.
pub fn spread(value: &[Symbol], ty: &Type) -> Symbols {
    value.iter().copied().cycle().take(ty.components() as usize).collect()
}

/// These hold for a pass whose input is as large as its target, which is the only time that they matter.
fn built_in(variable: &Variable) -> Option<Symbols> {
    Some(match variable.built_in_name()? {
        "gl_FragCoord" => vec![Pixel(0), Pixel(1), Uniform, Uniform],
        "gl_VertexIndex" => vec![Unknown],
        "iResolution" => vec![Resolution(0), Resolution(1), Number(1.0)],
        "ash_Resolution" | "ash_FrameSize" => vec![Resolution(0), Resolution(1)],
        "ash_TexelSize" => vec![TexelSize(0), TexelSize(1)],
        _ => return None,
    })
}
