//! Overload resolution and constructors.

use super::super::builtins::{self, Overload};
use super::super::lexer::Token;
use super::super::problem::{Result, Span, refuse};
use super::super::tree::{Expr, Op, Stage};
use super::super::types::Type;
use super::Parser;
use super::declaration::array_of;
use super::operators::convert;

impl Parser<'_> {
    /// Calls the overload that needs the fewest conversions. The author's win ties with the built-in ones.
    pub(super) fn call(&mut self, name: &Token, arguments: Vec<Expr>) -> Result<Expr> {
        let module = &self.module;
        let declared = self.functions.get(&name.text).into_iter().flatten().map(|&id| Overload {
            op: Op::Call(id),
            result: module[id].result.clone(),
            parameters: module[id].parameters.iter().map(|&parameter| module[parameter].ty.clone()).collect(),
        });
        let declared: Vec<_> = declared.collect();
        let built_in = self.built_in_functions.entry(name.text.clone());
        let built_in = built_in.or_insert_with(|| builtins::overloads(&name.text));
        let conversions = |overload: &Overload| {
            let pairs = || arguments.iter().map(|argument| &argument.ty).zip(&overload.parameters);
            let fits = arguments.len() == overload.parameters.len()
                && pairs().all(|(from, to)| from.converts_to(to));
            fits.then(|| pairs().filter(|(from, to)| from != to).count())
        };
        let fitting =
            declared.iter().chain(&*built_in).filter_map(|overload| Some((conversions(overload)?, overload)));
        let Some((_, chosen)) = fitting.min_by_key(|(count, _)| *count) else {
            let given = list(arguments.iter().map(|argument| &argument.ty));
            match (&declared[..], built_in.is_empty()) {
                ([], true) => refuse!(
                    name.span,
                    "there is no function `{}`{}",
                    name.text,
                    self.similar_name(&name.text)
                ),
                ([only], true) => {
                    refuse!(name.span, "`{}` takes ({}), not ({given})", name.text, list(&only.parameters))
                }
                _ => refuse!(name.span, "no form of `{}` takes ({given})", name.text),
            }
        };
        if self.stage == Stage::Vertex
            && matches!(chosen.op, Op::BuiltIn(name) if builtins::is_derivative(name))
        {
            refuse!(name.span, "only a fragment shader can call `{}`", name.text);
        }
        let arguments =
            arguments.into_iter().zip(&chosen.parameters).map(|(argument, ty)| convert(argument, ty));
        let call =
            Expr::new(chosen.op.clone(), arguments.collect::<Result<_>>()?, chosen.result.clone(), name.span);
        Ok(self.as_clamp(&call).unwrap_or(call))
    }

    /// `max(min(x, 1.0), 0.0)`, in any order, as a `clamp`. The hosts do the same, and so it turns NaN into 0.
    fn as_clamp(&self, call: &Expr) -> Option<Expr> {
        let (inner, first) = self.split_limit(call)?;
        let (x, second) = self.split_limit(inner)?;
        let limits = [0.0, 1.0].map(|limit| Expr::literal(limit, Type::FLOAT, call.span));
        let operands = || [x.clone()].into_iter().chain(limits).collect();
        (first != second && x.ty == call.ty && x.ty.is_float())
            .then(|| Expr::new(Op::BuiltIn("clamp"), operands(), call.ty.clone(), call.span))
    }

    /// The `x` and the limit of `max(x, 0.0)` or `min(x, 1.0)`.
    fn split_limit<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, f64)> {
        let (limit, first, second) = match (&expr.op, &expr.operands[..]) {
            (Op::BuiltIn("max"), [first, second]) => (0.0, first, second),
            (Op::BuiltIn("min"), [first, second]) => (1.0, first, second),
            _ => return None,
        };
        let mut orders = [(first, second), (second, first)].into_iter();
        orders.find(|(_, other)| self.module.is_all(other, limit)).map(|(x, _)| (x, limit))
    }
}

fn list<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

pub fn construct(ty: Type, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    let parts = match &ty {
        Type::Array(element, 0) => {
            return construct(array_of((**element).clone(), arguments.len() as i64, span)?, arguments, span);
        }
        Type::Array(element, length) => vec![(**element).clone(); *length as usize],
        Type::Struct(definition) => definition.fields.iter().map(|(_, field)| field.clone()).collect(),
        Type::Numeric(target) => {
            let sizes: Option<Vec<_>> = arguments.iter().map(|argument| argument.ty.numeric()).collect();
            let fits = match sizes.as_deref() {
                None | Some([]) => false,
                Some([only]) if only.rows == 1 || only.columns > 1 && target.columns > 1 => true,
                Some([first @ .., last]) => {
                    let before: usize = first.iter().map(|given| given.components()).sum();
                    before < target.components() && before + last.components() >= target.components()
                }
            };
            if !fits {
                refuse!(
                    span,
                    "a `{ty}` cannot be made from ({})",
                    list(arguments.iter().map(|given| &given.ty))
                );
            }
            return Ok(Expr::new(Op::Construct, arguments, ty, span));
        }
        Type::Void | Type::Sampler(_) => refuse!(span, "a `{ty}` cannot be constructed"),
    };
    if parts.len() != arguments.len() {
        refuse!(span, "a `{ty}` is made from {} values, not {}", parts.len(), arguments.len());
    }
    let arguments = arguments.into_iter().zip(&parts).map(|(argument, part)| convert(argument, part));
    Ok(Expr::new(Op::Construct, arguments.collect::<Result<_>>()?, ty, span))
}
