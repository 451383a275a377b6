//! Every test that draws, in one binary because linking is slow.

mod common;
mod counting;
mod effects;
mod engine;
mod engine_pass;
mod intercept;
mod scene;

mod allocations;
mod allocator;
mod background;
mod batching;
mod blending;
mod buffers;
mod caches;
mod colour;
#[cfg(feature = "cli")]
mod command_line;
mod context;
mod dialects;
mod embedding;
mod embedding_features;
mod embedding_images;
mod embedding_passes;
mod embedding_scenes;
mod faults;
mod frames;
mod images;
mod includes;
mod layers;
mod lifetime;
mod limits;
mod losses;
mod meshes;
mod misuse;
mod mixing;
mod order;
mod painter;
mod post;
mod sampling;
mod sequences;
mod shapes;
mod shortcuts;
mod sprites;
mod surfaces;
mod text;
mod textures;
mod tilemaps;
mod tiling;
mod tints;
mod uniform_structs;
#[cfg(all(feature = "winit", target_os = "linux"))]
mod window;
