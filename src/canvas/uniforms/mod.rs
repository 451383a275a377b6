//! Uniforms and samplers: `handles` is how users name and set them, and `values` keeps them as the GPU reads them.

mod handles;
mod values;

pub use handles::{Sampler, Uniform, UniformValue};
pub(crate) use values::{Binding, Uniforms};
