//! The description of one pass of a chain, and checking it against its shader and its place.

use std::sync::Arc;

use glam::UVec2;

use crate::assets::{BufferRange, Shader, Sprite, Surface};
use crate::canvas::{ShadertoyAlpha, Uniform, UniformValue};
use crate::core::{Core, find_buffer, find_sampler, find_uniform, words_of};
use crate::error::ensure;
use crate::shader::{TextureKind, UniformType};
use crate::types::{Format, Sampling};
use crate::{Error, Result};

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
/// Uniforms, samplers and storage buffers that the pass does not set have their shader's current values. Names and types are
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
    pub(super) buffers: Vec<(Box<str>, BufferRange)>,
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
            buffers: Vec::new(),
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

    /// With bytes of its own for the storage buffer of this name.
    pub fn buffer(mut self, name: &str, range: impl Into<BufferRange>) -> Self {
        self.buffers.retain(|(earlier, _)| **earlier != *name);
        self.buffers.push((name.into(), range.into()));
        self
    }

    pub(crate) fn set_uniform<T: UniformValue>(&mut self, name: &str, values: &[T], array: bool) {
        let words = self.empty_uniform(name, T::TYPE, array);
        values.iter().for_each(|value| words.extend_from_slice(value.words().as_ref()));
    }

    /// Makes room for a value of its own.
    fn empty_uniform(&mut self, name: &str, ty: UniformType, array: bool) -> &mut Vec<u32> {
        let index = self.values.iter().position(|value| *value.name == *name).unwrap_or_else(|| {
            self.values.push(OwnUniform { name: name.into(), ty, words: Vec::new(), array });
            self.values.len() - 1
        });
        let place = &mut self.values[index];
        (place.ty, place.array) = (ty, array);
        place.words.clear();
        &mut place.words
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

/// A pass at its place in a chain. All that it is given is checked against that, and against its shader.
pub(crate) struct PlacedPass<'a> {
    pub(super) core: &'a Core,
    pub(super) passes: &'a mut [Pass],
    pub(super) index: usize,
}

pub(in crate::post) fn check_passes(core: &Core, passes: &mut [Pass]) -> Result<()> {
    (0..passes.len()).try_for_each(|index| PlacedPass { core, passes, index }.check())
}

impl PlacedPass<'_> {
    pub fn set_uniform<T: UniformValue>(self, name: &str, values: &[T], array: bool) -> Result<()> {
        self.check_uniform(name, T::TYPE, array, values.len() * T::TYPE.components())?;
        self.passes[self.index].set_uniform(name, values, array);
        Ok(())
    }

    pub fn set_numbers<N: Copy + Into<f64>>(self, name: &str, numbers: &[N]) -> Result<()> {
        let info = self.core.assets().shader(self.passes[self.index].shader)?;
        let index = find_uniform(info, name)?;
        let (uniform, words) = (&info.interface().uniforms[index], words_of(info, index, numbers)?);
        let (ty, array) = (uniform.ty, uniform.array_len.is_some());
        self.check_uniform(name, ty, array, numbers.len())?;
        self.passes[self.index].empty_uniform(name, ty, array).extend(words);
        Ok(())
    }

    pub fn set_texture(self, name: &str, input: PassInput, sampling: Sampling) -> Result<()> {
        self.check_texture(name, input)?;
        self.passes[self.index].set_texture(name, input, sampling);
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let (index, pass) = (self.index, &self.passes[self.index]);
        let (assets, info) = (self.core.assets(), self.core.assets().shader(pass.shader)?);
        for (name, range) in &pass.buffers {
            assets.storage_in(*range, info, &info.interface().buffers[find_buffer(info, name)?])?;
        }
        match pass.size {
            PassSize::Scaled(factor) => {
                let valid = factor > 0.0 && factor.is_finite();
                ensure!(valid, "pass {index} is scaled by {factor}; give a finite factor above 0");
            }
            PassSize::Fixed(size) => Error::check_size("a pass", size, self.core.device().max_target_side())?,
        }
        self.check_input(pass.input, TextureKind::Flat)?;
        for own in &pass.values {
            self.check_uniform(&own.name, own.ty, own.array, own.words.len())?;
        }
        pass.textures.iter().try_for_each(|own| self.check_texture(&own.name, own.input))
    }

    fn check_uniform(&self, name: &str, ty: UniformType, array: bool, numbers: usize) -> Result<()> {
        let shader = self.passes[self.index].shader;
        let info = self.core.assets().shader(shader)?;
        let index = find_uniform(info, name)?;
        Uniform::<()>::new(shader, info, Some(index), ty, array)?;
        let room = info.interface().uniforms[index].components();
        if numbers > room {
            return Err(info.error(name, format!("it holds {room} numbers, but was given {numbers}")));
        }
        Ok(())
    }

    fn check_texture(&self, name: &str, input: PassInput) -> Result<()> {
        let info = self.core.assets().shader(self.passes[self.index].shader)?;
        self.check_input(input, info.interface().samplers[find_sampler(info, name)?].kind)
    }

    fn check_input(&self, input: PassInput, wanted: TextureKind) -> Result<()> {
        let (index, count, mut kind) = (self.index, self.passes.len(), TextureKind::Flat);
        match input {
            PassInput::Previous | PassInput::ChainInput => {}
            PassInput::Pass(other) => {
                let cure = "use `PassInput::LastFrame`";
                ensure!(other < index, "pass {index} reads pass {other}, which has not run by then; {cure}");
            }
            PassInput::LastFrame(other) => {
                ensure!(other < count, "pass {index} reads pass {other}, but the chain has {count} passes");
            }
            PassInput::Sprite(sprite) => kind = self.core.assets().sprite(sprite)?.kind,
        }
        ensure!(kind == wanted, "pass {index} is given a {kind:?} texture where it takes a {wanted:?} one");
        Ok(())
    }
}
