//! Typed handles to a shader's uniforms, samplers and storage buffers, and setting them.

use std::fmt;
use std::marker::PhantomData;

use glam::{
    BVec2, BVec3, BVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4,
};

use super::Binding;
use crate::assets::{BufferRange, Shader, ShaderInfo, Sprite};
use crate::canvas::Canvas;
use crate::canvas::recorder::Dirty;
use crate::shader::{Interface, Scalar, Storage, UniformInfo, UniformType};
use crate::types::{Colour, Sampling};
use crate::{Error, Result};

/// A Rust type that stands for a GLSL one.
pub trait UniformValue: Copy {
    /// The GLSL type.
    const TYPE: UniformType;
    /// An array of as many `u32` as the type has components.
    type Words: AsRef<[u32]>;
    /// The bits of its components, column by column.
    fn words(self) -> Self::Words;
}

macro_rules! uniform_values {
    ($($ty:ty: $scalar:ident $columns:literal x $rows:literal, $words:expr;)*) => {$(
        impl UniformValue for $ty {
            const TYPE: UniformType = UniformType { scalar: Scalar::$scalar, rows: $rows, columns: $columns };
            type Words = [u32; $columns * $rows];

            #[inline(always)]
            fn words(self) -> Self::Words {
                $words(self)
            }
        }
    )*};
}

uniform_values! {
    f32: Float 1 x 1, bytemuck::cast;
    Vec2: Float 1 x 2, bytemuck::cast;
    Vec3: Float 1 x 3, bytemuck::cast;
    Vec4: Float 1 x 4, bytemuck::cast;
    Colour: Float 1 x 4, |colour| bytemuck::cast(Vec4::from(colour));
    Mat2: Float 2 x 2, bytemuck::cast;
    Mat3: Float 3 x 3, bytemuck::cast;
    Mat4: Float 4 x 4, bytemuck::cast;
    i32: Int 1 x 1, bytemuck::cast;
    IVec2: Int 1 x 2, bytemuck::cast;
    IVec3: Int 1 x 3, bytemuck::cast;
    IVec4: Int 1 x 4, bytemuck::cast;
    u32: Uint 1 x 1, bytemuck::cast;
    UVec2: Uint 1 x 2, bytemuck::cast;
    UVec3: Uint 1 x 3, bytemuck::cast;
    UVec4: Uint 1 x 4, bytemuck::cast;
    bool: Bool 1 x 1, |value| [u32::from(value)];
    BVec2: Bool 1 x 2, |value| UVec2::from(value).into();
    BVec3: Bool 1 x 3, |value| UVec3::from(value).into();
    BVec4: Bool 1 x 4, |value| UVec4::from(value).into();
}

/// A uniform's or sampler's place in a shader's interface, as it was when it was looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Location {
    shader: Shader,
    stamp: u32,
    /// `None` after a lenient lookup of a name that the shader lacks.
    index: Option<u32>,
}

impl Location {
    /// Its index now. After a reload, `again` finds its successor from the old interface and index.
    fn current(
        self,
        info: &ShaderInfo,
        again: impl FnOnce(&Interface, usize) -> Option<usize>,
    ) -> Option<usize> {
        let index = self.index? as usize;
        if self.stamp == info.stamp { Some(index) } else { again(info.interface_at(self.stamp)?, index) }
    }
}

/// A uniform of one shader, whose name and type were checked once. Arrays are `Uniform<[T]>`.
///
/// It outlives a reload, and then means the uniform of the same name and type, if there is one.
pub struct Uniform<T: ?Sized> {
    location: Location,
    /// The stamp of the shader in whose record it starts at `word`. If it is not in a record, no shader has this stamp.
    inline_in: u32,
    word: u32,
    value: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Clone for Uniform<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Uniform<T> {}

impl<T: ?Sized> fmt::Debug for Uniform<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Uniform").field(&self.location).finish()
    }
}

impl<T: ?Sized> Uniform<T> {
    /// The handle of the interface's uniform `index`, which must be of type `ty`; an inert one for `None`.
    #[inline]
    pub(crate) fn new(
        shader: Shader,
        info: &ShaderInfo,
        index: Option<usize>,
        ty: UniformType,
        array: bool,
    ) -> Result<Self> {
        let uniform = index.map(|index| &info.interface().uniforms[index]);
        let differs = |uniform: &&UniformInfo| (uniform.ty, uniform.array_len.is_some()) != (ty, array);
        if let Some(uniform) = uniform.filter(differs) {
            return Err(mismatch(info, uniform, ty, array));
        }
        let (inline_in, word) = match uniform {
            Some(UniformInfo { storage: Storage::Inline { word }, .. }) => (info.stamp, *word),
            _ => (u32::MAX, 0),
        };
        let location = Location { shader, stamp: info.stamp, index: index.map(|index| index as u32) };
        Ok(Self { location, inline_in, word, value: PhantomData })
    }
}

#[cold]
fn mismatch(info: &ShaderInfo, uniform: &UniformInfo, ty: UniformType, array: bool) -> Error {
    let problem = if uniform.ty != ty {
        format!("it is a {}, but was asked for as a {ty}", uniform.ty)
    } else if array {
        "it is no array; use `uniform`".into()
    } else {
        "it is an array; use `uniform_array`".into()
    };
    info.error(&uniform.name, problem)
}

/// A sampler of one shader. Like a [`Uniform`], it outlives a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler(Location);

impl Sampler {
    pub(crate) fn new(shader: Shader, info: &ShaderInfo, index: Option<usize>) -> Self {
        Self(Location { shader, stamp: info.stamp, index: index.map(|index| index as u32) })
    }
}

/// A storage buffer that one shader declares. Like a [`Uniform`], it outlives a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageBuffer(Location);

impl StorageBuffer {
    pub(crate) fn new(shader: Shader, info: &ShaderInfo, index: usize) -> Self {
        Self(Location { shader, stamp: info.stamp, index: Some(index as u32) })
    }
}

impl Canvas<'_> {
    /// Sets a uniform for later draws. This ends no batch.
    ///
    /// Values start at zero and belong to their shader, which need not be the current one.
    #[inline(always)]
    #[doc(alias("shader_set_uniform_f", "shader_set_uniform_i"))]
    pub fn set<T: UniformValue>(&mut self, uniform: Uniform<T>, value: T) {
        let words = value.words();
        // Cut to the type's size, or a wrong `UniformValue` could overwrite a texture's index beside it.
        let words = &words.as_ref()[..T::TYPE.components()];
        if !self.list.uniforms.set_live(uniform.inline_in, uniform.word, words) {
            self.set_elsewhere(uniform.location, value);
        }
    }

    #[cold]
    #[inline(never)]
    fn set_elsewhere<T: UniformValue>(&mut self, location: Location, value: T) {
        // A shader's values become the current ones lazily; doing it now puts further calls on the fast path.
        if self.state().shader == Some(location.shader) {
            self.select_uniforms(location.shader);
        }
        self.set_elements(location, &[value]);
    }

    /// Sets the first elements of an array, and leaves the rest.
    #[doc(alias = "shader_set_uniform_f_array")]
    pub fn set_array<T: UniformValue>(&mut self, uniform: Uniform<[T]>, values: &[T]) {
        self.set_elements(uniform.location, values);
    }

    fn set_elements<T: UniformValue>(&mut self, location: Location, values: &[T]) {
        let Some(info) = self.check(self.assets.shader(location.shader)) else { return };
        let index = location.current(info, |old, index| info.interface().successor_of(&old.uniforms[index]));
        let Some(index) = index else { return };
        let write = |words: &mut [u32]| {
            let mut changed = false;
            for (place, value) in words.chunks_exact_mut(T::TYPE.components()).zip(values) {
                let words = value.words();
                changed |= place != words.as_ref();
                place.copy_from_slice(words.as_ref());
            }
            changed
        };
        let count = values.len() * T::TYPE.components();
        let written = self.list.uniforms.write(location.shader, info, index, count, write);
        self.check(written);
        self.note_bindings();
    }

    /// Gives a sampler its texture for later draws. This ends no batch.
    ///
    /// Coordinates run 0 to 1 across the sprite, even on a shared page. An unset sampler reads opaque
    /// black, but for Shadertoy's `iChannel0`, which reads what is being drawn.
    #[doc(alias = "texture_set_stage")]
    pub fn set_texture(&mut self, sampler: Sampler, texture: impl Into<Sprite>, sampling: Sampling) {
        self.bind(sampler, Some(Binding { sprite: texture.into(), sampling, bottom_up: false }));
    }

    /// Makes a sampler unset again.
    pub fn unset_texture(&mut self, sampler: Sampler) {
        self.bind(sampler, None);
    }

    fn bind(&mut self, Sampler(location): Sampler, binding: Option<Binding>) {
        let Some(info) = self.check(self.assets.shader(location.shader)) else { return };
        let index =
            location.current(info, |old, index| info.interface().sampler_index(&old.samplers[index].name));
        if let Some(index) = index {
            self.list.uniforms.bind(location.shader, info, index, binding);
            self.note_bindings();
        }
    }

    /// Gives a shader's storage buffer its bytes for later draws. A change ends the batch.
    pub fn set_buffer(&mut self, storage: StorageBuffer, range: impl Into<BufferRange>) {
        let StorageBuffer(location) = storage;
        let Some(info) = self.check(self.assets.shader(location.shader)) else { return };
        let index =
            location.current(info, |old, index| info.interface().buffer_index(&old.buffers[index].name));
        if let Some(index) = index {
            *self.list.uniforms.buffer_mut(location.shader, info, index) = Some(range.into());
            self.note_bindings();
        }
    }

    #[inline]
    pub(crate) fn note_bindings(&mut self) {
        if self.list.uniforms.bindings_changed {
            self.list.recorder.change(Dirty::BINDINGS);
        }
    }

    /// Makes a shader's values the current ones. False if it is stale, which has been noted as an error.
    #[inline]
    pub(in crate::canvas) fn select_uniforms(&mut self, shader: Shader) -> bool {
        self.check(self.assets.shader(shader)).map(|info| self.list.uniforms.select(shader, info)).is_some()
    }
}
