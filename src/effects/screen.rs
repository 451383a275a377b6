//! Effects that are most at home over a whole picture.

use glam::Vec2;

use super::parameters::effect;
use crate::types::Colour;

/// Fades the picture to a colour towards its corners.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Vignette {
    /// Black by default.
    pub colour: Colour,
    /// How far the fade goes, from 0 to 1. 0.6 by default.
    pub strength: f32,
    /// Where it begins, from 0 in the middle to 1 in the corners. 0.4 by default.
    pub start: f32,
    /// Where it is complete. 1 by default.
    pub end: f32,
}

impl Default for Vignette {
    fn default() -> Self {
        Self { colour: Colour::BLACK, strength: 0.6, start: 0.4, end: 1.0 }
    }
}

effect!(Vignette => "vignette", |vignette| {
    u_colour: vignette.colour,
    u_strength: vignette.strength,
    u_start: vignette.start,
    u_end: vignette.end,
});

/// The dark lines of a cathode-ray tube.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Scanlines {
    /// From one line to the next, in the picture's pixels. 3 by default.
    pub spacing: f32,
    /// How dark they are, from 0 to 1. 0.35 by default.
    pub strength: f32,
    /// Pixels a second, downwards. 0 by default.
    pub speed: f32,
}

impl Default for Scanlines {
    fn default() -> Self {
        Self { spacing: 3.0, strength: 0.35, speed: 0.0 }
    }
}

effect!(Scanlines => "scanlines", |lines| {
    u_spacing: lines.spacing,
    u_strength: lines.strength,
    u_speed: lines.speed,
});

/// A round lens. Lengths are in the picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Magnifier {
    /// From the picture's top left corner.
    pub centre: Vec2,
    /// 80 by default.
    pub radius: f32,
    /// 2 by default.
    pub zoom: f32,
    /// The colour of the rim. White by default.
    pub rim: Colour,
    /// 2 by default.
    pub rim_width: f32,
}

impl Magnifier {
    /// The default lens, over this point.
    pub fn at(centre: impl Into<Vec2>) -> Self {
        Self { centre: centre.into(), radius: 80.0, zoom: 2.0, rim: Colour::WHITE, rim_width: 2.0 }
    }
}

effect!(Magnifier => "magnifier", |lens| {
    u_centre: lens.centre,
    u_radius: lens.radius,
    u_zoom: lens.zoom,
    u_rim: lens.rim,
    u_rimWidth: lens.rim_width,
});
