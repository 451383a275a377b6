//! Compresses a program's SPIR-V to about a tenth.
//!
//! Each operand is stored as its difference from the same operand of the last instruction of its kind.
//! That turns ids into small numbers that are alike in every variant, and deflate then finds the repeats.

use rustc_hash::FxHashMap;

use super::precompiled::to_bytes;
use super::spirv::HEADER_WORDS;
use super::{Stages, Variant};

const COMPRESSION_LEVEL: u8 = 9;
/// No program's SPIR-V is larger, so neither may a packed one's be.
const MOST_UNPACKED_BYTES: usize = 256 << 20;

/// Each variant's first module, then each one's second, so that like stages are within deflate's window.
type Differences = [[Option<Vec<i32>>; Variant::ALL.len()]; 2];

pub fn pack(variants: [Option<&Stages>; Variant::ALL.len()]) -> Vec<u8> {
    let module = |stages: Option<&Stages>, second: bool| match stages? {
        Stages::Graphics { vertex, fragment } => Some(subtract(if second { fragment } else { vertex })),
        Stages::Compute(compute) => (!second).then(|| subtract(compute)),
    };
    let differences: Differences = [false, true].map(|second| variants.map(|stages| module(stages, second)));
    miniz_oxide::deflate::compress_to_vec(&to_bytes(&differences), COMPRESSION_LEVEL)
}

pub fn unpack(packed: &[u8]) -> Option<[Option<Stages>; Variant::ALL.len()]> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MOST_UNPACKED_BYTES).ok()?;
    let [first, second]: Differences = postcard::from_bytes(&bytes).ok()?;
    Some(std::array::from_fn(|variant| {
        let first = add_up(first[variant].as_deref()?);
        Some(match &second[variant] {
            Some(fragment) => Stages::Graphics { vertex: first, fragment: add_up(fragment) },
            None => Stages::Compute(first),
        })
    }))
}

fn subtract(module: &[u32]) -> Vec<i32> {
    let mut predictor = Predictor::default();
    let difference = |&word: &u32| {
        let expected = predictor.expected();
        predictor.learn(word);
        word.wrapping_sub(expected).cast_signed()
    };
    module.iter().map(difference).collect()
}

fn add_up(differences: &[i32]) -> Vec<u32> {
    let mut predictor = Predictor::default();
    let word = |&difference: &i32| {
        let word = predictor.expected().wrapping_add_signed(difference);
        predictor.learn(word);
        word
    };
    differences.iter().map(word).collect()
}

/// Follows a module word by word.
struct Predictor {
    opcode: u16,
    /// The next word's place in its instruction, whose length is `length`.
    place: u32,
    length: u32,
    last: FxHashMap<(u16, u32), u32>,
}

impl Default for Predictor {
    /// The header counts as an instruction that has begun.
    fn default() -> Self {
        Self { opcode: 0, place: 0, length: HEADER_WORDS as u32, last: FxHashMap::default() }
    }
}

impl Predictor {
    fn expected(&self) -> u32 {
        self.last.get(&(self.opcode, self.place)).copied().unwrap_or(0)
    }

    fn learn(&mut self, word: u32) {
        if self.place < self.length {
            self.last.insert((self.opcode, self.place), word);
            self.place += 1;
        } else {
            (self.opcode, self.length, self.place) = (word as u16, word >> 16, 1);
        }
    }
}
