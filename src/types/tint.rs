//! What the builders of all drawables share: the colour that `tinted` and `alpha` give in either order, and the
//! macros that define their methods.

use super::Colour;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tint {
    /// Packed, so that the compiler moves it whole rather than byte by byte.
    packed: u32,
    /// Whether `alpha` gave the opacity, which a later `tinted` then leaves alone.
    has_opacity: bool,
}

impl Tint {
    pub const WHITE: Self = Self { packed: u32::MAX, has_opacity: false };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tinted(self, colour: Colour) -> Self {
        let a = if self.has_opacity { self.colour().a } else { colour.a };
        Self { packed: Colour { a, ..colour }.packed(), ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn alpha(self, alpha: f32) -> Self {
        Self { packed: self.colour().with_alpha(alpha).packed(), has_opacity: true }
    }

    #[inline(always)]
    pub fn colour(self) -> Colour {
        self.packed.to_le_bytes().into()
    }

    #[inline(always)]
    pub fn packed(self) -> u32 {
        self.packed
    }
}

/// Defines methods that each make one change to `self`, and return it.
macro_rules! builder_methods {
    ($($(#[$doc:meta])* pub fn $name:ident($this:ident $(, $argument:ident: $ty:ty)*) => $change:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(mut $this $(, $argument: $ty)*) -> Self {
            $change;
            $this
        }
    )*};
}

/// Defines `tinted` and `alpha` for a drawable that has a `tint` field.
macro_rules! tint_options {
    () => {
        $crate::types::builder_methods! {
            /// Multiplied by this colour, in place of any earlier tint. Its alpha is the opacity, unless
            /// [`alpha`](Self::alpha) gives one.
            pub fn tinted(self, colour: $crate::types::Colour) => self.tint = self.tint.tinted(colour);
            /// At an opacity from 0 to 1, in place of the tint's, whichever of the two comes first.
            pub fn alpha(self, alpha: f32) => self.tint = self.tint.alpha(alpha);
        }
    };
}
pub(crate) use {builder_methods, tint_options};
