//! Blocks to pixels: for a device that cannot read them, and to learn what their alpha is like.

use ash::vk::Format as F;
use glam::{UVec2, Vec3};
use half::f16;
use image::RgbaImage;

use super::{MAX_BYTES, TextureData};
use crate::assets::{fringes, is_opaque};
use crate::error::TextureProblem;
use crate::types::{Alpha, Blocks, Contents, Format, Pixels};
use crate::{Error, Result};

/// The pixels of a block of 4 by 4, in the widest format that one decodes to.
type Tile = [u8; 16 * Format::Rgba16Float.bytes_per_pixel()];

/// Writes a block's rows to the start of a tile.
type DecodeBlock = fn(&[u8], &mut Tile);

/// What a picture's alpha asks of a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Translucency {
    Opaque,
    Translucent,
    /// The hardware's linear filter would show the colour of texels that are all but transparent.
    Fringes,
}

/// How the blocks of one format become pixels.
#[derive(Clone, Copy)]
struct Decoder {
    blocks: Blocks,
    format: Format,
    /// `None` if the bytes are in that format already.
    block: Option<DecodeBlock>,
}

impl Decoder {
    fn of(blocks: Blocks) -> Option<Self> {
        let (format, block): (_, Option<DecodeBlock>) = match blocks.format {
            F::R8_UNORM => (Format::R8, None),
            F::R8G8_UNORM => (Format::Rg8, None),
            F::R8G8B8A8_UNORM => (Format::Rgba8, None),
            F::R16_SFLOAT => (Format::R16Float, None),
            F::R32_SFLOAT => (Format::R32Float, None),
            F::R16G16B16A16_SFLOAT => (Format::Rgba16Float, None),
            F::R32G32B32A32_SFLOAT => (Format::Rgba32Float, None),
            F::R8G8B8_UNORM => (Format::Rgba8, Some(|it, out| put(out, [it[0], it[1], it[2], 255]))),
            F::B8G8R8_UNORM => (Format::Rgba8, Some(|it, out| put(out, [it[2], it[1], it[0], 255]))),
            F::B8G8R8A8_UNORM => (Format::Rgba8, Some(|it, out| put(out, [it[2], it[1], it[0], it[3]]))),
            F::BC1_RGB_UNORM_BLOCK => (Format::Rgba8, Some(opaque_bc1)),
            F::BC1_RGBA_UNORM_BLOCK => (Format::Rgba8, Some(|it, out| bcdec_rs::bc1(it, out, 16))),
            F::BC2_UNORM_BLOCK => (Format::Rgba8, Some(|it, out| bcdec_rs::bc2(it, out, 16))),
            F::BC3_UNORM_BLOCK => (Format::Rgba8, Some(|it, out| bcdec_rs::bc3(it, out, 16))),
            F::BC4_UNORM_BLOCK => (Format::R8, Some(|it, out| bcdec_rs::bc4(it, out, 4, false))),
            F::BC5_UNORM_BLOCK => (Format::Rg8, Some(|it, out| bcdec_rs::bc5(it, out, 8, false))),
            F::BC4_SNORM_BLOCK => {
                (Format::Rgba16Float, Some(|it, out| floats(it, out, 1, bcdec_rs::bc4_float, true)))
            }
            F::BC5_SNORM_BLOCK => {
                (Format::Rgba16Float, Some(|it, out| floats(it, out, 2, bcdec_rs::bc5_float, true)))
            }
            F::BC6H_UFLOAT_BLOCK => {
                (Format::Rgba16Float, Some(|it, out| floats(it, out, 3, bcdec_rs::bc6h_float, false)))
            }
            F::BC6H_SFLOAT_BLOCK => {
                (Format::Rgba16Float, Some(|it, out| floats(it, out, 3, bcdec_rs::bc6h_float, true)))
            }
            F::BC7_UNORM_BLOCK => (Format::Rgba8, Some(|it, out| bcdec_rs::bc7(it, out, 16))),
            _ => return None,
        };
        Some(Self { blocks, format, block })
    }

    /// The pixels of as many pictures of this size as `bytes` holds.
    fn pixels(self, bytes: &[u8], size: UVec2) -> Vec<u8> {
        let Some(decode) = self.block else { return bytes.to_vec() };
        let (blocks, mut tile) = (self.blocks, [0; size_of::<Tile>()]);
        let [tile_row, row] =
            [blocks.size.x, size.x].map(|width| width as usize * self.format.bytes_per_pixel());
        let pictures = bytes.chunks_exact(blocks.bytes_for(size.extend(1)));
        let mut pixels = vec![0; pictures.len() * self.format.bytes_for(size)];
        let bands = pixels
            .chunks_mut(self.format.bytes_for(size))
            .flat_map(|it| it.chunks_mut(row * blocks.size.y as usize));
        for (band, stored) in bands.zip(bytes.chunks(blocks.bytes_for(size.with_y(1).extend(1)))) {
            for (column, block) in stored.chunks_exact(blocks.bytes).enumerate() {
                decode(block, &mut tile);
                // The last block of a row or a column may reach past the picture.
                let (left, width) = (column * tile_row, tile_row.min(row - column * tile_row));
                for (to, from) in band.chunks_exact_mut(row).zip(tile.chunks_exact(tile_row)) {
                    to[left..][..width].copy_from_slice(&from[..width]);
                }
            }
        }
        pixels
    }

    fn translucency(self, bytes: &[u8], size: UVec2) -> Translucency {
        let mut pixels = self.pixels(bytes, size);
        if self.format != Format::Rgba8 {
            pixels = self.format.widen(&pixels).collect();
        }
        let texels = pixels.as_chunks_mut().0;
        if is_opaque(texels) {
            return Translucency::Opaque;
        }
        // No colour is bled into the transparent texels, so they count too.
        texels.iter_mut().for_each(|texel| texel[3] = texel[3].max(1));
        if fringes(texels, size) { Translucency::Fringes } else { Translucency::Translucent }
    }
}

fn put(tile: &mut Tile, pixel: [u8; 4]) {
    tile[..4].copy_from_slice(&pixel);
}

fn opaque_bc1(block: &[u8], tile: &mut Tile) {
    bcdec_rs::bc1(block, tile, 16);
    tile.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = 255);
}

fn floats(
    block: &[u8],
    tile: &mut Tile,
    channels: usize,
    decode: fn(&[u8], &mut [f32], usize, bool),
    signed: bool,
) {
    let mut values = [0.0; 16 * 3];
    decode(block, &mut values, 4 * channels, signed);
    for (bytes, given) in tile.as_chunks_mut::<8>().0.iter_mut().zip(values.chunks_exact(channels)) {
        let mut pixel = [0.0, 0.0, 0.0, 1.0];
        pixel[..channels].copy_from_slice(given);
        *bytes = bytemuck::cast(pixel.map(f16::from_f32));
    }
}

impl TextureData {
    /// The largest level with straight alpha, as [`load_image`](crate::load_image) gives it. Faces, layers and slices
    /// follow each other from the top down. ETC2 and ASTC cannot be decoded.
    pub fn to_image(&self, name: &str) -> Result<RgbaImage> {
        let blocks = self.check(name)?;
        let problem = || TextureProblem::Unsupported(format!("{:?}, where pixels are needed", self.format));
        let decoded = self.decoded(name, blocks, 1)?;
        let (format, mut levels) =
            decoded.ok_or_else(|| Error::Texture { name: name.into(), problem: problem() })?;
        let contents = if self.premultiplied { Contents::Premultiplied } else { Contents::Straight };
        let size = self.size.with_y(self.size.y * self.size_of(0).z);
        let pixels = Pixels { size, format, contents, bytes: levels.swap_remove(0).into() };
        let mut image = pixels.to_image();
        if self.holds_linear_light() {
            for (x, y, pixel) in image.enumerate_pixels_mut() {
                let value = pixels.value(x, y);
                let light = value.truncate() / if self.premultiplied { value.w } else { 1.0 };
                pixel.0[..3].copy_from_slice(&encoded(light));
            }
        }
        Ok(image)
    }

    /// Whether it has floats for colour, which by convention are linear light.
    pub(crate) fn holds_linear_light(&self) -> bool {
        [F::BC6H_UFLOAT_BLOCK, F::BC6H_SFLOAT_BLOCK, F::R16G16B16A16_SFLOAT, F::R32G32B32A32_SFLOAT]
            .contains(&self.format)
    }

    /// Its first `count` levels as pixels, if its format has a decoder. `blocks` is what `check` gave.
    pub(crate) fn decoded(
        &self,
        name: &str,
        blocks: Blocks,
        count: usize,
    ) -> Result<Option<(Format, Vec<Vec<u8>>)>> {
        let Some(decoder) = Decoder::of(blocks) else { return Ok(None) };
        let size = self.size_of(0);
        if decoder.format.bytes_for(self.size).saturating_mul(size.z as usize) > MAX_BYTES {
            return Err(Error::Texture { name: name.into(), problem: TextureProblem::TooLarge(size) });
        }
        let levels = self.levels.iter().take(count).enumerate();
        let levels = levels.map(|(level, bytes)| decoder.pixels(bytes, self.size_of(level).truncate()));
        Ok(Some((decoder.format, levels.collect())))
    }

    /// What the alpha of its largest level is like, or at worst can be. `blocks` is what `check` gave.
    pub(crate) fn translucency(&self, blocks: Blocks) -> Translucency {
        /// It is decoded this many rows of blocks at a time, and one more, since neighbours are compared.
        const BAND: usize = 32;

        let worst = match blocks.alpha {
            Alpha::None => return Translucency::Opaque,
            Alpha::Holes => Translucency::Translucent,
            Alpha::Any => Translucency::Fringes,
        };
        let Some(decoder) = Decoder::of(blocks) else { return worst };
        let (row, mut found) = (blocks.bytes_for(self.size.with_y(1).extend(1)), Translucency::Opaque);
        for picture in self.levels[0].chunks_exact(blocks.bytes_for(self.size.extend(1))) {
            for first in (0..picture.len() / row).step_by(BAND) {
                let rows = (BAND as u32 + 1) * blocks.size.y;
                let size = self.size.with_y(rows.min(self.size.y - first as u32 * blocks.size.y));
                let band = &picture[first * row..][..blocks.bytes_for(size.extend(1))];
                found = found.max(decoder.translucency(band, size));
                if found >= worst {
                    return worst;
                }
            }
        }
        found
    }
}

fn encoded(light: Vec3) -> [u8; 3] {
    let curve =
        |value: f32| if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    light.to_array().map(|value| (curve(value) * 255.0).round() as u8)
}
