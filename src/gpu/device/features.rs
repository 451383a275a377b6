//! What ashfx needs of a device, and what it can use.

use std::ffi::CStr;

use ash::{khr, vk};

use super::{Called, lists};
use crate::{Error, Result};

/// What a device offers ashfx, or what a host has enabled on it.
///
/// A host calls [`Features::query`], turns off anything optional that it does not want, creates its
/// device with [`Features::extensions`] and [`Features::structs`], and passes the same value on adoption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// The lesser of the instance's and the device's Vulkan version. Needed: 1.2.
    pub api_version: u32,
    /// Needed: `dynamicRendering`.
    pub dynamic_rendering: bool,
    /// Needed: `synchronization2`.
    pub synchronization2: bool,
    /// Lets one draw call use many textures: `shaderSampledImageArrayDynamicIndexing`,
    /// `shaderSampledImageArrayNonUniformIndexing`, `runtimeDescriptorArray`, `descriptorBindingPartiallyBound`,
    /// `descriptorBindingSampledImageUpdateAfterBind` and `descriptorBindingUpdateUnusedWhilePending`.
    pub descriptor_indexing: bool,
    /// Lets post passes run as compute: `shaderStorageImageWriteWithoutFormat`.
    pub storage_without_format: bool,
    /// For [`Filter::Anisotropic`](crate::Filter::Anisotropic): `samplerAnisotropy`.
    pub anisotropy: bool,
    /// For a shader that writes only some of several targets: `independentBlend`.
    pub independent_blend: bool,
    /// For a `gl_PointSize` above 1: `largePoints`.
    pub large_points: bool,
    /// For [`Primitive::TriangleFan`](crate::Primitive::TriangleFan). Only a portability device can lack it,
    /// and there a host enables `triangleFans` itself.
    pub triangle_fans: bool,
}

impl Features {
    /// Everything that ashfx can use and this device offers.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the device lacks something that is needed.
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
        ensure_supported!(api_version >= vk::API_VERSION_1_2, "Vulkan 1.2");
        for name in extensions_for(api_version) {
            ensure_supported!(lists(&extensions, name), "Vulkan 1.3 or {}", name.to_string_lossy());
        }

        let mut offered = FeatureStructs::default();
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default().triangle_fans(true);
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut offered.vulkan_12)
            .push_next(&mut offered.dynamic_rendering)
            .push_next(&mut offered.synchronization2);
        if lists(&extensions, khr::portability_subset::NAME) {
            chain = chain.push_next(&mut subset);
        }
        // SAFETY: the version or an extension defines each struct in the chain.
        unsafe { instance.get_physical_device_features2(physical, &mut chain) };
        offered.core = chain.features;

        let on = |flag: vk::Bool32| flag == vk::TRUE;
        let descriptor_indexing = offered.indexing_flags().into_iter().all(|flag| on(*flag));
        let features = Self {
            api_version,
            dynamic_rendering: on(offered.dynamic_rendering.dynamic_rendering),
            synchronization2: on(offered.synchronization2.synchronization2),
            descriptor_indexing,
            storage_without_format: on(offered.core.shader_storage_image_write_without_format),
            anisotropy: on(offered.core.sampler_anisotropy),
            independent_blend: on(offered.core.independent_blend),
            large_points: on(offered.core.large_points),
            triangle_fans: on(subset.triangle_fans),
        };
        features.missing().map_or(Ok(features), |name| Err(Error::Unsupported(name.into())))
    }

    /// The device extensions to enable: none from Vulkan 1.3 on.
    pub fn extensions(&self) -> &'static [&'static CStr] {
        extensions_for(self.api_version)
    }

    /// The same features as Vulkan spells them.
    pub fn structs(&self) -> FeatureStructs {
        let mut structs = FeatureStructs::default();
        structs.dynamic_rendering.dynamic_rendering = self.dynamic_rendering.into();
        structs.synchronization2.synchronization2 = self.synchronization2.into();
        structs.indexing_flags().into_iter().for_each(|flag| *flag = self.descriptor_indexing.into());
        structs.core = (structs.core.shader_storage_image_write_without_format(self.storage_without_format))
            .sampler_anisotropy(self.anisotropy)
            .independent_blend(self.independent_blend)
            .large_points(self.large_points);
        structs
    }

    pub(in crate::gpu) fn missing(&self) -> Option<&'static str> {
        [
            (self.api_version >= vk::API_VERSION_1_2, "Vulkan 1.2"),
            (self.dynamic_rendering, "dynamicRendering"),
            (self.synchronization2, "synchronization2"),
        ]
        .into_iter()
        .find_map(|(present, name)| (!present).then_some(name))
    }
}

fn extensions_for(api_version: u32) -> &'static [&'static CStr] {
    const PROMOTED: &[&CStr] = &[khr::dynamic_rendering::NAME, khr::synchronization2::NAME];
    if api_version >= vk::API_VERSION_1_3 { &[] } else { PROMOTED }
}

/// Feature structs for `vkCreateDevice`. A host adds its own features to them, or copies theirs into its own.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "they are named after their types")]
pub struct FeatureStructs {
    pub core: vk::PhysicalDeviceFeatures,
    pub vulkan_12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    pub synchronization2: vk::PhysicalDeviceSynchronization2Features<'static>,
}

impl FeatureStructs {
    /// Chains all four onto `info`. Whatever their own `p_next` pointed at is replaced, so chain further
    /// structs onto `info`.
    pub fn attach<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        // `push_next` would follow the links of an earlier call, which may dangle or form a cycle.
        self.synchronization2.p_next = info.p_next.cast_mut();
        self.dynamic_rendering.p_next = (&raw mut self.synchronization2).cast();
        self.vulkan_12.p_next = (&raw mut self.dynamic_rendering).cast();
        vk::DeviceCreateInfo { p_next: (&raw mut self.vulkan_12).cast(), ..info.enabled_features(&self.core) }
    }

    fn indexing_flags(&mut self) -> [&mut vk::Bool32; 6] {
        [
            &mut self.core.shader_sampled_image_array_dynamic_indexing,
            &mut self.vulkan_12.shader_sampled_image_array_non_uniform_indexing,
            &mut self.vulkan_12.runtime_descriptor_array,
            &mut self.vulkan_12.descriptor_binding_partially_bound,
            &mut self.vulkan_12.descriptor_binding_sampled_image_update_after_bind,
            &mut self.vulkan_12.descriptor_binding_update_unused_while_pending,
        ]
    }
}
