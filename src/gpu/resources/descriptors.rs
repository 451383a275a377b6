//! Samplers, descriptor layouts, and the two ways that textures reach a shader: one table, or bindings.

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::id_map::IdMap;
use super::texture::Texture;
use crate::Result;
use crate::error::ensure;
use crate::gpu::device::{Access, Called, Device, Owned};
use crate::shader::Variant;
use crate::shader::abi::{self, BOUND_TEXTURES, PushConstants, SAMPLER_BITS};
use crate::types::{Filter, Sampling, TextureId, Wrap};

pub(crate) const SHADER_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

const SETS_PER_POOL: u32 = 128;

/// In the order of destruction.
pub(crate) struct Descriptors {
    table: Option<Table>,
    bound_layout: Owned<vk::PipelineLayout>,
    bound_set: Owned<vk::DescriptorSetLayout>,
    pub data_set: Owned<vk::DescriptorSetLayout>,
    samplers: Vec<Owned<vk::Sampler>>,
}

/// Every flat texture, at the index of its id.
struct Table {
    set: vk::DescriptorSet,
    capacity: u32,
    layout: Owned<vk::PipelineLayout>,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Descriptors {
    pub fn new(device: &Device, table_capacity: u32) -> Result<Self> {
        let samplers =
            Sampling::all().map(|sampling| new_sampler(device, sampling)).collect::<Result<Vec<_>>>()?;
        let data = [
            layout_binding(abi::HEAP_BINDING, Type::STORAGE_BUFFER, 1),
            layout_binding(abi::STEADY_BINDING, Type::UNIFORM_BUFFER_DYNAMIC, 1),
        ];
        let data_set = new_set_layout(device, &vk::DescriptorSetLayoutCreateInfo::default().bindings(&data))?;
        let bound: Vec<_> = (0..BOUND_TEXTURES as u32)
            .map(|index| layout_binding(index, Type::COMBINED_IMAGE_SAMPLER, 1))
            .chain([layout_binding(abi::STORAGE_BINDING, Type::STORAGE_IMAGE, 1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)])
            .collect();
        let bound_set =
            new_set_layout(device, &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bound))?;
        let bound_layout = new_pipeline_layout(device, [*data_set, *bound_set])?;
        let capacity = table_capacity.min(table_limit(device));
        let table = (capacity > 0).then(|| Table::new(device, capacity, *data_set, &samplers)).transpose()?;
        Ok(Self { table, bound_layout, bound_set, data_set, samplers })
    }

    pub fn layout(&self, variant: Variant) -> vk::PipelineLayout {
        match &self.table {
            Some(table) if variant == Variant::IndexedSprites => *table.layout,
            _ => *self.bound_layout,
        }
    }

    pub fn table(&self) -> Option<vk::DescriptorSet> {
        self.table.as_ref().map(|table| table.set)
    }

    pub fn table_capacity(&self) -> u32 {
        self.table.as_ref().map_or(0, |table| table.capacity)
    }

    /// Enters a flat texture in the table, unless it is full or absent, or the texture is one that
    /// some of its samplers could not read.
    pub fn list(&self, device: &Device, id: TextureId, texture: &Texture) -> bool {
        let Some(table) = self.table.as_ref().filter(|table| texture.is_listable() && id.0 < table.capacity)
        else {
            return false;
        };
        let image = [vk::DescriptorImageInfo::default()
            .image_view(texture.view)
            .image_layout(Access::SAMPLED.layout)];
        let write = descriptor_write(table.set, abi::IMAGES_BINDING, Type::SAMPLED_IMAGE)
            .dst_array_element(id.0)
            .image_info(&image);
        // SAFETY: an id is handed out again only once no recording uses it, and the binding allows
        // unused elements to change while the set is in use.
        unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        true
    }
}

impl Table {
    fn new(
        device: &Device,
        capacity: u32,
        data_set: vk::DescriptorSetLayout,
        samplers: &[Owned<vk::Sampler>],
    ) -> Result<Self> {
        use vk::DescriptorBindingFlags as Flags;

        let samplers: Vec<_> = samplers.iter().map(|sampler| **sampler).collect();
        let bindings = [
            layout_binding(abi::SAMPLERS_BINDING, Type::SAMPLER, abi::SAMPLER_COUNT)
                .immutable_samplers(&samplers),
            layout_binding(abi::IMAGES_BINDING, Type::SAMPLED_IMAGE, capacity),
        ];
        let flags = [
            Flags::empty(),
            Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING,
        ];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let set_layout = new_set_layout(device, &info)?;
        let sizes = [(Type::SAMPLER, abi::SAMPLER_COUNT), (Type::SAMPLED_IMAGE, capacity)];
        let pool = new_pool(device, vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND, 1, sizes)?;
        let [set] = allocate_sets(device, &pool, *set_layout)?;
        let layout = new_pipeline_layout(device, [data_set, *set_layout])?;
        Ok(Self { set, capacity, layout, _pool: pool, _set_layout: set_layout })
    }
}

fn table_limit(device: &Device) -> u32 {
    if !device.features().descriptor_indexing {
        return 0;
    }
    let mut limits = vk::PhysicalDeviceDescriptorIndexingProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
    // SAFETY: Vulkan 1.2 defines the struct.
    unsafe { device.0.instance.get_physical_device_properties2(device.0.physical, &mut chain) };
    // Leaves room for the two buffers, the colour targets, and other renderers on the device.
    (limits.max_per_stage_update_after_bind_resources.saturating_sub(32))
        .min(limits.max_per_stage_descriptor_update_after_bind_sampled_images)
        .min(limits.max_descriptor_set_update_after_bind_sampled_images)
        .min(limits.max_update_after_bind_descriptors_in_all_pools / 8)
}

/// The textures of one draw, as bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bindings {
    /// Each is a texture's id above a sampler's number.
    textures: [u32; BOUND_TEXTURES],
    count: usize,
    pub storage: Option<TextureId>,
}

impl std::hash::Hash for Bindings {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.textures[..self.count].iter().for_each(|&texture| state.write_u32(texture));
    }
}

impl Bindings {
    const SHIFT: u32 = SAMPLER_BITS.count_ones();

    pub fn push(&mut self, texture: TextureId, flags: abi::Flags) {
        let mut sampler = flags.bits() & SAMPLER_BITS;
        // A shader confines its reads of a region by naming their level, but Mesa 22 spreads even those.
        if flags.contains(abi::Flags::REGION) && sampler / Sampling::WRAPS == Filter::Anisotropic as u32 {
            sampler = Filter::Mipmap as u32 * Sampling::WRAPS + sampler % Sampling::WRAPS;
        }
        self.textures[self.count] = texture.0 << Self::SHIFT | sampler;
        self.count += 1;
    }

    /// Each texture, and the number of its sampler.
    pub fn iter(&self) -> impl Iterator<Item = (TextureId, u32)> {
        self.textures[..self.count]
            .iter()
            .map(|packed| (TextureId(packed >> Self::SHIFT), packed & SAMPLER_BITS))
    }
}

/// The sets of one recording, which are written anew for the next.
#[derive(Default)]
pub(crate) struct BoundSets {
    known: FxHashMap<Bindings, vk::DescriptorSet>,
    /// For draws, then for dispatches. A draw has no storage image to write to its set, so one that a dispatch
    /// has used would go on naming a view that may be gone.
    pools: [SetPool; 2],
}

#[derive(Default)]
struct SetPool {
    sets: Vec<vk::DescriptorSet>,
    used: usize,
    pools: Vec<Owned<vk::DescriptorPool>>,
}

impl SetPool {
    fn take(&mut self, device: &Device, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        if self.used == self.sets.len() {
            let sizes = [
                (Type::COMBINED_IMAGE_SAMPLER, SETS_PER_POOL * BOUND_TEXTURES as u32),
                (Type::STORAGE_IMAGE, SETS_PER_POOL),
            ];
            let pool = new_pool(device, Default::default(), SETS_PER_POOL, sizes)?;
            self.sets.extend(allocate_sets::<{ SETS_PER_POOL as usize }>(device, &pool, layout)?);
            self.pools.push(pool);
        }
        self.used += 1;
        Ok(self.sets[self.used - 1])
    }
}

impl BoundSets {
    pub fn reset(&mut self) {
        self.known.clear();
        self.pools.iter_mut().for_each(|pool| pool.used = 0);
    }

    pub fn capacity(&self) -> usize {
        self.pools.iter().map(|pool| pool.sets.len()).sum()
    }

    pub fn get(
        &mut self,
        device: &Device,
        descriptors: &Descriptors,
        textures: &IdMap<Texture>,
        bindings: &Bindings,
    ) -> Result<vk::DescriptorSet> {
        if let Some(&set) = self.known.get(bindings) {
            return Ok(set);
        }
        ensure!(
            bindings.iter().all(|(id, _)| textures[id.0].is_sampled()),
            "an output's image cannot be sampled; is the handle another renderer's?"
        );
        let set = self.pools[usize::from(bindings.storage.is_some())].take(device, *descriptors.bound_set)?;
        self.known.insert(*bindings, set);

        let mut images = [vk::DescriptorImageInfo::default(); BOUND_TEXTURES];
        for (image, (id, sampler)) in images.iter_mut().zip(bindings.iter()) {
            let texture = &textures[id.0];
            // The nearest filter comes first in the table, once for each wrap mode.
            let sampler = if texture.is_filterable() { sampler } else { sampler % Sampling::WRAPS };
            *image = image
                .sampler(*descriptors.samplers[sampler as usize])
                .image_view(texture.view)
                .image_layout(Access::SAMPLED.layout);
        }
        let storage = [vk::DescriptorImageInfo::default()
            .image_view(bindings.storage.map_or_else(Default::default, |id| textures[id.0].faces[0]))
            .image_layout(Access::STORAGE.layout)];
        // Mesa 22's lavapipe crashes on a set with an unwritten sampler, even one that no shader uses.
        let first = images[0];
        images[bindings.count..].fill(first);
        // A write runs on into the following bindings, since they are alike.
        let writes = [
            descriptor_write(set, 0, Type::COMBINED_IMAGE_SAMPLER).image_info(&images),
            descriptor_write(set, abi::STORAGE_BINDING, Type::STORAGE_IMAGE).image_info(&storage),
        ];
        // SAFETY: the recording that last used the set has finished, and the views are alive.
        unsafe {
            device.raw().update_descriptor_sets(&writes[..1 + usize::from(bindings.storage.is_some())], &[])
        };
        Ok(set)
    }
}

pub(crate) fn layout_binding(number: u32, kind: Type, count: u32) -> vk::DescriptorSetLayoutBinding<'static> {
    vk::DescriptorSetLayoutBinding::default()
        .binding(number)
        .descriptor_type(kind)
        .descriptor_count(count)
        .stage_flags(SHADER_STAGES)
}

pub(crate) fn descriptor_write<'a>(
    set: vk::DescriptorSet,
    binding: u32,
    kind: Type,
) -> vk::WriteDescriptorSet<'a> {
    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(kind)
}

pub(crate) fn new_set_layout(
    device: &Device,
    info: &vk::DescriptorSetLayoutCreateInfo<'_>,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    // SAFETY: the layouts in this file stay within Vulkan's guarantees, or within limits that were queried.
    device.own("vkCreateDescriptorSetLayout", |raw| unsafe { raw.create_descriptor_set_layout(info, None) })
}

fn new_pipeline_layout(
    device: &Device,
    sets: [vk::DescriptorSetLayout; 2],
) -> Result<Owned<vk::PipelineLayout>> {
    let constants =
        [vk::PushConstantRange::default().stage_flags(SHADER_STAGES).size(size_of::<PushConstants>() as u32)];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
    // SAFETY: the set layouts are alive and of this device.
    device.own("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })
}

pub(crate) fn new_pool<const N: usize>(
    device: &Device,
    flags: vk::DescriptorPoolCreateFlags,
    sets: u32,
    sizes: [(Type, u32); N],
) -> Result<Owned<vk::DescriptorPool>> {
    let sizes = sizes.map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
    let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(sets).pool_sizes(&sizes);
    // SAFETY: no count is zero.
    device.own("vkCreateDescriptorPool", |raw| unsafe { raw.create_descriptor_pool(&info, None) })
}

pub(crate) fn allocate_sets<const N: usize>(
    device: &Device,
    pool: &Owned<vk::DescriptorPool>,
    layout: vk::DescriptorSetLayout,
) -> Result<[vk::DescriptorSet; N]> {
    let layouts = [layout; N];
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&layouts);
    // SAFETY: the pool is new, so no other thread has it.
    let sets = unsafe { device.raw().allocate_descriptor_sets(&info) }.called("vkAllocateDescriptorSets")?;
    Ok(std::array::from_fn(|index| sets[index]))
}

fn new_sampler(device: &Device, Sampling { filter, wrap }: Sampling) -> Result<Owned<vk::Sampler>> {
    let address = match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    };
    let (texels, levels, max_lod) = match filter {
        Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST, 0.0),
        Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::NEAREST, 0.0),
        Filter::NearestMipmap => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
        Filter::Mipmap | Filter::Anisotropic => {
            (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE)
        }
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(texels)
        .min_filter(texels)
        .mipmap_mode(levels)
        .max_lod(max_lod)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .anisotropy_enable(filter == Filter::Anisotropic && device.features().anisotropy)
        .max_anisotropy(device.limits().max_sampler_anisotropy.min(16.0));
    // SAFETY: anisotropy is asked for only where it is enabled, and within its limit.
    device.own("vkCreateSampler", |raw| unsafe { raw.create_sampler(&info, None) })
}
