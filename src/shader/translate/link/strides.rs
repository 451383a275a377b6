//! Finds the sums that step a float by the same amount in each turn of a loop.
//!
//! NVIDIA's Vulkan driver reasons about such a variable as if floats were exact. It then miscounts the turns, and a
//! value that was stored in one turn can come out as that of the last. These sums are marked `precise`, which stops
//! it. Marking every sum would cost the fused multiply-adds that heavy shaders consist of.

use rustc_hash::FxHashSet;

use super::super::tree::{Binary, Expr, ExprId, Function, Module, Op, Role, Statement, VariableId};

type VariableTest<'a> = &'a dyn Fn(VariableId) -> bool;

pub fn find(module: &Module) -> FxHashSet<ExprId> {
    let mut found = FxHashSet::default();
    for statement in module.functions.iter().filter(|one| one.live).flat_map(Function::statements) {
        // A loop may leave its step to a function, which returns the sum or stores it where the caller sees it.
        let carried = |id: VariableId| match (module[id].role, statement) {
            (Role::In, Statement::Return(_)) | (Role::InOut, _) => true,
            (role, _) => role == Role::Global && module[id].writes > 0,
        };
        let varies =
            |id: VariableId| module[id].writes > 0 || module[id].role == Role::Local && !module[id].constant;
        if !matches!(statement, Statement::Declare(..)) {
            let strides = stored(statement).filter(|it| is_stride(module, it, &carried, &varies));
            found.extend(strides.map(Expr::id));
        }
        if let Statement::Loop { .. } | Statement::DoWhile(..) = statement {
            find_in_loop(module, statement, &mut found);
        }
    }
    found
}

fn find_in_loop(module: &Module, a_loop: &Statement, found: &mut FxHashSet<ExprId>) {
    let assigned = module.assigned_by_statement(a_loop);
    let mut varying = assigned.clone();
    for statement in a_loop.walk() {
        let (carried, varies) = (|id| assigned.contains(&id), |id| varying.contains(&id));
        found.extend(stored(statement).filter(|it| is_stride(module, it, &carried, &varies)).map(Expr::id));
        if let Statement::Declare(id, Some(value)) = statement
            && mentions(value, &varies)
        {
            varying.insert(*id);
        }
    }
}

/// The floats and vectors that a statement stores or returns, which may be sums.
fn stored(statement: &Statement) -> impl Iterator<Item = &Expr> {
    let assigned = statement.expressions().flat_map(Expr::walk).filter_map(|expr| match expr.op {
        Op::Assign(None) => Some(&expr.operands[1]),
        Op::Assign(Some(_)) => Some(expr),
        _ => None,
    });
    let whole = match statement {
        Statement::Declare(_, value) | Statement::Return(value) => value.as_ref(),
        _ => None,
    };
    assigned.chain(whole).filter(|value| value.ty.is_float() && value.ty.as_vector().is_some())
}

fn is_stride(module: &Module, sum: &Expr, carried: VariableTest, varies: VariableTest) -> bool {
    // A counter of whole numbers, halves and the like is never rounded, and is best left for the driver to unroll.
    let is_exact = |step: &Expr| {
        sum.ty.components() == 1 && module.evaluate(step).is_some_and(|step| (step[0] * 256.0).fract() == 0.0)
    };
    let steps = |variable: &Expr, step| {
        variable.root().is_some_and(carried) && !mentions(step, varies) && !is_exact(step)
    };
    match (&sum.op, &sum.operands[..]) {
        (Op::Assign(Some(Binary::Add | Binary::Subtract)), [variable, step]) => {
            // The variable will be named twice, and read before the step is worked out.
            steps(variable, step) && module.is_pure(variable) && module.is_pure(step)
        }
        (Op::Binary(Binary::Add | Binary::Subtract), [left, right]) => {
            steps(left, right) || steps(right, left)
        }
        _ => false,
    }
}

fn mentions(expr: &Expr, wanted: VariableTest) -> bool {
    expr.walk().any(|part| matches!(part.op, Op::Variable(id) if wanted(id)))
}
