//! An explicit Vulkan 2D renderer that runs GameMaker and Shadertoy shaders unchanged.
//!
//! A [`Renderer`] owns [sprites](Sprite), [surfaces](Surface) and [shaders](Shader). Each [`Frame`] lends a
//! [`Canvas`], which records draws, and ends in a window, an offscreen picture or a host's command buffer.
//!
#![cfg_attr(feature = "compiler", doc = include_str!(concat!(env!("OUT_DIR"), "/first_example.md")))]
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
mod core;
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

pub use crate::core::*;
pub use assets::*;
pub use canvas::*;
pub use error::{Error, Result};
pub use gpu::*;
pub use post::*;
pub use renderer::*;
pub use types::*;
pub use {ash, bytemuck, glam, gpu_allocator, image, raw_window_handle};

/// The manual: a page for each topic. The repository's `docs` folder has the same pages, with pictures.
// Its snippets use every default feature, so they are tests only where all are on.
#[cfg(all(doc, any(not(doctest), all(feature = "compiler", feature = "text", feature = "winit"))))]
pub mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}
