//! A JPEG's pixels. `image` would fill the rest of a file that is cut short with grey, and would turn inks
//! into RGB before their profile could be applied, so its decoder is called directly.

use image::{DynamicImage, GrayImage, ImageError, ImageFormat, ImageResult, RgbImage, RgbaImage};
use moxcms::ColorProfile;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::container::{cut_short, damaged};
use super::profile;

pub(super) fn read_headers(bytes: &[u8]) -> ImageResult<JpegDecoder<ZCursor<&[u8]>>> {
    // Strict mode would also refuse the harmless slips that cameras make. Incremental mode minds only the end.
    let options = DecoderOptions::default().set_strict_mode(false);
    let any_size = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), any_size);
    decoder.set_incremental_mode(true);
    decoder.decode_headers().map_err(failed)?;
    Ok(decoder)
}

pub(super) fn decode(bytes: &[u8], profile: Option<&ColorProfile>) -> ImageResult<RgbaImage> {
    let mut decoder = read_headers(bytes)?;
    let stored = decoder.input_colorspace();
    let has_inks = matches!(stored, Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let inks = profile.filter(|_| has_inks).and_then(profile::Inks::new);
    let wanted = match stored {
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        _ if inks.is_some() => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(wanted));
    let mut samples = decoder.decode().map_err(failed)?;

    let (width, height) = decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    if let Some(inks) = inks {
        // Adobe's programs, which set the custom, store 255 for no ink.
        samples.iter_mut().for_each(|sample| *sample = !*sample);
        samples = inks.to_srgb(&samples).map_err(damaged(ImageFormat::Jpeg))?;
    }
    let image = match wanted {
        ColorSpace::Luma => GrayImage::from_raw(width, height, samples).map(DynamicImage::from),
        _ => RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    Ok(profile::to_srgb(image.ok_or_else(cut_short)?, profile))
}

fn failed(cause: DecodeErrors) -> ImageError {
    if cause.is_recoverable_eof() { cut_short() } else { damaged(ImageFormat::Jpeg)(cause) }
}
