//! One stage's declarations and statements.

use super::super::Translation;
use super::super::fold::Facts;
use super::super::link::Unit;
use super::super::problem::Span;
use super::super::tree::{Expr, Role, Stage, Statement, VariableId};
use super::super::types::Type;
use super::discard::LATE_DISCARDS;
use super::{Text, comma_separated, put};
use crate::shader::Dialect;

/// Much of a name is enough to recognise it by, and shaderc limits the whole.
const NAME_LENGTH: usize = 200;

/// Names one stage's things in the generated text.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub unit: &'a Unit,
    pub pass: usize,
}

impl Names<'_> {
    fn mangle(self, kind: char, number: usize, name: &str) -> String {
        let stage = if self.unit.stage == Stage::Vertex { 'v' } else { 'f' };
        format!("{stage}{}{kind}{number}_{}", self.pass, &name[..name.len().min(NAME_LENGTH)])
    }

    pub fn variable(self, id: VariableId) -> String {
        self.mangle('v', id.0, &self.unit.module[id].name)
    }

    /// One of the versions of functions that folding made.
    pub fn version(self, version: usize) -> String {
        self.mangle('f', version, &self.unit.module[self.unit.folding.versions[version].function].name)
    }

    pub fn field(self, number: usize) -> String {
        format!("member{number}")
    }

    /// The function that initialises the globals and calls the entry point.
    pub fn run(self) -> String {
        self.mangle('r', 0, "run")
    }

    pub fn ty(self, ty: &Type) -> String {
        match ty.innermost() {
            Type::Struct(definition) => ty.spelt_with(self.mangle('s', definition.number, &definition.name)),
            Type::Sampler(_) => ty.spelt_with("Texture"),
            _ => ty.to_string(),
        }
    }
}

/// Gives the names in one of shaderc's messages the author's spelling.
pub fn demangle(message: &str) -> String {
    let original = |word: &'_ str| {
        let (prefix, name) = word.split_once('_')?;
        let letters: String = prefix.chars().filter(|letter| !letter.is_ascii_digit()).collect();
        let ours = matches!(letters.as_bytes(), [b'v' | b'f', b'v' | b'f' | b's']) && prefix.len() >= 4;
        ours.then(|| name.to_owned())
    };
    let words = message.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.map(|word| original(word).unwrap_or_else(|| word.to_owned())).collect()
}

pub struct UnitWriter<'a> {
    text: &'a mut Text,
    pub translation: &'a Translation,
    pub names: Names<'a>,
    pub dialect: Dialect,
    /// Those of the code that is being written.
    pub facts: &'a Facts,
}

impl<'a> UnitWriter<'a> {
    pub(super) fn new(text: &'a mut Text, translation: &'a Translation, names: Names<'a>) -> Self {
        let (dialect, facts) = (translation.passes[names.pass].dialect, &names.unit.folding.initialisers);
        Self { text, translation, names, dialect, facts }
    }

    /// Writes all of the stage that is live. Its inputs and outputs become globals, for the caller to use.
    pub fn write(mut self) {
        let names = self.names;
        for definition in &names.unit.module.structs {
            let fields = definition.fields.iter().enumerate();
            let fields: String = fields
                .map(|(number, (_, ty))| format!("{} {}; ", names.ty(ty), names.field(number)))
                .collect();
            put!(self.text.structs, "struct {} {{ {fields}}};", names.ty(&Type::Struct(definition.clone())));
        }
        let initialisation = self.globals();
        (0..names.unit.folding.versions.len()).for_each(|version| self.function(version));
        let entry = names.version(names.unit.folding.entry);
        put!(self.text.code, "void {}() {{\n{initialisation}{entry}();", names.run());
        if names.unit.late_discards.is_some() {
            self.text.helpers += LATE_DISCARDS;
            put!(self.text.code, "if (discarded) discard;");
        }
        put!(self.text.code, "}}");
    }

    /// Declares the globals. Returns the assignments that must wait until the inputs are known.
    fn globals(&mut self) -> String {
        let unit = self.names.unit;
        let mut later = String::new();
        for (id, variable) in unit.module.variables() {
            if !unit.live.has(id) || !variable.role.is_global() || variable.role == Role::Uniform {
                continue;
            }
            self.declare(id, variable.initialiser.as_ref().filter(|value| value.constant));
            if let Some(value) = variable.initialiser.as_ref().filter(|value| !value.constant) {
                put!(
                    later,
                    "{}\n{} = {};",
                    line_directive(value.span),
                    self.names.variable(id),
                    self.expr(value)
                );
            }
        }
        later
    }

    fn declare(&mut self, id: VariableId, value: Option<&Expr>) {
        let variable = &self.names.unit.module[id];
        // As a `const`, an array that is only read from the tables leaves no code behind.
        let is_table = value.is_some_and(|value| self.translation.layout.tables.start_of(value).is_some());
        let constant = variable.constant || is_table;
        let value = match value {
            Some(value) => self.expr(value),
            None => self.zero(&variable.ty),
        };
        let (line, constant) = (line_directive(variable.span), if constant { "const " } else { "" });
        put!(
            self.text.code,
            "{line}\n{constant}{} {} = {value};",
            self.names.ty(&variable.ty),
            self.names.variable(id)
        );
    }

    fn signature(&self, version: usize) -> String {
        let (names, module) = (self.names, &self.names.unit.module);
        let id = names.unit.folding.versions[version].function;
        let parameters = module[id].parameters.iter().map(|&parameter| {
            let direction = match module[parameter].role {
                Role::Out => "out ",
                Role::InOut => "inout ",
                _ => "",
            };
            format!("{direction}{} {}", names.ty(&module[parameter].ty), names.variable(parameter))
        });
        format!(
            "{} {}({})",
            names.ty(&module[id].result),
            names.version(version),
            comma_separated(parameters)
        )
    }

    fn function(&mut self, number: usize) {
        let (module, version) = (&self.names.unit.module, &self.names.unit.folding.versions[number]);
        let function = &module[version.function];
        self.facts = &version.facts;
        put!(self.text.code, "{}\n{} {{", line_directive(function.span), self.signature(number));
        for &parameter in function.parameters.iter().filter(|&&parameter| module[parameter].role == Role::Out)
        {
            put!(
                self.text.code,
                "{} = {};",
                self.names.variable(parameter),
                self.zero(&module[parameter].ty)
            );
        }
        let body = function.body.as_deref().unwrap_or_default();
        for statement in body {
            self.statements(std::slice::from_ref(statement), &function.result);
            if self.quad_may_leave(function, statement) {
                put!(self.text.code, "discard_whole_quad();");
            }
        }
        if !matches!(body.last(), Some(Statement::Return(_))) {
            self.statement(&Statement::Return(None), &function.result);
        }
        put!(self.text.code, "}}");
    }

    fn statements(&mut self, statements: &[Statement], result: &Type) {
        let unit = self.names.unit;
        for statement in statements.iter().filter(|statement| !unit.live.is_dead(&unit.module, statement)) {
            self.statement(statement, result);
        }
    }

    fn block(&mut self, head: &str, body: &[Statement], result: &Type) {
        put!(self.text.code, "{head}{{");
        self.statements(body, result);
        put!(self.text.code, "}}");
    }

    fn statement(&mut self, statement: &Statement, result: &Type) {
        if let Statement::Declare(id, value) = statement {
            return self.declare(*id, value.as_ref());
        }
        if let Some(first) = statement.expressions().next() {
            put!(self.text.code, "{}", line_directive(first.span));
        }
        let line = match statement {
            Statement::Loop { condition, step, body } => {
                let [condition, step] =
                    [condition, step].map(|expr| expr.as_ref().map(|expr| self.expr(expr)));
                let condition = self.limited(statement, condition.unwrap_or("true".to_owned()));
                let head = format!("for (; {condition}; {}) ", step.unwrap_or_default());
                return self.block(&head, body, result);
            }
            Statement::Block(body) => return self.block("", body, result),
            Statement::If(condition, then, otherwise) => {
                let head = format!("if ({}) ", self.expr(condition));
                self.block(&head, then, result);
                if !otherwise.is_empty() {
                    self.block("else ", otherwise, result);
                }
                return;
            }
            Statement::DoWhile(body, condition) => {
                self.block("do ", body, result);
                let condition = self.expr(condition);
                format!("while ({});", self.limited(statement, condition))
            }
            Statement::Switch(selector, body) if body.is_empty() => format!("{};", self.expr(selector)),
            Statement::Switch(selector, body) => {
                put!(self.text.code, "switch ({}) {{", self.expr(selector));
                self.statements(body, result);
                "break;\n}".to_owned()
            }
            Statement::Case(Some(label)) => format!("case {}:", self.expr(label)),
            Statement::Case(None) => "default:".to_owned(),
            Statement::Return(Some(value)) if *result == Type::Void => {
                format!("{}; return;", self.expr(value))
            }
            Statement::Return(Some(value)) => format!("return {};", self.expr(value)),
            Statement::Return(None) => format!("return {};", self.zero(result)),
            Statement::Evaluate(expr) => format!("{};", self.expr(expr)),
            Statement::Break => "break;".to_owned(),
            Statement::Continue => "continue;".to_owned(),
            Statement::Discard => self.discard().to_owned(),
            Statement::Declare(..) => return,
        };
        put!(self.text.code, "{line}");
    }

    /// Defines a function or constant once, and returns its name. `purpose` and `ty` identify it.
    pub fn helper(
        &mut self,
        purpose: &str,
        ty: &Type,
        define: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        let name = format!("{purpose}_{}", self.names.ty(ty)).replace('[', "_of_").replace(']', "");
        if self.text.helper_names.insert(name.clone()) {
            let definition = define(self, &name);
            put!(self.text.helpers, "{definition}");
        }
        name
    }

    pub fn zero(&mut self, ty: &Type) -> String {
        let parts = match ty {
            Type::Void => return String::new(),
            Type::Numeric(_) => return format!("{ty}(0)"),
            Type::Sampler(_) => return "Texture(0u, 0u, vec2(0), vec4(0), vec4(0))".to_owned(),
            Type::Array(element, length) => vec![&**element; *length as usize],
            Type::Struct(definition) => definition.fields.iter().map(|(_, field)| field).collect(),
        };
        self.helper("zero", ty, |writer, name| {
            let (ty, parts) =
                (writer.names.ty(ty), comma_separated(parts.into_iter().map(|part| writer.zero(part))));
            format!("const {ty} {name} = {ty}({parts});")
        })
    }
}

/// Makes shaderc's messages refer to the author's file and line.
fn line_directive(span: Span) -> String {
    format!("#line {} {}", span.line, span.file)
}
