//! The stock effects: the shaders in `shaders/`, each behind a struct of typed parameters.
//!
//! ```no_run
//! use ashfx::Step;
//! use ashfx::effects::{Bloom, Outline, Vignette};
//! # use ashfx::{Colour, Frame, Sprite};
//! # fn draw(frame: &mut Frame, hero: Sprite) {
//! let mut canvas = frame.canvas();
//! canvas.set_effect(Outline { colour: Colour::YELLOW, ..Outline::default() });
//! canvas.draw(hero.at((40.0, 60.0)));
//! frame.post(&[Bloom::default().step(), Vignette::default().step()]);
//! # }
//! ```
//!
//! Those that move with time follow [`Inputs::time`](crate::Inputs::time).

mod bands;
mod blur;
mod colour;
mod displace;
mod edges;
mod lighting;
mod screen;
mod stock;
mod tone;

pub use bands::{Gradient, LightSweep, Rainbow};
pub use blur::Bloom;
pub use colour::{ColourGrade, ColourOverlay, Greyscale, Handheld, Luma, PaletteSwap, PassThrough};
pub use displace::{Shockwave, Water, Wave, Wind};
pub use edges::{Blur, Neighbours, Outline};
pub use lighting::{FlatLighting, MeshLighting, NormalMapped, VertexLighting};
pub use screen::{Magnifier, Scanlines, Vignette};
pub use tone::{ToneCurve, ToneMap};

use crate::canvas::Canvas;

stock::post_steps!(PassThrough, ColourOverlay, Greyscale, Handheld, PaletteSwap<'_>, ColourGrade, ToneMap);
stock::post_steps!(Rainbow, Gradient, LightSweep, Vignette, Scanlines, Magnifier, NormalMapped);

/// A shader with its parameters, and whatever margin or grid it needs.
pub trait Effect {
    /// Sets the canvas's shader, then its uniforms and any [shaping](Canvas::set_shaping).
    fn set_on(&self, canvas: &mut Canvas<'_>);
}

impl<E: Effect + ?Sized> Effect for &E {
    #[inline]
    fn set_on(&self, canvas: &mut Canvas<'_>) {
        (**self).set_on(canvas);
    }
}

impl Canvas<'_> {
    /// Draws with an effect, until the next one or [`Canvas::reset_shader`]. The same effect with other
    /// parameters ends no batch.
    #[inline]
    pub fn set_effect(&mut self, effect: impl Effect) {
        effect.set_on(self);
    }
}
