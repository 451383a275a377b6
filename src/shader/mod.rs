//! Source text to SPIR-V and a description of its interface. Needs no device.

pub(crate) mod abi;
mod attributes;
mod error;
mod interface;
mod program;

pub(crate) use attributes::{Feed, SPRITE_ELEMENTS, bind_attributes};
pub use attributes::{Attribute, Usage};
pub use error::ShaderError;
pub(crate) use interface::Storage;
pub use interface::{Dialect, Interface, SamplerInfo, Scalar, TextureKind, UniformInfo, UniformType};
pub use program::Program;
pub(crate) use program::{Stages, Variant};
