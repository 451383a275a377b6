//! Finds shaders that take a derivative after a `discard`.
//!
//! Direct3D runs a discarded pixel on, for its neighbours' derivatives and mipmap levels. Vulkan stops it. So such a
//! shader only marks the pixel, and discards it at the end. A marked pixel may then enter a loop that it never
//! would have, or stay in one that only the `discard` left, so each loop that might not end limits its turns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtins::is_derivative;
use super::live::Live;
use super::tree::{Binary, Expr, FunctionId, Level, Module, Op, Role, Statement, TextureOp, VariableId};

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
        Self {
            discards: self.discards || next.discards,
            derives: self.derives || next.derives,
            derives_after_discard: self.derives_after_discard
                || next.derives_after_discard
                || self.discards && next.derives,
        }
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
    pub fn find(module: &Module, live: &Live, entry: FunctionId) -> Option<Self> {
        let (functions, start_alike) = Default::default();
        let mut search = DiscardFinder { module, live, functions, start_alike, found: Self::default() };
        let initialisers =
            module.variables().filter(|(id, _)| live.has(*id)).flat_map(|(_, it)| &it.initialiser);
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
    live: &'a Live,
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
        let (module, live) = (self.module, self.live);
        let statements = statements.filter(|statement| !live.is_dead(module, statement));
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
            Op::Texture(TextureOp::Sample { level, .. }) => {
                derives(matches!(level, Level::Implicit | Level::Biased))
            }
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
                    || variable.role == Role::Uniform && !variable.built_in
                    || variable.writes == 0 && self.start_alike.contains(&id)
            }
            Op::Call(_) => false,
            _ => true,
        })
    }

    /// Whether a counter steps towards a bound, and neither depends on the pixel.
    fn is_counted(&self, a_loop: &Statement) -> Option<bool> {
        let Statement::Loop { condition: Some(condition), step: Some(step), .. } = a_loop else {
            return None;
        };
        let (Op::Binary(comparison), [counter, bound]) = (&condition.op, &condition.operands[..]) else {
            return None;
        };
        let (Op::Variable(id), stepped) = (&counter.op, step.operands.first()?) else { return None };
        let stride = match step.op {
            Op::Step { up, .. } => f64::from(up) - f64::from(!up),
            Op::Assign(Some(Binary::Add)) => self.module.evaluate(&step.operands[1])?[0],
            Op::Assign(Some(Binary::Subtract)) => -self.module.evaluate(&step.operands[1])?[0],
            _ => return None,
        };
        let approaches = match comparison {
            Binary::Less | Binary::AtMost => stride > 0.0,
            Binary::Greater | Binary::AtLeast => stride < 0.0,
            _ => false,
        };
        let only_counts = stepped.op == counter.op && self.module[*id].writes == 1;
        Some(approaches && only_counts && self.start_alike.contains(id) && self.is_alike(bound))
    }
}
