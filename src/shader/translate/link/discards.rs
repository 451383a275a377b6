//! Finds shaders that take a derivative after a `discard`.
//!
//! Direct3D runs a discarded pixel on, for its neighbours' derivatives and mipmap levels. Vulkan stops it. So such a
//! shader only marks the pixel, and discards it at the end. A marked pixel may then enter a loop that it never
//! would have, or stay in one that only the `discard` left, so each loop that might not end limits its turns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::fold::Counter;
use super::super::tree::{Expr, FunctionId, Module, Op, Statement, VariableId, is_derivative};

/// How many turns a marked pixel gets of a loop that may discard. It may be what the loop was waiting for.
const FEW_TURNS: u32 = 32;
/// The same for any other loop.
const MANY_TURNS: u32 = 4096;

/// What running some code may do.
#[derive(Clone, Copy, Default)]
struct Events {
    discards: bool,
    derives: bool,
    derives_after_discard: bool,
}

impl Events {
    fn then(self, next: Self) -> Self {
        let now = self.discards && next.derives;
        let derives_after_discard = self.derives_after_discard || next.derives_after_discard || now;
        let (discards, derives) = (self.discards || next.discards, self.derives || next.derives);
        Self { discards, derives, derives_after_discard }
    }
}

/// How a stage puts off its discards.
#[derive(Default)]
pub struct LateDiscards {
    discarding: FxHashSet<*const Statement>,
    turns: FxHashMap<*const Statement, u32>,
}

impl LateDiscards {
    /// `None` if the stage can discard at once.
    pub fn find(module: &Module, entry: FunctionId) -> Option<Self> {
        let (functions, start_alike) = Default::default();
        let mut search = DiscardFinder { module, functions, start_alike, found: Self::default() };
        let initialisers = module.live_initialisers().map(|(_, value)| value);
        let events = search.expressions(initialisers).then(search.function(entry));
        events.derives_after_discard.then_some(search.found)
    }

    pub fn may_discard(&self, statement: &Statement) -> bool {
        self.discarding.contains(&std::ptr::from_ref(statement))
    }

    /// How many turns of all loops together a marked pixel may have taken, and still take one of this loop.
    pub fn turns(&self, a_loop: &Statement) -> Option<u32> {
        self.turns.get(&std::ptr::from_ref(a_loop)).copied()
    }
}

struct DiscardFinder<'a> {
    module: &'a Module,

    functions: FxHashMap<FunctionId, Events>,
    /// The locals whose first value is the same at every pixel.
    start_alike: FxHashSet<VariableId>,
    found: LateDiscards,
}

impl<'a> DiscardFinder<'a> {
    fn function(&mut self, id: FunctionId) -> Events {
        if let Some(&events) = self.functions.get(&id) {
            return events;
        }
        let events = self.statements(self.module[id].body.iter().flatten());
        *self.functions.entry(id).or_insert(events)
    }

    fn statements(&mut self, statements: impl Iterator<Item = &'a Statement>) -> Events {
        let statements = statements.filter(|statement| self.module.matters(statement));
        statements.fold(Events::default(), |events, statement| events.then(self.statement(statement)))
    }

    fn statement(&mut self, statement: &'a Statement) -> Events {
        let mut events =
            self.expressions(statement.expressions()).then(self.statements(statement.children()));
        match statement {
            Statement::Discard => events.discards = true,
            Statement::Declare(id, value) if value.iter().all(|value| self.is_alike(value)) => {
                self.start_alike.insert(*id);
            }
            Statement::Loop { .. } | Statement::DoWhile(..) => {
                events = events.then(events);
                if self.is_counted(statement) != Some(true) || events.discards && !events.derives {
                    self.found.turns.insert(statement, if events.discards { FEW_TURNS } else { MANY_TURNS });
                }
            }
            _ => {}
        }
        if events.discards {
            self.found.discarding.insert(statement);
        }
        events
    }

    fn expressions(&mut self, code: impl Iterator<Item = &'a Expr>) -> Events {
        code.fold(Events::default(), |events, expr| events.then(self.expression(expr)))
    }

    fn expression(&mut self, expr: &'a Expr) -> Events {
        let derives = |derives| Events { derives, ..Events::default() };
        self.expressions(expr.operands.iter()).then(match expr.op {
            Op::Call(id) => self.function(id),
            Op::BuiltIn(name) => derives(is_derivative(name)),
            Op::Texture(op) => derives(op.chooses_level()),
            _ => Events::default(),
        })
    }

    /// Whether it is the same at every pixel.
    fn is_alike(&self, expr: &Expr) -> bool {
        expr.walk().all(|part| match part.op {
            Op::Variable(id) => {
                let variable = &self.module[id];
                // `gl_FragCoord` is among the preamble's uniforms.
                variable.constant
                    || variable.role.is_in_memory() && !variable.built_in
                    || variable.writes == 0 && self.start_alike.contains(&id)
            }
            Op::Call(_) => false,
            _ => true,
        })
    }

    /// Whether a counter steps towards a bound, and neither depends on the pixel.
    fn is_counted(&self, a_loop: &Statement) -> Option<bool> {
        let counter = Counter::of(a_loop)?;
        let amount = counter.amount.map_or(Some(1.0), |amount| Some(self.module.evaluate(amount)?[0]))?;
        let only_counts = self.module[counter.variable].writes == 1;
        let is_alike = self.start_alike.contains(&counter.variable) && self.is_alike(counter.bound);
        Some(counter.approaches(amount as f32) && only_counts && is_alike)
    }
}
