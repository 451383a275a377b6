//! Macro definitions and their expansion.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::{Result, Span, limits, refuse};
use super::{Kind, Token, tokenise};

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
    /// Errors in a built-in macro's text are shown where the author used it.
    built_in: bool,
}

type Arguments = Vec<Vec<Token>>;

/// Input that is still to be scanned.
enum Pending {
    Token(Token),
    /// From here on the macro may be expanded again.
    EndOf(Rc<str>),
}

#[derive(Default)]
pub struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    expanding: FxHashSet<Rc<str>>,
    tokens_made: usize,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name) || matches!(name, "__LINE__" | "__FILE__")
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// A second definition replaces the first, as it does in GameMaker.
    pub fn define(&mut self, name: &Token, rest: &[Token], built_in: bool) -> Result<()> {
        let (parameters, body) = match rest {
            [open, rest @ ..] if open.is("(") && !open.follows_space => {
                let Some(close) = rest.iter().position(|token| token.is(")")) else {
                    refuse!(open.span, "the parameters of `{}` need a closing `)`", name.text);
                };
                (Some(parameter_names(&rest[..close], open.span)?), &rest[close + 1..])
            }
            body => (None, body),
        };
        self.defined.insert(name.text.clone(), Rc::new(Macro { parameters, body: body.to_vec(), built_in }));
        Ok(())
    }

    /// `depth` counts the macro calls that `tokens` are an argument of.
    pub fn expand(&mut self, tokens: Vec<Token>, depth: u32) -> Result<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input: Vec<_> = tokens.into_iter().rev().map(Pending::Token).collect();
        while let Some(token) = self.next(&mut input) {
            let Some(definition) = self.defined.get(&token.text).filter(|_| !token.inert).cloned() else {
                output.push(match &*token.text {
                    "__LINE__" => Token::new(Kind::Number, &token.span.line.to_string(), token.span),
                    "__FILE__" => Token::new(Kind::Number, "0", token.span),
                    _ => token,
                });
                continue;
            };
            let arguments = match &definition.parameters {
                None => Vec::new(),
                Some(parameters) => match self.next(&mut input) {
                    Some(open) if open.is("(") => self.arguments(&token, parameters.len(), &mut input)?,
                    other => {
                        input.extend(other.map(Pending::Token));
                        output.push(token);
                        continue;
                    }
                },
            };
            limits::MACRO_NESTING.check(depth + 1, token.span)?;
            let replacement = self.substitute(&definition, token.span, arguments, depth + 1)?;
            self.expanding.insert(token.text.clone());
            input.push(Pending::EndOf(token.text));
            input.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match input.pop()? {
                Pending::EndOf(name) => drop(self.expanding.remove(&name)),
                Pending::Token(mut token) => {
                    token.inert |= self.expanding.contains(&token.text);
                    return Some(token);
                }
            }
        }
    }

    fn arguments(&mut self, name: &Token, expected: usize, input: &mut Vec<Pending>) -> Result<Arguments> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next(input) else {
                refuse!(name.span, "the arguments of macro `{}` need a closing `)`", name.text);
            };
            self.spend(1, name.span)?;
            match &*token.text {
                ")" if open == 0 => break,
                "," if open == 0 => arguments.push(std::mem::take(&mut current)),
                text => {
                    open += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
        if expected > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != expected {
            refuse!(name.span, "macro `{}` takes {expected} arguments, not {}", name.text, arguments.len());
        }
        Ok(arguments)
    }

    fn substitute(&mut self, called: &Macro, at: Span, given: Arguments, depth: u32) -> Result<Vec<Token>> {
        let (parameters, body) = (called.parameters.as_deref().unwrap_or_default(), &called.body);
        let mut output: Vec<Token> = Vec::new();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; given.len()];
        let mut left_is_empty = true;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let joins_left = index > 0 && body[index - 1].is("##");
            let joins_right = body.get(index + 1).is_some_and(|next| next.is("##"));
            let own = [Token { span: if called.built_in { at } else { token.span }, ..token.clone() }];
            let mut piece: &[Token] = match parameters.iter().position(|name| *name == token.text) {
                None => &own,
                Some(number) if joins_left || joins_right => &given[number],
                Some(number) => match &mut expanded[number] {
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand(given[number].clone(), depth)?),
                },
            };
            self.spend(piece.len() + 1, at)?;
            let was_empty = left_is_empty || !joins_left;
            left_is_empty = was_empty && piece.is_empty();
            if let (false, Some(left), [right, rest @ ..]) = (was_empty, output.last_mut(), piece) {
                *left = paste(left, right)?;
                piece = rest;
            }
            output.extend_from_slice(piece);
        }
        Ok(output)
    }

    fn spend(&mut self, tokens: usize, at: Span) -> Result<()> {
        self.tokens_made += tokens;
        limits::MACRO_TOKENS.check(self.tokens_made, at)
    }
}

fn parameter_names(list: &[Token], at: Span) -> Result<Vec<Rc<str>>> {
    limits::MACRO_PARAMETERS.check(list.len().div_ceil(2), at)?;
    let name = |between_commas: &[Token]| match between_commas {
        [name] if name.kind == Kind::Word => Ok(name.text.clone()),
        _ => Err(at.problem("a macro's parameters are names separated by commas")),
    };
    if list.is_empty() { Ok(Vec::new()) } else { list.split(|token| token.is(",")).map(name).collect() }
}

fn paste(left: &Token, right: &Token) -> Result<Token> {
    let text = format!("{}{}", left.text, right.text);
    match tokenise(&text, left.span.file, false).as_deref() {
        Ok([joined, _end]) => Ok(Token::new(joined.kind, &text, left.span)),
        _ => refuse!(left.span, "`##` cannot join {} and {} into one token", left.quoted(), right.quoted()),
    }
}
