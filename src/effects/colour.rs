//! Effects that change each pixel's colour by that colour alone.

use glam::Vec3;

use super::parameters::effect;
use crate::Result;
use crate::error::ensure;
use crate::types::Colour;

/// Vertex colour times texel, without the built-in shader's alpha test and fog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PassThrough;

effect!(PassThrough => "pass_through", |_| {});

/// One colour in the shape of the picture: a hit flash, a silhouette or a shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "ColorOverlay")]
pub struct ColourOverlay {
    /// Its alpha multiplies the picture's. White by default.
    pub colour: Colour,
    /// From 0, the picture as it is, to 1, the default.
    pub amount: f32,
}

impl Default for ColourOverlay {
    fn default() -> Self {
        Self { colour: Colour::WHITE, amount: 1.0 }
    }
}

effect!(ColourOverlay => "colour_overlay", |overlay| { u_colour: overlay.colour, u_amount: overlay.amount });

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

/// Takes the colour out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "Grayscale")]
pub struct Greyscale {
    /// How the channels count.
    pub luma: Luma,
    /// From 0, the picture as it is, to 1, the default.
    pub amount: f32,
}

impl Default for Greyscale {
    fn default() -> Self {
        Self { luma: Luma::default(), amount: 1.0 }
    }
}

effect!(Greyscale => "greyscale", |grey| {
    u_weights: match grey.luma {
        Luma::Mean => Vec3::splat(1.0 / 3.0),
        Luma::Ntsc => Vec3::new(0.299, 0.587, 0.114),
        Luma::Rec709 => Vec3::new(0.2126, 0.7152, 0.0722),
    },
    u_squared: grey.luma == Luma::Rec709,
    u_amount: grey.amount,
});

/// The four shades of an old handheld console, one for each quarter of the range of brightness.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Handheld {
    /// From darkest to lightest. Greens by default.
    pub shades: [Colour; 4],
    /// From 0, flat shades and the default, to 1, an ordered dither all the way between them.
    pub dither: f32,
}

impl Default for Handheld {
    fn default() -> Self {
        Self { shades: [0x10281c, 0x35654a, 0x88b05c, 0xdcf0b0].map(Colour::hex), dither: 0.0 }
    }
}

effect!(Handheld => "handheld", |handheld| {
    u_darkest: handheld.shades[0],
    u_dark: handheld.shades[1],
    u_light: handheld.shades[2],
    u_lightest: handheld.shades[3],
    u_dither: handheld.dither,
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

effect!(PaletteSwap<'_> => "palette_swap", |swap| {
    u_from: swap.from,
    u_to: swap.to,
    u_count: swap.from.len() as i32,
    u_tolerance: (f32::from(swap.tolerance) + 0.5) / 255.0,
}, check: swap.check_lengths());

/// Adjusts the look of a picture, in the order of the fields. The defaults change nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "ColorGrade")]
pub struct ColourGrade {
    /// Multiplies the colour.
    pub brightness: f32,
    /// Multiplies the distance from middle grey.
    pub contrast: f32,
    /// Multiplies the distance from the grey of equal brightness.
    pub saturation: f32,
    /// Above 1 lifts the middle tones, and below 1 sinks them.
    pub gamma: f32,
    /// What black becomes.
    pub shadows: Colour,
    /// What white becomes.
    pub highlights: Colour,
}

impl Default for ColourGrade {
    fn default() -> Self {
        let (shadows, highlights) = (Colour::BLACK, Colour::WHITE);
        Self { brightness: 1.0, contrast: 1.0, saturation: 1.0, gamma: 1.0, shadows, highlights }
    }
}

effect!(ColourGrade => "colour_grade", |grade| {
    u_brightness: grade.brightness,
    u_contrast: grade.contrast,
    u_saturation: grade.saturation,
    u_gamma: grade.gamma,
    u_shadows: grade.shadows,
    u_highlights: grade.highlights,
});
