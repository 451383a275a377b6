//! Follows constants through variables and calls, as a host's compiler does once it has inlined everything.
//!
//! A Vulkan driver is free to approximate `1.0 / 3.0`, or a power that it could have multiplied out, and shaders
//! were never tried that way. The tree stays as it is: the result is [`Facts`] about its expressions, which `emit`
//! acts on. Nothing is inlined. A function is emitted once for each different set of facts that its calls give
//! rise to, which for most is once.

mod effects;
mod folder;
mod value;

use rustc_hash::FxHashMap;

use self::folder::Folder;
use super::live::Live;
use super::tree::{Expr, FunctionId, Module};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// It always comes to the floats with these bits, and has no effect but that of its own assignment.
    Floats(Vec<u32>),
    /// It calls this one of [`Folding::versions`].
    Calls(usize),
    /// It is a built-in function that GLSL defines for these arguments.
    Defined,
    /// It is a `pow` to this whole power, which is at least 1.
    WholePower(u32),
    /// It is a `pow` in which a negative base needs no care.
    UnsignedPower,
    /// It adds the same floats to a variable in each turn of a loop.
    Stride,
}

/// What holds in one function, or in the globals' initialisers.
pub struct Facts(FxHashMap<*const Expr, Fact>);

impl Facts {
    pub fn of(&self, expr: &Expr) -> Option<&Fact> {
        self.0.get(&std::ptr::from_ref(expr))
    }
}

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

impl Folding {
    pub fn new(module: &Module, live: &Live, entry: FunctionId) -> Self {
        Folder::new(module, live).run(entry)
    }
}
