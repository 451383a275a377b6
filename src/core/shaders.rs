//! Loading, adding and replacing shaders, and making their pipelines ahead of time.

use std::path::Path;

use glam::UVec2;

use super::{Core, Release};
use crate::Result;
use crate::assets::{Shader, ShaderInfo, Surface};
use crate::canvas::State;
use crate::error::ensure;
use crate::list::{BatchState, Target};
use crate::shader::{Merged, Obstacle, Program, Project, STOCK_NAMES, ShaderError};
use crate::types::{Primitive, VertexFormat};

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

    pub fn merge_programs(&self, passes: &[Program]) -> Result<Merged, Obstacle> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.merged(passes);
        }
        Program::merged(passes)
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
            let shader =
                Program::stock(name).map(|program| self.add_shader(program)).transpose()?.unwrap_or_default();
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
        self.release(Release::Program(program))
    }

    pub fn free_shader(&mut self, shader: Shader) -> Result<()> {
        ensure!(
            !self.assets.stock.contains(&shader),
            "a stock shader belongs to the renderer, and cannot be freed"
        );
        self.release(Release::Shader(shader))
    }

    /// Makes the pipelines for drawing on each surface under its settings: those of meshes of one kind, or else
    /// those of everything but meshes.
    pub fn prepare<'a>(
        &mut self,
        draws: impl IntoIterator<Item = (Surface, &'a State)>,
        mesh: Option<(&VertexFormat, Primitive)>,
    ) -> Result<()> {
        let states = draws.into_iter().map(|(surface, state)| self.state_for(surface, state));
        let states = states.collect::<Result<Vec<_>>>()?;
        self.gpu.prepare(&states, mesh)
    }

    fn state_for(&self, surface: Surface, state: &State) -> Result<BatchState> {
        let program = self.assets.shader(state.shader.unwrap_or(self.assets.built_in))?.id;
        let target = Target::of(self.assets.surface(surface)?.0.texture);
        Ok(state.batch_state(program, target, UVec2::ONE))
    }
}
