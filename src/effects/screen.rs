//! Effects that vary across a sprite, shape, label or whole picture, wherever that is on its page.

use glam::Vec2;

use super::parameters::{effect, parameters};
use crate::types::Colour;

parameters! {
    /// Fades the picture to a colour towards its corners.
    pub struct Vignette {
        /// Black by default.
        pub colour: Colour = Colour::BLACK,
        /// How far the fade goes, from 0 to 1. 0.6 by default.
        pub strength: f32 = 0.6,
        /// Where it begins, from 0 in the middle to 1 in the corners. 0.4 by default.
        pub start: f32 = 0.4,
        /// Where it is complete. 1 by default.
        pub end: f32 = 1.0,
    }
}

effect!(Vignette => "vignette" { colour, strength, start, end });

parameters! {
    /// The dark lines of a cathode-ray tube.
    pub struct Scanlines {
        /// From one line to the next, in the picture's pixels. 3 by default.
        pub spacing: f32 = 3.0,
        /// How dark they are, from 0 to 1. 0.35 by default.
        pub strength: f32 = 0.35,
        /// Pixels a second, downwards. 0 by default.
        pub speed: f32 = 0.0,
    }
}

effect!(Scanlines => "scanlines" { spacing, strength, speed });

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

effect!(Magnifier => "magnifier" { centre, radius, zoom, rim },
    |lens| { value u_rimWidth = lens.rim_width });

parameters! {
    /// Moving hues: `hue = section * (time * speed + position)`, where position runs 0 to 1 across the picture.
    pub struct Rainbow {
        /// How much of the colour wheel shows at once. 1 by default.
        pub section: f32 = 1.0,
        /// Crossings of the picture a second. 0.5 by default.
        pub speed: f32 = 0.5,
        /// From 0 to 1. 0.8 by default.
        pub saturation: f32 = 0.8,
        /// From 0 to 1, the default.
        pub brightness: f32 = 1.0,
        /// From 0, the picture as it is, to 1, the rainbow alone. 0.5 by default.
        pub amount: f32 = 0.5,
        /// The way that position grows. To the right by default.
        pub direction: Vec2 = Vec2::X,
    }
}

effect!(Rainbow => "rainbow" { section, speed, saturation, brightness, amount, direction });

parameters! {
    /// Multiplies the picture by a blend of two colours, so white text takes them exactly.
    pub struct Gradient {
        /// The colour at the first edge or corner. Gold by default.
        pub from: Colour = Colour::hex(0xffe066),
        /// The colour at the last. Crimson by default.
        pub to: Colour = Colour::hex(0xe8384f),
        /// The way from one to the other. Down by default.
        pub direction: Vec2 = Vec2::Y,
        /// Crossings of the picture a second. It scrolls there and back, without a seam. 0 by default.
        pub speed: f32 = 0.0,
    }
}

effect!(Gradient => "gradient" { from, to, direction, speed });

parameters! {
    /// A soft band of light that enters from outside the picture, crosses it, and comes again.
    pub struct LightSweep {
        /// Its alpha is the strength in the band's middle. White at 70% by default.
        pub colour: Colour = Colour::WHITE.with_alpha(0.7),
        /// As a fraction of the way across. 0.4 by default.
        pub width: f32 = 0.4,
        /// The way that it travels. To the right and a little down by default.
        pub direction: Vec2 = Vec2::new(1.0, 0.5),
        /// How long a crossing takes. 1 by default.
        pub seconds: f32 = 1.0,
        /// The seconds between crossings. 1 by default.
        pub pause: f32 = 1.0,
    }
}

effect!(LightSweep => "light_sweep" { colour, width, direction, seconds, pause });
