//! The textures that cross over: wgpu's as our sprites, surfaces and targets, and our images as wgpu's.

use std::ops::Deref;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use wgpu::hal::api::Vulkan;
use wgpu::{TextureFormat as Format, TextureUsages as Usage, TextureUses, hal};

use super::device::Host;
use crate::{Error, HeldImage, Result, Sprite};

/// The Vulkan side of a texture, unless it has been destroyed or presented. Until the result is dropped, other threads
/// cannot do that to any texture, and this one must not call wgpu.
pub(super) fn lock(texture: &wgpu::Texture) -> Option<impl Deref<Target = hal::vulkan::Texture>> {
    // SAFETY: nothing is destroyed through it.
    unsafe { texture.as_hal::<Vulkan>() }
}

pub(super) fn label_of(texture: &wgpu::Texture) -> String {
    let label = texture.as_core().map(|texture| texture.descriptor().label.clone());
    label.filter(|label| !label.is_empty()).unwrap_or_else(|| "wgpu texture".into())
}

pub(super) fn gone(texture: &wgpu::Texture) -> Error {
    Error::Invalid(format!(
        "`{}` has been destroyed or presented, or wgpu failed to make it",
        label_of(texture)
    ))
}

pub(super) fn size_of(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

/// Checks that ashfx can use a texture in these ways.
pub(super) fn check(host: &Host, texture: &wgpu::Texture, usage: Usage) -> Result<()> {
    host.check_alive()?;
    let (name, format) = (|| label_of(texture), texture.format());
    ensure!(host.owns(texture), "`{}` is a texture of another wgpu device", name());
    lock(texture).ok_or_else(|| gone(texture))?;
    let lacking = usage - texture.usage();
    ensure!(lacking.is_empty(), "`{}` was made without {lacking:?}; add that to its usage", name());
    let is_flat = texture.dimension() == wgpu::TextureDimension::D2 && texture.depth_or_array_layers() == 1;
    ensure!(is_flat, "`{}` must be a 2D texture with one layer", name());
    ensure!(texture.sample_count() == 1, "`{}` is multisampled; use the texture that it resolves to", name());
    let reads_floats = matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
    ensure!(reads_floats, "`{}` is {format:?}, and must have a float or normalised colour format", name());
    Ok(())
}

/// A view of a wgpu texture, with the handles behind it.
pub(super) struct View {
    pub view: wgpu::TextureView,
    pub image: vk::Image,
    pub raw: vk::ImageView,
    pub format: vk::Format,
    pub wgpu_format: Format,
    /// wgpu does not own its memory, as it does not own a swapchain's.
    pub may_present: bool,
}

impl View {
    /// Of all levels to sample, or of the first to draw on. The texture has passed [`check`].
    pub fn new(host: &Host, texture: &wgpu::Texture, format: Format, usage: Usage) -> Result<Self> {
        let mip_level_count = usage.contains(Usage::RENDER_ATTACHMENT).then_some(1);
        let desc = wgpu::TextureViewDescriptor {
            format: Some(format),
            usage: Some(usage),
            mip_level_count,
            ..Default::default()
        };
        let view = host.catch(|| texture.create_view(&desc))?;
        // SAFETY: neither handle is destroyed, and each use of them is under `lock`.
        let handles = unsafe {
            let raw = view.as_hal::<Vulkan>().map(|view| view.raw_handle());
            let is_external =
                |it: &hal::vulkan::Texture| matches!(it.memory(), hal::vulkan::TextureMemory::External);
            raw.zip(lock(texture).map(|texture| (texture.raw_handle(), is_external(&texture))))
        };
        let (raw, (image, may_present)) = handles.ok_or_else(|| gone(texture))?;
        Ok(Self { view, image, raw, format: host.vulkan_format(format), wgpu_format: format, may_present })
    }

    pub fn texture(&self) -> &wgpu::Texture {
        self.view.texture()
    }
}

/// The formats in which a frame can be drawn on a texture, best first. Only without sRGB does blending look as it
/// does on our own surfaces.
pub(super) fn target_formats(texture: &wgpu::Texture) -> impl Iterator<Item = Format> + Clone {
    let (own, plain) = (texture.format(), texture.format().remove_srgb_suffix());
    let has_plain =
        texture.as_core().is_some_and(|texture| texture.descriptor().view_formats.contains(&plain));
    has_plain.then_some(plain).into_iter().chain([own])
}

/// One of wgpu's textures as a sprite or surface.
pub(super) struct Import {
    pub sprite: Sprite,
    pub view: View,
    pub bind_group: wgpu::BindGroup,
}

/// One of our images as a wgpu texture, which keeps it alive.
pub(super) struct Export {
    pub image: Arc<HeldImage>,
    pub texture: wgpu::Texture,
}

impl Export {
    /// # Safety
    /// The image is of this device, and once all that has been submitted has run, in the layout that `state` stands for.
    pub unsafe fn new(host: &Host, image: Arc<HeldImage>, state: TextureUses) -> Result<Self> {
        use Format::{R8Unorm, R16Float, R32Float, Rg8Unorm, Rgba8Unorm, Rgba16Float, Rgba32Float};
        let mut formats =
            [Rgba8Unorm, R8Unorm, Rg8Unorm, Rgba16Float, R16Float, Rgba32Float, R32Float].into_iter();
        let format = formats.find(|&format| host.vulkan_format(format) == image.format).ok_or_else(|| {
            Error::Invalid(format!(
                "{:?} cannot be exported to wgpu; draw it on an `Rgba8` surface",
                image.format
            ))
        })?;
        let size = wgpu::Extent3d { width: image.size.x, height: image.size.y, depth_or_array_layers: 1 };
        let (label, dimension, mip_level_count) =
            (Some("ashfx export"), wgpu::TextureDimension::D2, image.levels);
        let raw_desc = hal::TextureDescriptor {
            label: None,
            size,
            mip_level_count,
            sample_count: 1,
            dimension,
            format,
            usage: TextureUses::RESOURCE | TextureUses::COPY_SRC,
            memory_flags: hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
            texture_binding_view_dimension: None,
        };
        let desc = wgpu::TextureDescriptor {
            label,
            size,
            mip_level_count,
            sample_count: 1,
            dimension,
            format,
            usage: Usage::TEXTURE_BINDING | Usage::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let held = image.clone();
        let release: hal::DropCallback = Box::new(move || drop(held));
        // SAFETY: a held image is as these describe it, and lasts until wgpu releases it. Its pixels are ours to set.
        let texture = host.catch(|| unsafe {
            let memory = hal::vulkan::TextureMemory::External;
            let raw = host.raw().texture_from_raw(image.image(), &raw_desc, Some(release), memory);
            host.device.create_texture_from_hal::<Vulkan>(raw, &desc, state, true)
        })?;
        Ok(Self { image, texture })
    }
}
