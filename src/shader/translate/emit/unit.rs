//! One stage's declarations and statements.

use super::super::fold::Facts;
use super::super::link::{LateDiscards, Unit};
use super::super::tree::{Expr, Module, Role, Stage, Statement, Type, Variable, VariableId};
use super::super::{Span, Translation};
use super::{Text, comma_separated, put};
use crate::shader::Dialect;
use crate::shader::abi::BUFFER_SET;

/// Much of a name is enough to recognise it by, and shaderc limits the whole.
const NAME_LENGTH: usize = 200;

/// Fine derivatives tell whether all four pixels of a quad are marked, in which case none needs the others.
const LATE_DISCARDS: &str = "
bool discarded = false;
uint turns_since_discard = 0u;
void discard_whole_quad() {
    float row = float(discarded) * float(dFdxFine(float(discarded)) == 0.0);
    if (row * float(dFdyFine(row) == 0.0) != 0.0) discard;
}
";

/// Names one stage's things in the generated text.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub unit: &'a Unit,
    pub pass: usize,
}

impl Names<'_> {
    /// Tells apart the passes that are merged, or the programs that are linked.
    pub fn number(self) -> usize {
        self.pass + self.unit.member
    }

    fn mangle(self, kind: char, number: usize, name: &str) -> String {
        let stage = if self.unit.stage == Stage::Vertex { 'v' } else { 'f' };
        format!("{stage}{}{kind}{number}_{}", self.number(), &name[..name.len().min(NAME_LENGTH)])
    }

    pub fn variable(self, id: VariableId) -> String {
        self.mangle('v', id.0, &self.unit.module[id].name)
    }

    /// One of the versions of functions that folding made.
    pub fn version(self, version: usize) -> String {
        self.mangle('f', version, &self.unit.module[self.unit.folding.versions[version].function].name)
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
    pub module: &'a Module,
    pub dialect: Dialect,
    /// Those of the code that is being written.
    pub facts: &'a Facts,
    /// The result type of the function that is being written.
    result: &'a Type,
    /// The value of that switch, in code that has already branched on it.
    pub tables_in_code: Option<bool>,
}

impl<'a> UnitWriter<'a> {
    /// Writes all of the stage that is live. Its inputs and outputs become globals, for the caller to use.
    pub(super) fn write(text: &'a mut Text, translation: &'a Translation, names: Names<'a>) {
        let (module, facts) = (&names.unit.module, &names.unit.folding.initialisers);
        let dialect = translation.passes[names.pass].dialect;
        Self { text, translation, names, module, dialect, facts, result: &Type::Void, tables_in_code: None }
            .stage();
    }

    fn stage(&mut self) {
        let names = self.names;
        for definition in &names.unit.module.structs {
            let fields = definition.fields.iter().enumerate();
            let fields: String =
                fields.map(|(number, (_, ty))| format!("{} member{number}; ", names.ty(ty))).collect();
            put!(self.text.structs, "struct {} {{ {fields}}};", names.ty(&Type::Struct(definition.clone())));
        }
        self.storage_buffers();
        let initialisation = self.globals();
        (0..names.unit.folding.versions.len()).for_each(|version| self.function(version));
        let entry = names.version(names.unit.folding.entry);
        put!(self.text.code, "void {}() {{\n{initialisation}{entry}();", names.run());
        if self.late_discards().is_some() {
            if self.text.helper_names.insert("discarded".into()) {
                self.text.helpers += LATE_DISCARDS;
            }
            put!(self.text.code, "if (discarded) discard;");
        }
        put!(self.text.code, "}}");
    }

    /// The painter takes no derivatives, so a pixel that it discards can stop at once.
    fn late_discards(&self) -> Option<&'a LateDiscards> {
        self.names.unit.late_discards.as_ref().filter(|_| !self.text.is_painted)
    }

    /// Declares the blocks that the pass reads. Each stage in a text has its own, which may alias another's.
    fn storage_buffers(&mut self) {
        let (names, module) = (self.names, self.module);
        for (number, block) in module.blocks.iter().enumerate() {
            let bindings = &self.translation.layout.buffers.bindings;
            let Some(binding) = bindings.get(&(names.pass, block.name.clone())) else { continue };
            let member = |&id: &VariableId| format!("{} {}; ", names.ty(&module[id].ty), names.variable(id));
            let members: String = block.members.iter().map(member).collect();
            let rules = if block.std140 { "std140" } else { "std430" };
            let (layout, name) = (
                format!("set = {BUFFER_SET}, binding = {binding}, {rules}"),
                names.mangle('b', number, &block.name),
            );
            put!(
                self.text.code,
                "{}\nlayout({layout}) readonly buffer {name} {{ {members}}};",
                line_directive(block.span)
            );
        }
    }

    /// Declares the globals. Returns the assignments that must wait until the inputs are known.
    fn globals(&mut self) -> String {
        let mut later = String::new();
        let is_declared = |one: &Variable| one.live && one.role.is_global() && !one.role.is_in_memory();
        for (id, variable) in self.module.variables().filter(|(_, variable)| is_declared(variable)) {
            self.declare(id, variable.initialiser.as_ref().filter(|value| value.constant));
            let is_fed = variable.role
                == if self.names.unit.stage == Stage::Vertex { Role::Attribute } else { Role::Varying };
            // Each run must start afresh.
            let is_reset = self.text.is_painted && variable.writes > 0 && !is_fed;
            let name = self.names.variable(id);
            match &variable.initialiser {
                Some(value) if is_reset || !value.constant => {
                    put!(later, "{}\n{name} = {};", line_directive(value.span), self.expr(value));
                }
                None if is_reset => put!(later, "{name} = {};", self.zero(&variable.ty)),
                _ => {}
            }
        }
        later
    }

    fn declare(&mut self, id: VariableId, value: Option<&Expr>) {
        let variable = &self.module[id];
        // As a `const`, a table leaves no code behind where it is read from memory.
        let is_table = value.is_some_and(|value| self.translation.layout.tables.start_of(value).is_some());
        let constant = if variable.constant || is_table { "const " } else { "" };
        let value = if let Some(value) = value { self.expr(value) } else { self.zero(&variable.ty) };
        let (ty, name) = (self.names.ty(&variable.ty), self.names.variable(id));
        put!(self.text.code, "{}\n{constant}{ty} {name} = {value};", line_directive(variable.span));
    }

    fn function(&mut self, number: usize) {
        let (names, module) = (self.names, self.module);
        let version = &names.unit.folding.versions[number];
        let function = &module[version.function];
        (self.facts, self.result) = (&version.facts, &function.result);
        let parameters = comma_separated(function.parameters.iter().map(|&id| {
            let direction = match module[id].role {
                Role::Out => "out ",
                Role::InOut => "inout ",
                _ => "",
            };
            format!("{direction}{} {}", names.ty(&module[id].ty), names.variable(id))
        }));
        let (result, name) = (names.ty(self.result), names.version(number));
        put!(self.text.code, "{}\n{result} {name}({parameters}) {{", line_directive(function.span));
        for &id in function.parameters.iter().filter(|&&id| module[id].role == Role::Out) {
            put!(self.text.code, "{} = {};", names.variable(id), self.zero(&module[id].ty));
        }
        // Letting a quad leave keeps the saving of an early discard, but only between the outermost statements of
        // the author's entry point is the whole quad sure to be there.
        let is_entry = matches!(&*function.name, "main" | "mainImage" | "mainCubemap");
        let late_discards = self.late_discards().filter(|_| is_entry);
        let body = function.body.as_deref().unwrap_or_default();
        for statement in body {
            self.statement(statement);
            if late_discards.is_some_and(|late| late.may_discard(statement)) {
                put!(self.text.code, "discard_whole_quad();");
            }
        }
        if !matches!(body.last(), Some(Statement::Return(_))) {
            self.statement(&Statement::Return(None));
        }
        put!(self.text.code, "}}");
    }

    fn block(&mut self, head: &str, body: &[Statement]) {
        put!(self.text.code, "{head}{{");
        body.iter().for_each(|statement| self.statement(statement));
        put!(self.text.code, "}}");
    }

    /// A loop's condition, with any limit on the turns that a discarded pixel takes.
    fn loop_condition(&mut self, a_loop: &Statement, condition: Option<&Expr>) -> String {
        let condition = condition.map_or("true".to_owned(), |condition| self.expr(condition));
        match self.late_discards().and_then(|late| late.turns(a_loop)) {
            Some(turns) => format!("(turns_since_discard += uint(discarded)) <= {turns}u && {condition}"),
            // The callers of a function that has discarded go on, and may be waiting for just that.
            None if self.text.is_painted && self.module[self.names.unit.entry].summary.discards => {
                format!("!discarded && {condition}")
            }
            None => condition,
        }
    }

    fn statement(&mut self, statement: &Statement) {
        if !self.module.matters(statement) {
            return;
        }
        if let Statement::Declare(id, value) = statement {
            return self.declare(*id, value.as_ref());
        }
        if let Some(first) = statement.expressions().next() {
            put!(self.text.code, "{}", line_directive(first.span));
        }
        let line = match statement {
            Statement::Loop { condition, step, body } => {
                let condition = self.loop_condition(statement, condition.as_ref());
                let step = step.as_ref().map(|step| self.expr(step)).unwrap_or_default();
                return self.block(&format!("for (; {condition}; {step}) "), body);
            }
            Statement::Block(body) => return self.block("", body),
            Statement::If(condition, then, otherwise) => {
                let head = format!("if ({}) ", self.expr(condition));
                self.block(&head, then);
                if !otherwise.is_empty() {
                    self.block("else ", otherwise);
                }
                return;
            }
            Statement::DoWhile(body, condition) => {
                self.block("do ", body);
                format!("while ({});", self.loop_condition(statement, Some(condition)))
            }
            Statement::Switch(selector, body) if body.is_empty() => format!("{};", self.expr(selector)),
            Statement::Switch(selector, body) => {
                put!(self.text.code, "switch ({}) {{", self.expr(selector));
                body.iter().for_each(|statement| self.statement(statement));
                "break;\n}".to_owned()
            }
            Statement::Case(Some(label)) => format!("case {}:", self.expr(label)),
            Statement::Case(None) => "default:".to_owned(),
            Statement::Return(Some(value)) if value.ty == Type::Void => {
                format!("{}; return;", self.expr(value))
            }
            Statement::Return(Some(value)) => format!("return {};", self.expr(value)),
            Statement::Return(None) => format!("return {};", self.zero(self.result)),
            Statement::Evaluate(expr) => format!("{};", self.expr(expr)),
            Statement::Break => "break;".to_owned(),
            Statement::Continue => "continue;".to_owned(),
            Statement::Discard if self.text.is_painted => {
                format!("discarded = true; return {};", self.zero(self.result))
            }
            Statement::Discard if self.late_discards().is_some() => "discarded = true;".to_owned(),
            Statement::Discard => "discard;".to_owned(),
            Statement::Declare(..) => return,
        };
        put!(self.text.code, "{line}");
    }

    /// Defines a function or constant once, and returns its name. `kind` and `ty` identify it, and `text` gives its
    /// definition, from its name.
    pub fn helper(&mut self, kind: &str, ty: &Type, text: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = format!("{kind}_{}", self.names.ty(ty)).replace('[', "_of_").replace(']', "");
        if self.text.helper_names.insert(name.clone()) {
            put!(self.text.helpers, "{}", text(self, &name));
        }
        name
    }

    pub fn zero(&mut self, ty: &Type) -> String {
        match ty {
            Type::Void => String::new(),
            Type::Numeric(_) => format!("{ty}(0)"),
            Type::Sampler(_) => "Texture(0u, 0u, vec2(0), vec4(0), vec4(0))".to_owned(),
            Type::Array(..) | Type::Struct(_) => self.helper("zero", ty, |writer, name| {
                let parts = comma_separated(ty.parts().iter().map(|part| writer.zero(part)));
                format!("const {0} {name} = {0}({parts});", writer.names.ty(ty))
            }),
        }
    }
}

/// Makes shaderc's messages refer to the author's file and line.
fn line_directive(span: Span) -> String {
    format!("#line {} {}", span.line, span.file)
}
