//! Every test that draws, in one binary because linking is slow.

mod common;
mod counting;
mod effects;
mod engine;
mod intercept;

mod caches;
#[cfg(feature = "cli")]
mod command_line;
mod dialects;
mod embedding;
mod embedding_images;
mod frames;
mod layers;
mod post;
mod shapes;
mod sprites;
mod text;
mod tilemaps;
mod tiling;
#[cfg(all(feature = "winit", target_os = "linux"))]
mod window;
