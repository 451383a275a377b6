//! The fixed-function tests and masks that a draw passes through.

use super::with_defaults;

/// A comparison of the incoming value, on the left, with the stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

with_defaults! {
    /// The depth test. A surface gets its depth buffer when a draw first needs one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct DepthTest {
        /// When a pixel passes.
        pub compare: Compare = Compare::LessEqual,
        /// Whether a pixel that passes stores its depth.
        pub write: bool = true,
    }
}

/// What becomes of the stored stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    Invert,
    IncrementWrap,
    DecrementWrap,
}

with_defaults! {
    /// The stencil test.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Stencil {
        /// Compares `reference` with the stored value, both under `read_mask`.
        pub compare: Compare = Compare::Always,
        /// What is compared, and what [`StencilOp::Replace`] stores.
        pub reference: u8 = 0,
        /// The bits that are compared.
        pub read_mask: u8 = u8::MAX,
        /// The bits that may change.
        pub write_mask: u8 = u8::MAX,
        /// When the stencil test fails.
        pub fail: StencilOp = StencilOp::Keep,
        /// When it passes and the depth test fails.
        pub depth_fail: StencilOp = StencilOp::Keep,
        /// When both pass.
        pub pass: StencilOp = StencilOp::Keep,
    }
}

impl Stencil {
    /// Stores `value` wherever a pixel is drawn.
    pub fn write(value: u8) -> Self {
        Self { reference: value, pass: StencilOp::Replace, ..Self::default() }
    }

    /// Draws only where `value` is stored.
    pub fn equal(value: u8) -> Self {
        Self { reference: value, compare: Compare::Equal, ..Self::default() }
    }
}

/// The winding, as seen on screen, of the triangles that are left out. Sprites are clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Cull {
    #[default]
    None,
    Clockwise,
    CounterClockwise,
}

bitflags::bitflags! {
    /// The channels that draws write.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[doc(alias = "ColorMask")]
    pub struct ColourMask: u8 {
        /// Red.
        const R = 1;
        /// Green.
        const G = 2;
        /// Blue.
        const B = 4;
        /// Alpha.
        const A = 8;
        /// All but alpha.
        const RGB = 7;
        /// All four.
        const RGBA = 15;
    }
}
