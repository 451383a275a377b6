//! The calls that every [`Drawable`](crate::Drawable) is made of.
//!
//! A draw calls `sync`, looks up its texture with `sampled`, puts a shape in the heap with `store`, and adds instances
//! of it with `emit`. What is not a run of instances, such as a mesh, calls `emit_batch` instead.

use std::hint::cold_path;

use super::Dirty;
use crate::Error;
use crate::assets::{Placement, Sampled, ShaderInfo, Sprite};
use crate::canvas::{Canvas, DrawList};
use crate::list::{CommandList, Geometry, LONG_STREAM, ONE_CELL};
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, Instance};
use crate::types::{Colour, Contents, DataSource};

/// The most cells along a side of a grid.
const MAX_GRID: u16 = 1024;

impl<'a> Canvas<'a> {
    /// Looks up a sprite for sampling, unless it is stale, of the wrong kind or being drawn to.
    pub(in crate::canvas) fn sampled(&mut self, sprite: Sprite, kind: TextureKind) -> Option<Sampled<'a>> {
        let assets = self.assets;
        let info = self.check(assets.sprite(sprite))?;
        let targets = self.list.recorder.surfaces();
        let is_attached = |target| assets.depth_of(target).is_some_and(|(depth, _)| depth == sprite);
        if targets.contains(sprite)
            || matches!(info.placement, Placement::Depth(_)) && targets.iter().any(is_attached)
        {
            self.list.fail(|| Error::SamplesTarget(info.name.to_string()));
            return None;
        }
        if info.kind != kind {
            let (name, actual) = (&info.name, info.kind);
            self.invalid(|| format!("texture `{name}` is {actual:?}, where a {kind:?} one is needed"));
            return None;
        }
        self.list.commands_mut().note_sampled(info.texture);
        // Another fork may draw on a surface before this one's draws run, so a fork must read it in the way that
        // is right whatever is drawn there.
        let is_unsure = self.list.forked_at.is_some() && info.follows_draws();
        let least = if is_unsure { Contents::Lit } else { Contents::Blank };
        Some(Sampled::new(info, self.list.contents_of(sprite, info).max(least)))
    }

    /// Readies the current record and batch. False if nothing can be drawn, which has been noted as an error.
    #[inline(always)]
    pub(in crate::canvas) fn sync(&mut self) -> bool {
        if !Dirty::SHAPED.contains(self.list.recorder.dirty) {
            cold_path();
            return self.sync_settings();
        }
        self.list.recorder.sync_record(&mut self.list.uniforms);
        true
    }

    #[inline(never)]
    fn sync_settings(&mut self) -> bool {
        if self.list.recorder.target.is_none() {
            return false;
        }
        if self.list.recorder.dirty.contains(Dirty::SHADER) {
            if !self.select_uniforms(self.state().shader.unwrap_or(self.assets.built_in)) {
                return false;
            }
            self.list.recorder.change(Dirty::LOOK | Dirty::BINDINGS);
        }
        if self.list.recorder.dirty.contains(Dirty::BINDINGS) && !self.resolve_bindings() {
            return false;
        }
        self.list.recorder.sync_all(&mut self.list.uniforms);
        true
    }

    /// Appends a shape to the heap, and says where.
    #[inline(always)]
    pub(in crate::canvas) fn store(&mut self, shape: &impl bytemuck::Pod) -> u32 {
        self.list.commands_mut().store(shape)
    }

    /// Takes vertices, indices or instances to where the GPU will read them.
    #[inline]
    pub(in crate::canvas) fn store_vertices(&mut self, bytes: &[u8]) -> DataSource {
        let recorder = &mut self.list.recorder;
        if bytes.len() < LONG_STREAM {
            return DataSource::List(recorder.list.store_vertices(bytes));
        }
        recorder.close_batch();
        recorder.list.spill_vertices(self.mapped, bytes)
    }

    /// Adds one instance to the open batch, and fills in its `record`. Call [`Canvas::sync`] first.
    #[inline(always)]
    pub(in crate::canvas) fn emit(&mut self, instance: Instance, shape_flags: Flags) {
        // Tested first, so that each sprite does not wait for the last one's store.
        if !self.list.recorder.seen.contains(shape_flags) {
            cold_path();
            self.list.recorder.seen |= shape_flags;
        }
        self.list.recorder.add_instance(self.mapped, instance);
    }

    /// Adds an instance of a shape whose corners are already where they belong.
    #[inline(always)]
    pub(in crate::canvas) fn emit_in_place(&mut self, shape: u32, flags: Flags, colour: Colour) {
        self.emit(Instance { scale: [1.0; 2], colour: colour.packed(), shape, ..Instance::default() }, flags);
    }

    /// Adds a batch of its own, whose record has `header_flags` besides the current ones. `geometry` is given the slot
    /// of that record.
    pub(in crate::canvas) fn emit_batch(
        &mut self,
        header_flags: Flags,
        shape_flags: Flags,
        geometry: impl FnOnce(&mut CommandList, u32) -> Geometry,
    ) {
        if !self.sync() {
            return;
        }
        let DrawList { recorder, uniforms, .. } = &mut *self.list;
        let Some(state) = recorder.take_state(uniforms) else { return };
        if !header_flags.is_empty() {
            uniforms.header().flags |= header_flags;
            recorder.record.slot = uniforms.store_record(&mut recorder.list);
            recorder.dirty |= Dirty::HEADER;
        }
        let geometry = geometry(&mut recorder.list, recorder.record.slot);
        recorder.push_batch(state, recorder.record.flags | header_flags | shape_flags, geometry);
    }

    /// Runs `draw` with its instances cut into these columns and rows.
    #[inline]
    pub(in crate::canvas) fn on_grid(&mut self, grid: Option<[u16; 2]>, draw: impl FnOnce(&mut Self)) {
        let Some([columns, rows]) = grid else { return draw(self) };
        if columns.min(rows) == 0 || columns.max(rows) > MAX_GRID {
            return self
                .invalid(|| format!("a grid cannot be {columns}x{rows}: each side must be 1 to {MAX_GRID}"));
        }
        self.set_grid(u32::from(columns) | u32::from(rows) << 16);
        draw(self);
        self.set_grid(ONE_CELL);
    }

    fn set_grid(&mut self, grid: u32) {
        self.list.recorder.grid = grid;
        self.list.recorder.dirty |= Dirty::LOOK;
    }

    /// The shader that is set, unless that is the built-in one or stale.
    #[inline]
    pub(in crate::canvas) fn shader_info(&self) -> Option<&'a ShaderInfo> {
        self.assets.shaders.get(self.state().shader?)
    }

    /// Whether the shader asks where in its frame it is, so that each glyph or shape must say.
    #[inline]
    pub(in crate::canvas) fn shader_reads_frame(&self) -> bool {
        self.shader_info().is_some_and(|shader| shader.interface().reads_frame)
    }
}
