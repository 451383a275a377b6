//! Instanced sprites.

use anyhow::{Context, Result};
use wgpu::{BindingResource, BindingType, BufferUsages, ShaderStages};

use super::frames::{Stamps, Work};
use super::gpu::{Gpu, Merging, begin_pass, sampled_texture};
use crate::common::record::{Record, records};
use crate::common::scene::{Blend, CLEAR, Kind, SWITCH_CYCLE, Scene};
use crate::common::shaders::{Rainbow, SWITCHED};

const INSTANCES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Record>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32, 2 => Unorm8x4, 3 => Uint32],
};
const TEXTURE_ARRAY: wgpu::TextureViewDimension = wgpu::TextureViewDimension::D2Array;

#[derive(Clone, Copy, PartialEq)]
pub enum Batching {
    /// A draw for each change of texture, uniforms or pipeline. Uniforms are picked by a dynamic offset.
    DrawPerChange,
    /// Textures in an array and uniforms in a storage buffer, for shaders that were rewritten to suit.
    OneDraw,
    /// One draw of solid sprites, from the last to the first, so that a depth test spares what is hidden.
    FrontToBack,
}

pub struct Sprites {
    queue: wgpu::Queue,
    batching: Batching,
    target: wgpu::TextureView,
    depth: Option<wgpu::TextureView>,
    instances: wgpu::Buffer,
    textures: Vec<wgpu::BindGroup>,
    rainbows: Option<RainbowBuffer>,
    /// One, or one for each state of [`SWITCH_CYCLE`].
    pipelines: Vec<wgpu::RenderPipeline>,
}

impl Sprites {
    pub fn new(gpu: &Gpu, scene: &Scene, batching: Batching) -> Self {
        let (texture_layout, textures) = bind_textures(gpu, scene, batching);
        let rainbows = (scene.kind == Kind::Effects).then(|| RainbowBuffer::new(gpu, scene, batching));
        let layout = match &rainbows {
            Some(rainbows) => gpu.pipeline_layout(&[&texture_layout, &rainbows.layout], 0),
            None => gpu.pipeline_layout(&[&texture_layout], 0),
        };

        let states = match (scene.kind, batching) {
            (Kind::Switches, _) => {
                SWITCH_CYCLE.map(|(shader, blend)| (SWITCHED[shader].name, blend)).to_vec()
            }
            (Kind::Effects, Batching::DrawPerChange) => vec![("rainbow_from_uniform", Blend::Normal)],
            (Kind::Effects, Batching::OneDraw) => vec![("rainbow_from_storage", Blend::Normal)],
            (_, Batching::FrontToBack) => vec![("solid", Blend::Normal)],
            _ => vec![("plain", Blend::Normal)],
        };
        let is_layered = batching == Batching::OneDraw && scene.textures.len() > 1;
        let module = gpu.shader(&format!("const LAYERED = {is_layered};\n{}", include_str!("sprites.wgsl")));
        let depth = (batching == Batching::FrontToBack).then(|| gpu.depth_buffer());
        let merging =
            |blend| if depth.is_some() { Merging::Nearest } else { Merging::Blend(blend_state(blend)) };
        let link = |(entry, blend)| gpu.pipeline(&layout, &module, entry, Some(INSTANCES), merging(blend));
        let pipelines = states.into_iter().map(link).collect();

        let instance_bytes = scene.sprites.len() * size_of::<Record>();
        Self {
            queue: gpu.queue.clone(),
            batching,
            target: gpu.target(wgpu::TextureUsages::RENDER_ATTACHMENT),
            instances: gpu.buffer(instance_bytes, BufferUsages::VERTEX | BufferUsages::COPY_DST),
            textures,
            rainbows,
            pipelines,
            depth,
        }
    }

    /// Writes straight into wgpu's staging memory, which saves a copy.
    fn upload(&self, scene: &Scene) -> Result<()> {
        let staging = |buffer: &wgpu::Buffer| {
            let view = wgpu::BufferSize::new(buffer.size())
                .and_then(|all| self.queue.write_buffer_with(buffer, 0, all));
            view.context("no staging memory")
        };
        let mut view = staging(&self.instances)?;
        let (slots, _) = view.slice(..).into_chunks::<{ size_of::<Record>() }>();
        match self.batching {
            Batching::FrontToBack => slots.write_iter(records(scene).rev().map(bytemuck::cast)),
            _ => slots.write_iter(records(scene).map(bytemuck::cast)),
        }

        if let Some(RainbowBuffer { buffer, stride, .. }) = &self.rainbows {
            let mut view = staging(buffer)?;
            if *stride == size_of::<Rainbow>() {
                view.copy_from_slice(bytemuck::cast_slice(&scene.rainbows));
            } else {
                for (start, rainbow) in (0..).step_by(*stride).zip(&scene.rainbows) {
                    view.slice(start..start + size_of::<Rainbow>())
                        .copy_from_slice(bytemuck::bytes_of(rainbow));
                }
            }
        }
        Ok(())
    }

    /// Sets only what differs from the sprite before.
    fn draw_one_by_one(&self, pass: &mut wgpu::RenderPass, scene: &Scene) {
        for (index, sprite) in scene.sprites.iter().enumerate() {
            if self.pipelines.len() > 1 {
                pass.set_pipeline(&self.pipelines[index % self.pipelines.len()]);
            }
            if self.textures.len() > 1 {
                pass.set_bind_group(0, &self.textures[sprite.texture as usize], &[]);
            }
            if let Some(rainbows) = &self.rainbows {
                pass.set_bind_group(1, &rainbows.group, &[(index * rainbows.stride) as u32]);
            }
            pass.draw(0..4, index as u32..index as u32 + 1);
        }
    }
}

impl Work for Sprites {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, stamps: Stamps) -> Result<u32> {
        self.upload(scene)?;
        let [r, g, b, a] = CLEAR.map(|channel| f64::from(channel) / 255.0);
        let clear = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a });
        let mut pass =
            begin_pass(encoder, &self.target, clear, self.depth.as_ref(), stamps.for_render_pass(0, 1));
        pass.set_pipeline(&self.pipelines[0]);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.set_bind_group(0, &self.textures[0], &[]);

        let count = scene.sprites.len() as u32;
        let uniforms_change = self.rainbows.is_some() && self.batching == Batching::DrawPerChange;
        if uniforms_change || self.textures.len() > 1 || self.pipelines.len() > 1 {
            self.draw_one_by_one(&mut pass, scene);
            return Ok(count);
        }
        if let Some(rainbows) = &self.rainbows {
            pass.set_bind_group(1, &rainbows.group, &[]);
        }
        pass.draw(0..4, 0..count);
        Ok(1)
    }

    fn target(&self) -> &wgpu::TextureView {
        &self.target
    }
}

/// Every sprite's uniforms.
struct RainbowBuffer {
    buffer: wgpu::Buffer,
    stride: usize,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl RainbowBuffer {
    fn new(gpu: &Gpu, scene: &Scene, batching: Batching) -> Self {
        let one = size_of::<Rainbow>();
        let (ty, usage, stride, window) = if batching == Batching::OneDraw {
            (wgpu::BufferBindingType::Storage { read_only: true }, BufferUsages::STORAGE, one, None)
        } else {
            let stride =
                one.next_multiple_of(gpu.device.limits().min_uniform_buffer_offset_alignment as usize);
            (
                wgpu::BufferBindingType::Uniform,
                BufferUsages::UNIFORM,
                stride,
                wgpu::BufferSize::new(one as u64),
            )
        };
        let buffer = gpu.buffer(stride * scene.rainbows.len(), usage | BufferUsages::COPY_DST);
        // With the size in the layout, wgpu does not check it again on every draw.
        let min_binding_size = wgpu::BufferSize::new(one as u64);
        let binding = BindingType::Buffer { ty, has_dynamic_offset: window.is_some(), min_binding_size };
        let layout = gpu.group_layout(ShaderStages::FRAGMENT, &[binding]);
        let resource =
            BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset: 0, size: window });
        Self { group: gpu.group(&layout, &[resource]), buffer, stride, layout }
    }
}

/// A group for each texture, or one for an array of them all.
fn bind_textures(
    gpu: &Gpu,
    scene: &Scene,
    batching: Batching,
) -> (wgpu::BindGroupLayout, Vec<wgpu::BindGroup>) {
    let types = [sampled_texture(TEXTURE_ARRAY), BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
    let layout = gpu.group_layout(ShaderStages::FRAGMENT, &types);
    let nearest = gpu.device.create_sampler(&Default::default());
    let bind = |pixels: &[u8]| {
        let as_array = wgpu::TextureViewDescriptor { dimension: Some(TEXTURE_ARRAY), ..Default::default() };
        let view = gpu.texture(scene.textures[0].dimensions(), pixels).create_view(&as_array);
        gpu.group(&layout, &[BindingResource::TextureView(&view), BindingResource::Sampler(&nearest)])
    };
    let groups = match batching {
        Batching::OneDraw => vec![bind(&scene.texture_layers())],
        _ => scene.textures.iter().map(|texture| bind(texture)).collect(),
    };
    (layout, groups)
}

fn blend_state(blend: Blend) -> wgpu::BlendState {
    let mut state = wgpu::BlendState::ALPHA_BLENDING;
    if let Blend::Additive = blend {
        state.color.dst_factor = wgpu::BlendFactor::One;
    }
    state
}
