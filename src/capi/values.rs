//! Colours, rectangles and sampling.

use super::prelude::*;
use crate::shader::TextureKind;
use crate::{Colour, Filter, Format, PixelRect, Rect, Sampling, Wrap};

/// The room for a name in a structure, with its NUL. A longer one is cut short.
pub const ASHFX_MAX_NAME: usize = 256;

/// A colour as image files hold it: gamma-encoded, with straight alpha. `ashfx_rgba` makes one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AshfxColour {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

impl From<AshfxColour> for Colour {
    #[inline(always)]
    fn from(AshfxColour { r, g, b, a }: AshfxColour) -> Self {
        Self { r, g, b, a }
    }
}

/// A rectangle, from its top left corner.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxRect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl AshfxRect {
    pub(super) fn get(self) -> Result<Rect> {
        let Self { x, y, width, height } = self;
        finite(&[x, y, width, height], "a rectangle").map(|()| Rect::new(x, y, width, height))
    }
}

pub(super) fn pixel_rect(&VkRect2D { offset, extent }: &VkRect2D) -> PixelRect {
    PixelRect::new(offset.x, offset.y, extent.width, extent.height)
}

/// How texels combine.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxFilter {
    /// The nearest texel.
    Nearest = 0,
    /// The four nearest, weighted.
    Linear = 1,
    /// The nearest texel of the nearest mipmap level.
    NearestMipmap = 2,
    /// Linear, within and between mipmap levels.
    Mipmap = 3,
    /// Like that, and sharp at a slant if the device has `ASHFX_FEATURE_ANISOTROPY`.
    Anisotropic = 4,
}

/// What lies past a sprite's edge. It is never a neighbour on the page.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxWrap {
    Clamp = 0,
    Repeat = 1,
    Mirror = 2,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxTextureKind {
    /// `sampler2D`
    Flat = 0,
    /// `samplerCube`
    Cube = 1,
    /// `sampler3D`
    Volume = 2,
    /// `sampler2DArray`
    Array = 3,
}

/// Converts between enums whose members have the same names.
macro_rules! same_names {
    ($from:ident => $to:ident: $($name:ident),*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $($from::$name => Self::$name,)*
                }
            }
        }
    };
}
pub(super) use same_names;

same_names!(AshfxFilter => Filter: Nearest, Linear, NearestMipmap, Mipmap, Anisotropic);
same_names!(AshfxWrap => Wrap: Clamp, Repeat, Mirror);
same_names!(AshfxTextureKind => TextureKind: Flat, Cube, Volume, Array);
same_names!(TextureKind => AshfxTextureKind: Flat, Cube, Volume, Array);

/// How a texture is read. NULL in its place is nearest and clamped.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSampling {
    pub struct_size: usize,
    pub filter: MaybeUninit<AshfxFilter>,
    pub wrap: MaybeUninit<AshfxWrap>,
    /// Mipmap levels to add: below 0 is sharper. This and each field after it turn mipmaps on.
    pub bias: f32,
    /// The finest level that is read, where 0 is the largest.
    pub min_level: f32,
    /// The coarsest. Default: the last.
    pub max_level: f32,
    /// The most samples for a read at a slant, up to 16, if the device has `ASHFX_FEATURE_ANISOTROPY`.
    pub anisotropy: u32,
}

pub(super) unsafe fn read_sampling(sampling: *const AshfxSampling) -> Result<Sampling> {
    // SAFETY: the contract.
    let AshfxSampling { filter, wrap, bias, min_level, max_level, anisotropy, .. } =
        unsafe { read_or_default(sampling) }?;
    finite(&[bias, min_level, max_level], "a sampling's levels")?;
    let sampling = Sampling { filter: member(filter)?.into(), wrap: member(wrap)?.into() };
    let sampling = given(bias).map_or(sampling, |bias| sampling.bias(bias));
    let levels = given((min_level, max_level)).map(|_| min_level..=given(max_level).unwrap_or(f32::MAX));
    let sampling = levels.map_or(sampling, |levels| sampling.levels(levels));
    Ok(given(anisotropy).map_or(sampling, |samples| sampling.anisotropy(samples)))
}

const FORMATS: [(VkFormat, Format); 8] = [
    (VkFormat::R8G8B8A8_UNORM, Format::Rgba8),
    (VkFormat::R8_UNORM, Format::R8),
    (VkFormat::R8G8_UNORM, Format::Rg8),
    (VkFormat::R4G4B4A4_UNORM_PACK16, Format::Rgba4),
    (VkFormat::R16G16B16A16_SFLOAT, Format::Rgba16Float),
    (VkFormat::R16_SFLOAT, Format::R16Float),
    (VkFormat::R32G32B32A32_SFLOAT, Format::Rgba32Float),
    (VkFormat::R32_SFLOAT, Format::R32Float),
];

/// `None` for `UNDEFINED`.
pub(super) fn our_format(format: VkFormat) -> Result<Option<Format>> {
    given(format).map(|format| look_up(format, &FORMATS, "this format")).transpose()
}

pub(super) fn vulkan_format(format: Format) -> VkFormat {
    FORMATS.iter().find(|(_, ours)| *ours == format).map_or(VkFormat::UNDEFINED, |&(theirs, _)| theirs)
}
