//! Finding and setting a shader's uniforms and samplers by name.

use super::Core;
use crate::assets::{Shader, ShaderInfo, Sprite};
use crate::canvas::{Binding, Uniform};
use crate::shader::{Interface, Scalar, UniformType};
use crate::types::Sampling;
use crate::{Error, Result};

impl Core {
    /// A uniform that must be there, and be of this type or an array of it.
    pub fn uniform<T: ?Sized>(
        &self,
        shader: Shader,
        name: &str,
        ty: UniformType,
        array: bool,
    ) -> Result<Uniform<T>> {
        let info = self.assets.shader(shader)?;
        Uniform::new(shader, info, Some(uniform_index(info, name)?), ty, array)
    }

    /// The shader, and the index in its interface of a sampler that must be there.
    pub fn sampler(&self, shader: Shader, name: &str) -> Result<(&ShaderInfo, usize)> {
        let info = self.assets.shader(shader)?;
        Ok((info, sampler_index(info, name)?))
    }

    pub fn set_uniform(&mut self, shader: Shader, name: &str, numbers: &[f64]) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let index = uniform_index(info, name)?;
        let ty = info.interface().uniforms[index].ty;
        if numbers.is_empty() || !numbers.len().is_multiple_of(ty.components()) {
            let problem =
                format!("a {ty} takes {} numbers, but it was given {}", ty.components(), numbers.len());
            return Err(info.error(name, problem));
        }
        self.list.uniforms().write(shader, info, index, numbers.len(), |words| {
            (words.iter_mut().zip(numbers)).fold(false, |changed, (word, &number)| {
                let new = match ty.scalar {
                    Scalar::Float => (number as f32).to_bits(),
                    Scalar::Int => (number as i32).cast_unsigned(),
                    Scalar::Uint => number as u32,
                    Scalar::Bool => u32::from(number != 0.0),
                };
                changed | (std::mem::replace(word, new) != new)
            })
        })
    }

    pub fn get_uniform(&mut self, shader: Shader, name: &str) -> Result<Vec<f64>> {
        let info = self.assets.shader(shader)?;
        let index = uniform_index(info, name)?;
        let number = |&word: &u32| match info.interface().uniforms[index].ty.scalar {
            Scalar::Float => f64::from(f32::from_bits(word)),
            Scalar::Int => f64::from(word.cast_signed()),
            Scalar::Uint | Scalar::Bool => f64::from(word),
        };
        Ok(self.list.uniforms().read(shader, info, index).iter().map(number).collect())
    }

    pub fn set_texture(
        &mut self,
        shader: Shader,
        name: &str,
        sprite: Sprite,
        sampling: Sampling,
    ) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let (index, kind) = (sampler_index(info, name)?, self.assets.sprite(sprite)?.kind);
        let wanted = info.interface().samplers[index].kind;
        if kind != wanted {
            return Err(
                info.error(name, format!("it takes a {wanted:?} texture, but was given a {kind:?} one"))
            );
        }
        self.list.uniforms().bind(shader, info, index, Some(Binding { sprite, sampling, bottom_up: false }));
        Ok(())
    }
}

fn uniform_index(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().uniform_index(name).ok_or_else(|| unknown(info, name, "uniform"))
}

fn sampler_index(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().sampler_index(name).ok_or_else(|| unknown(info, name, "sampler"))
}

/// The error for a name that a shader lacks, with the names that may have been meant.
fn unknown(info: &ShaderInfo, name: &str, wanted: &str) -> Error {
    let Interface { uniforms, samplers, .. } = info.interface();
    let uniforms = uniforms.iter().map(|uniform| (uniform.name.as_str(), "uniform"));
    let mut known: Vec<_> =
        uniforms.chain(samplers.iter().map(|sampler| (sampler.name.as_str(), "sampler"))).collect();
    if let Some((_, kind)) = known.iter().find(|(known, _)| *known == name) {
        return info.error(name, format!("it is a {kind}, not a {wanted}"));
    }
    known.retain(|(_, kind)| *kind == wanted);
    known.sort_by_cached_key(|(known, _)| strsim::levenshtein(known, name));
    let nearest: Vec<_> = known.iter().take(4).map(|(known, _)| format!("`{known}`")).collect();
    let cure = if nearest.is_empty() {
        "it declares none".into()
    } else {
        format!("the nearest names are {}", nearest.join(", "))
    };
    info.error(name, format!("there is no such {wanted}; {cure}"))
}
