//! The floor's one pipeline, and its descriptor sets.

use anyhow::Result;
use ash::vk::{self, DescriptorType, ShaderStageFlags};
use shaderc::ShaderKind;

use super::Quads;
use super::objects::{FORMAT, Image, Objects};
use crate::common::scene::{HEIGHT, Scene, WIDTH};

pub const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: WIDTH, height: HEIGHT } };

/// The frame's data, then the textures.
const BINDINGS: [DescriptorType; 2] =
    [DescriptorType::STORAGE_BUFFER, DescriptorType::COMBINED_IMAGE_SAMPLER];

pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
    sampler: vk::Sampler,
}

impl Pipeline {
    pub fn new(objects: &mut Objects, scene: &Scene, quads: Quads) -> Result<Self> {
        let device = &objects.gpu.clone().device;
        let bindings = [0, 1].map(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(BINDINGS[binding as usize])
                .descriptor_count(1)
                .stage_flags(ShaderStageFlags::VERTEX | ShaderStageFlags::FRAGMENT)
        });
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge);
        // SAFETY: each object is new, and its description outlives the call.
        let (set_layout, layout, sampler) = unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout = device.create_descriptor_set_layout(&info, None)?;
            let sets = [objects.own(set_layout, ash::Device::destroy_descriptor_set_layout)];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            (
                set_layout,
                objects
                    .own(device.create_pipeline_layout(&info, None)?, ash::Device::destroy_pipeline_layout),
                objects.own(device.create_sampler(&nearest, None)?, ash::Device::destroy_sampler),
            )
        };
        Ok(Self { handle: link(objects, layout, scene, quads)?, layout, set_layout, sampler })
    }

    pub fn bind(
        &self,
        objects: &mut Objects,
        data: vk::Buffer,
        textures: Image,
    ) -> Result<vk::DescriptorSet> {
        let device = &objects.gpu.clone().device;
        let sizes = BINDINGS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        let data = [vk::DescriptorBufferInfo::default().buffer(data).range(vk::WHOLE_SIZE)];
        let textures = [vk::DescriptorImageInfo::default()
            .sampler(self.sampler)
            .image_view(textures.view)
            .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
        // SAFETY: the pool is new and has room for the set, which is written as its layout says.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = objects
                .own(device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let layouts = [self.set_layout];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let write = |binding: u32| {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
                write.descriptor_type(BINDINGS[binding as usize])
            };
            device
                .update_descriptor_sets(&[write(0).buffer_info(&data), write(1).image_info(&textures)], &[]);
            Ok(set)
        }
    }
}

/// Compiles one stage, with all that the scene does not need left out.
fn compile(objects: &mut Objects, kind: ShaderKind, scene: &Scene, quads: Quads) -> Result<vk::ShaderModule> {
    let mut options = shaderc::CompileOptions::new()?;
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    for (name, value) in [
        ("VERTEX_STAGE", u32::from(kind == ShaderKind::Vertex)),
        ("INDEXED", u32::from(quads == Quads::Indexed)),
        ("LAYERED", u32::from(scene.textures.len() > 1)),
        ("RAINBOW", u32::from(!scene.rainbows.is_empty())),
        ("SPRITE_COUNT", scene.sprites.len() as u32),
        ("WIDTH", WIDTH),
        ("HEIGHT", HEIGHT),
    ] {
        options.add_macro_definition(name, Some(&value.to_string()));
    }
    let source = include_str!("sprite.glsl");
    let spirv =
        shaderc::Compiler::new()?.compile_into_spirv(source, kind, "sprite.glsl", "main", Some(&options))?;
    let info = vk::ShaderModuleCreateInfo::default().code(spirv.as_binary());
    // SAFETY: the code is the compiler's own output, and the module is new.
    unsafe {
        let module = objects.gpu.device.create_shader_module(&info, None)?;
        Ok(objects.own(module, ash::Device::destroy_shader_module))
    }
}

fn link(
    objects: &mut Objects,
    layout: vk::PipelineLayout,
    scene: &Scene,
    quads: Quads,
) -> Result<vk::Pipeline> {
    let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
    let stages = [
        stage.stage(ShaderStageFlags::VERTEX).module(compile(objects, ShaderKind::Vertex, scene, quads)?),
        stage.stage(ShaderStageFlags::FRAGMENT).module(compile(objects, ShaderKind::Fragment, scene, quads)?),
    ];
    let no_attributes = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(match quads {
        Quads::Instanced => vk::PrimitiveTopology::TRIANGLE_STRIP,
        Quads::Indexed => vk::PrimitiveTopology::TRIANGLE_LIST,
    });
    let viewports = [vk::Viewport::default().width(WIDTH as f32).height(HEIGHT as f32).max_depth(1.0)];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let normal = [vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&normal);
    let mut target = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&no_attributes)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut target);
    // SAFETY: the description is complete and outlives the call, and the layout is that of the shaders.
    unsafe {
        let made = objects.gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        Ok(objects.own(made.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline))
    }
}
