//! Effects that vary along a direction across a sprite, shape or label, wherever it is on its page.

use glam::Vec2;

use super::parameters::effect;
use crate::types::Colour;

/// Moving hues: `hue = section * (time * speed + position)`, where position runs 0 to 1 across the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Rainbow {
    /// How much of the colour wheel shows at once. 1 by default.
    pub section: f32,
    /// Crossings of the picture a second. 0.5 by default.
    pub speed: f32,
    /// From 0 to 1. 0.8 by default.
    pub saturation: f32,
    /// From 0 to 1, the default.
    pub brightness: f32,
    /// From 0, the picture as it is, to 1, the rainbow alone. 0.5 by default.
    pub amount: f32,
    /// The way that position grows. To the right by default.
    pub direction: Vec2,
}

impl Default for Rainbow {
    fn default() -> Self {
        Self { section: 1.0, speed: 0.5, saturation: 0.8, brightness: 1.0, amount: 0.5, direction: Vec2::X }
    }
}

effect!(Rainbow => "rainbow", |rainbow| {
    u_section: rainbow.section,
    u_speed: rainbow.speed,
    u_saturation: rainbow.saturation,
    u_brightness: rainbow.brightness,
    u_amount: rainbow.amount,
    u_direction: rainbow.direction,
});

/// Multiplies the picture by a blend of two colours, so white text takes them exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Gradient {
    /// The colour at the first edge or corner. Gold by default.
    pub from: Colour,
    /// The colour at the last. Crimson by default.
    pub to: Colour,
    /// The way from one to the other. Down by default.
    pub direction: Vec2,
    /// Crossings of the picture a second. It scrolls there and back, without a seam. 0 by default.
    pub speed: f32,
}

impl Default for Gradient {
    fn default() -> Self {
        Self { from: Colour::hex(0xffe066), to: Colour::hex(0xe8384f), direction: Vec2::Y, speed: 0.0 }
    }
}

effect!(Gradient => "gradient", |gradient| {
    u_from: gradient.from,
    u_to: gradient.to,
    u_direction: gradient.direction,
    u_speed: gradient.speed,
});

/// A soft band of light that enters from outside the picture, crosses it, and comes again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct LightSweep {
    /// Its alpha is the strength in the band's middle. White at 70% by default.
    pub colour: Colour,
    /// As a fraction of the way across. 0.4 by default.
    pub width: f32,
    /// The way that it travels. To the right and a little down by default.
    pub direction: Vec2,
    /// How long a crossing takes. 1 by default.
    pub seconds: f32,
    /// The seconds between crossings. 1 by default.
    pub pause: f32,
}

impl Default for LightSweep {
    fn default() -> Self {
        let colour = Colour::WHITE.with_alpha(0.7);
        Self { colour, width: 0.4, direction: Vec2::new(1.0, 0.5), seconds: 1.0, pause: 1.0 }
    }
}

effect!(LightSweep => "light_sweep", |sweep| {
    u_colour: sweep.colour,
    u_width: sweep.width,
    u_direction: sweep.direction,
    u_seconds: sweep.seconds,
    u_pause: sweep.pause,
});
