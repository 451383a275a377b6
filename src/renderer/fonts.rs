//! The renderer's methods for fonts.

use std::path::Path;

use glam::Vec2;
use image::RgbaImage;

use super::Renderer;
use crate::Result;
use crate::assets::{Face, Font, Label, SpriteFontOptions, Strip, load_image};
use crate::core::Release;
#[cfg(feature = "text")]
use crate::{Error, assets::FontOptions};

/// # Fonts
impl Renderer {
    /// A pixel font for printable ASCII that needs no file, and costs nothing until it is drawn. Its size is 8,
    /// with capitals 7 pixels high on lines of 10; sizes of 16, 24 and so on enlarge it crisply.
    pub fn default_font(&self) -> Font {
        self.core.assets().fonts.built_in
    }

    /// Loads a TrueType or OpenType file. What a font lacks comes from the other files that are loaded.
    #[cfg(feature = "text")]
    #[doc(alias = "font_add")]
    pub fn load_font(&mut self, path: impl AsRef<Path>) -> Result<Font> {
        self.load_font_with(path, FontOptions::default())
    }

    /// Loads a TrueType or OpenType file, with options.
    #[cfg(feature = "text")]
    pub fn load_font_with(&mut self, path: impl AsRef<Path>, options: FontOptions) -> Result<Font> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        let name = options.name.or_else(|| Some(path.display().to_string()));
        self.create_font(bytes, FontOptions { name, ..options })
    }

    /// Makes a font of the bytes of a TrueType or OpenType file.
    #[cfg(feature = "text")]
    pub fn create_font(&mut self, bytes: impl Into<Vec<u8>>, options: FontOptions) -> Result<Font> {
        Ok(self.core.add_font(Face::parse(bytes.into(), &options)?))
    }

    /// Loads an image file of equal frames, one for each character.
    #[doc(alias = "font_add_sprite_ext")]
    pub fn load_sprite_font(&mut self, path: impl AsRef<Path>, options: SpriteFontOptions) -> Result<Font> {
        self.create_sprite_font(&load_image(path)?, options)
    }

    /// Makes a font of a sheet of equal frames, one for each character: `font_add_sprite_ext`.
    pub fn create_sprite_font(&mut self, sheet: &RgbaImage, options: SpriteFontOptions) -> Result<Font> {
        Ok(self.core.add_font(Face::Strip(Box::new(Strip::new(sheet, &options)?))))
    }

    /// Frees a font. Labels that were drawn in it still show.
    pub fn free_font(&mut self, font: Font) -> Result<()> {
        self.core.release(Release::Font(font))
    }

    /// The width and height of a label's lines, scaled but not rotated: `string_width` and `string_height`.
    #[doc(alias("string_width", "string_height"))]
    pub fn measure(&self, label: Label<'_>) -> Result<Vec2> {
        self.core.list().measure(&label, &self.core.assets().fonts)
    }
}
