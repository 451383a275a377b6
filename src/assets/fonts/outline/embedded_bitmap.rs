//! Glyphs that a font holds as pixels, such as most emoji.

use std::io::Cursor;

use glam::{Vec2, Vec4};
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, Rgba32FImage};
use skrifa::bitmap::{BitmapData, BitmapGlyph, Origin};
use skrifa::instance::Size;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::OutlineFont;
use super::paint::straighten;
use super::path::GlyphArea;
use crate::Result;
use crate::assets::fonts::font::{GlyphImage, MAX_GLYPH_SIDE};
use crate::types::{Colour, Rect};

/// The bitmap that suits this size best. An outline is better than one without colour.
pub(super) fn find<'a>(tables: &FontRef<'a>, id: GlyphId, size: f32) -> Option<BitmapGlyph<'a>> {
    let glyph = tables.bitmap_strikes().glyph_for_size(Size::new(size), id)?;
    (!matches!(glyph.data, BitmapData::Mask(_)) || tables.outline_glyphs().get(id).is_none()).then_some(glyph)
}

pub(super) fn resample(source: &OutlineFont, glyph: &BitmapGlyph<'_>, size: f32) -> Result<GlyphImage> {
    let (stored, scale) = (Vec2::new(glyph.width as f32, glyph.height as f32), size / glyph.ppem_y);
    let drop = if glyph.placement_origin == Origin::TopLeft { stored.y } else { 0.0 };
    let corner = Vec2::new(glyph.inner_bearing_x, glyph.inner_bearing_y - drop);
    let area = GlyphArea::around(Rect::at((corner * scale).round(), (stored * scale).round()))?;
    if area.size.min_element() == 0 {
        return Ok(GlyphImage::default());
    }
    GlyphImage::check_size(stored)?;
    let picture = decode(glyph).ok_or_else(|| source.damaged("a glyph's bitmap cannot be read"))?;
    let picture = imageops::resize(&picture, area.size.x, area.size.y, FilterType::CatmullRom);
    let texels = picture.pixels().map(|pixel| straighten(pixel.0.into())).collect();
    Ok(area.image(texels, !matches!(glyph.data, BitmapData::Mask(_))))
}

/// With colours multiplied by alpha, so that what is transparent lends none to its neighbours.
fn decode(glyph: &BitmapGlyph<'_>) -> Option<Rgba32FImage> {
    let fractions = |bytes: [u8; 4]| Vec4::from(Colour::from(bytes));
    let texels: Vec<Vec4> = match &glyph.data {
        BitmapData::Png(bytes) => {
            let (mut reader, mut limits) =
                (ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png), Limits::default());
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_GLYPH_SIDE), Some(MAX_GLYPH_SIDE));
            reader.limits(limits);
            let mut picture = reader.decode().ok()?.into_rgba32f();
            picture
                .pixels_mut()
                .for_each(|pixel| pixel.0 = (Vec4::from(pixel.0).with_w(1.0) * pixel[3]).into());
            return Some(picture);
        }
        BitmapData::Bgra(bytes) => {
            bytes.as_chunks().0.iter().map(|&[b, g, r, a]| fractions([r, g, b, a])).collect()
        }
        BitmapData::Mask(mask) => mask
            .decode(glyph.width, glyph.height)
            .ok()?
            .into_iter()
            .map(|alpha| fractions([alpha; 4]))
            .collect(),
    };
    Rgba32FImage::from_raw(glyph.width, glyph.height, bytemuck::cast_slice(&texels).to_vec())
}
