//! A shader and its parameters as one value.

use super::Canvas;

/// A shader with its parameters, and whatever margin or grid it needs, for [`Canvas::set_effect`].
///
/// An effect changes how each draw looks. To work on a whole picture after it is drawn, see [`Step`](crate::Step);
/// many [stock effects](crate::effects) are both. To make your own, keep the handles beside the parameters:
///
/// ```
/// use ashfx::effects::Effect;
/// use ashfx::{Canvas, Shader, Shaping, Uniform};
///
/// struct Glow {
///     shader: Shader,
///     u_radius: Uniform<f32>,
///     radius: f32,
/// }
///
/// impl Effect for Glow {
///     fn set_on(&self, canvas: &mut Canvas<'_>) {
///         canvas.set_shader(self.shader);
///         canvas.set(self.u_radius, self.radius);
///         // The glow reaches past the sprite's edge, so the sprite needs room around it.
///         canvas.set_shaping(Shaping::margin(self.radius));
///     }
/// }
/// ```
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
