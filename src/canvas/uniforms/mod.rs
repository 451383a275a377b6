//! Uniforms, samplers and storage buffers: `handles` is how users name and set them, and `values` keeps them as the GPU reads them.

mod handles;
mod values;

pub use handles::{Sampler, StorageBuffer, Uniform, UniformValue};
pub(crate) use values::{Binding, Uniforms};
