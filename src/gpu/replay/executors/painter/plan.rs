//! Cuts a run into paintings that fit the scratch buffer, and makes what they bind.

use std::ops::Range;

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use glam::{IVec2, Vec4};
use gpu_allocator::MemoryLocation::GpuOnly;

use super::super::{Execution, PlannedBatch};
use super::{RunKey, SecondBuffer, Sprites, batches, pipeline_keys};
use crate::gpu::device::{Access, convert};
use crate::gpu::replay::stream::{GrowableBuffer, Stream};
use crate::gpu::replay::texture_sets::SetPool;
use crate::gpu::replay::{Operation, Planner};
use crate::gpu::resources::{PipelineKey, Resources, image_info, write_to};
use crate::list::{Batch, Command, Geometry, Styling};
use crate::shader::Variant;
use crate::shader::abi::Slot;
use crate::shader::tiles::{self, GROUP, Mode, Painting, Piece, PieceFlags, TILE, blend_word};
use crate::types::{PixelRect, Shrinker, TextureId};
use crate::{Error, Result};

/// What the quads of one painting may take.
const QUAD_BYTES: u32 = 48 << 20;
/// lavapipe ends all loops of an invocation once they have taken 65,535 turns together.
const QUADS_IN_SOFTWARE: u32 = 512;
/// Each starts a new group of quads, and so wastes some room.
const MAX_SET_UPS: usize = 32;

/// One dispatch of the paint stage, after those of the set-up stage.
#[derive(Clone)]
pub(super) struct PlannedPainting {
    pub target: TextureId,
    /// Of set-up and of paint.
    pub pipelines: [vk::Pipeline; 2],
    pub layout: vk::PipelineLayout,
    pub textures: vk::DescriptorSet,
    /// Its pieces are counted from the first uniform block.
    pub constants: Painting,
    pub set_ups: Range<usize>,
}

/// Quads in a row that need no more than one buffer of instances besides the list's.
pub(super) struct SetUp {
    pub groups: Range<u32>,
    target: TextureId,
    second_buffer: Option<SecondBuffer>,
    pub set: vk::DescriptorSet,
}

/// The paintings of one recording. They take turns with one scratch buffer.
#[derive(Default)]
pub(crate) struct Paintings {
    pub(super) planned: Vec<PlannedPainting>,
    pub(super) set_ups: Vec<SetUp>,
    shrinkers: [Shrinker; 2],
    scratch_slots: u32,
    scratch: GrowableBuffer,
    sets: SetPool,
}

impl Paintings {
    pub fn reset(&mut self) {
        self.shrinkers[0].clear(&mut self.planned);
        self.shrinkers[1].clear(&mut self.set_ups);
        (self.scratch_slots, self.sets.used) = (0, 0);
    }

    pub fn bytes(&self) -> u64 {
        self.scratch.size() as u64
    }

    pub fn set_count(&self) -> usize {
        self.sets.sets.len()
    }

    /// Makes the scratch buffer and the descriptor sets, once the stream is filled.
    pub(in crate::gpu::replay) fn bind(
        &mut self,
        resources: &Resources,
        stream: &Stream,
        spilled: &GrowableBuffer,
    ) -> Result<()> {
        let (Some(painter), device) = (&resources.painter, &resources.device) else { return Ok(()) };
        let bytes = self.scratch_slots as usize * size_of::<Slot>();
        self.scratch.fit(device, bytes, "painter's scratch", Usage::STORAGE_BUFFER, GpuOnly)?;
        let span = |buffer, offset: usize, size: usize| {
            let range = (size - offset).min(device.limits().max_storage_buffer_range as usize) as u64;
            vk::DescriptorBufferInfo { buffer, offset: offset as u64, range }
        };
        let mut last = None;
        for SetUp { target, second_buffer, set, .. } in &mut self.set_ups {
            if let Some((.., known)) = last.filter(|&(a, b, _)| (a, b) == (*target, *second_buffer)) {
                *set = known;
                continue;
            }
            *set = self.sets.take(
                device,
                *painter.set,
                &[(Type::STORAGE_BUFFER, 3), (Type::STORAGE_IMAGE, 1)],
            )?;
            last = Some((*target, *second_buffer, *set));
            let listed = span(stream.data.handle(), stream.offsets.instances, stream.data.size());
            let second = match *second_buffer {
                None => listed,
                Some(SecondBuffer::Spilled) => span(spilled.handle(), 0, spilled.size()),
                Some(SecondBuffer::Frozen(id)) => {
                    span(resources.buffer(id).handle(), 0, resources.buffer(id).size())
                }
            };
            let buffers = [listed, second, span(self.scratch.handle(), 0, self.scratch.size())];
            let image = [image_info(resources.texture(*target).faces[0], Access::PAINTED)];
            // A write runs on into the following bindings, since they are alike.
            let writes = [
                write_to(*set, tiles::BUFFER_BINDINGS[0], Type::STORAGE_BUFFER).buffer_info(&buffers),
                write_to(*set, tiles::TARGET_BINDING, Type::STORAGE_IMAGE).image_info(&image),
            ];
            // SAFETY: the recording that last used the set has finished, and each range is within its buffer.
            unsafe { device.raw().update_descriptor_sets(&writes, &[]) };
        }
        Ok(())
    }
}

/// The painting that pieces are being added to.
struct OpenPainting {
    planned: PlannedPainting,
    /// Of any of its batches.
    state: u32,
    quad_slots: u32,
    /// How many quads it may have, how many it has, and where the next goes.
    capacity: u32,
    quads: u32,
    next_quad: u32,
    /// The first pixel that it may change, and the first past the end.
    bounds: [IVec2; 2],
}

impl Planner<'_> {
    pub(super) fn add_paintings(&mut self, run: &[Command], key: RunKey, is_deep: bool) -> Result<()> {
        let (resources, first_operation) = (self.resources, self.replay.operations.len());
        let is_plain = batches(run).all(|(batch, _)| batch.is_plain(self.state(batch.state)));
        let keys = pipeline_keys(resources, key.program, key.variant);
        let [set_up, plain, general] = keys.expect("only a renderer with a painter offers it runs");
        let (layout, paint) = (set_up.layout, if is_plain { plain } else { general });
        let pipelines = [self.painter_pipeline(set_up)?, self.painter_pipeline(paint)?];
        let paints_over = |batch: &Batch| self.state(batch.state).blend.leaves_premultiplied();
        let mut mode = Mode::empty();
        mode.set(Mode::FRONT_FIRST, is_deep && batches(run).any(|(batch, _)| paints_over(batch)));
        mode.set(Mode::ROUNDS_SOURCE, resources.device.is_software());
        mode.set(Mode::TRUNCATES_SOURCE, resources.device.is_nvidia());

        let quad_slots = tiles::quad_slots(resources.program(key.program).interface().varying_components);
        let fitting = QUAD_BYTES / (quad_slots * size_of::<Slot>() as u32);
        let planned = PlannedPainting {
            target: key.target,
            pipelines,
            layout,
            textures: resources.descriptors.table().unwrap_or_default(),
            constants: Painting { mode, ..Painting::default() },
            set_ups: 0..0,
        };
        let capacity = if resources.device.is_software() { QUADS_IN_SOFTWARE } else { fitting };
        let bounds = [IVec2::ZERO; 2];
        let mut open =
            OpenPainting { planned, state: 0, quad_slots, capacity, quads: 0, next_quad: 0, bounds };
        for (batch, sprites) in batches(run) {
            if key.variant == Variant::IndexedTiles {
                self.add_pieces(&mut open, batch, sprites);
            } else {
                self.add_pieces_by_texture(&mut open, batch, sprites)?;
            }
        }
        self.close(&mut open);
        self.absorb_clear(first_operation, quad_slots);

        let sprites = batches(run).map(|(_, sprites)| u64::from(sprites.count)).sum::<u64>();
        (self.stats.sprites, self.stats.painted) =
            (self.stats.sprites + sprites, self.stats.painted + sprites);
        Ok(())
    }

    /// A driver may fail on the painter's form of a shader, and still compile the rasteriser's.
    fn painter_pipeline(&mut self, key: PipelineKey) -> Result<vk::Pipeline> {
        let program = self.resources.program(key.program);
        match self.pipelines.get(self.resources, key) {
            Err(error @ Error::Vulkan { .. }) => {
                log::warn!("shader {} is left to the rasteriser: {error}", program.name());
                program.give_up_painting();
                Err(Error::Unsupported("painting this shader".into()))
            }
            result => Ok(result?.0),
        }
    }

    /// A painting has one set of bound textures.
    fn add_pieces_by_texture(
        &mut self,
        open: &mut OpenPainting,
        batch: &Batch,
        mut sprites: Sprites,
    ) -> Result<()> {
        let (interface, is_frozen) =
            (self.interface_of(batch), matches!(batch.geometry, Geometry::Frozen { .. }));
        let mut instances = self.slots_of_instances(batch).peekable();
        while let Some(slots) = instances.next() {
            let (textures, mut alike) = (self.textures_of(interface, slots), 1);
            while instances
                .next_if(|&next| next == slots || self.textures_of(interface, next) == textures)
                .is_some()
            {
                alike += 1;
            }
            let set = self.replay.texture_sets.get(self.resources, &self.list.heap, &textures)?;
            if set != open.planned.textures {
                self.close(open);
                open.planned.textures = set;
            }
            self.add_pieces(
                open,
                batch,
                Sprites { count: if is_frozen { sprites.count } else { alike }, ..sprites },
            );
            sprites.first += alike;
        }
        Ok(())
    }

    fn add_pieces(&mut self, open: &mut OpenPainting, batch: &Batch, sprites: Sprites) {
        let (state, heap) = (self.state(batch.state), batch.heap);
        let (conversions, blend) =
            state.conversions(self.resources.program(state.program).interface_version());
        let mut flags = PieceFlags::from_bits_retain(convert::cull_mode(state.raster.cull).as_raw());
        flags.set(PieceFlags::SECOND_BUFFER, sprites.buffer.is_some());
        flags.set(PieceFlags::HAS_STYLES, state.styling != Styling::Uniform);
        let half = state.viewport.size.as_vec2() / 2.0;
        let (centre, clip) =
            (state.viewport.position.as_vec2() + half, [state.clip.position, state.clip.end()]);
        let mut piece = Piece {
            heap,
            shapes: heap + sprites.shapes,
            records: heap + sprites.records,
            grid: sprites.grid,
            viewport: [half.x, half.y, centre.x, centre.y],
            clip: clip.map(|pixel| (pixel.x | pixel.y << 16) as u32),
            blend: blend_word(blend, state.raster.colour_mask),
            flags: flags.bits() | (conversions & tiles::CONVERSIONS).bits(),
            cells: sprites.cells() as u32,
            ..Piece::default()
        };
        let mut done = 0;
        while done < sprites.quads() {
            self.make_room(open, sprites.buffer);
            piece.first_quad = open.next_quad;
            piece.quads = (sprites.quads() - done).min((open.capacity - open.quads).into()) as u32;
            piece.first_instance = sprites.first + (done / sprites.cells()) as u32;
            piece.first_cell = (done % sprites.cells()) as u32;
            self.scratch.uniform_blocks.extend_from_slice(bytemuck::cast_slice(&[piece]));

            done += u64::from(piece.quads);
            (open.quads, open.next_quad) = (open.quads + piece.quads, open.next_quad + piece.quads);
            (open.state, open.bounds) =
                (batch.state, [open.bounds[0].min(clip[0]), open.bounds[1].max(clip[1])]);
            open.planned.constants.piece_count += 1;
            if let Some(set_up) = self.replay.paintings.set_ups.last_mut() {
                set_up.groups.end = open.next_quad.div_ceil(GROUP);
                set_up.second_buffer = set_up.second_buffer.or(sprites.buffer);
            }
        }
    }

    /// Leaves a painting and a set-up open that can take a quad from this buffer.
    fn make_room(&mut self, open: &mut OpenPainting, buffer: Option<SecondBuffer>) {
        if open.quads == open.capacity
            || open.planned.constants.piece_count as usize == tiles::MAX_PIECES
            || open.planned.set_ups.len() == MAX_SET_UPS
        {
            self.close(open);
        }
        let set_ups = &mut self.replay.paintings.set_ups;
        if open.quads == 0 {
            open.planned.constants.pieces = self.scratch.uniform_blocks.len() as u32;
            (open.planned.set_ups.start, open.bounds) = (set_ups.len(), [IVec2::MAX, IVec2::ZERO]);
        }
        let bound = set_ups.last().and_then(|set_up| set_up.second_buffer);
        if open.quads == 0 || bound.zip(buffer).is_some_and(|(bound, wanted)| bound != wanted) {
            let (group, target) = (open.next_quad.div_ceil(GROUP), open.planned.target);
            set_ups.push(SetUp {
                groups: group..group,
                target,
                second_buffer: None,
                set: vk::DescriptorSet::null(),
            });
            (open.next_quad, open.planned.set_ups.end) = (group * GROUP, set_ups.len());
        }
    }

    /// Adds the open painting, unless it is empty, and starts another like it.
    fn close(&mut self, open: &mut OpenPainting) {
        if open.quads == 0 {
            return;
        }
        let mut planned = open.planned.clone();
        planned.constants.groups = open.next_quad.div_ceil(GROUP);
        self.stats.dispatches += planned.set_ups.len() as u32 + 1;
        let paintings = &mut self.replay.paintings;
        let index = paintings.planned.len();
        paintings.planned.push(planned);
        paintings.set_bounds(index, open.bounds, open.quad_slots);
        let (bindings, execution) = (Default::default(), Execution::Paint(index as u32));
        self.push(open.state, Operation::Batch(PlannedBatch { state: open.state, bindings, execution }));
        (open.quads, open.next_quad, open.planned.constants.piece_count, open.planned.set_ups) =
            (0, 0, 0, 0..0);
    }

    /// If a clear of the whole target comes just before the painting at this operation, the painting does it instead.
    fn absorb_clear(&mut self, operation: usize, quad_slots: u32) {
        // A held-back draw may lie between the two, and what it reads is checked against operations by their places.
        if !self.replay.held_back.is_empty() {
            return;
        }
        let neighbours = self.replay.operations.get(operation.saturating_sub(1)..=operation);
        let Some(&[Operation::Clear(clear), Operation::Batch(batch)]) = neighbours else { return };
        let (Execution::Paint(index), Some(colour)) = (batch.execution, clear.colour) else { return };
        let (state, target) = (self.state(clear.state), self.state(batch.state).target);
        let all: PixelRect = self.resources.texture(target.textures[0]).area();
        if (state.target, state.clip) != (target, all) || self.resources.depth_of(&target).is_some() {
            return;
        }
        let colour = Vec4::from(colour);
        let colour = if clear.premultiply & 1 == 1 { (colour * colour.w).with_w(colour.w) } else { colour };
        let paintings = &mut self.replay.paintings;
        let constants = &mut paintings.planned[index as usize].constants;
        (constants.mode, constants.clear_colour) = (constants.mode | Mode::CLEARS, colour.into());
        paintings.set_bounds(index as usize, [all.position, all.end()], quad_slots);
        self.replay.operations.remove(operation - 1);
    }
}

impl Paintings {
    /// Has a painting cover the tiles of these pixels, and the scratch buffer hold it.
    fn set_bounds(&mut self, index: usize, [first, end]: [IVec2; 2], quad_slots: u32) {
        let constants = &mut self.planned[index].constants;
        let first = first.as_uvec2() / TILE;
        let tiles = end.as_uvec2().map(|pixel| pixel.div_ceil(TILE)) - first;
        (constants.first_tile, constants.tiles) = (first.into(), tiles.into());
        self.scratch_slots =
            self.scratch_slots.max(constants.groups * (tiles.element_sum() + GROUP * quad_slots));
    }
}
