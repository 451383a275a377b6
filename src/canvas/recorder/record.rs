//! Stores the settings that are data, and so end no batch: a record's header, its matrices, its environment and its lights.

use glam::{Mat4, Vec4};

use super::{Dirty, Recorder};
use crate::canvas::ShadertoyAlpha;
use crate::canvas::uniforms::Uniforms;
use crate::shader::Program;
use crate::shader::abi::{Environment, Flags, Header, LightTable, Tunings, View};
use crate::types::Camera;

/// How much of what depends on the world matrix a shader reads, or the heap holds. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::canvas) enum Matrices {
    #[default]
    None,
    /// `MATRIX_WORLD_VIEW_PROJECTION`.
    Transform,
    /// `MATRIX_WORLD` and `MATRIX_WORLD_VIEW` too.
    World,
    /// All three within an environment, where a shader of interface version 1 finds them.
    Environment,
}

impl Matrices {
    pub fn read_by(program: &Program) -> Self {
        match (program.interface_version(), program.reads_world()) {
            (1, _) => Self::Environment,
            (_, true) => Self::World,
            (_, false) => Self::Transform,
        }
    }
}

/// Where in the heap the data of the next draw is.
#[derive(Default)]
pub(super) struct CurrentRecord {
    pub slot: u32,
    /// What it adds to the flags of a batch.
    pub flags: Flags,
    environment: u32,
    /// See [`Style::transform`](crate::shader::abi::Style::transform).
    transform: u32,
    /// What is there of the current world matrix.
    matrices: Matrices,
    /// What the environment adds to the header's flags.
    environment_flags: Flags,
    lights: u32,
    /// Set if the draw's own texture or one of its samplers has a tuned filter.
    tunings: Option<Tunings>,
}

impl Recorder {
    /// Stores the record again if a uniform or the world matrix has changed. Nothing else may be outdated.
    #[inline(always)]
    pub fn sync_record(&mut self, uniforms: &mut Uniforms) {
        if uniforms.record_changed() {
            if self.record.matrices == Matrices::None {
                return self.sync_world(uniforms);
            }
            self.record.slot = uniforms.store_record(&mut self.list);
        }
    }

    #[inline(never)]
    fn sync_world(&mut self, uniforms: &mut Uniforms) {
        self.store_matrices(uniforms.matrices());
        if self.record.matrices == Matrices::Environment {
            return self.sync_all(uniforms);
        }
        uniforms.set_transform(self.record.transform);
        self.record.slot = uniforms.store_record(&mut self.list);
    }

    /// Brings the batch and the record up to date. `uniforms` are those of the shader that is set, with their
    /// bindings resolved.
    #[inline]
    pub(super) fn sync_all(&mut self, uniforms: &mut Uniforms) {
        let dirty = self.dirty;
        self.sync_batch(uniforms);
        if dirty.contains(Dirty::LIGHTS) {
            self.record.lights =
                self.state.lighting.map_or(0, |lighting| self.list.store(&LightTable::from(&lighting)));
        }
        if dirty.intersects(Dirty::LIGHTS | Dirty::ENVIRONMENT) {
            self.store_environment();
        } else if self.record.matrices < uniforms.matrices() {
            self.store_matrices(uniforms.matrices());
        }
        if dirty - Dirty::SHAPED != Dirty::BATCH_STATE || uniforms.record_changed() {
            let header = self.current_header();
            *uniforms.header() = header;
            uniforms.set_style(self.look, self.record.transform);
            self.record.flags = header.flags | uniforms.binding_flags();
            self.record.slot = uniforms.store_record(&mut self.list);
        }
        self.seen |= self.record.flags;
        self.dirty = if self.state.shaping.is_some() { Dirty::SHAPED } else { Dirty::empty() };
    }

    #[inline]
    pub fn has_tunings(&self) -> bool {
        self.record.tunings.is_some()
    }

    pub fn set_tunings(&mut self, tunings: Option<Tunings>) {
        if std::mem::replace(&mut self.record.tunings, tunings) != tunings {
            self.dirty |= Dirty::ENVIRONMENT;
        }
    }

    pub fn record_slot(&self) -> u32 {
        self.record.slot
    }

    pub fn record_flags(&self) -> Flags {
        self.record.flags
    }

    /// The slot of the current matrix to clip space, which changes with the camera, the world matrix and the viewport.
    #[inline(always)]
    pub fn transform(&self) -> u32 {
        self.record.transform
    }

    /// Like a uniform, and unlike other settings, it leaves sprites on their fast path.
    #[inline(always)]
    pub(super) fn set_world(&mut self, world: &Mat4, uniforms: &mut Uniforms) {
        if self.state.world != *world {
            (self.state.world, self.record.matrices) = (*world, Matrices::None);
            uniforms.outdate_record();
        }
    }

    /// Stores what a shader reads of the world matrix, and keeps the environment if it can.
    #[inline(never)]
    fn store_matrices(&mut self, read: Matrices) {
        let (Camera { view, projection }, world) = (self.state.camera, self.state.world);
        let world_view = view * world;
        let transform = (projection * world_view).to_cols_array();
        // An anchor goes with one world matrix, and is stored with the environment.
        let has_anchor =
            self.record.environment_flags.contains(Flags::NOT_PLAIN) || Camera::is_far(&transform);
        if read == Matrices::Environment || has_anchor {
            return self.store_environment();
        }
        self.record.matrices = Matrices::Transform;
        if read == Matrices::World || self.state.fog.is_some() || self.state.lighting.is_some() {
            self.record.matrices = Matrices::World;
            self.list.store(&[world, world_view]);
        }
        self.record.transform = self.list.store(&transform);
    }

    fn current_header(&self) -> Header {
        let state = &self.state;
        let mut flags = Flags::from(state.sampling) | self.record.environment_flags;
        flags.set(Flags::ALPHA_TEST, state.alpha_test.is_some());
        flags.set(Flags::FOG, state.fog.is_some());
        flags.set(Flags::LIGHTING, state.lighting.is_some());
        flags.set(Flags::CORNER_IDS, state.corner_ids);
        flags.set(Flags::OPAQUE, state.shadertoy_alpha == ShadertoyAlpha::Opaque);
        flags.set(Flags::OWN_ALPHA, state.shadertoy_alpha == ShadertoyAlpha::Written);
        // The matrices multiply depth by zeros, which would turn an infinite one into NaN.
        let depth = state.depth.clamp(-1e30, 1e30);
        Header { environment: self.record.environment, depth, flags, tint: state.tint.packed() }
    }

    fn store_environment(&mut self) {
        let environment = self.current_environment();
        let mut view = View { size: self.state.viewport.size.as_vec2().into(), ..View::default() };
        let anchor = self.state.camera.far_anchor(self.state.world, &environment.matrices[4]);
        if let Some((point, projected)) = anchor {
            (view.anchor, view.projected_anchor) = (point.into(), projected.into());
        }
        if let Some(tunings) = &self.record.tunings {
            self.list.store(tunings);
        }
        self.record.environment = self.list.store(&environment);
        self.list.store(&view);
        self.record.transform = self.record.environment + Environment::TRANSFORM;
        self.record.matrices = Matrices::Environment;
        self.record.environment_flags.set(Flags::NOT_PLAIN, anchor.is_some());
        self.record.environment_flags.set(Flags::OUTSIDE_TABLE, self.has_tunings());
        self.record.environment_flags.set(Flags::WIDE_READS, self.surfaces.multisampled);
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
            lights: self.record.lights,
            cube_face: target.face.into(),
            time: state.inputs.time,
            time_remainder: state.inputs.time_remainder(self.clock),
            time_delta: state.inputs.time_delta,
            frame: state.inputs.frame,
            frame_rate: if state.inputs.time_delta > 0.0 { state.inputs.time_delta.recip() } else { 0.0 },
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
