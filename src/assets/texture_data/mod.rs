//! Textures in the form that a GPU stores them: compressed or not, with their levels and layers.
//!
//! `dds` and `ktx` read files, and `decode` turns blocks into pixels.

mod dds;
mod decode;
mod ktx;

use std::path::Path;

use ash::vk;
use glam::{UVec2, UVec3};
use image::RgbaImage;

pub(crate) use self::decode::Translucency;
use super::image_files::{MAX_SIDE, read};
use crate::error::{TextureProblem, debug_showing, ensure};
use crate::shader::TextureKind;
use crate::types::{Blocks, Format};
use crate::{Error, Result};

/// The most that a texture may hold, before and after decoding.
const MAX_BYTES: usize = 1 << 30;

/// A texture as a GPU stores it, from a DDS or KTX2 file or from blocks in memory. It needs no device, so it can load
/// on any thread. [`Renderer::create_sprite_from_data`](crate::Renderer::create_sprite_from_data) takes it from there.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureData {
    /// One of [these](crate::manual::textures#formats).
    pub format: vk::Format,
    /// Of the largest level, in pixels. It need not be a whole number of blocks.
    pub size: UVec2,
    /// Its shape.
    pub kind: TextureKind,
    /// An array's layers, or the slices of a volume's largest level. Other kinds ignore it.
    pub layers: u32,
    /// The mipmap levels, largest first; they may stop early. Each has its faces (+x, -x, +y, -y, +z, -z), layers or
    /// slices in turn, and each of those its rows of blocks from the top, without padding.
    pub levels: Vec<Vec<u8>>,
    /// Whether its colours are multiplied by their alpha.
    pub premultiplied: bool,
}

debug_showing!(TextureData, format: |it| it.format, size: |it| it.size, kind: |it| it.kind, levels: |it| it.levels.len());

impl TextureData {
    /// A flat texture with straight alpha. Set its fields to make it another.
    pub fn new(format: vk::Format, size: impl Into<UVec2>, levels: Vec<Vec<u8>>) -> Self {
        Self { format, size: size.into(), kind: TextureKind::Flat, layers: 1, levels, premultiplied: false }
    }

    /// An array with a layer for each image. They must be of one size.
    pub fn array(layers: &[RgbaImage]) -> Result<Self> {
        ensure!(!layers.is_empty(), "an array needs at least one layer");
        let (size, mut bytes) = (UVec2::from(layers[0].dimensions()), Vec::new());
        for (number, layer) in layers.iter().enumerate() {
            let own = UVec2::from(layer.dimensions());
            ensure!(
                own == size,
                "the layers of an array must be of one size, but 0 is {size} and {number} is {own}"
            );
            bytes.extend_from_slice(&layer.as_raw()[..Format::Rgba8.bytes_for(size)]);
        }
        let flat = Self::new(vk::Format::R8G8B8A8_UNORM, size, vec![bytes]);
        Ok(Self { kind: TextureKind::Array, layers: layers.len() as u32, ..flat })
    }

    /// Reads a DDS or KTX2 file, whatever its extension.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&path.display().to_string(), &read(path)?)
    }

    /// Like [`TextureData::load`], for a file's bytes. `name` is for messages.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self> {
        let parsed = match bytes {
            _ if bytes.starts_with(dds::MAGIC) => dds::parse(bytes),
            _ if bytes.starts_with(ktx::MAGIC) => ktx::parse(bytes),
            _ => Err(TextureProblem::Damaged("it is no DDS or KTX2 file".into())),
        };
        parsed.map_err(|problem| Error::Texture { name: name.to_owned(), problem })
    }

    /// Whether these bytes start as a file for [`TextureData::decode`] does.
    pub(crate) fn is_file(bytes: &[u8]) -> bool {
        bytes.starts_with(dds::MAGIC) || bytes.starts_with(ktx::MAGIC)
    }

    /// The size of a level, where z counts its faces, layers or slices.
    pub(crate) fn size_of(&self, level: usize) -> UVec3 {
        let depth = match self.kind {
            TextureKind::Flat => 1,
            TextureKind::Cube => 6,
            TextureKind::Volume => (self.layers >> level).max(1),
            TextureKind::Array => self.layers,
        };
        (self.size >> level as u32).max(UVec2::ONE).extend(depth)
    }

    /// Checks all but the bytes, for a texture that is to have this many levels.
    fn check_shape(&self, levels: usize) -> Result<Blocks, TextureProblem> {
        use TextureProblem::{Damaged, Unsupported};

        let Self { format, size, kind, layers, .. } = *self;
        let blocks = Blocks::of(format).ok_or_else(|| Unsupported(format!("the format {format:?}")))?;
        let extent = size.extend(if kind == TextureKind::Volume { layers } else { 1 });
        if extent.min_element() == 0 || self.size_of(0).z == 0 || levels == 0 {
            return Err(Damaged("it has no pixels".into()));
        }
        if extent.max_element() > MAX_SIDE || blocks.bytes_for(self.size_of(0)) > MAX_BYTES {
            return Err(TextureProblem::TooLarge(self.size_of(0)));
        }
        if kind == TextureKind::Cube && size.x != size.y {
            return Err(Damaged(format!("a cube's faces must be square, not {size}")));
        }
        let most = extent.max_element().ilog2() as usize + 1;
        if levels > most {
            return Err(Damaged(format!("it has {levels} mipmap levels, and its size allows {most}")));
        }
        Ok(blocks)
    }

    /// Checks that its fields agree, and says how its bytes are laid out.
    pub(crate) fn check(&self, name: &str) -> Result<Blocks> {
        let blocks = self.check_shape(self.levels.len());
        let blocks = blocks.map_err(|problem| Error::Texture { name: name.to_owned(), problem })?;
        for (level, bytes) in self.levels.iter().enumerate() {
            let (size, given) = (self.size_of(level), bytes.len());
            if blocks.bytes_for(size) != given {
                let what = format!("{size} pixels of {:?} for level {level} of `{name}`", self.format);
                return Err(Error::ByteCount { what, needed: blocks.bytes_for(size), given });
            }
        }
        Ok(blocks)
    }
}
