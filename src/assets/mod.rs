//! What a renderer holds for canvases to draw: sprites, pages, shaders, layers and fonts.
//!
//! `registry` has [`Assets`], which owns all of it. `sprite`, `tiled`, `mesh`, `layer`, `tilemap` and `fonts` have the
//! handles, and the plain values that describe a draw of each; the canvas does the drawing. `image_files`, `bitmap`,
//! `sparse` and `atlas` take a picture from a file to its place on a page.

#![forbid(unsafe_code)]

mod appearances;
mod atlas;
mod bitmap;
pub(crate) mod fonts;
mod image_files;
mod layer;
mod mesh;
mod registry;
mod sampled;
mod sparse;
mod sprite;
mod tiled;
mod tilemap;
mod timed_animation;

pub(crate) use appearances::{AppearanceId, AppearanceTable};
pub(crate) use atlas::{Atlas, AtlasRegion, BORDER};
pub(crate) use bitmap::{bleed, cut_sheet, extrude, fringes, is_opaque, premultiply, visible_bounds};
#[cfg(feature = "text")]
pub use fonts::FontOptions;
pub use fonts::{Align, Font, Label, SpriteFontOptions, VAlign};
pub(crate) use fonts::{Face, Fonts, GlyphUses, Strip};
pub use image_files::{decode_frames, decode_image, load_frames, load_image};
pub use layer::{Layer, LayerDraw, LayerItem};
pub(crate) use layer::{LayerInfo, places};
pub use mesh::{MeshDraw, Vertices};
pub(crate) use registry::{Assets, MeshInfo, Placement, ShaderInfo, SpriteInfo, SurfaceInfo};
pub use registry::{Mesh, Shader};
pub(crate) use sampled::Sampled;
pub(crate) use sparse::visible_cells;
pub use sprite::{Animation, Detail, Draw, Sprite, Surface};
pub use tiled::Tiled;
pub use tilemap::{Tile, Tilemap, TilemapDraw};
pub(crate) use tilemap::{TileLayout, TilemapInfo};
pub use timed_animation::TimedAnimation;
