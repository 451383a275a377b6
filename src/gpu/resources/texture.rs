//! Images and their views.

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3};

use super::mipmaps::LevelDraws;
use crate::gpu::device::{Access, Called, Device, Memory, Owned, depth_aspects};
use crate::shader::TextureKind;
use crate::types::TextureId;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureDesc<'a> {
    pub name: &'a str,
    pub kind: TextureKind,
    /// z is 1 but for volumes.
    pub size: UVec3,
    pub format: vk::Format,
    pub mipmaps: bool,
    pub samples: u32,
    /// It can be drawn to.
    pub target: bool,
    /// Compute shaders should be able to write it, if the device allows that.
    pub storage: bool,
}

impl<'a> TextureDesc<'a> {
    pub fn flat(name: &'a str, size: UVec2, format: vk::Format) -> Self {
        let kind = TextureKind::Flat;
        Self {
            name,
            kind,
            size: size.extend(1),
            format,
            mipmaps: false,
            samples: 1,
            target: false,
            storage: false,
        }
    }

    /// Whether its mipmaps must be drawn, because a blit would not average them. A volume's cannot be.
    pub(in crate::gpu) fn draws_levels(&self) -> bool {
        let halves_exactly = self.size.x.is_power_of_two() && self.size.y.is_power_of_two();
        let may_lack_filtering =
            matches!(self.format, vk::Format::R32_SFLOAT | vk::Format::R32G32B32A32_SFLOAT);
        let has_levels = self.mipmaps && self.size.max_element() > 1;
        has_levels && self.kind != TextureKind::Volume && (!halves_exactly || may_lack_filtering)
    }
}

/// The attachments of a pass that a host has open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenPass {
    pub depth_format: vk::Format,
    pub samples: vk::SampleCountFlags,
}

pub(crate) struct Texture {
    pub name: Box<str>,
    /// Null for an output that has no image just now.
    pub image: vk::Image,
    /// What shaders sample.
    pub view: vk::ImageView,
    /// What passes draw to, for each face.
    pub(in crate::gpu) faces: [vk::ImageView; 6],
    pub format: vk::Format,
    pub size: UVec3,
    pub(in crate::gpu) range: vk::ImageSubresourceRange,
    pub(in crate::gpu) samples: vk::SampleCountFlags,
    pub(in crate::gpu) features: Can,
    pub storage: bool,
    pub(in crate::gpu) rest: Access,
    /// The use that it comes from, if the next recording will not find it at rest.
    pub(in crate::gpu) arrives: Option<Access>,
    /// Shaders write linear light to it.
    pub linear: bool,
    /// Blending on it is refused, since that would be in linear light and look different.
    pub refuses_blending: bool,
    pub open_pass: Option<OpenPass>,
    /// The image that draws really go to, which is resolved into this one.
    pub(in crate::gpu) multisampled: Option<TextureId>,
    pub(in crate::gpu) depth: Option<TextureId>,
    /// Set if its mipmaps are drawn. Its views must go before the image does.
    pub(in crate::gpu) level_draws: Option<LevelDraws>,
    backing: Option<Backing>,
}

/// In the order of destruction.
struct Backing {
    _views: Vec<Owned<vk::ImageView>>,
    _image: Owned<vk::Image>,
    memory: Memory,
}

impl Texture {
    /// Stands for an image that someone else owns, once [`Texture::attach`] says which.
    pub fn foreign(device: &Device, name: &str, format: vk::Format, size: UVec2) -> Self {
        Self {
            name: name.into(),
            image: vk::Image::null(),
            view: vk::ImageView::null(),
            faces: Default::default(),
            format,
            size: size.extend(1),
            range: vk::ImageSubresourceRange::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .level_count(1)
                .layer_count(1),
            samples: vk::SampleCountFlags::TYPE_1,
            features: device.format_features(format),
            storage: false,
            rest: Access::SAMPLED,
            arrives: None,
            linear: false,
            refuses_blending: false,
            open_pass: None,
            multisampled: None,
            depth: None,
            level_draws: None,
            backing: None,
        }
    }

    /// Gives a foreign texture its image. With `uses`, it comes from the first and rests in the second.
    pub fn attach(&mut self, image: vk::Image, view: vk::ImageView, uses: Option<(Access, Access)>) {
        (self.image, self.view, self.faces[0]) = (image, view, view);
        (self.arrives, self.rest) =
            uses.map_or((None, Access::SAMPLED), |(arrives, rest)| (Some(arrives), rest));
    }

    pub fn detach(&mut self) {
        self.attach(vk::Image::null(), vk::ImageView::null(), None);
    }

    pub(in crate::gpu) fn new(device: &Device, desc: &TextureDesc<'_>) -> Result<Self> {
        let mut texture = Self::foreign(device, desc.name, desc.format, desc.size.truncate());
        let info = texture.describe(device, desc)?;
        // SAFETY: `describe` checked the combination against the device.
        let image =
            device.own("vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?.named(desc.name);
        let memory = Memory::for_image(device, desc.name, &image)?;
        texture.image = *image;

        let mut views = Vec::new();
        let mut view = |kind, range| -> Result<_> {
            let view = new_view(device, *image, desc.format, kind, range)?;
            let handle = *view;
            views.push(view);
            Ok(handle)
        };
        let kind = match desc.kind {
            TextureKind::Flat => vk::ImageViewType::TYPE_2D,
            TextureKind::Cube => vk::ImageViewType::CUBE,
            TextureKind::Volume => vk::ImageViewType::TYPE_3D,
        };
        let whole = texture.range;
        texture.view = view(kind, whole.aspect_mask(whole.aspect_mask & !vk::ImageAspectFlags::STENCIL))?;
        if desc.target
            && (whole.level_count, whole.layer_count, whole.aspect_mask)
                == (1, 1, vk::ImageAspectFlags::COLOR)
        {
            texture.faces[0] = texture.view;
        } else if desc.target {
            for (layer, face) in (0..whole.layer_count).zip(&mut texture.faces) {
                *face = view(
                    vk::ImageViewType::TYPE_2D,
                    whole.level_count(1).base_array_layer(layer).layer_count(1),
                )?;
            }
        }
        texture.backing = Some(Backing { _views: views, _image: image, memory });
        Ok(texture)
    }

    /// Settles the texture's shape and usage, and checks them against the device.
    fn describe(&mut self, device: &Device, desc: &TextureDesc<'_>) -> Result<vk::ImageCreateInfo<'static>> {
        let limits = device.limits();
        let (image_type, flags, layers, mut limit) = match desc.kind {
            TextureKind::Flat => {
                (vk::ImageType::TYPE_2D, Default::default(), 1, limits.max_image_dimension2_d)
            }
            TextureKind::Cube => (
                vk::ImageType::TYPE_2D,
                vk::ImageCreateFlags::CUBE_COMPATIBLE,
                6,
                limits.max_image_dimension_cube,
            ),
            TextureKind::Volume => {
                (vk::ImageType::TYPE_3D, Default::default(), 1, limits.max_image_dimension3_d)
            }
        };
        if desc.target || desc.draws_levels() {
            limit = limit.min(device.max_target_side());
        }
        Error::check_size(&format!("`{}`", desc.name), desc.size.truncate(), limit)?;
        Error::check_size(
            &format!("the height and depth of `{}`", desc.name),
            UVec2::new(desc.size.y, desc.size.z),
            limit,
        )?;

        let depth = depth_aspects(desc.format);
        let (aspect, attachment, attached) = if depth.is_empty() {
            (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT, Access::COLOUR)
        } else {
            (depth, Usage::DEPTH_STENCIL_ATTACHMENT, Access::DEPTH)
        };
        let levels = if desc.mipmaps { desc.size.max_element().ilog2() + 1 } else { 1 };
        self.size = desc.size;
        self.range = self.range.aspect_mask(aspect).level_count(levels).layer_count(layers);
        self.samples = vk::SampleCountFlags::from_raw(desc.samples);
        // Of our formats, that feature covers all but the packed one.
        self.storage = desc.storage
            && desc.format != vk::Format::R4G4B4A4_UNORM_PACK16
            && device.features().storage_without_format
            && self.features.contains(Can::STORAGE_IMAGE);

        let mut usage = Usage::TRANSFER_DST;
        usage |= if desc.target || desc.draws_levels() { attachment } else { Usage::empty() };
        usage |= if self.storage { Usage::STORAGE } else { Usage::empty() };
        if desc.samples == 1 && self.features.contains(Can::SAMPLED_IMAGE) {
            usage |= Usage::SAMPLED | Usage::TRANSFER_SRC;
        } else {
            self.rest = attached;
        }

        let unsupported =
            |what: &str| Error::Unsupported(format!("{what}{:?}, which `{}` needs", desc.format, desc.name));
        let tiling = vk::ImageTiling::OPTIMAL;
        // SAFETY: the physical device is of this instance.
        let offered = match unsafe {
            device.0.instance.get_physical_device_image_format_properties(
                device.0.physical,
                desc.format,
                image_type,
                tiling,
                usage,
                flags,
            )
        } {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => return Err(unsupported("")),
            result => result.called("vkGetPhysicalDeviceImageFormatProperties")?,
        };
        if !desc.samples.is_power_of_two() || !offered.sample_counts.contains(self.samples) {
            return Err(unsupported(&format!("{} samples a pixel (try 4) in ", desc.samples)));
        }
        if levels > 1
            && (levels > offered.max_mip_levels || !self.features.contains(Can::BLIT_SRC | Can::BLIT_DST))
        {
            return Err(unsupported("mipmaps in "));
        }
        Ok(vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(desc.format)
            .extent(vk::Extent3D { width: desc.size.x, height: desc.size.y, depth: desc.size.z })
            .mip_levels(levels)
            .array_layers(layers)
            .samples(self.samples)
            .tiling(tiling)
            .usage(usage))
    }

    /// The images that go when it does.
    pub(in crate::gpu) fn companions(&self) -> impl Iterator<Item = TextureId> + use<> {
        [self.multisampled, self.depth].into_iter().flatten()
    }

    pub fn is_sampled(&self) -> bool {
        self.rest == Access::SAMPLED && self.view != vk::ImageView::null()
    }

    /// Whether every sampler of the texture table could read it.
    pub(in crate::gpu) fn is_listable(&self) -> bool {
        self.is_sampled() && self.is_filterable()
    }

    pub(in crate::gpu) fn is_filterable(&self) -> bool {
        self.features.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    pub(in crate::gpu) fn bytes(&self) -> u64 {
        self.backing.as_ref().map_or(0, |backing| backing.memory.size())
    }
}

pub(crate) fn new_view(
    device: &Device,
    image: vk::Image,
    format: vk::Format,
    kind: vk::ImageViewType,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(format)
        .subresource_range(range);
    // SAFETY: callers pass an image of this device that has its memory, with its own format and a range within it.
    device.own("vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })
}
