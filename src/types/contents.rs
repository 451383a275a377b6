//! What an image holds. For a surface, that follows from how it has been drawn on, never from who reads it.

use glam::Vec4;

use super::{Blend, ColourMask};
use crate::shader::abi::Flags;

/// What an image's colour channels mean beside its alpha.
///
/// The first four can all be read as premultiplied colour, and each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contents {
    /// Every channel is zero.
    Blank,
    /// Alpha is 1 everywhere, so reads have nothing to convert.
    Opaque,
    Premultiplied,
    /// Premultiplied, and light may have been added where alpha does not cover it.
    Lit,
    /// A picture with straight alpha.
    Straight,
    /// Numbers that are never multiplied or divided by alpha: data, or what an exact blend mode left.
    AsStored,
}

impl Contents {
    pub fn flags(self) -> Flags {
        match self {
            Self::Opaque => Flags::empty(),
            Self::Blank | Self::Premultiplied => Flags::PREMULTIPLIED,
            Self::Lit => Flags::PREMULTIPLIED | Flags::ADDED_LIGHT,
            Self::Straight | Self::AsStored => Flags::STRAIGHT,
        }
    }

    pub fn is_premultiplied(self) -> bool {
        self <= Self::Lit
    }

    /// What an image holds once some of its pixels have been replaced by `patch`.
    pub fn patched_with(self, patch: Self) -> Self {
        if self == patch { self } else { self.max(patch).max(Self::Premultiplied) }
    }

    /// What a clear to this colour fills in.
    pub(crate) fn of_clear(colour: Vec4, blend: Blend) -> Self {
        match colour.w {
            1.0 => Self::Opaque,
            0.0 if colour == Vec4::ZERO || blend.manages_alpha() => Self::Blank,
            _ if blend.manages_alpha() => Self::Premultiplied,
            _ if blend.is_exact() => Self::AsStored,
            _ => Self::Lit,
        }
    }

    /// What a surface holds after a draw that blends. `lit` says that the draw's texture has added light.
    pub(crate) fn blended(self, blend: Blend, mask: ColourMask, lit: bool) -> Self {
        let stays_opaque = self == Self::Opaque && (blend.keeps_opaque() || !mask.contains(ColourMask::A));
        if stays_opaque || mask.is_empty() {
            self
        } else if blend.is_exact() || !mask.contains(ColourMask::RGBA) {
            // Writing colour and alpha separately breaks the bond between them, as exact factors do.
            Self::AsStored
        } else {
            self.max(if lit || blend.adds_light() { Self::Lit } else { Self::Premultiplied })
        }
    }
}
