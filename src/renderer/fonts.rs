//! Loading and freeing fonts, and getting their glyphs to the GPU.

use std::path::Path;

use glam::Vec2;
use image::RgbaImage;

use super::Renderer;
use crate::Result;
use crate::assets::load_image;
use crate::assets::{Face, Font, Label, SpriteFontOptions, Strip};
use crate::gpu::{ResourceId, TextureDesc, Transfer, TransferOrder, vulkan_format};
use crate::types::Format;
#[cfg(feature = "text")]
use crate::{Error, FontOptions};

#[cfg(feature = "text")]
impl Renderer {
    /// Loads a TrueType or OpenType file. What a font lacks comes from the other files that are loaded.
    pub fn load_font(&mut self, path: impl AsRef<Path>) -> Result<Font> {
        self.load_font_with(path, FontOptions::default())
    }

    /// Loads a TrueType or OpenType file, with options.
    pub fn load_font_with(&mut self, path: impl AsRef<Path>, options: FontOptions) -> Result<Font> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        let name = options.name.or_else(|| Some(path.display().to_string()));
        self.create_font(bytes, FontOptions { name, ..options })
    }

    /// Makes a font of the bytes of a TrueType or OpenType file.
    pub fn create_font(&mut self, bytes: impl Into<Vec<u8>>, options: FontOptions) -> Result<Font> {
        Ok(self.assets.fonts.add(Face::parse(bytes.into(), &options)?))
    }
}

impl Renderer {
    /// A pixel font for printable ASCII that needs no file, and costs nothing until it is drawn. Its size is 8,
    /// with capitals 7 pixels high on lines of 10; sizes of 16, 24 and so on enlarge it crisply.
    pub fn default_font(&self) -> Font {
        self.assets.fonts.built_in
    }

    /// Loads an image file of equal frames, one for each character.
    pub fn load_sprite_font(&mut self, path: impl AsRef<Path>, options: SpriteFontOptions) -> Result<Font> {
        self.create_sprite_font(&load_image(path)?, options)
    }

    /// Makes a font of a sheet of equal frames, one for each character: `font_add_sprite_ext`.
    pub fn create_sprite_font(&mut self, sheet: &RgbaImage, options: SpriteFontOptions) -> Result<Font> {
        Ok(self.assets.fonts.add(Face::Strip(Box::new(Strip::new(sheet, &options)?))))
    }

    /// Frees a font. Labels that were drawn in it still show.
    pub fn free_font(&mut self, font: Font) -> Result<()> {
        self.assets.fonts.remove(font)
    }

    /// The width and height of a label's lines, scaled but not rotated: `string_width` and `string_height`.
    pub fn measure(&self, label: Label<'_>) -> Result<Vec2> {
        self.assets.fonts.measure(&label, &self.list)
    }

    /// Makes the pages and queues the pixels of the glyphs that canvases have added. The list must be finished.
    pub(super) fn upload_glyphs(&mut self) {
        let Self { assets, gpu, list, .. } = self;
        let pages = assets.fonts.pages_mut();
        pages.make_textures(|size| {
            let desc = TextureDesc::flat("glyph page", size, vulkan_format(Format::Rgba8));
            gpu.resources.create_texture(&desc, true).map_err(|error| list.fail(|| error)).ok()
        });
        let pending = &mut gpu.resources.pending;
        pages.take_uploads(|texture, area, texels| {
            let bytes = pending.stage(|staged| staged.extend_from_slice(texels));
            pending.push(TransferOrder::First, Transfer::Upload { texture, area, bytes });
        });
        if let Some(white) = assets.sprites.get(assets.white) {
            pages.complete(list, (white.texture, white.flags));
        }
    }

    /// Frees the glyph pages that are too many. The list must have been reset.
    pub(super) fn evict_glyphs(&mut self) {
        let resources = &mut self.gpu.resources;
        self.assets.fonts.pages_mut().evict(|texture| resources.release(ResourceId::Texture(texture)));
    }
}
