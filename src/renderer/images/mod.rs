//! Reading PNG and JPEG files.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, RgbaImage};

use crate::{Error, Result};

/// The longest side that is decoded, whatever the device allows.
const MAX_SIDE: u32 = 16_384;

/// Reads a PNG or JPEG file, whatever its extension, and turns it the way that its metadata says.
pub fn load_image(path: impl AsRef<Path>) -> Result<RgbaImage> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
    decode_image(&path.display().to_string(), &bytes)
}

/// Like [`load_image`], for a file's bytes. `name` is for messages.
pub fn decode_image(name: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let failed = |cause: ImageError| Error::Image { name: name.to_owned(), cause };
    let reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| failed(cause.into()))?;
    let mut decoder = reader.into_decoder().map_err(failed)?;
    Error::check_size(name, UVec2::from(decoder.dimensions()), MAX_SIDE)?;
    let orientation = decoder.orientation().map_err(failed)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}
