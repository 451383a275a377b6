//! The half of a replay that cannot fail: from planned steps to Vulkan commands.

use ash::vk;
use glam::Vec4;

use super::barrier::Barriers;
use super::plan::{Call, Operation, Store, Work};
use super::stream::Stream;
use crate::gpu::device::{Access, Buffer, Device, convert, depth_aspects, srgb_to_linear};
use crate::gpu::recording::Parcel;
use crate::gpu::resources::{IdMap, Resources, SHADER_STAGES, Texture, Transfer, TransferOrder};
use crate::list::{BatchState, Clear, MAX_TARGETS, Target};
use crate::shader::abi::{PushConstants, WORK_GROUP};
use crate::types::{MeshRange, PixelRect, TextureId, VertexSource};

/// The attachments of the open pass.
#[derive(Clone, Copy, PartialEq)]
struct Pass {
    target: Target,
    depth: Option<TextureId>,
}

/// What the command buffer has bound. It starts unknown, since a host may have bound anything.
#[derive(Default)]
struct Bound {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    textures: vk::DescriptorSet,
    steady: Option<u32>,
    constants: Option<PushConstants>,
    vertices: (vk::Buffer, u64),
    view: Option<(PixelRect, PixelRect, u8)>,
}

/// Every `unsafe` block here relies on [`Encoder::new`]'s promise that the command buffer is recording,
/// and on the planner having made the objects that a step names.
pub(crate) struct Encoder<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    pub textures: &'a mut IdMap<Texture>,
    pub buffers: &'a IdMap<Buffer>,
    pub stream: &'a Stream,
    pub barriers: &'a mut Barriers,
    parcel: &'a Parcel,
    pass: Option<Pass>,
    bound: Bound,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// `commands` is of this device and is recording, and nothing else touches it while the encoder lives.
    pub unsafe fn new(
        resources: &'a mut Resources,
        barriers: &'a mut Barriers,
        parcel: &'a Parcel,
        commands: vk::CommandBuffer,
    ) -> Self {
        let Resources { device, textures, buffers, .. } = resources;
        let stream = &parcel.stream;
        Self {
            device,
            commands,
            textures,
            buffers,
            stream,
            barriers,
            parcel,
            pass: None,
            bound: Bound::default(),
        }
    }

    /// Records the steps that need no open pass, and leaves `output` and all else at rest.
    pub fn encode(mut self, output: Option<TextureId>) {
        let parcel = self.parcel;
        self.start();
        let mut fresh_upload = None;
        for step in &parcel.steps {
            let previous_upload = fresh_upload.take();
            match step {
                Operation::Transfer(index) => {
                    let (order, transfer) = &parcel.pending.transfers[*index];
                    if let (TransferOrder::First, Transfer::Upload { texture, .. }) = (order, transfer) {
                        fresh_upload = Some(*texture);
                    }
                    self.end_pass();
                    self.transfer(transfer, fresh_upload.is_some() && fresh_upload == previous_upload);
                }
                Operation::Mipmaps(texture) => {
                    self.end_pass();
                    self.build_mipmaps(*texture);
                }
                Operation::Timestamp(query) => self.timestamp(*query),
                Operation::Clear(clear) => self.clear(clear),
                Operation::Work(work @ Work { call: Call::Dispatch, .. }) => self.dispatch(work),
                Operation::Work(work) => {
                    let state = self.state(work.state);
                    self.begin_pass(self.pass_for(state, state.raster.needs_depth_buffer()), None);
                    self.draw(work);
                }
            }
        }
        self.end_pass();
        if let Some(texture) = output.map(|id| &mut self.textures[id.0])
            && let Some(untouched) = texture.arrives.take()
        {
            self.barriers.leave(texture, untouched);
        }
        self.flush_barriers();
        self.timestamp(1);
    }

    /// Records the steps that were held back for the pass that the host now has open.
    pub fn encode_in_pass(mut self) {
        for step in &self.parcel.held_back {
            match step {
                Operation::Work(work) => self.draw(work),
                Operation::Clear(clear) => {
                    let output = &self.textures[self.state(clear.state).target.textures[0].0];
                    // The host's depth is part of its scene, so a clear of colour spares it.
                    let depth = output.open_pass.filter(|_| clear.colour.is_none());
                    self.clear_within_pass(
                        clear,
                        depth.map_or(vk::Format::UNDEFINED, |pass| pass.depth_format),
                    );
                }
                Operation::Transfer(_) | Operation::Mipmaps(_) | Operation::Timestamp(_) => {}
            }
        }
    }

    fn state(&self, index: u32) -> &'a BatchState {
        &self.parcel.states[index as usize]
    }

    fn start(&mut self) {
        if let Some((pool, count)) = self.parcel.timers.queries() {
            // SAFETY: no pass is open, and the pool's last recording has finished.
            unsafe { self.device.raw().cmd_reset_query_pool(self.commands, pool, 0, count) };
        }
        self.timestamp(0);
        if let Some((mirror, size)) = self.stream.mirror() {
            let region = vk::BufferCopy::default().size(size);
            // SAFETY: the stream sized both buffers for this.
            unsafe {
                self.device.raw().cmd_copy_buffer(self.commands, self.stream.data(), mirror, &[region])
            };
            self.barriers.buffers(Access::COPY_TARGET, Access::DRAW_INPUT);
        }
    }

    /// Marks the start or end of a named pass, for the timers and for debuggers.
    fn timestamp(&mut self, query: u32) {
        let timers = &self.parcel.timers;
        if let Some((pool, _)) = timers.queries() {
            let write = self.device.0.synchronization2.cmd_write_timestamp2_khr;
            // SAFETY: `start` reset the query, and the queue has timestamps.
            unsafe { write(self.commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query) };
        }
        let Some(debug) = &self.device.0.debug else { return };
        let Some(name) = timers.starts(query) else {
            // SAFETY: the timers nest, so this closes a label of ours.
            return unsafe { debug.cmd_end_debug_utils_label(self.commands) };
        };
        let mut text = [0; 64];
        let length = name.floor_char_boundary(text.len() - 1);
        text[..length].copy_from_slice(&name.as_bytes()[..length]);
        let label = vk::DebugUtilsLabelEXT::default()
            .label_name(std::ffi::CStr::from_bytes_until_nul(&text).unwrap_or_default());
        // SAFETY: the extension is enabled.
        unsafe { debug.cmd_begin_debug_utils_label(self.commands, &label) };
    }

    pub fn flush_barriers(&mut self) {
        debug_assert!(self.pass.is_none());
        // SAFETY: every caller has ended the pass.
        unsafe { self.barriers.flush(self.device, self.commands) };
    }

    fn pass_for(&self, state: &BatchState, with_depth: bool) -> Pass {
        let depth = self.textures[state.target.textures[0].0].depth.filter(|_| with_depth);
        Pass { target: state.target, depth }
    }

    /// Calls `visit` with each image of a pass, and its use there.
    fn each_attachment(&mut self, pass: Pass, visit: impl Fn(&mut Barriers, &mut Texture, Access)) {
        for &id in pass.target.textures() {
            for id in [Some(id), self.textures[id.0].multisampled].into_iter().flatten() {
                visit(self.barriers, &mut self.textures[id.0], Access::COLOUR);
            }
        }
        if let Some(id) = pass.depth {
            visit(self.barriers, &mut self.textures[id.0], Access::DEPTH);
        }
    }

    /// Makes `pass` the open one. A `clear` of all of it rides on the load.
    fn begin_pass(&mut self, pass: Pass, clear: Option<&Clear>) {
        if self.pass == Some(pass) {
            return;
        }
        self.end_pass();
        self.each_attachment(pass, Barriers::enter);
        self.flush_barriers();

        let attachment = |view, usage: Access, value: Option<vk::ClearValue>| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(usage.layout)
                .load_op(if value.is_some() {
                    vk::AttachmentLoadOp::CLEAR
                } else {
                    vk::AttachmentLoadOp::LOAD
                })
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(value.unwrap_or_default())
        };
        let mut colours = [vk::RenderingAttachmentInfo::default(); MAX_TARGETS];
        for (index, (colour, id)) in colours.iter_mut().zip(pass.target.textures()).enumerate() {
            let texture = &self.textures[id.0];
            let (view, value) = (
                texture.faces[usize::from(pass.target.face)],
                clear.and_then(|clear| clear_colour(clear, index, texture)),
            );
            *colour = match texture.multisampled {
                None => attachment(view, Access::COLOUR, value),
                Some(samples) => attachment(
                    self.textures[samples.0].faces[usize::from(pass.target.face)],
                    Access::COLOUR,
                    value,
                )
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(view)
                .resolve_image_layout(Access::COLOUR.layout),
            };
        }
        let depth_view = pass.depth.map_or(vk::ImageView::null(), |id| self.textures[id.0].faces[0]);
        let depth = attachment(
            depth_view,
            Access::DEPTH,
            clear.filter(|clear| clear.depth.is_some()).map(clear_depth_stencil),
        );
        let stencil = attachment(
            depth_view,
            Access::DEPTH,
            clear.filter(|clear| clear.stencil.is_some()).map(clear_depth_stencil),
        );
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(self.whole(pass.target)))
            .layer_count(1)
            .color_attachments(&colours[..pass.target.count.into()]);
        if pass.depth.is_some() {
            info = info.depth_attachment(&depth).stencil_attachment(&stencil);
        }
        // SAFETY: the barriers above brought the images, which agree in size and samples, to these layouts.
        unsafe { (self.device.0.rendering.cmd_begin_rendering_khr)(self.commands, &info) };
        self.pass = Some(pass);
    }

    fn end_pass(&mut self) {
        let Some(pass) = self.pass.take() else { return };
        // SAFETY: `begin_pass` opened it.
        unsafe { (self.device.0.rendering.cmd_end_rendering_khr)(self.commands) };
        self.each_attachment(pass, |barriers, texture, usage| barriers.leave(texture, usage));
    }

    fn whole(&self, target: Target) -> PixelRect {
        PixelRect::of_size(self.textures[target.textures[0].0].size.truncate())
    }

    fn clear(&mut self, clear: &Clear) {
        let state = self.state(clear.state);
        let pass = self.pass_for(state, true);
        if self.pass != Some(pass) && state.clip == self.whole(pass.target) {
            return self.begin_pass(pass, Some(clear));
        }
        self.begin_pass(pass, None);
        self.clear_within_pass(
            clear,
            pass.depth.map_or(vk::Format::UNDEFINED, |id| self.textures[id.0].format),
        );
    }

    fn clear_within_pass(&self, clear: &Clear, depth_format: vk::Format) {
        let state = self.state(clear.state);
        let area = [vk::ClearRect { rect: convert::rect(state.clip), base_array_layer: 0, layer_count: 1 }];
        let fill = |aspect_mask, index: usize, clear_value| {
            let attachment = vk::ClearAttachment { aspect_mask, color_attachment: index as u32, clear_value };
            // SAFETY: the open pass has this attachment, and the clip lies within it.
            unsafe { self.device.raw().cmd_clear_attachments(self.commands, &[attachment], &area) };
        };
        for (index, id) in state.target.textures().iter().enumerate() {
            if let Some(value) = clear_colour(clear, index, &self.textures[id.0]) {
                fill(vk::ImageAspectFlags::COLOR, index, value);
            }
        }
        for (aspect, wanted) in [
            (vk::ImageAspectFlags::DEPTH, clear.depth.is_some()),
            (vk::ImageAspectFlags::STENCIL, clear.stencil.is_some()),
        ] {
            if wanted && depth_aspects(depth_format).contains(aspect) {
                fill(aspect, 0, clear_depth_stencil(clear));
            }
        }
    }

    pub fn forget_bindings(&mut self) {
        self.bound = Bound::default();
    }

    fn bind(&mut self, work: &Work, point: vk::PipelineBindPoint) {
        let (raw, commands, bound) = (self.device.raw(), self.commands, &mut self.bound);
        let new_layout = std::mem::replace(&mut bound.layout, work.layout) != work.layout;
        // SAFETY: the sets and constants are what the layout describes, and the steady block is within its buffer.
        unsafe {
            if std::mem::replace(&mut bound.pipeline, work.pipeline) != work.pipeline {
                raw.cmd_bind_pipeline(commands, point, work.pipeline);
            }
            if new_layout || work.steady.is_some() && work.steady != bound.steady {
                let offset = self.stream.offsets.steady as u32 + work.steady.unwrap_or(0);
                raw.cmd_bind_descriptor_sets(
                    commands,
                    point,
                    work.layout,
                    0,
                    &[self.stream.set, work.textures],
                    &[offset],
                );
                bound.steady = work.steady;
            } else if bound.textures != work.textures {
                raw.cmd_bind_descriptor_sets(commands, point, work.layout, 1, &[work.textures], &[]);
            }
            if bound.constants.replace(work.constants) != Some(work.constants) || new_layout {
                raw.cmd_push_constants(
                    commands,
                    work.layout,
                    SHADER_STAGES,
                    0,
                    bytemuck::bytes_of(&work.constants),
                );
            }
        }
        bound.textures = work.textures;
    }

    fn set_view(&mut self, state: &BatchState) {
        let reference = state.raster.stencil.map_or(0, |stencil| stencil.reference);
        let view = Some((state.viewport, state.clip, reference));
        if std::mem::replace(&mut self.bound.view, view) == view {
            return;
        }
        let (corner, size) = (state.viewport.position.as_vec2(), state.viewport.size.as_vec2());
        let viewport = vk::Viewport {
            x: corner.x,
            y: corner.y,
            width: size.x,
            height: size.y,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        let raw = self.device.raw();
        // SAFETY: the planner checked the viewport, and the clip lies within the target.
        unsafe {
            raw.cmd_set_viewport(self.commands, 0, &[viewport]);
            raw.cmd_set_scissor(self.commands, 0, &[convert::rect(state.clip)]);
            raw.cmd_set_stencil_reference(
                self.commands,
                vk::StencilFaceFlags::FRONT_AND_BACK,
                reference.into(),
            );
        }
    }

    fn draw(&mut self, work: &Work) {
        self.bind(work, vk::PipelineBindPoint::GRAPHICS);
        self.set_view(self.state(work.state));
        match work.call {
            Call::Sprites { store, first, count } => {
                self.bind_vertices(match store {
                    Store::Stream => (self.stream.data(), self.stream.offsets.instances as u64),
                    Store::Spilled => (self.parcel.spilled.handle(), 0),
                    Store::Frozen(id) => (self.buffers[id.0].handle(), 0),
                });
                let (columns, rows) = (work.constants.grid & 0xFFFF, work.constants.grid >> 16);
                // SAFETY: the buffer holds these instances, whose slots are all within the heap.
                unsafe {
                    self.device.raw().cmd_draw(self.commands, rows * (2 * columns + 4) - 2, count, 0, first)
                };
            }
            Call::Mesh { range, stride } => self.draw_mesh(range, stride),
            Call::Dispatch => {}
        }
    }

    fn draw_mesh(&mut self, range: MeshRange, stride: u32) {
        let (buffer, start) = match range.source {
            VertexSource::List(offset) => {
                (self.stream.data(), self.stream.offsets.vertices as u64 + u64::from(offset))
            }
            VertexSource::Frozen(id) => (self.buffers[id.0].handle(), 0),
        };
        self.bind_vertices((buffer, start));
        let raw = self.device.raw();
        // SAFETY: the buffer holds the vertices and then the indices, each of which was checked against them.
        unsafe {
            if let Some(indices) = range.indices {
                let offset = start + u64::from(range.vertices) * u64::from(stride);
                raw.cmd_bind_index_buffer(self.commands, buffer, offset, vk::IndexType::UINT32);
                raw.cmd_draw_indexed(self.commands, indices, 1, 0, 0, 0);
            } else {
                raw.cmd_draw(self.commands, range.vertices, 1, 0, 0);
            }
        }
    }

    fn bind_vertices(&mut self, (buffer, offset): (vk::Buffer, u64)) {
        if std::mem::replace(&mut self.bound.vertices, (buffer, offset)) != (buffer, offset) {
            let offsets = [offset, self.stream.offsets.default_attributes as u64];
            // SAFETY: both are vertex buffers, and both offsets are within them.
            unsafe {
                self.device.raw().cmd_bind_vertex_buffers(
                    self.commands,
                    0,
                    &[buffer, self.stream.data()],
                    &offsets,
                )
            };
        }
    }

    fn dispatch(&mut self, work: &Work) {
        let target = self.state(work.state).target;
        self.end_pass();
        self.barriers.enter(&mut self.textures[target.textures[0].0], Access::STORAGE);
        self.flush_barriers();
        // Compute has bindings of its own, but shares the push constants.
        self.forget_bindings();
        self.bind(work, vk::PipelineBindPoint::COMPUTE);
        self.forget_bindings();
        let size = self.whole(target).size;
        // SAFETY: no pass is open, and even the largest target needs fewer groups than Vulkan guarantees.
        unsafe {
            self.device.raw().cmd_dispatch(
                self.commands,
                size.x.div_ceil(WORK_GROUP[0]),
                size.y.div_ceil(WORK_GROUP[1]),
                1,
            )
        };
        self.barriers.leave(&self.textures[target.textures[0].0], Access::STORAGE);
    }
}

fn clear_colour(clear: &Clear, index: usize, texture: &Texture) -> Option<vk::ClearValue> {
    let colour = Vec4::from(clear.colour?);
    let mut rgb = colour.truncate();
    if texture.linear {
        rgb = rgb.map(srgb_to_linear);
    }
    if clear.premultiply >> index & 1 == 1 {
        rgb *= colour.w;
    }
    Some(vk::ClearValue { color: vk::ClearColorValue { float32: rgb.extend(colour.w).into() } })
}

fn clear_depth_stencil(clear: &Clear) -> vk::ClearValue {
    let (depth, stencil) = (clear.depth.unwrap_or(1.0), clear.stencil.unwrap_or(0).into());
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } }
}
