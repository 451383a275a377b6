//! Creating one pipeline.

use std::borrow::Cow;

use ash::prelude::VkResult;
use ash::vk::{self, Format};

use super::blending::Blending;
use super::driver_cache::DriverCache;
use super::libraries;
use super::vertex_input::VertexInput;
use crate::gpu::device::{Attachments, Device, Owned, PassKind, convert, depth_aspects};
use crate::gpu::resources::{Loads, RenderPasses};
use crate::list::Raster;
use crate::shader::abi::{BYTE_ATTRIBUTES_CONSTANT, SWITCHES_CONSTANT, Switches};
use crate::shader::{Program, Stages, Variant, patch};
use crate::types::{Blend, MeshLayout, Primitive, ProgramId};
use crate::{Error, Result};

/// All that a pipeline depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub program: ProgramId,
    pub variant: Variant,
    pub layout: vk::PipelineLayout,
    pub switches: Switches,
    pub blend: Blend,
    /// The shader's second output takes the place of the blend's destination factors.
    pub dual_source: bool,
    /// With a stencil reference of 0, since that is dynamic.
    pub raster: Raster,
    pub attachments: Attachments,
    pub mesh: Option<MeshLayout>,
}

pub(super) struct Pipeline {
    pub handle: Owned<vk::Pipeline>,
    /// What it was linked from, if anything.
    pub _libraries: Vec<Owned<vk::Pipeline>>,
}

impl From<Owned<vk::Pipeline>> for Pipeline {
    fn from(handle: Owned<vk::Pipeline>) -> Self {
        Self { handle, _libraries: Vec::new() }
    }
}

/// What making a pipeline takes, on any thread.
pub(super) struct Factory {
    pub device: Device,
    pub render_passes: RenderPasses,
    pub cache: DriverCache,
}

impl Factory {
    pub fn create(&self, program: &Program, key: &PipelineKey) -> Result<Pipeline> {
        // Passes can merge in endless combinations.
        let endless = program.pass_count() > 1;
        self.cache.lend(endless, |cache| create_pipeline(self, cache, program, key, key.attachments.kind))
    }

    /// A host may destroy its render pass between any two calls, so no work that outlasts a call may name it. A
    /// pipeline for such a pass is made for a like one of ours, which leaves its code in the driver's cache, and gives `None`.
    pub fn create_ahead(&self, program: &Program, key: &PipelineKey) -> Result<Option<Pipeline>> {
        if key.attachments.subpass_id().is_none() {
            return self.create(program, key).map(Some);
        }
        self.cache
            .lend(false, |cache| create_pipeline(self, cache, program, key, PassKind::Ours))
            .map(|_| None)
    }
}

fn create_pipeline(
    Factory { device, render_passes, .. }: &Factory,
    cache: vk::PipelineCache,
    program: &Program,
    key: &PipelineKey,
    pass: PassKind,
) -> Result<Pipeline> {
    let input = &VertexInput::new(program, key.mesh.as_ref())?;
    let mut constants = [key.switches.bits(), input.byte_attributes];
    let PipelineKey { layout, raster, mut attachments, .. } = *key;
    attachments.kind = pass;
    let pipeline = match &*program.stages(key.variant)? {
        Stages::Compute(code) => {
            let (module, specialisation) = (new_module(device, code)?, specialise(&constants));
            let stage = stage(vk::ShaderStageFlags::COMPUTE, &module, &specialisation);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            device
                .own("vkCreateComputePipelines", |raw| {
                    // SAFETY: the module follows the interface that the layout describes.
                    only(unsafe { raw.create_compute_pipelines(cache, &[info], None) })
                })?
                .into()
        }
        Stages::Graphics { vertex, fragment } => {
            let primitive = key.mesh.as_ref().map_or(Primitive::TriangleStrip, |mesh| mesh.primitive);
            let has_primitive = primitive != Primitive::TriangleFan || device.features().triangle_fans;
            ensure_supported!(has_primitive, "triangle fans; use a triangle list");
            let (count, most) = (input.attributes.len() as u32, device.limits().max_vertex_input_attributes);
            ensure_supported!(count <= most, "the {count} attributes of shader {}", program.name());
            let Blending { states: ref blends, zeroed, switches } = Blending::new(device, program, key)?;
            constants[0] |= switches.bits();
            // A general pipeline keeps it where it may, so that its code is the same under every blend mode.
            let may_keep = device.features().dual_source_blend && blends.len() == 1;
            let keeps = key.dual_source || may_keep && key.switches.contains(Switches::GENERAL);
            let has_spare_output = program.interface_version() > 1 && !keeps;
            let without =
                has_spare_output.then(|| patch::without_second_source(fragment).ok_or_else(damaged));
            let without = without.transpose()?;
            let fragment = without.as_ref().unwrap_or(fragment);
            let fragment = match (attachments.first, zeroed) {
                (0, 0) => Cow::from(fragment),
                (first, _) => {
                    patch::place_outputs(fragment, first.into(), zeroed).ok_or_else(damaged)?.into()
                }
            };
            let code = [&vertex[..], &fragment];
            let desc =
                GraphicsDesc { layout, code, constants, input, primitive, raster, attachments, blends };
            if key.switches.contains(Switches::GENERAL) && device.features().pipeline_libraries {
                // SAFETY: it describes a valid pipeline, with its stages in that order.
                desc.with_info(device, render_passes, |info| unsafe {
                    libraries::link(device, cache, &info)
                })?
            } else {
                desc.create(device, render_passes, cache)?.into()
            }
        }
    };
    Ok(Pipeline { handle: pipeline.handle.named(program.name()), ..pipeline })
}

fn damaged() -> Error {
    Error::Invalid("a shader's SPIR-V is damaged".into())
}

fn new_module(device: &Device, code: &[u32]) -> Result<Owned<vk::ShaderModule>> {
    let is_old = device.features().api_version < vk::API_VERSION_1_2;
    let older = is_old.then(|| patch::for_vulkan_1_1(code).ok_or_else(damaged)).transpose()?;
    let info = vk::ShaderModuleCreateInfo::default().code(older.as_deref().unwrap_or(code));
    // SAFETY: the code is our own or our compiler's, or came with an unsafe promise that it is valid.
    device.own("vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })
}

fn specialise(constants: &[u32; 2]) -> vk::SpecializationInfo<'_> {
    const ENTRIES: &[vk::SpecializationMapEntry] = &[
        vk::SpecializationMapEntry { constant_id: SWITCHES_CONSTANT, offset: 0, size: 4 },
        vk::SpecializationMapEntry { constant_id: BYTE_ATTRIBUTES_CONSTANT, offset: 4, size: 4 },
    ];
    vk::SpecializationInfo::default().map_entries(ENTRIES).data(bytemuck::bytes_of(constants))
}

fn stage<'a>(
    stage: vk::ShaderStageFlags,
    module: &Owned<vk::ShaderModule>,
    specialisation: &'a vk::SpecializationInfo<'a>,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(**module);
    info.name(c"main").specialization_info(specialisation)
}

fn only(result: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> VkResult<vk::Pipeline> {
    result.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
}

/// A graphics pipeline that asks for nothing which the device lacks. Viewport, scissor and stencil reference are dynamic.
pub(crate) struct GraphicsDesc<'a> {
    pub layout: vk::PipelineLayout,
    /// Of the vertex stage and the fragment stage.
    pub code: [&'a [u32]; 2],
    /// The specialisation constants, by id.
    pub constants: [u32; 2],
    pub input: &'a VertexInput,
    pub primitive: Primitive,
    pub raster: Raster,
    pub attachments: Attachments,
    pub blends: &'a [vk::PipelineColorBlendAttachmentState],
}

impl GraphicsDesc<'_> {
    pub fn create(
        &self,
        device: &Device,
        passes: &RenderPasses,
        cache: vk::PipelineCache,
    ) -> Result<Owned<vk::Pipeline>> {
        // SAFETY: it describes a valid pipeline.
        self.with_info(device, passes, |info| unsafe { new_graphics_pipeline(device, cache, info) })
    }

    /// What `create` gets is valid: the stages follow the interface that the layout describes, every input that they
    /// read is fed, and `create_pipeline` checked whatever is optional.
    fn with_info<T>(
        &self,
        device: &Device,
        passes: &RenderPasses,
        create: impl FnOnce(vk::GraphicsPipelineCreateInfo<'_>) -> Result<T>,
    ) -> Result<T> {
        use vk::DynamicState as Dynamic;

        let Attachments { depth, samples, .. } = self.attachments;
        let (vertex, fragment) = (new_module(device, self.code[0])?, new_module(device, self.code[1])?);
        let specialisation = &specialise(&self.constants);
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, &vertex, specialisation),
            stage(vk::ShaderStageFlags::FRAGMENT, &fragment, specialisation),
        ];
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.input.bindings)
            .vertex_attribute_descriptions(&self.input.attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(convert::topology(self.primitive));
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(convert::cull_mode(self.raster.cull))
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let depth_stencil = depth_stencil_state(&self.raster);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(self.blends);
        let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::STENCIL_REFERENCE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let with_aspect =
            |aspect| if depth_aspects(depth).contains(aspect) { depth } else { Format::UNDEFINED };
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(self.attachments.colours())
            .depth_attachment_format(with_aspect(vk::ImageAspectFlags::DEPTH))
            .stencil_attachment_format(with_aspect(vk::ImageAspectFlags::STENCIL));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterisation)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout);
        let info = match self.attachments.kind {
            PassKind::Ours => info.render_pass(passes.get(device, &self.attachments, Loads::default())?),
            PassKind::HostClassic { render_pass, index, .. } => info.render_pass(render_pass).subpass(index),
            PassKind::HostDynamic => {
                let cure = "call `set_subpass` for a classic pass, or say in `Features` that it is enabled";
                ensure_supported!(device.features().dynamic_rendering, "dynamic rendering; {cure}");
                info.push_next(&mut rendering)
            }
        };
        create(info)
    }
}

/// # Safety
/// `info` is valid.
pub(super) unsafe fn new_graphics_pipeline(
    device: &Device,
    cache: vk::PipelineCache,
    info: vk::GraphicsPipelineCreateInfo<'_>,
) -> Result<Owned<vk::Pipeline>> {
    device.own("vkCreateGraphicsPipelines", |raw| {
        // SAFETY: the caller's promise.
        only(unsafe { raw.create_graphics_pipelines(cache, &[info], None) })
    })
}

fn depth_stencil_state(raster: &Raster) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let mut state = vk::PipelineDepthStencilStateCreateInfo::default();
    if let Some(test) = raster.depth_test {
        state = state.depth_test_enable(true).depth_write_enable(test.write);
        state.depth_compare_op = convert::compare_op(test.compare);
    }
    if let Some(stencil) = raster.stencil {
        let face = vk::StencilOpState {
            fail_op: convert::stencil_op(stencil.fail),
            pass_op: convert::stencil_op(stencil.pass),
            depth_fail_op: convert::stencil_op(stencil.depth_fail),
            compare_op: convert::compare_op(stencil.compare),
            compare_mask: stencil.read_mask.into(),
            write_mask: stencil.write_mask.into(),
            reference: 0,
        };
        state = state.stencil_test_enable(true).front(face).back(face);
    }
    state
}
