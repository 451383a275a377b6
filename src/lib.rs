//! An explicit Vulkan 2D renderer that runs GameMaker and Shadertoy shaders unchanged.

mod draw;
pub mod effects;
mod error;
mod gpu;
mod parallel;
mod post;
mod renderer;
pub mod shader;
#[cfg(feature = "winit")]
pub mod window;

pub use draw::*;
pub use error::{Error, Result};
pub use gpu::*;
pub use post::*;
pub use renderer::*;
pub use {ash, bytemuck, glam, gpu_allocator, image, raw_window_handle};
