//! Whether a renderer has the tile painter, and the layouts of its pipelines.

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};

use super::descriptors::{layout_binding, new_set_layout};
use super::{Descriptors, Resources, Texels, TextureDesc};
use crate::Result;
use crate::gpu::device::{Device, Owned};
use crate::shader::TextureKind;
use crate::shader::tiles::{self, Painting};
use crate::types::{Compute, Format};

/// In the order of destruction.
pub(crate) struct Painter {
    /// It takes every batch that it can, rather than those where it is faster.
    pub is_forced: bool,
    /// For shaders whose textures are bound, and then for those that index the table, if there is one.
    layouts: Vec<Owned<vk::PipelineLayout>>,
    pub set: Owned<vk::DescriptorSetLayout>,
    /// Stands where other layouts have a shader's storage buffers. A device need not allow any besides the painter's.
    _empty_set: Owned<vk::DescriptorSetLayout>,
}

impl Painter {
    /// `None` if this renderer never paints.
    pub fn new(device: &Device, descriptors: &Descriptors, choice: Compute) -> Result<Option<Self>> {
        let is_wanted = match choice {
            Compute::Measured => has_few_raster_units(device) && descriptors.table().is_some(),
            Compute::Always => true,
            Compute::Never => false,
        };
        if !is_wanted || device.limits().sub_pixel_precision_bits != tiles::SUBPIXEL_BITS {
            return Ok(None);
        }
        let buffers = tiles::BUFFER_BINDINGS.map(|at| layout_binding(at, Type::STORAGE_BUFFER, 1));
        let bindings =
            buffers.into_iter().chain([layout_binding(tiles::TARGET_BINDING, Type::STORAGE_IMAGE, 1)]);
        let bindings = Vec::from_iter(bindings.map(|binding| binding.stage_flags(Stages::COMPUTE)));
        let set = new_set_layout(device, &bindings, Default::default())?;
        let empty_set = new_set_layout(device, &[], Default::default())?;
        let constants = [vk::PushConstantRange::default()
            .stage_flags(Stages::COMPUTE)
            .size(size_of::<Painting>() as u32)];
        let layout = |textures| {
            let sets = [*descriptors.data_set, textures, *empty_set, *set];
            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            // SAFETY: the set layouts are alive, and hold no more than Vulkan guarantees or the table allows for.
            device.own("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })
        };
        let layouts = [*descriptors.bound_set].into_iter().chain(descriptors.table_set_layout()).map(layout);
        let layouts = layouts.collect::<Result<_>>()?;
        Ok(Some(Self { is_forced: choice == Compute::Always, layouts, set, _empty_set: empty_set }))
    }

    pub fn layout(&self, uses_table: bool) -> vk::PipelineLayout {
        *self.layouts[usize::from(uses_table)]
    }
}

impl Resources {
    /// The same texture, as a storage image if the painter could paint on it.
    pub(super) fn for_painter<'a>(&self, desc: TextureDesc<'a>) -> TextureDesc<'a> {
        let suits =
            (desc.kind, desc.texels, desc.samples) == (TextureKind::Flat, Texels::Colour(Format::Rgba8), 1);
        TextureDesc { storage: desc.storage || desc.target && suits && self.painter.is_some(), ..desc }
    }
}

/// NVIDIA's GH100 chip, in the H100 and H200, is the only one on which the painter has been measured. Most of it cannot
/// rasterise at all, so what holds there says nothing of a card for games.
fn has_few_raster_units(device: &Device) -> bool {
    device.is_nvidia() && (0x2300..0x2380).contains(&device.properties().device_id)
}
