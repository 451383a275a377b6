//! The record of what was drawn, and the state that the next draw starts from.

use std::hash::BuildHasher;
use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use slotmap::{Key, SecondaryMap};

use super::State;
use super::shapes::ShapeCache;
use super::surface_contents::SurfaceContents;
use super::target::{Surfaces, View};
use super::text::LabelCache;
use super::values::{LiveRecord, Values};
use crate::Error;
use crate::assets::{Assets, GlyphUses, Shader, Sprite};
use crate::list::{Batch, Command, Geometry, ONE_CELL, Regrouper, Setup, Sorter, Spill, Target};
use crate::shader::abi::{Flags, Instance, Slot};
use crate::types::{Slack, TextureId, VertexFormat};

const MAX_INSTANCES: usize = 1 << 24;
/// The 128 MiB of storage buffer that Vulkan guarantees.
pub(crate) const MAX_HEAP_SLOTS: usize = 1 << 23;
const MAX_VERTEX_BYTES: usize = 1 << 29;
const MAX_COMMANDS: usize = 1 << 22;
/// Names of passes that are built at run time, such as "frame 12", must not pile up.
const KEPT_NAMES: usize = 256;

bitflags::bitflags! {
    /// What must be brought up to date before the next draw.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Dirty: u32 {
        const HEADER = 1 << 1;
        const ENVIRONMENT = 1 << 2;
        const LIGHTS = 1 << 3;
        /// A sampler or a bulk array.
        const BINDINGS = 1 << 4;
        const SETUP = 1 << 5;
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
    pub(crate) instances: Vec<Instance>,
    pub(crate) heap: Vec<Slot>,
    pub(crate) vertices: Vec<u8>,
    pub(crate) commands: Vec<Command>,
    pub(crate) setups: Vec<Setup>,
    pub(crate) formats: Vec<VertexFormat>,
    /// The names of timed passes, kept from frame to frame.
    pub(crate) names: Vec<Arc<str>>,
    /// The sprites and surfaces that draws sample, with repeats.
    pub(crate) sampled: Vec<(Sprite, TextureId)>,
    /// The first thing that went wrong.
    pub(crate) error: Option<Error>,
    pub(crate) overflowed: bool,
    /// Of the instances, heap, vertices, commands and setups.
    slack: [Slack; 5],

    pub(crate) state: State,
    /// The renderer's time, of which the state has only an `f32`.
    pub(crate) clock: f64,
    pub(crate) stack: Vec<Saved>,
    pub(crate) surfaces: Surfaces,
    pub(crate) contents: SurfaceContents,
    /// `None` while a target is stale.
    pub(crate) target: Option<(Target, UVec2)>,
    pub(crate) open_timers: u32,
    pub(crate) sorter: Sorter,
    pub(crate) regrouper: Regrouper,
    /// The commands before this are in their final order, since transfers are placed among them.
    settled: usize,
    pub(crate) spill: Spill,
    /// By a hash of a setup, the index that it may already have.
    known_setups: Vec<u32>,
    /// The asset epoch and target that this list was forked at.
    pub(crate) fork: Option<(u64, Surfaces)>,

    /// The uniforms of the shader in use; those of all others are in `stored`.
    pub(crate) values: Values,
    /// Takes the place of the record in `values`.
    pub(crate) live: LiveRecord,
    pub(crate) stored: SecondaryMap<Shader, Values>,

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

    /// Notes the first error. The closure keeps a flood of bad draws from building a message each.
    #[cold]
    pub(crate) fn fail(&mut self, error: impl FnOnce() -> Error) {
        self.error.get_or_insert_with(error);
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
        let whole = !self.overflowed;
        if whole {
            self.regroup_from(self.settled);
        } else {
            let mipmapped: FxHashSet<_> = self.mipmapped().collect();
            self.reset();
            self.commands.extend(mipmapped.into_iter().map(Command::Mipmaps));
        }
        self.settled = self.commands.len();
        whole
    }

    /// The textures whose mipmaps it builds, with repeats. What they are built from may have been drawn
    /// earlier, so they are still wanted if its draws are lost.
    pub(crate) fn mipmapped(&self) -> impl Iterator<Item = TextureId> {
        self.commands.iter().filter_map(|command| match *command {
            Command::Mipmaps(texture) => Some(texture),
            _ => None,
        })
    }

    /// Forgets what was drawn. Uniform values and any error stay.
    pub(crate) fn reset(&mut self) {
        for (sprite, _) in self.sampled.drain(..) {
            if let Some(known) = self.known_shapes.get_mut(index_of(sprite)) {
                *known = KnownShape::default();
            }
        }
        let [instances, heap, vertices, commands, setups] = &mut self.slack;
        instances.clear(&mut self.instances);
        heap.clear(&mut self.heap);
        vertices.clear(&mut self.vertices);
        commands.clear(&mut self.commands);
        setups.clear(&mut self.setups);
        self.formats.clear();
        if self.names.len() > KEPT_NAMES {
            self.names.clear();
        }
        self.glyphs.reset();
        self.contents.drop_listed();
        self.known_cells.clear();
        (self.open, self.settled, self.spill) = (None, 0, Spill::default());
        self.overflowed = false;
        self.generation += 1;
        self.start_afresh();
    }

    pub(crate) fn start_afresh(&mut self) {
        self.grid = ONE_CELL;
        self.dirty = Dirty::all();
    }

    /// Leaves out the draws and clears so far that write this texture. The last canvas must have been finished.
    pub(crate) fn cancel_draws_on(&mut self, texture: TextureId) {
        for setup in self.setups.iter_mut().filter(|setup| setup.target.textures().contains(&texture)) {
            setup.clip = Default::default();
        }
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
        self.known_shapes.get(index_of(sprite)).filter(|known| known.sprite == sprite.data().as_ffi())
    }

    pub(crate) fn remember_shape(&mut self, sprite: Sprite, slot: u32, flags: Flags, assets: &Assets) {
        let index = index_of(sprite);
        if index >= self.known_shapes.len() {
            self.known_shapes.resize(assets.sprites.capacity().max(index) + 1, KnownShape::default());
        }
        self.known_shapes[index] = KnownShape { sprite: sprite.data().as_ffi(), slot, flags };
    }

    /// Appends whole slots to the heap, and says where.
    #[inline(always)]
    pub(crate) fn store<T: Pod>(&mut self, value: &T) -> u32 {
        self.store_slots(bytemuck::cast_slice(std::slice::from_ref(value)))
    }

    #[inline(always)]
    pub(crate) fn store_slots(&mut self, slots: &[Slot]) -> u32 {
        let first = self.reserve_slots(slots.len());
        self.heap.extend_from_slice(slots);
        first
    }

    /// Checks that `count` more slots are within the limit, and says where they will go.
    #[inline]
    pub(crate) fn reserve_slots(&mut self, count: usize) -> u32 {
        if self.heap.len() + count > MAX_HEAP_SLOTS {
            self.heap.clear();
            self.overflow("128 MiB of uniforms and shapes");
        }
        self.heap.len() as u32
    }

    #[inline(always)]
    pub(crate) fn push_instance(&mut self, instance: Instance) {
        if self.instances.len() == self.instances.capacity() {
            std::hint::cold_path();
            self.reserve_instances(1);
        }
        self.instances.push(instance);
    }

    #[inline(never)]
    pub(crate) fn reserve_instances(&mut self, count: usize) {
        if (self.instances.len() + self.spilled()).saturating_add(count) > MAX_INSTANCES {
            self.instances.clear();
            self.overflow("16,777,216 sprites");
        } else if self.instances.capacity() - self.instances.len() < count {
            // A power of two, so that a full vector is the only place where the limit needs checking.
            let capacity = (self.instances.len() + count).next_power_of_two();
            self.instances.reserve_exact(capacity - self.instances.len());
        }
    }

    /// Appends vertex or index bytes, and says where.
    pub(crate) fn store_vertices(&mut self, bytes: &[u8]) -> u32 {
        let first = self.vertices.len();
        if first + bytes.len() > MAX_VERTEX_BYTES {
            self.overflow("512 MiB of vertices");
        } else {
            self.vertices.extend_from_slice(bytes);
        }
        first as u32
    }

    /// The list is dropped when its canvas ends; until then it only has to stay small.
    #[cold]
    fn overflow(&mut self, limit: &'static str) {
        self.overflowed = true;
        self.error = Some(Error::FrameTooLarge(limit));
    }

    /// Appends a command after the open batch.
    pub(crate) fn push_command(&mut self, command: Command) {
        self.close_batch();
        self.append_command(command);
    }

    #[inline]
    fn append_command(&mut self, command: Command) {
        if self.commands.len() == MAX_COMMANDS {
            return self.overflow("4,194,304 batches");
        }
        self.sorter.note_command();
        self.commands.push(command);
    }

    pub(crate) fn close_batch(&mut self) {
        self.dirty |= Dirty::SETUP;
        let Some(OpenBatch { setup, first, grid }) = self.open.take() else { return };
        let count = (self.instances.len() as u32).saturating_sub(first);
        let mapped = self.close_spill(count);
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
        let batch = Batch { setup, heap: 0, seen: self.seen, geometry };
        self.note_batch(&batch);
        self.append_command(Command::Draw(batch));
    }

    /// The index of a setup. One that was used before nearly always keeps its index, which is only for speed.
    #[inline]
    pub(crate) fn intern_setup(&mut self, setup: &Setup) -> u32 {
        const KNOWN: usize = 1024;
        let (blend, clip) = (setup.blend.colour, setup.clip.position);
        let telling = (
            setup.program,
            setup.target.textures[0],
            blend.source as u8,
            blend.destination as u8,
            clip.x ^ clip.y << 16,
        );
        self.known_setups.resize(KNOWN, 0);
        let known = &mut self.known_setups[FxBuildHasher.hash_one(telling) as usize % KNOWN];
        if self.setups.get(*known as usize) != Some(setup) {
            *known = self.setups.len() as u32;
            self.setups.push(*setup);
        }
        *known
    }

    pub(crate) fn intern_name(&mut self, name: &str) -> u32 {
        let known = self.names.iter().position(|known| **known == *name);
        known.unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        }) as u32
    }
}

#[inline(always)]
fn index_of(sprite: Sprite) -> usize {
    sprite.data().as_ffi() as u32 as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_never_repeat_do_not_pile_up() {
        let mut list = DrawList::new();
        for frame in 0..3 * KEPT_NAMES {
            for name in ["world", &format!("frame {frame}")] {
                list.push_command(Command::Mipmaps(TextureId(0)));
                let index = list.intern_name(name);
                assert_eq!(&*list.names[index as usize], name);
            }
            list.reset();
            assert!(list.names.len() <= KEPT_NAMES);
        }
    }
}
