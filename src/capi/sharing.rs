//! Images that cross to or from the host.

use super::outputs::AshfxEncoding;
use super::prelude::*;
use crate::{ImageAccess, SharedImage};

/// An image that the host and ashfx both use. Between recordings it is in `VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL`,
/// with its writes visible to the vertex, fragment and compute stages. ashfx leaves it so, and so must the host.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSharedImage {
    pub struct_size: usize,
    /// For messages about an imported image.
    pub name: *const c_char,
    /// Single-sampled, in optimal tiling, with a float or normalised format.
    pub image: VkImage,
    /// A view of it for sampling.
    pub view: VkImageView,
    /// The view's.
    pub format: VkFormat,
    pub width: u32,
    pub height: u32,
    /// Its colours are multiplied by their alpha.
    pub premultiplied: VkBool32,
    /// What the values of an imported image mean.
    pub encoding: MaybeUninit<AshfxEncoding>,
    /// The type of an imported texture's view.
    pub kind: MaybeUninit<AshfxTextureKind>,
}

impl AshfxSharedImage {
    fn get(&self) -> Result<SharedImage> {
        Ok(SharedImage {
            image: real(self.image, "image")?,
            view: real(self.view, "view")?,
            format: defined(self.format)?,
            size: (self.width, self.height).into(),
            premultiplied: self.premultiplied != 0,
        })
    }
}

unsafe fn import(
    renderer: Option<&mut AshfxRenderer>,
    image: *const AshfxSharedImage,
    sprite: *mut AshfxSprite,
    as_surface: bool,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (sprite, desc, renderer) =
            (out(sprite, "the handle's place")?, read(image)?, context.renderer_mut());
        let (name, encoding) =
            (optional_text(desc.name, "name")?.unwrap_or("imported image"), member(desc.encoding)?);
        let imported = match (member(desc.kind)?, as_surface) {
            (kind, false) => renderer.import_texture_as(name, desc.get()?, kind.into())?,
            (AshfxTextureKind::Flat, true) => renderer.import_surface(name, desc.get()?)?.sprite(),
            (_, true) => return Err(invalid("only a flat image can be imported as a surface").into()),
        };
        *sprite = key.seal(imported);
        Ok(renderer.set_encoding(imported, encoding.into())?)
    })
}

/// Makes a sprite of a host's image, which has sampled usage. The image must live until the sprite is freed and the
/// recording after that has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_import_texture(
    renderer: Option<&mut AshfxRenderer>,
    image: *const AshfxSharedImage,
    texture: *mut AshfxSprite,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { import(renderer, image, texture, false) }
}

/// Like `ashfx_import_texture`, for an image that is a colour attachment too, and a view of one level and layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_import_surface(
    renderer: Option<&mut AshfxRenderer>,
    image: *const AshfxSharedImage,
    surface: *mut AshfxSurface,
) -> AshfxStatus {
    // SAFETY: the contract.
    unsafe { import(renderer, image, surface, true) }
}

/// Has later draws on a surface test and write a host's depth image, which `ashfx_clear` spares. It has the surface's
/// size and samples, and between recordings is in `VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL`. It must live until
/// no surface has it, and the recording after that has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_import_depth(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    image: *const AshfxSharedImage,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.renderer_mut().import_depth(key.surface(surface), read(image)?.get()?)?)
    })
}

/// Gives the image behind a surface or a sprite's page, for the host to sample or copy from after the next recording.
/// It lasts until the handle is freed or resized, and the recording after that has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_shared_image(
    renderer: Option<&AshfxRenderer>,
    sprite: AshfxSprite,
    image: *mut AshfxSharedImage,
) -> AshfxStatus {
    reading(renderer, |renderer, key| {
        let shared = renderer.shared_image(key.open(sprite))?;
        let shared = AshfxSharedImage {
            struct_size: 0,
            name: std::ptr::null(),
            image: shared.image,
            view: shared.view,
            format: shared.format,
            width: shared.size.x,
            height: shared.size.y,
            premultiplied: shared.premultiplied.into(),
            encoding: MaybeUninit::zeroed(),
            kind: MaybeUninit::zeroed(),
        };
        // SAFETY: the contract.
        unsafe { write(image, shared) }
    })
}

/// How the next recording will use one image.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxImageAccess {
    pub image: VkImage,
    /// It is sampled or copied from.
    pub read: VkBool32,
    /// It is drawn on or uploaded to.
    pub written: VkBool32,
}

/// Lists the images that the next recording will read and write, but for the output, for a render graph. It fills in
/// at most `capacity`, and `count` says how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_accesses(
    renderer: Option<&mut AshfxRenderer>,
    accesses: *mut AshfxImageAccess,
    capacity: usize,
    count: *mut usize,
) -> AshfxStatus {
    let convert = |it: &ImageAccess| AshfxImageAccess {
        image: it.image,
        read: it.read.into(),
        written: it.written.into(),
    };
    // SAFETY: the contract.
    let copy =
        |all: &[ImageAccess]| unsafe { write_list(all.iter().map(convert), accesses, capacity, count) };
    with(renderer, |context, _| {
        Ok(match context.has_frame() {
            true => context.in_frame(|frame| copy(frame.accesses()))?,
            false => copy(context.renderer_mut().accesses()),
        }?)
    })
}
