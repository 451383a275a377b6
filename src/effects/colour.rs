//! Effects that change each pixel's colour by that colour alone.

use glam::Vec3;

use super::parameters::{effect, parameters};
use crate::Result;
use crate::error::ensure;
use crate::types::Colour;

/// Vertex colour times texel, without the built-in shader's alpha test and fog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PassThrough;

effect!(PassThrough => "pass_through" {});

parameters! {
    /// One colour in the shape of the picture: a hit flash, a silhouette or a shadow.
    #[doc(alias = "ColorOverlay")]
    pub struct ColourOverlay {
        /// Its alpha multiplies the picture's. White by default.
        pub colour: Colour = Colour::WHITE,
        /// From 0, the picture as it is, to 1, the default.
        pub amount: f32 = 1.0,
    }
}

effect!(ColourOverlay => "colour_overlay" { colour, amount });

/// How a colour becomes a grey.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Luma {
    /// The mean of the channels.
    Mean,
    /// Weights 0.299, 0.587 and 0.114.
    Ntsc,
    /// Weights 0.2126, 0.7152 and 0.0722 on the squared colour, rooted after. It keeps brightness best.
    #[default]
    Rec709,
}

parameters! {
    /// Takes the colour out.
    #[doc(alias = "Grayscale")]
    pub struct Greyscale {
        /// How the channels count.
        pub luma: Luma = Luma::Rec709,
        /// From 0, the picture as it is, to 1, the default.
        pub amount: f32 = 1.0,
    }
}

effect!(Greyscale => "greyscale" { amount }, |grey| {
    value u_weights = match grey.luma {
        Luma::Mean => Vec3::splat(1.0 / 3.0),
        Luma::Ntsc => Vec3::new(0.299, 0.587, 0.114),
        Luma::Rec709 => Vec3::new(0.2126, 0.7152, 0.0722),
    },
    value u_squared = grey.luma == Luma::Rec709,
});

parameters! {
    /// The four shades of an old handheld console, one for each quarter of the range of brightness.
    pub struct Handheld {
        /// From darkest to lightest. Greens by default.
        pub shades: [Colour; 4] = [0x10281c, 0x35654a, 0x88b05c, 0xdcf0b0].map(Colour::hex),
        /// From 0, flat shades and the default, to 1, an ordered dither all the way between them.
        pub dither: f32 = 0.0,
    }
}

effect!(Handheld => "handheld" { dither }, |handheld| {
    value u_darkest = handheld.shades[0],
    value u_dark = handheld.shades[1],
    value u_light = handheld.shades[2],
    value u_lightest = handheld.shades[3],
});

/// Replaces colours by others, and leaves those that are not listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PaletteSwap<'a> {
    /// The colours to look for, at most [`Self::MAX_COLOURS`]. Their alpha is ignored.
    pub from: &'a [Colour],
    /// What each becomes. Their alpha multiplies the picture's.
    pub to: &'a [Colour],
    /// How far each channel may be from a listed colour, of 255. The nearest wins. 0 by default.
    pub tolerance: u8,
}

impl<'a> PaletteSwap<'a> {
    /// The longest palette.
    pub const MAX_COLOURS: usize = 32;

    /// A swap of exactly these colours.
    pub const fn new(from: &'a [Colour], to: &'a [Colour]) -> Self {
        Self { from, to, tolerance: 0 }
    }

    fn check_lengths(&self) -> Result<()> {
        let (from, to, most) = (self.from.len(), self.to.len(), Self::MAX_COLOURS);
        ensure!(
            from == to && from <= most,
            "a palette swap needs two lists of one length, at most {most}, not of {from} and {to} colours"
        );
        Ok(())
    }
}

effect!(PaletteSwap<'_> => "palette_swap" {}, |swap| {
    array u_from = swap.from,
    array u_to = swap.to,
    value u_count = swap.from.len() as i32,
    value u_tolerance = (f32::from(swap.tolerance) + 0.5) / 255.0,
}, check: |swap| swap.check_lengths());

parameters! {
    /// Adjusts the look of a picture, in the order of the fields. The defaults change nothing.
    #[doc(alias = "ColorGrade")]
    pub struct ColourGrade {
        /// Multiplies the colour.
        pub brightness: f32 = 1.0,
        /// Multiplies the distance from middle grey.
        pub contrast: f32 = 1.0,
        /// Multiplies the distance from the grey of equal brightness.
        pub saturation: f32 = 1.0,
        /// Above 1 lifts the middle tones, and below 1 sinks them.
        pub gamma: f32 = 1.0,
        /// What black becomes.
        pub shadows: Colour = Colour::BLACK,
        /// What white becomes.
        pub highlights: Colour = Colour::WHITE,
    }
}

effect!(ColourGrade => "colour_grade" { brightness, contrast, saturation, gamma, shadows, highlights });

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

parameters! {
    /// Maps a float picture's light, however strong, into 0 to 1. It belongs after [`Bloom`](super::Bloom).
    pub struct ToneMap {
        /// Multiplies the light first, so 2 is one stop brighter. 1 by default.
        pub exposure: f32 = 1.0,
        /// The shoulder by default.
        pub curve: ToneCurve = ToneCurve::Shoulder,
    }
}

effect!(ToneMap => "tone_map" { exposure }, |map| { value u_curve = map.curve as i32 });
