//! Reading image files.

mod container;
mod jpeg;
mod profile;

use std::borrow::Cow;
use std::io::{Cursor, ErrorKind};
use std::path::Path;
use std::time::Duration;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{
    AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult,
    RgbaImage,
};

use self::container::{Container, cut_short};
use crate::error::ensure;
use crate::{Error, Result};

/// The longest side that is decoded, whatever the device allows.
const MAX_SIDE: u32 = 16_384;
/// The frames of an animation may have as many pixels as the largest picture.
const MAX_PIXELS: u64 = (MAX_SIDE as u64).pow(2);
/// Browsers show a frame whose delay is this short for [`DEFAULT_DELAY`], and files are made to suit them.
const NO_DELAY: Duration = Duration::from_millis(10);
const DEFAULT_DELAY: Duration = Duration::from_millis(100);
/// Where an animated WebP file has its flags, and one of them.
const WEBP_FLAGS: usize = 20;
const WEBP_HAS_ALPHA: u8 = 0x10;

/// Reads a PNG, JPEG, GIF, WebP, BMP, QOI or TGA file, whatever its extension, and turns it the way that its
/// metadata says. Of an animation, it gives the first frame.
///
/// A JPEG or a still, lossy WebP is converted from its colour profile to sRGB. Any other file's colours stay
/// as stored, since palettes and look-up tables depend on that.
pub fn load_image(path: impl AsRef<Path>) -> Result<RgbaImage> {
    let path = path.as_ref();
    decode_image(&path.display().to_string(), &read(path)?)
}

/// Like [`load_image`], for a file's bytes. `name` is for messages.
pub fn decode_image(name: &str, bytes: &[u8]) -> Result<RgbaImage> {
    ImageFile::open(name, bytes)?.picture()
}

/// Reads each frame of an animated GIF, WebP or PNG file as a whole picture, with how long it shows. Any other
/// file that [`load_image`] reads is one frame. As in a browser, a delay of 10 ms or less is 100 ms.
pub fn load_frames(path: impl AsRef<Path>) -> Result<Vec<(RgbaImage, Duration)>> {
    let path = path.as_ref();
    decode_frames(&path.display().to_string(), &read(path)?)
}

/// Like [`load_frames`], for a file's bytes. `name` is for messages.
pub fn decode_frames(name: &str, bytes: &[u8]) -> Result<Vec<(RgbaImage, Duration)>> {
    ImageFile::open(name, bytes)?.frames()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })
}

struct ImageFile<'a> {
    name: &'a str,
    bytes: Cow<'a, [u8]>,
    container: Container,
}

impl<'a> ImageFile<'a> {
    fn open(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        let container = Container::of(bytes).map_err(failure_of(name))?;
        let mut bytes = Cow::from(bytes);
        if container.format == ImageFormat::WebP && container.frames.is_some() {
            // libwebp crops opaque frames, and then says that the file has no alpha. What lies around
            // them is transparent all the same, but `image` would make it black.
            bytes.to_mut()[WEBP_FLAGS] |= WEBP_HAS_ALPHA;
        }
        Ok(Self { name, bytes, container })
    }

    /// A decoder that has read only the headers, and found a size within the limit.
    fn decoder(&self) -> Result<impl ImageDecoder> {
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), self.container.format);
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
        let profile = if self.container.is_photo { decoder.icc_profile()? } else { None };
        let profile = profile.and_then(|bytes| moxcms::ColorProfile::new_from_slice(&bytes).ok());
        let mut image = DynamicImage::from(match self.container.format {
            ImageFormat::Jpeg => jpeg::decode(&self.bytes, profile.as_ref())?,
            _ => profile::to_srgb(DynamicImage::from_decoder(decoder)?, profile.as_ref()),
        });
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    }

    fn frames(&self) -> Result<Vec<(RgbaImage, Duration)>> {
        let Some(count) = self.container.frames else { return Ok(vec![(self.picture()?, DEFAULT_DELAY)]) };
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
        Ok(match self.container.format {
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
