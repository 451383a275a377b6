//! Which of a stage's functions and variables can affect its results.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits;
use super::problem::{Result, Span, refuse};
use super::tree::{Expr, FunctionId, Module, Op, Role, Statement, VariableId};

/// What calling a function involves, its callees included.
#[derive(Clone, Copy)]
struct Summary {
    /// It neither discards nor assigns to a global.
    pure: bool,
    inlined_size: u64,
    call_depth: u32,
}

#[derive(Default)]
pub struct Live {
    pub functions: BTreeSet<FunctionId>,
    variables: FxHashSet<VariableId>,
    /// `None` while the function's callees are being visited.
    summaries: FxHashMap<FunctionId, Option<Summary>>,
}

impl Live {
    /// Follows what running `entry` does to `results`, and refuses calls that no driver could inline.
    pub fn find(
        module: &Module,
        entry: FunctionId,
        results: impl IntoIterator<Item = VariableId>,
    ) -> Result<Self> {
        let mut live = Self::default();
        let initialisers =
            || module.variables().filter_map(|(id, global)| Some((id, global.initialiser.as_ref()?)));
        let own_size = live.summarise(module, entry, module.end, 0)?.inlined_size;
        let before_entry =
            live.summarise_code(module, initialisers().flat_map(|(_, value)| value.walk()), 0)?;
        check_size(own_size + before_entry.inlined_size, module.end)?;

        let mut search =
            LiveFinder { module, waiting: FxHashMap::default(), reached: Vec::new(), live: &mut live };
        for (id, value) in initialisers() {
            search.waiting.entry(id).or_default().push(value);
            if !search.live.is_pure(module, value) {
                search.variable(id);
            }
        }
        results.into_iter().for_each(|id| search.variable(id));
        search.function(entry);
        while let Some(expr) = search.reached.pop() {
            search.reached.extend(&expr.operands);
            match expr.op {
                Op::Variable(id) => search.variable(id),
                Op::Call(id) => search.function(id),
                _ => {}
            }
        }
        Ok(live)
    }

    pub fn has(&self, variable: VariableId) -> bool {
        self.variables.contains(&variable)
    }

    /// Whether all that the statement does is set a variable that nothing needs.
    pub fn is_dead(&self, module: &Module, statement: &Statement) -> bool {
        self.only_sets(module, statement).is_some_and(|variable| !self.has(variable))
    }

    pub fn is_pure(&self, module: &Module, expr: &Expr) -> bool {
        expr.walk().all(|part| match part.op {
            _ if module.targets(part).next().is_some() => false,
            Op::Call(id) => self.summaries.get(&id).copied().flatten().is_some_and(|summary| summary.pure),
            _ => true,
        })
    }

    fn only_sets(&self, module: &Module, statement: &Statement) -> Option<VariableId> {
        match statement {
            Statement::Declare(id, value) => {
                value.iter().all(|value| self.is_pure(module, value)).then_some(*id)
            }
            Statement::Evaluate(Expr { op: Op::Assign(_), operands, .. }) => operands[0]
                .root()
                .filter(|&id| module[id].role == Role::Local || module[id].role.is_global())
                .filter(|_| operands.iter().all(|operand| self.is_pure(module, operand))),
            _ => None,
        }
    }

    fn summarise(&mut self, module: &Module, id: FunctionId, call: Span, depth: u32) -> Result<Summary> {
        let function = &module[id];
        let summary = match self.summaries.get(&id) {
            Some(Some(summary)) => *summary,
            Some(None) => {
                refuse!(call, "`{}` ends up calling itself, which GLSL does not allow", function.name)
            }
            None if function.body.is_none() && function.built_in => {
                let types: Vec<_> = function.parameters.iter().map(|&id| module[id].ty.to_string()).collect();
                let out = if types.is_empty() { "" } else { "out " };
                refuse!(
                    module.end,
                    "the shader must define `void {}({out}{})`",
                    function.name,
                    types.join(", ")
                )
            }
            None if function.body.is_none() => {
                refuse!(call, "`{}` is declared, but never defined", function.name)
            }
            None if depth > limits::CALL_DEPTH => Summary { pure: false, inlined_size: 0, call_depth: 0 },
            None => {
                self.summaries.insert(id, None);
                let mut summary = self.summarise_code(module, function.expressions(), depth + 1)?;
                summary.pure &=
                    !function.statements().any(|statement| matches!(statement, Statement::Discard));
                check_size(summary.inlined_size, if function.built_in { module.end } else { function.span })?;
                self.summaries.insert(id, Some(summary));
                summary
            }
        };
        if depth + summary.call_depth > limits::CALL_DEPTH {
            refuse!(call, "calls may nest {} deep at most", limits::CALL_DEPTH);
        }
        Ok(summary)
    }

    fn summarise_code<'a>(
        &mut self,
        module: &Module,
        code: impl Iterator<Item = &'a Expr>,
        depth: u32,
    ) -> Result<Summary> {
        let mut total = Summary { pure: true, inlined_size: 1, call_depth: 0 };
        for expr in code {
            // shaderc builds a constant anew wherever it is used.
            total.inlined_size += 1 + if expr.constant { expr.ty.components() / 16 } else { 0 };
            total.pure &= !module.targets(expr).filter_map(Expr::root).any(|id| module[id].role.is_global());
            if let Op::Call(callee) = expr.op {
                let callee = self.summarise(module, callee, expr.span, depth)?;
                total.pure &= callee.pure;
                total.inlined_size += callee.inlined_size;
                total.call_depth = total.call_depth.max(callee.call_depth + 1);
            }
        }
        Ok(total)
    }
}

fn check_size(inlined_size: u64, span: Span) -> Result<()> {
    if inlined_size > limits::INLINED_SIZE {
        refuse!(span, "with its calls inlined, this has over {} operations; use loops", limits::INLINED_SIZE);
    }
    Ok(())
}

struct LiveFinder<'a> {
    module: &'a Module,
    /// Code that matters only once its variable does.
    waiting: FxHashMap<VariableId, Vec<&'a Expr>>,
    reached: Vec<&'a Expr>,
    live: &'a mut Live,
}

impl LiveFinder<'_> {
    fn variable(&mut self, id: VariableId) {
        self.live.variables.insert(id);
        self.reached.extend(self.waiting.remove(&id).into_iter().flatten());
    }

    fn function(&mut self, id: FunctionId) {
        if !self.live.functions.insert(id) {
            return;
        }
        for statement in self.module[id].statements() {
            match self.live.only_sets(self.module, statement).filter(|&variable| !self.live.has(variable)) {
                Some(variable) => self.waiting.entry(variable).or_default().extend(statement.expressions()),
                None => self.reached.extend(statement.expressions()),
            }
        }
    }
}
