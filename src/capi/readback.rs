//! Reading pixels back.

use super::prelude::*;
use crate::{PixelRect, Pixels};

/// Starts reading a rectangle of a sprite or surface, or with NULL all of it, as it is after the draws so far. It
/// travels with the next recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_begin_readback(
    renderer: Option<&mut AshfxRenderer>,
    source: AshfxSprite,
    area: Option<&VkRect2D>,
    readback: *mut AshfxReadback,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (readback, source) = (unsafe { out(readback, "readback") }?, key.open(source));
        let area = area.map_or(PixelRect::of_size(context.size_of(source)?), pixel_rect);
        *readback = key.seal(context.renderer_mut().begin_readback(source, area)?);
        Ok(())
    })
}

/// A picture that has been read back. Only ashfx makes one, and it may have more fields than these.
#[repr(C)]
pub struct AshfxPixels {
    /// As the GPU holds them, top row first and without padding. A surface's are premultiplied, unless it is data or
    /// an exact blend mode has drawn on it.
    pub bytes: *const u8,
    pub size: usize,
    pub width: u32,
    pub height: u32,
    pub format: VkFormat,
}

/// What an `AshfxPixels` is the start of.
///
/// cbindgen:ignore
#[repr(C)]
struct OwnedPixels {
    view: AshfxPixels,
    pixels: Pixels,
}

/// Gives NULL until the readback's recording has been reported finished, and then the pixels, which spends the handle.
/// It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_take_readback(
    renderer: Option<&mut AshfxRenderer>,
    readback: AshfxReadback,
    pixels: *mut *mut AshfxPixels,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let place = unsafe { out(pixels, "pixels") }?;
        if let Some(pixels) = context.renderer_mut().take_readback(key.open(readback))? {
            let ([width, height], bytes, format) =
                (pixels.size().into(), pixels.bytes(), vulkan_format(pixels.format()));
            let view = AshfxPixels { bytes: bytes.as_ptr(), size: bytes.len(), width, height, format };
            *place = Box::into_raw(Box::new(OwnedPixels { view, pixels })).cast();
        }
        Ok(())
    })
}

/// Gives up on a readback. A spent handle is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_cancel_readback(
    renderer: Option<&mut AshfxRenderer>,
    readback: AshfxReadback,
) -> AshfxStatus {
    with(renderer, |context, key| {
        context.renderer_mut().cancel_readback(key.open(readback));
        Ok(())
    })
}

/// Writes pixels from `ashfx_take_readback` to a PNG file, with straight alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_save_png(pixels: *const AshfxPixels, path: *const c_char) -> AshfxStatus {
    // SAFETY: the contract, by which the pixels are ours.
    guard(|| unsafe {
        let owned = pixels.cast::<OwnedPixels>().as_ref().ok_or_else(|| null("pixels"))?;
        Ok(owned.pixels.save_png(text(path, "path")?)?)
    })
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_destroy_pixels(pixels: *mut AshfxPixels) -> AshfxStatus {
    // SAFETY: the contract, by which the pixels are ours.
    destroy((!pixels.is_null()).then(|| unsafe { Box::from_raw(pixels.cast::<OwnedPixels>()) }))
}
