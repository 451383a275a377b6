//! The description of one pass of a chain.

use std::sync::Arc;

use glam::UVec2;

use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{ShadertoyAlpha, UniformValue};
use crate::shader::UniformType;
use crate::types::{Format, Sampling};

/// What a pass reads. Passes are numbered within their chain, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassInput {
    /// The result of the pass before, or the chain's input for the first.
    Previous,
    /// What the chain was given.
    ChainInput,
    /// The result of an earlier pass.
    Pass(usize),
    /// What any pass, this one included, gave when the chain last ran. It starts transparent.
    LastFrame(usize),
    /// A sprite or surface.
    Sprite(Sprite),
}

impl From<Sprite> for PassInput {
    fn from(sprite: Sprite) -> Self {
        Self::Sprite(sprite)
    }
}

impl From<Surface> for PassInput {
    fn from(surface: Surface) -> Self {
        Self::Sprite(surface.sprite())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PassSize {
    Scaled(f32),
    Fixed(UVec2),
}

impl PassSize {
    pub fn of(self, full: UVec2) -> UVec2 {
        match self {
            Self::Scaled(factor) => (full.as_vec2() * factor).ceil().as_uvec2().max(UVec2::ONE),
            Self::Fixed(size) => size,
        }
    }
}

/// A pass's own value for a uniform. It goes by name, so that it outlives a reload.
#[derive(Clone, Debug)]
pub(super) struct OwnUniform {
    pub name: Box<str>,
    pub ty: UniformType,
    pub words: Vec<u32>,
    pub array: bool,
}

#[derive(Clone, Debug)]
pub(super) struct OwnTexture {
    pub name: Box<str>,
    pub input: PassInput,
    pub sampling: Sampling,
}

/// One shader drawn over a whole surface, with blending off. Its input is `gm_BaseTexture` or `iChannel0`.
///
/// Uniforms and samplers that the pass does not set have their shader's current values. Names and types are
/// checked by [`Renderer::create_chain`](crate::Renderer::create_chain).
#[derive(Clone, Debug)]
#[must_use = "pass it to `Renderer::create_chain` or `Steps::add_passes`"]
pub struct Pass {
    pub(super) shader: Shader,
    pub(super) name: Option<Arc<str>>,
    pub(super) size: PassSize,
    pub(super) format: Option<Format>,
    pub(super) input: PassInput,
    pub(super) sampling: Option<Sampling>,
    pub(super) alpha: ShadertoyAlpha,
    pub(super) premultiplied: bool,
    pub(super) values: Vec<OwnUniform>,
    pub(super) textures: Vec<OwnTexture>,
    /// It is a stock effect's, and its memory is used again by a later call.
    pub(in crate::post) recycled: bool,
}

impl From<Shader> for Pass {
    fn from(shader: Shader) -> Self {
        Self::new(shader)
    }
}

impl Pass {
    /// A pass at full size that reads the one before.
    pub fn new(shader: Shader) -> Self {
        Self {
            shader,
            name: None,
            size: PassSize::Scaled(1.0),
            format: None,
            input: PassInput::Previous,
            sampling: None,
            alpha: ShadertoyAlpha::Opaque,
            premultiplied: false,
            values: Vec::new(),
            textures: Vec::new(),
            recycled: false,
        }
    }

    /// The shader that it draws with.
    pub fn shader(&self) -> Shader {
        self.shader
    }

    /// Under this name in timings and reports, rather than its shader's.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// At a multiple of the full size, rounded up.
    pub fn scaled(self, factor: f32) -> Self {
        Self { size: PassSize::Scaled(factor), ..self }
    }

    /// At a size in pixels.
    pub fn sized(self, size: impl Into<UVec2>) -> Self {
        Self { size: PassSize::Fixed(size.into()), ..self }
    }

    /// With its result in this format, rather than in `Rgba8` or, if the source or the target has
    /// floats, four of the wider such.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// With another input than the pass before.
    pub fn reading(self, input: impl Into<PassInput>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Reading its input in this way, rather than clamped and as its dialect's host would: nearest for
    /// GameMaker, linear for Shadertoy. Under a mipmap filter, the input is given mipmaps.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling: Some(sampling), ..self }
    }

    /// Keeping the alpha that a Shadertoy shader writes, rather than being opaque.
    pub fn with_written_alpha(self) -> Self {
        Self { alpha: ShadertoyAlpha::Written, ..self }
    }

    /// Reading and writing colour that is multiplied by its alpha, where a pass otherwise sees straight alpha. That
    /// suits a shader that only adds up texels, such as a blur: transparent ones then lend no colour.
    pub fn premultiplied(self) -> Self {
        Self { premultiplied: true, ..self }
    }

    /// With a value of its own for a uniform.
    pub fn uniform<T: UniformValue>(mut self, name: &str, value: T) -> Self {
        self.set_uniform(name, &[value], false);
        self
    }

    /// With values of its own for the first elements of an array.
    pub fn uniform_array<T: UniformValue>(mut self, name: &str, values: &[T]) -> Self {
        self.set_uniform(name, values, true);
        self
    }

    /// With an extra input, for the sampler of this name.
    pub fn texture(mut self, name: &str, input: impl Into<PassInput>, sampling: Sampling) -> Self {
        self.set_texture(name, input.into(), sampling);
        self
    }

    pub(crate) fn set_uniform<T: UniformValue>(&mut self, name: &str, values: &[T], array: bool) {
        let index = self.values.iter().position(|value| *value.name == *name).unwrap_or_else(|| {
            self.values.push(OwnUniform { name: name.into(), ty: T::TYPE, words: Vec::new(), array });
            self.values.len() - 1
        });
        let place = &mut self.values[index];
        (place.ty, place.array) = (T::TYPE, array);
        place.words.clear();
        values.iter().for_each(|value| place.words.extend_from_slice(value.words().as_ref()));
    }

    pub(crate) fn set_texture(&mut self, name: &str, input: PassInput, sampling: Sampling) {
        match self.textures.iter_mut().find(|texture| *texture.name == *name) {
            Some(texture) => (texture.input, texture.sampling) = (input, sampling),
            None => self.textures.push(OwnTexture { name: name.into(), input, sampling }),
        }
    }

    /// Back at its defaults, but for its uniforms and textures, which keep their memory.
    pub(in crate::post) fn recycle(self) -> Self {
        Self { values: self.values, textures: self.textures, recycled: true, ..Self::new(self.shader) }
    }

    pub(in crate::post) fn inputs(&self) -> impl Iterator<Item = PassInput> {
        self.textures.iter().map(|texture| texture.input).chain([self.input])
    }
}
