//! The wgpu commands that go ahead of each recording, so that wgpu knows what it uses.
//!
//! wgpu then keeps those textures and buffers alive, and gives them the layouts and barriers that the recording expects. It also zeroes a
//! texture only when one of its own passes first needs the pixels. So a pass that draws nothing needs them here: else
//! we would read what the memory held before, and wgpu would later wipe what we drew.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wgpu::{BufferTransition, BufferUses, TextureFormat, TextureTransition, TextureUses};

use super::device::Host;
use super::textures::{Import, View};
use crate::Result;

pub(super) struct Preparation {
    textures: Reader,
    /// Made on first use, since a device's limits may allow no storage buffers.
    storage: Option<Reader>,
    /// Something for the readers to draw on, where there is no target.
    texel: wgpu::TextureView,
}

/// A bind group counts as read only in a draw, which takes a pipeline.
struct Reader {
    layout: wgpu::BindGroupLayout,
    pipelines: FxHashMap<TextureFormat, wgpu::RenderPipeline>,
}

/// What one recording uses.
pub(super) struct Uses<'a> {
    pub target: Option<&'a View>,
    pub imports: &'a [&'a Import],
    pub exports: Vec<&'a wgpu::Texture>,
    pub buffers: Vec<(&'a wgpu::Buffer, BufferUses)>,
}

const LABEL: Option<&str> = Some("ashfx");
const TEXEL: TextureFormat = TextureFormat::Rgba8Unorm;
const NOTHING: &str = "
    @vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(); }";

impl Preparation {
    pub fn new(host: &Host) -> Result<Self> {
        let ty = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let desc = wgpu::TextureDescriptor {
            label: LABEL,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TEXEL,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texel = host.catch(|| host.device.create_texture(&desc).create_view(&Default::default()))?;
        Ok(Self { textures: Reader::new(host, ty)?, storage: None, texel })
    }

    pub fn bind_texture(&self, device: &wgpu::Device, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.textures.bind(device, wgpu::BindingResource::TextureView(view))
    }

    /// Has wgpu zero what nobody has written of a buffer. Unlike a texture, it can never count as unwritten again.
    ///
    /// wgpu refuses this if the buffer is another device's, or is mapped.
    pub fn zero_unwritten(&mut self, host: &Host, buffer: &wgpu::Buffer, state: BufferUses) -> Result<()> {
        let is_storage = state.contains(BufferUses::STORAGE_READ_ONLY) && !state.contains(BufferUses::VERTEX);
        if is_storage && self.storage.is_none() {
            let ty = wgpu::BufferBindingType::Storage { read_only: true };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            self.storage = Some(Reader::new(host, ty)?);
        }
        host.catch(|| {
            let mut encoder = new_encoder(&host.device);
            encoder
                .transition_resources([BufferTransition { buffer, state }].into_iter(), std::iter::empty());
            let mut pass = begin_pass(&mut encoder, &self.texel);
            if state.contains(BufferUses::VERTEX) {
                pass.set_vertex_buffer(0, buffer.slice(..));
            } else if let Some(reader) = self.storage.as_ref().filter(|_| is_storage) {
                pass.set_pipeline(&reader.pipelines[&TEXEL]);
                pass.set_bind_group(0, &reader.bind(&host.device, buffer.as_entire_binding()), &[]);
                pass.draw(0..0, 0..0);
            }
            drop(pass);
            host.submit(&[encoder.finish()]);
        })
    }

    /// After these, the target's view is in `COLOR_ATTACHMENT_OPTIMAL` and the rest in `SHADER_READ_ONLY_OPTIMAL`.
    /// The encoder is for the recording.
    pub fn commands(
        &mut self,
        host: &Host,
        uses: &Uses<'_>,
    ) -> Result<(Vec<wgpu::CommandBuffer>, wgpu::CommandEncoder)> {
        // One pass serves the target and the imports, since each costs a framebuffer and two command buffers.
        let (view, format) = uses.target.map_or((&self.texel, TEXEL), |it| (&it.view, it.wgpu_format));
        let reader = (!uses.imports.is_empty()).then(|| self.textures.pipeline(host, format)).transpose()?;
        let has_pass = uses.target.is_some() || reader.is_some();
        let has_transitions = !uses.exports.is_empty() || !uses.buffers.is_empty();
        host.catch(|| {
            let mut commands = Vec::with_capacity(3);
            // wgpu makes swapchain textures ready to present after the first command buffer of a submission, whichever
            // uses them. That must not be the one that sets their layouts.
            if uses.imports.iter().map(|import| &import.view).chain(uses.target).any(|it| it.may_present) {
                commands.push(new_encoder(&host.device).finish());
            }
            if has_pass || has_transitions {
                let mut encoder = new_encoder(&host.device);
                if has_transitions {
                    let buffers =
                        uses.buffers.iter().map(|&(buffer, state)| BufferTransition { buffer, state });
                    let at_rest = |&texture| TextureTransition {
                        texture,
                        selector: None,
                        state: TextureUses::RESOURCE,
                    };
                    encoder.transition_resources(buffers, uses.exports.iter().map(at_rest));
                }
                if has_pass {
                    let mut pass = begin_pass(&mut encoder, view);
                    reader.into_iter().for_each(|pipeline| pass.set_pipeline(pipeline));
                    for import in uses.imports {
                        pass.set_bind_group(0, &import.bind_group, &[]);
                        pass.draw(0..0, 0..0);
                    }
                }
                commands.push(encoder.finish());
            }
            (commands, new_encoder(&host.device))
        })
    }
}

impl Reader {
    /// It starts with the pipeline for [`TEXEL`].
    fn new(host: &Host, ty: wgpu::BindingType) -> Result<Self> {
        let entry = wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let desc = wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &[entry] };
        let layout = host.catch(|| host.device.create_bind_group_layout(&desc))?;
        let mut reader = Self { layout, pipelines: FxHashMap::default() };
        reader.pipeline(host, TEXEL)?;
        Ok(reader)
    }

    fn pipeline(&mut self, host: &Host, format: TextureFormat) -> Result<&wgpu::RenderPipeline> {
        Ok(match self.pipelines.entry(format) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                place.insert(host.catch(|| new_pipeline(&host.device, &self.layout, format))?)
            }
        })
    }

    fn bind(&self, device: &wgpu::Device, resource: wgpu::BindingResource<'_>) -> wgpu::BindGroup {
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout: &self.layout, entries })
    }
}

fn new_pipeline(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    format: TextureFormat,
) -> wgpu::RenderPipeline {
    let layouts =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
    // Given the text, a debug build of wgpu puts that in the SPIR-V, which older validation layers then reject.
    let parsed = wgpu::naga::front::wgsl::parse_str(NOTHING).expect("it is valid WGSL");
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(parsed));
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn new_encoder(device: &wgpu::Device) -> wgpu::CommandEncoder {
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
