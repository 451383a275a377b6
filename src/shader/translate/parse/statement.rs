//! Statements.

use rustc_hash::FxHashSet;

use super::super::preprocess::Kind;
use super::super::tree::{Expr, Op, Role, Stage, Statement, Type, VariableId};
use super::super::{Result, refuse};
use super::Parser;
use super::operators::convert;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        self.braced(Self::statement)
    }

    fn braced(
        &mut self,
        mut item: impl FnMut(&mut Self, &mut Vec<Statement>) -> Result<()>,
    ) -> Result<Vec<Statement>> {
        let open = self.peek().span;
        self.expect("{")?;
        self.scoped(|parser| {
            let mut statements = Vec::new();
            while !parser.accept("}") {
                if parser.peek().kind == Kind::End {
                    refuse!(open, "this `{{` is never closed");
                }
                parser.nested(|parser| item(parser, &mut statements))?;
            }
            Ok(statements)
        })
    }

    /// The body of a branch or loop, with or without braces.
    fn body(&mut self) -> Result<Vec<Statement>> {
        if self.peek().is("{") {
            return self.block();
        }
        let mut statements = Vec::new();
        self.scoped(|parser| parser.nested(|parser| parser.statement(&mut statements)))?;
        Ok(statements)
    }

    fn loop_body(&mut self) -> Result<Vec<Statement>> {
        self.loops += 1;
        let body = self.body();
        self.loops -= 1;
        body
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        let statement = match &*self.peek().text {
            "{" => Statement::Block(self.block()?),
            "if" => self.branch()?,
            "for" | "while" => self.scoped(Self::tested_loop)?,
            "do" => {
                self.advance();
                let body = self.loop_body()?;
                self.expect("while")?;
                let condition = self.bracketed_condition()?;
                self.expect(";")?;
                Statement::DoWhile(body, condition)
            }
            "switch" if self.at_later_keyword("switch") => self.switch()?,
            "return" | "break" | "continue" | "discard" => self.jump()?,
            _ => return self.simple_statement(statements),
        };
        statements.push(statement);
        Ok(())
    }

    fn simple_statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        if self.at_declaration() {
            return self.declaration(statements);
        }
        if !self.peek().is(";") {
            statements.push(Statement::Evaluate(self.expression()?));
        }
        self.expect(";")
    }

    fn bracketed_condition(&mut self) -> Result<Expr> {
        self.expect("(")?;
        let condition = convert(self.expression()?, &Type::BOOL)?;
        self.expect(")")?;
        Ok(condition)
    }

    fn branch(&mut self) -> Result<Statement> {
        self.advance();
        let (condition, then) = (self.bracketed_condition()?, self.body()?);
        Ok(Statement::If(condition, then, if self.accept("else") { self.body()? } else { Vec::new() }))
    }

    /// A `for` or `while`, as a block that declares its variables and then loops.
    fn tested_loop(&mut self) -> Result<Statement> {
        let counted = self.advance().is("for");
        let (mut statements, mut condition, mut step) = (Vec::new(), None, None);
        self.expect("(")?;
        if counted {
            self.simple_statement(&mut statements)?;
        }
        if !(counted && self.peek().is(";")) {
            condition = Some(convert(self.loop_condition(&mut statements)?, &Type::BOOL)?);
        }
        if counted {
            self.expect(";")?;
            step = (!self.peek().is(")")).then(|| self.expression()).transpose()?;
        }
        self.expect(")")?;
        statements.push(Statement::Loop { condition, step, body: self.loop_body()? });
        Ok(Statement::Block(statements))
    }

    fn loop_condition(&mut self, statements: &mut Vec<Statement>) -> Result<Expr> {
        if !self.at_declaration() {
            return self.expression();
        }
        let (qualifiers, ty, name) = (self.qualifiers()?, self.type_specifier()?, self.name()?);
        let Some(Statement::Declare(id, Some(value))) = self.variable(name, ty, Role::Local, &qualifiers)?
        else {
            refuse!(name.span, "a variable declared as a condition needs a value");
        };
        statements.push(Statement::Declare(id, None));
        Ok(self.initialisation(id, value))
    }

    fn switch(&mut self) -> Result<Statement> {
        self.advance();
        self.expect("(")?;
        let selector = self.expression()?;
        if !selector.ty.is_whole_number() {
            refuse!(selector.span, "`switch` takes an `int` or `uint`, not `{}`", selector.ty);
        }
        self.expect(")")?;
        let mut seen = FxHashSet::default();
        self.switches += 1;
        let body = self.braced(|parser, statements| {
            let span = parser.peek().span;
            let label = if parser.accept("case") {
                Some(convert(parser.conditional()?, &selector.ty)?)
            } else if parser.accept("default") {
                None
            } else if seen.is_empty() {
                refuse!(span, "a `switch` starts with `case` or `default`");
            } else {
                return parser.statement(statements);
            };
            let value = label.map(|label| parser.module.integer(&label).ok_or(label.span)).transpose();
            let value = value.map_err(|span| span.problem("a `case` must be a constant"))?;
            if !seen.insert(value) {
                refuse!(span, "this `switch` already has this case");
            }
            let label = value.map(|value| Expr::literal(value as f64, selector.ty.clone(), span));
            statements.push(Statement::Case(label));
            parser.expect(":")
        })?;
        self.switches -= 1;
        // A jump to a later case passes over declarations, whose variables must still start at zero.
        let (mut hoisted, mut cases) = (Vec::new(), Vec::new());
        for statement in body {
            match statement {
                Statement::Declare(id, value) if !self.module[id].constant => {
                    hoisted.push(Statement::Declare(id, None));
                    cases.extend(value.map(|value| Statement::Evaluate(self.initialisation(id, value))));
                }
                other => cases.push(other),
            }
        }
        hoisted.push(Statement::Switch(selector, cases));
        Ok(Statement::Block(hoisted))
    }

    /// An initialiser as an assignment, for a variable whose declaration has moved.
    fn initialisation(&mut self, id: VariableId, value: Expr) -> Expr {
        self.module[id].constant = false;
        self.module[id].writes += 1;
        let (ty, span) = (value.ty.clone(), value.span);
        Expr::new(Op::Assign(None), vec![self.variable_expr(id, span), value], ty, span)
    }

    fn jump(&mut self) -> Result<Statement> {
        let keyword = self.advance();
        let statement = match &*keyword.text {
            "return" if self.peek().is(";") => Statement::Return(None),
            "return" => Statement::Return(Some(convert(self.expression()?, &self.result)?)),
            "break" if self.loops + self.switches > 0 => Statement::Break,
            "continue" if self.loops > 0 => Statement::Continue,
            "discard" if self.stage == Stage::Fragment => Statement::Discard,
            "discard" => refuse!(keyword.span, "only a fragment shader can `discard`"),
            other => refuse!(keyword.span, "`{other}` is outside any loop"),
        };
        self.expect(";")?;
        Ok(statement)
    }
}
