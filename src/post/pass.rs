//! The description of one pass of a chain.

use std::sync::Arc;

use glam::UVec2;

use crate::Result;
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{ShadertoyAlpha, UniformValue};
use crate::error::ensure;
use crate::renderer::Renderer;
use crate::shader::{TextureKind, UniformType};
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
pub(super) enum Extent {
    Scaled(f32),
    Fixed(UVec2),
}

impl Extent {
    pub fn of(self, full: UVec2) -> UVec2 {
        match self {
            Self::Scaled(factor) => (full.as_vec2() * factor).ceil().as_uvec2().max(UVec2::ONE),
            Self::Fixed(size) => size,
        }
    }
}

/// A pass's own value for a uniform. It goes by name, so that it outlives a reload.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub name: Box<str>,
    pub ty: UniformType,
    pub words: Vec<u32>,
    /// The typed lookup, for its errors.
    look_up: fn(&Renderer, Shader, &str) -> Result<()>,
}

#[derive(Clone, Debug)]
pub(super) struct Texture {
    pub name: Box<str>,
    pub input: PassInput,
    pub sampling: Sampling,
}

/// One shader drawn over a whole surface, with blending off. Its input is `gm_BaseTexture` or `iChannel0`.
///
/// Uniforms and samplers that the pass does not set have their shader's current values. Names and types are
/// checked by [`Renderer::create_chain`].
#[derive(Clone, Debug)]
#[must_use = "pass it to `Renderer::create_chain`"]
pub struct Pass {
    pub(super) shader: Shader,
    pub(super) name: Option<Arc<str>>,
    pub(super) extent: Extent,
    pub(super) format: Option<Format>,
    pub(super) input: PassInput,
    pub(super) sampling: Option<Sampling>,
    pub(super) alpha: ShadertoyAlpha,
    pub(super) premultiplied: bool,
    pub(super) values: Vec<Value>,
    pub(super) textures: Vec<Texture>,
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
            extent: Extent::Scaled(1.0),
            format: None,
            input: PassInput::Previous,
            sampling: None,
            alpha: ShadertoyAlpha::Opaque,
            premultiplied: false,
            values: Vec::new(),
            textures: Vec::new(),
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
        Self { extent: Extent::Scaled(factor), ..self }
    }

    /// At a size in pixels.
    pub fn sized(self, size: impl Into<UVec2>) -> Self {
        Self { extent: Extent::Fixed(size.into()), ..self }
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
        self.set_uniform(name, value);
        self
    }

    /// With values of its own for the first elements of an array.
    pub fn uniform_array<T: UniformValue>(mut self, name: &str, values: &[T]) -> Self {
        self.set_uniform_array(name, values);
        self
    }

    /// With an extra input, for the sampler of this name.
    pub fn texture(mut self, name: &str, input: impl Into<PassInput>, sampling: Sampling) -> Self {
        self.set_texture(name, input.into(), sampling);
        self
    }

    pub(crate) fn set_uniform<T: UniformValue>(&mut self, name: &str, value: T) {
        self.set_value(name, &[value], |renderer, shader, name| {
            renderer.uniform::<T>(shader, name).map(drop)
        });
    }

    pub(crate) fn set_uniform_array<T: UniformValue>(&mut self, name: &str, values: &[T]) {
        self.set_value(name, values, |renderer, shader, name| {
            renderer.uniform_array::<T>(shader, name).map(drop)
        });
    }

    fn set_value<T: UniformValue>(
        &mut self,
        name: &str,
        values: &[T],
        look_up: fn(&Renderer, Shader, &str) -> Result<()>,
    ) {
        let index = self.values.iter().position(|value| *value.name == *name).unwrap_or_else(|| {
            self.values.push(Value { name: name.into(), ty: T::TYPE, words: Vec::new(), look_up });
            self.values.len() - 1
        });
        let place = &mut self.values[index];
        (place.ty, place.look_up) = (T::TYPE, look_up);
        place.words.clear();
        values.iter().for_each(|value| place.words.extend_from_slice(value.words().as_ref()));
    }

    pub(crate) fn set_texture(&mut self, name: &str, input: PassInput, sampling: Sampling) {
        match self.textures.iter_mut().find(|texture| *texture.name == *name) {
            Some(texture) => (texture.input, texture.sampling) = (input, sampling),
            None => self.textures.push(Texture { name: name.into(), input, sampling }),
        }
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = PassInput> {
        self.textures.iter().map(|texture| texture.input).chain([self.input])
    }
}

/// Where a pass is in its chain.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub index: usize,
    pub count: usize,
}

impl Renderer {
    pub(super) fn check_pass(&self, pass: &Pass, position: Position) -> Result<()> {
        self.assets.shader(pass.shader)?;
        match pass.extent {
            Extent::Scaled(factor) => {
                ensure!(
                    factor > 0.0 && factor.is_finite(),
                    "pass {} is scaled by {factor}; give a finite factor above 0",
                    position.index
                );
            }
            Extent::Fixed(size) => crate::Error::check_size("a pass", size, self.device().max_target_side())?,
        }
        self.check_input(pass.input, TextureKind::Flat, position)?;
        for Value { name, words, look_up, .. } in &pass.values {
            look_up(self, pass.shader, name)?;
            self.check_length(pass.shader, name, words.len())?;
        }
        (pass.textures.iter())
            .try_for_each(|texture| self.check_texture(pass.shader, &texture.name, texture.input, position))
    }

    pub(super) fn check_length(&self, shader: Shader, name: &str, numbers: usize) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let room = info.interface().uniform_index(name).map(|at| info.interface().uniforms[at].components());
        match room.filter(|&room| room < numbers) {
            Some(room) => Err(info.error(name, format!("it holds {room} numbers, but was given {numbers}"))),
            None => Ok(()),
        }
    }

    pub(super) fn check_texture(
        &self,
        shader: Shader,
        name: &str,
        input: PassInput,
        position: Position,
    ) -> Result<()> {
        self.sampler(shader, name)?;
        let interface = self.assets.shader(shader)?.interface();
        let kind = interface.sampler_index(name).map(|index| interface.samplers[index].kind);
        self.check_input(input, kind.unwrap_or_default(), position)
    }

    fn check_input(&self, input: PassInput, wanted: TextureKind, position: Position) -> Result<()> {
        let Position { index, count } = position;
        let mut kind = TextureKind::Flat;
        match input {
            PassInput::Previous | PassInput::ChainInput => {}
            PassInput::Pass(other) => {
                ensure!(
                    other < index,
                    "pass {index} reads pass {other}, which has not run by then; use `PassInput::LastFrame`"
                );
            }
            PassInput::LastFrame(other) => {
                ensure!(other < count, "pass {index} reads pass {other}, but the chain has {count} passes");
            }
            PassInput::Sprite(sprite) => kind = self.assets.sprite(sprite)?.kind,
        }
        ensure!(kind == wanted, "pass {index} is given a {kind:?} texture where it takes a {wanted:?} one");
        Ok(())
    }
}
