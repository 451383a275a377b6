//! Loading through the folder that [`RendererOptions::cache_dir`](super::RendererOptions::cache_dir) names.

use std::path::Path;

use super::Renderer;
use crate::assets::Shader;
#[cfg(feature = "compiler")]
use crate::shader::Cache;
use crate::shader::{Merged, Obstacle, Program, Project, ShaderError};
use crate::{Result, parallel};

impl Renderer {
    /// [`Renderer::load_shader`] for many files, on several threads. If one fails, none is loaded.
    pub fn load_shaders(&mut self, paths: &[impl AsRef<Path> + Sync]) -> Result<Vec<Shader>> {
        let programs =
            parallel::map(paths, self.gpu.resources.threads(), |path| self.load_program(path.as_ref()));
        let mut shaders = Vec::new();
        for program in programs {
            match program.map_err(Into::into).and_then(|program| self.add_shader(program)) {
                Ok(shader) => shaders.push(shader),
                Err(error) => {
                    shaders.into_iter().try_for_each(|shader| self.free_shader(shader))?;
                    return Err(error);
                }
            }
        }
        Ok(shaders)
    }

    /// Writes the pipelines made so far to the cache folder, if there is one. Dropping the renderer does
    /// this too, but cannot report a failure, and never happens in a process that is killed.
    pub fn save_cache(&mut self) -> Result<()> {
        self.gpu.resources.save_pipelines()
    }

    /// The cache that its own loading uses, for source text in memory and for other threads.
    #[cfg(feature = "compiler")]
    pub fn shader_cache(&self) -> Option<&Cache> {
        self.shader_cache.as_ref()
    }

    pub(crate) fn load_program(&self, path: &Path) -> Result<Program, ShaderError> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.load(path);
        }
        Program::load(path)
    }

    pub(crate) fn load_project(&self, path: &Path) -> Result<Project, ShaderError> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.load_project(path);
        }
        Project::load(path)
    }

    pub(crate) fn merge_programs(&self, passes: &[Program]) -> Result<Merged, Obstacle> {
        #[cfg(feature = "compiler")]
        if let Some(cache) = &self.shader_cache {
            return cache.merged(passes);
        }
        Program::merged(passes)
    }
}
