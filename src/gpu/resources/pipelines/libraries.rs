//! Making a pipeline of four libraries, with `VK_EXT_graphics_pipeline_library`.
//!
//! A driver compiles a whole pipeline's fragment stage again for many a blend mode, format or depth test. A library's
//! code depends on none of those, so the cache has it whatever they are, and linking takes microseconds.

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Part};

use super::create::{Pipeline, new_graphics_pipeline};
use crate::Result;
use crate::gpu::device::Device;

/// The pipeline that `whole` describes.
///
/// # Safety
/// `whole` is valid, and has a vertex stage and then a fragment stage. The device has pipeline libraries.
pub(super) unsafe fn link(
    device: &Device,
    cache: vk::PipelineCache,
    whole: &vk::GraphicsPipelineCreateInfo<'_>,
) -> Result<Pipeline> {
    let (stages, none) = (whole.p_stages, std::ptr::null());
    let parts = [
        (Part::VERTEX_INPUT_INTERFACE, none),
        (Part::PRE_RASTERIZATION_SHADERS, stages),
        (Part::FRAGMENT_SHADER, stages.wrapping_add(1)),
        (Part::FRAGMENT_OUTPUT_INTERFACE, none),
    ];
    let libraries = parts.into_iter().map(|(flags, p_stages)| {
        let part =
            vk::GraphicsPipelineLibraryCreateInfoEXT { flags, p_next: whole.p_next, ..Default::default() };
        let (p_next, stage_count) = ((&raw const part).cast(), u32::from(!p_stages.is_null()));
        let info = vk::GraphicsPipelineCreateInfo { p_next, stage_count, p_stages, ..*whole };
        // SAFETY: the caller's promise. A library ignores the state that belongs to other parts.
        unsafe { new_graphics_pipeline(device, cache, info.flags(vk::PipelineCreateFlags::LIBRARY_KHR)) }
    });
    let libraries = libraries.collect::<Result<Vec<_>>>()?;
    let handles = Vec::from_iter(libraries.iter().map(|library| **library));
    let mut all = vk::PipelineLibraryCreateInfoKHR::default().libraries(&handles);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(whole.layout).push_next(&mut all);
    // SAFETY: the libraries are the four parts of one valid pipeline, and are kept for as long as it is.
    let handle = unsafe { new_graphics_pipeline(device, vk::PipelineCache::null(), info) }?;
    Ok(Pipeline { handle, _libraries: libraries })
}
