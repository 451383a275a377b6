//! Eight-bit colour.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

/// A colour as image files hold it: gamma-encoded, with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "Color")]
pub struct Colour {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity.
    pub a: u8,
}

#[expect(missing_docs, reason = "the names say it all")]
impl Colour {
    pub const TRANSPARENT: Self = Self::rgba(0, 0, 0, 0);
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    pub const RED: Self = Self::rgb(255, 0, 0);
    pub const GREEN: Self = Self::rgb(0, 255, 0);
    pub const BLUE: Self = Self::rgb(0, 0, 255);
    pub const YELLOW: Self = Self::rgb(255, 255, 0);
}

impl Colour {
    /// An opaque colour.
    #[inline]
    #[doc(alias("make_colour_rgb", "make_color_rgb"))]
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self::rgba(r, g, b, 255)
    }

    /// A colour with its opacity.
    #[inline]
    pub const fn rgba(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r, g, b)
    }

    /// An opaque colour from GameMaker's `0xBBGGRR`.
    pub const fn from_gamemaker(bgr: u32) -> Self {
        let [r, g, b, _] = bgr.to_le_bytes();
        Self::rgb(r, g, b)
    }

    /// The same colour at an opacity from 0 to 1.
    #[inline]
    #[must_use]
    pub const fn with_alpha(self, alpha: f32) -> Self {
        Self { a: to_byte(alpha), ..self }
    }

    /// The colour `amount` of the way from this one to `other`.
    #[must_use]
    #[doc(alias("merge_colour", "merge_color"))]
    pub fn mix(self, other: Self, amount: f32) -> Self {
        Vec4::from(self).lerp(other.into(), amount).into()
    }

    #[inline]
    pub(crate) fn packed(self) -> u32 {
        u32::from_le_bytes(bytemuck::cast(self))
    }
}

#[inline]
const fn to_byte(fraction: f32) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

impl From<[u8; 4]> for Colour {
    #[inline]
    fn from([r, g, b, a]: [u8; 4]) -> Self {
        Self { r, g, b, a }
    }
}

impl From<Colour> for [u8; 4] {
    #[inline]
    fn from(colour: Colour) -> Self {
        [colour.r, colour.g, colour.b, colour.a]
    }
}

impl From<Vec4> for Colour {
    fn from(fractions: Vec4) -> Self {
        fractions.to_array().map(to_byte).into()
    }
}

impl From<Colour> for Vec4 {
    #[inline]
    fn from(colour: Colour) -> Self {
        Self::from(<[u8; 4]>::from(colour).map(f32::from)) / 255.0
    }
}
