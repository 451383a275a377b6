//! How the formats that texture files use lay out their texels.

use ash::vk::Format as F;
use glam::{UVec2, UVec3};

/// The kinds of block compression. A device has each whole, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Bc,
    Etc2,
    Astc,
}

/// What a format's alpha channel can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    None,
    /// A texel is opaque, or else all zeros. So it is premultiplied too.
    Holes,
    Any,
}

/// The layout of one format. An uncompressed one has blocks of one texel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocks {
    /// The format that reads the same bytes without decoding sRGB, since shaders work on encoded colour.
    pub format: F,
    pub size: UVec2,
    pub bytes: usize,
    pub compression: Option<Compression>,
    pub alpha: Alpha,
}

/// In the order that Vulkan numbers them, each as UNORM and then as sRGB.
#[rustfmt::skip]
const ASTC_SIZES: [(u32, u32); 14] = [
    (4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8), (10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12),
];

impl Blocks {
    /// `None` for a format that no texture of ours can be made from.
    pub fn of(given: F) -> Option<Self> {
        use Compression::{Astc, Bc, Etc2};

        let texels =
            |format, bytes, alpha| Self { format, size: UVec2::ONE, bytes, compression: None, alpha };
        let blocks = |kind, format, bytes, alpha| Self {
            size: UVec2::splat(4),
            compression: Some(kind),
            ..texels(format, bytes, alpha)
        };
        #[rustfmt::skip]
        let found = match given {
            F::R8_UNORM | F::R8_SRGB => texels(F::R8_UNORM, 1, Alpha::None),
            F::R8G8_UNORM | F::R8G8_SRGB => texels(F::R8G8_UNORM, 2, Alpha::None),
            F::R8G8B8_UNORM | F::R8G8B8_SRGB => texels(F::R8G8B8_UNORM, 3, Alpha::None),
            F::B8G8R8_UNORM | F::B8G8R8_SRGB => texels(F::B8G8R8_UNORM, 3, Alpha::None),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => texels(F::R8G8B8A8_UNORM, 4, Alpha::Any),
            F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => texels(F::B8G8R8A8_UNORM, 4, Alpha::Any),
            F::R16_SFLOAT => texels(given, 2, Alpha::None),
            F::R32_SFLOAT => texels(given, 4, Alpha::None),
            F::R16G16B16A16_SFLOAT => texels(given, 8, Alpha::Any),
            F::R32G32B32A32_SFLOAT => texels(given, 16, Alpha::Any),

            F::BC1_RGB_UNORM_BLOCK | F::BC1_RGB_SRGB_BLOCK => blocks(Bc, F::BC1_RGB_UNORM_BLOCK, 8, Alpha::None),
            F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK => blocks(Bc, F::BC1_RGBA_UNORM_BLOCK, 8, Alpha::Holes),
            F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => blocks(Bc, F::BC2_UNORM_BLOCK, 16, Alpha::Any),
            F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK => blocks(Bc, F::BC3_UNORM_BLOCK, 16, Alpha::Any),
            F::BC4_UNORM_BLOCK | F::BC4_SNORM_BLOCK => blocks(Bc, given, 8, Alpha::None),
            F::BC5_UNORM_BLOCK | F::BC5_SNORM_BLOCK => blocks(Bc, given, 16, Alpha::None),
            F::BC6H_UFLOAT_BLOCK | F::BC6H_SFLOAT_BLOCK => blocks(Bc, given, 16, Alpha::None),
            F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK => blocks(Bc, F::BC7_UNORM_BLOCK, 16, Alpha::Any),

            F::ETC2_R8G8B8_UNORM_BLOCK | F::ETC2_R8G8B8_SRGB_BLOCK => blocks(Etc2, F::ETC2_R8G8B8_UNORM_BLOCK, 8, Alpha::None),
            F::ETC2_R8G8B8A1_UNORM_BLOCK | F::ETC2_R8G8B8A1_SRGB_BLOCK => blocks(Etc2, F::ETC2_R8G8B8A1_UNORM_BLOCK, 8, Alpha::Holes),
            F::ETC2_R8G8B8A8_UNORM_BLOCK | F::ETC2_R8G8B8A8_SRGB_BLOCK => blocks(Etc2, F::ETC2_R8G8B8A8_UNORM_BLOCK, 16, Alpha::Any),
            F::EAC_R11_UNORM_BLOCK | F::EAC_R11_SNORM_BLOCK => blocks(Etc2, given, 8, Alpha::None),
            F::EAC_R11G11_UNORM_BLOCK | F::EAC_R11G11_SNORM_BLOCK => blocks(Etc2, given, 16, Alpha::None),
            _ => {
                let number = usize::try_from(given.as_raw().checked_sub(F::ASTC_4X4_UNORM_BLOCK.as_raw())?).ok()?;
                let (size, unorm) = (*ASTC_SIZES.get(number / 2)?, F::from_raw(given.as_raw() - number as i32 % 2));
                Self { size: size.into(), ..blocks(Astc, unorm, 16, Alpha::Any) }
            }
        };
        Some(found)
    }

    /// The bytes of a picture of this size, where z counts its faces, layers or slices.
    pub fn bytes_for(self, size: UVec3) -> usize {
        let counts = [size.x.div_ceil(self.size.x), size.y.div_ceil(self.size.y), size.z];
        counts.into_iter().fold(self.bytes, |bytes, count| bytes.saturating_mul(count as usize))
    }
}
