//! The Vulkan objects that draw a mipmap level from the one before.

use std::collections::hash_map::Entry;
use std::iter::once;

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::descriptors::{layout_binding, new_pipeline_layout, new_set_layout};
use super::pipelines::GraphicsDesc;
use super::{Loads, RenderPasses, Texture, image_info, new_framebuffer, new_sets, new_view, write_to};
use crate::Result;
use crate::gpu::device::{Access, Attachments, Device, Owned, is_float};
use crate::list::Raster;
use crate::types::Primitive;

const VERTEX: &[u8] = include_bytes!("reduce.vert.spv");
const FRAGMENT: &[u8] = include_bytes!("reduce.frag.spv");

/// What all textures share, in the order of destruction.
pub(crate) struct MipmapPipelines {
    pub pipelines: FxHashMap<vk::Format, Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: Owned<vk::DescriptorSetLayout>,
}

/// All that one texture needs. It is made with the texture, so that building its levels cannot fail.
pub(crate) struct LevelDraws {
    pub render_pass: vk::RenderPass,
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    faces: usize,
    /// For each face of each level, a set that reads it, a framebuffer that draws on it, and their view of it.
    images: Vec<(vk::DescriptorSet, Owned<vk::Framebuffer>, Owned<vk::ImageView>)>,
    _pool: Owned<vk::DescriptorPool>,
}

impl MipmapPipelines {
    pub fn new(device: &Device) -> Result<Self> {
        let bindings = [layout_binding(0, Type::SAMPLED_IMAGE, 1)];
        let set_layout = new_set_layout(device, &bindings, Default::default())?;
        let layout = new_pipeline_layout(device, &[*set_layout])?;
        Ok(Self { pipelines: FxHashMap::default(), layout, set_layout })
    }

    /// The texture is flat or a cube, and can be both sampled and drawn on.
    pub fn draws_for(
        &mut self,
        device: &Device,
        passes: &RenderPasses,
        texture: &Texture,
    ) -> Result<LevelDraws> {
        let attachments =
            Attachments::new(once(texture.format), vk::Format::UNDEFINED, vk::SampleCountFlags::TYPE_1);
        let overwrite = Loads { colour: vk::AttachmentLoadOp::DONT_CARE, ..Loads::default() };
        let render_pass = passes.get(device, &attachments, overwrite)?;
        let layout = *self.layout;
        let pipeline = match self.pipelines.entry(texture.format) {
            Entry::Occupied(known) => **known.get(),
            Entry::Vacant(place) => **place.insert(new_pipeline(device, passes, layout, attachments)?),
        };
        let (whole, faces) = (texture.range, texture.range.layer_count);
        let count = whole.level_count * faces;
        let (pool, sets) =
            new_sets(device, *self.set_layout, count, &[(Type::SAMPLED_IMAGE, 1)], Default::default())?;
        let image = |(index, set): (u32, _)| {
            let level = whole.base_mip_level(index / faces).level_count(1);
            let range = level.base_array_layer(index % faces).layer_count(1);
            let view = new_view(device, texture.image, texture.format, vk::ImageViewType::TYPE_2D, range)?;
            let read = [image_info(*view, Access::SAMPLED)];
            let write = write_to(set, 0, Type::SAMPLED_IMAGE).image_info(&read);
            // SAFETY: the set is new, and the view is alive.
            unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
            let size = texture.size_of_level(index / faces).truncate();
            Ok((set, new_framebuffer(device, render_pass, &[*view], size)?, view))
        };
        let images = (0..).zip(sets).map(image).collect::<Result<_>>()?;
        Ok(LevelDraws { render_pass, pipeline, layout, faces: faces as usize, images, _pool: pool })
    }
}

impl LevelDraws {
    /// For each face of a level other than the first: a set that reads the level before, and a framebuffer.
    pub fn faces(&self, level: u32) -> impl Iterator<Item = (vk::DescriptorSet, vk::Framebuffer)> {
        let faces_of = |level: u32| &self.images[level as usize * self.faces..][..self.faces];
        faces_of(level - 1)
            .iter()
            .zip(faces_of(level))
            .map(|((larger, ..), (_, framebuffer, _))| (*larger, **framebuffer))
    }
}

fn new_pipeline(
    device: &Device,
    passes: &RenderPasses,
    layout: vk::PipelineLayout,
    attachments: Attachments,
) -> Result<Owned<vk::Pipeline>> {
    let code = [VERTEX, FRAGMENT].map(bytemuck::pod_collect_to_vec::<u8, u32>);
    let replace =
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let desc = GraphicsDesc {
        layout,
        code: [&code[0], &code[1]],
        // The shader has only the first: whether the format is normalised.
        constants: [vk::Bool32::from(!is_float(attachments.colours()[0])), 0],
        input: &Default::default(),
        primitive: Primitive::Triangles,
        raster: Raster::default(),
        attachments,
        blends: &[replace],
    };
    Ok(desc.create(device, passes, vk::PipelineCache::null())?.named("mipmaps"))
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
