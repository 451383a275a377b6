//! A compiled shader, ready for any renderer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::chain::Behaviour;
use super::files::FileKind;
use super::source::PassSource;
use super::stored::{Packed, Stored};
use super::{Interface, SamplerInfo, ShaderError, TextureKind};

/// The ways that one shader is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    /// Sprites, with textures taken from one table by index. Only for shaders whose samplers are all flat.
    IndexedSprites,
    /// Sprites, with one binding per texture.
    BoundSprites,
    /// Vertex buffers, with one binding per texture.
    Mesh,
    /// A full-screen pass as a dispatch, with one binding per texture. It always reads the uniform block.
    Compute,
}

impl Variant {
    pub const ALL: [Self; 4] = [Self::IndexedSprites, Self::BoundSprites, Self::Mesh, Self::Compute];
}

/// The SPIR-V of one variant. Every entry point is `main`.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Stages {
    Graphics { vertex: Vec<u32>, fragment: Vec<u32> },
    Compute(Vec<u32>),
}

/// All of a program but its SPIR-V.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Description {
    pub name: String,
    /// One pass, several that were merged, or none for ready SPIR-V.
    pub passes: Vec<PassSource>,
    /// The version of the shader interface that its SPIR-V is written against.
    pub interface_version: u32,
    pub interface: Interface,
    pub behaviour: Behaviour,
}

impl Description {
    /// A copy that does not tell where its author keeps their files.
    pub fn portable(&self) -> Self {
        Self { passes: self.passes.iter().map(PassSource::without_folders).collect(), ..self.clone() }
    }

    /// Whether such a program can have this variant.
    pub fn has(&self, variant: Variant) -> bool {
        let flat = |sampler: &SamplerInfo| sampler.kind == TextureKind::Flat || !sampler.read;
        match variant {
            Variant::IndexedSprites => !self.passes.is_empty() && self.interface.samplers.iter().all(flat),
            Variant::BoundSprites => true,
            Variant::Mesh => self.passes.len() <= 1,
            Variant::Compute => self.behaviour.as_compute().is_ok(),
        }
    }
}

#[derive(Clone)]
pub(super) struct ProgramData {
    pub description: Description,
    /// The SPIR-V of a precompiled program.
    pub packed: Option<Packed>,
    /// Each is unpacked or compiled on first use.
    pub variants: [OnceLock<Arc<Stages>>; Variant::ALL.len()],
    pub files: Vec<PathBuf>,
    /// Of a linked program.
    pub members: Vec<(u32, Program)>,
    /// Where that keeps its code.
    #[cfg(feature = "compiler")]
    pub cache: Option<super::Cache>,
}

impl ProgramData {
    pub fn new(description: Description) -> Self {
        Self {
            description,
            packed: None,
            variants: Default::default(),
            files: Vec::new(),
            members: Vec::new(),
            #[cfg(feature = "compiler")]
            cache: None,
        }
    }

    /// Keeps a variant's code, unless another thread was first.
    pub fn provide(&self, variant: Variant, stages: Stages) -> &Arc<Stages> {
        self.variants[variant as usize].get_or_init(|| Arc::new(stages))
    }
}

/// A compiled shader. It belongs to no device, is cheap to clone, and can be made on any thread.
#[derive(Clone)]
pub struct Program(pub(super) Arc<ProgramData>);

impl Program {
    /// Loads a shader file, in the dialect that its extension says.
    ///
    /// | Extension | Holds |
    /// |---|---|
    /// | `.fsh`, `.vsh` | GameMaker. The other stage is the file beside it; the `.vsh` may be absent |
    /// | `.shader` | GameMaker 1.4, both stages |
    /// | `.glsl` | Shadertoy |
    /// | `.frag`, `.vert` | Vulkan GLSL 450; the `.vert` may be absent |
    /// | `.ashfx` | A precompiled shader, the only kind that loads without the `compiler` feature |
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        let path = path.as_ref();
        match FileKind::of(path)? {
            FileKind::Precompiled => {
                Ok(Stored::read(path)?.into_program(path.display())?.read_from(vec![path.to_owned()]))
            }
            #[cfg(feature = "compiler")]
            kind => super::compile::load(path, kind, &Self::compile),
            #[cfg(not(feature = "compiler"))]
            _ => Err(super::files::needs_compiler(path.display())),
        }
    }

    /// The name that messages and debuggers show.
    pub fn name(&self) -> &str {
        &self.0.description.name
    }

    /// Its uniforms, samplers and attributes.
    #[inline]
    pub fn interface(&self) -> &Interface {
        &self.0.description.interface
    }

    /// The files that it was loaded from, and those that they include, for watching. The first is the one to load again.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.0.files
    }

    pub(super) fn read_from(mut self, files: Vec<PathBuf>) -> Self {
        Arc::make_mut(&mut self.0).files = files;
        self
    }

    /// The version of the shader interface that its SPIR-V is written against. Code from an older file
    /// ignores all that has been added since.
    pub(crate) fn interface_version(&self) -> u32 {
        self.0.description.interface_version
    }

    pub(crate) fn reads_world(&self) -> bool {
        self.0.description.behaviour.reads_world
    }

    /// Whether its records hold more than their header.
    pub(crate) fn has_uniforms(&self) -> bool {
        self.interface().record_slots > super::abi::header_slots(self.interface_version())
    }

    /// Whether its code honours [`Switches::GENERAL`](super::abi::Switches::GENERAL).
    pub(crate) fn has_live_switches(&self) -> bool {
        self.interface_version() > 1
    }

    /// Whether [`Self::stages`] can give this variant. A precompiled program has only what its file holds.
    pub(crate) fn has(&self, variant: Variant) -> bool {
        self.0.description.has(variant) && self.0.packed.as_ref().is_none_or(|packed| packed.has(variant))
    }

    /// Compiles the variant on first use.
    pub(crate) fn stages(&self, variant: Variant) -> Result<Arc<Stages>, ShaderError> {
        let data = &self.0;
        if let Some(known) = data.variants[variant as usize].get() {
            return Ok(known.clone());
        }
        let refuse = |reason: &str| ShaderError::unusable(self.name(), reason);
        let stages = match &data.packed {
            _ if !self.has(variant) => return Err(refuse(&format!("it has no {variant:?} variant"))),
            Some(packed) => packed.unpack(variant, &data.description)?,
            #[cfg(feature = "compiler")]
            None if !data.members.is_empty() => match &data.cache {
                Some(cache) => cache.linked(&data.members, variant)?,
                None => super::translate::compile_linked(&data.members, variant)?,
            },
            #[cfg(feature = "compiler")]
            None => super::translate::translate(&data.description.passes, |linked| linked.compile(variant))?,
            #[cfg(not(feature = "compiler"))]
            None => return Err(super::files::needs_compiler(self.name())),
        };
        Ok(data.provide(variant, stages).clone())
    }
}

crate::error::debug_showing!(Program, name: |it| it.name(), interface: |it| it.interface());
