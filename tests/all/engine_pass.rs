//! A pass of the test host's, of either kind.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use ashfx::ash::vk::{self, ImageLayout as Layout, SampleCountFlags as Samples};
use ashfx::*;

use crate::engine::*;

const DEPTH_ATTACHED: Layout = Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;

/// It clears to black and the far plane. It is of dynamic rendering if the engine has that, and otherwise the second
/// subpass of a render pass whose first has only depth.
pub struct EnginePass<'a> {
    engine: &'a Engine,
    /// What it leaves its pixels in.
    pub results: Vec<Image>,
    /// What it draws to: the same, unless it is multisampled.
    colours: Vec<Image>,
    depth: Image,
    samples: Samples,
    classic: Option<(vk::RenderPass, vk::Framebuffer)>,
}

impl<'a> EnginePass<'a> {
    pub fn new(engine: &'a Engine, formats: &[vk::Format], size: (u32, u32), samples: Samples) -> Self {
        let images = |samples| {
            Vec::from_iter(formats.iter().map(|&format| engine.multisampled(format, size, samples)))
        };
        let (colours, depth) = (images(samples), engine.multisampled(DEPTH, size, samples));
        let results = if samples == Samples::TYPE_1 { colours.clone() } else { images(Samples::TYPE_1) };
        let mut pass = Self { engine, results, colours, depth, samples, classic: None };
        pass.classic = (!engine.features.dynamic_rendering).then(|| pass.make_classic());
        pass
    }

    fn resolved(&self) -> &[Image] {
        if self.samples == Samples::TYPE_1 { &[] } else { &self.results }
    }

    /// The colours, the depth, and what the colours are resolved into, each with its layout and samples.
    fn attachments(&self) -> Vec<(Image, Layout, Samples)> {
        let colours = self.colours.iter().map(|&image| (image, ATTACHED, self.samples));
        let resolved = self.resolved().iter().map(|&image| (image, ATTACHED, Samples::TYPE_1));
        colours.chain([(self.depth, DEPTH_ATTACHED, self.samples)]).chain(resolved).collect()
    }

    fn make_classic(&self) -> (vk::RenderPass, vk::Framebuffer) {
        let (all, count, raw) = (self.attachments(), self.colours.len(), &self.engine.raw);
        let descriptions = Vec::from_iter(all.iter().map(|&(image, layout, samples)| {
            let description = vk::AttachmentDescription::default().format(image.format).samples(samples);
            description.load_op(vk::AttachmentLoadOp::CLEAR).initial_layout(layout).final_layout(layout)
        }));
        let references = Vec::from_iter(
            (0..)
                .zip(&all)
                .map(|(attachment, &(_, layout, _))| vk::AttachmentReference { attachment, layout }),
        );
        let first = vk::SubpassDescription::default().depth_stencil_attachment(&references[count]);
        let mut second = first.color_attachments(&references[..count]);
        if !self.resolved().is_empty() {
            second = second.resolve_attachments(&references[count + 1..]);
        }
        let tests =
            vk::PipelineStageFlags::EARLY_FRAGMENT_TESTS | vk::PipelineStageFlags::LATE_FRAGMENT_TESTS;
        let write = vk::AccessFlags::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let dependency =
            [(vk::SubpassDependency::default().dst_subpass(1).src_stage_mask(tests).dst_stage_mask(tests))
                .src_access_mask(write)
                .dst_access_mask(write | vk::AccessFlags::DEPTH_STENCIL_ATTACHMENT_READ)];
        let subpasses = [first, second];
        let info = vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
        let render_pass = unsafe { raw.create_render_pass(&info.dependencies(&dependency), None) }.unwrap();
        let (views, size) = (Vec::from_iter(all.iter().map(|(image, ..)| image.view)), self.depth.size);
        let info =
            vk::FramebufferCreateInfo::default().render_pass(render_pass).attachments(&views).layers(1);
        let framebuffer =
            unsafe { raw.create_framebuffer(&info.width(size.x).height(size.y), None) }.unwrap();
        self.engine.at_end(move |engine| unsafe {
            engine.raw.destroy_framebuffer(framebuffer, None);
            engine.raw.destroy_render_pass(render_pass, None);
        });
        (render_pass, framebuffer)
    }

    fn formats(&self) -> Vec<vk::Format> {
        self.colours.iter().map(|image| image.format).collect()
    }

    /// Adds an output that is this colour attachment.
    pub fn add_output(&self, renderer: &mut Renderer, attachment: u32, encoding: Encoding) -> Result<Output> {
        let pass = Some(HostPass { depth_format: DEPTH, samples: self.samples });
        let output = HostOutput { pass, encoding, ..self.results[attachment as usize].output() };
        let output = renderer.add_host_output(output, OutputOptions::default())?;
        self.describe(renderer, output, attachment).map(|()| output)
    }

    pub fn describe(&self, renderer: &mut Renderer, output: Output, attachment: u32) -> Result<()> {
        let subpass = match self.classic {
            Some((render_pass, _)) => Subpass::new(render_pass, 1),
            None if self.colours.len() == 1 => return Ok(()),
            None => Subpass::default(),
        };
        unsafe {
            renderer.set_subpass(output, Subpass { colour_formats: &self.formats(), attachment, ..subpass })
        }
    }

    pub fn begin(&self, commands: vk::CommandBuffer) {
        let (all, raw, area) = (self.attachments(), &self.engine.raw, extent(self.depth.size).into());
        all.iter()
            .for_each(|&(image, layout, _)| self.engine.barrier(commands, image, Layout::UNDEFINED, layout));
        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        if let Some((render_pass, framebuffer)) = self.classic {
            let values = Vec::from_iter(
                all.iter().map(|&(_, layout, _)| if layout == ATTACHED { black } else { far }),
            );
            let info = vk::RenderPassBeginInfo::default().render_pass(render_pass).framebuffer(framebuffer);
            let inline = vk::SubpassContents::INLINE;
            unsafe {
                raw.cmd_begin_render_pass(commands, &info.render_area(area).clear_values(&values), inline)
            };
            return unsafe { raw.cmd_next_subpass(commands, inline) };
        }
        let attach = |image: &Image, layout, clear_value| {
            (vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(layout))
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(clear_value)
        };
        let mut colours = Vec::from_iter(self.colours.iter().map(|image| attach(image, ATTACHED, black)));
        for (colour, resolved) in colours.iter_mut().zip(self.resolved()) {
            *colour = (colour.resolve_mode(vk::ResolveModeFlags::AVERAGE))
                .resolve_image_view(resolved.view)
                .resolve_image_layout(ATTACHED);
        }
        let depth = attach(&self.depth, DEPTH_ATTACHED, far);
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1);
        unsafe {
            raw.cmd_begin_rendering(commands, &info.color_attachments(&colours).depth_attachment(&depth))
        };
    }

    pub fn end(&self, commands: vk::CommandBuffer) {
        match self.classic {
            Some(_) => unsafe { self.engine.raw.cmd_end_render_pass(commands) },
            None => unsafe { self.engine.raw.cmd_end_rendering(commands) },
        }
    }

    /// Runs a frame inside the pass, over a green wall at depth 0.5 on its left half, and reads every attachment.
    pub fn frame(&self, renderer: &mut Renderer, draw: impl FnOnce(&mut Frame)) -> Result<Vec<Texels>> {
        let (commands, size, mut frame) = (self.engine.begin(), self.depth.size, renderer.begin_frame()?);
        draw(&mut frame);
        let recording = unsafe { frame.record_for_pass(commands) }?;
        self.begin(commands);
        self.draw_wall(commands, PixelRect::new(0, 0, size.x / 2, size.y), 0.5);
        unsafe { renderer.record_in_pass(recording, commands) }?;
        self.end(commands);
        self.engine.complete(renderer, commands, recording)?;
        Ok(self.results.iter().map(|&image| self.engine.read(image, ATTACHED)).collect())
    }

    /// In the open pass: draws a green wall at this depth on every attachment, with a pipeline and scissor of the host's.
    pub fn draw_wall(&self, commands: vk::CommandBuffer, area: PixelRect, z: f32) {
        let engine = self.engine;
        let module = |kind, code: &str| {
            let spirv = shaderc::Compiler::new()
                .unwrap()
                .compile_into_spirv(code, kind, "wall", "main", None)
                .unwrap();
            let info = vk::ShaderModuleCreateInfo::default().code(spirv.as_binary());
            let module = unsafe { engine.raw.create_shader_module(&info, None) }.unwrap();
            engine.at_end(move |engine| unsafe { engine.raw.destroy_shader_module(module, None) });
            vk::PipelineShaderStageCreateInfo::default().module(module).name(c"main")
        };
        let corner = "vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0";
        let vertex = format!("#version 450\nvoid main() {{ gl_Position = vec4({corner}, {z:?}, 1); }}");
        let count = self.colours.len();
        let fragment = format!(
            "#version 450\nlayout(location = 0) out vec4 c[{count}];
            void main() {{ for (int i = 0; i < {count}; i++) c[i] = vec4(0, 1, 0, 1); }}"
        );
        let stages = [
            module(shaderc::ShaderKind::Vertex, &vertex).stage(vk::ShaderStageFlags::VERTEX),
            module(shaderc::ShaderKind::Fragment, &fragment).stage(vk::ShaderStageFlags::FRAGMENT),
        ];
        let layout = unsafe { engine.raw.create_pipeline_layout(&Default::default(), None) }.unwrap();
        let size = self.colours[0].size.as_vec2();
        let viewports = [vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissor_count(1);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::SCISSOR]);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(self.samples);
        let depth = (vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true))
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let masks = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            count
        ];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&masks);
        let formats = self.formats();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(DEPTH);
        let info = (vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(layout))
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic);
        let info = match self.classic {
            Some((render_pass, _)) => info.render_pass(render_pass).subpass(1),
            None => info.push_next(&mut rendering),
        };
        let offset = vk::Offset2D { x: area.position.x, y: area.position.y };
        unsafe {
            let pipeline =
                engine.raw.create_graphics_pipelines(Default::default(), &[info], None).unwrap()[0];
            engine.at_end(move |engine| {
                engine.raw.destroy_pipeline(pipeline, None);
                engine.raw.destroy_pipeline_layout(layout, None);
            });
            engine.raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            engine.raw.cmd_set_scissor(commands, 0, &[vk::Rect2D { offset, extent: extent(area.size) }]);
            engine.raw.cmd_draw(commands, 3, 1, 0, 0);
        }
    }
}
