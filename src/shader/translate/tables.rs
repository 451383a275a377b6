//! Finds the arrays of constants that a stage indexes at run time, if they hold a lot of data.
//!
//! To a software driver such an array is memory that each pixel fills, number by number, and the time that it takes
//! to compile those stores grows faster than their count: two thousand can take over a minute. There, a lookup is
//! a chain of selections instead.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::link::Unit;
use super::tree::{Op, Statement, VariableId};
use super::types::Type;

/// Fewer numbers than this compile quickly as they are, and more would make too long a chain.
const NUMBERS: std::ops::RangeInclusive<usize> = 1024..=16_384;

/// The numbers of each table.
pub type Tables = BTreeMap<VariableId, Rc<[f64]>>;

pub fn find(unit: &Unit) -> Tables {
    let module = &unit.module;
    let indexed = unit.expressions().filter_map(|expr| match (&expr.op, &expr.operands[..]) {
        (Op::Index, [array, index]) if !index.constant => match (&array.op, &array.ty, &expr.ty) {
            (&Op::Variable(id), Type::Array(..), Type::Numeric(_)) if module[id].writes == 0 => Some(id),
            _ => None,
        },
        _ => None,
    });
    let indexed: BTreeSet<_> = indexed.collect();
    let locals = unit.statements().filter_map(|(_, statement)| match statement {
        Statement::Declare(id, value) => Some((*id, value)),
        _ => None,
    });
    let declared = locals.chain(module.variables().map(|(id, global)| (id, &global.initialiser)));
    let tables: Tables = declared
        .filter(|(id, _)| indexed.contains(id))
        .filter_map(|(id, value)| Some((id, module.evaluate(value.as_ref()?)?)))
        .collect();
    let numbers = tables.values().map(|table| table.len()).sum();
    if NUMBERS.contains(&numbers) { tables } else { Tables::new() }
}
