//! Works out expressions whose operands are known, with the answers that `emit/maths.rs` gives at run time.

use std::rc::Rc;

use glam::{DMat2, DMat3, DMat4};

use super::{Binary, Expr, Module, Op, Role, Type, is_matrix_product};
use crate::shader::{Scalar, UniformType};

/// `asin` and `acos` take up to this for a 1 that rounding has spoilt. Past it they give NaN, as in the hosts.
pub const WIDEST_COSINE: f64 = 1.0 + 1.0 / 256.0;

impl Module {
    /// The value of a constant `int` or `uint`.
    pub fn integer(&self, expr: &Expr) -> Option<i64> {
        expr.ty.is_whole_number().then(|| Some(self.evaluate(expr)?[0] as i64)).flatten()
    }

    /// Whether it is a constant with this number in every component.
    pub fn is_all(&self, expr: &Expr, number: f64) -> bool {
        expr.constant && self.evaluate(expr).is_some_and(|numbers| numbers.iter().all(|&one| one == number))
    }

    /// The numbers of a constant, in the order that a constructor takes them.
    pub fn evaluate(&self, expr: &Expr) -> Option<Rc<[f64]>> {
        if let Op::Variable(id) = expr.op {
            return self[id].value.clone().filter(|_| self[id].role != Role::Uniform);
        }
        let operands: Option<Vec<_>> = expr.operands.iter().map(|operand| self.evaluate(operand)).collect();
        expr.apply(&operands?).map(Rc::from)
    }
}

impl Expr {
    /// Its numbers, given those of its operands. For `+=` and its kin, they are the ones assigned.
    pub fn apply(&self, operands: &[impl AsRef<[f64]>]) -> Option<Vec<f64>> {
        let operands: Vec<&[f64]> = operands.iter().map(AsRef::as_ref).collect();
        let size = self.ty.components() as usize;
        // A scalar operand applies to every component.
        let at = |operand: usize, component: usize| operands[operand][component % operands[operand].len()];
        let each = |value: &dyn Fn(usize) -> Option<f64>| (0..size).map(value).collect::<Option<Vec<_>>>();
        let part = |start: usize| Some(operands[0].get(start..start + size)?.to_vec());
        let numbers = match &self.op {
            Op::Literal(value) => vec![*value],
            Op::Unary('-') => each(&|index| Some(-at(0, index)))?,
            Op::Unary('!') => vec![1.0 - at(0, 0)],
            Op::Unary(_) => each(&|index| Some(-1.0 - at(0, index)))?,
            Op::Binary(Binary::Equal) => vec![f64::from(operands[0] == operands[1])],
            Op::Binary(Binary::NotEqual) => vec![f64::from(operands[0] != operands[1])],
            Op::Binary(operator) | Op::Assign(Some(operator)) => {
                let (left, right) = (self.operands[0].ty.numeric()?, self.operands[1].ty.numeric()?);
                if *operator == Binary::Multiply && is_matrix_product(left, right) {
                    let rows = if left.columns == 1 { 1 } else { usize::from(left.rows) };
                    let inner = usize::from(right.rows);
                    let term = |cell, k| at(0, k * rows + cell % rows) * at(1, cell / rows * inner + k);
                    each(&|cell| Some((0..inner).map(|k| term(cell, k)).sum()))?
                } else {
                    each(&|index| arithmetic(*operator, left.scalar, at(0, index), at(1, index)))?
                }
            }
            Op::Select => operands[if at(0, 0) != 0.0 { 1 } else { 2 }].to_vec(),
            Op::BuiltIn("transpose") => {
                let rows = usize::from(self.ty.numeric()?.rows);
                each(&|index| Some(at(0, index % rows * (size / rows) + index / rows)))?
            }
            Op::BuiltIn("mix") if !self.operands[2].ty.is_float() => {
                each(&|index| Some(at(usize::from(at(2, index) != 0.0), index)))?
            }
            Op::BuiltIn(name) if let Some(numbers) = geometry(name, &operands) => numbers,
            Op::BuiltIn(name) => each(&|index| {
                function(name, &(0..operands.len()).map(|operand| at(operand, index)).collect::<Vec<_>>())
            })?,
            Op::Construct => construct(self, operands.concat()),
            Op::Swizzle(picks) => picks.iter().map(|&pick| at(0, pick.into())).collect(),
            Op::Index => part(usize::try_from(at(1, 0) as i64).ok()? * size)?,
            Op::Field(field) => {
                let Type::Struct(definition) = &self.operands[0].ty else { return None };
                part(definition.start_of(*field))?
            }
            Op::Variable(_) | Op::Step { .. } | Op::Assign(None) => return None,
            Op::Sequence | Op::Call(_) | Op::Texture(_) | Op::Length => return None,
        };
        let Some(scalar) = self.ty.scalar() else { return Some(numbers) };
        Some(numbers.into_iter().map(|value| cast(value, scalar)).collect())
    }
}

fn cast(value: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => (value as f32).into(),
        Scalar::Int => (value as i64 as i32).into(),
        Scalar::Uint => (value as i64 as u32).into(),
        Scalar::Bool => (value != 0.0).into(),
    }
}

fn arithmetic(operator: Binary, scalar: Scalar, left: f64, right: f64) -> Option<f64> {
    if scalar != Scalar::Float {
        return operator.on_integers(left as i64, right as i64).map(|value| (value as i32).into());
    }
    Some(match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Divide => left / right,
        _ => left.partial_cmp(&right).map_or(Some(0), |order| operator.on_integers(order as i64, 0))? as f64,
    })
}

fn function(name: &str, arguments: &[f64]) -> Option<f64> {
    let single = |x: f64| cast(x, Scalar::Float);
    let within_one = |x: f64| if x.abs() <= WIDEST_COSINE { x.clamp(-1.0, 1.0) } else { x };
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => f64::from(x > 0.0) - f64::from(x < 0.0),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("trunc", &[x]) => x.trunc(),
        ("round" | "roundEven", &[x]) => x.round_ties_even(),
        ("fract", &[x]) => x - x.floor(),
        ("sqrt", &[x]) => x.sqrt(),
        ("inversesqrt", &[x]) => x.sqrt().recip(),
        ("exp", &[x]) => x.exp(),
        ("exp2", &[x]) => x.exp2(),
        ("log", &[x]) => x.ln(),
        ("log2", &[x]) => x.log2(),
        ("sin", &[x]) => x.sin(),
        ("cos", &[x]) => x.cos(),
        ("tan", &[x]) => x.tan(),
        ("asin", &[x]) => within_one(x).asin(),
        ("acos", &[x]) => within_one(x).acos(),
        ("sinh", &[x]) => x.sinh(),
        ("cosh", &[x]) => x.cosh(),
        ("tanh", &[x]) => x.tanh(),
        ("asinh", &[x]) => x.asinh(),
        ("acosh", &[x]) => x.acosh(),
        ("atanh", &[x]) => x.atanh(),
        ("atan", &[x]) => x.atan(),
        ("atan", &[0.0, 0.0]) => 0.0,
        ("atan", &[y, x]) => y.atan2(x),
        ("radians", &[x]) => x.to_radians(),
        ("degrees", &[x]) => x.to_degrees(),
        ("pow", &[x, y]) => x.powf(y),
        ("mod", &[x, y]) => x - single(y * single(x / y).floor()),
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("step", &[edge, x]) => f64::from(x >= edge),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("mix", &[x, y, weight]) => x * (1.0 - weight) + y * weight,
        ("smoothstep", &[from, to, x]) => {
            let along = function("clamp", &[(x - from) / (to - from), 0.0, 1.0])?;
            along * along * (3.0 - 2.0 * along)
        }
        ("lessThan", &[x, y]) => (x < y).into(),
        ("lessThanEqual", &[x, y]) => (x <= y).into(),
        ("greaterThan", &[x, y]) => (x > y).into(),
        ("greaterThanEqual", &[x, y]) => (x >= y).into(),
        ("equal", &[x, y]) => (x == y).into(),
        ("notEqual", &[x, y]) => (x != y).into(),
        ("not", &[x]) => 1.0 - x,
        _ => return None,
    })
}

/// The functions that take a vector or matrix as a whole.
fn geometry(name: &str, arguments: &[&[f64]]) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let scaled = |a: &[f64], by: f64| a.iter().map(|a| a * by).collect::<Vec<_>>();
    let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
    Some(match (name, arguments) {
        ("any", [a]) => vec![a.contains(&1.0).into()],
        ("all", [a]) => vec![(!a.contains(&0.0)).into()],
        ("determinant", [matrix]) => vec![match matrix.len() {
            4 => DMat2::from_cols_slice(matrix).determinant(),
            9 => DMat3::from_cols_slice(matrix).determinant(),
            _ => DMat4::from_cols_slice(matrix).determinant(),
        }],
        ("dot", [a, b]) => vec![dot(a, b)],
        ("length", [a]) => vec![dot(a, a).sqrt()],
        ("distance", [a, b]) => geometry("length", &[&minus(a, b)])?,
        ("normalize", [a]) => a.iter().map(|part| part / dot(a, a).sqrt()).collect(),
        ("cross", [a, b]) => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into(),
        ("faceforward", [normal, ray, side]) => scaled(normal, if dot(side, ray) < 0.0 { 1.0 } else { -1.0 }),
        ("reflect", [ray, normal]) => minus(ray, &scaled(normal, 2.0 * dot(normal, ray))),
        ("refract", &[ray, normal, &[ratio]]) => {
            let cosine = dot(normal, ray);
            match 1.0 - ratio * ratio * (1.0 - cosine * cosine) {
                ..0.0 => vec![0.0; ray.len()],
                square => minus(&scaled(ray, ratio), &scaled(normal, ratio * cosine + square.sqrt())),
            }
        }
        _ => return None,
    })
}

fn construct(expr: &Expr, given: Vec<f64>) -> Vec<f64> {
    let Some(target) = expr.ty.numeric() else { return given };
    let cells = (0..target.columns).flat_map(|column| (0..target.rows).map(move |row| (column, row)));
    match expr.operands[0].ty.numeric().filter(|_| expr.operands.len() == 1) {
        Some(UniformType { rows: 1, .. }) => cells
            .map(|(column, row)| if target.columns == 1 || column == row { given[0] } else { 0.0 })
            .collect(),
        Some(source) if source.columns > 1 && target.columns > 1 => cells
            .map(|(column, row)| match column < source.columns && row < source.rows {
                true => given[usize::from(column * source.rows + row)],
                false => f64::from(column == row),
            })
            .collect(),
        _ => given[..target.components()].to_vec(),
    }
}
