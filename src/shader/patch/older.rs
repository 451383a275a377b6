//! Rewrites SPIR-V 1.4 and 1.5 as 1.3, the newest that Vulkan 1.1 takes.
//!
//! Shaders are compiled to 1.5, and stored files hold that. So this is needed in any case, and compiling to 1.3 as
//! well would be a second way to one end. It covers what a GLSL compiler uses of the two versions.

use rustc_hash::FxHashMap;

use super::{INPUT, Instruction, Module, OUTPUT, op};

const VERSION_1_3: u32 = 0x0001_0300;
const NON_WRITABLE: u32 = 24;
/// The storage classes `Private` and `Function`.
const LOCAL: [u32; 2] = [6, 7];
/// The capabilities that came with this extension, before version 1.5 took them in.
const INDEXING: std::ops::RangeInclusive<u32> = 5301..=5312;
const INDEXING_EXTENSION: &[u8; 28] = b"SPV_EXT_descriptor_indexing\0";

/// `None` if the module is damaged.
pub(crate) fn for_vulkan_1_1(code: &[u32]) -> Option<Vec<u32>> {
    let mut module = Module::parse(code)?;
    if module.header[Module::VERSION] <= VERSION_1_3 {
        return Some(code.to_vec());
    }
    module.header[Module::VERSION] = VERSION_1_3;
    if module.all(op::CAPABILITY).flatten().any(|capability| INDEXING.contains(capability)) {
        let name = INDEXING_EXTENSION.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        let place = module.all(op::CAPABILITY).count();
        module.instructions.insert(place, (op::EXTENSION, name.collect()));
    }

    let (crossing, locals) = (module.variables_in(&[INPUT, OUTPUT]), module.variables_in(&LOCAL));
    let (booleans, instructions) =
        (declare_booleans_first(&mut module)?, std::mem::take(&mut module.instructions));
    let mut rewriter =
        Rewriter { module, booleans, declarations: FxHashMap::default(), types: FxHashMap::default() };
    for (opcode, mut operands) in instructions {
        match (opcode, &operands[..]) {
            // An entry point lists only inputs and outputs. They follow its name, whose last word ends in a zero byte.
            (op::ENTRY_POINT, [_, _, rest @ ..]) => {
                let listed = operands.split_off(3 + rest.iter().position(|word| word >> 24 == 0)?);
                operands.extend(listed.into_iter().filter(|variable| crossing.contains(variable)));
                rewriter.push((opcode, operands));
            }
            (op::DECORATE, [variable, NON_WRITABLE]) if locals.contains(variable) => {}
            (op::COPY_LOGICAL, &[ty, result, value]) => rewriter.copy(ty, result, value)?,
            (op::SELECT, &[ty, result, condition, yes, no]) => {
                rewriter.select(ty, result, condition, [yes, no])?
            }
            (op::SPEC_CONSTANT_OP, &[ty, result, op::SELECT, condition, yes, no]) => {
                let condition = rewriter.spread(condition, ty, op::SPEC_CONSTANT_COMPOSITE)?;
                rewriter.push((opcode, vec![ty, result, op::SELECT, condition, yes, no]));
            }
            _ => rewriter.push((opcode, operands)),
        }
    }
    Some(rewriter.module.assemble())
}

/// Gives the boolean types of one to four components, which any later instruction can then use.
fn declare_booleans_first(module: &mut Module) -> Option<[u32; 4]> {
    let scalar = module.type_id(op::TYPE_BOOL, &[]);
    let [two, three, four] = [2, 3, 4].map(|length| module.type_id(op::TYPE_VECTOR, &[scalar, length]));
    let booleans = [scalar, two, three, four];
    let is_type = |(opcode, _): &Instruction| (op::TYPE_VOID..=op::TYPE_FUNCTION).contains(opcode);
    let first_type = module.instructions.iter().position(is_type)?;
    let is_boolean = |it: &Instruction| is_type(it) && it.1.first().is_some_and(|id| booleans.contains(id));
    module.instructions[first_type..].sort_by_key(|instruction| !is_boolean(instruction));
    Some(booleans)
}

/// Builds the new module, and knows what has been put in it so far.
struct Rewriter {
    module: Module,
    booleans: [u32; 4],
    /// Of types and plain constants, by id.
    declarations: FxHashMap<u32, Instruction>,
    /// Of values, by id.
    types: FxHashMap<u32, u32>,
}

impl Rewriter {
    fn push(&mut self, instruction: Instruction) {
        match (instruction.0, &instruction.1[..]) {
            (op::TYPE_VOID..=op::TYPE_FUNCTION, &[id, ..]) => {
                _ = self.declarations.insert(id, instruction.clone())
            }
            // Whatever makes a value names its type first, and no other instruction after the decorations does.
            (opcode, &[ty, id, ..]) if self.declarations.contains_key(&ty) => {
                self.types.insert(id, ty);
                self.declarations.extend((opcode == op::CONSTANT).then(|| (id, instruction.clone())));
            }
            _ => {}
        }
        self.module.instructions.push(instruction);
    }

    fn add_value(&mut self, opcode: u32, ty: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        self.push((opcode, [&[ty, id], operands].concat()));
        id
    }

    /// The types of a matrix's columns, an array's elements or a structure's members.
    fn parts_of(&self, ty: u32) -> Option<Vec<u32>> {
        let (opcode, operands) = self.declarations.get(&ty)?;
        match (*opcode, &operands[1..]) {
            (op::TYPE_MATRIX, &[column, count]) => Some(vec![column; count as usize]),
            (op::TYPE_ARRAY, [element, length]) => {
                Some(vec![*element; *self.declarations.get(length)?.1.get(2)? as usize])
            }
            (op::TYPE_STRUCT, members) => Some(members.to_vec()),
            _ => None,
        }
    }

    /// Copies, part by part, between two types that differ only in their layout.
    fn copy(&mut self, ty: u32, result: u32, value: u32) -> Option<()> {
        let sources = self.parts_of(*self.types.get(&value)?)?;
        let mut operands = vec![ty, result];
        for (index, (from, to)) in (0..).zip(sources.into_iter().zip(self.parts_of(ty)?)) {
            let part = self.add_value(op::COMPOSITE_EXTRACT, from, &[value, index]);
            let copy = if from == to { part } else { self.module.new_id() };
            if from != to {
                self.copy(to, copy, part)?;
            }
            operands.push(copy);
        }
        self.push((op::COMPOSITE_CONSTRUCT, operands));
        Some(())
    }

    /// Version 1.3 selects only scalars and vectors, by a condition of the same length.
    fn select(&mut self, ty: u32, result: u32, condition: u32, choices: [u32; 2]) -> Option<()> {
        let Some(parts) = self.parts_of(ty) else {
            let condition = self.spread(condition, ty, op::COMPOSITE_CONSTRUCT)?;
            self.push((op::SELECT, [&[ty, result, condition][..], &choices].concat()));
            return Some(());
        };
        let mut operands = vec![ty, result];
        for (index, part) in (0..).zip(parts) {
            let choices = choices.map(|choice| self.add_value(op::COMPOSITE_EXTRACT, part, &[choice, index]));
            let chosen = *operands.push_mut(self.module.new_id());
            self.select(part, chosen, condition, choices)?;
        }
        self.push((op::COMPOSITE_CONSTRUCT, operands));
        Some(())
    }

    /// Repeats a scalar condition for each component of `ty`, with an instruction that makes composites.
    fn spread(&mut self, condition: u32, ty: u32, opcode: u32) -> Option<u32> {
        let is_scalar = *self.types.get(&condition)? == self.booleans[0];
        match self.declarations.get(&ty)? {
            (op::TYPE_VECTOR, operands) if is_scalar => {
                let length = *operands.get(2)? as usize;
                let vector = *self.booleans.get(length.checked_sub(1)?)?;
                Some(self.add_value(opcode, vector, &vec![condition; length]))
            }
            _ => Some(condition),
        }
    }
}
