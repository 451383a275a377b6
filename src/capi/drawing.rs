//! Drawing sprites.

use super::prelude::*;
use crate::{Canvas, Draw, NineSlice};

/// A sprite, placed: scaled about its origin, then rotated, then moved. No field has a default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSpriteDraw {
    pub sprite: AshfxSprite,
    pub x: f32,
    pub y: f32,
    /// 1 is its own size, and a negative factor mirrors.
    pub scale_x: f32,
    pub scale_y: f32,
    /// Counter-clockwise on screen.
    pub degrees: f32,
    /// Multiplies it, so opaque white changes nothing.
    pub colour: AshfxColour,
}

impl AshfxSpriteDraw {
    #[inline(always)]
    fn get(self, key: Key) -> Draw {
        let placed = key.open(self.sprite).at((self.x, self.y)).scaled_by((self.scale_x, self.scale_y));
        placed.rotated(self.degrees).tinted(self.colour.into())
    }
}

/// Draws a sprite or surface with its origin at a point. Unless the camera says otherwise, that is in the target's
/// pixels from its top left. This call and the next two are too hot to check numbers: a NaN draws nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_sprite(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    x: f32,
    y: f32,
) -> AshfxStatus {
    draw(renderer, sprite, x, y, 1.0, 1.0, 0.0, AshfxColour { r: 255, g: 255, b: 255, a: 255 })
}

/// Draws a sprite or surface, as the fields of an `AshfxSpriteDraw` would.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_sprite_ext(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    x: f32,
    y: f32,
    scale_x: f32,
    scale_y: f32,
    degrees: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    draw(renderer, sprite, x, y, scale_x, scale_y, degrees, colour)
}

/// It calls nothing but at its very end, with its arguments still in their registers, so it needs no stack frame.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "they stay in registers")]
fn draw(
    mut renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    x: f32,
    y: f32,
    scale_x: f32,
    scale_y: f32,
    degrees: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    let draw = AshfxSpriteDraw { sprite, x, y, scale_x, scale_y, degrees, colour };
    if renderer.as_mut().is_some_and(|renderer| renderer.context.draw_if_ready(draw.get(renderer.key))) {
        return AshfxStatus::Ok;
    }
    draw_unready(renderer, sprite, x, y, scale_x, scale_y, degrees, colour)
}

#[inline(never)]
extern "C" fn draw_unready(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    x: f32,
    y: f32,
    scale_x: f32,
    scale_y: f32,
    degrees: f32,
    colour: AshfxColour,
) -> AshfxStatus {
    let draw = AshfxSpriteDraw { sprite, x, y, scale_x, scale_y, degrees, colour };
    setting(renderer, |canvas, key| canvas.draw(draw.get(key)))
}

/// Draws many sprites, which is the fastest way. They are `stride` bytes apart, so they can be members of your own
/// structures, and 0 is `sizeof(AshfxSpriteDraw)`. A bad one is left out, and the rest are drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_sprites(
    renderer: Option<&mut AshfxRenderer>,
    draws: *const AshfxSpriteDraw,
    count: usize,
    stride: usize,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        let stride = given(stride).unwrap_or(size_of::<AshfxSpriteDraw>());
        if stride < size_of::<AshfxSpriteDraw>() {
            return Err(invalid(format_args!(
                "a `stride` of {stride} bytes is less than an AshfxSpriteDraw"
            )));
        }
        check_array(draws, count, stride, "draws")?;
        // SAFETY: the contract, and that check.
        unsafe { draw_each(canvas, key, draws, count, stride) };
        Ok(())
    })
}

/// A function of its own, so that all of these stay in registers.
#[inline(never)]
unsafe fn draw_each(
    canvas: &mut Canvas<'_>,
    key: Key,
    mut next: *const AshfxSpriteDraw,
    count: usize,
    stride: usize,
) {
    for _ in 0..count {
        // SAFETY: the contract.
        canvas.draw(unsafe { next.read() }.get(key));
        next = next.wrapping_byte_add(stride);
    }
}

/// The rarer options of a sprite's draw.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSpriteDetail {
    pub struct_size: usize,
    /// Only this rectangle of the sprite's pixels, whose top left corner becomes the origin. Default: all of it.
    pub part: *const AshfxRect,
    /// Two floats: another origin, in pixels from the top left of what is drawn.
    pub origin: *const f32,
    /// Two floats: the size that it is stretched to, before any scale.
    pub size: *const f32,
    /// Four colours: for the top left, top right, bottom right and bottom left corner.
    pub corner_colours: *const AshfxColour,
    /// Room on every side for an outline or a blur, in the sprite's pixels. A shader reads transparent there.
    pub margin: f32,
    /// Cuts it into cells, so that a vertex shader can bend it.
    pub grid_columns: u16,
    pub grid_rows: u16,
}

/// Draws a sprite or surface with further options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_sprite_detailed(
    renderer: Option<&mut AshfxRenderer>,
    draw: Option<&AshfxSpriteDraw>,
    detail: *const AshfxSpriteDetail,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, key| unsafe {
        let (draw, detail) = (draw.ok_or_else(|| null("draw"))?, read_or_default(detail)?);
        finite(
            &[draw.x, draw.y, draw.scale_x, draw.scale_y, draw.degrees, detail.margin],
            "a draw's numbers",
        )?;
        let mut draw = draw.get(key).margin(detail.margin);
        if let Some(part) = detail.part.as_ref() {
            draw = draw.part(part.get()?);
        }
        if let Some(origin) = detail.origin.cast::<[f32; 2]>().as_ref() {
            draw = finite(origin, "an origin").map(|()| draw.origin(*origin))?;
        }
        if let Some(size) = detail.size.cast::<[f32; 2]>().as_ref() {
            draw = finite(size, "a size").map(|()| draw.sized(*size))?;
        }
        if let Some(colours) = detail.corner_colours.cast::<[AshfxColour; 4]>().as_ref() {
            draw = draw.corner_colours(colours.map(Into::into));
        }
        let grid = given((detail.grid_columns, detail.grid_rows));
        canvas.draw(grid.map_or(draw, |(columns, rows)| draw.grid(columns, rows)));
        Ok(())
    })
}

/// Stretches a sprite or surface over a rectangle, whatever its origin.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_sprite_stretched(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    over: AshfxRect,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        over.get().map(|over| canvas.draw(key.open(sprite).stretched(over).tinted(colour.into())))
    })
}

/// Repeats a sprite over a rectangle, from its top left corner.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_draw_sprite_tiled(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    over: AshfxRect,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        over.get().map(|over| canvas.draw(key.open(sprite).tiled(over).tinted(colour.into())))
    })
}

/// Stretches a sprite over a rectangle, but for four `borders` of so many of its pixels: left, top, right and bottom.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_nine_slice(
    renderer: Option<&mut AshfxRenderer>,
    sprite: AshfxSprite,
    borders: *const f32,
    over: AshfxRect,
    colour: AshfxColour,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        // SAFETY: the contract.
        let borders = unsafe { floats(borders, "borders") }?;
        canvas.draw(NineSlice::new(key.open(sprite), borders).over(over.get()?).tinted(colour.into()));
        Ok(())
    })
}

/// Stretches a sprite or surface over the viewport, whatever the camera, under the current shader and blend.
/// Shadertoy code sees the target's pixels as its own.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_cover(renderer: Option<&mut AshfxRenderer>, sprite: AshfxSprite) -> AshfxStatus {
    setting(renderer, |canvas, key| canvas.cover(key.open(sprite)))
}
