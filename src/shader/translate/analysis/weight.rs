//! Whether a program may be linked with others. A GPU gives a shader the registers of its hungriest branch, so only
//! programs that need few are.

use super::super::link::{Linked, Unit};
use super::super::tree::{Function, Module, Op, Statement, Type};
use crate::shader::Feed;

/// Of expressions in a stage once its calls are inlined.
const MOST_EXPRESSIONS: usize = 1000;
/// A read of a texture counts as this many, for the code around it.
const READ: usize = 150;

pub fn is_light(linked: &Linked) -> bool {
    let Linked { vertex, fragment, varyings, outputs, .. } = linked;
    let is_usual = vertex.uses("gl_Position").is_some()
        && fragment.uses("gl_FragDepthEXT").is_none()
        && outputs[1..].iter().all(Option::is_none)
        && varyings.iter().all(|&(_, to)| !fragment.module[to].flat)
        && linked.sprite_feeds().all(|(_, feed)| feed != Feed::Missing);
    is_usual && linked.varying_components() <= 16 && linked.units().into_iter().all(is_small)
}

fn is_small(unit: &Unit) -> bool {
    let module = &unit.module;
    let mut room = MOST_EXPRESSIONS;
    let is_large = |ty: &Type| matches!(ty, Type::Array(..)) && ty.components() > 16;
    !module
        .variables()
        .any(|(_, variable)| variable.live && !variable.role.is_in_memory() && is_large(&variable.ty))
        && take_room(module, &module[unit.entry], &mut room).is_some()
}

/// `None` once there is none left, which also ends a walk through calls that would take exponential time.
fn take_room(module: &Module, function: &Function, room: &mut usize) -> Option<()> {
    let statements = function.statements().filter(|statement| module.matters(statement));
    for statement in statements {
        // A driver may unroll it.
        let is_loop = matches!(statement, Statement::Loop { .. } | Statement::DoWhile(..));
        *room = room.checked_sub(if is_loop { MOST_EXPRESSIONS / 2 } else { 0 })?;
        for expr in statement.expressions().flat_map(|expr| expr.walk()) {
            *room = room.checked_sub(if matches!(expr.op, Op::Texture(_)) { READ } else { 1 })?;
            if let Op::Call(called) = expr.op {
                take_room(module, &module[called], room)?;
            }
        }
    }
    Some(())
}
