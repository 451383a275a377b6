//! The C interface: a thin layer on the public API, from which cbindgen writes `include/ashfx.h`.
//!
//! `status` turns errors and panics into statuses, and `arguments`, `handles` and `values` check and convert what C
//! passes. Each other file wraps one topic. Doc comments here are the header's, so they
//! speak C. After any change, run `scripts/write-header`.
//!
//! *The contract* that each `unsafe` block relies on is the header's: a pointer is null or valid for the call, a
//! renderer is used by one thread at a time, and Vulkan objects are as `docs/embedding.md` says.
//!
//! So that old programs keep working, a structure grows only at its end, by fields whose zero changes nothing. If it
//! ended in padding, which may hold anything, that first becomes a field which is never read.

// The header has a section for each, in this order, which is headed by the file's first line.
mod arguments;
mod status;

mod handles;
mod values;

mod features;
mod renderer;

mod outputs;

mod frames;
mod recordings;

mod sprites;
mod surfaces;

mod sharing;

mod readback;

mod canvas;
mod drawing;
mod settings;
mod shapes;
mod text;

mod shaders;

mod reflection;

mod buffers;
mod meshes;

mod chains;
mod effects;
mod players;
mod post;
mod reports;

/// What nearly every file here needs. cbindgen knows no Vulkan type, and prints these names as they are.
mod prelude {
    pub use std::ffi::{c_char, c_void};
    pub use std::mem::MaybeUninit;

    pub use ash::vk::{self, Bool32 as VkBool32, Format as VkFormat, Rect2D as VkRect2D};
    pub use ash::vk::{CommandBuffer as VkCommandBuffer, Image as VkImage, ImageView as VkImageView};
    pub use bytemuck::CheckedBitPattern;

    pub(super) use super::arguments::*;
    pub use super::handles::*;
    pub use super::renderer::AshfxRenderer;
    pub(super) use super::renderer::{drawing, reading, setting, with};
    pub use super::status::AshfxStatus;
    pub(super) use super::status::guard;
    pub use super::values::*;
    pub use crate::{Error, Result};
}
