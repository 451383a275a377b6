//! Typed handles to a shader's uniforms, samplers and storage buffers, and setting them.

use std::fmt;
use std::marker::PhantomData;

use glam::{
    BVec2, BVec3, BVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4,
};

use super::Binding;
use crate::Result;
use crate::assets::{BufferRange, Shader, ShaderInfo, Sprite};
use crate::canvas::recorder::Dirty;
use crate::canvas::{Canvas, DrawList};
use crate::shader::{Interface, Scalar, Storage, TextureKind, UniformInfo, UniformType};
use crate::types::{Colour, Sampling};

/// A Rust type that stands for a GLSL one.
pub trait UniformValue: Copy {
    /// The GLSL type.
    const TYPE: UniformType;
    /// An array of as many `u32` as the type has components.
    type Words: AsRef<[u32]>;
    /// The bits of its components, column by column.
    fn words(self) -> Self::Words;

    /// The types here each have their own, which is optimised though its caller may not be.
    #[doc(hidden)]
    fn write_words(values: &[Self], words: &mut [u32]) -> bool {
        write_words(values, words)
    }
}

/// Says whether any of `words` has changed.
#[inline]
fn write_words<T: UniformValue>(values: &[T], words: &mut [u32]) -> bool {
    let size = T::TYPE.components();
    let changed = words.chunks_exact(size).zip(values).any(|(place, value)| place != value.words().as_ref());
    if changed {
        words
            .chunks_exact_mut(size)
            .zip(values)
            .for_each(|(place, value)| place.copy_from_slice(value.words().as_ref()));
    }
    changed
}

macro_rules! uniform_values {
    ($($ty:ty: $scalar:ident $columns:literal x $rows:literal, $words:expr;)*) => {$(
        impl UniformValue for $ty {
            const TYPE: UniformType = UniformType { scalar: Scalar::$scalar, rows: $rows, columns: $columns };
            type Words = [u32; $columns * $rows];

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn words(self) -> Self::Words {
                $words(self)
            }

            fn write_words(values: &[Self], words: &mut [u32]) -> bool {
                write_words(values, words)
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
    pub(crate) fn new(
        shader: Shader,
        info: &ShaderInfo,
        index: Option<usize>,
        ty: UniformType,
        array: bool,
    ) -> Result<Self> {
        let Some(index) = index else {
            let location = Location { shader, stamp: info.stamp, index: None };
            return Ok(Self { location, inline_in: u32::MAX, word: 0, value: PhantomData });
        };
        check_type(info, &info.interface().uniforms[index], ty, array)?;
        Ok(Self::at(shader, info.stamp, UniformPlace::of(info.interface(), index)))
    }

    /// The handle of a uniform that is known to be of this type.
    #[inline(always)]
    pub(crate) fn at(shader: Shader, stamp: u32, place: UniformPlace) -> Self {
        let location = Location { shader, stamp, index: Some(place.index) };
        let inline_in = if place.is_inline() { stamp } else { u32::MAX };
        Self { location, inline_in, word: place.word, value: PhantomData }
    }
}

/// Where a uniform is in its interface and in a record.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformPlace {
    pub(crate) index: u32,
    /// 0, which is the header's, if it is not in the record.
    pub(crate) word: u32,
}

impl UniformPlace {
    pub(crate) fn of(interface: &Interface, index: usize) -> Self {
        let word = if let Storage::Inline { word } = interface.uniforms[index].storage { word } else { 0 };
        Self { index: index as u32, word }
    }

    #[inline(always)]
    pub(super) fn is_inline(self) -> bool {
        self.word != 0
    }
}

pub(super) fn check_type(
    info: &ShaderInfo,
    uniform: &UniformInfo,
    ty: UniformType,
    array: bool,
) -> Result<()> {
    let problem = match (uniform.array_len, array) {
        _ if uniform.ty != ty => format!("it is a {}, but was asked for as a {ty}", uniform.ty),
        (None, true) => "it is no array; use `uniform`".into(),
        (Some(_), false) => "it is an array; use `uniform_array`".into(),
        _ => return Ok(()),
    };
    Err(info.error(&uniform.name, problem))
}

/// A sampler of one shader. Like a [`Uniform`], it outlives a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    location: Location,
    /// Its slot in a record, if it is flat and has one.
    slot: Option<u32>,
}

impl Sampler {
    pub(crate) fn new(shader: Shader, info: &ShaderInfo, index: Option<usize>) -> Self {
        let flat =
            index.map(|index| &info.interface().samplers[index]).filter(|it| it.kind == TextureKind::Flat);
        let location = Location { shader, stamp: info.stamp, index: index.map(|index| index as u32) };
        Self { location, slot: flat.and_then(|sampler| sampler.slot) }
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
        let count = const { T::TYPE.components() };
        if !self.set_live(uniform.inline_in, uniform.word, value.words().as_ref(), count) {
            self.set_elsewhere(uniform.location, value);
        }
    }

    /// The words are cut to the type's `count`, or a wrong `UniformValue` could overwrite a texture's index beside it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_live(&mut self, stamp: u32, first: u32, words: &[u32], count: usize) -> bool {
        self.list.uniforms.set_live(stamp, first, &words[..count])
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

    #[inline(always)]
    fn set_elements<T: UniformValue>(&mut self, location: Location, values: &[T]) {
        let count = values.len() * const { T::TYPE.components() };
        self.write_uniform(location, count, &mut |words| T::write_words(values, words));
    }

    fn write_uniform(&mut self, location: Location, count: usize, write: &mut dyn FnMut(&mut [u32]) -> bool) {
        let DrawList { uniforms, recorder, .. } = &mut *self.list;
        let drawn = recorder.record_slot();
        let is_live = |index| {
            uniforms.write_live_array(
                (location.stamp, index),
                count,
                &mut *write,
                (&mut recorder.list, drawn),
            )
        };
        if !location.index.is_some_and(is_live) {
            self.write_elsewhere(location, count, write);
        }
        self.note_bindings();
    }

    #[inline(never)]
    fn write_elsewhere(
        &mut self,
        location: Location,
        count: usize,
        write: &mut dyn FnMut(&mut [u32]) -> bool,
    ) {
        let Some(info) = self.check(self.assets.shader(location.shader)) else { return };
        let index = location.current(info, |old, index| info.interface().successor_of(&old.uniforms[index]));
        let Some(index) = index else { return };
        let written = self.list.uniforms.write(location.shader, info, index, count, write);
        self.check(written);
    }

    /// Gives a sampler its texture for later draws. This ends no batch.
    ///
    /// Coordinates run 0 to 1 across the sprite, even on a shared page. An unset sampler reads opaque
    /// black, but for Shadertoy's `iChannel0`, which reads what is being drawn.
    #[doc(alias = "texture_set_stage")]
    pub fn set_texture(&mut self, sampler: Sampler, texture: impl Into<Sprite>, sampling: Sampling) {
        self.set_sprite(sampler, texture.into(), sampling);
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn set_sprite(&mut self, sampler: Sampler, sprite: Sprite, sampling: Sampling) {
        let (binding, list) = (Binding { sprite, sampling, bottom_up: false }, &mut *self.list);
        if let Sampler { location: Location { stamp, index: Some(index), .. }, slot: Some(slot) } = sampler
            && let Some(value) = list.sprites.textures.get(sprite)
            && list.uniforms.swap_live_texture(stamp, index, slot, binding, value)
        {
            return;
        }
        self.bind(sampler, Some(binding));
    }

    /// Makes a sampler unset again.
    pub fn unset_texture(&mut self, sampler: Sampler) {
        self.bind(sampler, None);
    }

    fn bind(&mut self, Sampler { location, .. }: Sampler, binding: Option<Binding>) {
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
