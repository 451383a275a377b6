//! The stock effects: the shaders in `shaders/`, each behind a struct of typed parameters.
//!
//! [The manual](crate::manual::effects) shows how to use them.
//! Those that move with time follow [`Inputs::time`](crate::Inputs::time).

#![forbid(unsafe_code)]

mod blur;
mod colour;
mod displace;
mod edges;
mod lighting;
mod parameters;
mod screen;

pub use blur::Bloom;
pub use colour::{
    ColourGrade, ColourOverlay, Greyscale, Handheld, Luma, PaletteSwap, PassThrough, ToneCurve, ToneMap,
};
pub use displace::{Shockwave, Water, Wave, Wind};
pub use edges::{Blur, Neighbours, Outline};
pub use lighting::{FlatLighting, MeshLighting, NormalMapped, VertexLighting};
pub use screen::{Gradient, LightSweep, Magnifier, Rainbow, Scanlines, Vignette};

use self::parameters::post_steps;
pub use crate::canvas::effect::Effect;

post_steps!(PassThrough, ColourOverlay, Greyscale, Handheld, PaletteSwap<'_>, ColourGrade, ToneMap);
post_steps!(Rainbow, Gradient, LightSweep, Vignette, Scanlines, Magnifier, NormalMapped);
