//! How a texture is read.

use std::ops::{Bound, RangeBounds};

/// How texels combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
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
    /// A mipmap filter with a [bias](Sampling::bias), a range of [levels](Sampling::levels) or an
    /// [anisotropy](Sampling::anisotropy) of its own.
    Tuned(Tuning),
}

impl Filter {
    pub(crate) fn uses_mipmaps(self) -> bool {
        !matches!(self, Self::Nearest | Self::Linear)
    }

    /// The untuned filter that combines texels as this does.
    #[inline]
    pub(crate) fn untuned(self) -> Self {
        match self {
            Self::Tuned(Tuning { anisotropy: 0, .. }) => Self::NearestMipmap,
            Self::Tuned(Tuning { anisotropy: 1, .. }) => Self::Mipmap,
            Self::Tuned(_) => Self::Anisotropic,
            untuned => untuned,
        }
    }

    #[inline]
    pub(crate) fn is_tuned(self) -> bool {
        matches!(self, Self::Tuned(_))
    }

    /// Its tuning, or the one that changes nothing but to use mipmaps.
    pub(crate) fn tuning(self) -> Tuning {
        let anisotropy = match self {
            Self::Tuned(tuning) => return tuning,
            Self::Nearest | Self::NearestMipmap => 0,
            Self::Linear | Self::Mipmap => 1,
            Self::Anisotropic => Tuning::MOST_ANISOTROPY,
        };
        Tuning { anisotropy, ..Tuning::from_word(0) }
    }
}

/// The settings of a [`Filter::Tuned`]. Levels are kept to a sixteenth, which is all that Vulkan promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tuning {
    bias_sixteenths: i8,
    least_sixteenths: u8,
    most_sixteenths: u8,
    /// 0 for the nearest texel of the nearest level.
    anisotropy: u8,
}

impl Tuning {
    const STEPS: f32 = 16.0;
    const MOST_ANISOTROPY: u8 = 16;

    /// What is added to the mipmap level.
    pub fn bias(self) -> f32 {
        f32::from(self.bias_sixteenths) / Self::STEPS
    }

    /// The finest and the coarsest level that is read.
    pub fn levels(self) -> (f32, f32) {
        let (least, most) = (self.least_sixteenths, self.most_sixteenths.max(self.least_sixteenths));
        (f32::from(least) / Self::STEPS, f32::from(most) / Self::STEPS)
    }

    /// The most samples that a read at a slant takes.
    pub fn anisotropy(self) -> u32 {
        self.anisotropy.clamp(1, Self::MOST_ANISOTROPY).into()
    }

    /// As shaders read it. All zeros change nothing.
    pub(crate) fn to_word(self) -> u32 {
        let Self { bias_sixteenths: bias, least_sixteenths: least, most_sixteenths: most, anisotropy } = self;
        u32::from_le_bytes([bias.cast_unsigned(), least, !most.max(least), anisotropy])
    }

    pub(crate) fn from_word(word: u32) -> Self {
        let [bias, least_sixteenths, most, anisotropy] = word.to_le_bytes();
        Self { bias_sixteenths: bias.cast_signed(), least_sixteenths, most_sixteenths: !most, anisotropy }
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

    /// With mipmaps, and this many levels added to the one that a read would choose: below 0 is sharper, and above it
    /// softer. It is clamped to within 8 of zero, and to the device's `maxSamplerLodBias`.
    #[must_use]
    #[doc(alias("gpu_set_tex_mip_bias", "mipLodBias"))]
    pub fn bias(self, levels: f32) -> Self {
        self.tuned(|tuning| tuning.bias_sixteenths = (levels * Tuning::STEPS).round() as i8)
    }

    /// With only these mipmap levels, where 0 is the largest: `2.0..` or `..=3.0`, say. If the range is empty, its
    /// start is the only level.
    #[must_use]
    #[doc(alias("gpu_set_tex_min_mip", "gpu_set_tex_max_mip", "minLod", "maxLod"))]
    pub fn levels(self, range: impl RangeBounds<f32>) -> Self {
        let sixteenths = |bound: Bound<&f32>, open| match bound {
            Bound::Included(level) | Bound::Excluded(level) => (level * Tuning::STEPS).round() as u8,
            Bound::Unbounded => open,
        };
        self.tuned(|tuning| {
            tuning.least_sixteenths = sixteenths(range.start_bound(), 0);
            tuning.most_sixteenths = sixteenths(range.end_bound(), u8::MAX);
        })
    }

    /// With linear mipmaps, and up to this many samples for a read at a slant. It is clamped to 1 to 16, and to the
    /// device's `maxSamplerAnisotropy`, or to 1 without [that feature](crate::Features::anisotropy).
    #[must_use]
    #[doc(alias("gpu_set_tex_max_aniso", "maxAnisotropy"))]
    pub fn anisotropy(self, samples: u32) -> Self {
        self.tuned(|tuning| tuning.anisotropy = samples.clamp(1, Tuning::MOST_ANISOTROPY.into()) as u8)
    }

    /// A tuning that changes nothing gives the untuned filter, whose draws batch better.
    fn tuned(self, change: impl FnOnce(&mut Tuning)) -> Self {
        let mut tuning = self.filter.tuning();
        change(&mut tuning);
        let untuned = Filter::Tuned(tuning).untuned();
        Self { filter: if untuned.tuning() == tuning { untuned } else { Filter::Tuned(tuning) }, ..self }
    }

    /// The place in the sampler table of its untuned form.
    #[inline]
    pub(crate) fn number(self) -> u32 {
        let filter = match self.filter.untuned() {
            Filter::Nearest => 0,
            Filter::Linear => 1,
            Filter::NearestMipmap => 2,
            Filter::Mipmap => 3,
            Filter::Anisotropic | Filter::Tuned(_) => 4,
        };
        filter * Self::WRAPS + self.wrap as u32
    }

    pub(crate) const WRAPS: u32 = 3;

    /// Every untuned combination, in the order of the sampler table.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Filter::Nearest, Filter::Linear, Filter::NearestMipmap, Filter::Mipmap, Filter::Anisotropic]
            .into_iter()
            .flat_map(|filter| [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].map(|wrap| Self { filter, wrap }))
    }
}
