//! Qualifiers, types and variables.

use std::rc::Rc;

use super::super::preprocess::{Kind, Token};
use super::super::tree::{Expr, Op, Role, Stage, Statement, Struct, Type, VariableId};
use super::super::{Result, Span, limits, refuse};
use super::operators::{construct, convert};
use super::{Meaning, Parser};
use crate::shader::TextureKind;

#[rustfmt::skip]
const QUALIFIERS: [&str; 11] = [
    "const", "uniform", "attribute", "varying", "in", "out", "inout", "lowp", "mediump", "highp", "invariant",
];
#[rustfmt::skip]
const LATER_QUALIFIERS: [&str; 12] = [
    "layout", "smooth", "flat", "noperspective", "centroid", "precise", "buffer", "readonly", "writeonly",
    "restrict", "coherent", "volatile",
];

#[derive(Default)]
pub struct Qualifiers<'a> {
    pub constant: bool,
    /// `uniform`, `attribute`, `varying`, `in`, `out`, `inout` or `buffer`.
    pub storage: Option<&'a Token>,
    pub std140: bool,
    /// A layout qualifier that would put a block's members elsewhere than `std430` or `std140` does.
    pub other_layout: Option<&'a Token>,
    flat: bool,
    location: Option<u32>,
    set: Option<u32>,
    binding: Option<u32>,
}

impl<'a> Parser<'a> {
    fn at_qualifier(&self) -> bool {
        QUALIFIERS.contains(&&*self.peek().text)
            || LATER_QUALIFIERS.iter().any(|word| self.at_later_keyword(word))
    }

    pub(super) fn at_declaration(&self) -> bool {
        if self.at_qualifier() || self.peek().is("struct") || self.peek().is("precision") {
            return true;
        }
        // No expression starts with two words, so a misspelt type is reported as one.
        if self.type_named(&self.peek().text).is_none() {
            return self.at_name() && self.ahead(1).kind == Kind::Word && !self.ahead(1).starts_line;
        }
        let (mut distance, mut open) = (1, 0);
        while (open > 0 || self.ahead(distance).is("[")) && self.ahead(distance).kind != Kind::End {
            open += i32::from(self.ahead(distance).is("[")) - i32::from(self.ahead(distance).is("]"));
            distance += 1;
        }
        !self.ahead(distance).is("(")
    }

    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers<'a>> {
        let mut found = Qualifiers::default();
        while self.at_qualifier() {
            let word @ Token { text, span, .. } = self.advance();
            match &**text {
                "const" => found.constant = true,
                "uniform" | "attribute" | "varying" | "in" | "out" | "inout" | "buffer" => {
                    found.storage = Some(word)
                }
                "layout" => self.layout(&mut found)?,
                "flat" => found.flat = true,
                "noperspective" => refuse!(span, "`{text}` is not supported: varyings are smooth or flat"),
                _ => {}
            }
        }
        Ok(found)
    }

    fn layout(&mut self, found: &mut Qualifiers<'a>) -> Result<()> {
        self.expect("(")?;
        loop {
            let key = self.name()?;
            let value = if self.accept("=") { u32::try_from(self.constant_integer()?).ok() } else { None };
            match &*key.text {
                "location" => found.location = value,
                "set" => found.set = value,
                "binding" => found.binding = value,
                "std140" => found.std140 = true,
                "row_major" | "scalar" | "offset" | "align" | "shared" | "packed" => {
                    found.other_layout = Some(key)
                }
                _ => {}
            }
            if !self.accept(",") {
                return self.expect(")");
            }
        }
    }

    fn constant_integer(&mut self) -> Result<i64> {
        let expr = self.conditional()?;
        self.module.integer(&expr).ok_or_else(|| expr.span.problem("this must be a constant `int`"))
    }

    pub(super) fn type_specifier(&mut self) -> Result<Type> {
        let token @ Token { text, span, .. } = self.advance();
        let base = match self.type_named(text) {
            Some(ty) => ty,
            None if token.is("struct") => {
                let name = if self.peek().is("{") { None } else { Some(self.name()?) };
                let fields = self.nested(|parser| parser.fields(false))?;
                let ty = self.add_struct(name.unwrap_or(token), fields)?;
                name.map(|name| self.bind(name, Meaning::Type(ty.clone()))).transpose()?;
                ty
            }
            None if is_unsupported_type(text) => {
                refuse!(
                    span,
                    "`{text}` is not supported: textures are `sampler2D`, `sampler2DArray`, `samplerCube` or `sampler3D`"
                )
            }
            None if token.kind == Kind::Word => refuse!(span, "`{text}` is not a type"),
            None => refuse!(span, "expected a type, but found {}", token.quoted()),
        };
        self.array_suffix(base)
    }

    /// Those `of_buffer` may be runtime arrays.
    pub(super) fn fields(&mut self, of_buffer: bool) -> Result<Vec<(&'a Token, Type)>> {
        let mut fields: Vec<(&Token, Type)> = Vec::new();
        self.expect("{")?;
        while fields.is_empty() || !self.accept("}") {
            let qualifiers = self.qualifiers()?;
            if of_buffer {
                qualifiers.check_buffer_layout()?;
            }
            let base = self.type_specifier()?;
            loop {
                let (name, ty) = (self.name()?, self.array_suffix(base.clone())?);
                if ty.components() == 0 && !(of_buffer && ty.is_runtime_array()) {
                    refuse!(name.span, "a member cannot be of type `{ty}`");
                }
                if fields.iter().any(|(other, _)| other.text == name.text) {
                    refuse!(name.span, "there is already a member `{}`", name.text);
                }
                fields.push((name, ty));
                limits::MEMBERS.check(fields.len(), name.span)?;
                if !self.accept(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        Ok(fields)
    }

    fn add_struct(&mut self, name: &Token, fields: Vec<(&Token, Type)>) -> Result<Type> {
        let fields = fields.into_iter().map(|(name, ty)| (name.text.clone(), ty)).collect();
        let definition = Rc::new(Struct::new(self.module.structs.len(), name.text.clone(), fields));
        self.module.structs.push(definition.clone());
        within_limits(Type::Struct(definition), name.span)
    }

    pub(super) fn array_suffix(&mut self, element: Type) -> Result<Type> {
        let span = self.peek().span;
        if !self.accept("[") {
            return Ok(element);
        }
        let given = if self.peek().is("]") { None } else { Some(self.constant_integer()?) };
        self.expect("]")?;
        let element = self.nested(|parser| parser.array_suffix(element))?;
        if element.components() == 0 {
            refuse!(span, "there are no arrays of `{element}`");
        }
        match given {
            Some(length) => array_of(element, length, span),
            None => Ok(Type::Array(element.into(), 0)),
        }
    }

    /// Parses a declaration of any kind. Those of local variables are appended to `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        if self.accept("precision") {
            self.qualifiers()?;
            self.name()?;
            return self.expect(";");
        }
        let invariant = self.peek().is("invariant");
        let qualifiers = self.qualifiers()?;
        if invariant && matches!(self.lookup(&self.peek().text), Some(Meaning::Variable(_))) {
            while self.name().is_ok() && self.accept(",") {}
            return self.expect(";");
        }
        let role = self.role(&qualifiers)?;
        if role == Role::Buffer {
            return self.buffer_block(&qualifiers);
        }
        if qualifiers.storage.is_some() && self.accept(";") {
            return Ok(());
        }
        if qualifiers.storage.is_some() && self.ahead(1).is("{") && self.at_name() {
            return self.interface_block(role);
        }
        let base = self.type_specifier()?;
        if self.ahead(1).is("(") && self.at_name() {
            return self.function(base);
        }
        // The grammar lets a list of names start with none, as in `struct Lamp { ... }, lamp;`.
        self.accept(",");
        while !self.peek().is(";") {
            let (name, ty) = (self.name()?, self.array_suffix(base.clone())?);
            statements.extend(self.variable(name, ty, role, &qualifiers)?);
            if !self.accept(",") {
                break;
            }
        }
        self.expect(";")
    }

    fn role(&self, qualifiers: &Qualifiers) -> Result<Role> {
        let Some(Token { text, span, .. }) = qualifiers.storage else {
            return Ok(if self.at_top_level() { Role::Global } else { Role::Local });
        };
        Ok(match (&**text, self.stage) {
            _ if !self.at_top_level() => refuse!(span, "declare `{text}` variables outside functions"),
            ("uniform", _) => Role::Uniform,
            ("buffer", _) => Role::Buffer,
            ("attribute" | "in", Stage::Vertex) => Role::Attribute,
            ("varying", _) | ("out", Stage::Vertex) | ("in", Stage::Fragment) => Role::Varying,
            ("out", Stage::Fragment) => Role::Output,
            ("attribute", _) => refuse!(span, "attributes belong in the vertex shader; use a varying here"),
            _ => refuse!(span, "only parameters can be `{text}`"),
        })
    }

    /// A uniform block is a struct uniform, or a list of uniforms if it has no instance name.
    fn interface_block(&mut self, role: Role) -> Result<()> {
        let block = self.name()?;
        let fields = self.fields(false)?;
        let plain = Qualifiers::default();
        if block.is("gl_PerVertex") {
            // It only restates built-in variables.
        } else if role != Role::Uniform {
            refuse!(block.span, "only uniforms can be in a block; declare these one by one");
        } else if self.at_name() {
            let (name, ty) = (self.name()?, self.add_struct(block, fields)?);
            let ty = self.array_suffix(ty)?;
            self.variable(name, ty, role, &plain)?;
        } else {
            for (name, ty) in fields {
                self.variable(name, ty, role, &plain)?;
            }
        }
        self.expect(";")
    }

    /// Declares one variable, with the initialiser that follows.
    pub(super) fn variable(
        &mut self,
        name: &Token,
        mut ty: Type,
        role: Role,
        qualifiers: &Qualifiers,
    ) -> Result<Option<Statement>> {
        let initialiser = if self.accept("=") { Some(self.initialiser(&ty)?) } else { None };
        match &initialiser {
            Some(_) if !matches!(role, Role::Local | Role::Global | Role::Uniform) => {
                refuse!(name.span, "`{}` cannot have an initialiser; assign to it in a function", name.text)
            }
            Some(value) => ty = value.ty.clone(),
            None if qualifiers.constant => refuse!(name.span, "the constant `{}` needs a value", name.text),
            None => {}
        }
        let is_own_texture = ty == Type::Sampler(TextureKind::Flat)
            && (qualifiers.set, qualifiers.binding) == (Some(1), Some(0));
        let built_in = self.scopes[0].get(if is_own_texture { "gm_BaseTexture" } else { &*name.text });
        if let (Role::Uniform, Some(&Meaning::Variable(id))) = (role, built_in)
            && self.module[id].read_only
        {
            return self.redeclare(name, ty, id).map(|()| None);
        }
        // GLSL compilers differ on whether a repeated uniform or varying is an error, so shaders have them.
        if let Some(&Meaning::Variable(first)) = self.lookup(&name.text)
            && matches!(role, Role::Uniform | Role::Varying | Role::Attribute)
            && (self.module[first].role, &self.module[first].ty) == (role, &ty)
        {
            return Ok(None);
        }
        let constant = qualifiers.constant && initialiser.as_ref().is_some_and(|value| value.constant);
        let known = initialiser.as_ref().filter(|_| qualifiers.constant || role == Role::Uniform);
        let value = known.and_then(|value| self.module.evaluate(value));
        if let (Role::Uniform, Some(unknown), None) = (role, known, &value) {
            refuse!(unknown.span, "a uniform's initialiser must be a simple constant");
        }
        let id = self.add_variable(name.text.clone(), name.span, ty, role)?;
        self.bind(name, Meaning::Variable(id))?;
        let variable = &mut self.module[id];
        variable.read_only |= qualifiers.constant;
        variable.flat = qualifiers.flat;
        (variable.constant, variable.value, variable.location) = (constant, value, qualifiers.location);
        match role {
            Role::Local => return Ok(Some(Statement::Declare(id, initialiser))),
            Role::Global => variable.initialiser = initialiser,
            _ => {}
        }
        Ok(None)
    }

    fn initialiser(&mut self, ty: &Type) -> Result<Expr> {
        let span = self.peek().span;
        if !self.accept("{") {
            let value = self.assignment()?;
            return match (ty, &value.ty) {
                (Type::Array(wanted, 0), Type::Array(given, _)) if wanted == given => Ok(value),
                _ => convert(value, ty),
            };
        }
        let mut parts = Vec::new();
        while !self.peek().is("}") {
            let part = match ty {
                Type::Struct(definition) => definition.fields.get(parts.len()).map(|(_, ty)| ty.clone()),
                _ => ty.element().map(|(element, _)| element),
            };
            let Some(part) = part else { refuse!(self.peek().span, "`{ty}` has no room for this value") };
            parts.push(self.nested(|parser| parser.initialiser(&part))?);
            if !self.accept(",") {
                break;
            }
        }
        self.expect("}")?;
        construct(ty.clone(), parts, span)
    }

    /// Makes the author's declaration of a built-in uniform another name for it, or for its first components.
    fn redeclare(&mut self, name: &Token, ty: Type, built_in: VariableId) -> Result<()> {
        let actual = self.module[built_in].ty.clone();
        if ty == actual {
            self.scopes[1].insert(name.text.clone(), Meaning::Variable(built_in));
            return Ok(());
        }
        if ty.as_vector().zip(actual.as_vector()).is_none_or(|(wanted, actual)| wanted.rows > actual.rows) {
            let Token { text, span, .. } = name;
            refuse!(span, "`{text}` is built in, as `{actual}`; declare it so, or rename this one");
        }
        let whole = self.variable_expr(built_in, name.span);
        let id = self.add_variable(name.text.clone(), name.span, ty.clone(), Role::Global)?;
        self.module[id].initialiser = Some(Expr::new(Op::Construct, vec![whole], ty, name.span));
        self.module[id].read_only = true;
        self.bind(name, Meaning::Variable(id))
    }
}

/// Whether it names a storage image, or a sampler of a kind that there is no type for.
fn is_unsupported_type(name: &str) -> bool {
    let kinds = ["sampler", "isampler", "usampler", "image", "iimage", "uimage"];
    let is_shape = |rest: &str| ["1D", "2D", "3D", "Cube", "Buffer"].iter().any(|it| rest.starts_with(it));
    kinds.iter().filter_map(|kind| name.strip_prefix(kind)).any(is_shape)
}

pub fn array_of(element: Type, length: i64, span: Span) -> Result<Type> {
    match u32::try_from(length) {
        Ok(length @ 1..=limits::ARRAY_LENGTH) => within_limits(Type::Array(element.into(), length), span),
        _ => refuse!(span, "an array may have 1 to {} elements, not {length}", limits::ARRAY_LENGTH),
    }
}

fn within_limits(ty: Type, span: Span) -> Result<Type> {
    limits::COMPONENTS.check(ty.components(), span)?;
    limits::TYPE_DEPTH.check(ty.depth(), span)?;
    Ok(ty)
}
