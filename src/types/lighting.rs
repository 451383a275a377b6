//! The state behind GameMaker's `DoFog` and `DoLighting`.

use glam::Vec3;

use super::Colour;

/// Fog, for the built-in shader and those that call `DoFog`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fog {
    /// What things fade to.
    pub colour: Colour,
    /// The distance from the eye where it begins. The default camera's eye is 16,000 from depth 0.
    pub start: f32,
    /// The distance where it is complete.
    pub end: f32,
}

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Light {
    /// Light from far away.
    Directional {
        /// The way that it travels.
        direction: Vec3,
        /// Its colour.
        colour: Colour,
    },
    /// Light from a place in the world.
    Point {
        /// Where it is.
        position: Vec3,
        /// How far it reaches.
        range: f32,
        /// Its colour.
        colour: Colour,
    },
}

/// Lights, for shaders that call `DoLighting` or read `gm_Lights_*`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lighting {
    /// `gm_AmbientColour`
    pub ambient: Colour,
    /// The lights that are on.
    pub lights: [Option<Light>; 8],
}

impl Lighting {
    /// No lights yet, over this ambient colour.
    pub const fn new(ambient: Colour) -> Self {
        Self { ambient, lights: [None; 8] }
    }
}
