//! Tokens to a [`Module`]. GLSL declares before use, so names and types are settled in the same pass.
//!
//! `dialect` reads the author's text after its preamble. The other files each give the [`Parser`] a part of the grammar.

mod block;
mod declaration;
mod dialect;
mod expression;
mod function;
mod operators;
mod statement;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::dialect::parse_stage;
use super::preprocess::{Kind, Token};
use super::tree::{FunctionId, Module, Overload, Role, Stage, Type, Variable, VariableId};
use super::{Result, Span, limits, refuse};

/// The words that are never names. Those of later versions of GLSL are keywords only where no name fits.
#[rustfmt::skip]
const KEYWORDS: [&str; 24] = [
    "attribute", "break", "const", "continue", "discard", "do", "else", "false", "for", "highp", "if", "in",
    "inout", "invariant", "lowp", "mediump", "out", "precision", "return", "struct", "true", "uniform",
    "varying", "while",
];

/// What a name stands for, functions aside.
#[derive(Clone)]
enum Meaning {
    Variable(VariableId),
    Type(Type),
    /// The instance name of the module's block at this index.
    Block(usize),
}

#[derive(Default)]
struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    stage: Stage,
    module: Module,
    /// The preamble's, the author's globals, then blocks.
    scopes: Vec<FxHashMap<Rc<str>, Meaning>>,
    functions: FxHashMap<Rc<str>, Vec<FunctionId>>,
    built_in_functions: FxHashMap<Rc<str>, Vec<Overload>>,
    in_preamble: bool,
    /// The result type of the function being parsed.
    result: Type,
    loops: u32,
    switches: u32,
    nesting: u32,
    private_components: u64,
}

/// Parses a stage. Both lists end in [`Kind::End`].
///
/// The author's names hide the preamble's, and those of the preamble that start with `_` are its own.
fn parse(preamble: &[Token], author: &[Token], stage: Stage) -> Result<Module> {
    // First, since an invisible character inside a name would otherwise pass for a misspelling.
    author.iter().try_for_each(Token::check)?;
    let mut parser = Parser { tokens: preamble, stage, in_preamble: true, ..Parser::default() };
    parser.scopes.push(FxHashMap::default());
    parser.file()?;
    parser.scopes[0].retain(|name, _| !name.starts_with('_'));
    parser.functions.retain(|name, _| !name.starts_with('_'));
    parser.scopes.push(FxHashMap::default());
    (parser.tokens, parser.position, parser.in_preamble) = (author, 0, false);
    parser.file()?;
    parser.module.end = parser.peek().span;
    Ok(parser.module)
}

impl<'a> Parser<'a> {
    fn file(&mut self) -> Result<()> {
        while self.peek().kind != Kind::End {
            if !self.accept(";") {
                self.declaration(&mut Vec::new())?;
            }
        }
        Ok(())
    }

    fn peek(&self) -> &'a Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> &'a Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) {
            return Ok(());
        }
        let (previous, found) = (&self.tokens[self.position.saturating_sub(1)], self.peek());
        // What is missing at the end of a line is a fault of that line.
        let span = if found.starts_line { previous.span } else { found.span };
        refuse!(span, "expected `{text}` after {}, but found {}", previous.quoted(), found.quoted())
    }

    fn at_name(&self) -> bool {
        self.peek().kind == Kind::Word && !KEYWORDS.contains(&&*self.peek().text)
    }

    fn name(&mut self) -> Result<&'a Token> {
        if !self.at_name() {
            refuse!(self.peek().span, "expected a name, but found {}", self.peek().quoted());
        }
        Ok(self.advance())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        limits::NESTING.check(self.nesting, self.peek().span)?;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(FxHashMap::default());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    fn at_top_level(&self) -> bool {
        self.scopes.len() == if self.in_preamble { 1 } else { 2 }
    }

    fn lookup(&self, name: &str) -> Option<&Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn type_named(&self, name: &str) -> Option<Type> {
        match self.lookup(name) {
            Some(Meaning::Type(ty)) => Some(ty.clone()),
            Some(Meaning::Variable(_) | Meaning::Block(_)) => None,
            None => Type::named(name).filter(|_| !self.functions.contains_key(name)),
        }
    }

    /// Whether the next token is this keyword of a later GLSL, and not something that the author named so.
    fn at_later_keyword(&self, keyword: &str) -> bool {
        self.peek().is(keyword) && self.lookup(keyword).is_none() && !self.functions.contains_key(keyword)
    }

    fn bind(&mut self, name: &Token, meaning: Meaning) -> Result<()> {
        let innermost = self.scopes.len() - 1;
        let Some(earlier) = self.scopes[innermost].insert(name.text.clone(), meaning) else { return Ok(()) };
        let problem =
            name.span.problem(format!("`{}` is already declared here; rename one of them", name.text));
        let Meaning::Variable(first) = earlier else { return Err(problem) };
        Err(problem.with(self.module[first].span, "first declared here"))
    }

    fn make_room_for(&mut self, ty: &Type, span: Span) -> Result<()> {
        self.private_components += ty.components();
        limits::PRIVATE_COMPONENTS.check(self.private_components, span)
    }

    fn add_variable(&mut self, name: Rc<str>, span: Span, ty: Type, role: Role) -> Result<VariableId> {
        match ty {
            _ if role == Role::Buffer => {}
            Type::Array(_, 0) => refuse!(span, "the array `{name}` needs a size"),
            Type::Void => refuse!(span, "`{name}` cannot be `void`"),
            _ if role != Role::Uniform => self.make_room_for(&ty, span)?,
            _ => {}
        }
        let (built_in, read_only) = (self.in_preamble, role.is_in_memory());
        self.module.variables.push(Variable {
            name,
            ty,
            role,
            span,
            built_in,
            read_only,
            ..Variable::default()
        });
        Ok(VariableId(self.module.variables.len() - 1))
    }
}
