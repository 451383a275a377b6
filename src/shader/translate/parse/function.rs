//! Prototypes and definitions.

use super::super::lexer::Token;
use super::super::limits;
use super::super::problem::{Result, refuse};
use super::super::tree::{Function, FunctionId, Role, VariableId};
use super::super::types::Type;
use super::{Parser, Symbol};

impl Parser<'_> {
    pub(super) fn function(&mut self, result: Type) -> Result<()> {
        let (name, top_level) = (self.name()?, self.at_top_level());
        if let Type::Array(_, 0) = result {
            refuse!(name.span, "the array that `{}` returns needs a size", name.text);
        }
        self.scoped(|parser| {
            let parameters = parser.parameters()?;
            let id = parser.declare_function(name, &result, &parameters)?;
            if !top_level || !parser.peek().is("{") {
                return parser.expect(";");
            }
            if parser.module[id].body.is_some() {
                let problem =
                    name.span.problem(format!("`{}` is already defined with these parameters", name.text));
                return Err(problem.with(parser.module[id].span, "first defined here"));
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
            if parameters.len() == limits::PARAMETERS {
                refuse!(span, "a function may have {} parameters at most", limits::PARAMETERS);
            }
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
            name.map(|name| self.bind(name, Symbol::Variable(id))).transpose()?;
            parameters.push(id);
        }
        Ok(parameters)
    }

    /// Finds the earlier declaration of this overload, or makes a new one.
    fn declare_function(
        &mut self,
        name: &Token,
        result: &Type,
        parameters: &[VariableId],
    ) -> Result<FunctionId> {
        let module = &self.module;
        let types = |list: &[VariableId]| list.iter().map(|&id| &module[id].ty).collect::<Vec<_>>();
        let overloads = self.functions.entry(name.text.clone()).or_default();
        // The author's function takes the place of one that the preamble defines.
        overloads.retain(|&id| {
            !(module[id].built_in
                && module[id].body.is_some()
                && types(&module[id].parameters) == types(parameters))
        });
        if let Some(&id) = overloads.iter().find(|&&id| types(&module[id].parameters) == types(parameters)) {
            if module[id].result != *result {
                refuse!(name.span, "`{}` was declared to return `{}`", name.text, module[id].result);
            }
            let reads_only = |id: &VariableId| module[*id].role == Role::In;
            if !module[id].parameters.iter().map(reads_only).eq(parameters.iter().map(reads_only)) {
                let problem =
                    name.span.problem(format!("`{}` was declared with other `out` parameters", name.text));
                return Err(problem.with(module[id].span, "declared here"));
            }
            return Ok(id);
        }
        if overloads.len() == limits::PARAMETERS {
            refuse!(name.span, "a function may have {} overloads at most", limits::PARAMETERS);
        }
        let id = FunctionId(module.functions.len());
        overloads.push(id);
        self.module.functions.push(Function {
            name: name.text.clone(),
            result: result.clone(),
            parameters: parameters.to_vec(),
            body: None,
            span: name.span,
            built_in: self.in_preamble,
        });
        Ok(id)
    }
}
