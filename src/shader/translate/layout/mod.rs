//! Where each uniform, sampler and table lives in a record.
//!
//! `intrinsics` lists the built-in uniforms that live elsewhere, and `tables` finds the constants that join the uniforms.
//! Storage `buffers` are bound, and take no room in a record.

mod buffers;
mod intrinsics;
mod tables;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::buffers::Buffers;
pub use self::intrinsics::{Intrinsic, intrinsic};
use self::tables::Tables;
use super::Result;
use super::analysis::input_name;
use super::limits::Limit;
use super::link::Linked;
use super::tree::{Role, Struct, Type, Variable};
use crate::shader::abi::{
    BLOCK_RECORD, BLOCK_SLOTS, BOUND_TEXTURES, INTERFACE_VERSION, TextureValue, header_slots, slots_of,
};
use crate::shader::{SamplerInfo, Scalar, Storage, UniformInfo, UniformType};

pub const WORDS_PER_SLOT: u32 = 4;
/// A larger array is kept out of the record, which is copied whenever anything in it changes.
const LARGEST_INLINE_ARRAY: u32 = 32;
/// The words of all uniforms together.
const WORDS: Limit = Limit::new(1 << 20, "uniforms may hold {} numbers at most");
/// A record must fit in the uniform block.
const SLOTS: Limit = Limit::new(
    (BLOCK_SLOTS - BLOCK_RECORD) as usize,
    "uniforms other than arrays of numbers may fill {} `vec4`s at most",
);
const SAMPLERS: Limit =
    Limit::new(BOUND_TEXTURES - 1, "a shader may have {} samplers besides its own texture");

/// The words that a value takes.
pub fn words(ty: &Type) -> u32 {
    match ty {
        Type::Void | Type::Numeric(_) => ty.components() as u32,
        Type::Sampler(_) => slots_of::<TextureValue>() * WORDS_PER_SLOT,
        Type::Array(element, length) => stride(element) * length,
        Type::Struct(definition) => fields(definition).last().map_or(0, |(_, end)| end),
    }
}

/// The words from one element of an array, or column of a matrix, to the next.
pub fn stride(element: &Type) -> u32 {
    words(element).next_multiple_of(if element.numeric().is_some() { 1 } else { WORDS_PER_SLOT })
}

/// The words at which each member starts and ends.
pub fn fields(definition: &Struct) -> impl Iterator<Item = (u32, u32)> {
    definition.fields.iter().scan(0u32, |end, (_, ty)| {
        let alignment = ty.as_vector().map(|vector| u32::from(vector.rows).next_power_of_two());
        let start = end.next_multiple_of(alignment.unwrap_or(WORDS_PER_SLOT));
        *end = start + words(ty);
        Some((start, *end))
    })
}

/// The type and first word of each member, element or column.
pub fn parts(ty: &Type) -> Vec<(Type, u32)> {
    match ty {
        Type::Struct(definition) => ty.parts().into_iter().zip(fields(definition).map(|it| it.0)).collect(),
        _ => (0..).zip(ty.parts()).map(|(index, part)| (part.clone(), index * stride(&part))).collect(),
    }
}

/// Takes a value of this type from the front of `numbers`, and writes it at the start of `place`.
fn store(ty: &Type, numbers: &mut &[f64], place: &mut [u32]) {
    let Some(scalar) = ty.scalar() else {
        return parts(ty).iter().for_each(|(ty, start)| store(ty, numbers, &mut place[*start as usize..]));
    };
    let own = numbers.split_off(..ty.components() as usize).unwrap_or_default();
    place.iter_mut().zip(own).for_each(|(word, &number)| *word = bits(scalar, number));
}

fn bits(scalar: Scalar, number: f64) -> u32 {
    if scalar == Scalar::Float { (number as f32).to_bits() } else { number as i64 as u32 }
}

/// A uniform as declared, in one stage or both.
struct Declared<'a> {
    pass: usize,
    variable: &'a Variable,
    live: bool,
}

impl Declared<'_> {
    fn is_bulk(&self) -> bool {
        let ty = &self.variable.ty;
        matches!(ty, Type::Array(element, _) if element.numeric().is_some())
            && words(ty) > LARGEST_INLINE_ARRAY
    }

    /// The words that it takes in the record, and whether they must start a slot.
    fn footprint(&self) -> (u32, bool) {
        let ty = &self.variable.ty;
        match ty.innermost() {
            Type::Sampler(_) if !self.live => (0, false),
            _ if self.is_bulk() => (1, false),
            _ => (words(ty), ty.as_vector().is_none()),
        }
    }
}

#[derive(Default)]
pub struct Layout {
    pub uniforms: Vec<UniformInfo>,
    pub samplers: Vec<SamplerInfo>,
    pub buffers: Buffers,
    pub record_slots: u32,
    /// By pass and declared name.
    pub storage: FxHashMap<(usize, Rc<str>), Storage>,
    pub tables: Tables,
    /// The array that carries all the tables, which no caller sees.
    pub tables_uniform: Option<UniformInfo>,
}

impl Layout {
    pub fn new(passes: &[Linked]) -> Result<Self> {
        let declared = declarations(passes)?;
        let (starts, mut record_slots) = pack(&declared)?;
        let tables = Tables::find(passes.iter().flat_map(Linked::units));
        let (table_words, tables_pointer) = (tables.words.len(), record_slots * WORDS_PER_SLOT);
        // Tables that do not fit stay in the code.
        let used_words: u32 = declared.iter().map(|uniform| words(&uniform.variable.ty)).sum();
        let free_words = WORDS.most - used_words as usize;
        let has_tables = (1..=free_words).contains(&table_words) && (record_slots as usize) < SLOTS.most;
        record_slots += u32::from(has_tables);

        let mut layout = Self { record_slots, buffers: Buffers::find(passes)?, ..Self::default() };
        let mut block_end = BLOCK_RECORD + record_slots;
        let mut bulk = |pointer_word, words: u32, live: bool| {
            let slots = words.div_ceil(WORDS_PER_SLOT);
            let block_slot = (live && block_end + slots <= BLOCK_SLOTS).then_some(block_end);
            block_end += block_slot.map_or(0, |_| slots);
            Storage::Bulk { pointer_word, block_slot }
        };
        for (uniform, word) in declared.iter().zip(starts) {
            let variable = uniform.variable;
            let in_bulk = uniform.is_bulk().then(|| bulk(word, words(&variable.ty), uniform.live));
            let storage = in_bulk.unwrap_or(Storage::Inline { word });
            layout.storage.insert((uniform.pass, variable.name.clone()), storage);
            let mut initial = variable.value.as_deref().unwrap_or_default();
            layout.list(variable.name.to_string(), &variable.ty, storage, uniform.live, &mut initial);
            SAMPLERS.check(layout.samplers.len(), variable.span)?;
        }
        if has_tables {
            layout.tables_uniform = Some(UniformInfo {
                name: String::new(),
                ty: UniformType { scalar: Scalar::Uint, rows: 1, columns: 1 },
                array_len: Some(table_words as u32),
                initial: tables.words.clone(),
                storage: bulk(tables_pointer, table_words as u32, true),
            });
            layout.tables = tables;
        }
        Ok(layout)
    }

    /// Adds a value to the interface, member by member.
    fn list(&mut self, name: String, ty: &Type, storage: Storage, read: bool, initial: &mut &[f64]) {
        let word = if let Storage::Inline { word } = storage { word } else { 0 };
        let (leaf, array_len) = match ty {
            Type::Array(element, length) => (&**element, Some(*length)),
            other => (other, None),
        };
        match (leaf, array_len) {
            (&Type::Numeric(numeric), _) => {
                let values = initial.split_off(..ty.components() as usize).unwrap_or_default();
                let initial = values.iter().map(|&value| bits(numeric.scalar, value)).collect();
                self.uniforms.push(UniformInfo { name, ty: numeric, array_len, initial, storage });
            }
            (&Type::Sampler(kind), None) => {
                let slot = read.then_some(word / WORDS_PER_SLOT);
                self.samplers.push(SamplerInfo { name, kind, read, slot });
            }
            _ => {
                for (index, (part, start)) in parts(ty).into_iter().enumerate() {
                    let name = match ty {
                        Type::Struct(definition) => format!("{name}.{}", definition.fields[index].0),
                        _ => format!("{name}[{index}]"),
                    };
                    self.list(name, &part, Storage::Inline { word: word + start }, read, initial);
                }
            }
        }
    }
}

/// Whether two stages mean the same type. Each has structs of its own.
fn same_shape(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Struct(one), Type::Struct(other)) => {
            let mut pairs = one.fields.iter().zip(&other.fields);
            one.fields.len() == other.fields.len() && pairs.all(|(a, b)| a.0 == b.0 && same_shape(&a.1, &b.1))
        }
        (Type::Array(one, length), Type::Array(other, same)) => length == same && same_shape(one, other),
        _ => one == other,
    }
}

fn declarations(passes: &[Linked]) -> Result<Vec<Declared<'_>>> {
    let mut declared: Vec<Declared> = Vec::new();
    for (pass, linked) in passes.iter().enumerate() {
        let mut by_name = FxHashMap::default();
        for (_, variable) in linked.units().into_iter().flat_map(|unit| unit.module.with_role(Role::Uniform))
        {
            // A merged pass computes its input, and so has no texture for it.
            let live = variable.live && !(pass > 0 && variable.is_built_in(input_name(linked.dialect)));
            let listed = !variable.built_in || live || matches!(variable.ty, Type::Sampler(_));
            if !listed || intrinsic(variable).is_some() {
                continue;
            }
            let index = *by_name.entry(&variable.name).or_insert(declared.len());
            let Some(first) = declared.get_mut(index) else {
                declared.push(Declared { pass, variable, live });
                continue;
            };
            let agree = same_shape(&first.variable.ty, &variable.ty);
            if !agree && first.live && live {
                let (name, here, there) = (&variable.name, &variable.ty, &first.variable.ty);
                let message = format!("`{name}` is `{here}` here, but `{there}` in the vertex shader");
                return Err(variable
                    .span
                    .problem(message)
                    .with(first.variable.span, "the other declaration"));
            }
            let supersedes = if agree { variable.value.is_some() } else { live };
            if supersedes {
                first.variable = variable;
            }
            first.live |= live;
        }
    }
    Ok(declared)
}

/// Each uniform's first word, and the record's size in slots. No vector straddles two slots.
fn pack(declared: &[Declared]) -> Result<(Vec<u32>, u32)> {
    let mut order: Vec<usize> = (0..declared.len()).collect();
    order.sort_by_key(|&index| match declared[index].footprint() {
        (_, true) => 0,
        (size, false) => 1 + WORDS_PER_SLOT - size,
    });
    let mut filled = vec![WORDS_PER_SLOT; header_slots(INTERFACE_VERSION) as usize];
    let (mut starts, mut total) = (vec![0; declared.len()], 0);
    for index in order {
        let (variable, (size, aligned)) = (declared[index].variable, declared[index].footprint());
        let room = filled.iter().position(|used| !aligned && used + size <= WORDS_PER_SLOT);
        if let Some(slot) = room {
            starts[index] = slot as u32 * WORDS_PER_SLOT + filled[slot];
            filled[slot] += size;
        } else {
            starts[index] = filled.len() as u32 * WORDS_PER_SLOT;
            let slots = (0..size).step_by(WORDS_PER_SLOT as usize);
            filled.extend(slots.map(|done| WORDS_PER_SLOT.min(size - done)));
        }
        total += words(&variable.ty);
        WORDS.check(total, variable.span)?;
        SLOTS.check(filled.len(), variable.span)?;
    }
    Ok((starts, filled.len() as u32))
}
