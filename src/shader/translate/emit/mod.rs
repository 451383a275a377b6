//! Linked passes to Vulkan GLSL 450.
//!
//! Each of the author's names gets a prefix that is unique to its declaration, so none can clash with
//! a keyword, with the code in `glsl/`, with another scope, or with another stage in the same text.

mod expression;
mod graphics;
mod maths;
mod pixel;
mod prune;
mod runtime;
mod texture;
mod tiles;
mod uniform;
mod unit;

use rustc_hash::FxHashSet;

pub use self::graphics::{Member, graphics};
pub use self::pixel::{compute, merged};
pub use self::tiles::tiles;
pub use self::unit::demangle;
use self::unit::{Names, UnitWriter};

/// The text of one shader, in the order that its parts depend on each other.
#[derive(Default)]
struct Text {
    runtime: String,
    structs: String,
    helpers: String,
    helper_names: FxHashSet<String>,
    code: String,
    /// It is the tile painter's, where an invocation runs a stage many times, and so `discard` cannot end it.
    is_painted: bool,
}

impl Text {
    fn finish(self) -> String {
        let runtime = prune::reachable(&self.runtime, &[&self.structs, &self.helpers, &self.code]);
        [runtime, self.structs, self.helpers, self.code].concat()
    }
}

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($line:tt)+) => { { let line = format!($($line)+); $text.extend([&*line, "\n"]); } };
}
use put;

fn comma_separated(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}
