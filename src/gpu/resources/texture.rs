//! Images and their views.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3, Vec3Swizzles};

use super::LevelDraws;
use crate::error::ensure;
use crate::gpu::device::{Access, Attachments, Called, Device, Loan, Memory, Owned, convert, depth_aspects};
use crate::shader::TextureKind;
use crate::types::{Format, PixelRect, TextureId};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureDesc<'a> {
    pub name: &'a str,
    pub kind: TextureKind,
    /// z is a volume's slices or an array's layers, and otherwise 1.
    pub size: UVec3,
    pub texels: Texels,
    /// It has every level, and they are built from the first.
    pub mipmaps: bool,
    pub samples: u32,
    /// It can be drawn to.
    pub target: bool,
    /// Compute shaders should be able to write it, if the device allows that.
    pub storage: bool,
}

/// What a texture stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Texels {
    Colour(Format),
    /// Depth and stencil, in the format that the device prefers.
    Depth,
    /// Blocks of a format that the device samples, in this many levels, each of which is uploaded once.
    Given {
        format: vk::Format,
        levels: u32,
    },
}

impl<'a> TextureDesc<'a> {
    pub fn flat(name: &'a str, size: UVec2, format: Format) -> Self {
        let (kind, size, texels) = (TextureKind::Flat, size.extend(1), Texels::Colour(format));
        Self { name, kind, size, texels, mipmaps: false, samples: 1, target: false, storage: false }
    }

    /// The size of the largest level of one layer.
    fn extent(&self) -> UVec3 {
        if self.kind == TextureKind::Array { self.size.with_z(1) } else { self.size }
    }

    /// Whether its mipmaps must be drawn, because a blit would not average them. A volume's cannot be.
    pub(super) fn draws_levels(&self) -> bool {
        let halves_exactly = self.size.x.is_power_of_two() && self.size.y.is_power_of_two();
        let may_lack_filtering =
            matches!(self.texels, Texels::Colour(Format::R32Float | Format::Rgba32Float));
        let has_levels = self.mipmaps && self.extent().max_element() > 1;
        has_levels && self.kind != TextureKind::Volume && (!halves_exactly || may_lack_filtering)
    }
}

/// The depth buffer of draws that name no other.
#[derive(Clone, Copy, Debug)]
pub(super) struct OwnDepth {
    pub id: TextureId,
    /// It is released by itself, and not with its target.
    pub outlives: bool,
}

/// An image with its views. Once [`Resources`](super::Resources) has it, all others can only read it.
#[derive(Default)]
pub(crate) struct Texture {
    pub(in crate::gpu) name: Box<str>,
    /// Null for an output, except while a recording is made for it.
    pub(in crate::gpu) image: vk::Image,
    /// What shaders sample.
    pub(in crate::gpu) view: vk::ImageView,
    /// What passes draw to, for each face.
    pub(in crate::gpu) faces: [vk::ImageView; 6],
    pub(in crate::gpu) format: vk::Format,
    pub(in crate::gpu) size: UVec3,
    pub(in crate::gpu) range: vk::ImageSubresourceRange,
    pub(in crate::gpu) samples: vk::SampleCountFlags,
    /// Compute shaders can write it.
    pub(in crate::gpu) storage: bool,
    /// The access that it is left in between uses.
    pub(in crate::gpu) rest: Access,
    /// Shaders write linear light to it.
    pub linear: bool,
    /// For an output of linear light, on which blending should look as it does on a surface.
    pub imitates_gamma: bool,
    /// For an output that is drawn on inside a host's pass.
    pub host_pass: Option<Box<Attachments>>,
    /// Stands for its views. Unlike their handles and its id, it is never used again.
    pub(in crate::gpu) serial: u64,
    /// The image that draws really go to, which is resolved into this one.
    pub(in crate::gpu) multisampled: Option<TextureId>,
    pub(super) depth: Option<OwnDepth>,
    /// Set if its mipmaps are drawn. Its views must go before the image does.
    pub(in crate::gpu) level_draws: Option<LevelDraws>,
    /// The format that it was asked for in, if it is a colour image of ours.
    transfer_format: Option<Format>,
    features: Can,
    pub(in crate::gpu) backing: Option<Arc<Backing>>,
}

/// What a texture of ours owns, in the order of destruction. A host can hold it too.
pub(crate) type Backing = (Vec<Owned<vk::ImageView>>, Owned<vk::Image>, Memory);

impl Texture {
    /// Stands for an image that a window or a host supplies. An output gets one each time that a frame is recorded.
    pub fn without_image(device: &Device, name: &str, format: vk::Format, size: UVec2) -> Self {
        Self {
            name: name.into(),
            format,
            size: size.extend(1),
            range: convert::first_colour_image(),
            samples: vk::SampleCountFlags::TYPE_1,
            features: device.format_features(format),
            rest: Access::SAMPLED,
            serial: new_serial(),
            ..Self::default()
        }
    }

    /// # Safety
    /// The image is as the renderer's `import_` method for this kind of loan asks.
    pub unsafe fn importing(mut self, loan: Loan, image: vk::Image, view: vk::ImageView) -> Self {
        if loan == Loan::Depth {
            (self.range.aspect_mask, self.rest) = (depth_aspects(self.format), Access::DEPTH);
        }
        Self { image, view, faces: [view; 6], ..self }
    }

    /// Gives an output an image, or with null handles takes it away.
    pub(in crate::gpu) fn attach(&mut self, image: vk::Image, view: vk::ImageView, rest: Access) {
        (self.image, self.view, self.faces[0], self.rest) = (image, view, view, rest);
        self.serial = new_serial();
    }

    /// All of it but its image and views, and how to make that image.
    pub(super) fn described(
        device: &Device,
        desc: &TextureDesc<'_>,
    ) -> Result<(Self, vk::ImageCreateInfo<'static>)> {
        let (format, transfer_format) = match desc.texels {
            Texels::Colour(format) => (convert::vulkan_format(device.stored_format(format)), Some(format)),
            Texels::Depth => (device.0.capabilities.depth_format, None),
            Texels::Given { format, .. } => (format, None),
        };
        let mut texture = Self::without_image(device, desc.name, format, desc.size.truncate());
        texture.transfer_format = transfer_format;
        texture.describe(device, desc).map(|info| (texture, info))
    }

    pub(super) fn new(device: &Device, desc: &TextureDesc<'_>) -> Result<Self> {
        let (mut texture, info) = Self::described(device, desc)?;
        let format = texture.format;
        // SAFETY: `describe` checked the combination against the device.
        let image =
            device.own("vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?.named(desc.name);
        let memory = Memory::for_image(device, desc.name, &image)?;

        let mut views = Vec::new();
        let mut view =
            |kind, range| new_view(device, *image, format, kind, range).map(|view| **views.push_mut(view));
        let kind = match desc.kind {
            TextureKind::Flat => vk::ImageViewType::TYPE_2D,
            TextureKind::Cube => vk::ImageViewType::CUBE,
            TextureKind::Volume => vk::ImageViewType::TYPE_3D,
            TextureKind::Array => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let whole = texture.range;
        texture.view = view(kind, whole.aspect_mask(whole.aspect_mask & !vk::ImageAspectFlags::STENCIL))?;
        if desc.target
            && texture.transfer_format.is_some()
            && (whole.level_count, whole.layer_count) == (1, 1)
        {
            texture.faces[0] = texture.view;
        } else if desc.target {
            for (layer, face) in (0..whole.layer_count).zip(&mut texture.faces) {
                let range = whole.level_count(1).base_array_layer(layer).layer_count(1);
                *face = view(vk::ImageViewType::TYPE_2D, range)?;
            }
        }
        texture.image = *image;
        texture.backing = Some(Arc::new((views, image, memory)));
        Ok(texture)
    }

    /// Works out the texture's levels, layers and usage, and checks them against the device.
    fn describe(&mut self, device: &Device, desc: &TextureDesc<'_>) -> Result<vk::ImageCreateInfo<'static>> {
        use vk::{ImageCreateFlags as Create, ImageType as Type};

        let (limits, name, format, extent) = (device.limits(), desc.name, self.format, desc.extent());
        let (kind, flags, layers, mut limit) = match desc.kind {
            TextureKind::Flat => (Type::TYPE_2D, Create::empty(), 1, limits.max_image_dimension2_d),
            TextureKind::Cube => (Type::TYPE_2D, Create::CUBE_COMPATIBLE, 6, limits.max_image_dimension_cube),
            TextureKind::Volume => (Type::TYPE_3D, Create::empty(), 1, limits.max_image_dimension3_d),
            TextureKind::Array => {
                (Type::TYPE_2D, Create::empty(), desc.size.z, limits.max_image_dimension2_d)
            }
        };
        if desc.target || desc.draws_levels() {
            limit = limit.min(device.max_target_side());
        }
        Error::check_size(&format!("`{name}`"), desc.size.xy(), limit)?;
        Error::check_size(&format!("the height and depth of `{name}`"), extent.yz(), limit)?;
        if layers > limits.max_image_array_layers {
            let (count, limit) = (layers as usize, limits.max_image_array_layers as usize);
            return Err(Error::TooMany { what: "layers in an array", count, limit, cure: "split it" });
        }

        let depth = depth_aspects(format);
        let (aspect, attachment, attached) = if depth.is_empty() {
            (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT, Access::COLOUR)
        } else {
            (depth, Usage::DEPTH_STENCIL_ATTACHMENT, Access::DEPTH)
        };
        let levels = match desc.texels {
            Texels::Given { levels, .. } => levels,
            _ if desc.mipmaps => extent.max_element().ilog2() + 1,
            _ => 1,
        };
        self.size = extent;
        self.range = self.range.aspect_mask(aspect).level_count(levels).layer_count(layers);
        self.samples = vk::SampleCountFlags::from_raw(desc.samples);
        // Writing without naming a format is guaranteed for all of ours but the packed one. The painter names its own.
        self.storage = desc.storage
            && format != vk::Format::R4G4B4A4_UNORM_PACK16
            && (device.features().storage_without_format || format == vk::Format::R8G8B8A8_UNORM)
            && self.features.contains(Can::STORAGE_IMAGE);

        let mut usage = Usage::TRANSFER_DST;
        usage |= if desc.target || desc.draws_levels() { attachment } else { Usage::empty() };
        usage |= if self.storage { Usage::STORAGE } else { Usage::empty() };
        if desc.samples == 1 && self.features.contains(Can::SAMPLED_IMAGE) {
            usage |= Usage::SAMPLED | Usage::TRANSFER_SRC;
        } else {
            self.rest = attached;
        }

        let needed = format_args!("{format:?}, which `{name}` needs");
        let (instance, gpu, tiling) =
            (&device.0.host.instance, device.0.host.physical_device, vk::ImageTiling::OPTIMAL);
        // SAFETY: the physical device is of this instance.
        let offered = unsafe {
            instance.get_physical_device_image_format_properties(gpu, format, kind, tiling, usage, flags)
        };
        ensure_supported!(offered.err() != Some(vk::Result::ERROR_FORMAT_NOT_SUPPORTED), "{needed}");
        let offered = offered.called("vkGetPhysicalDeviceImageFormatProperties")?;
        let has_samples = desc.samples.is_power_of_two() && offered.sample_counts.contains(self.samples);
        ensure_supported!(has_samples, "{} samples a pixel (try 4) in {needed}", desc.samples);
        let can_fill = !desc.mipmaps || self.features.contains(Can::BLIT_SRC | Can::BLIT_DST);
        ensure_supported!(levels == 1 || levels <= offered.max_mip_levels && can_fill, "mipmaps in {needed}");
        Ok(vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(format)
            .extent(vk::Extent3D { width: extent.x, height: extent.y, depth: extent.z })
            .mip_levels(levels)
            .array_layers(layers)
            .samples(self.samples)
            .tiling(tiling)
            .usage(usage))
    }

    pub fn image(&self) -> vk::Image {
        self.image
    }

    pub fn view(&self) -> vk::ImageView {
        self.view
    }

    pub fn format(&self) -> vk::Format {
        self.format
    }

    /// The format of the bytes that are uploaded to it, if it can be copied to and from at all.
    pub fn transfer_format(&self) -> Result<Format> {
        let why = "since it is a depth buffer, a host's image, or came with its levels or compressed; draw it on a surface";
        let unreachable = || Error::Invalid(format!("the bytes of `{}` cannot be reached, {why}", self.name));
        self.transfer_format.filter(|_| self.is_sampled()).ok_or_else(unreachable)
    }

    /// Like `transfer_format`, for an area that must lie within it.
    pub(in crate::gpu) fn check_transfer(&self, area: PixelRect) -> Result<Format> {
        let inside = area.intersection(self.area()) == Some(area);
        ensure!(inside, "{area} is empty or not within `{}`", self.name);
        self.transfer_format()
    }

    pub(in crate::gpu) fn area(&self) -> PixelRect {
        PixelRect::of_size(self.size.truncate())
    }

    pub(in crate::gpu) fn size_of_level(&self, level: u32) -> UVec3 {
        (self.size >> level).max(UVec3::ONE)
    }

    /// The images that go when it does.
    pub(super) fn companions(&self) -> impl Iterator<Item = TextureId> + use<> {
        [self.multisampled, self.depth.filter(|depth| !depth.outlives).map(|depth| depth.id)]
            .into_iter()
            .flatten()
    }

    pub fn is_sampled(&self) -> bool {
        self.rest == Access::SAMPLED && self.view != vk::ImageView::null()
    }

    /// Whether every sampler of the texture table could read it.
    pub(super) fn suits_table(&self) -> bool {
        self.is_sampled() && self.is_filterable()
    }

    pub(in crate::gpu) fn is_filterable(&self) -> bool {
        self.features.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.backing.as_ref().map_or(0, |backing| backing.2.size())
    }
}

fn new_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(crate) fn new_view(
    device: &Device,
    image: vk::Image,
    format: vk::Format,
    kind: vk::ImageViewType,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(kind);
    let info = info.format(format).subresource_range(range);
    // SAFETY: callers pass an image of this device that has its memory, with its own format and a range within it.
    device.own("vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })
}
