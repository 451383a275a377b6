//! Bringing light above white into the range that a display shows.

use super::parameters::effect;

/// How [`ToneMap`] squeezes light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ToneCurve {
    /// Leaves all up to 80% of white's light as it was drawn, and rolls off the rest without a change of hue.
    #[default]
    Shoulder,
    /// Each channel's light over one more than itself. It dims everything.
    Reinhard,
    /// Like film, with more contrast: a fit of the ACES curve.
    Filmic,
}

/// Maps a float picture's light, however strong, into 0 to 1. It belongs after [`Bloom`](super::Bloom).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct ToneMap {
    /// Multiplies the light first, so 2 is one stop brighter. 1 by default.
    pub exposure: f32,
    /// The shoulder by default.
    pub curve: ToneCurve,
}

impl Default for ToneMap {
    fn default() -> Self {
        Self { exposure: 1.0, curve: ToneCurve::default() }
    }
}

effect!(ToneMap => "tone_map", |map| { u_exposure: map.exposure, u_curve: map.curve as i32 });
