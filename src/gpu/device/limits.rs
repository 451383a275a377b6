//! Checks of what Vulkan does not guarantee. `docs/limits.md` lists what it does, and ashfx relies on.

use ash::vk::{self, FormatFeatureFlags as Can};

use super::convert::is_colour_output;
use super::{Device, depth_aspects};
use crate::error::ensure;
use crate::shader::Program;
use crate::{Error, Result};

/// How many of the numbers that pass between the stages a shader cannot use: one location of four is the
/// renderer's own, and two are for Vulkan's built-in variables.
const RESERVED_COMPONENTS: u32 = 12;

/// The rest of a pass that the host has open. It has one colour attachment: the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPass {
    /// `UNDEFINED` if it has none. An image with depth and stencil is attached as both.
    pub depth_format: vk::Format,
    /// Of its attachments.
    pub samples: vk::SampleCountFlags,
}

/// Vulkan guarantees that one of the two formats can be an attachment.
///
/// # Safety
/// `physical` belongs to `instance`.
pub(super) unsafe fn depth_format(instance: &ash::Instance, physical: vk::PhysicalDevice) -> vk::Format {
    let compact = vk::Format::D24_UNORM_S8_UINT;
    // SAFETY: the caller's promise.
    let can =
        unsafe { instance.get_physical_device_format_properties(physical, compact) }.optimal_tiling_features;
    if can.contains(Can::DEPTH_STENCIL_ATTACHMENT) { compact } else { vk::Format::D32_SFLOAT_S8_UINT }
}

/// The size of the largest buffer or allocation.
///
/// # Safety
/// `physical` belongs to `instance`, and both have Vulkan `api_version`.
pub(super) unsafe fn max_allocation(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    api_version: u32,
) -> u64 {
    let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut memory);
    if api_version >= vk::API_VERSION_1_3 {
        chain = chain.push_next(&mut buffers);
    }
    // SAFETY: the caller's promise, and the version defines each struct in the chain.
    unsafe { instance.get_physical_device_properties2(physical, &mut chain) };
    memory.max_memory_allocation_size.min(buffers.max_buffer_size)
}

impl Device {
    /// The longest side of anything that can be drawn to.
    pub(crate) fn max_target_side(&self) -> u32 {
        let limits = self.limits();
        let [viewport_width, viewport_height] = limits.max_viewport_dimensions;
        (limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height))
            .min(viewport_width.min(viewport_height))
    }

    /// The size of the largest buffer or allocation.
    pub(in crate::gpu) fn max_bytes(&self) -> usize {
        usize::try_from(self.0.max_allocation).unwrap_or(usize::MAX)
    }

    pub(super) fn check_bytes(&self, name: &str, bytes: u64) -> Result<()> {
        let most = self.0.max_allocation;
        if bytes > most {
            return Err(Error::Unsupported(format!(
                "{bytes} bytes for `{name}`; {most} is the most, so split it"
            )));
        }
        Ok(())
    }

    pub(in crate::gpu) fn check_program(&self, program: &Program) -> Result<()> {
        let (limits, interface) = (self.limits(), program.interface());
        let components = limits.max_vertex_output_components.min(limits.max_fragment_input_components);
        let needs = [
            ("numbers in varyings", interface.varying_components, (components - RESERVED_COMPONENTS) / 4 * 4),
            // The heap, a storage buffer, counts as one.
            (
                "colour outputs",
                interface.outputs.count_ones(),
                limits.max_fragment_combined_output_resources - 1,
            ),
        ];
        needs.into_iter().find(|(_, needed, most)| needed > most).map_or(Ok(()), |(what, needed, most)| {
            Err(Error::Unsupported(format!(
                "the {needed} {what} of shader {}; {most} is the most",
                program.name()
            )))
        })
    }

    /// Checks that pipelines can be made for a host's attachments.
    pub(crate) fn check_attachments(&self, colour: vk::Format, pass: Option<HostPass>) -> Result<()> {
        ensure!(
            is_colour_output(colour),
            "an output needs a normalised or float colour format, not {colour:?}"
        );
        let mut needs = vec![(colour, Can::COLOR_ATTACHMENT)];
        if let Some(HostPass { depth_format, samples }) = pass {
            let (limits, aspects) = (self.limits(), depth_aspects(depth_format));
            let mut offered = limits.framebuffer_color_sample_counts;
            if depth_format != vk::Format::UNDEFINED {
                ensure!(!aspects.is_empty(), "{depth_format:?} is no depth or stencil format");
                needs.push((depth_format, Can::DEPTH_STENCIL_ATTACHMENT));
                offered &= limits.framebuffer_depth_sample_counts;
            }
            if !samples.as_raw().is_power_of_two() || !offered.contains(samples) {
                return Err(Error::Unsupported(format!("a pass of {} samples a pixel", samples.as_raw())));
            }
        }
        let lacking = needs.into_iter().find(|&(format, can)| !self.format_features(format).contains(can));
        lacking.map_or(Ok(()), |(format, _)| Err(Error::Unsupported(format!("drawing to {format:?}"))))
    }
}
