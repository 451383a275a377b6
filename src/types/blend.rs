//! How a draw's colour meets the target's.

use Factor::{DestColour, InvSrcAlpha, InvSrcColour, One, SrcAlpha, Zero};

/// What a side of the blend is multiplied by. The names are GameMaker's, without `bm_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// What a blend mode promises about the colours that it leaves on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Alpha {
    /// They are premultiplied, because ashfx multiplies what is drawn by its alpha.
    Managed,
    /// They are premultiplied, because what is drawn already was.
    Premultiplied,
    /// Nothing: they are whatever the factors give.
    Exact,
}

/// A blend mode.
///
/// The modes that are named for what they do, such as [`Blend::NORMAL`], keep a surface's colours premultiplied,
/// so drawing through a surface equals drawing directly. [`Blend::OFF`], the `BM_*` presets and free factors
/// are exact: they store what GameMaker would, and the surface is then read as stored until it is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Blend {
    /// The blend of red, green and blue.
    pub colour: BlendFn,
    /// The blend of alpha.
    pub alpha: BlendFn,
    handling: Alpha,
}

impl Blend {
    /// Paints over. Opaque surfaces stay opaque.
    pub const NORMAL: Self = Self::BM_NORMAL.alpha_factors(One, InvSrcAlpha).managed();
    /// Adds light, and leaves alpha alone: light hides nothing.
    pub const ADD: Self = Self::BM_ADD.alpha_factors(Zero, One).managed();
    /// Takes light away, and leaves alpha alone.
    pub const SUBTRACT: Self = Self::ADD.equation(Equation::DestMinusSource).alpha_equation(Equation::Add);
    /// Darkens by multiplying, and leaves alpha alone.
    pub const MULTIPLY: Self = Self::factors(DestColour, InvSrcAlpha).alpha_factors(Zero, One).managed();
    /// Lightens by multiplying the inverses.
    pub const SCREEN: Self = Self::factors(One, InvSrcColour).alpha_factors(One, InvSrcAlpha).managed();
    /// The true maximum of each channel.
    pub const MAX: Self = Self::factors(One, One).equation(Equation::Max).managed();
    /// Cuts a hole in the shape of what is drawn.
    pub const ERASE: Self = Self::factors(Zero, InvSrcAlpha).managed();
    /// Paints over, for colours that are already multiplied by their alpha.
    pub const PREMULTIPLIED: Self =
        Self { handling: Alpha::Premultiplied, ..Self::factors(One, InvSrcAlpha) };
    /// Replaces the target's pixels with premultiplied ones.
    pub(crate) const REPLACE: Self = Self::OFF.managed();

    /// Replaces the target's pixels.
    pub const OFF: Self = Self::factors(One, Zero);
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

    /// The modes that a sprite can carry as data. All are a sum of its colour and a part of the target's. The first two need
    /// only alpha to say which part, and the others a second output.
    pub(crate) const AS_DATA: [Self; 5] =
        [Self::NORMAL, Self::ADD, Self::MULTIPLY, Self::SCREEN, Self::ERASE];

    const fn managed(self) -> Self {
        Self { handling: Alpha::Managed, ..self }
    }

    /// The sum under these factors, for all four channels: `gpu_set_blendmode_ext`.
    #[doc(alias = "gpu_set_blendmode_ext")]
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
    #[doc(alias = "gpu_set_blendequation")]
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
        self.handling == Alpha::Managed
    }

    pub(crate) fn is_exact(self) -> bool {
        self.handling == Alpha::Exact
    }

    /// Whether its factors multiply the source's colour by its alpha, and so expect that to be straight.
    pub(crate) fn multiplies_by_alpha(self) -> bool {
        matches!(self.colour.source, SrcAlpha | Factor::SrcAlphaSat)
    }

    /// The same blend, for a source that has been multiplied by its alpha already.
    pub(crate) fn for_premultiplied(self) -> Self {
        let source = if self.colour.source == SrcAlpha { One } else { self.colour.source };
        let handling = if self.is_exact() { Alpha::Exact } else { Alpha::Premultiplied };
        Self { colour: BlendFn { source, ..self.colour }, handling, ..self }
    }

    /// Whether its factors paint over as [`Blend::NORMAL`] or [`Blend::PREMULTIPLIED`] does.
    pub(crate) fn leaves_premultiplied(self) -> bool {
        let over = Self::PREMULTIPLIED.colour;
        (self.for_premultiplied().colour, self.alpha) == (over, over)
    }

    /// Whether it can leave more colour than alpha on a premultiplied surface.
    pub(crate) fn adds_light(self) -> bool {
        use Blend as B;
        !matches!(
            self,
            B::NORMAL | B::SUBTRACT | B::MULTIPLY | B::SCREEN | B::MAX | B::ERASE | B::REPLACE | B::OFF
        )
    }

    /// Whether an opaque pixel is no less so afterwards.
    pub(crate) fn keeps_opaque(self) -> bool {
        let BlendFn { source, destination, equation } = self.alpha;
        match equation {
            Equation::Add => destination == One || (source, destination) == (One, InvSrcAlpha),
            equation => equation == Equation::Max,
        }
    }

    /// Whether draws give the same colours in any order, rounding aside.
    pub(crate) fn commutes(self) -> bool {
        use Blend as B;
        let is_sum = matches!(self, B::ADD | B::SUBTRACT | B::BM_ADD | B::BM_SUBTRACT_2024);
        let is_product = matches!(self, B::MULTIPLY | B::SCREEN | B::ERASE | B::BM_SUBTRACT);
        is_sum || is_product || matches!(self, B::MAX | B::BM_MIN)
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
