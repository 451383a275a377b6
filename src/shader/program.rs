//! A compiled shader, ready for any renderer.

use std::path::Path;
use std::sync::Arc;

use super::{Interface, ShaderError};

/// The ways that one shader is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    /// Sprites, with textures taken from one table by index. Only for shaders whose samplers are all flat.
    IndexedSprites,
    /// Sprites, with one binding per texture.
    BoundSprites,
    /// Vertex buffers, with one binding per texture.
    Mesh,
    /// A full-screen pass as a dispatch, with one binding per texture. Always steady.
    Compute,
}

/// The SPIR-V of one variant. Every entry point is `main`.
#[derive(Debug)]
pub(crate) enum Stages {
    Graphics { vertex: Vec<u32>, fragment: Vec<u32> },
    Compute(Vec<u32>),
}

/// A compiled shader. It belongs to no device, is cheap to clone, and can be made on any thread.
#[derive(Clone, Debug)]
pub struct Program {}

impl Program {
    /// Loads a shader file.
    pub fn load(_path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        unimplemented!()
    }

    /// The embedded shader from `shaders/NAME`.
    pub(crate) fn stock(_name: &str) -> Option<Self> {
        unimplemented!()
    }

    /// The name that messages and debuggers show.
    pub fn name(&self) -> &str {
        unimplemented!()
    }

    /// Its uniforms, samplers and attributes.
    pub fn interface(&self) -> &Interface {
        unimplemented!()
    }

    /// Compiles the variant on first use.
    pub(crate) fn stages(&self, _variant: Variant) -> Result<Arc<Stages>, ShaderError> {
        unimplemented!()
    }
}
