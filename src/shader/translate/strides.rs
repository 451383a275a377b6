//! Finds the sums that step a float by the same amount in each turn of a loop.
//!
//! NVIDIA's Vulkan driver reasons about such a variable as if floats were exact. It then miscounts the turns, and a
//! value that was stored in one turn can come out as that of the last. These sums are marked `precise`, which stops
//! it. Marking every sum would cost the fused multiply-adds that heavy shaders consist of.

use rustc_hash::FxHashSet;

use super::effects::Effects;
use super::live::Live;
use super::tree::{Binary, Expr, Function, Module, Op, Role, Statement, VariableId};

#[derive(Default)]
pub struct Strides(FxHashSet<*const Expr>);

impl Strides {
    pub fn find(module: &Module, live: &Live) -> Self {
        let mut search = StrideFinder { module, live, effects: Effects::new(module), found: Self::default() };
        live.functions.iter().for_each(|&id| search.function(&module[id]));
        search.found
    }

    pub fn contains(&self, expr: &Expr) -> bool {
        self.0.contains(&std::ptr::from_ref(expr))
    }
}

struct StrideFinder<'a> {
    module: &'a Module,
    live: &'a Live,
    effects: Effects<'a>,
    found: Strides,
}

impl<'a> StrideFinder<'a> {
    fn function(&mut self, function: &'a Function) {
        let module = self.module;
        for statement in function.statements() {
            // A loop may leave its step to a function, which returns the sum or stores it where the caller sees it.
            let is_carried = |id: VariableId| match (module[id].role, statement) {
                (Role::In, Statement::Return(_)) | (Role::InOut, _) => true,
                (role, _) => role == Role::Global && module[id].writes > 0,
            };
            let varies = |id: VariableId| {
                module[id].writes > 0 || module[id].role == Role::Local && !module[id].constant
            };
            if !matches!(statement, Statement::Declare(..)) {
                self.statement(statement, &is_carried, &varies);
            }
            if let Statement::Loop { .. } | Statement::DoWhile(..) = statement {
                self.turn(statement);
            }
        }
    }

    fn turn(&mut self, a_loop: &'a Statement) {
        let assigned = self.effects.assigned_by_statement(a_loop);
        let mut varying = assigned.clone();
        for statement in a_loop.walk() {
            self.statement(statement, &|id| assigned.contains(&id), &|id| varying.contains(&id));
            if let Statement::Declare(id, Some(value)) = statement
                && mentions(value, &|id| varying.contains(&id))
            {
                varying.insert(*id);
            }
        }
    }

    /// Looks at the sums that a statement stores or returns.
    fn statement(
        &mut self,
        statement: &Statement,
        is_carried: &dyn Fn(VariableId) -> bool,
        varies: &dyn Fn(VariableId) -> bool,
    ) {
        let assigned = statement.expressions().flat_map(Expr::walk).filter_map(|expr| match expr.op {
            Op::Assign(None) => Some(&expr.operands[1]),
            Op::Assign(Some(_)) => Some(expr),
            _ => None,
        });
        let whole = match statement {
            Statement::Declare(_, value) | Statement::Return(value) => value.as_ref(),
            _ => None,
        };
        for sum in assigned.chain(whole).filter(|sum| sum.ty.is_float() && sum.ty.as_vector().is_some()) {
            let steps = |variable: &Expr, step: &Expr| {
                variable.root().is_some_and(is_carried)
                    && !mentions(step, varies)
                    && !self.counts_exactly(sum, step)
            };
            let is_stride = match (&sum.op, &sum.operands[..]) {
                (Op::Assign(Some(Binary::Add | Binary::Subtract)), [variable, step]) => {
                    // The variable will be named twice, and read before the step is worked out.
                    steps(variable, step)
                        && sum.operands.iter().all(|part| self.live.is_pure(self.module, part))
                }
                (Op::Binary(Binary::Add | Binary::Subtract), [left, right]) => {
                    steps(left, right) || steps(right, left)
                }
                _ => false,
            };
            if is_stride {
                self.found.0.insert(sum);
            }
        }
    }

    /// A counter of whole numbers, halves and the like is never rounded, and is best left for the driver to unroll.
    fn counts_exactly(&self, sum: &Expr, step: &Expr) -> bool {
        sum.ty.components() == 1
            && self.module.evaluate(step).is_some_and(|step| (step[0] * 256.0).fract() == 0.0)
    }
}

fn mentions(expr: &Expr, wanted: &dyn Fn(VariableId) -> bool) -> bool {
    expr.walk().any(|part| matches!(part.op, Op::Variable(id) if wanted(id)))
}
