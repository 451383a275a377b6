//! What a shader takes and gives: enough to feed it, and for an editor to build sliders.

use std::fmt;

use super::Attribute;
use super::abi::Slot;

/// The language that a shader was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// GameMaker's GLSL ES.
    GameMaker,
    /// Shadertoy's `mainImage`.
    Shadertoy,
    /// Vulkan GLSL or SPIR-V, written against ashfx's own interface.
    Vulkan,
}

/// A shader's uniforms, samplers, storage buffers and attributes, under the author's names and in the author's order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interface {
    /// The language of the source.
    pub dialect: Dialect,
    /// Every declared uniform, read or not, but for samplers and the built-in ones.
    pub uniforms: Vec<UniformInfo>,
    /// Every declared sampler, but for the draw's own texture.
    pub samplers: Vec<SamplerInfo>,
    /// Every declared storage buffer.
    pub buffers: Vec<BufferInfo>,
    /// Every declared attribute. A mesh feeds them at consecutive locations, skipping the unread ones.
    pub attributes: Vec<Attribute>,
    /// Bit `n` is set if the shader writes colour output `n`.
    pub(crate) outputs: u8,
    /// The size of a record, its header included.
    pub(crate) record_slots: u32,
    /// Whether the shader asks where in its frame it is, so that glyphs and shapes must each say.
    pub(crate) reads_frame: bool,
    /// The numbers that pass between the stages, from location 1. Location 0 is the renderer's own.
    pub(crate) varying_components: u32,
    /// The shader's large arrays of constants, which reach it as a uniform that nobody can set.
    pub(crate) tables: Option<UniformInfo>,
}

impl Interface {
    pub(crate) fn uniforms_and_tables(&self) -> impl Iterator<Item = &UniformInfo> {
        self.uniforms.iter().chain(&self.tables)
    }

    pub(crate) fn uniform_index(&self, name: &str) -> Option<usize> {
        self.uniforms.iter().position(|uniform| uniform.name == name)
    }

    pub(crate) fn sampler_index(&self, name: &str) -> Option<usize> {
        self.samplers.iter().position(|sampler| sampler.name == name)
    }

    pub(crate) fn buffer_index(&self, name: &str) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name)
    }

    /// The storage buffers that must be bound, in the order of their bindings.
    pub(crate) fn read_buffers(&self) -> impl Iterator<Item = &BufferInfo> {
        self.buffers.iter().filter(|buffer| buffer.read)
    }

    /// The uniform that takes over from one of an earlier revision.
    pub(crate) fn successor_of(&self, old: &UniformInfo) -> Option<usize> {
        self.uniform_index(&old.name).filter(|&index| self.uniforms[index].ty == old.ty)
    }
}

/// The kind of number in a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `float`
    Float,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `bool`
    Bool,
}

/// A scalar, vector or matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformType {
    /// The kind of each component.
    pub scalar: Scalar,
    /// The components of a vector, or of one column of a matrix.
    pub rows: u8,
    /// More than 1 for matrices only.
    pub columns: u8,
}

impl UniformType {
    /// How many numbers make one value.
    pub const fn components(self) -> usize {
        self.rows as usize * self.columns as usize
    }
}

impl fmt::Display for UniformType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, prefix) = match self.scalar {
            Scalar::Float => ("float", ""),
            Scalar::Int => ("int", "i"),
            Scalar::Uint => ("uint", "u"),
            Scalar::Bool => ("bool", "b"),
        };
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(scalar),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "mat{rows}"),
            (columns, rows) => write!(f, "mat{columns}x{rows}"),
        }
    }
}

/// One uniform. A struct's members are listed one by one, as `lamp.colour` or `lamps[2].colour`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UniformInfo {
    /// The author's name for it.
    pub name: String,
    /// The type of one element.
    pub ty: UniformType,
    /// The length, if it is an array.
    pub array_len: Option<u32>,
    /// The words of its initialiser; empty if it starts at zero.
    pub(crate) initial: Vec<u32>,
    pub(crate) storage: Storage,
}

impl UniformInfo {
    /// How many numbers it holds in all.
    pub fn components(&self) -> usize {
        self.ty.components() * self.array_len.unwrap_or(1) as usize
    }

    /// The value that it starts with, in whole slots.
    pub(crate) fn initial_slots(&self) -> Vec<Slot> {
        let mut slots = vec![[0; 4]; self.components().div_ceil(4)];
        slots.as_flattened_mut()[..self.initial.len()].copy_from_slice(&self.initial);
        slots
    }
}

/// Where a uniform's words are. They are always contiguous and unpadded; a `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// In the record, from this word. The header is words 0 to 3.
    Inline { word: u32 },
    /// A large array, written to the heap only when it changes.
    Bulk {
        /// The word of the record that holds the array's slot.
        pointer_word: u32,
        /// Its slot in the uniform block, if it fits there.
        block_slot: Option<u32>,
    },
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureKind {
    /// `sampler2D`
    #[default]
    Flat,
    /// `samplerCube`
    Cube,
    /// `sampler3D`
    Volume,
    /// `sampler2DArray`
    Array,
}

impl TextureKind {
    pub(crate) const ALL: [Self; 4] = [Self::Flat, Self::Cube, Self::Volume, Self::Array];
}

/// One sampler. An array's elements are listed one by one, as `layers[1]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerInfo {
    /// The author's name for it.
    pub name: String,
    /// The kind of texture that it takes.
    pub kind: TextureKind,
    /// Whether any code that can run reads it.
    pub read: bool,
    /// The slot of the record where its `TextureValue` starts. An unread sampler takes no room.
    pub(crate) slot: Option<u32>,
}

/// One storage buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferInfo {
    /// The name of its block: `Lights` in `readonly buffer Lights { ... } all;`.
    pub name: String,
    /// The bytes before its runtime array or, if it has none, up to the end of its last member.
    pub fixed_size: u32,
    /// The bytes from one element of its runtime array to the next, if it has one.
    pub stride: Option<u32>,
    /// Whether any code that can run reads it. If not, it need not be set.
    pub read: bool,
}

impl BufferInfo {
    /// The fewest bytes that it can be set to. An index is clamped to a runtime array, so that needs one element.
    pub fn min_size(&self) -> u64 {
        u64::from(self.fixed_size) + u64::from(self.stride.unwrap_or(0))
    }
}
