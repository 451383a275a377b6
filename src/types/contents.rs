//! What an image holds. For a surface, that follows from how it has been drawn on, never from who reads it.

use glam::Vec4;

use super::{Blend, ColourMask};

/// What an image's colour channels mean beside its alpha.
///
/// The first four can all be read as premultiplied colour, and each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contents {
    /// Every colour channel is zero, which means the same in any form.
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
    /// Both premultiplied paint and what an exact mode left. It is read as stored, but drawn as premultiplied.
    Mixed,
}

impl Contents {
    pub fn is_premultiplied(self) -> bool {
        self <= Self::Lit
    }

    /// What an image holds once some of its pixels have been replaced by `patch`.
    pub fn patched_with(self, patch: Self) -> Self {
        match (self.min(patch), self.max(patch)) {
            (least, most) if least == most => most,
            (Self::Lit, _) => Self::Lit,
            (Self::Premultiplied, Self::Straight | Self::AsStored) => Self::Mixed,
            (_, most) => most.max(Self::Premultiplied),
        }
    }

    /// What a clear to this colour fills in.
    pub(crate) fn of_clear(colour: Vec4, blend: Blend) -> Self {
        match colour.w {
            1.0 => Self::Opaque,
            0.0 if blend.manages_alpha() => Self::Blank,
            _ if colour.with_w(0.0) == Vec4::ZERO => Self::Blank,
            _ if blend.manages_alpha() => Self::Premultiplied,
            _ if blend.is_exact() => Self::AsStored,
            _ => Self::Lit,
        }
    }

    /// What a surface holds after a draw that blends. `lit` says that the draw's texture has added light, and
    /// `float` that the surface lets alpha pass 1.
    pub(crate) fn blended(self, blend: Blend, mask: ColourMask, lit: bool, float: bool) -> Self {
        let keeps_alpha =
            blend.keeps_opaque() && !(float && blend.is_exact()) || !mask.contains(ColourMask::A);
        if self == Self::Opaque && keeps_alpha || mask.is_empty() {
            self
        } else if !mask.contains(ColourMask::RGBA) {
            // Writing colour and alpha separately is how masks are made, and breaks the bond between the two.
            Self::AsStored
        } else if blend.is_exact() {
            self.patched_with(if blend.leaves_premultiplied() { Self::Mixed } else { Self::AsStored })
        } else {
            self.patched_with(if lit || blend.adds_light() { Self::Lit } else { Self::Premultiplied })
        }
    }

    /// What a copy of it can be relied on to hold, even if the draws that made it opaque are lost.
    pub fn copied(self) -> Self {
        self.max(Self::Premultiplied)
    }

    /// Whether it holds numbers that no read converts.
    pub fn is_as_stored(self) -> bool {
        self >= Self::AsStored
    }
}
