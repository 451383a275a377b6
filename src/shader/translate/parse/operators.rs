//! The types of operators and constructors. Implicit conversions become constructors.

use super::super::preprocess::Token;
use super::super::tree::{Binary, Expr, Op, Type, is_integer, is_matrix_product, widens};
use super::super::{Result, Span, refuse};
use super::declaration::array_of;
use crate::shader::{Scalar, UniformType};

pub fn convert(value: Expr, target: &Type) -> Result<Expr> {
    if !value.ty.converts_to(target) {
        refuse!(value.span, "expected `{target}`, but this is `{}`", value.ty);
    }
    Ok(cast(value, target.clone()))
}

pub fn convert_all(values: Vec<Expr>, targets: &[Type]) -> Result<Vec<Expr>> {
    values.into_iter().zip(targets).map(|(value, target)| convert(value, target)).collect()
}

fn cast(value: Expr, target: Type) -> Expr {
    let span = value.span;
    if value.ty == target { value } else { Expr::new(Op::Construct, vec![value], target, span) }
}

pub fn unary(operator: &Token, operand: Expr, prefix: bool) -> Result<Expr> {
    let scalar = operand.ty.scalar();
    let signed = scalar.is_some_and(|scalar| scalar != Scalar::Bool);
    let op = match &*operator.text {
        "+" if signed => return Ok(operand),
        "-" if signed => Op::Unary('-'),
        "++" | "--" if signed => Op::Step { up: operator.is("++"), prefix },
        "!" if operand.ty == Type::BOOL => Op::Unary('!'),
        "~" if scalar.is_some_and(is_integer) => Op::Unary('~'),
        symbol => refuse!(operator.span, "`{symbol}` does not apply to `{}`", operand.ty),
    };
    let ty = operand.ty.clone();
    Ok(Expr::new(op, vec![operand], ty, operator.span))
}

pub fn binary(operator: Binary, left: Expr, right: Expr, span: Span) -> Result<Expr> {
    let Some([left_type, right_type, result]) = signature(operator, &left.ty, &right.ty) else {
        let floats = operator == Binary::Remainder && (left.ty == Type::FLOAT || right.ty == Type::FLOAT);
        let cure = if floats { "; use `mod`" } else { "" };
        refuse!(span, "`{}` does not apply to `{}` and `{}`{cure}", operator.symbol(), left.ty, right.ty);
    };
    Ok(Expr::new(Op::Binary(operator), vec![cast(left, left_type), cast(right, right_type)], result, span))
}

pub fn assign(operator: Option<Binary>, target: Expr, value: Expr, span: Span) -> Result<Expr> {
    let ty = target.ty.clone();
    let value = match operator.map(|operator| (operator, signature(operator, &ty, &value.ty))) {
        None => convert(value, &ty)?,
        Some((_, Some([left, right, result]))) if left == ty && result == ty => cast(value, right),
        Some((operator, _)) => {
            refuse!(span, "`{}=` does not apply to `{ty}` and `{}`", operator.symbol(), value.ty)
        }
    };
    Ok(Expr::new(Op::Assign(operator), vec![target, value], ty, span))
}

pub fn select(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Result<Expr> {
    let ty = if then.ty.converts_to(&otherwise.ty) { otherwise.ty.clone() } else { then.ty.clone() };
    let operands = vec![convert(condition, &Type::BOOL)?, convert(then, &ty)?, convert(otherwise, &ty)?];
    Ok(Expr::new(Op::Select, operands, ty, span))
}

/// The types that the operands are converted to, and that of the result.
fn signature(operator: Binary, left: &Type, right: &Type) -> Option<[Type; 3]> {
    use Binary::*;
    let Some((left, right)) = left.numeric().zip(right.numeric()) else {
        let comparable = left == right && !matches!(left.innermost(), Type::Void | Type::Sampler(_));
        return (matches!(operator, Equal | NotEqual) && comparable)
            .then(|| [left.clone(), right.clone(), Type::BOOL]);
    };
    if matches!(operator, ShiftLeft | ShiftRight) {
        let fits =
            is_integer(left.scalar) && is_integer(right.scalar) && [1, left.rows].contains(&right.rows);
        return fits.then(|| [left, right, left].map(Type::Numeric));
    }
    let holds_both = |to: &Scalar| widens(left.scalar, *to) && widens(right.scalar, *to);
    let scalar = [left.scalar, right.scalar].into_iter().find(holds_both)?;
    let (left, right) = (UniformType { scalar, ..left }, UniformType { scalar, ..right });
    let larger = if left.rows == 1 { right } else { left };
    let alike = left == right || left.rows == 1 || right.rows == 1;
    let boolean = UniformType { scalar: Scalar::Bool, rows: 1, columns: 1 };
    let vector = |rows| UniformType { scalar, rows, columns: 1 };
    let result = match operator {
        // Direct3D lets a vector be compared with a scalar, and so some GameMaker shaders do.
        Equal | NotEqual if left == right || alike && larger.columns == 1 => {
            return Some([larger, larger, boolean].map(Type::Numeric));
        }
        And | Or | Xor if larger == boolean => boolean,
        _ if scalar == Scalar::Bool => return None,
        Less | Greater | AtMost | AtLeast if larger.rows == 1 => boolean,
        BitAnd | BitOr | BitXor | Remainder if alike && is_integer(scalar) => larger,
        Multiply if is_matrix_product(left, right) => match left.columns {
            1 => (left.rows == right.rows).then(|| vector(right.columns))?,
            inner => (inner == right.rows).then_some(UniformType { columns: right.columns, ..left })?,
        },
        Add | Subtract | Multiply | Divide if alike => larger,
        _ => return None,
    };
    Some([left, right, result].map(Type::Numeric))
}

pub fn construct(ty: Type, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    let types = || arguments.iter().map(|argument| &argument.ty);
    let arguments = match &ty {
        Type::Void | Type::Sampler(_) => refuse!(span, "a `{ty}` cannot be constructed"),
        Type::Numeric(target) if fills(*target, types()) => arguments,
        Type::Numeric(_) => refuse!(span, "a `{ty}` cannot be made from ({})", type_list(types())),
        Type::Array(element, 0) => {
            return construct(array_of((**element).clone(), arguments.len() as i64, span)?, arguments, span);
        }
        _ => match ty.parts() {
            parts if parts.len() == arguments.len() => convert_all(arguments, &parts)?,
            parts => refuse!(span, "a `{ty}` is made from {} values, not {}", parts.len(), arguments.len()),
        },
    };
    Ok(Expr::new(Op::Construct, arguments, ty, span))
}

/// Whether a constructor's arguments give all of its numbers, with no argument to spare.
fn fills<'a>(target: UniformType, arguments: impl Iterator<Item = &'a Type>) -> bool {
    match arguments.map(Type::numeric).collect::<Option<Vec<_>>>().as_deref() {
        None | Some([]) => false,
        Some([only]) if only.rows == 1 || only.columns > 1 && target.columns > 1 => true,
        Some([first @ .., last]) => {
            let before: usize = first.iter().map(|given| given.components()).sum();
            before < target.components() && before + last.components() >= target.components()
        }
    }
}

pub fn type_list<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
