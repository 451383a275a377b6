//! Effects that move vertices. They bring their own grid, and lengths are in the room's pixels.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::parameters::{Stock, effect, parameters};
use crate::Result;
use crate::canvas::{Grid, Shaping};
use crate::post::{Step, Steps};
use crate::types::{Colour, Sampling};

/// Fine enough for the default wavelengths to look round.
const FINE: Grid = Grid::Pixels(8.0);

parameters! {
    /// Moves x by a cosine of y, and y by a cosine of x: a flag, a ghost, a heat haze.
    pub struct Wave {
        /// The farthest move along each axis. 4 by default.
        pub amplitude: Vec2 = Vec2::splat(4.0),
        /// From crest to crest. 96 by default.
        pub wavelength: f32 = 96.0,
        /// Radians a second. 3 by default.
        pub speed: f32 = 3.0,
        /// Cells of 8 pixels by default.
        pub grid: Grid = FINE,
    }
}

impl Wave {
    /// 12 pixels times the cosine of the other coordinate over 8, plus time.
    pub const CLASSIC: Self =
        Self { amplitude: Vec2::splat(12.0), wavelength: 8.0 * TAU, speed: 1.0, grid: Grid::Pixels(4.0) };
}

parameters! {
    /// Bends a sprite that is rooted at its bottom edge, such as grass or a tree. The bend grows with the
    /// square of the height.
    pub struct Wind {
        /// How far the top is held to the right. 3 by default.
        pub lean: f32 = 3.0,
        /// How far gusts move it either way from there. 6 by default.
        pub sway: f32 = 6.0,
        /// From one gust to the next, as they travel to the right. 600 by default.
        pub wavelength: f32 = 600.0,
        /// Radians a second. 2 by default.
        pub speed: f32 = 2.0,
        /// 1 column and 8 rows by default, so that plants of all sizes batch.
        pub grid: Grid = Grid::Cells(1, 8),
    }
}

/// Pushes a ring of the picture outwards. Grow its radius and lower its strength from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shockwave {
    /// Where it began, in the room.
    pub centre: Vec2,
    /// From there to the middle of the ring.
    pub radius: f32,
    /// From the ring's inside to its outside. 96 by default.
    pub width: f32,
    /// The farthest push. Past a third of the width, the picture folds. 16 by default.
    pub strength: f32,
    /// Cells of 8 pixels by default.
    pub grid: Grid,
}

impl Shockwave {
    /// The default ring, at this radius around a point.
    pub fn at(centre: impl Into<Vec2>, radius: f32) -> Self {
        Self { centre: centre.into(), radius, width: 96.0, strength: 16.0, grid: FINE }
    }
}

parameters! {
    /// Waves whose slope shifts the picture, shades it, and catches the light.
    pub struct Water {
        /// The farthest shift along each axis. Past an eighth of the wavelength, the picture folds. 4 by default.
        pub amplitude: Vec2 = Vec2::splat(4.0),
        /// Of the longest waves, along x and y. Shorten y for water that is seen at a slant. 160 by default.
        pub wavelength: Vec2 = Vec2::splat(160.0),
        /// Radians a second. 2 by default.
        pub speed: f32 = 2.0,
        /// The greatest slope, from which the normals come. 0.5 by default.
        pub steepness: f32 = 0.5,
        /// The way that the light travels; z is into the screen. From the upper left by default.
        pub light: Vec3 = Vec3::new(0.3, 0.6, 1.0),
        /// Its alpha is the strength of the glints. White at 50% by default.
        pub glint: Colour = Colour::WHITE.with_alpha(0.5),
        /// Cells of 8 pixels by default.
        pub grid: Grid = FINE,
    }
}

effect!(Wave => "wave" { amplitude, wavelength, speed }, shaping: |wave| Shaping::grid(wave.grid));
effect!(Wind => "wind" { lean, sway, wavelength, speed }, shaping: |wind| Shaping::grid(wind.grid));
effect!(Shockwave => "shockwave" { centre, radius, width, strength }, shaping: |ring| Shaping::grid(ring.grid));
effect!(Water => "water" { amplitude, wavelength, speed, steepness, light, glint },
    shaping: |water| Shaping::grid(water.grid));

// A post pass has no vertices to move, so another shader with the same uniforms moves its reads instead.
impl Step for Wave {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        self.add_as_pass(steps, "wave_pass", Sampling::LINEAR)
    }
}

impl Step for Shockwave {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        self.add_as_pass(steps, "shockwave_pass", Sampling::LINEAR)
    }
}
