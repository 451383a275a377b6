//! Text to tokens. Unknown characters are tokens too: they are an error only if they reach the parser.

use std::rc::Rc;

use super::super::{Result, Span, limits, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro but came out of that macro, and so is never expanded.
    pub inert: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, follows_space: false, inert: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    /// Refuses a character that can stand only in a comment.
    pub fn check(&self) -> Result<()> {
        if self.kind == Kind::Symbol && !self.text.is_ascii() {
            refuse!(self.span, "this is {}; retype or delete it", self.quoted());
        }
        Ok(())
    }

    /// How a message refers to it.
    pub fn quoted(&self) -> String {
        match (self.kind, self.text.chars().next()) {
            (Kind::Symbol, Some(odd)) if !odd.is_ascii_graphic() => {
                format!("{} (U+{:04X})", character_name(odd), odd as u32)
            }
            (Kind::End, _) => "the end of the file".to_owned(),
            _ => format!("`{}`", self.text),
        }
    }
}

/// Names what word processors and web pages put into code that is copied from them.
fn character_name(character: char) -> &'static str {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{ff0d}' => "a typographic dash in place of `-`",
        '\u{d7}' | '\u{b7}' | '\u{2217}' | '\u{22c5}' => "a multiplication sign in place of `*`",
        '\u{2018}'..='\u{201f}' => "a curly quote",
        '\u{200b}'..='\u{200d}' | '\u{2060}' => "an invisible zero-width space",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "an invisible direction mark"
        }
        '\u{ad}' => "an invisible soft hyphen",
        '\u{ff01}'..='\u{ff5e}' => "a full-width character",
        _ if character.is_alphabetic() => "a letter that is not ASCII",
        _ => "a character that GLSL does not have",
    }
}

/// Longest first.
const LONG_SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##",
];
const SPLICE: &str = "\\\n";

/// Splits `text`, whose lines end in `\n`. The last token is [`Kind::End`].
///
/// In GLSL ES 3.00, but not in 1.00, a backslash at the end of a `//` comment continues the comment.
pub fn tokenise(text: &str, file: u32, comments_continue: bool) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let (mut rest, mut line) = (text, 1);
    let (mut starts_line, mut follows_space) = (true, false);
    while let Some(first) = rest.chars().next() {
        let start = (text.len() - rest.len()) as u32;
        let span = |length: usize| Span { file, line, start, end: start + length as u32 };
        let length = if rest.starts_with(SPLICE) {
            SPLICE.len()
        } else if let Some(length) = blank_length(rest, first, comments_continue) {
            starts_line |= first == '\n';
            follows_space = true;
            length
        } else if rest.starts_with("/*") {
            refuse!(span(2), "this comment never ends; close it with `*/`");
        } else {
            let (kind, length) = measure(rest, first);
            limits::TOKEN_LENGTH.check(length, span(1))?;
            limits::TOKENS.check(tokens.len() + 1, span(length))?;
            let spelling = &rest[..length];
            let text =
                if spelling.contains(SPLICE) { spelling.replace(SPLICE, "").into() } else { spelling.into() };
            tokens.push(Token { kind, text, span: span(length), starts_line, follows_space, inert: false });
            (starts_line, follows_space) = (false, false);
            length
        };
        line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
        rest = &rest[length..];
    }
    let end = tokens.last().map_or(Span { file, line: 1, start: 0, end: 0 }, |last| last.span);
    tokens.push(Token { starts_line: true, ..Token::new(Kind::End, "", end) });
    Ok(tokens)
}

/// The length of the space, comment or fold mark at the start of `text`.
fn blank_length(text: &str, first: char, comments_continue: bool) -> Option<usize> {
    let line_length = |from: usize, continues: bool| {
        let mut ends = text[from..].match_indices('\n').map(|(at, _)| from + at);
        ends.find(|&at| !(continues && text[..at].ends_with('\\'))).unwrap_or(text.len())
    };
    match first {
        '/' => match text[1..].trim_start_matches(SPLICE) {
            rest if rest.starts_with('/') => Some(line_length(text.len() - rest.len(), comments_continue)),
            rest => rest.strip_prefix('*')?.find("*/").map(|inside| text.len() - rest.len() + inside + 3),
        },
        // The editor's fold marks are followed by free text.
        '#' if text.starts_with("#region") || text.starts_with("#endregion") => Some(line_length(0, false)),
        // Joined files leave byte order marks in the middle, and some tools leave a terminator at the end.
        '\u{feff}' | '\0' | '\x1a' => Some(first.len_utf8()),
        _ => first.is_whitespace().then(|| first.len_utf8()),
    }
}

fn measure(text: &str, first: char) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let number = first.is_ascii_digit() || first == '.' && bytes.get(1).is_some_and(u8::is_ascii_digit);
    if !number && !in_word(bytes[0]) {
        let after = |symbol: &&str| {
            symbol.chars().try_fold(text, |rest, part| rest.trim_start_matches(SPLICE).strip_prefix(part))
        };
        let long = LONG_SYMBOLS.iter().filter(|symbol| symbol.starts_with(first)).find_map(after);
        return (Kind::Symbol, long.map_or(first.len_utf8(), |rest| text.len() - rest.len()));
    }
    let hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [byte, ..] if in_word(byte) => 1,
            [b'.', ..] if number && !bytes[..length].contains(&b'.') => 1,
            [b'+' | b'-', ..] if number && !hexadecimal && bytes[length - 1].eq_ignore_ascii_case(&b'e') => 1,
            [b'\\', b'\n', byte, ..] if in_word(byte) => 3,
            _ => return (if number { Kind::Number } else { Kind::Word }, length),
        };
    }
}

/// The 32 bits of a decimal, octal or hexadecimal literal without a suffix.
pub fn integer_value(digits: &str) -> Option<u32> {
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => u32::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}
