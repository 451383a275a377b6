//! Follows constants through variables and calls, as a host's compiler does once it has inlined everything.
//!
//! A Vulkan driver is free to approximate `1.0 / 3.0`, or a power that it could have multiplied out, and shaders
//! were never tried that way. The tree stays as it is: the result is [`Facts`] about its expressions, which `emit`
//! acts on. Nothing is inlined. A function is emitted once for each different set of facts that its calls give
//! rise to, which for most is once.

mod counter;
mod folder;
mod known;

use rustc_hash::FxHashMap;

pub use self::counter::Counter;
use super::tree::{ExprId, FunctionId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// The floats with these bits can stand for it, or for what it assigns.
    Floats(Vec<u32>),
    /// It calls this one of [`Folding::versions`].
    Calls(usize),
    /// It is a built-in function that GLSL defines for these arguments.
    Defined,
    /// It is a `pow` to this whole power, which is at least 1.
    WholePower(u32),
    /// It is a `pow` in which a negative base needs no care.
    UnsignedPower,
    /// It is a `smoothstep` from an unknown edge to 0. The hosts turn its `0.0 - from` into `-from`, so that it falls
    /// even when both edges are 0.
    EndsAtZero,
    /// It steps the counter of a loop whose turns no rounding can change.
    Counts,
}

/// What holds in one function, or in the globals' initialisers.
pub type Facts = FxHashMap<ExprId, Fact>;

/// A function, as some of its calls see it.
pub struct Version {
    pub function: FunctionId,
    pub facts: Facts,
}

pub struct Folding {
    pub initialisers: Facts,
    /// Each comes after those that it calls.
    pub versions: Vec<Version>,
    /// The version of the entry point.
    pub entry: usize,
}
