//! Compiled shaders kept on disk, so that a second start compiles nothing.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files::FileKind;
use super::source::PassSource;
use super::stored::{Stored, to_bytes};
use super::translate::compile_linked;
use super::{
    ExportedShader, Program, Project, ShaderError, Shadertoy, Source, Stages, Variant, compile, export,
};
use crate::disk;

/// An entry's name is a hash between these. No other file is ever deleted.
const ENTRY: [&str; 2] = ["cached-", ".ashfx"];
const HASH_DIGITS: usize = 32;

/// A folder of compiled shaders, named by the hash of their source and of the translator.
///
/// Any number of threads and processes may share it. An entry that is damaged is compiled again, and a
/// folder that cannot be written costs only time. Past its limit, the entries that have gone unused
/// longest are deleted. Other files in the folder are left alone.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// Its entries have the tile painter's code.
    is_painted: bool,
}

impl Cache {
    /// The bytes that the entries may total unless told otherwise: room for some 3,000 shaders.
    pub const DEFAULT_LIMIT: u64 = 64 << 20;

    /// The folder is made when the first entry is written.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), limit: Self::DEFAULT_LIMIT, is_painted: false }
    }

    /// Sets how many bytes the entries may total. It is enforced whenever one is written.
    #[must_use]
    pub fn with_limit(self, bytes: u64) -> Self {
        Self { limit: bytes, ..self }
    }

    pub(crate) fn painted(self, is_painted: bool) -> Self {
        Self { is_painted, ..self }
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

    /// [`ExportedShader::compile`], through the cache.
    pub fn exported(&self, shader: &ExportedShader) -> Result<Project, ShaderError> {
        shader.compile_with(&|name, passes| self.compile(name, passes))
    }

    /// [`Program::gamemaker`], through the cache.
    pub fn gamemaker(&self, vertex: Option<Source>, fragment: Source) -> Result<Program, ShaderError> {
        self.compile(fragment.stem(), vec![PassSource::GameMaker { vertex, fragment }])
    }

    /// [`Program::shadertoy`], through the cache.
    pub fn shadertoy(&self, code: impl Into<Shadertoy>) -> Result<Program, ShaderError> {
        let toy = code.into();
        self.compile(toy.code.stem(), vec![PassSource::Shadertoy(toy)])
    }

    /// [`Program::vulkan`], through the cache.
    pub fn vulkan(&self, vertex: Option<Source>, fragment: Source) -> Result<Program, ShaderError> {
        self.compile(fragment.stem(), vec![PassSource::Vulkan { vertex, fragment }])
    }

    pub(super) fn compile(&self, name: String, passes: Vec<PassSource>) -> Result<Program, ShaderError> {
        let portable: Vec<_> = passes.iter().map(PassSource::without_folders).collect();
        let entry = self.entry(&(&name, &portable));
        if let Ok(Stored::Program(program)) = Stored::read(&entry)
            && program.0.description.passes == portable
        {
            disk::mark_used(&entry);
            return Ok(program);
        }
        let program = Program::compile(name, passes)?;
        let bytes =
            if self.is_painted { program.to_precompiled() } else { program.to_precompiled_without_painter() };
        self.keep(&entry, bytes, program.name());
        Ok(program)
    }

    /// [`compile_linked`], through the cache. Such an entry is a checksum and the code, since the rest costs nothing to make.
    pub(super) fn linked(&self, members: &[(u32, Program)], variant: Variant) -> Result<Stages, ShaderError> {
        let described = members.iter().map(|(id, program)| (id, program.0.description.portable()));
        let entry = self.entry(&(variant, Vec::from_iter(described)));
        if let Ok(bytes) = std::fs::read(&entry)
            && let Some((checksum, code)) = bytes.split_first_chunk()
            && blake3::hash(code) == *checksum
            && let Ok(stages) = postcard::from_bytes(code)
        {
            disk::mark_used(&entry);
            return Ok(stages);
        }
        let stages = compile_linked(members, variant)?;
        let code = to_bytes(&stages);
        self.keep(
            &entry,
            Ok([blake3::hash(&code).as_bytes(), &code[..]].concat()),
            "of several that are linked",
        );
        Ok(stages)
    }

    fn entry(&self, what: &dyn Debug) -> PathBuf {
        let key =
            blake3::hash(format!("{:?}", (env!("ASHFX_TRANSLATOR_HASH"), self.is_painted, what)).as_bytes());
        self.folder.join(ENTRY.join(&key.to_hex()[..HASH_DIGITS]))
    }

    /// A shader is good whether or not it could be kept.
    fn keep(&self, entry: &Path, bytes: Result<Vec<u8>, ShaderError>, name: &str) {
        match bytes.and_then(|bytes| disk::replace_file(entry, &bytes).map_err(ShaderError::writing(entry))) {
            Ok(()) => disk::evict(&self.folder, self.limit, Duration::MAX, is_entry),
            Err(error) => log::warn!("shader {name} is not cached: {error}"),
        }
    }
}

fn is_entry(path: &Path) -> bool {
    let hash =
        path.file_name().and_then(|name| name.to_str()?.strip_prefix(ENTRY[0])?.strip_suffix(ENTRY[1]));
    hash.is_some_and(|hash| hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
