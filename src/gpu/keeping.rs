//! For a host that cannot promise how long things last: it has the device and our images kept alive, and withdraws its own.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::Gpu;
use super::device::{Device, HostDevice};
use super::resources::Backing;
use crate::Result;
use crate::shader::TextureKind;
use crate::types::TextureId;

/// Keeps a host's device alive. See [`Device::adopt_from`].
pub trait DeviceOwner: Send + Sync {
    /// Returns once every recording that has been submitted has finished.
    fn wait_until_idle(&self);
}

impl Device {
    /// Like [`Device::adopt`], but `owner` is dropped only after all that ashfx made on the device, and a renderer
    /// has it wait before freeing anything. So they can be dropped at any time, and in any order.
    ///
    /// # Safety
    /// As for [`Device::adopt`], but the handles need only outlive `owner`, whose wait is as it is described.
    pub unsafe fn adopt_from(host: HostDevice, owner: Arc<dyn DeviceOwner>) -> Result<Self> {
        // SAFETY: the caller's promise, and the device holds the owner from here on.
        let mut device = unsafe { Self::adopt(host) }?;
        Arc::get_mut(&mut device.0).expect("a new device has no clones").owner = Some(owner);
        Ok(device)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if let Some(owner) = &self.device().0.owner {
            owner.wait_until_idle();
        }
    }
}

/// An image of ours, which lasts as long as this does. See [`Renderer::hold_image`](crate::Renderer::hold_image).
pub struct HeldImage {
    backing: Arc<Backing>,
    /// Its format.
    pub format: vk::Format,
    /// The size of its first level.
    pub size: UVec2,
    /// How many mipmap levels it has, the first included.
    pub levels: u32,
}

crate::error::debug_showing!(HeldImage, image: |it| it.image(), format: |it| it.format, size: |it| it.size);

impl HeldImage {
    /// The image: 2D and single-sampled, with one layer, and with `SAMPLED` and `TRANSFER_SRC` usage.
    pub fn image(&self) -> vk::Image {
        *self.backing.1
    }

    /// Whether nothing else holds it, so that no recording will use it again.
    pub fn is_alone(&self) -> bool {
        Arc::strong_count(&self.backing) == 1
    }
}

impl Gpu {
    /// `None` unless it is an image of ours that can be sampled. The texture must be flat.
    pub fn hold_image(&self, id: TextureId) -> Option<HeldImage> {
        let texture = self.texture(id);
        let backing = texture.backing.clone().filter(|_| texture.is_sampled())?;
        let (format, size, levels) = (texture.format, texture.size.truncate(), texture.range.level_count);
        Some(HeldImage { backing, format, size, levels })
    }

    /// # Safety
    /// No unfinished recording uses the image.
    pub unsafe fn withdraw_image(&mut self, image: vk::Image) {
        let black = self.texture(self.resources.placeholders[TextureKind::Flat as usize]).view;
        self.resources.replace_imports(image, black);
    }
}
