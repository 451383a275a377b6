//! Plain values that every layer shares: colours, rectangles, blend modes, formats, cameras.
//!
//! A few are the crate's own tools: `handle` names resources, `contents` says what an image holds, `blocks` how a
//! file lays out its texels, `checkpoints`, `shrinker` and `recycled` look after what outlives a frame, and `defaults`
//! declares structs of options.

#![forbid(unsafe_code)]

mod blend;
mod blocks;
mod buffer;
mod camera;
mod checkpoints;
mod colour;
mod compute;
mod contents;
mod defaults;
mod format;
mod handle;
mod inputs;
mod lighting;
mod raster;
mod rect;
mod recycled;
mod sampling;
mod shrinker;
mod tint;
pub(crate) mod usage;
mod vertex;

pub use blend::{Blend, BlendFn, Equation, Factor};
pub(crate) use blocks::{Alpha, Blocks, Compression};
pub(crate) use buffer::{BufferDraw, BufferSpan, DataSource};
pub use buffer::{IndexType, SpriteInstance};
pub use camera::Camera;
pub(crate) use checkpoints::Checkpoints;
pub use colour::Colour;
pub use compute::Compute;
pub(crate) use contents::Contents;
pub(crate) use defaults::with_defaults;
pub use format::{Format, Pixels};
pub(crate) use handle::{BufferId, Handle, HandleMap, ProgramId, TextureId, handles};
pub(crate) use inputs::Clock;
pub use inputs::{Inputs, Mouse};
pub use lighting::{Fog, Light, Lighting};
pub use raster::{ColourMask, Compare, Cull, DepthTest, Stencil, StencilOp};
pub(crate) use rect::direction;
pub use rect::{PixelRect, Rect, Scaling};
pub(crate) use recycled::{RecycledBytes, Recycler};
pub use sampling::{Filter, Sampling, Tuning, Wrap};
pub(crate) use shrinker::Shrinker;
pub(crate) use tint::{Tint, builder_methods, tint_options};
pub(crate) use vertex::{Element, ElementFormat, MeshLayout, Reads};
pub use vertex::{ElementType, Primitive, Vertex, VertexFormat, VertexFormatBuilder};
