//! Reading image files.

mod photo;

use std::borrow::Cow;
use std::io::{self, Cursor, ErrorKind};
use std::path::Path;
use std::time::Duration;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::error::DecodingError;
use image::{
    AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult,
    RgbaImage,
};

use super::TextureData;
use crate::error::ensure;
use crate::{Error, Result};

/// The longest side that is decoded, whatever the device allows.
pub(super) const MAX_SIDE: u32 = 16_384;
/// The frames of an animation may have as many pixels as the largest picture.
const MAX_PIXELS: u64 = (MAX_SIDE as u64).pow(2);
/// Browsers show a frame whose delay is this short for [`DEFAULT_DELAY`], and files are made to suit them.
const NO_DELAY: Duration = Duration::from_millis(10);
const DEFAULT_DELAY: Duration = Duration::from_millis(100);
/// Where an animated WebP file has its flags, and one of them.
const WEBP_FLAGS: usize = 20;
const WEBP_HAS_ALPHA: u8 = 0x10;

/// Reads a PNG, JPEG, GIF, WebP, BMP, QOI, TGA, DDS or KTX2 file, whatever its extension, and turns it the way that
/// its metadata says. Of an animation, it gives the first frame.
///
/// A JPEG or a still, lossy WebP is converted from its colour profile to sRGB. Any other file's colours stay
/// as stored, since palettes and look-up tables depend on that.
pub fn load_image(path: impl AsRef<Path>) -> Result<RgbaImage> {
    let path = path.as_ref();
    decode_image(&path.display().to_string(), &read(path)?)
}

/// Like [`load_image`], for a file's bytes. `name` is for messages.
pub fn decode_image(name: &str, bytes: &[u8]) -> Result<RgbaImage> {
    if TextureData::is_file(bytes) {
        return TextureData::decode(name, bytes)?.to_image(name);
    }
    ImageFile::open(name, bytes).map_err(failure_of(name))?.picture()
}

/// Reads each frame of an animated GIF, WebP or PNG file as a whole picture, with how long it shows. Any other
/// file that [`load_image`] reads is one frame. As in a browser, a delay of 10 ms or less is 100 ms.
pub fn load_frames(path: impl AsRef<Path>) -> Result<Vec<(RgbaImage, Duration)>> {
    let path = path.as_ref();
    decode_frames(&path.display().to_string(), &read(path)?)
}

/// Like [`load_frames`], for a file's bytes. `name` is for messages.
pub fn decode_frames(name: &str, bytes: &[u8]) -> Result<Vec<(RgbaImage, Duration)>> {
    if TextureData::is_file(bytes) {
        return Ok(vec![(decode_image(name, bytes)?, DEFAULT_DELAY)]);
    }
    ImageFile::open(name, bytes).map_err(failure_of(name))?.frames()
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })
}

struct ImageFile<'a> {
    name: &'a str,
    bytes: Cow<'a, [u8]>,
    format: ImageFormat,
    /// `None` unless it is an animation.
    frame_count: Option<u32>,
    /// Whether it is a lossy still, whose colours are meant to look right rather than to be exact numbers.
    is_photo: bool,
}

impl<'a> ImageFile<'a> {
    /// Reads what can be told without decoding pixels. A GIF or WebP file that is cut short is an error here, since
    /// its first frame might decode.
    fn open(name: &'a str, bytes: &'a [u8]) -> ImageResult<Self> {
        let format = match bytes {
            // TGA has no signature. These are whether it has a palette, and its six kinds of picture.
            [_, 0 | 1, 1..=3 | 9..=11, ..] => ImageFormat::Tga,
            _ => image::guess_format(bytes)?,
        };
        let is_photo = format == ImageFormat::Jpeg;
        let mut file = Self { name, bytes: bytes.into(), format, frame_count: None, is_photo };
        match format {
            ImageFormat::Gif => file.frame_count = Some(count_gif_frames(bytes).map_err(damaged(format))?),
            ImageFormat::Jpeg => _ = photo::read_jpeg_headers(bytes)?,
            ImageFormat::Png => {
                let reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged(format))?;
                file.frame_count = reader.info().animation_control.map(|control| control.num_frames);
            }
            ImageFormat::WebP => {
                // The signature is followed by the length of the rest.
                let rest = u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]);
                if bytes.len() - 8 < rest as usize {
                    return Err(cut_short());
                }
                let mut webp = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(damaged(format))?;
                file.frame_count = webp.is_animated().then(|| webp.num_frames());
                file.is_photo = webp.is_lossy() && !webp.is_animated();
                if webp.is_animated() {
                    // libwebp crops opaque frames, and then says that the file has no alpha. What lies around
                    // them is transparent all the same, but `image` would make it black.
                    file.bytes.to_mut()[WEBP_FLAGS] |= WEBP_HAS_ALPHA;
                }
            }
            _ => {}
        }
        Ok(file)
    }

    /// A decoder that has read only the headers, and found a size within the limit.
    fn decoder(&self) -> Result<impl ImageDecoder> {
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), self.format);
        let mut limits = image::Limits::default();
        // An animation is put together in a buffer besides the one that it is read into.
        limits.max_alloc = Some(2 * 4 * MAX_PIXELS);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(failure_of(self.name))?;
        Error::check_size(self.name, decoder.dimensions().into(), MAX_SIDE)?;
        Ok(decoder)
    }

    fn picture(&self) -> Result<RgbaImage> {
        self.decode_picture(self.decoder()?).map_err(failure_of(self.name))
    }

    fn decode_picture(&self, mut decoder: impl ImageDecoder) -> ImageResult<RgbaImage> {
        let orientation = decoder.orientation()?;
        let profile = if self.is_photo { decoder.icc_profile()? } else { None };
        let profile = profile.and_then(|bytes| moxcms::ColorProfile::new_from_slice(&bytes).ok());
        let mut image = DynamicImage::from(match self.format {
            ImageFormat::Jpeg => photo::decode_jpeg(&self.bytes, profile.as_ref())?,
            _ => photo::to_srgb(DynamicImage::from_decoder(decoder)?, profile.as_ref()),
        });
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    }

    fn frames(&self) -> Result<Vec<(RgbaImage, Duration)>> {
        let Some(count) = self.frame_count else { return Ok(vec![(self.picture()?, DEFAULT_DELAY)]) };
        let (name, mut decoder) = (self.name, self.decoder()?);
        let UVec2 { x: width, y: height } = decoder.dimensions().into();
        ensure!(
            u64::from(width * height) * u64::from(count) <= MAX_PIXELS,
            "{name} has {count} frames of {width}x{height} pixels, and an animation holds at most 1 GiB; \
             make it smaller or shorter"
        );
        let orientation = decoder.orientation().map_err(failure_of(name))?;
        let frames = self.decode_frames().map_err(failure_of(name))?.map(|frame| {
            let frame = frame.map_err(failure_of(name))?;
            let delay = Duration::from(frame.delay());
            let mut image = DynamicImage::from(frame.into_buffer());
            image.apply_orientation(orientation);
            Ok((image.into_rgba8(), if delay <= NO_DELAY { DEFAULT_DELAY } else { delay }))
        });
        let frames = frames.take(count as usize).collect::<Result<Vec<_>>>()?;
        ensure!(!frames.is_empty(), "{name} has no frames");
        Ok(frames)
    }

    fn decode_frames(&self) -> ImageResult<Frames<'_>> {
        let bytes = Cursor::new(&*self.bytes);
        Ok(match self.format {
            ImageFormat::Gif => GifDecoder::new(bytes)?.into_frames(),
            ImageFormat::WebP => WebPDecoder::new(bytes)?.into_frames(),
            _ => PngDecoder::new(bytes)?.apng()?.into_frames(),
        })
    }
}

fn failure_of(name: &str) -> impl Fn(ImageError) -> Error {
    move |cause| {
        let ended = matches!(&cause, ImageError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof);
        Error::Image { name: name.to_owned(), cause: if ended { cut_short() } else { cause } }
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

fn cut_short() -> ImageError {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the file is cut short").into()
}

fn damaged<E: std::error::Error + Send + Sync + 'static>(format: ImageFormat) -> impl Fn(E) -> ImageError {
    move |cause| ImageError::Decoding(DecodingError::new(format.into(), cause))
}
