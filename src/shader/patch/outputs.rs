//! Fits a fragment stage's outputs to the attachments of a pass.

use super::{Module, OUTPUT, op};

const LOCATION: u32 = 30;
const INDEX: u32 = 32;

/// Takes out the output for dual-source blending, which is only ever written whole. `None` if the module is damaged.
pub(crate) fn without_second_source(code: &[u32]) -> Option<Vec<u32>> {
    let mut module = Module::parse(code)?;
    let second =
        module.all(op::DECORATE).find(|operands| operands.get(1..) == Some(&[INDEX, 1])).map(|it| it[0]);
    module.instructions.retain_mut(|(opcode, operands)| match *opcode {
        op::DECORATE | op::STORE => operands.first() != second.as_ref(),
        op::VARIABLE => operands.get(1) != second.as_ref(),
        op::ENTRY_POINT => {
            // Its model, its function and the two words of "main" come before the variables.
            let place = operands.iter().skip(4).position(|&variable| Some(variable) == second);
            place.map(|place| operands.remove(4 + place));
            true
        }
        _ => true,
    });
    Some(module.assemble())
}

/// Moves every colour output up by `first` locations, and writes transparent black to each location in the bit set
/// `zeroed`. `None` if the module is damaged.
pub(crate) fn place_outputs(code: &[u32], first: u32, zeroed: u32) -> Option<Vec<u32>> {
    let mut module = Module::parse(code)?;
    let outputs = module.variables_in(&[OUTPUT]);
    for (opcode, operands) in &mut module.instructions {
        if let (op::DECORATE, [target, LOCATION, location]) = (*opcode, &mut operands[..])
            && outputs.contains(target)
        {
            *location += first;
        }
    }
    for location in (0..u32::BITS).filter(|location| zeroed >> location & 1 == 1) {
        add_zero_output(&mut module, location)?;
    }
    Some(module.assemble())
}

fn add_zero_output(module: &mut Module, location: u32) -> Option<()> {
    let float = module.type_id(op::TYPE_FLOAT, &[32]);
    let colour = module.type_id(op::TYPE_VECTOR, &[float, 4]);
    let [pointer, zero, output] = [(); 3].map(|()| module.new_id());
    module.declare((op::TYPE_POINTER, vec![pointer, OUTPUT, colour]));
    module.declare((op::CONSTANT_NULL, vec![colour, zero]));
    module.declare((op::VARIABLE, vec![pointer, output, OUTPUT]));
    let (entry_point, decorations) = (module.position(op::ENTRY_POINT)?, module.position(op::DECORATE)?);
    let instructions = &mut module.instructions;
    instructions.insert(decorations, (op::DECORATE, vec![output, LOCATION, location]));
    instructions[entry_point].1.push(output);

    // A function's variables must come first in it.
    let main = instructions[entry_point].1.get(1).copied();
    let start =
        instructions.iter().position(|(opcode, it)| *opcode == op::FUNCTION && it.get(1).copied() == main)?;
    let is_preamble = |opcode: &u32| [op::FUNCTION, op::LABEL, op::VARIABLE].contains(opcode);
    let body = start + instructions[start..].iter().position(|(opcode, _)| !is_preamble(opcode))?;
    instructions.insert(body, (op::STORE, vec![output, zero]));
    Some(())
}
