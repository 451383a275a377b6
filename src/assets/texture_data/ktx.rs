//! Khronos Texture files, version 2.

use std::io::Read;

use ash::vk;
use ktx2::{Header, ParseError, Reader, SupercompressionScheme as Scheme};

use super::TextureData;
use crate::error::TextureProblem::{self, CutShort, Damaged, Unsupported};
use crate::shader::TextureKind;

/// Version 1 starts so too.
pub(super) const MAGIC: &[u8] = b"\xABKTX ";

pub(super) fn parse(bytes: &[u8]) -> Result<TextureData, TextureProblem> {
    if bytes[MAGIC.len()..].starts_with(b"11") {
        return Err(Unsupported("version 1 of KTX".into()));
    }
    let file = Reader::new(bytes).map_err(|error| match error {
        ParseError::UnexpectedEnd => CutShort,
        other => Damaged(other.to_string()),
    })?;
    let Header { format, pixel_width, pixel_height, pixel_depth, layer_count, face_count, .. } =
        file.header();
    let format =
        format.ok_or_else(|| Unsupported("Basis Universal supercompression (ETC1S or UASTC)".into()))?;
    let format = vk::Format::from_raw(format.value().cast_signed());
    let mut texture = TextureData::new(format, (pixel_width, pixel_height.max(1)), Vec::new());
    texture.premultiplied = file.is_alpha_premultiplied() == Some(true);
    (texture.kind, texture.layers) = match (face_count, layer_count, pixel_depth) {
        (1, 0, 0) => (TextureKind::Flat, 1),
        (6, 0, 0) => (TextureKind::Cube, 1),
        (1, layers, 0) => (TextureKind::Array, layers),
        (1, 0, slices) => (TextureKind::Volume, slices),
        (1 | 6, ..) => return Err(Unsupported("an array of cube maps or volumes".into())),
        _ => return Err(Damaged(format!("it has {face_count} faces"))),
    };
    file.key_value_data().try_for_each(check_setting)?;

    let blocks = texture.check_shape(file.levels().len())?;
    for (level, stored) in file.levels().enumerate() {
        let needed = blocks.bytes_for(texture.size_of(level));
        let bytes = inflate(file.header().supercompression_scheme, stored.data, needed)?;
        if bytes.len() != needed {
            return Err(Damaged(format!(
                "level {level} does not have the {needed} bytes that its size takes"
            )));
        }
        texture.levels.push(bytes);
    }
    Ok(texture)
}

/// Refuses the settings that would change the picture.
fn check_setting((key, value): (&str, &[u8])) -> Result<(), TextureProblem> {
    let value = String::from_utf8_lossy(value);
    match (key, value.trim_end_matches('\0')) {
        ("KTXorientation", order) if order.contains(['l', 'u']) => {
            Err(Unsupported(format!("the orientation `{order}`, with its first pixel not at the top left")))
        }
        ("KTXswizzle", order) if !["rgba", "rgb1", "rg01", "r001"].contains(&order) => {
            Err(Unsupported(format!("the swizzle `{order}`")))
        }
        _ => Ok(()),
    }
}

/// Undoes a level's supercompression, but stops soon after `needed` bytes.
fn inflate(scheme: Option<Scheme>, stored: &[u8], needed: usize) -> Result<Vec<u8>, TextureProblem> {
    let damaged = |cause: &dyn std::fmt::Display| Damaged(format!("a level does not decompress ({cause})"));
    match scheme {
        None => Ok(stored.to_vec()),
        Some(Scheme::Zstandard) => {
            let stream = ruzstd::decoding::StreamingDecoder::new(stored).map_err(|cause| damaged(&cause))?;
            let mut bytes = Vec::new();
            stream.take(needed as u64 + 1).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
            Ok(bytes)
        }
        Some(Scheme::ZLIB) => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stored, needed)
            .map_err(|cause| damaged(&cause)),
        Some(other) => Err(Unsupported(format!("{other:?} supercompression"))),
    }
}
