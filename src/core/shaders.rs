//! Shaders: loading and replacing them, setting their values by name, and making their pipelines ahead of time.

use std::path::Path;

use glam::UVec2;

use super::{Core, Release};
use crate::assets::{Shader, ShaderInfo, Surface};
use crate::canvas::{Binding, State};
use crate::error::ensure;
use crate::gpu::BatchKind;
use crate::list::{BatchState, Styling, Target};
use crate::shader::{Interface, Obstacle, Program, Project, STOCK_NAMES, Scalar, ShaderError};
use crate::types::{Blend, MeshLayout};
use crate::{Error, Result};

impl Core {
    #[cfg(feature = "compiler")]
    pub fn shader_cache(&self) -> Option<&crate::shader::Cache> {
        self.shader_cache.as_ref()
    }

    pub fn load_program(&self, path: &Path) -> Result<Program, ShaderError> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.load(path);
        }
        Program::load(path)
    }

    pub fn load_project(&self, path: &Path) -> Result<Project, ShaderError> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.load_project(path);
        }
        Project::load(path)
    }

    /// Work for any thread, which merges these.
    pub fn merger(&self, passes: Vec<Program>) -> impl FnOnce() -> Result<Program, Obstacle> + Send + use<> {
        #[cfg(feature = "compiler")]
        let cache = self.shader_cache.clone();
        move || {
            #[cfg(feature = "compiler")]
            if let Some(cache) = cache {
                return Ok(cache.merged(&passes)?.program);
            }
            Ok(Program::merged(&passes)?.program)
        }
    }

    pub fn add_shader(&mut self, program: Program) -> Result<Shader> {
        let id = self.gpu.add_program(program.clone())?;
        Ok(self.assets.shaders.insert(ShaderInfo::new(program, id)))
    }

    /// A second shader with the same program and pipelines, but uniform values of its own. It must not be drawn
    /// with once the first has been freed or replaced.
    pub fn add_twin(&mut self, shader: Shader) -> Shader {
        let ShaderInfo { program, id, .. } = &self.assets.shaders[shader];
        self.assets.shaders.insert(ShaderInfo::new(program.clone(), *id))
    }

    pub(super) fn add_stock_shaders(&mut self) -> Result<()> {
        for &name in STOCK_NAMES {
            let shader = Program::stock(name).map_or(Ok(Shader::default()), |it| self.add_shader(it))?;
            self.assets.stock.push(shader);
            if name == "sprite" {
                self.assets.built_in = shader;
            }
        }
        Ok(())
    }

    pub fn replace_shader(&mut self, shader: Shader, program: Program) -> Result<()> {
        self.assets.shader(shader)?;
        ensure!(!self.assets.stock.contains(&shader), "a stock shader cannot be replaced; load a copy of it");
        let new = ShaderInfo::new(program.clone(), self.gpu.add_program(program)?);
        let old = std::mem::replace(&mut self.assets.shaders[shader], new);
        let new = &mut self.assets.shaders[shader];
        self.list.uniforms().carry_over(shader, &old, new);
        let program = old.id;
        new.succeed(old);
        self.guess_uses(shader);
        self.release(Release::Program(program))
    }

    pub fn free_shader(&mut self, shader: Shader) -> Result<()> {
        let is_stock = self.assets.stock.contains(&shader);
        ensure!(!is_stock, "a stock shader belongs to the renderer, and cannot be freed");
        self.release(Release::Shader(shader))
    }

    /// Makes the pipelines for drawing on each surface under its settings: those of meshes in one layout, or else
    /// those of everything but meshes and sprites from buffers.
    pub fn prepare<'a>(
        &mut self,
        draws: impl IntoIterator<Item = (Surface, &'a State)>,
        mesh: Option<&MeshLayout>,
    ) -> Result<()> {
        let states = draws.into_iter().map(|(surface, state)| self.state_for(surface, state));
        let states = states.collect::<Result<Vec<_>>>()?;
        let kinds: &[_] = match mesh {
            Some(MeshLayout { instances: None, .. }) => &[BatchKind::Mesh, BatchKind::MeshCopies],
            Some(_) => &[BatchKind::Mesh],
            None => &BatchKind::USUAL,
        };
        self.gpu.prepare(&states, kinds, mesh)
    }

    /// Makes the pipelines for sprites under these settings that share a draw call with sprites of other styles.
    pub fn prepare_mixed(&mut self, surface: Surface, states: &[State]) -> Result<()> {
        let mut styled = Vec::new();
        for state in states {
            let state = self.state_for(surface, state)?;
            let program = self.gpu.program(state.program);
            let can_be_dual = Blend::AS_DATA.contains(&state.blend)
                && program.interface().outputs == 1
                && self.gpu.has_dual_source(&state);
            let stylings = [Styling::PerSprite].into_iter().chain(can_be_dual.then_some(Styling::DualSource));
            if program.interface_version() > 1 {
                styled.extend(stylings.map(|styling| BatchState {
                    program: state.program,
                    styling,
                    ..state.mixed()
                }));
            }
        }
        self.gpu.prepare(&styled, &[BatchKind::Sprites { in_table: true }], None)
    }

    pub fn prepare_buffer_sprites(&mut self, surface: Surface, state: &State) -> Result<()> {
        self.gpu.prepare(
            &[self.state_for(surface, state)?],
            &[BatchKind::BufferSprites { in_table: true }],
            None,
        )
    }

    fn state_for(&self, surface: Surface, state: &State) -> Result<BatchState> {
        let program = self.assets.shader(state.shader.unwrap_or(self.assets.built_in))?.id;
        let depth = self.assets.depth_of(surface).map(|(_, info)| info.texture);
        let target = Target::of(self.assets.surface(surface)?.0.texture).with_depth(depth);
        Ok(state.batch_state(program, target, UVec2::ONE))
    }

    pub fn set_uniform(&mut self, shader: Shader, name: &str, numbers: &[f64]) -> Result<()> {
        self.set_uniform_at(shader, find_uniform(self.assets.shader(shader)?, name)?, numbers)
    }

    #[inline(always)]
    pub fn set_uniform_at<N: Copy + Into<f64>>(
        &mut self,
        shader: Shader,
        index: usize,
        numbers: &[N],
    ) -> Result<()> {
        match self.assets.shaders.get(shader) {
            Some(info) if self.list.uniforms().set_live_floats(info, index, numbers) => Ok(()),
            _ => self.set_any_uniform(shader, index, numbers),
        }
    }

    #[inline(never)]
    fn set_any_uniform<N: Copy + Into<f64>>(
        &mut self,
        shader: Shader,
        index: usize,
        numbers: &[N],
    ) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let new = words_of(info, index, numbers)?;
        self.list.uniforms().write(shader, info, index, numbers.len(), |words| {
            words
                .iter_mut()
                .zip(new)
                .fold(false, |changed, (word, new)| changed | (std::mem::replace(word, new) != new))
        })
    }

    pub fn get_uniform(&mut self, shader: Shader, name: &str) -> Result<Vec<f64>> {
        let info = self.assets.shader(shader)?;
        let index = find_uniform(info, name)?;
        let number = |&word: &u32| match info.interface().uniforms[index].ty.scalar {
            Scalar::Float => f64::from(f32::from_bits(word)),
            Scalar::Int => f64::from(word.cast_signed()),
            Scalar::Uint | Scalar::Bool => f64::from(word),
        };
        Ok(self.list.uniforms().read(shader, info, index).iter().map(number).collect())
    }

    pub fn set_texture(&mut self, shader: Shader, name: &str, binding: Binding) -> Result<()> {
        let info = self.assets.shader(shader)?;
        let (index, kind) = (find_sampler(info, name)?, self.assets.sprite(binding.sprite)?.kind);
        let wanted = info.interface().samplers[index].kind;
        if kind != wanted {
            let problem = format!("it takes a {wanted:?} texture, but was given a {kind:?} one");
            return Err(info.error(name, problem));
        }
        self.list.uniforms().bind(shader, info, index, Some(binding));
        Ok(())
    }
}

/// Numbers as the uniform at this index of a shader's interface holds them. They must make whole values.
#[inline]
pub(crate) fn words_of<N: Copy + Into<f64>>(
    info: &ShaderInfo,
    index: usize,
    numbers: &[N],
) -> Result<impl Iterator<Item = u32>> {
    let uniforms = &info.interface().uniforms;
    Error::check_index("uniform", index, uniforms.len(), "uniforms")?;
    let (name, ty) = (&uniforms[index].name, uniforms[index].ty);
    let (each, given) = (ty.components(), numbers.len());
    if given != each && (given == 0 || !given.is_multiple_of(each)) {
        return Err(info.error(name, format!("a {ty} takes {each} numbers, but it was given {given}")));
    }
    Ok(numbers.iter().map(move |&number| match (ty.scalar, number.into()) {
        (Scalar::Float, number) => (number as f32).to_bits(),
        (Scalar::Int, number) => (number as i32).cast_unsigned(),
        (Scalar::Uint, number) => number as u32,
        (Scalar::Bool, number) => u32::from(number != 0.0),
    }))
}

/// The index in a shader's interface of a uniform that must be there.
pub(crate) fn find_uniform(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().uniform_index(name).ok_or_else(|| unknown(info, name, "uniform"))
}

pub(crate) fn find_sampler(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().sampler_index(name).ok_or_else(|| unknown(info, name, "sampler"))
}

pub(crate) fn find_buffer(info: &ShaderInfo, name: &str) -> Result<usize> {
    info.interface().buffer_index(name).ok_or_else(|| unknown(info, name, "storage buffer"))
}

/// The error for a name that a shader lacks, with the names that may have been meant.
fn unknown(info: &ShaderInfo, name: &str, wanted: &str) -> Error {
    let Interface { uniforms, samplers, buffers, .. } = info.interface();
    let uniforms = uniforms.iter().map(|uniform| (uniform.name.as_str(), "uniform"));
    let samplers = samplers.iter().map(|sampler| (sampler.name.as_str(), "sampler"));
    let buffers = buffers.iter().map(|buffer| (buffer.name.as_str(), "storage buffer"));
    let mut known: Vec<_> = uniforms.chain(samplers).chain(buffers).collect();
    if let Some((_, kind)) = known.iter().find(|(known, _)| *known == name) {
        return info.error(name, format!("it is a {kind}, not a {wanted}"));
    }
    known.retain(|(_, kind)| *kind == wanted);
    known.sort_by_cached_key(|(known, _)| strsim::levenshtein(known, name));
    let nearest: Vec<_> = known.iter().take(4).map(|(known, _)| format!("`{known}`")).collect();
    let nearest = format!("the nearest names are {}", nearest.join(", "));
    let cure = if known.is_empty() { "it declares none" } else { &nearest };
    info.error(name, format!("there is no such {wanted}; {cure}"))
}
