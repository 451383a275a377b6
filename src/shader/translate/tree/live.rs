//! What a stage's code may touch, and which of its functions and variables can affect its results.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::{Result, Span, limits, refuse};
use super::{Expr, FunctionId, Module, Op, Role, Statement, VariableId};

/// What calling a function involves, its callees included.
#[derive(Debug, Default)]
pub struct Summary {
    /// The globals that it names, constants and uniforms aside.
    pub used: BTreeSet<VariableId>,
    /// The globals that it may assign to.
    pub assigned: BTreeSet<VariableId>,
    pub discards: bool,
    inlined_size: u64,
    call_depth: u32,
}

impl Module {
    /// Marks all that running `entry` needs for `results`, and refuses calls that no driver could inline.
    pub fn mark_live(&mut self, entry: FunctionId, results: Vec<VariableId>) -> Result<()> {
        let mut summariser = Summariser { module: self, known: FxHashMap::default() };
        let own_size = summariser.function(entry, self.end, 0)?.inlined_size;
        let initialisers = self.initialisers().flat_map(|(_, value)| value.walk());
        let size_before_entry = summariser.code(initialisers, self.end, 0)?.inlined_size;
        limits::INLINED.check(own_size + size_before_entry, self.end)?;
        for (id, summary) in summariser.known {
            self.functions[id.0].summary = summary.unwrap_or_default();
        }

        let (variables, functions) = self.reachable(entry, results);
        variables.into_iter().for_each(|id| self[id].live = true);
        functions.into_iter().for_each(|id| self.functions[id.0].live = true);
        Ok(())
    }

    fn reachable(&self, entry: FunctionId, mut results: Vec<VariableId>) -> Reached {
        results.extend(self.initialisers().filter(|(_, value)| !self.is_pure(value)).map(|(id, _)| id));
        let roots: Vec<_> = results.into_iter().map(Op::Variable).chain([Op::Call(entry)]).collect();
        let mut pending: Vec<&Op> = roots.iter().collect();
        // Code that matters only once its variable does.
        let mut waiting: FxHashMap<_, _> = self.initialisers().map(|(id, value)| (id, vec![value])).collect();
        let (mut variables, mut functions) = Reached::default();
        while let Some(op) = pending.pop() {
            let mut code = Vec::new();
            match *op {
                Op::Variable(id) if variables.insert(id) => code = waiting.remove(&id).unwrap_or_default(),
                Op::Call(id) if functions.insert(id) => {
                    for statement in self[id].statements() {
                        match self.only_sets(statement).filter(|variable| !variables.contains(variable)) {
                            Some(unread) => {
                                waiting.entry(unread).or_default().extend(statement.expressions())
                            }
                            None => code.extend(statement.expressions()),
                        }
                    }
                }
                _ => {}
            }
            pending.extend(code.into_iter().flat_map(Expr::walk).map(|expr| &expr.op));
        }
        (variables, functions)
    }

    fn initialisers(&self) -> impl Iterator<Item = (VariableId, &Expr)> {
        self.variables().filter_map(|(id, global)| Some((id, global.initialiser.as_ref()?)))
    }

    pub fn live_initialisers(&self) -> impl Iterator<Item = (VariableId, &Expr)> {
        self.initialisers().filter(|(id, _)| self[*id].live)
    }

    /// Whether the statement does more than set a variable that nothing needs.
    pub fn matters(&self, statement: &Statement) -> bool {
        self.only_sets(statement).is_none_or(|variable| self[variable].live)
    }

    /// Whether it neither discards nor assigns to anything that its caller can see.
    pub fn is_pure(&self, expr: &Expr) -> bool {
        expr.walk().all(|part| match part.op {
            _ if self.targets(part).next().is_some() => false,
            Op::Call(id) => !self[id].summary.discards && self[id].summary.assigned.is_empty(),
            _ => true,
        })
    }

    fn only_sets(&self, statement: &Statement) -> Option<VariableId> {
        match statement {
            Statement::Declare(id, value) => value.iter().all(|value| self.is_pure(value)).then_some(*id),
            Statement::Evaluate(Expr { op: Op::Assign(_), operands, .. }) => operands[0]
                .root()
                .filter(|&id| self[id].role == Role::Local || self[id].role.is_global())
                .filter(|_| operands.iter().all(|operand| self.is_pure(operand))),
            _ => None,
        }
    }

    pub fn assigned_by_statement(&self, statement: &Statement) -> BTreeSet<VariableId> {
        self.assigned_by(statement.walk().flat_map(Statement::expressions))
    }

    pub fn assigned_by<'a>(&self, code: impl Iterator<Item = &'a Expr>) -> BTreeSet<VariableId> {
        let mut assigned = BTreeSet::new();
        for expr in code.flat_map(Expr::walk) {
            assigned.extend(self.targets(expr).filter_map(Expr::root));
            if let Op::Call(callee) = expr.op {
                assigned.extend(&self[callee].summary.assigned);
            }
        }
        assigned
    }
}

type Reached = (FxHashSet<VariableId>, FxHashSet<FunctionId>);

struct Summariser<'a> {
    module: &'a Module,
    /// `None` while the function's callees are being visited.
    known: FxHashMap<FunctionId, Option<Rc<Summary>>>,
}

impl<'a> Summariser<'a> {
    fn function(&mut self, id: FunctionId, call: Span, depth: u32) -> Result<Rc<Summary>> {
        let (module, function) = (self.module, &self.module[id]);
        let name = &function.name;
        let summary = match self.known.get(&id) {
            Some(Some(summary)) => summary.clone(),
            Some(None) => refuse!(call, "`{name}` ends up calling itself, which GLSL does not allow"),
            None if function.body.is_none() && function.built_in => {
                let types: Vec<_> = function.parameters.iter().map(|&id| module[id].ty.to_string()).collect();
                let out = if types.is_empty() { "" } else { "out " };
                refuse!(module.end, "the shader must define `void {name}({out}{})`", types.join(", "))
            }
            None if function.body.is_none() => refuse!(call, "`{name}` is declared, but never defined"),
            None => {
                limits::CALL_DEPTH.check(depth, call)?;
                self.known.insert(id, None);
                let span = if function.built_in { module.end } else { function.span };
                let mut summary = self.code(function.expressions(), span, depth + 1)?;
                summary.discards |= function.statements().any(|one| matches!(one, Statement::Discard));
                self.known.entry(id).or_default().insert(summary.into()).clone()
            }
        };
        limits::CALL_DEPTH.check(depth + summary.call_depth, call)?;
        Ok(summary)
    }

    fn code(&mut self, code: impl Iterator<Item = &'a Expr>, span: Span, depth: u32) -> Result<Summary> {
        let module = self.module;
        let changes = |id: &VariableId| {
            module[*id].role.is_global() && !module[*id].role.is_in_memory() && !module[*id].constant
        };
        let mut total = Summary { inlined_size: 1, ..Summary::default() };
        for expr in code {
            // shaderc builds a constant anew wherever it is used.
            total.inlined_size += 1 + if expr.constant { expr.ty.components() / 16 } else { 0 };
            total.assigned.extend(module.targets(expr).filter_map(Expr::root).filter(changes));
            match expr.op {
                Op::Variable(id) if changes(&id) => drop(total.used.insert(id)),
                Op::Call(callee) => {
                    let callee = self.function(callee, expr.span, depth)?;
                    total.used.extend(&callee.used);
                    total.assigned.extend(&callee.assigned);
                    total.discards |= callee.discards;
                    total.inlined_size += callee.inlined_size;
                    total.call_depth = total.call_depth.max(callee.call_depth + 1);
                }
                _ => {}
            }
            limits::INLINED.check(total.inlined_size, span)?;
        }
        Ok(total)
    }
}
