//! How a draw's colour meets the target's.

use Factor::{DestColour, InvSrcAlpha, InvSrcColour, One, SrcAlpha, Zero};

/// What a side of the blend is multiplied by. The names are GameMaker's, without `bm_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Factor {
    Zero,
    One,
    SrcColour,
    InvSrcColour,
    SrcAlpha,
    InvSrcAlpha,
    DestAlpha,
    InvDestAlpha,
    DestColour,
    InvDestColour,
    /// The lesser of source alpha and one minus destination alpha; 1 for the alpha channel.
    SrcAlphaSat,
}

/// How the two sides combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Equation {
    /// `bm_eq_add`
    Add,
    /// `bm_eq_subtract`
    DestMinusSource,
    /// `bm_eq_reverse_subtract`
    SourceMinusDest,
    /// `bm_eq_min`, which ignores the factors.
    Min,
    /// `bm_eq_max`, which ignores the factors.
    Max,
}

/// The blend of the colour channels, or of alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendFn {
    /// Multiplies what is drawn.
    pub source: Factor,
    /// Multiplies what is there.
    pub destination: Factor,
    /// Combines the two products.
    pub equation: Equation,
}

impl BlendFn {
    const fn sum(source: Factor, destination: Factor) -> Self {
        Self { source, destination, equation: Equation::Add }
    }
}

/// What ashfx does about alpha, around the blend itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Alpha {
    /// Nothing: bytes pass untouched.
    Exact,
    /// Shaders see surfaces with straight alpha, and clears are premultiplied.
    Straight,
    /// The same, and the output is premultiplied because the source factor has another job.
    StraightThenPremultiplied,
}

/// A blend mode.
///
/// Under the modes named for what they do, such as [`Blend::NORMAL`], shaders read and write straight
/// alpha while surfaces hold it premultiplied, so drawing through a surface equals drawing directly.
/// Under [`Blend::OFF`], the `BM_*` presets and free factors, bytes pass untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// The blend of red, green and blue.
    pub colour: BlendFn,
    /// The blend of alpha.
    pub alpha: BlendFn,
    handling: Alpha,
}

impl Blend {
    /// Paints over. Opaque surfaces stay opaque.
    pub const NORMAL: Self = Self::managed(SrcAlpha, InvSrcAlpha, Alpha::Straight);
    /// Adds light.
    pub const ADD: Self = Self::managed(SrcAlpha, One, Alpha::Straight);
    /// Takes light away, and leaves alpha alone.
    pub const SUBTRACT: Self = Self {
        colour: BlendFn { equation: Equation::DestMinusSource, ..Self::ADD.colour },
        alpha: BlendFn::sum(Zero, One),
        handling: Alpha::Straight,
    };
    /// Darkens by multiplying, and leaves alpha alone.
    pub const MULTIPLY: Self = Self {
        alpha: BlendFn::sum(Zero, One),
        ..Self::managed(DestColour, InvSrcAlpha, Alpha::StraightThenPremultiplied)
    };
    /// Lightens by multiplying the inverses.
    pub const SCREEN: Self = Self::managed(One, InvSrcColour, Alpha::StraightThenPremultiplied);
    /// The true maximum of each channel.
    pub const MAX: Self = Self {
        handling: Alpha::StraightThenPremultiplied,
        ..Self::factors(One, One).equation(Equation::Max)
    };
    /// Cuts a hole in the shape of what is drawn.
    pub const ERASE: Self = Self { handling: Alpha::Straight, ..Self::factors(Zero, InvSrcAlpha) };

    /// Replaces the target's pixels.
    pub const OFF: Self = Self::factors(One, Zero);
    /// Paints over, for colours that are already multiplied by their alpha.
    pub const PREMULTIPLIED: Self = Self::factors(One, InvSrcAlpha);
    /// `bm_normal`, which lowers the alpha of an opaque surface.
    pub const BM_NORMAL: Self = Self::factors(SrcAlpha, InvSrcAlpha);
    /// `bm_add`
    pub const BM_ADD: Self = Self::factors(SrcAlpha, One);
    /// `bm_max`, which is like [`Blend::SCREEN`] and no maximum.
    pub const BM_MAX: Self = Self::factors(SrcAlpha, InvSrcColour);
    /// `bm_subtract`, which multiplies by the inverse of the source.
    pub const BM_SUBTRACT: Self = Self::factors(Zero, InvSrcColour);
    /// `bm_subtract` as GameMaker's 2024.4 runtimes have it: a true subtraction.
    pub const BM_SUBTRACT_2024: Self = Self::BM_ADD.equation(Equation::DestMinusSource);
    /// `bm_min`
    pub const BM_MIN: Self = Self::factors(One, One).equation(Equation::Min);
    /// `bm_reverse_subtract`
    pub const BM_REVERSE_SUBTRACT: Self = Self::BM_ADD.equation(Equation::SourceMinusDest);

    const fn managed(source: Factor, destination: Factor, handling: Alpha) -> Self {
        Self { colour: BlendFn::sum(source, destination), alpha: BlendFn::sum(One, InvSrcAlpha), handling }
    }

    /// The sum under these factors, for all four channels: `gpu_set_blendmode_ext`.
    pub const fn factors(source: Factor, destination: Factor) -> Self {
        let both = BlendFn::sum(source, destination);
        Self { colour: both, alpha: both, handling: Alpha::Exact }
    }

    /// With other factors for alpha: `gpu_set_blendmode_ext_sepalpha`.
    #[must_use]
    pub const fn alpha_factors(self, source: Factor, destination: Factor) -> Self {
        Self { alpha: BlendFn { source, destination, ..self.alpha }, ..self }
    }

    /// With another equation for all four channels: `gpu_set_blendequation`.
    #[must_use]
    pub const fn equation(self, equation: Equation) -> Self {
        Self { colour: BlendFn { equation, ..self.colour }, ..self }.alpha_equation(equation)
    }

    /// With another equation for alpha: `gpu_set_blendequation_sepalpha`.
    #[must_use]
    pub const fn alpha_equation(self, equation: Equation) -> Self {
        Self { alpha: BlendFn { equation, ..self.alpha }, ..self }
    }

    pub(crate) fn replaces(self) -> bool {
        (self.colour, self.alpha) == (Self::OFF.colour, Self::OFF.alpha)
    }

    pub(crate) fn manages_alpha(self) -> bool {
        self.handling != Alpha::Exact
    }

    pub(crate) fn premultiplies_output(self) -> bool {
        self.handling == Alpha::StraightThenPremultiplied
    }

    /// Whether a fully transparent pixel leaves the target as it was.
    pub(crate) fn ignores_transparent(self) -> bool {
        use Blend as B;
        matches!(
            self,
            B::NORMAL | B::ADD | B::SUBTRACT | B::MULTIPLY | B::SCREEN | B::ERASE | B::BM_NORMAL | B::BM_ADD
        )
    }
}

impl Default for Blend {
    fn default() -> Self {
        Self::NORMAL
    }
}
