//! Uniforms and samplers: `handles` is how users name and set them, `values` keeps them as the GPU reads them, and
//! `bindings` looks up the samplers' textures just before a draw.

mod bindings;
mod handles;
mod values;

pub(crate) use bindings::Binding;
pub use handles::{Sampler, Uniform, UniformValue};
pub(crate) use values::Uniforms;
