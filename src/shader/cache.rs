//! Compiled shaders kept on disk, so that a second start compiles nothing.

use std::path::{Path, PathBuf};

use super::files::{FileKind, write_atomically};
use super::source::Pass;
use super::stored::Stored;
use super::{Program, Project, ShaderError, Shadertoy, Source, compile, export};

/// A folder of compiled shaders, named by the hash of their source and of the translator.
///
/// Any number of threads and processes may share it. An entry that is damaged is compiled again, and a
/// folder that cannot be written costs only time. Nothing is ever removed; delete the folder at will.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The folder is made when the first entry is written.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// [`Program::load`], through the cache.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, ShaderError> {
        let path = path.as_ref();
        match FileKind::of(path)? {
            FileKind::Precompiled => Program::load(path),
            kind => compile::load(path, kind, &|name, passes| self.compile(name, passes)),
        }
    }

    /// [`Project::load`], through the cache.
    pub fn load_project(&self, path: impl AsRef<Path>) -> Result<Project, ShaderError> {
        let path = path.as_ref();
        match FileKind::of(path)? {
            FileKind::Precompiled => Project::load(path),
            kind => export::load(path, kind, &|name, passes| self.compile(name, passes)),
        }
    }

    /// [`Program::gamemaker`], through the cache.
    pub fn gamemaker(&self, vertex: Option<Source>, fragment: Source) -> Result<Program, ShaderError> {
        self.compile(fragment.stem(), vec![Pass::GameMaker { vertex, fragment }])
    }

    /// [`Program::shadertoy`], through the cache.
    pub fn shadertoy(&self, code: impl Into<Shadertoy>) -> Result<Program, ShaderError> {
        let toy = code.into();
        self.compile(toy.code.stem(), vec![Pass::Shadertoy(toy)])
    }

    pub(super) fn compile(&self, name: String, passes: Vec<Pass>) -> Result<Program, ShaderError> {
        let portable: Vec<_> = passes.iter().map(Pass::without_folders).collect();
        let key = blake3::hash(format!("{:?}", (env!("ASHFX_TRANSLATOR_HASH"), &name, &portable)).as_bytes());
        let entry = format!("{}.ashfx", &key.to_hex()[..32]);
        if let Ok(Stored::Program(program)) = Stored::read(&self.folder.join(&entry))
            && program.0.description.passes == portable
        {
            return Ok(program);
        }
        let program = Program::compile(name, passes)?;
        // The shader is good whether or not it could be kept.
        write_atomically(&self.folder, &entry, &program.to_precompiled()?).ok();
        Ok(program)
    }
}
