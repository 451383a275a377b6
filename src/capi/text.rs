//! Fonts and text.

use super::prelude::*;
use super::status::Failure;
use crate::{Align, Font, Label, Renderer, SpriteFontOptions, VAlign, load_image};

/// How a font file is used. NULL in its place gives all defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxFontDesc {
    pub struct_size: usize,
    /// For messages. Default: its file's.
    pub name: *const c_char,
    /// The pixels to the em of text that gives none. Default: 16.
    pub size: f32,
    /// For pixel fonts: every pixel is opaque or transparent, and glyphs snap to whole pixels.
    pub crisp: VkBool32,
    /// Which font of a collection.
    pub index: u32,
}

#[cfg_attr(not(feature = "text"), expect(dead_code, reason = "such a build reads no font file"))]
enum FontFile<'a> {
    Path(&'a str),
    Bytes(&'a [u8]),
}

#[cfg(feature = "text")]
unsafe fn add_font(
    renderer: &mut Renderer,
    file: FontFile<'_>,
    desc: *const AshfxFontDesc,
) -> Result<Font, Failure> {
    // SAFETY: the contract.
    let (desc, name) = unsafe { read_or_default(desc).and_then(|desc| Ok((desc, own_name(desc.name)?))) }?;
    let size = given(desc.size).unwrap_or(crate::FontOptions::default().size);
    let options = crate::FontOptions { name, size, crisp: desc.crisp != 0, index: desc.index };
    Ok(match file {
        FontFile::Path(path) => renderer.load_font_with(path, options),
        FontFile::Bytes(bytes) => renderer.create_font(bytes, options),
    }?)
}

#[cfg(not(feature = "text"))]
unsafe fn add_font(_: &mut Renderer, _: FontFile<'_>, _: *const AshfxFontDesc) -> Result<Font, Failure> {
    Err(Failure::not_built("text", "use the built-in font or a sprite font"))
}

/// Loads a TrueType or OpenType file. What a font lacks comes from the other files that are loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_load_font(
    renderer: Option<&mut AshfxRenderer>,
    path: *const c_char,
    desc: *const AshfxFontDesc,
    font: *mut AshfxFont,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (font, file) = (out(font, "font")?, FontFile::Path(text(path, "path")?));
        *font = key.seal(add_font(context.renderer_mut(), file, desc)?);
        Ok(())
    })
}

/// Like `ashfx_load_font`, for the bytes of such a file, which are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_decode_font(
    renderer: Option<&mut AshfxRenderer>,
    file: *const c_void,
    size: usize,
    desc: *const AshfxFontDesc,
    font: *mut AshfxFont,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (font, file) = (out(font, "font")?, FontFile::Bytes(bytes(file, size, "file")?));
        *font = key.seal(add_font(context.renderer_mut(), file, desc)?);
        Ok(())
    })
}

/// How a sheet of equal frames becomes a font. NULL in its place gives all defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSpriteFontDesc {
    pub struct_size: usize,
    /// The character of each frame, in order. Default: printable ASCII, from the space to the tilde.
    pub characters: *const c_char,
    /// How many rows the frames stand in. Default: 1.
    pub rows: u32,
    /// Makes each character as wide as its visible pixels, rather than as its frame.
    pub proportional: VkBool32,
    /// The pixels between characters.
    pub separation: i32,
    /// The width of a space. Default: that of a frame.
    pub space: u32,
}

/// Loads an image file that has a frame for each character, as GameMaker's `font_add_sprite_ext` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_load_sprite_font(
    renderer: Option<&mut AshfxRenderer>,
    path: *const c_char,
    desc: *const AshfxSpriteFontDesc,
    font: *mut AshfxFont,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (font, desc) = (out(font, "font")?, read_or_default(desc)?);
        let characters = optional_text(desc.characters, "characters")?;
        let options = SpriteFontOptions {
            characters: characters.map_or_else(|| SpriteFontOptions::default().characters, str::to_owned),
            rows: desc.rows.max(1),
            proportional: desc.proportional != 0,
            separation: desc.separation,
            space: given(desc.space),
        };
        *font =
            key.seal(context.renderer_mut().create_sprite_font(&load_image(text(path, "path")?)?, options)?);
        Ok(())
    })
}

/// Frees a font. Text that was drawn in it still shows.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_font(renderer: Option<&mut AshfxRenderer>, font: AshfxFont) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_font(key.open(font))?))
}

/// Which part of each line is at the text's position.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxAlign {
    Left = 0,
    Centre = 1,
    Right = 2,
}

/// Which part of the text's height is at its position.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxValign {
    Top = 0,
    Middle = 1,
    /// What the first line's letters stand on.
    Baseline = 2,
    Bottom = 3,
}

same_names!(AshfxAlign => Align: Left, Centre, Right);
same_names!(AshfxValign => VAlign: Top, Middle, Baseline, Bottom);

/// How text is set. NULL in its place gives all defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxTextStyle {
    pub struct_size: usize,
    /// Default: a built-in pixel font for printable ASCII, whose own size is 8.
    pub font: AshfxFont,
    /// Pixels to the em. Pixel fonts take the nearest multiple of their own size. Default: the font's.
    pub size: f32,
    /// Breaks lines at this width, before any scale. Default: only at newlines.
    pub wrap: f32,
    /// The pixels from one line to the next. Default: the font's.
    pub line_height: f32,
    /// Room on every side for an outline or a glow. A shader then sees the text as one picture, like a sprite.
    pub margin: f32,
    pub align: MaybeUninit<AshfxAlign>,
    pub valign: MaybeUninit<AshfxValign>,
}

unsafe fn label<'a>(
    renderer: &Renderer,
    key: Key,
    string: *const c_char,
    style: *const AshfxTextStyle,
) -> Result<Label<'a>> {
    // SAFETY: the contract.
    let (string, style) = unsafe { (text(string, "text")?, read_or_default(style)?) };
    finite(&[style.size, style.wrap, style.line_height, style.margin], "a text style's numbers")?;
    let label = given(style.font).map_or(renderer.default_font(), |font| key.open(font)).text(string);
    let label = given(style.size).map_or(label, |size| label.size(size));
    let label = given(style.wrap).map_or(label, |width| label.wrap(width));
    let label = given(style.line_height).map_or(label, |height| label.line_height(height));
    Ok(label.margin(style.margin).align(member(style.align)?.into()).valign(member(style.valign)?.into()))
}

/// Draws text, in which no character is markup.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_text(
    renderer: Option<&mut AshfxRenderer>,
    text: *const c_char,
    x: f32,
    y: f32,
    colour: AshfxColour,
    style: *const AshfxTextStyle,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { ashfx_draw_text_ext(renderer, text, x, y, 1.0, 1.0, 0.0, colour, style) }
}

/// Draws text that is scaled and then rotated about its position, like a sprite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_text_ext(
    renderer: Option<&mut AshfxRenderer>,
    text: *const c_char,
    x: f32,
    y: f32,
    scale_x: f32,
    scale_y: f32,
    degrees: f32,
    colour: AshfxColour,
    style: *const AshfxTextStyle,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let label = unsafe { label(context, key, text, style) };
        Ok(context.draw(|canvas| {
            finite(&[x, y, scale_x, scale_y, degrees], "a draw's numbers")?;
            canvas
                .draw(label?.at((x, y)).scaled_by((scale_x, scale_y)).rotated(degrees).tinted(colour.into()));
            Ok(())
        })?)
    })
}

/// Gives the size of the lines that text would take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_measure_text(
    renderer: Option<&AshfxRenderer>,
    text: *const c_char,
    style: *const AshfxTextStyle,
    width: *mut f32,
    height: *mut f32,
) -> AshfxStatus {
    // SAFETY: the contract. The two places are written in turn, since they may be one.
    reading(renderer, |renderer, key| unsafe {
        let size = renderer.measure(label(renderer, key, text, style)?)?;
        *out(width, "width")? = size.x;
        *out(height, "height")? = size.y;
        Ok(())
    })
}
