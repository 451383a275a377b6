//! Source text to SPIR-V and a description of its interface. Needs no device.

pub(crate) mod abi;
mod attributes;
#[cfg(feature = "compiler")]
mod cache;
mod chain;
#[cfg(feature = "compiler")]
mod compile;
mod conversions;
#[cfg(feature = "compiler")]
mod export;
mod files;
mod includes;
mod interface;
mod linked;
pub(crate) mod patch;
mod program;
mod project;
mod search;
mod source;
mod spirv;
mod stock;
mod stored;
#[cfg(feature = "compiler")]
mod tabs;
#[cfg(all(test, feature = "compiler"))]
mod tests;
#[cfg(feature = "compiler")]
mod text;
pub(crate) mod tiles;
#[cfg(feature = "compiler")]
mod translate;

pub use attributes::{Attribute, Usage};
pub(crate) use attributes::{Feed, SPRITE_ELEMENTS, bind_attributes};
#[cfg(feature = "compiler")]
pub use cache::Cache;
pub use chain::{InputReads, Merged, Obstacle};
#[cfg(feature = "compiler")]
pub use compile::precompile;
#[cfg(feature = "compiler")]
pub use export::{Export, ExportedShader};
#[cfg(feature = "compiler")]
pub(crate) use files::possible_vertex_stages;
#[cfg(feature = "compiler")]
pub(crate) use includes::included_by;
pub(crate) use interface::Storage;
pub use interface::{
    BufferInfo, Dialect, Interface, SamplerInfo, Scalar, TextureKind, UniformInfo, UniformType,
};
pub use program::Program;
pub(crate) use program::{Stages, Variant};
pub use project::{ChannelFilter, ChannelInput, ChannelSource, MediaKind, PassKind, Project, ProjectPass};
pub use search::{Search, find_shaders};
pub use source::{Shadertoy, Source};
pub use spirv::Spirv;
pub(crate) use stock::STOCK_NAMES;
#[cfg(feature = "compiler")]
pub use translate::compiler_has_started;

pub use crate::error::{CompileError, ShaderError};
