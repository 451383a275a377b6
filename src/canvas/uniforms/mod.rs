//! Uniforms, samplers and storage buffers: `handles` and `structs` are how users name and set them, and `values` keeps them as
//! the GPU reads them.

mod handles;
mod structs;
mod values;

pub use handles::{Sampler, StorageBuffer, Uniform, UniformPlace, UniformValue};
pub use structs::{FieldInfo, StructUniforms, UniformField, UniformStruct};
pub(crate) use values::{Binding, Uniforms};
