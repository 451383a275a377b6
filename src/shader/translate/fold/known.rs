//! What is known about a value, and what follows from that.

use super::super::tree::{Binary, Expr, Op, Type};
use super::Fact;

/// Nothing is known about a value with more numbers than this.
const LARGEST: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Number {
    /// The bits of an `f64`.
    Exactly(u64),
    /// It may be NaN.
    NotNegative,
    Unknown,
}

impl Number {
    fn exact(self) -> Option<f64> {
        if let Self::Exactly(bits) = self { Some(f64::from_bits(bits)) } else { None }
    }

    fn is_not_negative(self) -> bool {
        self == Self::NotNegative || self.exact().is_some_and(f64::is_sign_positive)
    }
}

/// A number for each component, in the order that a constructor takes them, or none if nothing is known.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Known(Vec<Number>);

impl Known {
    pub const NOTHING: Self = Self(Vec::new());

    fn new(size: usize, number: impl FnMut(usize) -> Number) -> Self {
        let numbers: Vec<_> = (0..if size <= LARGEST { size } else { 0 }).map(number).collect();
        if numbers.iter().all(|&number| number == Number::Unknown) { Self::NOTHING } else { Self(numbers) }
    }

    pub fn exactly(numbers: &[f64]) -> Self {
        Self::new(numbers.len(), |index| Number::Exactly(numbers[index].to_bits()))
    }

    pub fn zero(ty: &Type) -> Self {
        Self::new(ty.components() as usize, |_| Number::Exactly(0))
    }

    fn at(&self, index: usize) -> Number {
        self.0.get(index).copied().unwrap_or(Number::Unknown)
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.0.first().and_then(|_| self.0.iter().map(|number| number.exact()).collect())
    }

    /// Whether every number is known, and passes the test.
    fn all(&self, test: impl Fn(f64) -> bool) -> bool {
        !self.0.is_empty() && self.0.iter().all(|number| number.exact().is_some_and(&test))
    }

    pub fn truth(&self) -> Option<bool> {
        self.at(0).exact().map(|number| number != 0.0)
    }

    fn is_not_negative(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|number| number.is_not_negative())
    }

    /// What holds for both.
    pub fn or(&self, other: &Self) -> Self {
        Self::new(self.0.len(), |index| match (self.at(index), other.at(index)) {
            (one, other) if one == other => one,
            (one, other) if one.is_not_negative() && other.is_not_negative() => Number::NotNegative,
            _ => Number::Unknown,
        })
    }

    pub fn part(&self, positions: &[usize]) -> Self {
        Self::new(positions.len(), |index| self.at(positions[index]))
    }

    /// This value, which is of type `ty`, with one part replaced.
    pub fn with_part(&self, ty: &Type, positions: &[usize], part: &Self) -> Self {
        Self::new(ty.components() as usize, |index| match positions.iter().position(|&at| at == index) {
            Some(within) => part.at(within),
            None => self.at(index),
        })
    }
}

pub fn all_positions(ty: &Type) -> Option<Vec<usize>> {
    Some(ty.components() as usize).filter(|&size| size <= LARGEST).map(|size| (0..size).collect())
}

/// Which numbers of its first operand a member, swizzle or element is. `index` is that of an element.
pub fn positions(expr: &Expr, index: &Known) -> Option<Vec<usize>> {
    let (whole, size) = (&expr.operands[0].ty, expr.ty.components() as usize);
    let start = match (&expr.op, whole) {
        _ if whole.components() as usize > LARGEST || whole.is_runtime_array() => return None,
        (Op::Swizzle(picks), _) => return Some(picks.iter().map(|&pick| pick.into()).collect()),
        (Op::Field(field), Type::Struct(definition)) => definition.start_of(*field),
        _ => index.at(0).exact()?.clamp(0.0, f64::from(whole.element()?.1 - 1)) as usize * size,
    };
    Some((start..start + size).collect())
}

/// The value of an operator, constructor or built-in function. For `+=` and its kin, it is the one assigned.
pub fn compute(expr: &Expr, operands: &[Known]) -> Known {
    let known: Option<Vec<_>> = operands.iter().map(Known::numbers).collect();
    if let Some(numbers) = known.and_then(|known| expr.apply(&known)) {
        return Known::exactly(&numbers);
    }
    let size = expr.ty.components() as usize;
    let not_negative = match expr.op {
        Op::Construct if size <= LARGEST => return construct(expr, operands),
        Op::Binary(operator) | Op::Assign(Some(operator)) => {
            matches!(operator, Binary::Add | Binary::Multiply | Binary::Divide)
                && operands.iter().all(Known::is_not_negative)
        }
        Op::BuiltIn(
            "abs" | "sqrt" | "exp" | "exp2" | "length" | "distance" | "fract" | "step" | "smoothstep",
        ) => true,
        Op::BuiltIn("max") => operands.iter().any(Known::is_not_negative),
        Op::BuiltIn("min" | "dot" | "floor" | "ceil") => operands.iter().all(Known::is_not_negative),
        Op::BuiltIn("clamp") => operands[1..].iter().all(Known::is_not_negative),
        Op::BuiltIn("pow") => operands[0].is_not_negative(),
        _ => false,
    };
    // Integers overflow.
    let not_negative = not_negative && expr.ty.is_float();
    if not_negative { Known::new(size, |_| Number::NotNegative) } else { Known::NOTHING }
}

/// A constructor of which only some arguments are known.
fn construct(expr: &Expr, operands: &[Known]) -> Known {
    if expr.ty.numeric().is_some() && !(expr.ty.is_float() && expr.ty.as_vector().is_some()) {
        return Known::NOTHING;
    }
    let given = expr.operands.iter().zip(operands).flat_map(|(operand, value)| {
        (0..operand.ty.components() as usize).map(move |index| match value.at(index) {
            Number::Exactly(bits) if expr.ty.is_float() => {
                Number::Exactly(f64::from(f64::from_bits(bits) as f32).to_bits())
            }
            other => other,
        })
    });
    let given: Vec<_> = given.collect();
    Known::new(expr.ty.components() as usize, |index| given[index % given.len()])
}

/// What these arguments tell `emit/maths.rs` about a built-in function.
pub fn call_fact(name: &str, arguments: &[Known]) -> Option<Fact> {
    match (name, arguments) {
        ("smoothstep", [from, to, _]) => match (from.numbers(), to.numbers()?) {
            (Some(from), to) => from.iter().zip(&to).all(|(from, to)| from < to).then_some(Fact::Defined),
            (None, to) => to.iter().all(|&to| to == 0.0).then_some(Fact::EndsAtZero),
        },
        ("atan", [y, x]) => (y.all(|y| y != 0.0) || x.all(|x| x != 0.0)).then_some(Fact::Defined),
        ("pow", [base, power]) => {
            let unsigned = base.is_not_negative() || power.all(|power| power.fract() != 0.0);
            let whole = power.at(0).exact().map_or(0, |first| first as u32);
            if whole >= 1 && power.all(|power| power == f64::from(whole)) {
                Some(Fact::WholePower(whole))
            } else if base.all(|base| base > 0.0) || unsigned && power.all(|power| power > 0.0) {
                Some(Fact::Defined)
            } else {
                unsigned.then_some(Fact::UnsignedPower)
            }
        }
        _ => None,
    }
}
