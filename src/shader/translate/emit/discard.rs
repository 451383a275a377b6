//! The code for [`LateDiscards`](super::super::discards::LateDiscards).

use super::super::tree::{Function, Statement};
use super::unit::UnitWriter;

/// Fine derivatives tell whether all four pixels of a quad are marked, in which case none needs the others.
pub const LATE_DISCARDS: &str = "
bool discarded = false;
uint turns_since_discard = 0u;
void discard_whole_quad() {
    float row = float(discarded) * float(dFdxFine(float(discarded)) == 0.0);
    if (row * float(dFdyFine(row) == 0.0) != 0.0) discard;
}
";

impl UnitWriter<'_> {
    pub fn discard(&self) -> &'static str {
        if self.names.unit.late_discards.is_some() { "discarded = true;" } else { "discard;" }
    }

    /// A loop's condition, with any limit on the turns that a discarded pixel takes.
    pub fn limited(&self, a_loop: &Statement, condition: String) -> String {
        match self.names.unit.late_discards.as_ref().and_then(|late| late.turns(a_loop)) {
            Some(turns) => format!("(turns_since_discard += uint(discarded)) <= {turns}u && {condition}"),
            None => condition,
        }
    }

    /// Whether to try `discard_whole_quad` after one of a function's outermost statements. That keeps the saving of
    /// an early discard, but only in the author's entry point is the whole quad sure to be there.
    pub fn quad_may_leave(&self, function: &Function, statement: &Statement) -> bool {
        matches!(&*function.name, "main" | "mainImage" | "mainCubemap")
            && self.names.unit.late_discards.as_ref().is_some_and(|late| late.may_discard(statement))
    }
}
