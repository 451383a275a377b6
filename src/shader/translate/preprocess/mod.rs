//! Text to the tokens that the parser sees. `files` finds it, `lexer` splits it, `macros` expands it, and this runs
//! the directives.

mod files;
mod lexer;
mod macros;

pub use self::files::Files;
pub use self::lexer::{Kind, Token, integer_value, tokenise};
pub use self::macros::Macros;
use super::tree::Binary;
use super::{Result, Span, limits, refuse};

/// One open `#if`.
struct Conditional {
    span: Span,
    active: bool,
    /// No later branch may be taken.
    settled: bool,
    in_else: bool,
}

/// Runs the directives of one file and expands its macros, which stay defined for the next file.
pub fn preprocess(
    tokens: &[Token],
    macros: &mut Macros,
    files: &mut Files,
    built_in: bool,
) -> Result<Vec<Token>> {
    let mut open: Vec<Conditional> = Vec::new();
    let (mut output, mut unexpanded) = (Vec::new(), Vec::new());
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let active = open.last().is_none_or(|innermost| innermost.active);
        let (directive, rest) = match line {
            [hash, directive, rest @ ..] if hash.is("#") => (directive, rest),
            [alone] if alone.is("#") || alone.kind == Kind::End => continue,
            code => {
                unexpanded.extend_from_slice(if active { code } else { &[] });
                continue;
            }
        };
        let span = directive.span;
        let name = || {
            rest.first().map_or(Ok(()), Token::check)?;
            let name = rest.first().filter(|name| name.kind == Kind::Word);
            name.ok_or_else(|| span.problem(format!("`#{}` needs a macro's name", directive.text)))
        };
        match &*directive.text {
            keyword @ ("if" | "ifdef" | "ifndef") => {
                let taken = match keyword {
                    _ if !active => false,
                    "if" => condition(rest, span, macros)?,
                    _ => macros.is_defined(&name()?.text) == (keyword == "ifdef"),
                };
                open.push(Conditional { span, active: taken, settled: taken || !active, in_else: false });
            }
            keyword @ ("elif" | "else") => {
                let Some(innermost) = open.last_mut().filter(|innermost| !innermost.in_else) else {
                    refuse!(span, "this `#{keyword}` belongs to no `#if`");
                };
                innermost.in_else = keyword == "else";
                innermost.active =
                    !innermost.settled && (innermost.in_else || condition(rest, span, macros)?);
                innermost.settled |= innermost.active;
            }
            "endif" if open.is_empty() => refuse!(span, "this `#endif` belongs to no `#if`"),
            "endif" => open.truncate(open.len() - 1),
            _ if !active => {}
            keyword @ ("define" | "undef") => {
                output.extend(macros.expand(std::mem::take(&mut unexpanded), 0)?);
                match keyword {
                    "define" => macros.define(name()?, &rest[1..], built_in)?,
                    _ => macros.undefine(&name()?.text),
                }
            }
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => files.read_only_once(span),
            "version" | "extension" | "pragma" | "line" | "region" | "endregion" => {}
            "error" => {
                let spaced =
                    |token: &Token| format!("{}{}", if token.follows_space { " " } else { "" }, token.text);
                refuse!(span, "#error{}", rest.iter().map(spaced).collect::<String>());
            }
            "include" => {
                output.extend(macros.expand(std::mem::take(&mut unexpanded), 0)?);
                output.extend(preprocess(&files.enter(span)?, macros, files, built_in)?);
                files.leave();
                limits::TOKENS.check(output.len(), span)?;
            }
            other => {
                std::iter::once(directive).chain(rest.first()).try_for_each(Token::check)?;
                refuse!(span, "`#{other}` is not a directive")
            }
        }
    }
    if let Some(unclosed) = open.last() {
        refuse!(unclosed.span, "this condition never ends; close it with `#endif`");
    }
    output.extend(macros.expand(unexpanded, 0)?);
    Ok(output)
}

fn condition(mut line: &[Token], span: Span, macros: &mut Macros) -> Result<bool> {
    let mut tokens = Vec::new();
    while let [first, rest @ ..] = line {
        line = rest;
        if !first.is("defined") {
            tokens.push(first.clone());
            continue;
        }
        let name;
        (name, line) = match line {
            [open, name, close, rest @ ..] if open.is("(") && close.is(")") => (name, rest),
            [name, rest @ ..] if name.kind == Kind::Word => (name, rest),
            _ => refuse!(first.span, "`defined` needs a macro's name"),
        };
        let digit = if macros.is_defined(&name.text) { "1" } else { "0" };
        tokens.push(Token::new(Kind::Number, digit, name.span));
    }
    let mut reader = Condition { rest: &macros.expand(tokens, 0)?, span };
    let value = reader.binary(0, 0)?;
    if let Some(extra) = reader.rest.first() {
        refuse!(extra.span, "expected an operator in this condition, but found {}", extra.quoted());
    }
    Ok(value != 0)
}

struct Condition<'a> {
    rest: &'a [Token],
    span: Span,
}

impl Condition<'_> {
    fn binary(&mut self, looser: u8, depth: u32) -> Result<i64> {
        let mut left = self.unary(depth)?;
        while let Some(operator) = self.rest.first().and_then(|token| Binary::from_symbol(&token.text))
            && operator.precedence() > looser
        {
            self.rest = &self.rest[1..];
            left = operator.on_integers(left, self.binary(operator.precedence(), depth + 1)?).unwrap_or(0);
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<i64> {
        let Some(token) = self.rest.split_off_first() else {
            refuse!(self.span, "this condition ends too early");
        };
        limits::CONDITION_NESTING.check(depth, token.span)?;
        Ok(match &*token.text {
            "+" => self.unary(depth + 1)?,
            "-" => self.unary(depth + 1)?.wrapping_neg(),
            "~" => !self.unary(depth + 1)?,
            "!" => i64::from(self.unary(depth + 1)? == 0),
            "(" => {
                let value = self.binary(0, depth + 1)?;
                if !self.rest.split_off_first().is_some_and(|close| close.is(")")) {
                    refuse!(token.span, "this `(` is never closed");
                }
                value
            }
            word if token.kind == Kind::Word => i64::from(word == "true"),
            digits if let Some(value) = integer_value(digits.trim_end_matches(['u', 'U'])) => value.into(),
            _ => refuse!(token.span, "a condition takes whole numbers, not {}", token.quoted()),
        })
    }
}
