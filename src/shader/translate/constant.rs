//! Works out constant expressions, for array sizes, `case` labels, indices and uniforms' initialisers.

use std::rc::Rc;

use super::tree::{Binary, Expr, Module, Op};
use super::types::Type;
use crate::shader::{Scalar, UniformType};

impl Module {
    /// The value of a constant `int` or `uint`.
    pub fn integer(&self, expr: &Expr) -> Option<i64> {
        (expr.constant && expr.ty.is_whole_number()).then(|| Some(self.evaluate(expr)?[0] as i64)).flatten()
    }

    /// The numbers of a constant, in the order that a constructor takes them.
    pub fn evaluate(&self, expr: &Expr) -> Option<Rc<[f64]>> {
        let operands: Vec<_> =
            expr.operands.iter().map(|operand| self.evaluate(operand)).collect::<Option<_>>()?;
        let size = expr.ty.components() as usize;
        // A scalar operand applies to every component.
        let at = |operand: usize, component: usize| operands[operand][component % operands[operand].len()];
        let each = |value: &dyn Fn(usize) -> Option<f64>| (0..size).map(value).collect::<Option<Vec<_>>>();
        let part = |start: usize| Some(operands[0].get(start..start + size)?.to_vec());
        let numbers = match &expr.op {
            Op::Literal(value) => vec![*value],
            Op::Variable(id) => return self[*id].value.clone().filter(|_| self[*id].constant),
            Op::Unary('-') => each(&|index| Some(-at(0, index)))?,
            Op::Unary('!') => vec![1.0 - at(0, 0)],
            Op::Unary(_) => each(&|index| Some(-1.0 - at(0, index)))?,
            Op::Binary(Binary::Equal) => vec![f64::from(operands[0] == operands[1])],
            Op::Binary(Binary::NotEqual) => vec![f64::from(operands[0] != operands[1])],
            Op::Binary(operator) => {
                let (left, right) = (expr.operands[0].ty.numeric()?, expr.operands[1].ty.numeric()?);
                if *operator == Binary::Multiply
                    && left.rows.min(right.rows) > 1
                    && left.columns * right.columns > 1
                {
                    let (rows, inner) =
                        if left.columns == 1 { (1, left.rows) } else { (left.rows, left.columns) };
                    let (rows, inner) = (usize::from(rows), usize::from(inner));
                    let term = |index: usize, k: usize| {
                        at(0, k * rows + index % rows) * at(1, index / rows * inner + k)
                    };
                    each(&|index| Some((0..inner).map(|k| term(index, k)).sum()))?
                } else {
                    each(&|index| arithmetic(*operator, left.scalar, at(0, index), at(1, index)))?
                }
            }
            Op::Select => operands[if at(0, 0) != 0.0 { 1 } else { 2 }].to_vec(),
            Op::BuiltIn(name @ ("length" | "normalize")) => {
                let length = operands[0].iter().map(|value| value * value).sum::<f64>().sqrt();
                each(&|index| Some(if *name == "length" { length } else { at(0, index) / length }))?
            }
            Op::BuiltIn(name) => each(&|index| {
                function(name, &(0..operands.len()).map(|operand| at(operand, index)).collect::<Vec<_>>())
            })?,
            Op::Construct => construct(expr, operands.concat()),
            Op::Swizzle(picks) => picks.iter().map(|&pick| at(0, pick.into())).collect(),
            Op::Index => part(usize::try_from(at(1, 0) as i64).ok()? * size)?,
            Op::Field(field) => {
                let Type::Struct(definition) = &expr.operands[0].ty else { return None };
                part(definition.fields[..*field].iter().map(|(_, ty)| ty.components() as usize).sum())?
            }
            Op::Step { .. } | Op::Assign(_) | Op::Sequence | Op::Call(_) | Op::Texture(_) => return None,
        };
        Some(match expr.ty.numeric() {
            Some(numeric) => numbers.into_iter().map(|value| cast(value, numeric.scalar)).collect(),
            None => numbers.into(),
        })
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
        comparison => comparison.on_integers(left.partial_cmp(&right)? as i64, 0)? as f64,
    })
}

fn function(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => f64::from(x > 0.0) - f64::from(x < 0.0),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("trunc", &[x]) => x.trunc(),
        ("round", &[x]) => (x + 0.5).floor(),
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
        ("asin", &[x]) => x.asin(),
        ("acos", &[x]) => x.acos(),
        ("atan", &[x]) => x.atan(),
        ("atan", &[y, x]) => y.atan2(x),
        ("radians", &[x]) => x.to_radians(),
        ("degrees", &[x]) => x.to_degrees(),
        ("pow", &[x, y]) => x.powf(y),
        ("mod", &[x, y]) => x - y * (x / y).floor(),
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("step", &[edge, x]) => f64::from(x >= edge),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("mix", &[x, y, weight]) => x * (1.0 - weight) + y * weight,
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
