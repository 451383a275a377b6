//! How a texture is read.

/// How texels combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Filter {
    /// The nearest texel.
    #[default]
    Nearest,
    /// The four nearest, weighted.
    Linear,
    /// The nearest texel of the nearest mipmap level.
    NearestMipmap,
    /// Linear, within and between mipmap levels.
    Mipmap,
    /// Like `Mipmap`, and sharp at a slant where the device can do that.
    Anisotropic,
}

impl Filter {
    pub(crate) fn uses_mipmaps(self) -> bool {
        !matches!(self, Self::Nearest | Self::Linear)
    }
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Wrap {
    /// The edge texel.
    #[default]
    Clamp,
    /// The picture again. On a shared page that is the sprite, never its neighbours.
    Repeat,
    /// The picture again, mirrored every other time.
    Mirror,
}

/// A filter and a wrap mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sampling {
    /// How texels combine.
    pub filter: Filter,
    /// What lies past the edge.
    pub wrap: Wrap,
}

impl Sampling {
    /// Nearest and clamped: the default, for pixel art.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp };
    /// Linear and clamped.
    pub const LINEAR: Self = Self { filter: Filter::Linear, wrap: Wrap::Clamp };
    /// Mipmapped and clamped.
    pub const MIPMAP: Self = Self { filter: Filter::Mipmap, wrap: Wrap::Clamp };

    /// The same filter, repeating.
    #[must_use]
    pub const fn repeating(self) -> Self {
        Self { wrap: Wrap::Repeat, ..self }
    }

    pub(crate) const WRAPS: u32 = 3;

    /// Every combination, in the order of the sampler table.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Filter::Nearest, Filter::Linear, Filter::NearestMipmap, Filter::Mipmap, Filter::Anisotropic]
            .into_iter()
            .flat_map(|filter| [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].map(|wrap| Self { filter, wrap }))
    }
}
