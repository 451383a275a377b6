//! What ashfx can use of a device, and how that is spelt when one is created.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, TaggedStructure};
use ash::{ext, khr};

use super::create_info::{extensions_of, is_among, link_of, links, prepend};
use super::{Called, lists};
use crate::Result;

/// What a device offers ashfx, or what a host has enabled on it. Only Vulkan 1.1 is needed.
///
/// | A host that | Calls |
/// |---|---|
/// | Leaves the making of its device alone | [`Features::none`], or [`Features::enabled_by`] to use what is on anyway |
/// | Enables what ashfx can use | [`Features::query`], turns off what it does not want, and then [`Features::add_to`] |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// The lesser of the instance's and the device's Vulkan version.
    pub api_version: u32,
    /// For drawing inside a host's pass of that kind: `dynamicRendering`.
    pub dynamic_rendering: bool,
    /// `synchronization2`, which only a host can want.
    pub synchronization2: bool,
    /// Lets one draw call use many textures: `shaderSampledImageArrayDynamicIndexing`,
    /// `shaderSampledImageArrayNonUniformIndexing`, `runtimeDescriptorArray`, `descriptorBindingPartiallyBound`,
    /// `descriptorBindingSampledImageUpdateAfterBind` and `descriptorBindingUpdateUnusedWhilePending`.
    pub descriptor_indexing: bool,
    /// Lets post passes run as compute: `shaderStorageImageWriteWithoutFormat`.
    pub storage_without_format: bool,
    /// For [`Filter::Anisotropic`](crate::Filter::Anisotropic): `samplerAnisotropy`.
    pub anisotropy: bool,
    /// Keeps BC1 to BC7 textures compressed: `textureCompressionBC`.
    pub texture_compression_bc: bool,
    /// For ETC2 and EAC textures: `textureCompressionETC2`.
    pub texture_compression_etc2: bool,
    /// For ASTC textures: `textureCompressionASTC_LDR`.
    pub texture_compression_astc: bool,
    /// For any blend mode where a shader writes only some of several targets: `independentBlend`.
    pub independent_blend: bool,
    /// Lets sprites under `MULTIPLY`, `SCREEN` and `ERASE` share a draw call with others: `dualSrcBlend`.
    pub dual_source_blend: bool,
    /// Lets what was compiled ahead for a shader serve every blend mode and target: `graphicsPipelineLibrary`. A host
    /// enables this itself, with its two extensions. [`Features::enabled_by`] finds it, and [`Features::query`] leaves it off.
    pub pipeline_libraries: bool,
    /// For a `gl_PointSize` above 1: `largePoints`.
    pub large_points: bool,
    /// For [`Primitive::TriangleFan`](crate::Primitive::TriangleFan). Only a portability device can lack it,
    /// and there a host enables `triangleFans` itself, or turns this off.
    pub triangle_fans: bool,
    /// For [`Sampling::bias`](crate::Sampling::bias). Likewise, with `samplerMipLodBias`.
    pub mipmap_bias: bool,
}

impl Features {
    /// A device of this version with no feature or extension enabled.
    pub fn none(api_version: u32) -> Self {
        FeatureStorage::default().read(api_version)
    }

    /// Everything that ashfx can use and this device offers.
    ///
    /// # Errors
    /// [`Error::Unsupported`](crate::Error::Unsupported) if the instance or the device is older than Vulkan 1.1.
    ///
    /// # Safety
    /// `physical` belongs to `instance`, which is alive and was created with `api_version`.
    pub unsafe fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        api_version: u32,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for both handles.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        // SAFETY: as above.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) };
        let extensions = extensions.called("vkEnumerateDeviceExtensionProperties")?;
        let api_version = api_version.min(properties.api_version);
        ensure_supported!(api_version >= vk::API_VERSION_1_1, "Vulkan 1.1");

        let mut offered = FeatureStorage::default();
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default()
            .triangle_fans(true)
            .sampler_mip_lod_bias(true);
        let has = |since, extension| api_version >= since || lists(&extensions, extension);
        // On Vulkan 1.1, dynamic rendering would bring more extensions with it. A host that wants it enables it itself.
        let has_newer = |extension| api_version >= vk::API_VERSION_1_2 && has(vk::API_VERSION_1_3, extension);
        let known = [
            has(vk::API_VERSION_1_2, ext::descriptor_indexing::NAME),
            has_newer(khr::dynamic_rendering::NAME),
            has_newer(khr::synchronization2::NAME),
        ];
        let mut chain = vk::PhysicalDeviceFeatures2 {
            p_next: offered.link(known, std::ptr::null()),
            ..Default::default()
        };
        if lists(&extensions, khr::portability_subset::NAME) {
            chain = chain.push_next(&mut subset);
        }
        // SAFETY: the version or an extension defines each struct in the chain.
        unsafe { instance.get_physical_device_features2(physical, &mut chain) };
        offered.core = chain.features;
        Ok(offered.read(api_version).within(subset))
    }

    /// What ashfx can use of a device that was created from `info`, whichever structures that uses.
    /// `api_version` is the lesser of the instance's and the device's.
    ///
    /// # Safety
    /// `info` is valid for `vkCreateDevice`.
    pub unsafe fn enabled_by(info: &vk::DeviceCreateInfo<'_>, api_version: u32) -> Self {
        let mut enabled = FeatureStorage::default();
        // SAFETY: the caller's promise covers every pointer in `info`.
        unsafe {
            enabled.core = info.p_enabled_features.as_ref().copied().unwrap_or_default();
            enabled.match_flags(info.p_next, |ours, theirs| *ours |= *theirs);
            let subset = links(info.p_next).find(|&link| (*link).s_type == PORTABILITY_SUBSET);
            let subset =
                subset.map(|link| *link.cast::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'_>>());
            let is_portability = is_among(extensions_of(info), khr::portability_subset::NAME);
            let libraries =
                links(info.p_next).find(|&link| (*link).s_type == PipelineLibraries::STRUCTURE_TYPE);
            let pipeline_libraries = libraries.is_some_and(|link| {
                (*link.cast::<PipelineLibraries>()).graphics_pipeline_library == vk::TRUE
            });
            let features = Self { pipeline_libraries, ..enabled.read(api_version) };
            if is_portability { features.within(subset.unwrap_or_default()) } else { features }
        }
    }

    /// Without what a portability device lacks.
    fn within(self, subset: vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'_>) -> Self {
        let mipmap_bias = subset.sampler_mip_lod_bias == vk::TRUE;
        Self { triangle_fans: subset.triangle_fans == vk::TRUE, mipmap_bias, ..self }
    }

    /// Gives `info` with these features and their extensions enabled too.
    ///
    /// A feature is switched on in the host's own structure if its chain has one for it, be that
    /// `VkPhysicalDeviceFeatures2`, a version's or the feature's own. All else that is needed is kept in `storage`.
    ///
    /// # Safety
    /// `info` is valid for `vkCreateDevice`, and the structures in its chain can be written.
    pub unsafe fn add_to<'a>(
        &self,
        mut info: vk::DeviceCreateInfo<'a>,
        storage: &'a mut FeatureStorage,
    ) -> vk::DeviceCreateInfo<'a> {
        *storage = FeatureStorage::default();
        // SAFETY: the caller's promise covers every pointer in `info`.
        let [core, rest @ ..] = unsafe {
            storage.core = info.p_enabled_features.as_ref().copied().unwrap_or_default();
            let listed = extensions_of(&info);
            let missing = self.extensions().iter().filter(|name| !is_among(listed, name));
            storage.extensions = listed.iter().copied().chain(missing.map(|name| name.as_ptr())).collect();
            storage.enable(*self);
            storage.match_flags(info.p_next, |ours, theirs| *theirs |= *ours)
        };
        let wanted = [self.descriptor_indexing, self.dynamic_rendering, self.synchronization2];
        info.p_next = storage.link(std::array::from_fn(|group| wanted[group] && !rest[group]), info.p_next);
        let info = info.enabled_extension_names(&storage.extensions);
        if core { info } else { info.enabled_features(&storage.core) }
    }

    /// The device extensions that these features need: none from Vulkan 1.3 on.
    pub fn extensions(&self) -> &'static [&'static CStr] {
        const ALL: &[&CStr] =
            &[ext::descriptor_indexing::NAME, khr::dynamic_rendering::NAME, khr::synchronization2::NAME];
        match self.api_version {
            vk::API_VERSION_1_3.. => &[],
            vk::API_VERSION_1_2.. => {
                &ALL[2 - usize::from(self.dynamic_rendering)..2 + usize::from(self.synchronization2)]
            }
            _ => &ALL[..usize::from(self.descriptor_indexing)],
        }
    }

    /// The same features as Vulkan spells them, for a host that has no feature structures of its own.
    pub fn structs(&self) -> FeatureStructs {
        let (mut storage, mut vulkan_12) =
            (FeatureStorage::default(), vk::PhysicalDeviceVulkan12Features::default());
        storage.enable(*self);
        // SAFETY: this is a chain of one structure, which can be written.
        unsafe { storage.match_flags((&raw mut vulkan_12).cast(), |ours, theirs| *theirs = *ours) };
        let FeatureStorage { core, indexing, dynamic_rendering, synchronization2, .. } = storage;
        let indexing = (self.api_version < vk::API_VERSION_1_2).then_some(indexing);
        FeatureStructs { core, vulkan_12, dynamic_rendering, synchronization2, indexing }
    }
}

/// What [`Features::add_to`] adds to a host's `VkDeviceCreateInfo`. It lives until the device has been created.
#[derive(Debug, Default)]
pub struct FeatureStorage {
    core: vk::PhysicalDeviceFeatures,
    indexing: vk::PhysicalDeviceDescriptorIndexingFeatures<'static>,
    dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    synchronization2: vk::PhysicalDeviceSynchronization2Features<'static>,
    extensions: Vec<*const c_char>,
}

impl FeatureStorage {
    /// Pairs each of Vulkan's flags with the field of `features` that stands for it.
    fn each_flag(&mut self, features: &mut Features, mut visit: impl FnMut(&mut bool, &mut vk::Bool32)) {
        let Self { core, indexing, .. } = self;
        visit(&mut features.dynamic_rendering, &mut self.dynamic_rendering.dynamic_rendering);
        visit(&mut features.synchronization2, &mut self.synchronization2.synchronization2);
        visit(&mut features.storage_without_format, &mut core.shader_storage_image_write_without_format);
        visit(&mut features.anisotropy, &mut core.sampler_anisotropy);
        visit(&mut features.texture_compression_bc, &mut core.texture_compression_bc);
        visit(&mut features.texture_compression_etc2, &mut core.texture_compression_etc2);
        visit(&mut features.texture_compression_astc, &mut core.texture_compression_astc_ldr);
        visit(&mut features.independent_blend, &mut core.independent_blend);
        visit(&mut features.dual_source_blend, &mut core.dual_src_blend);
        visit(&mut features.large_points, &mut core.large_points);
        for flag in [
            &mut core.shader_sampled_image_array_dynamic_indexing,
            &mut indexing.shader_sampled_image_array_non_uniform_indexing,
            &mut indexing.runtime_descriptor_array,
            &mut indexing.descriptor_binding_partially_bound,
            &mut indexing.descriptor_binding_sampled_image_update_after_bind,
            &mut indexing.descriptor_binding_update_unused_while_pending,
        ] {
            visit(&mut features.descriptor_indexing, flag);
        }
    }

    fn read(&mut self, api_version: u32) -> Features {
        let mut features = Features {
            api_version,
            dynamic_rendering: true,
            synchronization2: true,
            descriptor_indexing: true,
            storage_without_format: true,
            anisotropy: true,
            texture_compression_bc: true,
            texture_compression_etc2: true,
            texture_compression_astc: true,
            independent_blend: true,
            dual_source_blend: true,
            large_points: true,
            triangle_fans: true,
            mipmap_bias: true,
            pipeline_libraries: false,
        };
        self.each_flag(&mut features, |feature, flag| *feature &= *flag == vk::TRUE);
        features
    }

    fn enable(&mut self, mut features: Features) {
        self.each_flag(&mut features, |feature, flag| *flag |= vk::Bool32::from(*feature));
    }

    /// Puts those of its three linked structures that are `wanted` in front of a chain, and gives the new start.
    fn link(&mut self, wanted: [bool; 3], chain: *const c_void) -> *mut c_void {
        let all = [
            link_of(&mut self.indexing),
            link_of(&mut self.dynamic_rendering),
            link_of(&mut self.synchronization2),
        ];
        // SAFETY: each is a structure of ours that starts with a link.
        unsafe { prepend(all.into_iter().zip(wanted), chain) }
    }

    /// Calls `visit` with each of our flags that a chain has too, and with that one. Says which of our four
    /// structures, in their order, the chain has stood in for.
    ///
    /// # Safety
    /// The chain is valid.
    unsafe fn match_flags(
        &mut self,
        chain: *const c_void,
        mut visit: impl FnMut(&mut vk::Bool32, *mut vk::Bool32),
    ) -> [bool; 4] {
        /// Where a structure has a flag, if it is of one of these types.
        macro_rules! place {
            ($link:expr, $flag:ident in $($ty:ident)|+) => {
                [$((<vk::$ty<'_> as vk::TaggedStructure>::STRUCTURE_TYPE, std::mem::offset_of!(vk::$ty<'_>, $flag))),+]
                    .into_iter()
                    .find(|&(kind, _)| kind == (*$link).s_type)
                    .map(|(_, offset)| $link.byte_add(offset).cast::<vk::Bool32>())
            };
        }
        // A version's structure repeats the flags of a feature's own, side by side and in the same order.
        const INDEXING_FLAGS: usize = 20;
        let indexing = std::mem::offset_of!(
            vk::PhysicalDeviceDescriptorIndexingFeatures<'_>,
            shader_input_attachment_array_dynamic_indexing
        );
        let ours = [
            ((&raw mut self.core).cast(), size_of_val(&self.core) / size_of::<vk::Bool32>()),
            ((&raw mut self.indexing).wrapping_byte_add(indexing).cast(), INDEXING_FLAGS),
            (&raw mut self.dynamic_rendering.dynamic_rendering, 1),
            (&raw mut self.synchronization2.synchronization2, 1),
        ];
        let mut found = [false; 4];
        // SAFETY: the chain is valid, so each structure is of the type that it names, and has that many flags there.
        unsafe {
            for link in links(chain) {
                let theirs = [
                    place!(link, features in PhysicalDeviceFeatures2),
                    place!(link, shader_input_attachment_array_dynamic_indexing
                        in PhysicalDeviceVulkan12Features | PhysicalDeviceDescriptorIndexingFeatures),
                    place!(link, dynamic_rendering in PhysicalDeviceVulkan13Features | PhysicalDeviceDynamicRenderingFeatures),
                    place!(link, synchronization2 in PhysicalDeviceVulkan13Features | PhysicalDeviceSynchronization2Features),
                ];
                for (((ours, count), theirs), found) in ours.into_iter().zip(theirs).zip(&mut found) {
                    let Some(theirs) = theirs else { continue };
                    (0..count).for_each(|index| visit(&mut *ours.add(index), theirs.add(index)));
                    *found = true;
                }
            }
        }
        found
    }
}

/// Feature structs for `vkCreateDevice`, to which a host can add its own features.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "they are named after their types")]
pub struct FeatureStructs {
    pub core: vk::PhysicalDeviceFeatures,
    pub vulkan_12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    pub synchronization2: vk::PhysicalDeviceSynchronization2Features<'static>,
    /// In place of `vulkan_12` on Vulkan 1.1.
    indexing: Option<vk::PhysicalDeviceDescriptorIndexingFeatures<'static>>,
}

impl FeatureStructs {
    /// Chains those that the device needs onto `info`. Whatever their own `p_next` pointed at is replaced, so chain
    /// further structs onto `info`.
    pub fn attach<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let first = match &mut self.indexing {
            Some(indexing) => (indexing.runtime_descriptor_array, link_of(indexing)),
            None => (vk::TRUE, link_of(&mut self.vulkan_12)),
        };
        let all = [
            first,
            (self.dynamic_rendering.dynamic_rendering, link_of(&mut self.dynamic_rendering)),
            (self.synchronization2.synchronization2, link_of(&mut self.synchronization2)),
        ];
        // SAFETY: each is a structure of ours that starts with a link.
        let p_next = unsafe { prepend(all.map(|(on, link)| (link, on == vk::TRUE)), info.p_next) };
        vk::DeviceCreateInfo { p_next, ..info.enabled_features(&self.core) }
    }
}

pub(super) type PipelineLibraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT<'static>;

const PORTABILITY_SUBSET: vk::StructureType =
    vk::StructureType::PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR;
