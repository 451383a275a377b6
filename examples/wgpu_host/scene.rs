//! The engine's own 3D pass, in plain wgpu.

use ashfx::bytemuck;
use ashfx::glam::{Vec3, camera};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

pub const SIZE: (u32, u32) = (1280, 720);
const COLOUR: Format = Format::Rgba8UnormSrgb;
const DEPTH: Format = Format::Depth32Float;
const SAMPLES: u32 = 4;
/// The pillars and the sky.
const CUBES: u32 = 48 * 48 + 1;

pub struct Scene {
    pub picture: wgpu::Texture,
    multisampled: wgpu::TextureView,
    depth: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Scene {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("pillars"),
            layout: None,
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
                targets: &[Some(COLOUR.into())],
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let camera = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 80,
            usage,
            mapped_at_creation: false,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let [multisampled, depth] = [COLOUR, DEPTH].map(|format| {
            texture(device, format, SAMPLES, Usage::RENDER_ATTACHMENT).create_view(&Default::default())
        });
        let picture = texture(device, COLOUR, 1, Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING);
        Self { picture, multisampled, depth, pipeline, camera, bind_group }
    }

    pub fn draw(&self, device: &wgpu::Device, queue: &wgpu::Queue, time: f32) {
        let (sin, cos) = (0.6 + 0.1 * time).sin_cos();
        let eye = Vec3::new(20.0 * cos, 9.0, 20.0 * sin);
        let projection =
            camera::rh::proj::directx::perspective(0.8, SIZE.0 as f32 / SIZE.1 as f32, 0.5, 400.0);
        let to_clip = projection * camera::rh::view::look_at_mat4(eye, Vec3::Y * 2.5, Vec3::Y);
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&to_clip));
        queue.write_buffer(&self.camera, 64, bytemuck::bytes_of(&eye.extend(time)));

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.multisampled,
                depth_slice: None,
                resolve_target: Some(&self.picture.create_view(&Default::default())),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Discard,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..36, 0..CUBES);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

pub fn texture(device: &wgpu::Device, format: Format, sample_count: u32, usage: Usage) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE.0, height: SIZE.1, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
