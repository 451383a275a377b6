//! Several uniforms that are set at once, as the fields of a struct.

use std::fmt;

use super::handles::{UniformPlace, UniformValue, check_type};
use crate::Result;
use crate::assets::{Shader, ShaderInfo};
use crate::canvas::Canvas;
use crate::shader::UniformType;

/// A struct whose fields are uniforms. [`uniform_struct!`](crate::uniform_struct) declares one.
pub trait UniformStruct: Copy {
    #[doc(hidden)]
    const FIELDS: &'static [FieldInfo];
    /// The words of all fields, unpadded.
    #[doc(hidden)]
    type Words: AsRef<[u32]>;
    /// One for each field.
    #[doc(hidden)]
    type Places: Copy + AsRef<[UniformPlace]> + TryFrom<Vec<UniformPlace>>;
    #[doc(hidden)]
    fn words(self) -> Self::Words;
}

/// A [`UniformValue`], or an array of them.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "`{Self}` is no uniform's type, nor an array of one")]
pub trait UniformField {
    const ELEMENT_TYPE: UniformType;
    const ARRAY_LEN: Option<u32>;
    /// Fills the start of `words`, and gives the rest.
    fn write_field<'w>(&self, words: &'w mut [u32]) -> &'w mut [u32];
}

impl<T: UniformValue> UniformField for T {
    const ELEMENT_TYPE: UniformType = T::TYPE;
    const ARRAY_LEN: Option<u32> = None;

    #[inline(always)]
    fn write_field<'w>(&self, words: &'w mut [u32]) -> &'w mut [u32] {
        put_first(self.words().as_ref(), const { T::TYPE.components() }, words)
    }
}

impl<T: UniformValue, const N: usize> UniformField for [T; N] {
    const ELEMENT_TYPE: UniformType = T::TYPE;
    const ARRAY_LEN: Option<u32> = Some(N as u32);

    #[inline(always)]
    fn write_field<'w>(&self, words: &'w mut [u32]) -> &'w mut [u32] {
        self.iter().fold(words, |rest, element| UniformField::write_field(element, rest))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn put_first<'w>(from: &[u32], count: usize, words: &'w mut [u32]) -> &'w mut [u32] {
    let (first, rest) = words.split_at_mut(count);
    first.copy_from_slice(&from[..count]);
    rest
}

/// What a field asks of its uniform.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    name: &'static str,
    ty: UniformType,
    array_len: Option<u32>,
}

impl FieldInfo {
    pub const fn of<T: UniformField>(name: &'static str) -> Self {
        Self { name, ty: T::ELEMENT_TYPE, array_len: T::ARRAY_LEN }
    }

    #[inline(always)]
    pub const fn words(&self) -> usize {
        self.ty.components() * if let Some(length) = self.array_len { length as usize } else { 1 }
    }

    fn place_in(&self, info: &ShaderInfo, index: usize) -> Result<UniformPlace> {
        let uniform = &info.interface().uniforms[index];
        let shape =
            |length: Option<u32>| length.map_or("no array".into(), |length| format!("an array of {length}"));
        if uniform.array_len != self.array_len {
            let problem =
                format!("it is {}, but its field is {}", shape(uniform.array_len), shape(self.array_len));
            return Err(info.error(self.name, problem));
        }
        check_type(info, uniform, self.ty, self.array_len.is_some())?;
        Ok(UniformPlace::of(info.interface(), index))
    }
}

/// The uniforms of one shader that the fields of a `T` set, whose names, types and sizes were checked once.
///
/// It outlives a reload. Each field then sets the uniform of the same name and type, if there is one.
#[derive(Clone, Copy)]
pub struct StructUniforms<T: UniformStruct> {
    shader: Shader,
    stamp: u32,
    /// The stamp, if the record holds the fields end to end and in their order. Otherwise no shader has this one.
    whole_in: u32,
    places: T::Places,
}

impl<T: UniformStruct> fmt::Debug for StructUniforms<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StructUniforms").field(&self.shader).field(&T::FIELDS).finish()
    }
}

impl<T: UniformStruct> StructUniforms<T> {
    /// `find` gives the index of the uniform of a name.
    pub(crate) fn new(
        shader: Shader,
        info: &ShaderInfo,
        find: impl Fn(&str) -> Result<usize>,
    ) -> Result<Self> {
        let mut places: Vec<UniformPlace> = Vec::new();
        for field in T::FIELDS {
            let place = field.place_in(info, find(field.name)?)?;
            if places.contains(&place) {
                return Err(info.error(field.name, "two fields set it".into()));
            }
            places.push(place);
        }
        let end = places.iter().zip(T::FIELDS).try_fold(places[0].word, |end, (place, field)| {
            (place.is_inline() && place.word == end).then(|| end + field.words() as u32)
        });
        let Ok(places) = places.try_into() else { unreachable!("there is a place for each field") };
        Ok(Self { shader, stamp: info.stamp, whole_in: end.map_or(u32::MAX, |_| info.stamp), places })
    }
}

impl Canvas<'_> {
    /// Sets a uniform for each field of a [struct](crate::uniform_struct), as [`Canvas::set`] would. The shader's other
    /// uniforms keep their values.
    #[inline(always)]
    pub fn set_struct<T: UniformStruct>(&mut self, uniforms: StructUniforms<T>, value: T) {
        let StructUniforms { shader, stamp, whole_in, places } = uniforms;
        let words = value.words();
        if !self.set_live_struct([stamp, whole_in], T::FIELDS, places.as_ref(), words.as_ref()) {
            std::hint::cold_path();
            // Copies, so that the usual path can keep its own in registers.
            self.set_fields_elsewhere(shader, stamp, T::FIELDS, { places }.as_ref(), value.words().as_ref());
        }
    }

    /// False unless the shader's values are the current ones, and the record holds every field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_live_struct(
        &mut self,
        [stamp, whole_in]: [u32; 2],
        fields: &[FieldInfo],
        places: &[UniformPlace],
        mut words: &[u32],
    ) -> bool {
        if self.list.uniforms.set_live(whole_in, places[0].word, words) {
            return true;
        }
        for (field, place) in fields.iter().zip(places) {
            let own;
            (own, words) = words.split_at(field.words());
            if !(place.is_inline() && self.list.uniforms.set_live(stamp, place.word, own)) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn set_fields_elsewhere(
        &mut self,
        shader: Shader,
        stamp: u32,
        fields: &[FieldInfo],
        places: &[UniformPlace],
        mut words: &[u32],
    ) {
        let Some(info) = self.check(self.assets.shader(shader)) else { return };
        if self.state().shader == Some(shader) {
            self.select_uniforms(shader);
        }
        let interface = info.interface();
        let successor = |field: &FieldInfo| {
            interface.uniform_index(field.name).filter(|&index| interface.uniforms[index].ty == field.ty)
        };
        for (field, place) in fields.iter().zip(places) {
            let own;
            (own, words) = words.split_at(field.words());
            if place.is_inline() && self.list.uniforms.set_live(stamp, place.word, own) {
                continue;
            }
            let index = if stamp == info.stamp { Some(place.index as usize) } else { successor(field) };
            let Some(index) = index else { continue };
            let written = self.list.uniforms.write(shader, info, index, own.len(), |words| {
                let changed = words != own;
                words.copy_from_slice(own);
                changed
            });
            self.check(written);
        }
        self.note_bindings();
    }
}
