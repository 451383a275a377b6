//! Effects that reach past a sprite's edge. They bring their own margin.

use super::parameters::{effect, parameters};
use crate::Error;
use crate::canvas::Shaping;
use crate::types::Colour;

/// How far the shaders' loops go, in texels.
const MAX_REACH: f32 = 16.0;

/// Linear filtering shows half a texel more than an effect reaches.
fn margin_for(reach: f32) -> Shaping {
    Shaping::margin(reach.ceil() + 1.0)
}

/// Which pixels touch one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "Neighbors")]
pub enum Neighbours {
    /// Those that share a side, so an outline's corners are cut off.
    Four,
    /// Those that share a side or a corner, so its corners are square.
    #[default]
    Eight,
}

parameters! {
    /// A line around a sprite's visible pixels. A draw's alpha fades it, and its tint leaves it alone.
    pub struct Outline {
        /// White by default.
        pub colour: Colour = Colour::WHITE,
        /// In the sprite's pixels, from 0 to 16; the cost grows with its square. 1 by default.
        pub thickness: f32 = 1.0,
        /// Eight by default.
        pub neighbours: Neighbours = Neighbours::Eight,
    }
}

effect!(Outline => "outline" { colour, thickness },
    |outline| { value u_diagonals = outline.neighbours == Neighbours::Eight },
    check: |outline| Error::check_range("an outline's thickness", outline.thickness, 0.0..=MAX_REACH),
    shaping: |outline| margin_for(outline.thickness));

parameters! {
    /// A Gaussian blur.
    ///
    /// On a sprite it is one pass, whose cost grows with the square of the radius. As a post step it works
    /// on a reduced picture, and a wide one costs no more than a narrow one.
    pub struct Blur {
        /// How far a pixel spreads, which is three standard deviations: up to 16 on a sprite, and 1,024 as a
        /// post step. 8 by default.
        pub radius: f32 = 8.0,
    }
}

effect!(Blur => "blur" { radius },
    check: |blur| Error::check_range("a blur's radius, unless it is a post step,", blur.radius, 0.0..=MAX_REACH),
    shaping: |blur| margin_for(blur.radius));
