//! Turns a canvas's settings into heap records and batches, lazily, just before a draw.

use std::hint::cold_path;

use glam::{Mat4, UVec2, Vec4};

use super::draw_list::{Dirty, OpenBatch};
use super::{Canvas, DrawList, ShadertoyAlpha, State};
use crate::Error;
use crate::assets::{Placement, Sampled, Sprite};
use crate::list::{Batch, BatchState, Command, Geometry, Raster, Target};
use crate::shader::TextureKind;
use crate::shader::abi::{Environment, Flags, Header, Instance, LightTable, View};
use crate::types::{Contents, PixelRect, ProgramId};

/// Records up to this many slots are copied as if they had that many, which is much faster than a call.
const SHORT_RECORD: usize = 4;

impl<'a> Canvas<'a> {
    /// Readies the current record and batch. False if nothing can be drawn, which has been noted as an error.
    #[inline(always)]
    pub(crate) fn sync(&mut self) -> bool {
        if !Dirty::SHAPED.contains(self.list.dirty) {
            cold_path();
            return self.sync_settings();
        }
        self.list.sync_record();
        true
    }

    /// Adds one instance to the open batch; `record` is filled in. Call [`Canvas::sync`] first.
    #[inline(always)]
    pub(crate) fn emit(&mut self, instance: Instance, shape_flags: Flags) {
        let list = &mut *self.list;
        // Tested first, so that each sprite does not wait for the last one's store.
        if !list.seen.contains(shape_flags) {
            cold_path();
            list.seen |= shape_flags;
        }
        list.add_instance(self.mapped, instance);
    }

    /// Adds a batch of its own, whose record has `header_flags` besides the current ones.
    pub(crate) fn emit_batch(
        &mut self,
        header_flags: Flags,
        shape_flags: Flags,
        geometry: impl FnOnce(&mut DrawList, u32) -> Geometry,
    ) {
        if !self.sync() {
            return;
        }
        let list = &mut *self.list;
        let Some(OpenBatch { setup, .. }) = list.open else { return };
        list.close_batch();
        if !header_flags.is_empty() {
            list.live.header().flags |= header_flags;
            list.store_record();
            list.dirty |= Dirty::HEADER;
        }
        let seen = list.record_flags | header_flags | shape_flags;
        let geometry = geometry(list, list.record);
        let batch = Batch { state: setup, heap: 0, seen, geometry };
        list.note_batch(&batch);
        list.push_command(Command::Draw(batch));
    }

    /// Looks up a sprite for sampling, unless it is stale, of the wrong kind or being drawn to.
    pub(crate) fn sampled(&mut self, sprite: Sprite, kind: TextureKind) -> Option<Sampled<'a>> {
        let assets = self.assets;
        let info = self.check(assets.sprite(sprite))?;
        let owner = match info.placement {
            Placement::Depth(surface) => surface.sprite(),
            _ => sprite,
        };
        if self.list.surfaces.contains(owner) {
            self.list.fail(|| Error::SamplesTarget(info.name.to_string()));
            return None;
        }
        if info.kind != kind {
            self.invalid(|| {
                format!("texture `{}` is {:?}, where a {kind:?} one is needed", info.name, info.kind)
            });
            return None;
        }
        self.list.note_sampled(info.texture);
        // Another fork may draw on a surface before this one's draws run, so a fork is ready for paint and light alike.
        let least =
            if self.list.fork.is_some() && info.follows_draws() { Contents::Lit } else { Contents::Blank };
        Some(Sampled::new(info, self.list.contents.of(sprite, info).max(least)))
    }

    #[inline(never)]
    fn sync_settings(&mut self) -> bool {
        if self.list.target.is_none() {
            return false;
        }
        if self.list.dirty.contains(Dirty::SHADER) {
            let shader = self.list.state.shader.unwrap_or(self.assets.built_in);
            let selected = self.list.select_values(shader, self.assets);
            if self.check(selected).is_none() {
                return false;
            }
            self.list.dirty |= Dirty::BATCH_STATE | Dirty::BINDINGS;
        }
        let dirty = self.list.dirty;
        if dirty.contains(Dirty::BINDINGS) && !self.resolve_bindings() {
            return false;
        }
        let list = &mut *self.list;
        if list.sorter.separates(list.state.depth) {
            let open = list.open.filter(|_| !dirty.contains(Dirty::BATCH_STATE));
            list.close_batch();
            list.sorter.move_to(&list.recorded, list.state.depth);
            if let Some(OpenBatch { setup, .. }) = open {
                list.start_batch(setup);
            }
        }
        if list.dirty.contains(Dirty::BATCH_STATE) {
            list.open_batch();
        }
        if dirty.intersects(Dirty::LIGHTS | Dirty::ENVIRONMENT) {
            if dirty.contains(Dirty::LIGHTS) {
                list.lights =
                    list.state.lighting.map_or(0, |lighting| list.store(&LightTable::from(&lighting)));
            }
            list.store_environment();
        }
        if dirty - Dirty::SHAPED != Dirty::BATCH_STATE || list.new_record {
            let header = list.current_header();
            *list.live.header() = header;
            list.record_flags = header.flags | list.values.binding_flags;
            list.store_record();
        }
        list.seen |= list.record_flags;
        list.dirty = if list.state.shaping.is_some() { Dirty::SHAPED } else { Dirty::empty() };
        true
    }
}

impl DrawList {
    /// Like [`Canvas::emit`], for a shape whose flags the batch has seen.
    #[inline(always)]
    pub(crate) fn add_instance(&mut self, mapped: &mut [Instance], instance: Instance) {
        let instance = Instance { record: self.record, ..instance };
        if self.recorded.push_sprite(mapped, instance) {
            cold_path();
            self.spill(mapped);
        }
    }

    #[inline(never)]
    fn spill(&mut self, mapped: &mut [Instance]) {
        let first = self.open.map_or(u32::MAX, |open| open.first);
        self.recorded.spill(mapped, first, self.seen, self.sorter.is_active());
    }

    #[inline(always)]
    pub(crate) fn sync_record(&mut self) {
        if self.new_record {
            self.store_record();
        }
    }

    #[inline(always)]
    fn store_record(&mut self) {
        self.new_record = false;
        let (first, slots) = (self.heap.len(), self.values.record.len());
        if slots <= SHORT_RECORD && self.heap.capacity() - first >= SHORT_RECORD {
            self.recorded.heap.extend_from_slice(&self.live.slots[..SHORT_RECORD]);
            self.heap.truncate(first + slots);
            self.record = first as u32;
        } else {
            cold_path();
            self.store_any_record();
        }
    }

    #[inline(never)]
    fn store_any_record(&mut self) {
        self.record = self.recorded.reserve_slots(self.values.record.len());
        self.recorded.heap.extend_from_slice(&self.live.slots[..self.values.record.len()]);
    }

    /// Keeps the open batch if it still fits the settings.
    fn open_batch(&mut self) {
        let setup = self.current_setup();
        let setup = self.intern_state(&setup);
        if self.open.is_some_and(|open| (open.setup, open.grid) == (setup, self.grid)) {
            return;
        }
        self.close_batch();
        self.start_batch(setup);
    }

    fn start_batch(&mut self, setup: u32) {
        self.dirty -= Dirty::BATCH_STATE;
        self.open = Some(OpenBatch { setup, first: self.recorded.begin_sprites(), grid: self.grid });
        self.seen = Flags::empty();
    }

    #[inline]
    pub(crate) fn current_setup(&self) -> BatchState {
        let (target, size) = self.target.unwrap_or_default();
        BatchState { rigid: self.values.rigid, ..self.state.batch_state(self.values.program, target, size) }
    }

    fn current_header(&self) -> Header {
        let state = &self.state;
        let mut flags = Flags::from(state.sampling) | self.environment_flags;
        flags.set(Flags::ALPHA_TEST, state.alpha_test.is_some());
        flags.set(Flags::FOG, state.fog.is_some());
        flags.set(Flags::LIGHTING, state.lighting.is_some());
        flags.set(Flags::CORNER_IDS, state.corner_ids);
        flags.set(Flags::OPAQUE, state.shadertoy_alpha == ShadertoyAlpha::Opaque);
        flags.set(Flags::OWN_ALPHA, state.shadertoy_alpha == ShadertoyAlpha::Written);
        // The matrices multiply depth by zeros, which would turn an infinite one into NaN.
        let depth = state.depth.clamp(-1e30, 1e30);
        Header { environment: self.environment, depth, flags, tint: state.tint.packed() }
    }

    fn store_environment(&mut self) {
        let environment = self.current_environment();
        let mut view = View { size: self.state.viewport.size.as_vec2().into(), ..View::default() };
        let anchor = self.state.camera.far_anchor(self.state.world, &environment.matrices[4]);
        if let Some((point, projected)) = anchor {
            (view.anchor, view.projected_anchor) = (point.into(), projected.into());
        }
        self.environment = self.store(&environment);
        self.store(&view);
        self.environment_flags.set(Flags::NOT_PLAIN, anchor.is_some());
        self.environment_flags.set(Flags::WIDE_READS, self.surfaces.is_multisampled());
    }

    fn current_environment(&self) -> Environment {
        let state = &self.state;
        let (target, size) = self.target.unwrap_or_default();
        let (view, projection) = (state.camera.view, state.camera.projection);
        let world_view = view * state.world;
        let matrices: [Mat4; 5] = [view, projection, state.world, world_view, projection * world_view];
        let mut environment = Environment {
            matrices: bytemuck::cast(matrices),
            resolution: size.as_vec2().into(),
            alpha_reference: f32::from(state.alpha_test.unwrap_or(0)) / 255.0,
            lights: self.lights,
            cube_face: target.face.into(),
            time: state.inputs.time,
            time_remainder: state.inputs.time_remainder(self.clock),
            time_delta: state.inputs.time_delta,
            frame: state.inputs.frame,
            frame_rate: 1.0 / state.inputs.time_delta,
            mouse: state.inputs.mouse.into(),
            date: state.inputs.date.into(),
            ..Environment::default()
        };
        if let Some(fog) = state.fog {
            environment.fog_colour = Vec4::from(fog.colour).into();
            environment.fog_start = fog.start;
            // Fog that starts where it ends is a wall, not a division by zero.
            environment.fog_reciprocal_range = (fog.end - fog.start).recip().clamp(-1e9, 1e9);
        }
        if let Some(lighting) = &state.lighting {
            environment.ambient_light = Vec4::from(lighting.ambient).into();
        }
        environment
    }
}

impl State {
    #[inline]
    pub(crate) fn batch_state(&self, program: ProgramId, target: Target, size: UVec2) -> BatchState {
        let Self { blend, colour_mask, cull, depth_test, stencil, viewport, scissor, .. } = *self;
        let clip = PixelRect::of_size(size).intersection(viewport);
        let clip = clip.and_then(|clip| clip.intersection(scissor.unwrap_or(clip))).unwrap_or_default();
        BatchState {
            program,
            rigid: false,
            blend,
            verbatim: self.premultiplied_reads
                || self.shader.is_none() && !blend.manages_alpha() && !blend.multiplies_by_alpha(),
            raster: Raster { colour_mask, cull, depth_test, stencil },
            target,
            viewport,
            clip,
        }
    }
}
