//! What is wrong with a shader, and where.

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;

use crate::shader::{CompileError, ShaderError, Source};

/// A token's place in one of a program's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug)]
pub struct Problem {
    message: String,
    span: Span,
    related: Option<(Span, &'static str)>,
}

pub type Result<T, E = Box<Problem>> = std::result::Result<T, E>;

impl Span {
    pub fn problem(self, message: impl Into<String>) -> Box<Problem> {
        Box::new(Problem { message: message.into(), span: self, related: None })
    }
}

/// Returns a [`Problem`] at a span, with a formatted message.
macro_rules! refuse {
    ($span:expr, $($message:tt)+) => {
        return Err($span.problem(format!($($message)+)))
    };
}
pub(super) use refuse;

/// Longer lines are not quoted: a minified shader would fill the screen.
const LONGEST_QUOTED_LINE: usize = 400;

impl Problem {
    /// Adds a second place that the reader must look at.
    pub fn with(mut self: Box<Self>, span: Span, label: &'static str) -> Box<Self> {
        self.related = Some((span, label));
        self
    }

    pub fn into_error(self, sources: &[Source]) -> ShaderError {
        let source = &sources[self.span.file as usize];
        let before = &source.text()[..self.span.start as usize];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let (line, column) = (self.span.line, before[line_start..].chars().count() as u32 + 1);
        let line_length = source.text()[line_start..].lines().next().map_or(0, str::len);
        let report = (line_length <= LONGEST_QUOTED_LINE)
            .then(|| self.quote(sources))
            .flatten()
            .unwrap_or_else(|| format!("{}\n  at {}:{line}:{column}", self.message, source.name()));
        let file = source.name().to_owned();
        ShaderError::Compile(Box::new(CompileError { file, line, column, message: self.message, report }))
    }

    fn quote(&self, sources: &[Source]) -> Option<String> {
        let mut files = SimpleFiles::new();
        for source in sources {
            files.add(source.name(), source.text());
        }
        let range = |span: Span| span.start as usize..span.end as usize;
        let primary = Label::primary(self.span.file as usize, range(self.span));
        let related = self
            .related
            .map(|(span, text)| Label::secondary(span.file as usize, range(span)).with_message(text));
        let labels = [primary].into_iter().chain(related).collect();
        let diagnostic = Diagnostic::error().with_message(&self.message).with_labels(labels);
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        let report = term::emit_into_string(&config, &files, &diagnostic).ok()?;
        Some(report.trim_start_matches("error: ").trim_end().to_owned())
    }
}
