//! Which variables a piece of code may touch.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tree::{Expr, FunctionId, Module, Op, Role, Statement, VariableId};

/// The globals that a function and its callees touch, constants and uniforms aside.
#[derive(Default)]
pub struct Globals {
    pub used: BTreeSet<VariableId>,
    pub assigned: BTreeSet<VariableId>,
}

pub struct Effects<'a> {
    module: &'a Module,
    globals: FxHashMap<FunctionId, Rc<Globals>>,
}

impl<'a> Effects<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, globals: FxHashMap::default() }
    }

    pub fn globals(&mut self, function: FunctionId) -> Rc<Globals> {
        if let Some(globals) = self.globals.get(&function) {
            return globals.clone();
        }
        let module = self.module;
        let changes = |id: &VariableId| {
            module[*id].role.is_global() && module[*id].role != Role::Uniform && !module[*id].constant
        };
        let mut globals = Globals::default();
        for expr in module[function].expressions() {
            globals.assigned.extend(module.targets(expr).filter_map(Expr::root).filter(changes));
            match expr.op {
                Op::Variable(id) if changes(&id) => drop(globals.used.insert(id)),
                Op::Call(callee) => {
                    let callee = self.globals(callee);
                    globals.used.extend(&callee.used);
                    globals.assigned.extend(&callee.assigned);
                }
                _ => {}
            }
        }
        self.globals.entry(function).or_insert(globals.into()).clone()
    }

    pub fn assigned_by_statement(&mut self, statement: &'a Statement) -> BTreeSet<VariableId> {
        self.assigned_by(statement.walk().flat_map(Statement::expressions))
    }

    pub fn assigned_by(&mut self, code: impl Iterator<Item = &'a Expr>) -> BTreeSet<VariableId> {
        let mut assigned = BTreeSet::new();
        for expr in code.flat_map(Expr::walk) {
            assigned.extend(self.module.targets(expr).filter_map(Expr::root));
            if let Op::Call(callee) = expr.op {
                assigned.extend(&self.globals(callee).assigned);
            }
        }
        assigned
    }
}
