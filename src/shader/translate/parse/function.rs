//! Prototypes, definitions, and which overload a call means.

use super::super::preprocess::Token;
use super::super::tree::{
    Expr, Function, FunctionId, Op, Overload, Role, Stage, Type, VariableId, is_derivative, overloads,
};
use super::super::{Result, limits, refuse};
use super::operators::{convert_all, type_list};
use super::{Meaning, Parser};

impl Parser<'_> {
    pub(super) fn function(&mut self, result: Type) -> Result<()> {
        let (name, top_level) = (self.name()?, self.at_top_level());
        if let Type::Array(_, 0) = result {
            refuse!(name.span, "the array that `{}` returns needs a size", name.text);
        }
        self.scoped(|parser| {
            let parameters = parser.parameters()?;
            let id = parser.declare(name, &result, &parameters)?;
            if !top_level || !parser.peek().is("{") {
                return parser.expect(";");
            }
            if parser.module[id].body.is_some() {
                let message = format!("`{}` is already defined with these parameters", name.text);
                return Err(name.span.problem(message).with(parser.module[id].span, "first defined here"));
            }
            parser.make_room_for(&result, name.span)?;
            parser.result = result;
            let body = parser.block()?;
            let function = &mut parser.module.functions[id.0];
            (function.body, function.parameters) = (Some(body), parameters);
            (function.span, function.built_in) = (name.span, parser.in_preamble);
            Ok(())
        })
    }

    fn parameters(&mut self) -> Result<Vec<VariableId>> {
        let mut parameters = Vec::new();
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.accept("void");
        }
        while !self.accept(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            let (span, qualifiers) = (self.peek().span, self.qualifiers()?);
            limits::PARAMETERS.check(parameters.len() + 1, span)?;
            let role = match qualifiers.storage.map(|word| &*word.text) {
                None | Some("in") => Role::In,
                Some("out") => Role::Out,
                Some("inout") => Role::InOut,
                Some(other) => refuse!(span, "a parameter cannot be `{other}`"),
            };
            let base = self.type_specifier()?;
            let name = self.at_name().then(|| self.advance());
            let ty = self.array_suffix(base)?;
            let (text, span) = name.map_or(("parameter".into(), span), |name| (name.text.clone(), name.span));
            let id = self.add_variable(text, span, ty, role)?;
            self.module[id].read_only = qualifiers.constant;
            name.map(|name| self.bind(name, Meaning::Variable(id))).transpose()?;
            parameters.push(id);
        }
        Ok(parameters)
    }

    /// Finds the earlier declaration of this overload, or makes a new one.
    fn declare(&mut self, name: &Token, result: &Type, parameters: &[VariableId]) -> Result<FunctionId> {
        let module = &self.module;
        let types = |list: &[VariableId]| list.iter().map(|&id| &module[id].ty).collect::<Vec<_>>();
        let is_same = |id: FunctionId| types(&module[id].parameters) == types(parameters);
        let overloads = self.functions.entry(name.text.clone()).or_default();
        // The author's function takes the place of one that the preamble defines.
        overloads.retain(|&id| !(module[id].built_in && module[id].body.is_some() && is_same(id)));
        if let Some(&id) = overloads.iter().find(|&&id| is_same(id)) {
            if module[id].result != *result {
                refuse!(name.span, "`{}` was declared to return `{}`", name.text, module[id].result);
            }
            let reads_only = |id: &VariableId| module[*id].role == Role::In;
            if !module[id].parameters.iter().map(reads_only).eq(parameters.iter().map(reads_only)) {
                let message = format!("`{}` was declared with other `out` parameters", name.text);
                return Err(name.span.problem(message).with(module[id].span, "declared here"));
            }
            return Ok(id);
        }
        let id = FunctionId(module.functions.len());
        overloads.push(id);
        limits::OVERLOADS.check(overloads.len(), name.span)?;
        let (result, parameters, built_in) = (result.clone(), parameters.to_vec(), self.in_preamble);
        let (name, span) = (name.text.clone(), name.span);
        let function = Function { name, result, parameters, span, built_in, ..Function::default() };
        self.module.functions.push(function);
        Ok(id)
    }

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
        let built_in = built_in.or_insert_with(|| overloads(&name.text));
        let conversions = |overload: &Overload| {
            let pairs = || arguments.iter().map(|argument| &argument.ty).zip(&overload.parameters);
            let fits = arguments.len() == overload.parameters.len()
                && pairs().all(|(from, to)| from.converts_to(to));
            fits.then(|| pairs().filter(|(from, to)| from != to).count())
        };
        let fitting =
            declared.iter().chain(&*built_in).filter_map(|overload| Some((conversions(overload)?, overload)));
        let Some((_, chosen)) = fitting.min_by_key(|(count, _)| *count) else {
            let given = type_list(arguments.iter().map(|argument| &argument.ty));
            let Token { text, span, .. } = name;
            match (&declared[..], built_in.is_empty()) {
                ([], true) => refuse!(span, "there is no function `{text}`{}", self.similar_name(text)),
                ([only], true) => {
                    refuse!(span, "`{text}` takes ({}), not ({given})", type_list(&only.parameters))
                }
                _ => refuse!(span, "no form of `{text}` takes ({given})"),
            }
        };
        if self.stage == Stage::Vertex && matches!(chosen.op, Op::BuiltIn(name) if is_derivative(name)) {
            refuse!(name.span, "only a fragment shader can call `{}`", name.text);
        }
        let arguments = convert_all(arguments, &chosen.parameters)?;
        let call = Expr::new(chosen.op.clone(), arguments, chosen.result.clone(), name.span);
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
        let limit = match expr.op {
            Op::BuiltIn("max") => 0.0,
            Op::BuiltIn("min") => 1.0,
            _ => return None,
        };
        let limiting = expr.operands.iter().rposition(|operand| self.module.is_all(operand, limit))?;
        Some((&expr.operands[1 - limiting], limit))
    }
}
