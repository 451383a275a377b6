//! From the colours of an ICC profile to sRGB. As in a browser, a profile that does not suit its picture is ignored.

use std::sync::Arc;

use image::{DynamicImage, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

fn transform(profile: &ColorProfile, from: Layout, to: Layout) -> Option<Arc<Transform8BitExecutor>> {
    profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, TransformOptions::default()).ok()
}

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

/// How cyan, magenta, yellow and black look in print.
pub(super) struct Inks(Arc<Transform8BitExecutor>);

impl Inks {
    pub fn new(profile: &ColorProfile) -> Option<Self> {
        // `Rgba` stands for any four channels.
        (profile.color_space == DataColorSpace::Cmyk)
            .then(|| transform(profile, Layout::Rgba, Layout::Rgb))?
            .map(Self)
    }

    /// Three bytes for each four.
    pub fn to_srgb(&self, amounts: &[u8]) -> Result<Vec<u8>, CmsError> {
        let mut colours = vec![0; amounts.len() / 4 * 3];
        self.0.transform(amounts, &mut colours)?;
        Ok(colours)
    }
}
