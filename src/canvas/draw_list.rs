//! The record of what was drawn, and the state that the next draw starts from.

use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::{DefaultKey, Key, SecondaryMap};

use super::State;
use super::shapes::ShapeCache;
use super::surface_contents::SurfaceContents;
use super::target::{Surfaces, View};
use super::text::LabelCache;
use super::values::{LiveRecord, Values};
use crate::Error;
use crate::assets::{Assets, GlyphUses, Sprite, SpriteInfo};
use crate::list::{Batch, Command, CommandList, DepthSorter, Geometry, ONE_CELL, Regrouper, Target};
use crate::shader::abi::Flags;
use crate::types::{Contents, Handle};

bitflags::bitflags! {
    /// What must be brought up to date before the next draw.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Dirty: u32 {
        const HEADER = 1 << 1;
        const ENVIRONMENT = 1 << 2;
        const LIGHTS = 1 << 3;
        /// A sampler or a bulk array.
        const BINDINGS = 1 << 4;
        const BATCH_STATE = 1 << 5;
        const SHADER = 1 << 6;
        /// Nothing is outdated, but sprites must be given a margin or a grid. It stays set for as long.
        const SHAPED = 1 << 7;
    }
}

/// Where a sprite's plain shape is in the heap.
#[derive(Clone, Copy, Default)]
pub(crate) struct KnownShape {
    /// The bits of the sprite's handle, which are never 0.
    sprite: u64,
    pub slot: u32,
    pub flags: Flags,
}

/// The batch that instances are being added to.
#[derive(Clone, Copy)]
pub(crate) struct OpenBatch {
    pub setup: u32,
    pub first: u32,
    pub grid: u32,
}

#[expect(clippy::large_enum_variant, reason = "a box would allocate on every push")]
pub(crate) enum Saved {
    State(State),
    Target(View),
}

/// Draws that wait to be replayed. The renderer has one of its own; make more to
/// [fill on other threads](super::Canvas::fork), and keep them, since they reuse their memory.
#[derive(Default)]
pub struct DrawList {
    pub(crate) recorded: CommandList,
    pub(crate) state: State,
    /// The renderer's time, of which the state has only an `f32`.
    pub(crate) clock: f64,
    pub(crate) stack: Vec<Saved>,
    pub(crate) surfaces: Surfaces,
    pub(crate) contents: SurfaceContents,
    /// `None` while a target is stale.
    pub(crate) target: Option<(Target, UVec2)>,
    pub(crate) open_timers: u32,
    pub(crate) sorter: DepthSorter,
    pub(crate) regrouper: Regrouper,
    /// The commands before this are in their final order, since transfers are placed among them.
    settled: usize,
    /// The asset epoch and target that this list was forked at.
    pub(crate) fork: Option<(u64, Surfaces)>,

    /// The uniforms of the shader in use; those of all others are in `stored`.
    pub(crate) values: Values,
    /// Takes the place of the record in `values`.
    pub(crate) live: LiveRecord,
    pub(crate) stored: SecondaryMap<DefaultKey, Values>,

    pub(crate) dirty: Dirty,
    /// An inline uniform has changed. Not in `dirty`, so that setting one is a plain store.
    pub(crate) new_record: bool,
    pub(crate) open: Option<OpenBatch>,
    /// The grid that the next instance wants.
    pub(crate) grid: u32,
    pub(crate) seen: Flags,
    /// What the current record adds to `seen`.
    pub(crate) record_flags: Flags,
    pub(crate) record: u32,
    pub(crate) environment: u32,
    /// What the current environment adds to a record's flags.
    pub(crate) environment_flags: Flags,
    pub(crate) lights: u32,
    /// By the index in a sprite's handle.
    pub(crate) known_shapes: Vec<KnownShape>,
    remembered: Vec<usize>,
    /// Where the shapes of a mostly transparent sprite's cells start.
    pub(crate) known_cells: FxHashMap<Sprite, u32>,
    pub(crate) glyphs: GlyphUses,
    /// Made by the first label.
    pub(crate) labels: Option<Box<LabelCache>>,
    pub(crate) shapes: ShapeCache,
    /// Counts resets, so that what is cached about the heap can tell that it is outdated.
    pub(crate) generation: u64,
}

impl DrawList {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn commands(&self) -> &CommandList {
        &self.recorded
    }

    pub(crate) fn commands_mut(&mut self) -> &mut CommandList {
        &mut self.recorded
    }

    pub(crate) fn uniforms(&mut self) -> &mut Self {
        self
    }

    pub(crate) fn contents_of(&self, sprite: Sprite, info: &SpriteInfo) -> Contents {
        self.contents.of(sprite, info)
    }

    pub(crate) fn set_contents(&mut self, sprite: Sprite, info: &SpriteInfo, contents: Contents) {
        self.contents.set(sprite, info, contents);
        self.forget_sprite(sprite);
    }

    pub(crate) fn remove_sprite(&mut self, sprite: Sprite) {
        self.contents.forget(sprite);
        self.forget_sprite(sprite);
    }

    pub(crate) fn recorded_as(&mut self, recording: u64) {
        self.contents.recorded_as(recording);
    }

    pub(crate) fn confirm_contents(&mut self, first_unsubmitted: u64) {
        self.contents.confirm(first_unsubmitted);
    }

    pub(crate) fn reset_beside(&mut self, other: &Self) {
        self.reset();
        self.contents.fork_from(&other.contents);
    }

    /// Ends the canvas that was drawing, which has no destructor so that borrows end with their last use.
    /// False if the list had overflowed, and has lost its draws.
    pub(crate) fn finish(&mut self) -> bool {
        self.leave_targets();
        if !self.stack.is_empty() {
            self.stack.clear();
            self.fail(|| Error::Invalid("a `push` or `push_target` has no matching pop".into()));
        }
        // Only a panic that unwound through `timed` or `sort_by_depth` leaves these open.
        self.sorter.abandon();
        for _ in 0..std::mem::take(&mut self.open_timers) {
            self.commands.push(Command::EndTimer);
        }
        // Short records are stored without this check.
        self.reserve_slots(0);
        let whole = !self.has_overflowed();
        if whole {
            self.regrouper.regroup(&mut self.recorded, self.settled);
        } else {
            let mipmapped: FxHashSet<_> = self.mipmapped().collect();
            self.reset();
            self.commands.extend(mipmapped.into_iter().map(Command::Mipmaps));
        }
        self.settled = self.commands.len();
        whole
    }

    /// Forgets what was drawn. Uniform values and any error stay.
    pub(crate) fn reset(&mut self) {
        for index in self.remembered.drain(..) {
            self.known_shapes[index] = KnownShape::default();
        }
        self.recorded.clear();
        self.glyphs.reset();
        self.contents.drop_listed();
        self.known_cells.clear();
        (self.open, self.settled) = (None, 0);
        self.generation += 1;
        self.start_afresh();
    }

    pub(crate) fn start_afresh(&mut self) {
        self.grid = ONE_CELL;
        self.dirty = Dirty::all();
    }

    /// Makes the next draw of a sprite look it up again.
    pub(crate) fn forget_sprite(&mut self, sprite: Sprite) {
        self.known_cells.remove(&sprite);
        if let Some(known) = self.known_shapes.get_mut(index_of(sprite)) {
            *known = KnownShape::default();
        }
    }

    #[inline(always)]
    pub(crate) fn known_shape(&self, sprite: Sprite) -> Option<&KnownShape> {
        self.known_shapes.get(index_of(sprite)).filter(|known| known.sprite == sprite.key().data().as_ffi())
    }

    pub(crate) fn remember_shape(&mut self, sprite: Sprite, slot: u32, flags: Flags, assets: &Assets) {
        let index = index_of(sprite);
        if index >= self.known_shapes.len() {
            self.known_shapes.resize(assets.sprites.capacity().max(index) + 1, KnownShape::default());
        }
        self.remembered.push(index);
        self.known_shapes[index] = KnownShape { sprite: sprite.key().data().as_ffi(), slot, flags };
    }

    /// Appends a command after the open batch.
    pub(crate) fn push_command(&mut self, command: Command) {
        self.close_batch();
        self.push(command);
    }

    pub(crate) fn close_batch(&mut self) {
        self.dirty |= Dirty::BATCH_STATE;
        let Some(OpenBatch { setup, first, grid }) = self.open.take() else { return };
        let (mapped, count) = self.recorded.end_sprites(first, self.seen, self.sorter.is_active());
        // A batch that has filled the mapped buffer goes on in the list.
        if !mapped.is_empty() {
            let count = mapped.end - mapped.start;
            self.append_batch(setup, Geometry::Sprites { first: mapped.start, count, grid, spilled: true });
        }
        if count > 0 {
            self.append_batch(setup, Geometry::Sprites { first, count, grid, spilled: false });
        }
    }

    #[inline]
    fn append_batch(&mut self, setup: u32, geometry: Geometry) {
        let batch = Batch { state: setup, heap: 0, seen: self.seen, geometry };
        self.note_batch(&batch);
        self.push(Command::Draw(batch));
    }
}

impl std::ops::Deref for DrawList {
    type Target = CommandList;

    fn deref(&self) -> &CommandList {
        &self.recorded
    }
}

impl std::ops::DerefMut for DrawList {
    fn deref_mut(&mut self) -> &mut CommandList {
        &mut self.recorded
    }
}

#[inline(always)]
fn index_of(sprite: Sprite) -> usize {
    sprite.key().data().as_ffi() as u32 as usize
}
