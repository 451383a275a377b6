//! The stock effects: the shaders in `shaders/`, each behind a struct of typed parameters.
//!
//! [The manual](crate::manual::effects) shows how to use them.
//! Those that move with time follow [`Inputs::time`](crate::Inputs::time).

#![forbid(unsafe_code)]

mod bands;
mod blur;
mod colour;
mod displace;
mod edges;
mod lighting;
mod parameters;
mod screen;
mod tone;

pub use bands::{Gradient, LightSweep, Rainbow};
pub use blur::Bloom;
pub use colour::{ColourGrade, ColourOverlay, Greyscale, Handheld, Luma, PaletteSwap, PassThrough};
pub use displace::{Shockwave, Water, Wave, Wind};
pub use edges::{Blur, Neighbours, Outline};
pub use lighting::{FlatLighting, MeshLighting, NormalMapped, VertexLighting};
pub use screen::{Magnifier, Scanlines, Vignette};
pub use tone::{ToneCurve, ToneMap};

pub use crate::canvas::effect::Effect;

parameters::post_steps!(
    PassThrough,
    ColourOverlay,
    Greyscale,
    Handheld,
    PaletteSwap<'_>,
    ColourGrade,
    ToneMap
);
parameters::post_steps!(Rainbow, Gradient, LightSweep, Vignette, Scanlines, Magnifier, NormalMapped);
