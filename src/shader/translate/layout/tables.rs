//! Copies large arrays of constants that are indexed at run time into memory beside the uniforms, for software drivers.
//!
//! In SPIR-V such an array is a variable, which each place that reads it fills anew. A software driver compiles a store
//! for every number, and can take minutes over a few thousand. OpenGL's compilers make them uniforms too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::link::Unit;
use super::super::tree::{Expr, ExprId, Op, Statement, Type, VariableId};
use super::{WORDS_PER_SLOT, store, words};

/// An array of fewer numbers is most often read by a loop that the driver unrolls, which leaves nothing of it.
const LARGE: u64 = 128;
/// If a stage's reads would fill this many numbers in all, its small arrays move too.
const MANY: u64 = 768;

#[derive(Default)]
pub struct Tables {
    /// Every table, laid out as a uniform is. Each starts a slot.
    pub words: Vec<u32>,
    /// The word at which a table starts, for the array in each `array[index]` that reads it, and for its initialiser.
    starts: FxHashMap<ExprId, u32>,
}

impl Tables {
    pub fn find<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Self {
        let mut tables = Self::default();
        let mut by_contents = FxHashMap::default();
        for unit in units {
            let mut reads = reads(unit);
            let are_many = reads.iter().map(|(array, _)| array.ty.components()).sum::<u64>() >= MANY;
            reads.retain(|(array, _)| are_many || array.ty.components() >= LARGE);
            let mut by_variable = FxHashMap::default();
            for (array, constant) in reads {
                let mut add = || {
                    let mut table = vec![0; words(&array.ty).next_multiple_of(WORDS_PER_SLOT) as usize];
                    store(&array.ty, &mut &*unit.module.evaluate(constant)?, &mut table);
                    Some(*by_contents.entry(table).or_insert_with_key(|table| tables.append(table)))
                };
                let start = match array.op {
                    Op::Variable(id) => *by_variable.entry(id).or_insert_with(add),
                    _ => add(),
                };
                let Some(start) = start else { continue };
                tables.starts.extend([array, constant].map(|expr| (expr.id(), start)));
            }
        }
        tables
    }

    fn append(&mut self, table: &[u32]) -> u32 {
        let start = self.words.len() as u32;
        self.words.extend(table);
        start
    }

    /// The word at which `array` starts, if it is read from a table here.
    pub fn start_of(&self, array: &Expr) -> Option<u32> {
        self.starts.get(&array.id()).copied()
    }

    /// Whether `expr` is an element of a table, or a part of one.
    pub fn hold(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Index | Op::Field(_))
            && (self.start_of(&expr.operands[0]).is_some() || self.hold(&expr.operands[0]))
    }
}

/// Each array that is indexed at run time and never changes, with the constant that it equals.
fn reads(unit: &Unit) -> Vec<(&Expr, &Expr)> {
    let module = &unit.module;
    let arrays = unit.expressions().filter_map(|expr| match (&expr.op, &expr.operands[..]) {
        (Op::Index, [array, index]) if !index.constant && matches!(array.ty, Type::Array(..)) => Some(array),
        _ => None,
    });
    let assigned: FxHashSet<VariableId> =
        unit.expressions().flat_map(|expr| module.targets(expr)).filter_map(Expr::root).collect();
    let locals = unit.statements().filter_map(|statement| match statement {
        Statement::Declare(id, Some(value)) => Some((*id, value)),
        _ => None,
    });
    let mut unchanging: FxHashMap<_, _> = locals.chain(module.live_initialisers()).collect();
    unchanging.retain(|id, value| value.constant && !assigned.contains(id));
    let reads = arrays.filter_map(|array| match array.op {
        _ if array.constant => Some((array, array)),
        Op::Variable(id) => Some((array, *unchanging.get(&id)?)),
        _ => None,
    });
    reads.collect()
}
