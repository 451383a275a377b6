//! Settles how many turns a `for` over known floats takes.
//!
//! Where the counter lands on its bound, as in `for (float a = 0.0; a < TAU; a += TAU / 8.0)`, rounding decides, and
//! drivers round differently. The bound is moved to half way between two steps, where they all agree.

use super::super::tree::{Binary, Expr, Op, VariableId};
use super::super::types::Type;

/// The hosts unroll a loop of up to about this many turns, and count them by multiplying. A longer one just runs.
const UNROLLED: usize = 20;
const LONGEST: usize = 4096;

/// `counter < bound; counter += amount`, or the like.
pub struct Counter<'a> {
    pub variable: VariableId,
    pub bound: &'a Expr,
    pub amount: &'a Expr,
    /// The addition or subtraction.
    pub sum: &'a Expr,
    comparison: Binary,
    sign: f32,
}

impl<'a> Counter<'a> {
    pub fn find(condition: &'a Expr, step: &'a Expr) -> Option<Self> {
        let (&Op::Binary(comparison), [counter, bound]) = (&condition.op, &condition.operands[..]) else {
            return None;
        };
        let sum = if step.op == Op::Assign(None) { &step.operands[1] } else { step };
        let sign = match sum.op {
            Op::Binary(Binary::Add) | Op::Assign(Some(Binary::Add)) => 1.0,
            Op::Binary(Binary::Subtract) | Op::Assign(Some(Binary::Subtract)) => -1.0,
            _ => return None,
        };
        let (&Op::Variable(variable), Op::Assign(_)) = (&counter.op, &step.op) else { return None };
        let steps_it = [step, sum].iter().all(|expr| expr.operands[0].op == counter.op);
        (steps_it && counter.ty == Type::FLOAT).then(|| Self {
            variable,
            bound,
            amount: &sum.operands[1],
            sum,
            comparison,
            sign,
        })
    }

    /// A bound that gives the turns that the hosts take, however a driver counts.
    pub fn clear_bound(&self, start: f32, bound: f32, amount: f32) -> Option<f32> {
        let stride = self.sign * amount;
        // Whole numbers, halves and the like are never rounded.
        if [start, stride].iter().all(|number| (number * 256.0).fract() == 0.0) {
            return None;
        }
        let ends = |at: f32, bound: f32| match self.comparison {
            Binary::Less if stride > 0.0 => at >= bound,
            Binary::AtMost if stride > 0.0 => at > bound,
            Binary::Greater if stride < 0.0 => at <= bound,
            Binary::AtLeast if stride < 0.0 => at < bound,
            _ => false,
        };
        let sums = || std::iter::successors(Some(start), |at| Some(at + stride)).take(LONGEST);
        let by_adding = |bound| sums().position(|at| ends(at, bound));
        let turns = (0..=UNROLLED)
            .find(|&turn| ends(start + turn as f32 * stride, bound))
            .or_else(|| by_adding(bound))?;
        let clear = start + (turns as f32 - 0.5) * stride;
        (by_adding(clear) == Some(turns)).then_some(clear)
    }
}
