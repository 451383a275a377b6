//! The grammar of expressions.

use super::super::preprocess::{Kind, Token, integer_value};
use super::super::tree::{Binary, Expr, Op, Type, Variable, VariableId};
use super::super::{Result, Span, limits, refuse};
use super::{Meaning, Parser, operators};
use crate::shader::Scalar;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let mut left = self.assignment()?;
        while self.peek().is(",") {
            let (span, right) = (self.advance().span, self.assignment()?);
            let ty = right.ty.clone();
            left = self.checked(Expr::new(Op::Sequence, vec![left, right], ty, span))?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let target = self.conditional()?;
        // Comparisons end in `=` too, but `conditional` has taken those.
        let Some(operator) = self.peek().text.strip_suffix('=').map(Binary::from_symbol) else {
            return Ok(target);
        };
        let (span, value) = (self.advance().span, self.nested(Self::assignment)?);
        self.checked(operators::assign(operator, target, value, span)?)
    }

    pub(super) fn conditional(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if !self.peek().is("?") {
            return Ok(condition);
        }
        let (span, then) = (self.advance().span, self.nested(Self::expression)?);
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?;
        self.checked(operators::select(condition, then, otherwise, span)?)
    }

    fn binary(&mut self, looser: u8) -> Result<Expr> {
        let mut left = self.nested(Self::unary)?;
        while let Some(operator) = Binary::from_symbol(&self.peek().text)
            && operator.precedence() > looser
        {
            let (span, right) = (self.advance().span, self.binary(operator.precedence())?);
            left = self.checked(operators::binary(operator, left, right, span)?)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        if !matches!(&*self.peek().text, "+" | "-" | "!" | "~" | "++" | "--") {
            return self.postfix();
        }
        let (operator, operand) = (self.advance(), self.nested(Self::unary)?);
        let expr = operators::unary(operator, operand, true)?;
        if operator.is("+") { Ok(expr) } else { self.checked(expr) }
    }

    fn postfix(&mut self) -> Result<Expr> {
        let mut expr = self.primary()?;
        while matches!(&*self.peek().text, "[" | "." | "++" | "--") {
            let operator = self.advance();
            let applied = match &*operator.text {
                "[" => self.index(expr, operator.span)?,
                "." => self.member(expr)?,
                _ => operators::unary(operator, expr, false)?,
            };
            expr = self.checked(applied)?;
        }
        Ok(expr)
    }

    fn index(&mut self, base: Expr, span: Span) -> Result<Expr> {
        let index = self.expression()?;
        self.expect("]")?;
        let Some((element, length)) = base.ty.element() else {
            refuse!(span, "a `{}` cannot be indexed", base.ty)
        };
        if !index.ty.is_whole_number() {
            refuse!(index.span, "an index must be an `int`, not `{}`; convert it with `int(...)`", index.ty);
        }
        if let Some(known) = self.module.integer(&index) {
            let end = if base.ty.is_runtime_array() { i64::MAX } else { length.into() };
            if !(0..end).contains(&known) {
                refuse!(index.span, "index {known} is outside this `{}`", base.ty);
            }
            // Asking for one channel's size must not count as reading the other three.
            if self.module.is_built_in(&base, "iChannelResolution")
                && let Some(channels) = base.root().and_then(|id| self.module[id].initialiser.as_ref())
            {
                return Ok(Expr { span, ..channels.operands[known as usize].clone() });
            }
        }
        Ok(Expr::new(Op::Index, vec![base, index], element, span))
    }

    fn member(&mut self, base: Expr) -> Result<Expr> {
        let name = self.name()?;
        if let (true, Some((_, length))) = (name.is("length") && self.peek().is("("), base.ty.element()) {
            self.advance();
            self.expect(")")?;
            if base.ty.is_runtime_array() {
                return Ok(Expr::new(Op::Length, vec![base], Type::INT, name.span));
            }
            return Ok(Expr::literal(length.into(), Type::INT, name.span));
        }
        let found = match &base.ty {
            Type::Struct(definition) => {
                let field = definition.fields.iter().position(|(field, _)| *field == name.text);
                field.map(|field| (Op::Field(field), definition.fields[field].1.clone()))
            }
            other => other.as_vector().filter(|_| name.text.len() <= 4).and_then(|vector| {
                let pick =
                    |letters: &str, letter| letters[..vector.rows.into()].find(letter).map(|at| at as u8);
                let picks = |letters| name.text.chars().map(|letter| pick(letters, letter)).collect();
                let picks: Vec<u8> = ["xyzw", "rgba", "stpq"].into_iter().find_map(picks)?;
                let ty = Type::vector(vector.scalar, picks.len() as u8);
                Some((Op::Swizzle(picks), ty))
            }),
        };
        let Some((op, ty)) = found else { refuse!(name.span, "a `{}` has no `.{}`", base.ty, name.text) };
        Ok(Expr::new(op, vec![base], ty, name.span))
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.peek();
        if self.type_named(&token.text).is_some() {
            let ty = self.type_specifier()?;
            let arguments = self.arguments()?;
            return self.checked(operators::construct(ty, arguments, token.span)?);
        }
        let is_name = self.at_name();
        self.advance();
        match &*token.text {
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                Ok(inner)
            }
            "true" | "false" => Ok(Expr::literal(token.is("true").into(), Type::BOOL, token.span)),
            _ if token.kind == Kind::Number => number(token),
            _ if !is_name => refuse!(token.span, "expected a value, but found {}", token.quoted()),
            _ if self.peek().is("(") => {
                let arguments = self.arguments()?;
                self.call(token, arguments).and_then(|call| self.checked(call))
            }
            name => match self.lookup(name) {
                Some(&Meaning::Variable(id)) => self.named_variable(id, token.span),
                Some(&Meaning::Block(block)) => self.block_member(block),
                _ => refuse!(token.span, "`{name}` is not declared{}", self.similar_name(name)),
            },
        }
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.accept("void");
        }
        let mut has_more = !self.peek().is(")");
        while has_more {
            arguments.push(self.assignment()?);
            has_more = self.accept(",");
        }
        self.expect(")")?;
        Ok(arguments)
    }

    /// The end of a message, offering a declared name that differs from `name` by a slip of the hand.
    pub(super) fn similar_name(&self, name: &str) -> String {
        let declared = self.scopes.iter().flat_map(|scope| scope.keys()).chain(self.functions.keys());
        let plausible = declared.filter(|other| other.len().abs_diff(name.len()) <= 2 && other.len() <= 64);
        let nearest = plausible.map(|other| (strsim::osa_distance(name, other), other)).min();
        let near = nearest.filter(|(distance, _)| (1..=(name.len() / 4).min(2)).contains(distance));
        near.map(|(_, other)| format!("; did you mean `{other}`?")).unwrap_or_default()
    }

    pub(super) fn variable_expr(&self, id: VariableId, span: Span) -> Expr {
        let Variable { ty, constant, .. } = &self.module[id];
        Expr { constant: *constant, ..Expr::new(Op::Variable(id), Vec::new(), ty.clone(), span) }
    }

    /// Checks a new node's depth, and that it may assign to what it does.
    pub(super) fn checked(&mut self, expr: Expr) -> Result<Expr> {
        limits::EXPRESSION_DEPTH.check(expr.depth, expr.span)?;
        let targets: Vec<_> = self.module.targets(&expr).map(|target| (target.root(), target.span)).collect();
        for (root, span) in targets {
            let Some(id) = root else { refuse!(span, "only a variable can be assigned to") };
            let variable = &mut self.module[id];
            if variable.read_only {
                refuse!(span, "`{}` is read-only; copy it into a variable first", variable.name);
            }
            variable.writes += 1;
        }
        Ok(expr)
    }
}

fn number(token: &Token) -> Result<Expr> {
    let digits = token.text.strip_suffix(['u', 'U']);
    let text = token.text.strip_suffix(['f', 'F']).unwrap_or(&token.text);
    let whole = token.text.bytes().all(|byte| byte.is_ascii_digit());
    let (value, ty) = match (integer_value(digits.unwrap_or(&token.text)), text.parse::<f32>()) {
        (Some(bits), _) if digits.is_some() => (bits.into(), Type::vector(Scalar::Uint, 1)),
        (Some(bits), _) => (bits.cast_signed().into(), Type::INT),
        (None, Ok(value)) if !whole => (value.into(), Type::FLOAT),
        _ => refuse!(token.span, "`{}` is not a number that fits an `int`, `uint` or `float`", token.text),
    };
    Ok(Expr::literal(value, ty, token.span))
}
