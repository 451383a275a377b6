//! Settles how many turns a `for` over known numbers takes.
//!
//! Where a float counter lands on its bound, as in `for (float a = 0.0; a < TAU; a += TAU / 8.0)`, rounding decides.
//! The hosts' compilers count a loop that they unroll by multiplying, and leave any other to its rounded sums. This
//! does as they do, within Mesa's limits on unrolling. The bound then moves to half way between two steps, where
//! every driver agrees.

use super::super::tree::{Binary, Expr, Op, Statement, Type, VariableId};

const UNROLLED_TURNS: usize = 32;
/// Operations on single numbers, in all the turns together.
const UNROLLED_SIZE: usize = 832;
/// A longer loop is left as it is.
const LONGEST: usize = 4096;

/// `counter < bound; counter += amount`, or the like.
pub struct Counter<'a> {
    pub variable: VariableId,
    pub bound: &'a Expr,
    /// `None` for `++` and `--`.
    pub amount: Option<&'a Expr>,
    /// The addition or subtraction.
    pub sum: &'a Expr,
    comparison: Binary,
    sign: f32,
}

pub struct Count {
    /// The loop's size once it is unrolled, if the hosts do that.
    pub unrolled_size: Option<usize>,
    /// The bound to use instead, if rounding could change the turns.
    pub bound: Option<f32>,
}

impl<'a> Counter<'a> {
    pub fn of(a_loop: &'a Statement) -> Option<Self> {
        let Statement::Loop { condition: Some(condition), step: Some(step), .. } = a_loop else {
            return None;
        };
        let (&Op::Binary(comparison), [counter, bound]) = (&condition.op, &condition.operands[..]) else {
            return None;
        };
        let sum = if step.op == Op::Assign(None) { &step.operands[1] } else { step };
        let sign = match sum.op {
            Op::Binary(Binary::Add) | Op::Assign(Some(Binary::Add)) | Op::Step { up: true, .. } => 1.0,
            Op::Binary(Binary::Subtract) | Op::Assign(Some(Binary::Subtract)) | Op::Step { .. } => -1.0,
            _ => return None,
        };
        let (&Op::Variable(variable), Op::Assign(_) | Op::Step { .. }) = (&counter.op, &step.op) else {
            return None;
        };
        let steps_it = [step, sum].iter().all(|expr| expr.operands[0].op == counter.op);
        let (is_scalar, amount) = (counter.ty.components() == 1, sum.operands.get(1));
        (steps_it && is_scalar).then_some(Self { variable, bound, amount, sum, comparison, sign })
    }

    /// Whether steps of this amount lead towards the bound.
    pub fn approaches(&self, amount: f32) -> bool {
        match self.comparison {
            Binary::Less | Binary::AtMost => self.sign * amount > 0.0,
            Binary::Greater | Binary::AtLeast => self.sign * amount < 0.0,
            _ => false,
        }
    }

    /// `body_size` is in the units of [`UNROLLED_SIZE`].
    pub fn count(&self, [start, bound, amount]: [f32; 3], body_size: usize) -> Option<Count> {
        let stride = self.sign * amount;
        let ends = |at: f32, bound: f32| match self.comparison {
            _ if !self.approaches(amount) => false,
            Binary::Less => at >= bound,
            Binary::AtMost => at > bound,
            Binary::Greater => at <= bound,
            _ => at < bound,
        };
        let by_adding = |bound| {
            let sums = std::iter::successors(Some(start), |at| Some(at + stride));
            sums.take(LONGEST).position(|at| ends(at, bound))
        };
        let estimate = ((bound - start) / stride) as usize;
        let unrolled = (estimate.saturating_sub(1)..=estimate.saturating_add(1))
            .find(|&turns| ends(start + turns as f32 * stride, bound))
            .filter(|&turns| turns <= UNROLLED_TURNS && turns.saturating_mul(body_size) <= UNROLLED_SIZE);
        let unrolled_size = unrolled.map(|turns| turns * body_size);
        // Whole numbers, halves and the like are never rounded.
        if self.sum.ty != Type::FLOAT || [start, stride].iter().all(|number| (number * 256.0).fract() == 0.0)
        {
            return Some(Count { unrolled_size, bound: None });
        }
        let turns = unrolled.or_else(|| by_adding(bound))?;
        let clear = start + (turns as f32 - 0.5) * stride;
        Some(Count { unrolled_size, bound: (by_adding(clear) == Some(turns)).then_some(clear) })
    }
}
