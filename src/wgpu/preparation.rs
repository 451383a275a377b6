//! The wgpu commands that go ahead of each recording, so that wgpu knows what it uses.
//!
//! wgpu then keeps those textures and buffers alive, and gives them the layouts and barriers that the recording expects. It also zeroes a
//! texture only when one of its own passes first needs the pixels. So a pass that draws nothing needs them here: else
//! we would read what the memory held before, and wgpu would later wipe what we drew.

use std::sync::OnceLock;

use wgpu::{BufferTransition, BufferUses, TextureTransition, TextureUses};

pub(super) struct Preparation {
    textures: Reader,
    /// Made on first use, since a device's limits may allow no storage buffers.
    storage: OnceLock<Reader>,
    /// Something for the readers to draw on.
    texel: wgpu::TextureView,
}

/// A bind group counts as read only in a draw, which takes a pipeline.
struct Reader {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

/// What one recording uses.
pub(super) struct Uses<'a> {
    pub target: Option<&'a wgpu::TextureView>,
    pub bind_groups: Vec<&'a wgpu::BindGroup>,
    pub sampled: Vec<&'a wgpu::Texture>,
    pub buffers: Vec<(&'a wgpu::Buffer, BufferUses)>,
    /// One of the textures may be a swapchain's.
    pub may_present: bool,
}

const LABEL: Option<&str> = Some("ashfx");
const TEXEL: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
const NOTHING: &str = "
    @vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(); }";

impl Preparation {
    pub fn new(device: &wgpu::Device) -> Self {
        let ty = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let texel = device.create_texture(&wgpu::TextureDescriptor {
            label: LABEL,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TEXEL,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self {
            textures: Reader::new(device, ty),
            storage: OnceLock::new(),
            texel: texel.create_view(&Default::default()),
        }
    }

    pub fn bind_texture(&self, device: &wgpu::Device, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.textures.bind(device, wgpu::BindingResource::TextureView(view))
    }

    /// Has wgpu zero what nobody has written of a buffer. Unlike a texture, it can never count as unwritten again.
    pub fn zero_unwritten(
        &self,
        device: &wgpu::Device,
        buffer: &wgpu::Buffer,
        state: BufferUses,
    ) -> wgpu::CommandBuffer {
        let mut encoder = new_encoder(device);
        encoder.transition_resources([BufferTransition { buffer, state }].into_iter(), std::iter::empty());
        let mut pass = begin_pass(&mut encoder, &self.texel);
        if state.contains(BufferUses::VERTEX) {
            pass.set_vertex_buffer(0, buffer.slice(..));
        } else if state.contains(BufferUses::STORAGE_READ_ONLY) {
            let ty = wgpu::BufferBindingType::Storage { read_only: true };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            let reader = self.storage.get_or_init(|| Reader::new(device, ty));
            pass.set_pipeline(&reader.pipeline);
            pass.set_bind_group(0, &reader.bind(device, buffer.as_entire_binding()), &[]);
            pass.draw(0..0, 0..0);
        }
        drop(pass);
        encoder.finish()
    }

    /// After these, the target's view is in `COLOR_ATTACHMENT_OPTIMAL` and the rest in `SHADER_READ_ONLY_OPTIMAL`.
    pub fn commands(&self, device: &wgpu::Device, uses: &Uses<'_>) -> Vec<wgpu::CommandBuffer> {
        let mut commands = Vec::with_capacity(3);
        // wgpu makes swapchain textures ready to present after the first command buffer of a submission, whichever
        // uses them. That must not be the one that sets their layouts.
        if uses.may_present {
            commands.push(new_encoder(device).finish());
        }
        if uses.target.is_none() && uses.sampled.is_empty() && uses.buffers.is_empty() {
            return commands;
        }
        let mut encoder = new_encoder(device);
        if !uses.bind_groups.is_empty() {
            let mut pass = begin_pass(&mut encoder, &self.texel);
            pass.set_pipeline(&self.textures.pipeline);
            for &group in &uses.bind_groups {
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..0, 0..0);
            }
        }
        if let Some(target) = uses.target {
            drop(begin_pass(&mut encoder, target));
        }
        let buffers = uses.buffers.iter().map(|&(buffer, state)| BufferTransition { buffer, state });
        let at_rest = |&texture| TextureTransition { texture, selector: None, state: TextureUses::RESOURCE };
        encoder.transition_resources(buffers, uses.sampled.iter().map(at_rest));
        commands.push(encoder.finish());
        commands
    }
}

impl Reader {
    fn new(device: &wgpu::Device, ty: wgpu::BindingType) -> Self {
        let entry = wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &[entry] });
        let layouts =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        // Given the text, a debug build of wgpu puts that in the SPIR-V, which older validation layers then reject.
        let parsed = wgpu::naga::front::wgsl::parse_str(NOTHING).expect("it is valid WGSL");
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(parsed));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: Some(&device.create_pipeline_layout(&layouts)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TEXEL.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { layout, pipeline }
    }

    fn bind(&self, device: &wgpu::Device, resource: wgpu::BindingResource<'_>) -> wgpu::BindGroup {
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout: &self.layout, entries })
    }
}

pub(super) fn new_encoder(device: &wgpu::Device) -> wgpu::CommandEncoder {
    device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: LABEL })
}

/// A pass that keeps the pixels.
fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: LABEL,
        color_attachments: &[Some(colour)],
        ..Default::default()
    })
}
