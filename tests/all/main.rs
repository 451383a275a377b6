//! Every test that draws, in one binary because linking is slow.

mod common;
mod effects;
mod intercept;

mod dialects;
mod frames;
mod post;
mod shapes;
mod sprites;
mod tiling;
#[cfg(all(feature = "winit", target_os = "linux"))]
mod window;
