//! An explicit Vulkan 2D renderer that runs GameMaker and Shadertoy shaders unchanged.
//!
//! A [`Renderer`] owns [sprites](Sprite), [surfaces](Surface) and [shaders](Shader). Each [`Frame`] lends a
//! [`Canvas`], which records draws, and ends in a window, an offscreen picture or a host's command buffer.
//!
//! ```no_run
//! # fn main() -> ashfx::Result<()> {
//! let mut renderer = ashfx::Renderer::offscreen((640, 360))?;
//! let ghost = renderer.load_sprite("ghost.png")?;
//! let wave = renderer.load_shader("shaders/wave/wave.fsh")?;
//! let phase = renderer.uniform::<f32>(wave, "u_phase")?;
//!
//! let mut frame = renderer.begin_frame()?;
//! let mut canvas = frame.canvas();
//! canvas.set_shader(wave);
//! for x in [40.0, 120.0, 200.0] {
//!     canvas.set(phase, x); // still one draw call
//!     canvas.draw(ghost.at((x, 100.0)).grid(8, 8));
//! }
//! frame.post(&[ashfx::effects::Bloom::default()]);
//! frame.present()?;
//! # Ok(()) }
//! ```
//!
//! | For | See |
//! |---|---|
//! | A window with a ready event loop | the `window` module |
//! | An engine's own device | [`Device::adopt`], [`Frame::record_to`] |
//! | Shapes, text and tiles | [`shapes`], [`Font`], [`Tilemap`] |
//! | Ready-made effects and post-processing | [`effects`], [`Frame::post`] |
//! | Compiling and inspecting shaders | [`shader`] |
//!
//! The manual is in the package's `docs` folder.

mod assets;
mod canvas;
mod disk;
pub mod effects;
mod error;
mod gpu;
mod list;
mod parallel;
mod post;
mod renderer;
pub mod shader;
mod types;
#[cfg(feature = "winit")]
pub mod window;

pub use assets::*;
pub use canvas::*;
pub use error::{Error, Result};
pub use gpu::*;
pub use post::*;
pub use renderer::*;
pub use types::*;
pub use {ash, bytemuck, glam, gpu_allocator, image, raw_window_handle};

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../README.md")]
struct Readme;
