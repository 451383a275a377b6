//! What the renderer takes for granted of a program or a project, checked of one that comes from a file.
//!
//! A limit here may be raised but never lowered, since files that reach it have been shipped.

use super::{Damage, Packed, require};
use crate::shader::abi::{
    BLOCK_RECORD, BLOCK_SLOTS, BOUND_TEXTURES, MAX_BUFFERS, Slot, TextureValue, header_slots, slots_of,
};
use crate::shader::program::Description;
use crate::shader::{
    Attribute, BufferInfo, ChannelSource, Dialect, Interface, PassKind, ProjectPass, Scalar, Storage,
    UniformInfo, Variant,
};

const SLOT_WORDS: u64 = (size_of::<Slot>() / size_of::<u32>()) as u64;
const UNIFORM_WORDS: u64 = 1 << 20;
const DECLARED_ATTRIBUTES: usize = 64;
const READ_ATTRIBUTES: usize = 16;
const OUTPUTS: u32 = 4;
const VARYING_COMPONENTS: u32 = 124;
const CHANNELS: u8 = 4;
const BUFFERS: u8 = 4;

pub(super) fn program(description: &Description, packed: &Packed) -> Result<(), Damage> {
    require(packed.has(Variant::BoundSprites), "it lacks the variant that every other falls back on")?;
    let interface = &description.interface;
    let Interface { dialect, samplers, attributes, outputs, varying_components, .. } = interface;
    require(samplers.len() < BOUND_TEXTURES, "it has too many samplers")?;
    require(
        *dialect != Dialect::Shadertoy || samplers.len() >= CHANNELS.into(),
        "a Shadertoy shader lacks a channel",
    )?;
    let is_possible = |&Attribute { components, columns, scalar, .. }: &Attribute| {
        let most_columns = if scalar == Scalar::Float && components > 1 { 4 } else { 1 };
        (1..=4).contains(&components) && (1..=most_columns).contains(&columns) && scalar != Scalar::Bool
    };
    require(attributes.iter().all(is_possible), "an attribute has an impossible type")?;
    let locations = attributes.iter().filter(|one| one.read).map(|one| usize::from(one.columns));
    require(
        attributes.len() <= DECLARED_ATTRIBUTES && locations.sum::<usize>() <= READ_ATTRIBUTES,
        "it has too many attributes",
    )?;
    require(interface.read_buffers().count() <= MAX_BUFFERS, "it has too many storage buffers")?;
    let has_size = |buffer: &BufferInfo| buffer.stride.unwrap_or(buffer.fixed_size) > 0;
    require(interface.buffers.iter().all(has_size), "a storage buffer has no size")?;
    require(outputs >> OUTPUTS == 0, "it has too many colour outputs")?;
    require(*varying_components <= VARYING_COMPONENTS, "it has too many varyings")?;
    layout(interface, header_slots(description.interface_version))
}

/// Everything must have a place of its own: a uniform that overlapped a sampler's value or an array's slot
/// number would let a caller write numbers that the renderer then follows.
fn layout(interface: &Interface, header_slots: u32) -> Result<(), Damage> {
    require(
        (header_slots..=BLOCK_SLOTS - BLOCK_RECORD).contains(&interface.record_slots),
        "its record has an impossible size",
    )?;
    let mut record = Room::new(u64::from(interface.record_slots) * SLOT_WORDS);
    record.claim(0, u64::from(header_slots) * SLOT_WORDS)?;
    let mut uniform_block = Room::new(BLOCK_SLOTS.into());
    uniform_block.claim(0, (BLOCK_RECORD + interface.record_slots).into())?;

    let is_inline = |tables: &UniformInfo| matches!(tables.storage, Storage::Inline { .. });
    require(!interface.tables.as_ref().is_some_and(is_inline), "its tables lie in its record")?;
    let mut total = 0;
    for uniform in interface.uniforms_and_tables() {
        let words = words_of(uniform)?;
        total += words;
        require(total <= UNIFORM_WORDS, "its uniforms are too large")?;
        match uniform.storage {
            Storage::Inline { word } => record.claim(word.into(), words)?,
            Storage::Bulk { pointer_word, block_slot } => {
                record.claim(pointer_word.into(), 1)?;
                block_slot
                    .map_or(Ok(()), |slot| uniform_block.claim(slot.into(), words.div_ceil(SLOT_WORDS)))?;
            }
        }
    }
    for sampler in &interface.samplers {
        require(sampler.read == sampler.slot.is_some(), "a sampler has a place only if it is read")?;
        let words = u64::from(slots_of::<TextureValue>()) * SLOT_WORDS;
        sampler.slot.map_or(Ok(()), |slot| record.claim(u64::from(slot) * SLOT_WORDS, words))?;
    }
    Ok(())
}

fn words_of(UniformInfo { ty, array_len, initial, .. }: &UniformInfo) -> Result<u64, Damage> {
    require(
        (1..=4).contains(&ty.rows) && (1..=4).contains(&ty.columns) && *array_len != Some(0),
        "a uniform has an impossible type",
    )?;
    let words = ty.components() as u64 * u64::from(array_len.unwrap_or(1));
    require(initial.len() as u64 <= words, "a uniform's initialiser is too long")?;
    Ok(words)
}

/// Which words of a record, or slots of the uniform block, are taken.
struct Room(Vec<bool>);

impl Room {
    fn new(size: u64) -> Self {
        Self(vec![false; size as usize])
    }

    fn claim(&mut self, first: u64, count: u64) -> Result<(), Damage> {
        require(first + count <= self.0.len() as u64, "a uniform or sampler lies out of bounds")?;
        let place = &mut self.0[first as usize..][..count as usize];
        require(!place.contains(&true), "a uniform or sampler overlaps something else")?;
        place.fill(true);
        Ok(())
    }
}

pub(super) fn project(passes: &[ProjectPass]) -> Result<(), Damage> {
    let Some((ProjectPass { kind: PassKind::Image, .. }, earlier)) = passes.split_last() else {
        return Err(Damage("its last pass is not the Image"));
    };
    let holds_pixels =
        |pass: &ProjectPass| matches!(pass.kind, PassKind::Buffer(..BUFFERS) | PassKind::Cubemap);
    require(earlier.iter().all(holds_pixels), "a pass before the last is no buffer or cube map")?;
    for ProjectPass { program, inputs, .. } in passes {
        require(program.interface().dialect == Dialect::Shadertoy, "a pass is not a Shadertoy shader")?;
        require(
            inputs.is_sorted_by(|one, next| one.channel < next.channel)
                && inputs.iter().all(|input| input.channel < CHANNELS),
            "a pass has impossible channels",
        )?;
        for input in inputs {
            if let ChannelSource::Pass(kind) = input.source {
                require(
                    earlier.iter().any(|pass| pass.kind == kind),
                    "a channel reads a pass that is not there",
                )?;
            }
        }
    }
    Ok(())
}
