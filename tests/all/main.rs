//! Every test that draws, in one binary because linking is slow.

mod common;
mod effects;
mod intercept;

mod dialects;
mod post;
mod shapes;
mod sprites;
mod tiling;
