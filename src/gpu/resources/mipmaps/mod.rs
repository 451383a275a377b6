//! The Vulkan objects that draw a mipmap level from the one before.

use std::collections::hash_map::Entry;
use std::io::Cursor;

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::descriptors::{allocate_sets, descriptor_write, layout_binding, new_pool, new_set_layout};
use super::pipelines::{new_module, only_pipeline};
use super::texture::{Texture, new_view};
use crate::Result;
use crate::gpu::device::{Access, Device, Owned};

const VERTEX: &[u8] = include_bytes!("reduce.vert.spv");
const FRAGMENT: &[u8] = include_bytes!("reduce.frag.spv");

/// What all textures share, in the order of destruction.
pub(crate) struct Reducer {
    pipelines: FxHashMap<vk::Format, Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: Owned<vk::DescriptorSetLayout>,
}

/// All that one texture needs. It is made with the texture, so that building its levels cannot fail.
pub(crate) struct LevelDraws {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    faces: usize,
    /// For each face of each level, a set that reads it and a view of it.
    images: Vec<(vk::DescriptorSet, Owned<vk::ImageView>)>,
    _pool: Owned<vk::DescriptorPool>,
}

impl Reducer {
    pub fn new(device: &Device) -> Result<Self> {
        let bindings = [layout_binding(0, Type::SAMPLED_IMAGE, 1)];
        let set_layout =
            new_set_layout(device, &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings))?;
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(std::slice::from_ref(&*set_layout));
        // SAFETY: the set layout is alive and of this device.
        let layout =
            device.own("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })?;
        Ok(Self { pipelines: FxHashMap::default(), layout, set_layout })
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len()
    }

    /// The texture is flat or a cube, and can be both sampled and drawn on.
    pub fn draws_for(&mut self, device: &Device, texture: &Texture) -> Result<LevelDraws> {
        let pipeline = match self.pipelines.entry(texture.format) {
            Entry::Occupied(known) => **known.get(),
            Entry::Vacant(place) => **place.insert(new_pipeline(device, *self.layout, texture.format)?),
        };
        let (whole, faces) = (texture.range, texture.range.layer_count);
        let count = whole.level_count * faces;
        let pool = new_pool(device, Default::default(), count, [(Type::SAMPLED_IMAGE, count)])?;
        let image = |index: u32| {
            let range = whole
                .base_mip_level(index / faces)
                .level_count(1)
                .base_array_layer(index % faces)
                .layer_count(1);
            let view = new_view(device, texture.image, texture.format, vk::ImageViewType::TYPE_2D, range)?;
            let [set] = allocate_sets(device, &pool, *self.set_layout)?;
            let read =
                [vk::DescriptorImageInfo::default().image_view(*view).image_layout(Access::SAMPLED.layout)];
            // SAFETY: the set is new, and the view is alive.
            unsafe {
                device.raw().update_descriptor_sets(
                    &[descriptor_write(set, 0, Type::SAMPLED_IMAGE).image_info(&read)],
                    &[],
                )
            };
            Ok((set, view))
        };
        let images = (0..count).map(image).collect::<Result<_>>()?;
        Ok(LevelDraws { pipeline, layout: *self.layout, faces: faces as usize, images, _pool: pool })
    }
}

impl LevelDraws {
    /// Draws each face of a level other than the first, whose pixels are `area`.
    ///
    /// # Safety
    /// `commands` is recording, outside a pass. The level is in [`Access::COLOUR`], and the one before in [`Access::SAMPLED`].
    pub unsafe fn record(&self, device: &Device, commands: vk::CommandBuffer, level: u32, area: vk::Rect2D) {
        let (raw, rendering, point) = (device.raw(), &device.0.rendering, vk::PipelineBindPoint::GRAPHICS);
        let viewport = vk::Viewport::default()
            .width(area.extent.width as f32)
            .height(area.extent.height as f32)
            .max_depth(1.0);
        let faces_of = |level: u32| &self.images[level as usize * self.faces..][..self.faces];
        for ((larger, _), (_, view)) in faces_of(level - 1).iter().zip(faces_of(level)) {
            let target = [vk::RenderingAttachmentInfo::default()
                .image_view(**view)
                .image_layout(Access::COLOUR.layout)
                .load_op(vk::AttachmentLoadOp::DONT_CARE)
                .store_op(vk::AttachmentStoreOp::STORE)];
            let info =
                vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&target);
            // SAFETY: the caller's promise. The pipeline is for this format, and reads nothing but this set.
            unsafe {
                (rendering.cmd_begin_rendering_khr)(commands, &info);
                raw.cmd_bind_pipeline(commands, point, self.pipeline);
                raw.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[*larger], &[]);
                raw.cmd_set_viewport(commands, 0, &[viewport]);
                raw.cmd_set_scissor(commands, 0, &[area]);
                raw.cmd_draw(commands, 3, 1, 0, 0);
                (rendering.cmd_end_rendering_khr)(commands);
            }
        }
    }
}

fn new_pipeline(
    device: &Device,
    layout: vk::PipelineLayout,
    format: vk::Format,
) -> Result<Owned<vk::Pipeline>> {
    let module = |bytes| {
        new_module(
            device,
            &ash::util::read_spv(&mut Cursor::new(bytes)).expect("the embedded files are SPIR-V"),
        )
    };
    let (vertex, fragment) = (module(VERTEX)?, module(FRAGMENT)?);
    let stages = [(vk::ShaderStageFlags::VERTEX, *vertex), (vk::ShaderStageFlags::FRAGMENT, *fragment)].map(
        |(stage, module)| {
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
        },
    );
    let input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterisation = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let replace =
        [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&replace);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut rendering =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(std::slice::from_ref(&format));
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterisation)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    let pipeline = device.own("vkCreateGraphicsPipelines", |raw| {
        // SAFETY: the stages have no inputs, and use only the one binding that the layout has.
        only_pipeline(unsafe { raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    });
    Ok(pipeline?.named("mipmaps"))
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use std::path::Path;

    use shaderc::{CompileOptions, Compiler, ShaderKind};

    /// Each module carries its source as debugging information. `scripts/compile-stock` has this write stale ones anew.
    #[test]
    fn the_mipmap_shaders_are_up_to_date() {
        for (name, kind) in [("reduce.vert", ShaderKind::Vertex), ("reduce.frag", ShaderKind::Fragment)] {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/gpu/resources/mipmaps");
            let (source, path) =
                (std::fs::read_to_string(folder.join(name)).unwrap(), folder.join(format!("{name}.spv")));
            if !String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(&source) {
                assert!(
                    std::env::var_os("ASHFX_COMPILE_STOCK").is_some(),
                    "{name} changed; run scripts/compile-stock"
                );
                let mut options = CompileOptions::new().unwrap();
                options.set_generate_debug_info();
                let module =
                    Compiler::new().unwrap().compile_into_spirv(&source, kind, name, "main", Some(&options));
                std::fs::write(path, module.unwrap().as_binary_u8()).unwrap();
            }
        }
    }
}
