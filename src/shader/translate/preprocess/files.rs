//! The files that the preprocessor reads, and which of them an `#include` stands for.

use rustc_hash::FxHashMap;

use super::super::limits::Limit;
use super::super::{Result, Span, refuse};
use super::{Token, tokenise};
use crate::shader::Source;
use crate::shader::includes::quoted_name;

const BYTES: Limit = Limit::new(Source::MAX_BYTES, "a shader may have {} bytes at most");
/// A file counts each time that it is read.
const INCLUDED_BYTES: Limit = Limit::new(4 * Source::MAX_BYTES, "a stage may include {} bytes at most");
const NESTING: Limit = Limit::new(100, "`#include`s may nest {} deep at most");

/// Those of one stage.
pub struct Files<'a> {
    /// Of the whole program. A span's file is an index into it.
    sources: &'a mut Vec<Source>,
    comments_continue: bool,
    /// For each source that was included: the source that has its text, and its number among that one's includes.
    origins: FxHashMap<u32, (u32, u32)>,
    /// The `#include`s that are being read, each by the origin of its file and its place there.
    open: Vec<((u32, u32), u32)>,
    /// The sources that have said `#pragma once`.
    once: Vec<u32>,
    included_bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a mut Vec<Source>, comments_continue: bool) -> Self {
        let (origins, open, once, included_bytes) = Default::default();
        Self { sources, comments_continue, origins, open, once, included_bytes }
    }

    /// Adds a source to the program's, and gives its tokens.
    pub fn read(&mut self, source: &Source) -> Result<Vec<Token>> {
        let file = self.sources.len() as u32;
        self.sources.push(source.clone());
        BYTES.check(source.text().len(), Span { file, line: 1, start: 0, end: 0 })?;
        tokenise(source.text(), file, self.comments_continue)
    }

    pub(super) fn read_only_once(&mut self, pragma: Span) {
        self.once.push(pragma.file);
    }

    /// The tokens that the `#include` at `span` stands for. [`Files::leave`] must follow them.
    pub(super) fn enter(&mut self, span: Span) -> Result<Vec<Token>> {
        let Some(name) = quoted_name(&self.sources[span.file as usize].text()[span.end as usize..]) else {
            refuse!(span, "`#include` needs a file's name, in quotes or angle brackets");
        };
        let origin @ (root, from) = self.origins.get(&span.file).copied().unwrap_or((span.file, 0));
        let (number, source) = match self.sources[root as usize].included(from, name) {
            Ok((number, source)) => (number, source.clone()),
            Err(reason) => refuse!(span, "`{name}` cannot be included: {reason}"),
        };
        // Files are told apart by their text, since many paths can lead to one.
        let is_spent = self.once.iter().any(|&file| self.sources[file as usize].text() == source.text());
        // A guard would have hidden this line the second time.
        if !is_spent && self.open.contains(&(origin, span.start)) {
            refuse!(span, "`{name}` comes to include itself; give it `#pragma once`, or break the cycle");
        }
        self.open.push((origin, span.start));
        if is_spent {
            return Ok(Vec::new());
        }
        self.included_bytes += source.text().len();
        INCLUDED_BYTES.check(self.included_bytes, span)?;
        NESTING.check(self.open.len(), span)?;
        self.origins.insert(self.sources.len() as u32, (root, number));
        self.read(&source)
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
    }
}
