//! Runs a stage on what is known of its values.
//!
//! Each piece of a function is visited once for a call: both sides of a branch, and one turn of a loop, in which
//! all that the loop assigns to is unknown. Calls that start from the same knowledge share one visit.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::limits;
use super::super::tree::{Binary, Expr, ExprId, FunctionId, Module, Op, Role, Statement, VariableId};
use super::known::{Known, all_positions, call_fact, compute, positions};
use super::{Counter, Fact, Facts, Folding, Version};

type FactList = Vec<(ExprId, Fact)>;

/// What a call leaves behind.
struct Outcome {
    version: usize,
    size: usize,
    /// The result, then each of [`CallFrame::outputs`]. Those that are missing are unknown.
    values: Vec<Known>,
}

/// The state of the function that is being visited.
#[derive(Default)]
struct CallFrame {
    facts: FactList,
    /// Its parameters, then the globals that it may assign to.
    outputs: Vec<VariableId>,
    /// What holds at every `return` so far, as [`Outcome::values`].
    returned: Option<Vec<Known>>,
    unreachable: bool,
    /// Its operations so far, with calls inlined and loops unrolled. A loop that stays makes it `usize::MAX`.
    size: usize,
}

/// A variable, and which of its numbers are meant if that is known.
struct Place(VariableId, Option<Vec<usize>>);

struct Folder<'a> {
    module: &'a Module,

    values: FxHashMap<VariableId, Known>,
    frame: CallFrame,
    /// By the function, and the values of its arguments and of the globals that it uses.
    outcomes: FxHashMap<(FunctionId, Vec<Known>), Rc<Outcome>>,
    versions: FxHashMap<(FunctionId, FactList), usize>,
    steps: usize,
}

impl Folding {
    pub fn new(module: &Module, entry: FunctionId) -> Self {
        let globals = module.with_role(Role::Global).filter(|(_, global)| global.live);
        let values = globals.map(|(id, global)| (id, Known::zero(&global.ty))).collect();
        let (frame, outcomes, versions) = Default::default();
        let mut folder = Folder { module, values, frame, outcomes, versions, steps: 0 };
        // Constant initialisers hold from the start, and the others run in order.
        let mut initialisers: Vec<_> = module.live_initialisers().collect();
        initialisers.sort_by_key(|(_, initialiser)| !initialiser.constant);
        for (id, initialiser) in initialisers {
            let value = folder.value(initialiser);
            folder.values.insert(id, value);
        }
        let entry = folder.outcome(entry, Vec::new()).version;
        let mut versions: Vec<_> = folder.versions.into_iter().collect();
        versions.sort_by_key(|(_, index)| *index);
        let version = |((function, facts), _)| Version { function, facts: Facts::from_iter(facts) };
        let versions = versions.into_iter().map(version).collect();
        Self { initialisers: Facts::from_iter(folder.frame.facts), versions, entry }
    }
}

impl Folder<'_> {
    /// Counts some work. Once there has been too much, every variable is unknown, and so no function is visited
    /// more than once again.
    fn affords(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps < limits::FOLDING_STEPS
    }

    fn variable(&mut self, id: VariableId) -> Known {
        match &self.module[id] {
            constant if constant.constant => constant.value.as_deref().map_or(Known::NOTHING, Known::exactly),
            _ if self.affords(1) => self.values.get(&id).cloned().unwrap_or_default(),
            _ => Known::NOTHING,
        }
    }

    fn variables<'b>(&mut self, ids: impl IntoIterator<Item = &'b VariableId>) -> Vec<Known> {
        ids.into_iter().map_while(|&id| self.affords(0).then(|| self.variable(id))).collect()
    }

    fn forget(&mut self, ids: &BTreeSet<VariableId>) {
        if self.affords(ids.len()) {
            ids.iter().for_each(|id| drop(self.values.remove(id)));
        }
    }

    fn note(&mut self, expr: &Expr, fact: Fact) {
        self.frame.facts.push((expr, fact));
    }

    fn outcome(&mut self, id: FunctionId, arguments: Vec<Known>) -> Rc<Outcome> {
        let (function, globals) = (&self.module[id], &self.module[id].summary);
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            let declared = &self.module[parameter];
            let value = if declared.role == Role::Out { Known::zero(&declared.ty) } else { argument };
            self.values.insert(parameter, value);
        }
        let key = (id, self.variables(function.parameters.iter().chain(&globals.used)));
        if let Some(outcome) = self.outcomes.get(&key) {
            return outcome.clone();
        }
        let outputs = function.parameters.iter().chain(&globals.assigned).copied().collect();
        let caller = std::mem::replace(&mut self.frame, CallFrame { outputs, ..CallFrame::default() });
        self.statements(function.body.as_deref().unwrap_or_default());
        self.leave(Known::zero(&function.result));
        let frame = std::mem::replace(&mut self.frame, caller);
        let next = self.versions.len();
        let version = *self.versions.entry((id, frame.facts)).or_insert(next);
        let outcome = Outcome { version, size: frame.size, values: frame.returned.unwrap_or_default() };
        self.outcomes.entry(key).or_insert(outcome.into()).clone()
    }

    fn leave(&mut self, result: Known) {
        if std::mem::replace(&mut self.frame.unreachable, true) {
            return;
        }
        let outputs = std::mem::take(&mut self.frame.outputs);
        let mut values = [vec![result], self.variables(&outputs)].concat();
        if let Some(earlier) = &self.frame.returned {
            values = values.iter().zip(earlier).map(|(one, other)| one.or(other)).collect();
        }
        (self.frame.outputs, self.frame.returned) = (outputs, Some(values));
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().filter(|one| self.module.matters(one)).for_each(|one| self.statement(one));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(id, value) => {
                let value = value.as_ref().map_or(Known::zero(&self.module[*id].ty), |it| self.value(it));
                self.values.insert(*id, value);
            }
            Statement::Evaluate(expr) => drop(self.value(expr)),
            Statement::Block(body) => self.statements(body),
            Statement::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                self.branch(&condition, &self.module.assigned_by_statement(statement), |this, taken| {
                    this.statements(if taken { then } else { otherwise });
                    Known::NOTHING
                });
            }
            Statement::Loop { condition, step, body } => {
                self.turn(statement, condition.as_ref(), body, step.as_ref())
            }
            Statement::DoWhile(body, condition) => self.turn(statement, None, body, Some(condition)),
            Statement::Switch(selector, body) => {
                self.value(selector);
                let (assigned, unreachable) =
                    (self.module.assigned_by_statement(statement), self.frame.unreachable);
                for case in body.split(|statement| matches!(statement, Statement::Case(_))) {
                    self.statements(case);
                    self.forget(&assigned);
                    self.frame.unreachable = unreachable;
                }
            }
            Statement::Return(result) => {
                let result = result.as_ref().map_or(Known::NOTHING, |result| self.value(result));
                self.leave(result);
            }
            Statement::Break | Statement::Continue => self.frame.unreachable = true,
            // A discarded pixel may run on.
            Statement::Discard | Statement::Case(_) => {}
        }
    }

    /// Visits the side for `true`, then that for `false`, and keeps what holds after either that can be taken.
    fn branch(
        &mut self,
        condition: &Known,
        assigned: &BTreeSet<VariableId>,
        mut side: impl FnMut(&mut Self, bool) -> Known,
    ) -> Known {
        let (before, unreachable) = (self.variables(assigned), self.frame.unreachable);
        let ends = [true, false].map(|taken| {
            self.values.extend(assigned.iter().copied().zip(before.iter().cloned()));
            self.frame.unreachable = unreachable || condition.truth() == Some(!taken);
            let end = (side(self, taken), self.variables(assigned));
            (!self.frame.unreachable).then_some(end)
        });
        let end = ends.into_iter().flatten().reduce(|one, other| {
            (one.0.or(&other.0), one.1.iter().zip(&other.1).map(|(one, other)| one.or(other)).collect())
        });
        self.frame.unreachable = end.is_none();
        let (value, after) = end.unwrap_or_default();
        self.values.extend(assigned.iter().copied().zip(after));
        value
    }

    fn turn(&mut self, whole: &Statement, first: Option<&Expr>, body: &[Statement], last: Option<&Expr>) {
        let (assigned, unreachable) = (self.module.assigned_by_statement(whole), self.frame.unreachable);
        let counter = Counter::of(whole).map(|counter| (self.variable(counter.variable), counter));
        self.forget(&assigned);
        first.map(|first| self.value(first));
        let size_before = std::mem::take(&mut self.frame.size);
        self.statements(body);
        let body_size = self.frame.size;
        // A `continue` gets here too.
        self.forget(&assigned);
        self.frame.unreachable = unreachable;
        last.map(|last| self.value(last));
        self.forget(&assigned);
        let unrolled = counter.and_then(|(start, counter)| self.settle(&counter, &start, body, body_size));
        self.frame.size = size_before.saturating_add(unrolled.unwrap_or(usize::MAX));
    }

    /// Moves a loop's bound clear of its counter's steps, and gives its size if the hosts unroll it. All that the loop
    /// assigns to must be unknown.
    fn settle(&mut self, counter: &Counter, start: &Known, body: &[Statement], size: usize) -> Option<usize> {
        let code = body.iter().flat_map(Statement::walk).flat_map(Statement::expressions);
        if self.module.assigned_by(code).contains(&counter.variable) {
            return None;
        }
        let mut number = |expr| Some(self.module.is_pure(expr).then(|| self.value(expr))?.numbers()?[0]);
        let numbers =
            [start.numbers()?[0], number(counter.bound)?, counter.amount.map_or(Some(1.0), number)?];
        let count = counter.count(numbers.map(|number| number as f32), size)?;
        if let Some(bound) = count.bound {
            self.note(counter.bound, Fact::Floats(vec![bound.to_bits()]));
            self.note(counter.sum, Fact::Counts);
        }
        count.unrolled_size
    }

    /// Counts an operation towards [`CallFrame::size`].
    fn weigh(&mut self, expr: &Expr, value: &Known) {
        let size = match expr.op {
            _ if value.numbers().is_some() => 0,
            Op::Binary(_) | Op::Assign(Some(_)) | Op::BuiltIn(_) | Op::Select => expr.ty.components(),
            Op::Texture(_) | Op::Step { .. } => 1,
            _ => 0,
        };
        self.frame.size = self.frame.size.saturating_add(size as usize);
    }

    fn value(&mut self, expr: &Expr) -> Known {
        self.affords(1);
        let mut value = match (&expr.op, &expr.operands[..]) {
            (Op::Variable(id), _) => return self.variable(*id),
            (Op::Field(_) | Op::Swizzle(_) | Op::Index, [whole, index @ ..]) => {
                let (whole, index) = (self.value(whole), index.first().map(|index| self.value(index)));
                positions(expr, &index.unwrap_or_default()).map_or(Known::NOTHING, |part| whole.part(&part))
            }
            (Op::Sequence, [first, second]) => (self.value(first), self.value(second)).1,
            (Op::Select | Op::Binary(Binary::And | Binary::Or), [condition, rest @ ..]) => {
                let (condition, assigned) = (self.value(condition), self.module.assigned_by(rest.iter()));
                self.branch(&condition, &assigned, |this, taken| match rest {
                    [then, otherwise] => this.value(if taken { then } else { otherwise }),
                    _ if taken == (expr.op == Op::Binary(Binary::And)) => this.value(&rest[0]),
                    _ => Known::exactly(&[taken.into()]),
                })
            }
            (Op::Assign(_), [target, operand]) => return self.assign(expr, target, operand),
            (Op::Call(id), _) => return self.call(expr, *id),
            (_, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                self.module.targets(expr).filter_map(Expr::root).for_each(|id| drop(self.values.remove(&id)));
                let value = compute(expr, &operands);
                if let (Op::BuiltIn(name), None) = (&expr.op, value.numbers()) {
                    self.frame.facts.extend(call_fact(name, &operands).map(|fact| (expr.id(), fact)));
                }
                value
            }
        };
        // It may be a small part of a constant that is too large to follow.
        if expr.constant && expr.op == Op::Index && value.numbers().is_none() {
            value = self.module.evaluate(expr).map_or(value, |numbers| Known::exactly(&numbers));
        }
        self.weigh(expr, &value);
        // Other arithmetic is exact on every driver, so folding it would only set a function's versions apart.
        if matches!(expr.op, Op::BuiltIn(_) | Op::Binary(Binary::Divide)) {
            self.fold(expr, &value);
        }
        value
    }

    fn fold(&mut self, expr: &Expr, value: &Known) {
        if let Some(numbers) = value.numbers().filter(|_| expr.ty.is_float())
            && expr.operands.iter().all(|operand| operand.constant || self.module.is_pure(operand))
        {
            self.note(expr, Fact::Floats(numbers.iter().map(|&number| (number as f32).to_bits()).collect()));
        }
    }

    fn assign(&mut self, expr: &Expr, target: &Expr, operand: &Expr) -> Known {
        let (place, mut value) = (self.place(target), self.value(operand));
        if let Op::Assign(Some(operator)) = expr.op {
            value = compute(expr, &[self.read(&place), value]);
            if operator == Binary::Divide {
                self.fold(expr, &value);
            }
        }
        self.weigh(expr, &value);
        self.write(&place, &value);
        value
    }

    fn call(&mut self, expr: &Expr, id: FunctionId) -> Known {
        let (mut arguments, mut places) = (Vec::new(), Vec::new());
        for (argument, &parameter) in expr.operands.iter().zip(&self.module[id].parameters) {
            let place = (self.module[parameter].role != Role::In).then(|| self.place(argument));
            arguments.push(if let Some(place) = &place { self.read(place) } else { self.value(argument) });
            places.push(place);
        }
        let outcome = self.outcome(id, arguments);
        self.note(expr, Fact::Calls(outcome.version));
        self.frame.size = self.frame.size.saturating_add(outcome.size);
        let output = |index: usize| outcome.values.get(index).cloned().unwrap_or_default();
        for (&global, index) in self.module[id].summary.assigned.iter().zip(1 + places.len()..) {
            self.values.insert(global, output(index));
        }
        for (place, index) in places.iter().zip(1..) {
            place.as_ref().inspect(|place| self.write(place, &output(index)));
        }
        output(0)
    }

    fn place(&mut self, target: &Expr) -> Place {
        let [whole, index @ ..] = &target.operands[..] else {
            let id = target.root().expect("the parser lets only variables be assigned to");
            return Place(id, all_positions(&target.ty));
        };
        let (Place(id, outer), index) = (self.place(whole), index.first().map(|index| self.value(index)));
        let inner = outer.zip(positions(target, &index.unwrap_or_default()));
        Place(id, inner.map(|(outer, inner)| inner.into_iter().map(|at| outer[at]).collect()))
    }

    fn read(&mut self, Place(id, part): &Place) -> Known {
        part.as_ref().map_or(Known::NOTHING, |part| self.variable(*id).part(part))
    }

    fn write(&mut self, Place(id, part): &Place, value: &Known) {
        let (old, ty) = (self.variable(*id), &self.module[*id].ty);
        self.values.insert(*id, part.as_ref().map_or(Known::NOTHING, |part| old.with_part(ty, part, value)));
    }
}
