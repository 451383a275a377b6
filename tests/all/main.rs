//! Every test that draws, in one binary because linking is slow.

mod common;

mod dialects;
mod sprites;
