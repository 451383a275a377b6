//! Decoding photographs: JPEG files, and from the colours of an ICC profile to sRGB.
//!
//! `image` would fill the rest of a JPEG that is cut short with grey, and would turn inks into RGB before their
//! profile could be applied, so its decoder is called directly.

use std::sync::Arc;

use image::{DynamicImage, GrayImage, ImageError, ImageFormat, ImageResult, RgbImage, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{cut_short, damaged};

pub(super) fn read_jpeg_headers(bytes: &[u8]) -> ImageResult<JpegDecoder<ZCursor<&[u8]>>> {
    // Strict mode would also refuse the harmless slips that cameras make. Incremental mode minds only the end.
    let options = DecoderOptions::default().set_strict_mode(false);
    let any_size = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), any_size);
    decoder.set_incremental_mode(true);
    decoder.decode_headers().map_err(failed)?;
    Ok(decoder)
}

pub(super) fn decode_jpeg(bytes: &[u8], profile: Option<&ColorProfile>) -> ImageResult<RgbaImage> {
    let mut decoder = read_jpeg_headers(bytes)?;
    let stored = decoder.input_colorspace();
    let has_inks = matches!(stored, Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let print_profile = profile.filter(|profile| has_inks && profile.color_space == DataColorSpace::Cmyk);
    // `Rgba` stands for any four channels.
    let inks = print_profile.and_then(|profile| transform(profile, Layout::Rgba, Layout::Rgb));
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
        let mut colours = vec![0; samples.len() / 4 * 3];
        inks.transform(&samples, &mut colours).map_err(damaged(ImageFormat::Jpeg))?;
        samples = colours;
    }
    let image = match wanted {
        ColorSpace::Luma => GrayImage::from_raw(width, height, samples).map(DynamicImage::from),
        _ => RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    Ok(to_srgb(image.ok_or_else(cut_short)?, profile))
}

fn failed(cause: DecodeErrors) -> ImageError {
    if cause.is_recoverable_eof() { cut_short() } else { damaged(ImageFormat::Jpeg)(cause) }
}

fn transform(profile: &ColorProfile, from: Layout, to: Layout) -> Option<Arc<Transform8BitExecutor>> {
    profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, TransformOptions::default()).ok()
}

/// As in a browser, a profile that does not suit its picture is ignored.
pub(super) fn to_srgb(image: DynamicImage, profile: Option<&ColorProfile>) -> RgbaImage {
    let converted = profile.and_then(|profile| {
        let layout = match (&image, profile.color_space) {
            (DynamicImage::ImageLuma8(_), DataColorSpace::Gray) => Layout::Gray,
            (DynamicImage::ImageRgb8(_), DataColorSpace::Rgb) => Layout::Rgb,
            (DynamicImage::ImageRgba8(_), DataColorSpace::Rgb) => Layout::Rgba,
            _ => return None,
        };
        let mut converted = RgbaImage::new(image.width(), image.height());
        transform(profile, layout, Layout::Rgba)?.transform(image.as_bytes(), &mut converted).ok()?;
        Some(converted)
    });
    converted.unwrap_or_else(|| image.into_rgba8())
}
