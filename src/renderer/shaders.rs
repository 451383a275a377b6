//! Loading shaders, and finding their uniforms and samplers.

use std::path::Path;

use super::Renderer;
use crate::assets::{Shader, ShaderInfo, Sprite, Surface};
use crate::canvas::{Binding, Sampler, State, Uniform, UniformValue};
use crate::error::ensure;
use crate::gpu::ResourceId;
use crate::list::BatchState;
use crate::shader::{Interface, Program, STOCK_NAMES, Scalar};
use crate::types::{Blend, ColourMask, Primitive, Sampling, VertexFormat};
use crate::{Error, Result};

impl Renderer {
    /// Loads any file that [`Program::load`] does, through the cache folder if there is one.
    pub fn load_shader(&mut self, path: impl AsRef<Path>) -> Result<Shader> {
        self.add_shader(self.load_program(path.as_ref())?)
    }

    /// Takes a program, which may have been compiled on any thread. Each call gives a shader with
    /// uniform values of its own.
    pub fn add_shader(&mut self, program: Program) -> Result<Shader> {
        let id = self.gpu.resources.add_program(program.clone())?;
        Ok(self.assets.shaders.insert(ShaderInfo::new(program, id)))
    }

    pub(super) fn add_stock_shaders(&mut self) -> Result<()> {
        for &name in STOCK_NAMES {
            let shader =
                Program::stock(name).map(|program| self.add_shader(program)).transpose()?.unwrap_or_default();
            self.assets.stock.push(shader);
            if name == "sprite" {
                self.assets.built_in = shader;
            }
        }
        Ok(())
    }

    /// Gives a shader new code for later draws. Its handles keep working, and its uniforms and samplers
    /// keep their values by name.
    pub fn replace_shader(&mut self, shader: Shader, program: Program) -> Result<()> {
        self.assets.shader(shader)?;
        ensure!(!self.assets.stock.contains(&shader), "a stock shader cannot be replaced; load a copy of it");
        self.check_not_runner(shader)?;
        let new = ShaderInfo::new(program.clone(), self.gpu.resources.add_program(program)?);
        let old = std::mem::replace(&mut self.assets.shaders[shader], new);
        let new = &mut self.assets.shaders[shader];
        self.list.uniforms().carry_over(shader, &old, new);
        self.gpu.resources.release(ResourceId::Program(old.id));
        new.succeed(old);
        self.outdate_forks();
        Ok(())
    }

    /// Frees a shader. Draws that were made with it still use it.
    pub fn free_shader(&mut self, shader: Shader) -> Result<()> {
        ensure!(
            !self.assets.stock.contains(&shader),
            "a stock shader belongs to the renderer, and cannot be freed"
        );
        self.check_not_runner(shader)?;
        let info = self.assets.shaders.remove(shader).ok_or(Error::Stale("shader"))?;
        self.list.uniforms().remove(shader);
        self.gpu.resources.release(ResourceId::Program(info.id));
        self.outdate_forks();
        Ok(())
    }

    /// The program that a shader runs now, with its name and interface.
    pub fn program(&self, shader: Shader) -> Result<&Program> {
        Ok(&self.assets.shader(shader)?.program)
    }

    /// Finds a uniform, and checks its type. One that is declared and never read is found too.
    pub fn uniform<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<T>> {
        let info = self.assets.shader(shader)?;
        Uniform::new(shader, info, Some(uniform_index(info, name)?), T::TYPE, false)
    }

    /// Finds a uniform array, and checks the type of its elements.
    pub fn uniform_array<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<[T]>> {
        let info = self.assets.shader(shader)?;
        Uniform::new(shader, info, Some(uniform_index(info, name)?), T::TYPE, true)
    }

    /// Finds a sampler.
    pub fn sampler(&self, shader: Shader, name: &str) -> Result<Sampler> {
        let info = self.assets.shader(shader)?;
        Ok(Sampler::new(shader, info, Some(sampler_index(info, name)?)))
    }

    /// Like [`Renderer::uniform`], but a name that the shader lacks gives a handle that does nothing, as in GameMaker.
    pub fn optional_uniform<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<T>> {
        let info = self.assets.shader(shader)?;
        Uniform::new(shader, info, info.interface().uniform_index(name), T::TYPE, false)
    }

    /// Like [`Renderer::uniform_array`], but a name that the shader lacks gives a handle that does nothing.
    pub fn optional_uniform_array<T: UniformValue>(
        &self,
        shader: Shader,
        name: &str,
    ) -> Result<Uniform<[T]>> {
        let info = self.assets.shader(shader)?;
        Uniform::new(shader, info, info.interface().uniform_index(name), T::TYPE, true)
    }

    /// Like [`Renderer::sampler`], but a name that the shader lacks gives a handle that does nothing.
    pub fn optional_sampler(&self, shader: Shader, name: &str) -> Result<Sampler> {
        let info = self.assets.shader(shader)?;
        Ok(Sampler::new(shader, info, info.interface().sampler_index(name)))
    }

    /// Sets a uniform of any type by name, from its numbers: flat, unpadded, and matrices column by
    /// column. An array may be given only its first elements.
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

    /// A uniform's current numbers, as [`Renderer::set_uniform`] takes them.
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

    /// [`Canvas::set_texture`](crate::Canvas::set_texture), by name.
    pub fn set_texture(
        &mut self,
        shader: Shader,
        name: &str,
        texture: impl Into<Sprite>,
        sampling: Sampling,
    ) -> Result<()> {
        let (info, sprite) = (self.assets.shader(shader)?, texture.into());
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

    /// Makes, ahead of time, every pipeline that sprites, shapes, text and [`cover`](crate::Canvas::cover)
    /// can need on surfaces like this one under these settings, and those that present a frame.
    pub fn prepare(&mut self, surface: Surface, state: &State) -> Result<()> {
        self.prepare_all(surface, std::slice::from_ref(state))
    }

    /// [`Renderer::prepare`] for many settings, on several threads.
    pub fn prepare_all(&mut self, surface: Surface, states: &[State]) -> Result<()> {
        let copying = |colour_mask| State { blend: Blend::OFF, colour_mask, ..State::default() };
        let mut states: Vec<_> =
            states.iter().map(|state| self.state_for(surface, state)).collect::<Result<_>>()?;
        // Resizing a surface copies it.
        states.push(self.state_for(surface, &copying(ColourMask::RGBA))?);
        for info in self.outputs.values() {
            for target in [Some(info.target), info.intermediate].into_iter().flatten() {
                states.push(self.state_for(target, &copying(ColourMask::RGB))?);
            }
            if info.swapchain.is_some() {
                states.push(self.state_for(info.target, &copying(ColourMask::A))?);
            }
        }
        self.gpu.resources.prepare(&states, None)
    }

    /// Like [`Renderer::prepare`], for meshes of one format and primitive type.
    pub fn prepare_mesh(
        &mut self,
        surface: Surface,
        state: &State,
        format: &VertexFormat,
        primitive: Primitive,
    ) -> Result<()> {
        let state = self.state_for(surface, state)?;
        self.gpu.resources.prepare(&[state], Some((format, primitive)))
    }

    /// Like [`Renderer::prepare`], for drawing straight on an output, as the GUI does.
    pub fn prepare_output(&mut self, output: super::Output, state: &State) -> Result<()> {
        let info = self.output_info(output)?;
        let target = info.intermediate.unwrap_or(info.target);
        self.prepare(target, state)
    }

    fn state_for(&self, surface: Surface, state: &State) -> Result<BatchState> {
        let program = self.assets.shader(state.shader.unwrap_or(self.assets.built_in))?.id;
        let target = crate::list::Target::of(self.assets.surface(surface)?.0.texture);
        Ok(state.batch_state(program, target, glam::UVec2::ONE))
    }
}

fn uniform_index(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().uniform_index(name).ok_or_else(|| unknown(info, name, "uniform"))
}

fn sampler_index(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().sampler_index(name).ok_or_else(|| unknown(info, name, "sampler"))
}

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
