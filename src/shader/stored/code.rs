//! Checks a stored SPIR-V module: what a driver sizes its tables by, steps through it with, and binds to it.
//!
//! What the code computes is not checked.

use rustc_hash::FxHashMap;

use super::{Damage, require};
use crate::shader::TextureKind;
use crate::shader::abi::{BOUND_TEXTURES, BUFFER_SET};
use crate::shader::program::Description;
use crate::shader::spirv::{HEADER_WORDS, MAGIC};

const VERSIONS: std::ops::RangeInclusive<u32> = 0x0001_0000..=0x0001_0600;
/// The specification's universal limit.
const MOST_IDS: u32 = 4_194_303;
const MAIN: u32 = u32::from_le_bytes(*b"main");

const OP_ENTRY_POINT: u32 = 15;
const OP_TYPE_IMAGE: u32 = 25;
const OP_TYPE_SAMPLED_IMAGE: u32 = 27;
const OP_TYPE_POINTER: u32 = 32;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const DECORATION_BINDING: u32 = 33;
const DECORATION_SET: u32 = 34;

/// SPIR-V's numbers for the stages.
#[derive(Clone, Copy)]
pub(super) enum Model {
    Vertex = 0,
    Fragment = 4,
    Compute = 5,
}

/// SPIR-V's `Dim` and `Arrayed`.
fn dimensions_of(kind: TextureKind) -> (u32, u32) {
    match kind {
        TextureKind::Flat => (1, 0),
        TextureKind::Array => (1, 1),
        TextureKind::Volume => (2, 0),
        TextureKind::Cube => (3, 0),
    }
}

pub(super) fn check(words: &[u32], model: Model, description: &Description) -> Result<(), Damage> {
    let Some((&[MAGIC, version, _generator, ids, 0], mut rest)) = words.split_first_chunk::<HEADER_WORDS>()
    else {
        return Err(Damage("its code is not SPIR-V"));
    };
    require(VERSIONS.contains(&version) && (1..=MOST_IDS).contains(&ids), "its SPIR-V has a bad header")?;
    let (mut has_entry, mut buffers) = (false, Vec::new());
    // By id. `combined` has the combined samplers' types, the pointers to those, and their variables.
    let (mut bindings, mut images, mut combined) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    while let Some(&first) = rest.first() {
        let (length, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        require((1..=rest.len()).contains(&length), "its SPIR-V is cut short")?;
        match (opcode, &rest[1..length]) {
            (OP_ENTRY_POINT, &[stage, _, MAIN, 0, ..]) => has_entry |= stage == model as u32,
            (OP_DECORATE, &[id, DECORATION_BINDING, binding]) => bindings.extend([(id, binding)]),
            (OP_DECORATE, &[id, DECORATION_SET, BUFFER_SET]) => buffers.push(id),
            (OP_TYPE_IMAGE, &[id, _, dimensions, _, arrayed, ..]) => {
                images.extend([(id, (dimensions, arrayed))])
            }
            (OP_TYPE_SAMPLED_IMAGE, &[id, image]) => combined.extend(images.get(&image).map(|&it| (id, it))),
            (OP_TYPE_POINTER, &[id, _, ty]) | (OP_VARIABLE, &[ty, id, ..]) => {
                combined.extend(combined.get(&ty).map(|&dimensions| (id, dimensions)));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    require(has_entry, "a stage has no entry point")?;
    let bound = description.interface.read_buffers().count();
    let is_bound = |id| bindings.get(id).is_some_and(|&binding| (binding as usize) < bound);
    require(buffers.iter().all(is_bound), "its code and its interface differ about a storage buffer")?;

    // Ready SPIR-V may declare textures that it never reads, and that its interface leaves out.
    let translated = !description.passes.is_empty();
    let fits = |(id, &binding): (&u32, &u32)| match (combined.get(id), binding as usize) {
        (Some(&dimensions), binding @ 1..BOUND_TEXTURES) if translated => {
            let sampler = description.interface.samplers.get(binding - 1);
            sampler.is_some_and(|sampler| dimensions_of(sampler.kind) == dimensions)
        }
        _ => true,
    };
    require(bindings.iter().all(fits), "its code and its interface differ about a sampler")
}
