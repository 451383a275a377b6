//! A string, and how to set and place it.

use glam::Vec2;

use super::Font;
use crate::types::{Tint, builder_methods, tint_options};

/// Which part of each line is at a label's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Align {
    #[default]
    Left,
    Centre,
    Right,
}

/// Which part of a label's height is at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum VAlign {
    /// The top of the first line.
    #[default]
    Top,
    /// Halfway between the top and the bottom.
    Middle,
    /// What the first line's letters stand on.
    Baseline,
    /// The bottom of the last line.
    Bottom,
}

/// A float that can be part of a key. `OrderedFloat` takes longer to hash, and each label that is drawn hashes several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FloatBits(u32);

impl FloatBits {
    #[inline]
    pub fn of(value: f32) -> Self {
        Self(value.to_bits())
    }

    #[inline]
    pub fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

/// All that a layout depends on, besides the string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextStyle {
    pub font: Font,
    pub size: Option<FloatBits>,
    pub wrap: FloatBits,
    pub line_height: Option<FloatBits>,
    pub line_spacing: FloatBits,
    pub align: Align,
    pub valign: VAlign,
}

/// A string in a font, placed: aligned to its position, then scaled and rotated about it.
///
/// The colour glyphs of a font file take only the alpha of its tint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
#[doc(alias("draw_text", "draw_text_ext"))]
pub struct Label<'t> {
    pub(crate) text: &'t str,
    pub(crate) style: TextStyle,
    pub(crate) position: Vec2,
    pub(crate) scale: Vec2,
    pub(crate) degrees: f32,
    pub(crate) tint: Tint,
    pub(crate) margin: f32,
}

impl Font {
    /// A white label at the font's own size, with its top left corner at (0, 0). No character is markup.
    #[inline]
    pub fn text(self, text: &str) -> Label<'_> {
        let style = TextStyle {
            font: self,
            size: None,
            wrap: FloatBits::of(f32::INFINITY),
            line_height: None,
            line_spacing: FloatBits::of(1.0),
            align: Align::Left,
            valign: VAlign::Top,
        };
        let (position, scale) = (Vec2::ZERO, Vec2::ONE);
        Label { text, style, position, scale, degrees: 0.0, tint: Tint::WHITE, margin: 0.0 }
    }
}

impl Label<'_> {
    /// The longest string, in bytes.
    pub const MAX_BYTES: usize = 1 << 20;
    /// The largest [size](Label::size), in pixels.
    pub const MAX_SIZE: f32 = 1024.0;

    builder_methods! {
        /// At this position.
        pub fn at(self, position: impl Into<Vec2>) => self.position = position.into();
        /// With glyphs made for this many pixels to the em. The built-in font and sprite fonts take the
        /// nearest whole multiple of their own size. To animate a size, use [`Label::scaled`], which makes no glyphs.
        pub fn size(self, pixels: f32) => self.style.size = Some(FloatBits::of(pixels));
        /// Broken into lines of at most this width before any scale: between words, or within one that is too long.
        pub fn wrap(self, width: f32) => self.style.wrap = FloatBits::of(width);
        /// With this part of each line at the position.
        #[doc(alias = "draw_set_halign")]
        pub fn align(self, align: Align) => self.style.align = align;
        /// With this part of its height at the position.
        #[doc(alias = "draw_set_valign")]
        pub fn valign(self, valign: VAlign) => self.style.valign = valign;
        /// With its middle at the position.
        #[doc(alias = "centered")]
        pub fn centred(self) => self = self.align(Align::Centre).valign(VAlign::Middle);
        /// With lines this many pixels apart, in place of the font's own distance.
        pub fn line_height(self, pixels: f32) => self.style.line_height = Some(FloatBits::of(pixels));
        /// With the distance between lines multiplied by this.
        pub fn line_spacing(self, factor: f32) => self.style.line_spacing = FloatBits::of(factor);
        /// Stretched by one factor, like a sprite.
        pub fn scaled(self, factor: f32) => self.scale *= factor;
        /// Stretched along each axis. A negative factor mirrors.
        pub fn scaled_by(self, factors: impl Into<Vec2>) => self.scale *= factors.into();
        /// At this angle, counter-clockwise on screen.
        pub fn rotated(self, degrees: f32) => self.degrees = degrees;
        /// With room on every side for an outline or a glow. The shader then sees the label as one picture, like a
        /// sprite, and whatever it reads outside that is transparent.
        pub fn margin(self, pixels: f32) => self.margin = pixels;
    }

    tint_options!();
}
