//! Checks of what Vulkan does not guarantee. `docs/limits.md` lists what it does, and ashfx relies on.

use ash::vk::{self, FormatFeatureFlags as Can};

use super::convert::vulkan_format;
use super::{Device, HostDevice};
use crate::Result;
use crate::shader::Program;
use crate::shader::abi::MAX_BUFFERS;
use crate::types::Format;

/// How many of the numbers that pass between the stages a shader cannot use: one location of four is the
/// renderer's own, and two are for Vulkan's built-in variables.
const RESERVED_COMPONENTS: u32 = 12;

/// What a physical device says of itself.
pub(crate) struct Capabilities {
    pub properties: vk::PhysicalDeviceProperties,
    /// The size of the largest buffer or allocation.
    max_allocation: u64,
    /// How many textures a texture table can hold; 0 without descriptor indexing.
    pub max_table_capacity: u32,
    /// Of every depth buffer that ashfx makes.
    pub depth_format: vk::Format,
}

impl Capabilities {
    /// # Safety
    /// The handles belong together, and have the Vulkan version that the features state, which is 1.1 or later.
    pub(super) unsafe fn query(host: &HostDevice) -> Self {
        let (instance, physical) = (&host.instance, host.physical_device);
        let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
        let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut memory);
        if host.features.descriptor_indexing {
            chain = chain.push_next(&mut indexing);
        }
        if host.features.api_version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut buffers);
        }
        // SAFETY: the caller's promise, and the version or a feature defines each struct in the chain.
        unsafe { instance.get_physical_device_properties2(physical, &mut chain) };
        // Leaves room for the buffers, the colour targets, and other renderers on the device.
        let max_table_capacity = (indexing.max_per_stage_update_after_bind_resources.saturating_sub(32))
            .min(indexing.max_per_stage_descriptor_update_after_bind_sampled_images)
            .min(indexing.max_descriptor_set_update_after_bind_sampled_images)
            .min(indexing.max_update_after_bind_descriptors_in_all_pools / 8);
        // Vulkan guarantees that one of the two can be an attachment.
        let (compact, large) = (vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT);
        // SAFETY: the caller's promise.
        let offered = unsafe { instance.get_physical_device_format_properties(physical, compact) };
        let has_compact = offered.optimal_tiling_features.contains(Can::DEPTH_STENCIL_ATTACHMENT);
        Self {
            depth_format: if has_compact { compact } else { large },
            // SAFETY: the caller's promise.
            properties: unsafe { instance.get_physical_device_properties(physical) },
            max_allocation: memory.max_memory_allocation_size.min(buffers.max_buffer_size),
            max_table_capacity,
        }
    }
}

impl Device {
    pub(in crate::gpu) fn format_features(&self, format: vk::Format) -> Can {
        let HostDevice { instance, physical_device, .. } = &self.0.host;
        // SAFETY: the physical device is of this instance.
        unsafe { instance.get_physical_device_format_properties(*physical_device, format) }
            .optimal_tiling_features
    }

    /// The format that stands for another here. Vulkan guarantees all of ours but the packed one.
    pub(in crate::gpu) fn stored_format(&self, format: Format) -> Format {
        let needed =
            Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::COLOR_ATTACHMENT_BLEND | Can::BLIT_SRC | Can::BLIT_DST;
        let is_offered = || self.format_features(vulkan_format(format)).contains(needed);
        if format != Format::Rgba4 || is_offered() { format } else { Format::Rgba8 }
    }

    /// The longest side of anything that can be drawn to.
    pub(crate) fn max_target_side(&self) -> u32 {
        let limits = self.limits();
        let [viewport_width, viewport_height] = limits.max_viewport_dimensions;
        (limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height))
            .min(viewport_width.min(viewport_height))
            // A style holds a scissor in 16 bits a side.
            .min(u16::MAX.into())
    }

    /// The size of the largest buffer or allocation.
    pub(in crate::gpu) fn max_bytes(&self) -> usize {
        usize::try_from(self.0.capabilities.max_allocation).unwrap_or(usize::MAX)
    }

    /// How many storage buffers a shader can read besides the heap.
    pub(in crate::gpu) fn max_storage_buffers(&self) -> u32 {
        (self.limits().max_per_stage_descriptor_storage_buffers - 1).min(MAX_BUFFERS as u32)
    }

    pub(super) fn check_bytes(&self, name: &str, bytes: u64) -> Result<()> {
        let most = self.0.capabilities.max_allocation;
        ensure_supported!(bytes <= most, "{bytes} bytes for `{name}`; {most} is the most, so split it");
        Ok(())
    }

    pub(in crate::gpu) fn check_program(&self, program: &Program) -> Result<()> {
        let (limits, interface, name) = (self.limits(), program.interface(), program.name());
        let check = |what, needed: u32, most| {
            ensure_supported!(needed <= most, "the {needed} {what} of shader {name}; {most} is the most");
            Ok(())
        };
        let components = limits.max_vertex_output_components.min(limits.max_fragment_input_components);
        check(
            "numbers in varyings",
            interface.varying_components,
            (components - RESERVED_COMPONENTS) / 4 * 4,
        )?;
        // The heap, a storage buffer, counts as one.
        let most_outputs = limits.max_fragment_combined_output_resources - 1;
        let (outputs, buffers) = (interface.outputs.count_ones(), interface.read_buffers().count() as u32);
        check("colour outputs", outputs, most_outputs)?;
        check("storage buffers", buffers, self.max_storage_buffers())?;
        check("colour outputs and storage buffers", outputs + buffers, most_outputs)
    }
}
