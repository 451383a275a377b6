//! Why a shader could not be loaded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::debug_as_display;

/// A shader could not be read, compiled or linked. `Debug` gives the same report as `Display`.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum ShaderError {
    /// A file or folder could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// The source has a mistake, or its stages do not fit together.
    #[error("{0}")]
    Compile(Box<CompileError>),
    /// The input is not in a form or language that can be used here.
    #[error("{name}: {reason}")]
    Unusable {
        /// The file or shader.
        name: String,
        /// What is wrong, and the cure.
        reason: String,
    },
    /// The compiler itself failed.
    #[error("the shader compiler failed: {0}")]
    Compiler(String),
}

debug_as_display!(ShaderError);

impl ShaderError {
    pub(crate) fn unusable(name: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self::Unusable { name: name.to_string(), reason: reason.into() }
    }

    pub(crate) fn holds_project(name: impl fmt::Display) -> Self {
        Self::unusable(name, "this holds a project; load it as a `Project`")
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Read { path: path.to_owned(), cause }
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// A mistake in a shader's source. `Display` and `Debug` give the message with the line quoted.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{report}")]
#[non_exhaustive]
pub struct CompileError {
    /// The name of the [`Source`](crate::shader::Source) that has it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// What is wrong, in the author's spelling.
    pub message: String,
    pub(crate) report: String,
}

debug_as_display!(CompileError);
