//! Descriptor layouts and the texture table.
//!
//! Set 0 has a recording's buffers. Set 1 is either the table, which a shader indexes, or the bound textures of one draw.
//! Set 2 has a shader's storage buffers, and is left unbound for a shader without any.

use ash::vk::{self, DescriptorPoolCreateFlags as Pool, DescriptorType as Type, ShaderStageFlags as Stages};

use super::Texture;
use super::samplers::{TunedSamplers, new_sampler};
use crate::Result;
use crate::gpu::device::{Access, Called, Device, Owned, union};
use crate::shader::abi::{self, BOUND_TEXTURES, PushConstants};
use crate::types::{Sampling, TextureId};

pub(crate) const SHADER_STAGES: Stages = union!(Stages: VERTEX | FRAGMENT | COMPUTE);

/// In the order of destruction.
pub(crate) struct Descriptors {
    table: Option<TextureTable>,
    bound_layout: Owned<vk::PipelineLayout>,
    pub bound_set: Owned<vk::DescriptorSetLayout>,
    pub buffer_set: Owned<vk::DescriptorSetLayout>,
    pub data_set: Owned<vk::DescriptorSetLayout>,
    pub samplers: Vec<Owned<vk::Sampler>>,
    pub tuned: TunedSamplers,
}

/// Every flat texture, at the index of its id.
struct TextureTable {
    set: vk::DescriptorSet,
    capacity: u32,
    layout: Owned<vk::PipelineLayout>,
    _pool: Owned<vk::DescriptorPool>,
    set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Descriptors {
    pub fn new(device: &Device, table_capacity: u32) -> Result<Self> {
        let samplers = Sampling::all()
            .map(|sampling| new_sampler(device, sampling, sampling.filter.tuning()))
            .collect::<Result<Vec<_>>>()?;
        let data = [
            layout_binding(abi::HEAP_BINDING, Type::STORAGE_BUFFER, 1),
            layout_binding(abi::BLOCK_BINDING, Type::UNIFORM_BUFFER_DYNAMIC, 1),
        ];
        let data_set = new_set_layout(device, &data, Default::default())?;
        let sampled =
            (0..BOUND_TEXTURES as u32).map(|at| layout_binding(at, Type::COMBINED_IMAGE_SAMPLER, 1));
        let storage = layout_binding(abi::STORAGE_BINDING, Type::STORAGE_IMAGE, 1);
        let bound: Vec<_> = sampled.chain([storage.stage_flags(Stages::COMPUTE)]).collect();
        let bound_set = new_set_layout(device, &bound, Default::default())?;
        let buffers = (0..device.max_storage_buffers()).map(|at| layout_binding(at, Type::STORAGE_BUFFER, 1));
        let buffer_set = new_set_layout(device, &Vec::from_iter(buffers), Default::default())?;
        let bound_layout = new_pipeline_layout(device, &[*data_set, *bound_set, *buffer_set])?;
        let capacity = table_capacity.min(device.0.capabilities.max_table_capacity);
        let table = (capacity > 0)
            .then(|| TextureTable::new(device, capacity, [*data_set, *buffer_set], &samplers))
            .transpose()?;
        Ok(Self {
            table,
            bound_layout,
            bound_set,
            buffer_set,
            data_set,
            samplers,
            tuned: TunedSamplers::default(),
        })
    }

    /// The layout of shaders that index the table, or of those whose textures are bound.
    pub fn layout(&self, uses_table: bool) -> vk::PipelineLayout {
        self.table.as_ref().filter(|_| uses_table).map_or(*self.bound_layout, |table| *table.layout)
    }

    pub fn table(&self) -> Option<vk::DescriptorSet> {
        self.table.as_ref().map(|table| table.set)
    }

    pub(super) fn table_set_layout(&self) -> Option<vk::DescriptorSetLayout> {
        self.table.as_ref().map(|table| *table.set_layout)
    }

    pub fn table_capacity(&self) -> u32 {
        self.table.as_ref().map_or(0, |table| table.capacity)
    }

    /// Enters a flat texture in the table, unless it is full or absent, or the texture is one that
    /// some of its samplers could not read.
    pub(super) fn enter_in_table(&self, device: &Device, id: TextureId, texture: &Texture) -> bool {
        let has_place = |table: &&TextureTable| texture.suits_table() && id.0 < table.capacity;
        let Some(table) = self.table.as_ref().filter(has_place) else { return false };
        let image = [image_info(texture.view, Access::SAMPLED)];
        let write = write_to(table.set, abi::IMAGES_BINDING, Type::SAMPLED_IMAGE)
            .dst_array_element(id.0)
            .image_info(&image);
        // SAFETY: an id is handed out again only once no recording uses it, and the binding allows
        // unused elements to change while the set is in use.
        unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        true
    }
}

impl TextureTable {
    fn new(
        device: &Device,
        capacity: u32,
        [data_set, buffer_set]: [vk::DescriptorSetLayout; 2],
        samplers: &[Owned<vk::Sampler>],
    ) -> Result<Self> {
        use vk::DescriptorBindingFlags as Flags;

        let samplers: Vec<_> = samplers.iter().map(|sampler| **sampler).collect();
        let bindings = [
            layout_binding(abi::SAMPLERS_BINDING, Type::SAMPLER, abi::SAMPLER_COUNT)
                .immutable_samplers(&samplers),
            layout_binding(abi::IMAGES_BINDING, Type::SAMPLED_IMAGE, capacity),
        ];
        let changing = Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING;
        let flags = [Flags::empty(), changing];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .push_next(&mut flags);
        let set_layout = new_set_layout(device, &bindings, info)?;
        let sizes = [(Type::SAMPLER, abi::SAMPLER_COUNT), (Type::SAMPLED_IMAGE, capacity)];
        let (pool, sets) = new_sets(device, *set_layout, 1, &sizes, Pool::UPDATE_AFTER_BIND)?;
        let layout = new_pipeline_layout(device, &[data_set, *set_layout, buffer_set])?;
        Ok(Self { set: sets[0], capacity, layout, _pool: pool, set_layout })
    }
}

pub(super) fn layout_binding(number: u32, kind: Type, count: u32) -> vk::DescriptorSetLayoutBinding<'static> {
    vk::DescriptorSetLayoutBinding::default()
        .binding(number)
        .descriptor_type(kind)
        .descriptor_count(count)
        .stage_flags(SHADER_STAGES)
}

pub(crate) fn image_info(view: vk::ImageView, access: Access) -> vk::DescriptorImageInfo {
    vk::DescriptorImageInfo::default().image_view(view).image_layout(access.layout)
}

pub(crate) fn write_to<'a>(set: vk::DescriptorSet, binding: u32, kind: Type) -> vk::WriteDescriptorSet<'a> {
    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(kind)
}

pub(super) fn new_set_layout(
    device: &Device,
    bindings: &[vk::DescriptorSetLayoutBinding<'_>],
    info: vk::DescriptorSetLayoutCreateInfo<'_>,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let info = info.bindings(bindings);
    // SAFETY: our layouts stay within Vulkan's guarantees, or within limits that were queried.
    device.own("vkCreateDescriptorSetLayout", |raw| unsafe { raw.create_descriptor_set_layout(&info, None) })
}

pub(super) fn new_pipeline_layout(
    device: &Device,
    sets: &[vk::DescriptorSetLayout],
) -> Result<Owned<vk::PipelineLayout>> {
    let constants =
        [vk::PushConstantRange::default().stage_flags(SHADER_STAGES).size(size_of::<PushConstants>() as u32)];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&constants);
    // SAFETY: the set layouts are alive and of this device.
    device.own("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })
}

/// Makes `count` sets that each hold these descriptors, and gives them with their pool, which frees them when it is dropped.
pub(crate) fn new_sets(
    device: &Device,
    layout: vk::DescriptorSetLayout,
    count: u32,
    descriptors: &[(Type, u32)],
    flags: Pool,
) -> Result<(Owned<vk::DescriptorPool>, Vec<vk::DescriptorSet>)> {
    let size = |&(ty, each): &(Type, u32)| vk::DescriptorPoolSize { ty, descriptor_count: each * count };
    let sizes: Vec<_> = descriptors.iter().map(size).collect();
    let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(count).pool_sizes(&sizes);
    // SAFETY: no count is zero.
    let pool =
        device.own("vkCreateDescriptorPool", |raw| unsafe { raw.create_descriptor_pool(&info, None) })?;
    let layouts = vec![layout; count as usize];
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
    // SAFETY: the pool is new, so no other thread has it.
    let sets = unsafe { device.raw().allocate_descriptor_sets(&info) }.called("vkAllocateDescriptorSets")?;
    Ok((pool, sets))
}
