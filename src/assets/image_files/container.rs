//! What can be told of an image file without decoding its pixels.

use std::io::{self, Cursor};

use image::error::DecodingError;
use image::{ImageError, ImageFormat, ImageResult};

pub(super) struct Container {
    pub format: ImageFormat,
    /// How many it has, if it is an animation.
    pub frames: Option<u32>,
    /// Whether it is a lossy still, whose colours are meant to look right rather than to be exact numbers.
    pub is_photo: bool,
}

impl Container {
    /// A GIF or WebP file that is cut short is an error here, since its first frame might decode.
    pub fn of(bytes: &[u8]) -> ImageResult<Self> {
        let format = match bytes {
            // TGA has no signature. These are whether it has a palette, and its six kinds of picture.
            [_, 0 | 1, 1..=3 | 9..=11, ..] => ImageFormat::Tga,
            _ => image::guess_format(bytes)?,
        };
        let mut container = Self { format, frames: None, is_photo: format == ImageFormat::Jpeg };
        match format {
            ImageFormat::Gif => container.frames = Some(count_gif_frames(bytes).map_err(damaged(format))?),
            ImageFormat::Jpeg => _ = super::jpeg::read_headers(bytes)?,
            ImageFormat::Png => {
                let reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged(format))?;
                container.frames = reader.info().animation_control.map(|control| control.num_frames);
            }
            ImageFormat::WebP => {
                // The signature is followed by the length of the rest.
                let rest = u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]);
                if bytes.len() - 8 < rest as usize {
                    return Err(cut_short());
                }
                let mut webp = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(damaged(format))?;
                container.frames = webp.is_animated().then(|| webp.num_frames());
                container.is_photo = webp.is_lossy() && !webp.is_animated();
            }
            _ => {}
        }
        Ok(container)
    }
}

fn count_gif_frames(bytes: &[u8]) -> Result<u32, gif::DecodingError> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let (mut decoder, mut count) = (options.read_info(bytes)?, 0);
    while decoder.next_frame_info()?.is_some() {
        count += 1;
    }
    Ok(count)
}

pub(super) fn cut_short() -> ImageError {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the file is cut short").into()
}

pub(super) fn damaged<E: std::error::Error + Send + Sync + 'static>(
    format: ImageFormat,
) -> impl Fn(E) -> ImageError {
    move |cause| ImageError::Decoding(DecodingError::new(format.into(), cause))
}
