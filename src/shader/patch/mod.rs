//! Small changes to finished SPIR-V, for what is known only when a pipeline is made. They need no compiler.
//!
//! This file takes a module apart. `older` suits it to Vulkan 1.1, and `outputs` to a pass with several attachments.

mod older;
mod outputs;

pub(crate) use self::older::for_vulkan_1_1;
pub(crate) use self::outputs::{place_outputs, without_second_source};
use super::spirv::HEADER_WORDS;

/// The opcodes in use here, by their names in the specification.
mod op {
    pub const EXTENSION: u32 = 10;
    pub const ENTRY_POINT: u32 = 15;
    pub const CAPABILITY: u32 = 17;
    pub const TYPE_VOID: u32 = 19;
    pub const TYPE_BOOL: u32 = 20;
    pub const TYPE_FLOAT: u32 = 22;
    pub const TYPE_VECTOR: u32 = 23;
    pub const TYPE_MATRIX: u32 = 24;
    pub const TYPE_ARRAY: u32 = 28;
    pub const TYPE_STRUCT: u32 = 30;
    pub const TYPE_POINTER: u32 = 32;
    pub const TYPE_FUNCTION: u32 = 33;
    pub const CONSTANT: u32 = 43;
    pub const CONSTANT_NULL: u32 = 46;
    pub const SPEC_CONSTANT_COMPOSITE: u32 = 51;
    pub const SPEC_CONSTANT_OP: u32 = 52;
    pub const FUNCTION: u32 = 54;
    pub const VARIABLE: u32 = 59;
    pub const STORE: u32 = 62;
    pub const DECORATE: u32 = 71;
    pub const COMPOSITE_CONSTRUCT: u32 = 80;
    pub const COMPOSITE_EXTRACT: u32 = 81;
    pub const SELECT: u32 = 169;
    pub const LABEL: u32 = 248;
    pub const COPY_LOGICAL: u32 = 400;
}

/// Storage classes.
const INPUT: u32 = 1;
const OUTPUT: u32 = 3;

/// An opcode and its operands.
type Instruction = (u32, Vec<u32>);

struct Module {
    header: [u32; HEADER_WORDS],
    instructions: Vec<Instruction>,
}

impl Module {
    const VERSION: usize = 1;
    const NEXT_ID: usize = 3;

    /// `None` if the words do not divide into instructions.
    fn parse(code: &[u32]) -> Option<Self> {
        let (&header, mut rest) = code.split_first_chunk()?;
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let words;
            (words, rest) = rest.split_at_checked((first >> 16) as usize)?;
            instructions.push((first & 0xFFFF, words.get(1..)?.to_vec()));
        }
        Some(Self { header, instructions })
    }

    fn assemble(self) -> Vec<u32> {
        let words = |(opcode, operands): Instruction| {
            [(operands.len() as u32 + 1) << 16 | opcode].into_iter().chain(operands)
        };
        self.header.into_iter().chain(self.instructions.into_iter().flat_map(words)).collect()
    }

    fn new_id(&mut self) -> u32 {
        self.header[Self::NEXT_ID] += 1;
        self.header[Self::NEXT_ID] - 1
    }

    /// The operands of each instruction with this opcode.
    fn all(&self, opcode: u32) -> impl Iterator<Item = &[u32]> {
        self.instructions.iter().filter(move |(other, _)| *other == opcode).map(|(_, operands)| &operands[..])
    }

    fn position(&self, opcode: u32) -> Option<usize> {
        self.instructions.iter().position(|(other, _)| *other == opcode)
    }

    /// The variables that are in one of these storage classes.
    fn variables_in(&self, classes: &[u32]) -> Vec<u32> {
        let wanted = |operands: &[u32]| classes.contains(operands.get(2)?).then_some(operands[1]);
        self.all(op::VARIABLE).filter_map(wanted).collect()
    }

    /// Adds a type, constant or variable after all others.
    fn declare(&mut self, instruction: Instruction) {
        let end = self.position(op::FUNCTION).unwrap_or(self.instructions.len());
        self.instructions.insert(end, instruction);
    }

    /// The id of a scalar or vector type, which a module may declare only once.
    fn type_id(&mut self, opcode: u32, operands: &[u32]) -> u32 {
        let known = self.all(opcode).find(|known| known.get(1..) == Some(operands)).map(|known| known[0]);
        known.unwrap_or_else(|| {
            let id = self.new_id();
            self.declare((opcode, [&[id], operands].concat()));
            id
        })
    }
}
