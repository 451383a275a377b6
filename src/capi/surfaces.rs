//! Making, resizing and copying surfaces.

use super::prelude::*;
use crate::SurfaceOptions;

/// What a surface is like. The size is needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSurfaceDesc {
    pub struct_size: usize,
    /// For messages and debuggers.
    pub name: *const c_char,
    pub width: u32,
    pub height: u32,
    /// R8G8B8A8_UNORM, which is the default, R8_UNORM, R8G8_UNORM, R4G4B4A4_UNORM_PACK16, R16G16B16A16_SFLOAT,
    /// R16_SFLOAT, R32G32B32A32_SFLOAT or R32_SFLOAT.
    pub format: VkFormat,
    /// Samples a pixel, for smooth edges. Every device has 4. Default: 1.
    pub samples: u32,
    /// Its channels are numbers, not a colour and its coverage, so they are never multiplied or divided by alpha.
    pub data: VkBool32,
    /// It has mipmaps, which are rebuilt whenever it has been drawn on and stops being the target.
    pub mipmaps: VkBool32,
    /// It is a cube map, drawn on with `ashfx_push_cube_face`.
    pub cube: VkBool32,
    /// Post-processing onto it may run as compute.
    pub storage: VkBool32,
}

/// Makes a transparent surface. `ashfx_free_sprite` frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_surface(
    renderer: Option<&mut AshfxRenderer>,
    desc: *const AshfxSurfaceDesc,
    surface: *mut AshfxSurface,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (surface, desc) = (out(surface, "surface")?, read(desc)?);
        let options = SurfaceOptions {
            name: own_name(desc.name)?,
            format: our_format(desc.format)?.unwrap_or_default(),
            data: desc.data != 0,
            samples: desc.samples.max(1),
            mipmaps: desc.mipmaps != 0,
            cube: desc.cube != 0,
            storage: desc.storage != 0,
        };
        *surface = key.seal(context.renderer_mut().create_surface_with((desc.width, desc.height), options)?);
        Ok(())
    })
}

/// Changes a surface's size. What fits of its pixels stays at the top left.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_resize_surface(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    width: u32,
    height: u32,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().resize_surface(key.surface(surface), (width, height))?)
    })
}

/// Copies a rectangle of one surface's bytes to a position in another, even if the frame's draws are lost.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_copy_surface(
    renderer: Option<&mut AshfxRenderer>,
    from: AshfxSurface,
    area: VkRect2D,
    to: AshfxSurface,
    x: i32,
    y: i32,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().copy_surface(
            key.surface(from),
            pixel_rect(&area),
            key.surface(to),
            (x, y),
        )?)
    })
}

/// Gives a surface's depth buffer as a texture, with depth in red. It goes with the last surface that has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_depth_texture(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    texture: *mut AshfxSprite,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let texture = unsafe { out(texture, "texture") }?;
        *texture = key.seal(context.renderer_mut().depth_texture(key.surface(surface))?);
        Ok(())
    })
}

/// Has later draws on `surface` use the depth and stencil buffer of `owner`, which has the same size and samples.
/// `ashfx_clear` resets the depth only on the owner.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_share_depth(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    owner: AshfxSurface,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().share_depth(key.surface(surface), key.surface(owner))?)
    })
}

/// Gives a surface that has another's depth buffer, or a host's, a new one of its own.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_unshare_depth(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().unshare_depth(key.surface(surface))?))
}
