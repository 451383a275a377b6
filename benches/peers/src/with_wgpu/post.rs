//! The post chain: as a pass for each effect, merged into one pass, and merged into one dispatch.

use anyhow::Result;
use wgpu::{BindingResource, ShaderStages, TextureUsages, TextureViewDimension};

use super::frames::{Stamps, Work};
use super::gpu::{FORMAT, Gpu, Merging, begin_pass, sampled_texture};
use crate::common::scene::{HEIGHT, Scene, WIDTH};
use crate::common::shaders::POST_CHAIN;

const GROUP_WIDTH: u32 = 16;
const GROUP_HEIGHT: u32 = 8;
const _: () = assert!(WIDTH.is_multiple_of(GROUP_WIDTH) && HEIGHT.is_multiple_of(GROUP_HEIGHT));

/// The uniforms of each effect, as a vector.
type Settings = [[f32; 4]; POST_CHAIN.len()];

fn settings() -> Settings {
    POST_CHAIN
        .map(|pass| std::array::from_fn(|index| pass.uniforms.get(index).map_or(0.0, |uniform| uniform.1)))
}

fn shader(gpu: &Gpu) -> wgpu::ShaderModule {
    let ports = include_str!("post.wgsl");
    gpu.shader(&format!("const GROUP_WIDTH = {GROUP_WIDTH};\nconst GROUP_HEIGHT = {GROUP_HEIGHT};\n{ports}"))
}

fn input(gpu: &Gpu, scene: &Scene) -> wgpu::TextureView {
    gpu.texture(scene.textures[0].dimensions(), &scene.textures[0]).create_view(&Default::default())
}

pub struct RasterChain {
    /// Each with the group of the texture that it reads.
    passes: Vec<(wgpu::RenderPipeline, wgpu::BindGroup)>,
    /// The passes draw to these in turn.
    targets: [wgpu::TextureView; 2],
    settings: Settings,
}

impl RasterChain {
    pub fn separate(gpu: &Gpu, scene: &Scene) -> Self {
        Self::new(gpu, scene, &POST_CHAIN.map(|pass| pass.shader.name))
    }

    pub fn merged(gpu: &Gpu, scene: &Scene) -> Self {
        Self::new(gpu, scene, &["merged"])
    }

    fn new(gpu: &Gpu, scene: &Scene, entry_points: &[&str]) -> Self {
        let module = shader(gpu);
        let group_layout =
            gpu.group_layout(ShaderStages::FRAGMENT, &[sampled_texture(TextureViewDimension::D2)]);
        let layout = gpu.pipeline_layout(&[&group_layout], size_of::<Settings>());
        let targets =
            [(); 2].map(|()| gpu.target(TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING));
        let input = input(gpu, scene);
        let sources = [&input].into_iter().chain(targets.iter().cycle());
        let passes = entry_points.iter().zip(sources).map(|(entry_point, source)| {
            let group = gpu.group(&group_layout, &[BindingResource::TextureView(source)]);
            (gpu.pipeline(&layout, &module, entry_point, None, Merging::Replace), group)
        });
        Self { passes: passes.collect(), targets, settings: settings() }
    }
}

impl Work for RasterChain {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder, _: &Scene, stamps: Stamps) -> Result<u32> {
        // SAFETY: each pass writes every pixel, without blending.
        let discard = wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() });
        for (index, (pipeline, source)) in self.passes.iter().enumerate() {
            let stamps = stamps.for_render_pass(index, self.passes.len());
            let mut pass = begin_pass(encoder, &self.targets[index % 2], discard, None, stamps);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, source, &[]);
            pass.set_immediates(0, bytemuck::bytes_of(&self.settings));
            pass.draw(0..3, 0..1);
        }
        Ok(self.passes.len() as u32)
    }

    fn target(&self) -> &wgpu::TextureView {
        &self.targets[(self.passes.len() - 1) % 2]
    }
}

pub struct ComputeChain {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    target: wgpu::TextureView,
    settings: Settings,
}

impl ComputeChain {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Self {
        let storage = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: FORMAT,
            view_dimension: TextureViewDimension::D2,
        };
        let group_layout =
            gpu.group_layout(ShaderStages::COMPUTE, &[sampled_texture(TextureViewDimension::D2), storage]);
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&gpu.pipeline_layout(&[&group_layout], size_of::<Settings>())),
            module: &shader(gpu),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let target = gpu.target(TextureUsages::STORAGE_BINDING);
        let group =
            gpu.group(&group_layout, &[&input(gpu, scene), &target].map(BindingResource::TextureView));
        Self { pipeline, group, target, settings: settings() }
    }
}

impl Work for ComputeChain {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder, _: &Scene, stamps: Stamps) -> Result<u32> {
        let timestamp_writes = Some(stamps.for_compute_pass());
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_immediates(0, bytemuck::bytes_of(&self.settings));
        pass.dispatch_workgroups(WIDTH / GROUP_WIDTH, HEIGHT / GROUP_HEIGHT, 1);
        Ok(1)
    }

    fn target(&self) -> &wgpu::TextureView {
        &self.target
    }
}
