//! Compresses a program's SPIR-V, alike in every format. Any change to the result needs a new format.
//!
//! Each operand is stored as its difference from the same operand of the last instruction of its kind.
//! That turns ids into small numbers that are alike in every variant, and deflate then finds the repeats.

use std::sync::Arc;

use super::code::{self, Model};
use super::{Damage, from_bytes, to_bytes};
use crate::shader::program::Description;
use crate::shader::spirv::HEADER_WORDS;
use crate::shader::{Program, ShaderError, Stages, Variant};

const COMPRESSION_LEVEL: u8 = 9;
/// Hundreds of times what a heavy shader takes, so that a small file cannot inflate without bound.
const MOST_INFLATED_BYTES: usize = 64 << 20;

/// The SPIR-V of a precompiled program. A variant is unpacked, and checked, when it is first needed.
#[derive(Clone)]
pub(in crate::shader) struct Packed {
    /// Inflates to one module after another, each a string of bytes with its length in front.
    pub(super) deflated: Arc<[u8]>,
    /// The numbers of each variant's modules: the vertex and the fragment stage, or the compute one.
    pub(super) variants: Vec<(Variant, Vec<u32>)>,
}

impl Packed {
    /// Packs those of these variants that the program has.
    pub(super) fn of(program: &Program, wanted: &[Variant]) -> Result<Self, ShaderError> {
        let present = wanted.iter().copied().filter(|&variant| program.has(variant));
        // The rasteriser can stand in for the painter.
        let present = present.filter(|&variant| program.stages(variant).is_ok() || program.has(variant));
        let mut variants: Vec<_> = present.map(|variant| (variant, Vec::new())).collect();
        let (mut inflated, mut count) = (Vec::new(), 0);
        // Each variant's first module, then each one's second, so that like stages are within deflate's window.
        for stage in 0..2 {
            for (variant, numbers) in &mut variants {
                let stages = program.stages(*variant)?;
                let module = match &*stages {
                    Stages::Graphics { vertex, fragment } => [vertex, fragment][stage],
                    Stages::Compute(compute) if stage == 0 => compute,
                    Stages::Compute(_) => continue,
                };
                inflated.extend(to_bytes(&subtract(module)));
                numbers.push(count);
                count += 1;
            }
        }
        if inflated.len() > MOST_INFLATED_BYTES {
            let reason = format!("a precompiled shader may have {} MiB of code", MOST_INFLATED_BYTES >> 20);
            return Err(ShaderError::unusable(program.name(), reason));
        }
        let deflated = miniz_oxide::deflate::compress_to_vec(&inflated, COMPRESSION_LEVEL).into();
        Ok(Self { deflated, variants })
    }

    pub fn has(&self, variant: Variant) -> bool {
        self.modules_of(variant).is_some()
    }

    fn modules_of(&self, variant: Variant) -> Option<&[u32]> {
        self.variants.iter().find(|(stored, _)| *stored == variant).map(|(_, numbers)| &numbers[..])
    }

    pub fn unpack(&self, variant: Variant, description: &Description) -> Result<Stages, ShaderError> {
        self.stages(variant, description).map_err(|damage| damage.in_file(&description.name))
    }

    fn stages(&self, variant: Variant, description: &Description) -> Result<Stages, Damage> {
        const MISSING: Damage = Damage("a stage is missing");
        let inflated =
            miniz_oxide::inflate::decompress_to_vec_with_limit(&self.deflated, MOST_INFLATED_BYTES)
                .map_err(|_| Damage("its code does not inflate"))?;
        let module = |number: u32, model| {
            let next = |rest| postcard::take_from_bytes::<&[u8]>(rest).ok();
            let mut modules = std::iter::successors(next(&inflated), |&(_, rest)| next(rest));
            let words = add_up(modules.nth(number as usize).ok_or(MISSING)?.0)?;
            code::check(&words, model, description).map(|()| words)
        };
        let is_compute = match variant {
            Variant::IndexedSprites | Variant::BoundSprites | Variant::Mesh => false,
            Variant::Compute | Variant::IndexedTiles | Variant::BoundTiles => true,
        };
        Ok(match (is_compute, self.modules_of(variant)) {
            (true, Some(&[compute])) => Stages::Compute(module(compute, Model::Compute)?),
            (false, Some(&[vertex, fragment])) => Stages::Graphics {
                vertex: module(vertex, Model::Vertex)?,
                fragment: module(fragment, Model::Fragment)?,
            },
            _ => return Err(MISSING),
        })
    }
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

fn add_up(bytes: &[u8]) -> Result<Vec<u32>, Damage> {
    let mut predictor = Predictor::new();
    let word = |difference: i32| {
        let word = predictor.expected().wrapping_add_signed(difference);
        predictor.learn(word);
        word
    };
    Ok(from_bytes::<Vec<i32>>(bytes)?.into_iter().map(word).collect())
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
