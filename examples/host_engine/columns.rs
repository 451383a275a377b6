//! The engine's own 3D pass.

use std::rc::Rc;

use anyhow::Result;
use ashfx::SharedImage;
use ashfx::ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage, ShaderStageFlags as Stage};
use ashfx::bytemuck;
use ashfx::glam::Vec4;

use crate::SIZE;
use crate::gpu::{Gpu, Image, extent};
use crate::world::World;

pub const COLOUR: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
pub const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;
pub const COUNT: u32 = ROW * ROW;
const ROW: u32 = 72;
const VERTICES: u32 = 6 * 9;

/// As `columns.glsl` declares them.
type Constants = [Vec4; 8];

pub struct Columns {
    colour: Image,
    depth: Image,
    resolved: Image,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    gpu: Rc<Gpu>,
}

impl Columns {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let ranges =
            [vk::PushConstantRange::default().stage_flags(Stage::ALL).size(size_of::<Constants>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        // SAFETY: 128 bytes of push constants are guaranteed.
        let layout = unsafe { gpu.device.create_pipeline_layout(&info, None) }?;
        let one = vk::SampleCountFlags::TYPE_1;
        Ok(Self {
            colour: Image::new(gpu, COLOUR, SIZE, SAMPLES, Usage::COLOR_ATTACHMENT)?,
            depth: Image::new(gpu, DEPTH, SIZE, SAMPLES, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            resolved: Image::new(gpu, COLOUR, SIZE, one, Usage::COLOR_ATTACHMENT | Usage::SAMPLED)?,
            pipeline: create_pipeline(gpu, layout)?,
            layout,
            gpu: gpu.clone(),
        })
    }

    /// What the pass leaves behind.
    pub fn picture(&self) -> SharedImage {
        let Image { image, view, .. } = self.resolved;
        SharedImage { image, view, format: COLOUR, size: SIZE, premultiplied: false }
    }

    /// # Safety
    /// `commands` is recording, outside a pass.
    pub unsafe fn begin_pass(&self, commands: vk::CommandBuffer) {
        let attach = |image: &Image, layout| {
            // SAFETY: the caller's promise.
            unsafe { image.transition(commands, Layout::UNDEFINED, layout) };
            let info = vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(layout);
            info.load_op(vk::AttachmentLoadOp::CLEAR).store_op(vk::AttachmentStoreOp::DONT_CARE)
        };
        let resolved = attach(&self.resolved, Layout::COLOR_ATTACHMENT_OPTIMAL);
        let colours = [attach(&self.colour, Layout::COLOR_ATTACHMENT_OPTIMAL)
            .resolve_mode(vk::ResolveModeFlags::AVERAGE)
            .resolve_image_view(resolved.image_view)
            .resolve_image_layout(resolved.image_layout)];
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let depth = attach(&self.depth, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL).clear_value(far);
        let info = vk::RenderingInfo::default().render_area(extent(SIZE).into()).layer_count(1);
        // SAFETY: the caller's promise.
        unsafe {
            self.gpu
                .device
                .cmd_begin_rendering(commands, &info.color_attachments(&colours).depth_attachment(&depth))
        };
    }

    /// # Safety
    /// `commands` is inside the pass.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, world: &World) {
        let [x, y, z, w] = bytemuck::cast(world.camera.projection * world.camera.view);
        let [first, second, third] = world.lanterns.map(|place| place.extend(1.0));
        let constants: Constants = [x, y, z, w, world.eye.extend(world.time), first, second, third];
        let device = &self.gpu.device;
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_push_constants(commands, self.layout, Stage::ALL, 0, bytemuck::bytes_of(&constants));
            device.cmd_draw(commands, VERTICES, COUNT, 0, 0);
        }
    }

    /// Leaves the picture in the layout in which ashfx expects a shared image.
    ///
    /// # Safety
    /// `commands` is inside the pass.
    pub unsafe fn end_pass(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            self.gpu.device.cmd_end_rendering(commands);
            self.resolved.transition(
                commands,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            );
        }
    }
}

impl Drop for Columns {
    fn drop(&mut self) {
        // SAFETY: the engine waits for the GPU before it drops this.
        unsafe {
            self.gpu.device.destroy_pipeline(self.pipeline, None);
            self.gpu.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}

fn create_pipeline(gpu: &Gpu, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
    let compiler = shaderc::Compiler::new()?;
    let compile = |stage, kind, name: &str| -> Result<_> {
        let code =
            format!("#version 450\n#define {name}\n#define ROW {ROW}\n{}", include_str!("columns.glsl"));
        let spirv = compiler.compile_into_spirv(&code, kind, "columns.glsl", "main", None)?;
        let info = vk::ShaderModuleCreateInfo::default().code(spirv.as_binary());
        // SAFETY: the code is the compiler's.
        let module = unsafe { gpu.device.create_shader_module(&info, None) }?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    };
    let stages = [
        compile(Stage::VERTEX, shaderc::ShaderKind::Vertex, "VERTEX")?,
        compile(Stage::FRAGMENT, shaderc::ShaderKind::Fragment, "FRAGMENT")?,
    ];
    let viewports = [vk::Viewport::default().width(SIZE.x as f32).height(SIZE.y as f32).max_depth(1.0)];
    let scissors = [extent(SIZE).into()];
    let masks =
        [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let topology = vk::PrimitiveTopology::TRIANGLE_LIST;
    let depth_test =
        vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
    let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[COLOUR]);
    // SAFETY: the stages fit the layout, and all else is within what Vulkan guarantees.
    let pipelines = unsafe {
        gpu.device.create_graphics_pipelines(
            vk::PipelineCache::null(),
            &[vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .layout(layout)
                .vertex_input_state(&Default::default())
                .input_assembly_state(&vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology))
                .viewport_state(
                    &vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors),
                )
                .rasterization_state(&vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0))
                .multisample_state(
                    &vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES),
                )
                .depth_stencil_state(&depth_test.depth_compare_op(vk::CompareOp::LESS_OR_EQUAL))
                .color_blend_state(&vk::PipelineColorBlendStateCreateInfo::default().attachments(&masks))
                .push_next(&mut formats.depth_attachment_format(DEPTH))],
            None,
        )
    };
    // SAFETY: a pipeline no longer needs its modules.
    stages.iter().for_each(|stage| unsafe { gpu.device.destroy_shader_module(stage.module, None) });
    Ok(pipelines.map_err(|(_, error)| error)?[0])
}
