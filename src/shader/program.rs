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
    /// Sprites for the [tile painter](super::tiles), with textures as in the first two.
    IndexedTiles,
    BoundTiles,
}

impl Variant {
    pub const ALL: [Self; 6] = [
        Self::IndexedSprites,
        Self::BoundSprites,
        Self::Mesh,
        Self::Compute,
        Self::IndexedTiles,
        Self::BoundTiles,
    ];
    /// Few devices use the painter's variants, and they are the largest. So a precompiled file lacks the last, which only
    /// a host that forces the painter can need, the stock effects have neither, and a cache has the first only
    /// for a renderer that paints.
    pub const PRECOMPILED: &[Self] = Self::ALL.split_at(5).0;
    #[cfg(feature = "compiler")]
    pub const UNPAINTED: &[Self] = Self::ALL.split_at(4).0;

    fn is_painted(self) -> bool {
        matches!(self, Self::IndexedTiles | Self::BoundTiles)
    }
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
            Variant::IndexedTiles => self.has(Variant::BoundTiles) && self.has(Variant::IndexedSprites),
            Variant::BoundTiles => {
                // Passes that were merged are never sprites.
                let is_merged = self.passes.len() > 1 && self.behaviour.per_pixel.is_ok();
                (self.interface_version > 1 && !self.passes.is_empty() && !is_merged)
                    && (!self.behaviour.derivatives && self.interface.buffers.is_empty())
            }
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
    /// Set once the painter's code could not be had, so that no frame tries again.
    pub unpaintable: OnceLock<()>,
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
            unpaintable: OnceLock::new(),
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

    /// Whether [`Self::stages`] can give this variant. A precompiled program has only what its file holds, and
    /// what the compiler can add for the painter.
    pub(crate) fn has(&self, variant: Variant) -> bool {
        let can_add = variant.is_painted() && cfg!(feature = "compiler");
        self.0.description.has(variant)
            && (can_add || self.is_complete_with(variant))
            && !(variant.is_painted() && self.0.unpaintable.get().is_some())
    }

    /// False if it is precompiled, and its file lacks this variant.
    pub(crate) fn is_complete_with(&self, variant: Variant) -> bool {
        self.0.packed.as_ref().is_none_or(|packed| packed.has(variant))
    }

    /// From now on it has none of the painter's variants.
    pub(crate) fn give_up_painting(&self) {
        self.0.unpaintable.get_or_init(|| ());
    }

    /// Compiles the variant on first use.
    pub(crate) fn stages(&self, variant: Variant) -> Result<Arc<Stages>, ShaderError> {
        let data = &self.0;
        if let Some(known) = data.variants[variant as usize].get() {
            return Ok(known.clone());
        }
        let made = self.make(variant).inspect_err(|_| {
            if variant.is_painted() {
                self.give_up_painting();
            }
        });
        Ok(data.provide(variant, made?).clone())
    }

    fn make(&self, variant: Variant) -> Result<Stages, ShaderError> {
        let data = &self.0;
        let refuse = |reason: &str| ShaderError::unusable(self.name(), reason);
        Ok(match &data.packed {
            _ if !self.has(variant) => return Err(refuse(&format!("it has no {variant:?} variant"))),
            #[cfg(feature = "compiler")]
            Some(packed) if !packed.has(variant) => {
                super::translate::compile_linked(&[(0, self.clone())], variant)?
            }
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
        })
    }
}

crate::error::debug_showing!(Program, name: |it| it.name(), interface: |it| it.interface());
