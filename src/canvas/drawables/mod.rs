//! How sprites, and all that is made of them, become instances and batches. Shapes and text are beside this folder.

mod buffer_sprites;
mod cover;
mod interface_v1;
mod layer;
mod mesh;
mod sprite;
mod sprite_cache;
mod tiling;

pub(crate) use cover::PassOptions;
pub(super) use sprite::quad_shape;
pub(super) use sprite_cache::SpriteCache;
pub use tiling::{NineSlice, Panel};
