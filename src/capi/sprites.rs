//! Making, changing and freeing sprites and textures.

use image::RgbaImage;

use super::prelude::*;
use crate::{Origin, SpriteOptions, TextureData, TextureOptions};

/// How a sprite is stored. NULL in its place gives all defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSpriteDesc {
    pub struct_size: usize,
    /// For messages and debuggers. Default: its file's.
    pub name: *const c_char,
    /// The point that a draw places, scales about and rotates about, in pixels from the top left.
    pub origin_x: f32,
    pub origin_y: f32,
    /// The origin is in fractions of the size instead, so 0.5 and 0.5 are the middle.
    pub origin_is_fraction: VkBool32,
    /// Stores and draws only the rectangle that is not transparent, as GameMaker does.
    pub crop: VkBool32,
    /// Gives it a texture to itself, so that its coordinates run 0 to 1. Large sprites always get one.
    pub own_page: VkBool32,
    /// Builds mipmaps, on a page of its own.
    pub mipmaps: VkBool32,
    /// Keeps the colour under zero alpha, where that is data. Otherwise it is changed, so that edges show no fringe.
    pub keep_hidden_colour: VkBool32,
}

unsafe fn sprite_options(desc: *const AshfxSpriteDesc) -> Result<SpriteOptions> {
    // SAFETY: the contract.
    let (desc, name) = unsafe { read_or_default(desc).and_then(|desc| Ok((desc, own_name(desc.name)?))) }?;
    let origin = [desc.origin_x, desc.origin_y];
    finite(&origin, "an origin")?;
    Ok(SpriteOptions {
        name,
        origin: if desc.origin_is_fraction != 0 { Origin::Fraction } else { Origin::Pixels }(origin.into()),
        crop: desc.crop != 0,
        own_page: desc.own_page != 0,
        mipmaps: desc.mipmaps != 0,
        bleed: desc.keep_hidden_colour == 0,
    })
}

/// Loads a PNG, JPEG, GIF, BMP, WebP, QOI or TGA file, or a DDS or KTX2 file, which keeps its compression, levels and
/// layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_load_sprite(
    renderer: Option<&mut AshfxRenderer>,
    path: *const c_char,
    desc: *const AshfxSpriteDesc,
    sprite: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (sprite, path, options) = (out(sprite, "sprite")?, text(path, "path")?, sprite_options(desc)?);
        *sprite = key.seal(context.renderer_mut().load_sprite_with(path, options)?);
        Ok(())
    })
}

/// Like `ashfx_load_sprite`, for the bytes of such a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_decode_sprite(
    renderer: Option<&mut AshfxRenderer>,
    file: *const c_void,
    size: usize,
    desc: *const AshfxSpriteDesc,
    sprite: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (sprite, options) = (out(sprite, "sprite")?, sprite_options(desc)?);
        *sprite = key.seal(context.renderer_mut().decode_sprite(bytes(file, size, "file")?, options)?);
        Ok(())
    })
}

/// Makes a sprite of `size` bytes of straight-alpha RGBA, top row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_sprite(
    renderer: Option<&mut AshfxRenderer>,
    width: u32,
    height: u32,
    rgba: *const c_void,
    size: usize,
    desc: *const AshfxSpriteDesc,
    sprite: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (sprite, rgba, options) =
            (out(sprite, "sprite")?, bytes(rgba, size, "rgba")?, sprite_options(desc)?);
        *sprite = key.seal(context.renderer_mut().create_sprite_from_rgba((width, height), rgba, options)?);
        Ok(())
    })
}

/// One mipmap level: its faces, layers or slices in turn, each as rows of blocks from the top, without padding.
#[repr(C)]
pub struct AshfxLevel {
    pub bytes: *const c_void,
    pub size: usize,
}

/// What a DDS or KTX2 file holds. The format, the size and one level are needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxTextureData {
    pub struct_size: usize,
    /// BC1 to BC7, ETC2, EAC, ASTC, or one of the plain formats in docs/textures.md.
    pub format: VkFormat,
    pub kind: MaybeUninit<AshfxTextureKind>,
    /// Of the largest level, in pixels.
    pub width: u32,
    pub height: u32,
    /// An array's layers, or the slices of a volume's largest level. Default: 1.
    pub layers: u32,
    /// Its colours are multiplied by their alpha.
    pub premultiplied: VkBool32,
    /// Largest first. They may stop early.
    pub levels: *const AshfxLevel,
    pub level_count: usize,
}

/// Makes a sprite of compressed blocks, of given mipmap levels, or of an array, cube or volume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_sprite_from_data(
    renderer: Option<&mut AshfxRenderer>,
    data: *const AshfxTextureData,
    desc: *const AshfxSpriteDesc,
    sprite: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (sprite, data, options) = (out(sprite, "sprite")?, read(data)?, sprite_options(desc)?);
        let copy = |level: &AshfxLevel| bytes(level.bytes, level.size, "a level's bytes").map(<[u8]>::to_vec);
        let levels =
            array(data.levels, data.level_count, "levels")?.iter().map(copy).collect::<Result<_>>()?;
        let data = TextureData {
            kind: member(data.kind)?.into(),
            layers: data.layers.max(1),
            premultiplied: data.premultiplied != 0,
            ..TextureData::new(defined(data.format)?, (data.width, data.height), levels)
        };
        *sprite = key.seal(context.renderer_mut().create_sprite_from_data(&data, options)?);
        Ok(())
    })
}

/// Replaces a rectangle of a sprite with straight-alpha RGBA, for later draws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_update_sprite(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    area: VkRect2D,
    rgba: *const c_void,
    size: usize,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (area, rgba) = (pixel_rect(&area), unsafe { bytes(rgba, size, "rgba") }?);
        let image = RgbaImage::from_raw(area.size.x, area.size.y, rgba.to_vec())
            .filter(|image| image.pixels().len() * 4 == size);
        let image = image
            .ok_or_else(|| invalid(format_args!("{size} bytes are not {} pixels of RGBA", area.size)))?;
        Ok(context.renderer_mut().update_sprite(key.open(sprite), area.position, &image)?)
    })
}

/// A texture of raw data. The size is needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxTextureDesc {
    pub struct_size: usize,
    /// For messages and debuggers.
    pub name: *const c_char,
    pub width: u32,
    pub height: u32,
    /// As for `AshfxSurfaceDesc`.
    pub format: VkFormat,
    /// A cube's bytes are its six faces in turn (+x, -x, +y, -y, +z, -z). A volume or an array has as many
    /// slices as there are bytes for.
    pub kind: MaybeUninit<AshfxTextureKind>,
    /// Builds mipmaps, now and after each write.
    pub mipmaps: VkBool32,
}

/// Makes a texture whose bytes pass untouched, on a page of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_texture(
    renderer: Option<&mut AshfxRenderer>,
    desc: *const AshfxTextureDesc,
    texels: *const c_void,
    size: usize,
    texture: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (texture, desc, texels) = (out(texture, "texture")?, read(desc)?, bytes(texels, size, "texels")?);
        let options = TextureOptions {
            name: own_name(desc.name)?,
            format: our_format(desc.format)?.unwrap_or_default(),
            kind: member(desc.kind)?.into(),
            mipmaps: desc.mipmaps != 0,
        };
        *texture =
            key.seal(context.renderer_mut().create_texture((desc.width, desc.height), texels, options)?);
        Ok(())
    })
}

/// Replaces a rectangle of a texture or surface with bytes as it stores them, for later draws. It can be called every
/// frame, as for video.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_write_texture(
    renderer: Option<&mut AshfxRenderer>,
    texture: AshfxSprite,
    area: VkRect2D,
    texels: *const c_void,
    size: usize,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let texels = unsafe { bytes(texels, size, "texels") }?;
        Ok(context.renderer_mut().write_texture(key.open(texture), pixel_rect(&area), texels)?)
    })
}

/// What `ashfx_get_sprite_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSpriteInfo {
    pub struct_size: usize,
    /// Before any cropping.
    pub width: u32,
    pub height: u32,
    /// In pixels from the top left.
    pub origin_x: f32,
    pub origin_y: f32,
    /// Where it is on its page: the eight values of GameMaker's `sprite_get_uvs`.
    pub uvs: [f32; 8],
    /// One over its page's size.
    pub texel_size: [f32; 2],
}

/// Describes a sprite or surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_sprite_info(
    renderer: Option<&AshfxRenderer>,
    sprite: AshfxSprite,
    info: *mut AshfxSpriteInfo,
) -> AshfxStatus {
    reading(renderer, |renderer, key| {
        let sprite = key.open(sprite);
        let ([width, height], [origin_x, origin_y]) =
            (renderer.size_of(sprite)?.into(), renderer.origin_of(sprite)?.into());
        let (uvs, texel_size) = renderer.uvs_of(sprite).map(|uvs| (uvs.to_array(), uvs.texel_size.into()))?;
        // SAFETY: the contract.
        unsafe {
            write(
                info,
                AshfxSpriteInfo { struct_size: 0, width, height, origin_x, origin_y, uvs, texel_size },
            )
        }
    })
}

/// Moves the origin of a sprite or surface to this pixel, for later draws.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_origin(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    x: f32,
    y: f32,
) -> AshfxStatus {
    with(renderer, |context, key| {
        finite(&[x, y], "an origin")?;
        Ok(context.renderer_mut().set_origin(key.open(sprite), Origin::Pixels((x, y).into()))?)
    })
}

/// Frees a sprite, texture or surface. Draws that were made with it still show it. An imported image stays the host's.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_sprite(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_sprite(key.open(sprite))?))
}
