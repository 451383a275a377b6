//! What a renderer holds for canvases to draw: sprites, pages, shaders, layers and fonts.
//!
//! `registry` has [`Assets`], which owns all of it. `sprite`, `mesh`, `buffer`, `layer` and `fonts` have the handles, and the
//! plain values that describe a draw of each; the canvas does the drawing. `image_files`, `bitmap` and `atlas` take a
//! picture from a file to its place on a page, and `texture_data` is one that is stored as a GPU reads it.
//! `appearances` lists the different ways that a layer's sprites look.

#![forbid(unsafe_code)]

mod appearances;
mod atlas;
mod bitmap;
mod buffer;
pub(crate) mod fonts;
mod image_files;
mod layer;
mod mesh;
mod registry;
mod sprite;
mod texture_data;

pub(crate) use appearances::{AppearanceId, AppearanceTable};
pub(crate) use atlas::{Atlas, AtlasRegion, BORDER};
pub(crate) use bitmap::{
    bleed, cut_sheet, extrude, fringes, is_opaque, premultiply, visible_bounds, visible_cells,
};
pub(crate) use buffer::DeviceBuffer;
pub use buffer::{Buffer, BufferRange, BufferSprites};
#[cfg(feature = "text")]
pub use fonts::FontOptions;
pub use fonts::{Align, Font, Label, SpriteFontOptions, VAlign};
pub(crate) use fonts::{Face, Fonts, GlyphUses, Strip};
pub(crate) use image_files::read;
pub use image_files::{decode_frames, decode_image, load_frames, load_image};
pub use layer::{Layer, LayerDraw, LayerItem, Tile, Tilemap, TilemapDraw};
pub(crate) use layer::{LayerInfo, TileLayout, TilemapInfo, places};
pub use mesh::{Instances, MeshDraw, Vertices};
pub(crate) use registry::{Assets, MeshInfo, Placement, Sampled, ShaderInfo, SpriteInfo, SurfaceInfo};
pub use registry::{Mesh, Shader};
pub use sprite::{Animation, Detail, Draw, Sprite, Surface, Tiled, TimedAnimation};
pub use texture_data::TextureData;
pub(crate) use texture_data::Translucency;
