//! How sprites, and all that is made of them, become instances and batches. Shapes and text have folders of their own.

mod cover;
mod layer;
mod mesh;
mod sprite;
mod sprite_cache;
mod tiling;

pub(crate) use cover::PassOptions;
pub(super) use sprite::quad_shape;
pub(super) use sprite_cache::SpriteCache;
pub use tiling::{NineSlice, Panel};
