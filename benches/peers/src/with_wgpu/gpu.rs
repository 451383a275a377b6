//! The wgpu device, and the resources that sprites and post chains both make.

use anyhow::{Context, Result};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, TextureUsages};

use crate::common::scene::{HEIGHT, WIDTH};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
}

impl Gpu {
    pub fn new() -> Result<Self> {
        // Without flags there is no validation beyond wgpu's own, as in a shipped game.
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted)).context("no Vulkan device")?;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::IMMEDIATES,
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        Ok(Self { device, queue, name: adapter.get_info().name })
    }

    /// Compiles WGSL that may use `WIDTH`, `HEIGHT` and the functions of `colour.wgsl`.
    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let colour = include_str!("colour.wgsl");
        let source = format!("const WIDTH = {WIDTH};\nconst HEIGHT = {HEIGHT};\n{colour}{source}");
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A texture to sample, with as many layers as `pixels` holds.
    pub fn texture(&self, size: (u32, u32), pixels: &[u8]) -> wgpu::Texture {
        let layers = pixels.len() as u32 / (size.0 * size.1 * 4);
        let descriptor = describe_texture(size, layers, TextureUsages::TEXTURE_BINDING);
        self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), pixels)
    }

    /// A texture of the scenes' size, which can be read back.
    pub fn target(&self, usage: TextureUsages) -> wgpu::TextureView {
        let descriptor = describe_texture((WIDTH, HEIGHT), 1, usage | TextureUsages::COPY_SRC);
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// A depth buffer of the scenes' size.
    pub fn depth_buffer(&self) -> wgpu::TextureView {
        let descriptor = describe_texture((WIDTH, HEIGHT), 1, TextureUsages::RENDER_ATTACHMENT);
        self.device
            .create_texture(&wgpu::TextureDescriptor { format: DEPTH, ..descriptor })
            .create_view(&Default::default())
    }

    /// A group's layout, with bindings numbered from zero.
    pub fn group_layout(
        &self,
        visibility: wgpu::ShaderStages,
        types: &[BindingType],
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn group(&self, layout: &wgpu::BindGroupLayout, resources: &[BindingResource]) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn pipeline_layout(
        &self,
        groups: &[&wgpu::BindGroupLayout],
        immediates: usize,
    ) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
            immediate_size: immediates as u32,
        })
    }

    /// A pipeline for triangle strips, whose vertex stage is the only one in `module`.
    pub fn pipeline(
        &self,
        layout: &wgpu::PipelineLayout,
        module: &wgpu::ShaderModule,
        fragment: &str,
        instances: Option<wgpu::VertexBufferLayout>,
        merging: Merging,
    ) -> wgpu::RenderPipeline {
        let blend = if let Merging::Blend(state) = merging { Some(state) } else { None };
        let nearest = wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: instances.map(Some).as_slice(),
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: (merging == Merging::Nearest).then_some(nearest),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// How a fragment meets its target.
#[derive(Clone, Copy, PartialEq)]
pub enum Merging {
    Replace,
    Blend(wgpu::BlendState),
    /// It replaces what is farther.
    Nearest,
}

pub fn sampled_texture(view_dimension: wgpu::TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type: Default::default(), view_dimension, multisampled: false }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    depth: Option<&wgpu::TextureView>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
    let depth =
        depth.map(|view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        depth_stencil_attachment: depth,
        timestamp_writes,
        ..Default::default()
    })
}

fn describe_texture(
    (width, height): (u32, u32),
    layers: u32,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
