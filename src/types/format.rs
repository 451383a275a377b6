//! Pixel formats, and pixels read back from the GPU.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use bytemuck::pod_read_unaligned;
use glam::{UVec2, UVec3, Vec4};
use half::f16;
use image::RgbaImage;

use super::{Colour, Contents, RecycledBytes};
use crate::{Error, Result};

/// How a texture or surface stores a pixel. Absent colour channels read 0, and absent alpha 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Format {
    /// Four bytes.
    #[default]
    Rgba8,
    /// One byte.
    R8,
    /// Two bytes.
    Rg8,
    /// A 16-bit word with red in its top four bits and alpha in its bottom four. A device that lacks
    /// it stores `Rgba8` instead, and [`Pixels`] read from there say so.
    Rgba4,
    /// Four half floats.
    Rgba16Float,
    /// One half float.
    R16Float,
    /// Four floats.
    Rgba32Float,
    /// One float.
    R32Float,
}

impl Format {
    /// The size of one pixel.
    pub const fn bytes_per_pixel(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::Rg8 | Self::Rgba4 | Self::R16Float => 2,
            Self::Rgba8 | Self::R32Float => 4,
            Self::Rgba16Float => 8,
            Self::Rgba32Float => 16,
        }
    }

    pub(crate) const fn has_alpha(self) -> bool {
        matches!(self, Self::Rgba8 | Self::Rgba4 | Self::Rgba16Float | Self::Rgba32Float)
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::Rgba16Float | Self::R16Float | Self::Rgba32Float | Self::R32Float)
    }

    pub(crate) const fn bytes_for(self, size: UVec2) -> usize {
        size.x as usize * size.y as usize * self.bytes_per_pixel()
    }

    /// Checks that `bytes` is exactly a picture of this size, where z counts faces or slices.
    pub(crate) fn check_bytes(self, name: &str, size: UVec3, bytes: &[u8]) -> Result<()> {
        let (needed, given) = (self.bytes_for(size.truncate()) * size.z as usize, bytes.len());
        if needed != given {
            let what = format!("{size} pixels of {self:?} for `{name}`");
            return Err(Error::ByteCount { what, needed, given });
        }
        Ok(())
    }

    /// The same pixels as `Rgba8`.
    pub(crate) fn widen(self, bytes: &[u8]) -> impl Iterator<Item = u8> {
        let pixels = bytes.chunks_exact(self.bytes_per_pixel());
        pixels.flat_map(move |pixel| <[u8; 4]>::from(Colour::from(self.decode(pixel))))
    }

    fn decode(self, pixel: &[u8]) -> Vec4 {
        let mut value = Vec4::W;
        let channel_bytes = match self {
            Self::Rgba4 => {
                let word: u16 = pod_read_unaligned(pixel);
                return Vec4::from([12, 8, 4, 0].map(|shift| f32::from(word >> shift & 0xF))) / 15.0;
            }
            Self::Rgba8 | Self::R8 | Self::Rg8 => 1,
            Self::Rgba16Float | Self::R16Float => 2,
            Self::Rgba32Float | Self::R32Float => 4,
        };
        for (channel, bytes) in pixel.chunks_exact(channel_bytes).enumerate() {
            value[channel] = match bytes {
                [byte] => f32::from(*byte) / 255.0,
                [_, _] => pod_read_unaligned::<f16>(bytes).to_f32(),
                _ => pod_read_unaligned(bytes),
            };
        }
        value
    }
}

/// A picture read back from the GPU, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    pub(crate) size: UVec2,
    pub(crate) format: Format,
    pub(crate) contents: Contents,
    pub(crate) bytes: RecycledBytes,
}

impl Pixels {
    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The format of [`Pixels::bytes`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// The bytes as the GPU holds them, without padding. A surface's are premultiplied, unless it
    /// is data or an exact blend mode has drawn on it; so are those of a sprite with mipmaps.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// One pixel as the GPU holds it.
    ///
    /// # Panics
    /// If the pixel is outside the picture.
    pub fn value(&self, x: u32, y: u32) -> Vec4 {
        assert!(x < self.size.x && y < self.size.y, "({x}, {y}) is outside {}", self.size);
        let width = self.format.bytes_per_pixel();
        self.format.decode(&self.bytes[(y as usize * self.size.x as usize + x as usize) * width..][..width])
    }

    /// The picture with straight alpha, as an image file wants it. Added light, which hides nothing, gets the least
    /// alpha that can show it. Data, and what exact blend modes stored, stay as they are.
    pub fn to_image(&self) -> RgbaImage {
        let premultiplied = self.contents.is_premultiplied() && self.contents != Contents::Opaque;
        let as_stored = self.format == Format::Rgba8
            && (!premultiplied || self.bytes.chunks_exact(4).all(|pixel| pixel[3] == u8::MAX));
        if as_stored && let Some(image) = RgbaImage::from_raw(self.size.x, self.size.y, self.bytes.to_vec()) {
            return image;
        }
        RgbaImage::from_fn(self.size.x, self.size.y, |x, y| {
            let mut value = self.value(x, y);
            if self.contents == Contents::Lit {
                value.w = value.max_element().min(1.0);
            }
            let divisor = if premultiplied && value.w > 0.0 { value.w } else { 1.0 };
            image::Rgba(Colour::from((value / divisor).with_w(value.w)).into())
        })
    }

    /// Writes [`Pixels::to_image`] to a PNG file.
    #[doc(alias = "surface_save")]
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.write_png(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }

    /// It goes a band of rows at a time, so that a picture which only just fits in memory can be saved.
    fn write_png(&self, path: &Path) -> std::io::Result<()> {
        const BAND_BYTES: usize = 1 << 20;
        let mut file = BufWriter::new(File::create(path)?);
        let mut encoder = png::Encoder::new(&mut file, self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut rows = writer.stream_writer()?;
        let row_bytes = self.size.x as usize * self.format.bytes_per_pixel();
        for band in self.bytes.chunks(BAND_BYTES.next_multiple_of(row_bytes)) {
            let size = self.size.with_y((band.len() / row_bytes) as u32);
            rows.write_all(&Self { size, bytes: band.to_vec().into(), ..*self }.to_image())?;
        }
        rows.finish()?;
        writer.finish()?;
        file.flush()
    }
}
