//! The renderer's methods for a host that cannot promise how long things last.

use ash::vk;

use super::Renderer;
use crate::assets::Sprite;
use crate::gpu::HeldImage;
use crate::shader::TextureKind;
use crate::{Error, Result};

/// # On a host's device
impl Renderer {
    /// Keeps the image of [`Renderer::shared_image`] alive for as long as the result, whatever becomes of its handle
    /// and of the renderer.
    ///
    /// # Errors
    /// If it is a host's image, or not a flat texture.
    pub fn hold_image(&self, sprite: impl Into<Sprite>) -> Result<HeldImage> {
        let info = self.core.assets().sprite(sprite.into())?;
        let held = self.core.gpu().hold_image(info.texture).filter(|_| info.kind == TextureKind::Flat);
        held.ok_or_else(|| {
            Error::Invalid(format!("`{}` is not a flat texture of the renderer's own", info.name))
        })
    }

    /// Stops using an imported image at once, where freeing its handle would wait for the next recording. Draws and
    /// copies, pending ones included, then read it as black, and those onto it are left out.
    ///
    /// # Safety
    /// No unfinished recording uses the image. It may have been destroyed since the last that did.
    pub unsafe fn withdraw_image(&mut self, image: vk::Image) {
        // SAFETY: the caller's promise.
        unsafe { self.core.gpu_mut().withdraw_image(image) }
    }

    /// Loses the pending draws and nothing else, as a failed recording does. A buffer that they read can then go at once.
    pub fn lose_draws(&mut self) {
        self.post.roll_back_lost(&mut self.core);
        self.start_next_list(false);
    }
}
