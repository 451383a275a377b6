//! The list itself, the limits on its size, and the moving of draws from one list to another.

use std::hash::BuildHasher;

use ash::vk::BufferUsageFlags as Usage;
use bytemuck::Pod;
use glam::{Vec2, Vec4};
use rustc_hash::FxBuildHasher;

use super::spill::Spill;
use super::timer_names::TimerNames;
use super::{Batch, BatchState, Command, Geometry, StorageBindings, read_slots};
use crate::shader::abi::{Environment, Flags, Header, Instance, QuadShape, RectShape, Slot, Style, slots_of};
use crate::types::{
    BufferDraw, BufferId, DataSource, MeshLayout, Primitive, Rect, Shrinker, TextureId, VertexFormat,
};
use crate::{Error, Result};

const MAX_INSTANCES: usize = 1 << 24;
/// The 128 MiB of storage buffer that Vulkan guarantees.
const MAX_HEAP_SLOTS: usize = 1 << 23;
pub(super) const MAX_VERTEX_BYTES: usize = 1 << 29;
const MAX_COMMANDS: usize = 1 << 22;

/// Commands, and the data that they index. Read the fields freely, but append through the methods, which keep the limits.
#[derive(Default)]
pub(crate) struct CommandList {
    pub commands: Vec<Command>,
    pub states: Vec<BatchState>,
    pub instances: Vec<Instance>,
    /// Shapes and records: the storage buffer that shaders read.
    pub heap: Vec<Slot>,
    /// The vertices, indices and instances of meshes that are not on the device.
    pub vertices: Vec<u8>,
    pub buffer_draws: Vec<BufferDraw>,
    pub layouts: Vec<MeshLayout>,
    pub storage: Vec<StorageBindings>,
    pub timer_names: TimerNames,
    /// The textures of the sprites and surfaces that draws sample, with repeats.
    pub sampled: Vec<TextureId>,
    pub(super) spill: Spill,
    /// The first thing that went wrong, in drawing or in replay. An overflow takes its place.
    error: Option<Error>,
    overflowed: bool,
    /// By a hash of a state, the index that it may already have.
    known_states: Vec<u32>,
    /// Of the instances, heap, vertices, commands, states, buffer draws and storage bindings.
    shrinkers: [Shrinker; 7],
}

impl CommandList {
    /// Notes the first error. The closure keeps a flood of bad draws from building a message each.
    #[cold]
    pub fn fail(&mut self, error: impl FnOnce() -> Error) {
        self.error.get_or_insert_with(error);
    }

    #[inline(always)]
    pub fn has_error(&self) -> bool {
        self.error.is_some()
    }

    pub fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Whether it has passed a limit. Its indices then mean nothing, and it must be cleared before replay.
    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    #[cold]
    fn overflow(&mut self, limit: &'static str) {
        self.overflowed = true;
        self.error = Some(Error::FrameTooLarge(limit));
    }

    /// Forgets what was drawn. Any error stays.
    pub fn clear(&mut self) {
        let [instances, heap, vertices, commands, states, buffer_draws, storage] = &mut self.shrinkers;
        instances.clear(&mut self.instances);
        heap.clear(&mut self.heap);
        vertices.clear(&mut self.vertices);
        commands.clear(&mut self.commands);
        states.clear(&mut self.states);
        buffer_draws.clear(&mut self.buffer_draws);
        storage.clear(&mut self.storage);
        self.layouts.clear();
        self.sampled.clear();
        self.timer_names.trim();
        (self.spill, self.overflowed) = (Spill::default(), false);
    }

    #[inline]
    pub fn push(&mut self, command: Command) {
        if self.commands.len() == MAX_COMMANDS {
            return self.overflow("4,194,304 batches");
        }
        self.commands.push(command);
    }

    /// Appends a value of whole slots to the heap, and says where.
    #[inline(always)]
    pub fn store<T: Pod>(&mut self, value: &T) -> u32 {
        self.store_slots(bytemuck::cast_slice(std::slice::from_ref(value)))
    }

    #[inline(always)]
    pub fn store_slots(&mut self, slots: &[Slot]) -> u32 {
        let first = self.reserve_slots(slots.len());
        self.heap.extend_from_slice(slots);
        first
    }

    /// Checks that `count` more slots are within the limit, and says where they will go.
    #[inline]
    pub fn reserve_slots(&mut self, count: usize) -> u32 {
        if self.heap.len() + count > MAX_HEAP_SLOTS {
            self.heap.clear();
            self.overflow("128 MiB of uniforms and shapes");
        }
        self.heap.len() as u32
    }

    #[inline(always)]
    pub fn push_instance(&mut self, instance: Instance) {
        if self.instances.len() == self.instances.capacity() {
            std::hint::cold_path();
            self.reserve_instances(1);
        }
        self.instances.push(instance);
    }

    #[inline(never)]
    fn reserve_instances(&mut self, count: usize) {
        let spilled = self.spilled() - self.spilled_vertex_bytes() / size_of::<Instance>();
        if (self.instances.len() + spilled).saturating_add(count) > MAX_INSTANCES {
            self.instances.clear();
            self.overflow("16,777,216 sprites");
        } else {
            self.grow_instances(count);
        }
    }

    /// The capacity is always a power of two, so that only a full vector needs checking against the limit.
    fn grow_instances(&mut self, count: usize) {
        let length = self.instances.len();
        if self.instances.capacity() - length < count {
            self.instances.reserve_exact((length + count).next_power_of_two() - length);
        }
    }

    /// The size of an instance in units of the room, which is close enough to pixels for choosing how to draw it.
    #[inline]
    pub fn area_of(&self, instance: &Instance, heap: u32) -> f32 {
        (self.extent_of(heap + instance.shape).size() * Vec2::from(instance.scale)).element_product().abs()
    }

    /// Appends vertex or index bytes, and says where.
    pub fn store_vertices(&mut self, bytes: &[u8]) -> u32 {
        let first = self.vertices.len();
        if first + self.spilled_vertex_bytes() + bytes.len() > MAX_VERTEX_BYTES {
            self.overflow("512 MiB of vertices");
        } else {
            self.vertices.extend_from_slice(bytes);
        }
        first as u32
    }

    #[inline]
    pub fn note_sampled(&mut self, texture: TextureId) {
        if self.sampled.last() != Some(&texture) {
            self.sampled.push(texture);
        }
    }

    /// The index of a state. One that was used before nearly always keeps its index, but only speed depends on that.
    #[inline]
    pub fn intern_state(&mut self, state: &BatchState) -> u32 {
        const KNOWN: usize = 1024;
        let (blend, clip) = (state.blend.colour, state.clip.position);
        let factors = (blend.source as u8, blend.destination as u8, state.styling as u8);
        let likely_to_differ = (state.program, state.target.textures[0], factors, clip.x ^ clip.y << 16);
        self.known_states.resize(KNOWN, 0);
        let known = &mut self.known_states[FxBuildHasher.hash_one(likely_to_differ) as usize % KNOWN];
        if self.states.get(*known as usize) != Some(state) {
            *known = self.states.len() as u32;
            self.states.push(*state);
        }
        *known
    }

    #[inline]
    pub fn push_buffer_draw(&mut self, draw: BufferDraw) -> u32 {
        // Each has a command, so past the limit the list has overflowed.
        if self.buffer_draws.len() < MAX_COMMANDS {
            self.buffer_draws.push(draw);
        }
        self.buffer_draws.len() as u32 - 1
    }

    #[inline]
    pub fn intern_layout(
        &mut self,
        vertices: &VertexFormat,
        instances: Option<&VertexFormat>,
        primitive: Primitive,
    ) -> u32 {
        let is_same = |last: &MeshLayout| {
            (&last.vertices, last.instances.as_ref(), last.primitive) == (vertices, instances, primitive)
        };
        if !self.layouts.last().is_some_and(is_same) {
            self.layouts.push(MeshLayout {
                vertices: vertices.clone(),
                instances: instances.cloned(),
                primitive,
            });
        }
        self.layouts.len() as u32 - 1
    }

    /// The [`BatchState::storage`] of these bindings. Recent ones keep their number, so that their batches can join.
    pub fn intern_storage(&mut self, bindings: &StorageBindings) -> u32 {
        const RECENT: usize = 16;
        let age = self.storage.iter().rev().take(RECENT).position(|known| known == bindings);
        if age.is_none() {
            self.storage.push(*bindings);
        }
        (self.storage.len() - age.unwrap_or(0)) as u32
    }

    /// Appends all of a list that has not spilled, and says where its heap now starts. Shapes and records address the
    /// heap relative to their batch, so they move without being rewritten.
    pub fn append(&mut self, other: &Self) -> u32 {
        self.reserve_instances(other.instances.len());
        let [instances, states, draws, layouts, storage] = [
            self.instances.len(),
            self.states.len(),
            self.buffer_draws.len(),
            self.layouts.len(),
            self.storage.len(),
        ]
        .map(|length| length as u32);
        let (heap, vertices) = (self.store_slots(&other.heap), self.store_vertices(&other.vertices));
        self.instances.extend_from_slice(&other.instances);
        self.states.extend_from_slice(&other.states);
        self.buffer_draws.extend_from_slice(&other.buffer_draws);
        self.layouts.extend_from_slice(&other.layouts);
        self.storage.extend_from_slice(&other.storage);
        for state in self.states[states as usize..].iter_mut().filter(|state| state.storage != 0) {
            state.storage += storage;
        }
        for (source, _) in self.buffer_draws[draws as usize..].iter_mut().flat_map(BufferDraw::sources) {
            if let DataSource::List(offset) = source {
                *offset += vertices;
            }
        }
        self.sampled.extend_from_slice(&other.sampled);
        for command in &other.commands {
            let mut command = command.shifted(heap, instances, states);
            match &mut command {
                Command::Draw(Batch { geometry: Geometry::Mesh { draw, layout, .. }, .. }) => {
                    (*draw, *layout) = (*draw + draws, *layout + layouts);
                }
                Command::Draw(Batch { geometry: Geometry::BufferSprites { draw, .. }, .. }) => *draw += draws,
                Command::BeginTimer(name) => {
                    *name = self.timer_names.intern(&other.timer_names[*name]);
                }
                _ => {}
            }
            self.push(command);
        }
        heap
    }

    /// Leaves out the draws and clears so far that write this texture. The last canvas must have been finished.
    pub fn cancel_draws_on(&mut self, texture: TextureId) {
        for state in self.states.iter_mut().filter(|state| state.target.textures().contains(&texture)) {
            state.clip = Default::default();
        }
    }

    /// The buffers that meshes, sprites from buffers and shaders read, with repeats, and as what.
    pub fn buffers(&self) -> impl Iterator<Item = (BufferId, Usage)> {
        let storage =
            self.storage.iter().flatten().flatten().map(|span| (span.buffer, Usage::STORAGE_BUFFER));
        self.buffer_draws.iter().flat_map(|draw| draw.buffers()).chain(storage)
    }

    /// The textures whose mipmaps it builds, with repeats. What they are built from may have been drawn
    /// earlier, so they are still wanted if its draws are lost.
    pub fn mipmapped(&self) -> impl Iterator<Item = TextureId> {
        self.commands.iter().filter_map(|command| match *command {
            Command::Mipmaps(texture) => Some(texture),
            _ => None,
        })
    }

    /// The slot of the matrix to clip space that a record of this batch has. Unlike `record`, it counts from the start of the heap.
    #[inline]
    pub fn transform_of(&self, batch: &Batch, record: u32) -> u32 {
        let record = batch.heap + record;
        batch.heap
            + if self.states[batch.state as usize].has_style {
                read_slots::<Style>(&self.heap, record + slots_of::<Header>()).transform
            } else {
                read_slots::<Header>(&self.heap, record).environment + Environment::TRANSFORM
            }
    }

    /// The rectangle around the shape at this slot, before an instance places it.
    pub fn extent_of(&self, shape: u32) -> Rect {
        let rect: &RectShape = read_slots(&self.heap, shape);
        if !rect.texture.flags.contains(Flags::QUAD) {
            return Rect::of_edges(rect.corners);
        }
        let QuadShape { x, y, .. } = *read_slots(&self.heap, shape);
        let (x, y) = (Vec4::from(x), Vec4::from(y));
        Rect::of_edges([x.min_element(), y.min_element(), x.max_element(), y.max_element()])
    }
}

/// Draws of sprites on one texture, with all the data that they need. They are kept apart from the list, so that they
/// outlive it if it is dropped.
#[derive(Clone, Debug, Default)]
pub(crate) struct DetachedDraws {
    pub target: TextureId,
    pub sources: Vec<TextureId>,
    heap: Vec<Slot>,
    instances: Vec<Instance>,
    states: Vec<BatchState>,
    commands: Vec<Command>,
}

impl DetachedDraws {
    /// Takes the draws of a finished list, reusing its own memory.
    pub fn fill(&mut self, list: &CommandList, target: TextureId) {
        self.target = target;
        self.sources.clone_from(&list.sampled);
        self.heap.clone_from(&list.heap);
        self.instances.clone_from(&list.instances);
        self.states.clone_from(&list.states);
        self.commands.clone_from(&list.commands);
    }

    pub fn command_count(&self) -> usize {
        self.commands.len()
    }

    /// Adds its data to a finished list, and gives the commands that draw it from there. `None` if the
    /// heap has no room.
    pub fn lend_to(&self, list: &mut CommandList) -> Option<impl Iterator<Item = Command> + use<'_>> {
        if list.heap.len() + self.heap.len() > MAX_HEAP_SLOTS {
            return None;
        }
        let [heap, instances, states] =
            [list.heap.len(), list.instances.len(), list.states.len()].map(|length| length as u32);
        list.heap.extend_from_slice(&self.heap);
        list.grow_instances(self.instances.len());
        list.instances.extend_from_slice(&self.instances);
        list.states.extend_from_slice(&self.states);
        Some(self.commands.iter().map(move |command| command.shifted(heap, instances, states)))
    }
}
