//! Compresses a program's SPIR-V.
//!
//! Each operand is stored as its difference from the same operand of the last instruction of its kind.
//! That turns ids into small numbers that are alike in every variant, and deflate then finds the repeats.

use super::precompiled::to_bytes;
use super::spirv::HEADER_WORDS;
use super::{Stages, Variant};

const COMPRESSION_LEVEL: u8 = 9;
/// No program's SPIR-V is larger, so neither may a packed one's be.
const MOST_UNPACKED_BYTES: usize = 256 << 20;

/// Each variant's first module, then each one's second, so that like stages are within deflate's window.
/// An absent module is empty.
type Modules<T> = [[T; Variant::ALL.len()]; 2];

pub fn pack(variants: [Option<&Stages>; Variant::ALL.len()]) -> Vec<u8> {
    let module = |stages: Option<&Stages>, second: bool| match stages {
        Some(Stages::Graphics { vertex, fragment }) => subtract(if second { fragment } else { vertex }),
        Some(Stages::Compute(compute)) if !second => subtract(compute),
        _ => Vec::new(),
    };
    let modules: Modules<_> = [false, true].map(|second| variants.map(|stages| module(stages, second)));
    miniz_oxide::deflate::compress_to_vec(&to_bytes(&modules), COMPRESSION_LEVEL)
}

pub fn unpack(packed: &[u8], variant: Variant) -> Option<Stages> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MOST_UNPACKED_BYTES).ok()?;
    let modules: Modules<&[u8]> = postcard::from_bytes(&bytes).ok()?;
    let [first, second] = modules.map(|stage| add_up(stage[variant as usize]));
    Some(match variant {
        Variant::Compute => Stages::Compute(first?),
        _ => Stages::Graphics { vertex: first?, fragment: second? },
    })
}

fn subtract(module: &[u32]) -> Vec<u8> {
    let mut predictor = Predictor::new();
    let difference = |&word: &u32| {
        let expected = *predictor.expected();
        predictor.learn(word);
        word.wrapping_sub(expected).cast_signed()
    };
    to_bytes(&module.iter().map(difference).collect::<Vec<_>>())
}

fn add_up(bytes: &[u8]) -> Option<Vec<u32>> {
    let mut predictor = Predictor::new();
    let word = |difference: i32| {
        let word = predictor.expected().wrapping_add_signed(difference);
        predictor.learn(word);
        word
    };
    Some(postcard::from_bytes::<Vec<i32>>(bytes).ok()?.into_iter().map(word).collect())
}

/// Follows a module word by word.
struct Predictor {
    opcode: u8,
    /// The next word's place in its instruction, whose length is `length`.
    place: usize,
    length: usize,
    /// By the opcode's low byte and by place. Rare opcodes and late operands share entries, which costs little.
    last: [[u32; 8]; 256],
}

impl Predictor {
    /// The header counts as an instruction that has begun.
    fn new() -> Self {
        Self { opcode: 0, place: 0, length: HEADER_WORDS, last: [[0; _]; _] }
    }

    fn expected(&mut self) -> &mut u32 {
        let operands = &mut self.last[usize::from(self.opcode)];
        let place = if self.place < self.length { self.place.min(operands.len() - 1) } else { 0 };
        &mut operands[place]
    }

    fn learn(&mut self, word: u32) {
        if self.place < self.length {
            *self.expected() = word;
            self.place += 1;
        } else {
            (self.opcode, self.length, self.place) = (word as u8, (word >> 16) as usize, 1);
        }
    }
}
