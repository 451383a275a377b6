//! The renderer's methods for shaders, their uniforms and their pipelines.

use std::path::Path;

use super::{Output, Renderer};
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{Binding, Sampler, State, StructUniforms, Uniform, UniformStruct, UniformValue};
use crate::core::{find_sampler, find_uniform};
use crate::shader::Program;
use crate::types::{Blend, ColourMask, MeshLayout, Primitive, Sampling, VertexFormat};
use crate::{Result, parallel};

/// # Shaders
impl Renderer {
    /// Loads any file that [`Program::load`] does, through the cache folder if there is one.
    pub fn load_shader(&mut self, path: impl AsRef<Path>) -> Result<Shader> {
        self.add_shader(self.core.load_program(path.as_ref())?)
    }

    /// [`Renderer::load_shader`] for many files, on several threads. If one fails, none is loaded.
    pub fn load_shaders(&mut self, paths: &[impl AsRef<Path> + Sync]) -> Result<Vec<Shader>> {
        let threads = self.core.gpu().compile_threads();
        let _hold = parallel::spreads(paths.len()).then(|| self.core.gpu().workers().hold_guesses());
        let programs = parallel::map(paths, threads, |path| self.core.load_program(path.as_ref()));
        self.make_all(programs, |renderer, program| renderer.add_shader(program?), Self::free_shader)
    }

    /// Takes a program, which may have been compiled on any thread. Each call gives a shader with
    /// uniform values of its own.
    pub fn add_shader(&mut self, program: Program) -> Result<Shader> {
        self.core.add_shader(program).inspect(|&shader| self.core.guess_uses(shader))
    }

    /// Gives a shader new code for later draws. Its handles keep working, and its uniforms, samplers and buffers
    /// keep their values by name.
    pub fn replace_shader(&mut self, shader: Shader, program: Program) -> Result<()> {
        self.post.check_not_runner(shader)?;
        self.core.replace_shader(shader, program)
    }

    /// Frees a shader. Draws that were made with it still use it.
    pub fn free_shader(&mut self, shader: Shader) -> Result<()> {
        self.post.check_not_runner(shader)?;
        self.core.free_shader(shader)
    }

    /// The program that a shader runs now, with its name and interface.
    pub fn program(&self, shader: Shader) -> Result<&Program> {
        Ok(&self.core.assets().shader(shader)?.program)
    }

    /// Finds a uniform, and checks its type. One that is declared and never read is found too.
    #[doc(alias = "shader_get_uniform")]
    pub fn uniform<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<T>> {
        let info = self.core.assets().shader(shader)?;
        Uniform::new(shader, info, Some(find_uniform(info, name)?), T::TYPE, false)
    }

    /// Finds a uniform array, and checks the type of its elements.
    pub fn uniform_array<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<[T]>> {
        let info = self.core.assets().shader(shader)?;
        Uniform::new(shader, info, Some(find_uniform(info, name)?), T::TYPE, true)
    }

    /// Finds the uniform for each field of a [struct](crate::uniform_struct), and checks their types and lengths.
    pub fn uniform_struct<T: UniformStruct>(&self, shader: Shader) -> Result<StructUniforms<T>> {
        let info = self.core.assets().shader(shader)?;
        StructUniforms::new(shader, info, |name| find_uniform(info, name))
    }

    /// Finds a sampler.
    #[doc(alias = "shader_get_sampler_index")]
    pub fn sampler(&self, shader: Shader, name: &str) -> Result<Sampler> {
        let info = self.core.assets().shader(shader)?;
        Ok(Sampler::new(shader, info, Some(find_sampler(info, name)?)))
    }

    /// Like [`Renderer::uniform`], but a name that the shader lacks gives a handle that does nothing, as in GameMaker.
    pub fn optional_uniform<T: UniformValue>(&self, shader: Shader, name: &str) -> Result<Uniform<T>> {
        let info = self.core.assets().shader(shader)?;
        Uniform::new(shader, info, info.interface().uniform_index(name), T::TYPE, false)
    }

    /// Like [`Renderer::uniform_array`], but a name that the shader lacks gives a handle that does nothing.
    pub fn optional_uniform_array<T: UniformValue>(
        &self,
        shader: Shader,
        name: &str,
    ) -> Result<Uniform<[T]>> {
        let info = self.core.assets().shader(shader)?;
        Uniform::new(shader, info, info.interface().uniform_index(name), T::TYPE, true)
    }

    /// Like [`Renderer::sampler`], but a name that the shader lacks gives a handle that does nothing.
    pub fn optional_sampler(&self, shader: Shader, name: &str) -> Result<Sampler> {
        let info = self.core.assets().shader(shader)?;
        Ok(Sampler::new(shader, info, info.interface().sampler_index(name)))
    }

    /// Sets a uniform of any type by name, from its numbers: flat, unpadded, and matrices column by
    /// column. An array may be given only its first elements.
    pub fn set_uniform(&mut self, shader: Shader, name: &str, numbers: &[f64]) -> Result<()> {
        self.core.set_uniform(shader, name, numbers)
    }

    /// A uniform's current numbers, as [`Renderer::set_uniform`] takes them.
    pub fn get_uniform(&mut self, shader: Shader, name: &str) -> Result<Vec<f64>> {
        self.core.get_uniform(shader, name)
    }

    /// [`Canvas::set_texture`](crate::Canvas::set_texture), by name.
    pub fn set_texture(
        &mut self,
        shader: Shader,
        name: &str,
        texture: impl Into<Sprite>,
        sampling: Sampling,
    ) -> Result<()> {
        self.core.set_texture(shader, name, Binding { sprite: texture.into(), sampling, bottom_up: false })
    }
}

/// # Compiling ahead of time
impl Renderer {
    /// Makes, ahead of time, every pipeline that sprites, shapes, text and [`cover`](crate::Canvas::cover)
    /// can need on surfaces like this one under these settings, and those that present a frame.
    ///
    /// It waits for them. Without it, [other threads](crate::manual::shipping#compiling-off-the-frame) need a moment
    /// after a shader is added before its first use costs nothing.
    pub fn prepare(&mut self, surface: Surface, state: &State) -> Result<()> {
        self.prepare_all(surface, std::slice::from_ref(state))
    }

    /// [`Renderer::prepare`] for many settings, on several threads.
    pub fn prepare_all(&mut self, surface: Surface, states: &[State]) -> Result<()> {
        let copying = |colour_mask| State { blend: Blend::OFF, colour_mask, ..State::default() };
        // Resizing a surface copies it, and so does showing it on an output.
        let copies = [(surface, ColourMask::RGBA)].into_iter().chain(self.outputs.copies());
        let copies: Vec<_> = copies.map(|(target, mask)| (target, copying(mask))).collect();
        let own = states.iter().map(|state| (surface, state));
        self.core.prepare(own.chain(copies.iter().map(|(target, state)| (*target, state))), None)?;
        self.core.prepare_mixed(surface, states)
    }

    /// Like [`Renderer::prepare`], for meshes of one format and primitive type.
    pub fn prepare_mesh(
        &mut self,
        surface: Surface,
        state: &State,
        format: &VertexFormat,
        primitive: Primitive,
    ) -> Result<()> {
        let layout = MeshLayout { vertices: format.clone(), instances: None, primitive };
        self.core.prepare([(surface, state)], Some(&layout))
    }

    /// Like [`Renderer::prepare_mesh`], for instanced or indirect draws. Instances without attributes have
    /// [`VertexFormat::empty`].
    pub fn prepare_instanced_mesh(
        &mut self,
        surface: Surface,
        state: &State,
        format: &VertexFormat,
        primitive: Primitive,
        instances: &VertexFormat,
    ) -> Result<()> {
        let layout = MeshLayout { vertices: format.clone(), instances: Some(instances.clone()), primitive };
        self.core.prepare([(surface, state)], Some(&layout))
    }

    /// Like [`Renderer::prepare`], for [sprites from a buffer](crate::Buffer::sprites).
    pub fn prepare_buffer_sprites(&mut self, surface: Surface, state: &State) -> Result<()> {
        self.core.prepare_buffer_sprites(surface, state)
    }

    /// Like [`Renderer::prepare`], for drawing straight on an output, as the GUI does.
    pub fn prepare_output(&mut self, output: Output, state: &State) -> Result<()> {
        let info = self.outputs.get(output)?;
        self.prepare(info.intermediate.unwrap_or(info.target), state)
    }

    /// Waits until [other threads](crate::manual::shipping#compiling-off-the-frame) have compiled all that they were
    /// to, so that no shader added so far will stall a frame. A loading screen or a benchmark may want that.
    pub fn finish_compiling(&mut self) {
        self.core.gpu().workers().wait();
    }

    /// Writes the pipelines made so far to the cache folder, if there is one. Dropping the renderer does
    /// this too, but cannot report a failure, and never happens in a process that is killed.
    pub fn save_cache(&mut self) -> Result<()> {
        self.core.gpu_mut().save_pipelines()
    }

    /// The cache that its own loading uses, for source text in memory and for other threads.
    #[cfg(feature = "compiler")]
    pub fn shader_cache(&self) -> Option<&crate::shader::Cache> {
        self.core.shader_cache()
    }
}
