//! DirectDraw Surface files, with either header.

use ash::vk::Format as F;
use ddsfile::{AlphaMode, Caps2, Dds, DxgiFormat as Dxgi, MiscFlag, PixelFormat, PixelFormatFlags};

use super::TextureData;
use crate::error::TextureProblem::{self, CutShort, Damaged, Unsupported};
use crate::shader::TextureKind;
use crate::types::Blocks;

pub(super) const MAGIC: &[u8] = b"DDS ";

/// Pixels of whole bytes, and the bits in them of red, green, blue and alpha.
#[derive(Clone, Copy)]
struct Masks {
    bytes: usize,
    channels: [u32; 4],
}

pub(super) fn parse(bytes: &[u8]) -> Result<TextureData, TextureProblem> {
    let Dds { header, header10, data } = Dds::read(bytes).map_err(|error| match error {
        ddsfile::Error::Io(_) | ddsfile::Error::ShortFile => CutShort,
        other => Damaged(other.to_string()),
    })?;
    let code = header.spf.fourcc.as_ref().map(|code| code.0.to_le_bytes());
    let (format, masks) = match (&header10, code) {
        (Some(extension), _) => from_dxgi(extension.dxgi_format)?,
        (None, Some(code)) => (from_code(code)?, None),
        (None, None) => (F::R8G8B8A8_UNORM, Some(Masks::of(&header.spf)?)),
    };
    let mut texture = TextureData::new(format, (header.width, header.height), Vec::new());
    texture.premultiplied = matches!(code.as_ref(), Some(b"DXT2" | b"DXT4"))
        || header10.as_ref().is_some_and(|it| it.alpha_mode == AlphaMode::PreMultiplied);

    let (layers, slices) = (header10.as_ref().map_or(1, |it| it.array_size), header.depth.unwrap_or(1));
    let is_cube = match &header10 {
        Some(extension) => extension.misc_flag.contains(MiscFlag::TEXTURECUBE),
        None if header.caps2.contains(Caps2::CUBEMAP) && !header.caps2.contains(Caps2::CUBEMAP_ALLFACES) => {
            return Err(Unsupported("a cube map with faces missing".into()));
        }
        None => header.caps2.contains(Caps2::CUBEMAP),
    };
    (texture.kind, texture.layers) = match (is_cube, layers > 1, slices > 1) {
        (false, false, false) => (TextureKind::Flat, 1),
        (true, false, false) => (TextureKind::Cube, 1),
        (false, true, false) => (TextureKind::Array, layers),
        (false, false, true) => (TextureKind::Volume, slices),
        _ => return Err(Unsupported("an array of cube maps or volumes".into())),
    };

    let count = header.mip_map_count.unwrap_or(1).max(1) as usize;
    let blocks = texture.check_shape(count)?;
    let blocks = Blocks { bytes: masks.map_or(blocks.bytes, |masks| masks.bytes), ..blocks };
    // Each face or layer has all its levels before the next one starts.
    let parts = if texture.kind == TextureKind::Volume { 1 } else { texture.size_of(0).z as usize };
    let (mut levels, mut rest) = (vec![Vec::new(); count], &data[..]);
    for level in (0..parts).flat_map(|_| 0..count) {
        let part = rest.split_off(..blocks.bytes_for(texture.size_of(level)) / parts).ok_or(CutShort)?;
        match masks {
            Some(masks) => levels[level].extend(part.chunks_exact(masks.bytes).flat_map(|it| masks.read(it))),
            None => levels[level].extend_from_slice(part),
        }
    }
    Ok(TextureData { levels, ..texture })
}

/// The older header names a format by four letters, or by Direct3D 9's number.
fn from_code(code: [u8; 4]) -> Result<F, TextureProblem> {
    Ok(match &code {
        b"DXT1" => F::BC1_RGBA_UNORM_BLOCK,
        b"DXT2" | b"DXT3" => F::BC2_UNORM_BLOCK,
        b"DXT4" | b"DXT5" => F::BC3_UNORM_BLOCK,
        b"ATI1" | b"BC4U" => F::BC4_UNORM_BLOCK,
        b"BC4S" => F::BC4_SNORM_BLOCK,
        b"ATI2" | b"BC5U" => F::BC5_UNORM_BLOCK,
        b"BC5S" => F::BC5_SNORM_BLOCK,
        [111, 0, 0, 0] => F::R16_SFLOAT,
        [113, 0, 0, 0] => F::R16G16B16A16_SFLOAT,
        [114, 0, 0, 0] => F::R32_SFLOAT,
        [116, 0, 0, 0] => F::R32G32B32A32_SFLOAT,
        [number, 0, 0, 0] => return Err(Unsupported(format!("Direct3D's format {number}"))),
        _ => return Err(Unsupported(format!("the format `{}`", code.escape_ascii()))),
    })
}

fn from_dxgi(format: Dxgi) -> Result<(F, Option<Masks>), TextureProblem> {
    let same = match format {
        Dxgi::BC1_Typeless | Dxgi::BC1_UNorm => F::BC1_RGBA_UNORM_BLOCK,
        Dxgi::BC1_UNorm_sRGB => F::BC1_RGBA_SRGB_BLOCK,
        Dxgi::BC2_Typeless | Dxgi::BC2_UNorm => F::BC2_UNORM_BLOCK,
        Dxgi::BC2_UNorm_sRGB => F::BC2_SRGB_BLOCK,
        Dxgi::BC3_Typeless | Dxgi::BC3_UNorm => F::BC3_UNORM_BLOCK,
        Dxgi::BC3_UNorm_sRGB => F::BC3_SRGB_BLOCK,
        Dxgi::BC4_Typeless | Dxgi::BC4_UNorm => F::BC4_UNORM_BLOCK,
        Dxgi::BC4_SNorm => F::BC4_SNORM_BLOCK,
        Dxgi::BC5_Typeless | Dxgi::BC5_UNorm => F::BC5_UNORM_BLOCK,
        Dxgi::BC5_SNorm => F::BC5_SNORM_BLOCK,
        Dxgi::BC6H_Typeless | Dxgi::BC6H_UF16 => F::BC6H_UFLOAT_BLOCK,
        Dxgi::BC6H_SF16 => F::BC6H_SFLOAT_BLOCK,
        Dxgi::BC7_Typeless | Dxgi::BC7_UNorm => F::BC7_UNORM_BLOCK,
        Dxgi::BC7_UNorm_sRGB => F::BC7_SRGB_BLOCK,
        Dxgi::R8_UNorm => F::R8_UNORM,
        Dxgi::R8G8_UNorm => F::R8G8_UNORM,
        Dxgi::R8G8B8A8_Typeless | Dxgi::R8G8B8A8_UNorm => F::R8G8B8A8_UNORM,
        Dxgi::R8G8B8A8_UNorm_sRGB => F::R8G8B8A8_SRGB,
        Dxgi::B8G8R8A8_Typeless | Dxgi::B8G8R8A8_UNorm => F::B8G8R8A8_UNORM,
        Dxgi::B8G8R8A8_UNorm_sRGB => F::B8G8R8A8_SRGB,
        Dxgi::R16_Float => F::R16_SFLOAT,
        Dxgi::R32_Float => F::R32_SFLOAT,
        Dxgi::R16G16B16A16_Float => F::R16G16B16A16_SFLOAT,
        Dxgi::R32G32B32A32_Float => F::R32G32B32A32_SFLOAT,
        Dxgi::B8G8R8X8_UNorm | Dxgi::B8G8R8X8_UNorm_sRGB => {
            return Ok((F::R8G8B8A8_UNORM, Some(Masks { bytes: 4, channels: [0xFF_0000, 0xFF00, 0xFF, 0] })));
        }
        _ => return Err(Unsupported(format!("the format {format:?}"))),
    };
    Ok((same, None))
}

impl Masks {
    fn of(format: &PixelFormat) -> Result<Self, TextureProblem> {
        let alpha = format.a_bit_mask.unwrap_or(0);
        let Some(bits @ (8 | 16 | 24 | 32)) = format.rgb_bit_count else {
            return Err(Unsupported("pixels that are neither RGB nor grey".into()));
        };
        let [red, green, blue] = match format.flags.contains(PixelFormatFlags::LUMINANCE) {
            // Grey has whatever bits alpha leaves.
            true => [u32::MAX >> (32 - bits) & !alpha; 3],
            false => [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask].map(Option::unwrap_or_default),
        };
        Ok(Self { bytes: bits as usize / 8, channels: [red, green, blue, alpha] })
    }

    fn read(self, pixel: &[u8]) -> [u8; 4] {
        let word = pixel.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let scaled =
            |mask: u32| (u64::from(word & mask) * 255 + u64::from(mask / 2)).checked_div(mask.into());
        let [red, green, blue, alpha] = self.channels.map(scaled);
        [red, green, blue, alpha.or(Some(255))].map(|channel| channel.unwrap_or(0) as u8)
    }
}
