//! Paints sprites in compute, tile by tile, to the picture that the rasteriser would draw. `shader/tiles.rs` says how.
//!
//! It is offered a *run*: batches in a row with one target and one program. This file finds the run, and says why a batch
//! cannot be in one. `estimate` tells whether painting it is faster, `plan` cuts it into paintings of a bounded size, and
//! `encode` dispatches those.
//!
//! The choice follows from the draws and the device alone. It waits for a pipeline as the rasteriser does, and times
//! nothing, so the same draws always give the same pixels.

mod encode;
mod estimate;
mod plan;

use ash::vk;

pub(in crate::gpu) use self::plan::Paintings;
use crate::gpu::replay::Planner;
use crate::gpu::resources::{PipelineKey, Resources};
use crate::gpu::stats::Unpainted;
use crate::list::{Batch, BatchState, Command, Geometry, strip_length};
use crate::shader::abi::{Flags, Instance, MIPMAP_SAMPLERS, OWN_GRIDS, SAMPLER_BITS, Slot, Switches};
use crate::shader::{Variant, tiles};
use crate::types::{Blend, BufferId, ProgramId, TextureId};
use crate::{Error, Result};

/// Where in the report a batch that is left to the rasteriser counts.
type Reason = fn(&mut Unpainted) -> &mut u32;

/// What the batches of a run have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct RunKey {
    target: TextureId,
    program: ProgramId,
    variant: Variant,
}

/// Where instances are, if not in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SecondBuffer {
    Spilled,
    Frozen(BufferId),
}

/// A batch's instances, or some of them.
#[derive(Clone, Copy)]
struct Sprites {
    buffer: Option<SecondBuffer>,
    first: u32,
    count: u32,
    grid: u32,
    /// What their shapes and records count from, within the batch's heap.
    shapes: u32,
    records: u32,
}

impl Sprites {
    fn of(batch: &Batch) -> Option<Self> {
        match batch.geometry {
            Geometry::Sprites { first, count, grid, spilled } => {
                let buffer = spilled.then_some(SecondBuffer::Spilled);
                Some(Self { buffer, first, count, grid, shapes: 0, records: 0 })
            }
            Geometry::Frozen { buffer, first, count, grid, shapes, record, .. } => Some(Self {
                buffer: Some(SecondBuffer::Frozen(buffer)),
                first,
                count,
                grid,
                shapes,
                records: record,
            }),
            Geometry::Pass { .. } | Geometry::BufferSprites { .. } | Geometry::Mesh { .. } => None,
        }
    }

    fn cells(&self) -> u64 {
        match self.grid & OWN_GRIDS {
            0 => u64::from(self.grid & 0xFFFF) * u64::from(self.grid >> 16),
            // No sprite's strip is longer than this one, and each cell takes two vertices or more.
            _ => u64::from(strip_length(self.grid) / 2 - 1),
        }
    }

    fn quads(&self) -> u64 {
        u64::from(self.count) * self.cells()
    }
}

fn batches(run: &[Command]) -> impl Iterator<Item = (&Batch, Sprites)> + Clone {
    run.iter().filter_map(|command| match command {
        Command::Draw(batch) => Some((batch, Sprites::of(batch)?)),
        _ => None,
    })
}

/// The pipelines of the set-up stage, and of the paint stage when it is plain and when it is not. Blend modes and all other
/// state are data, so a variant of a program has no more than these.
fn pipeline_keys(resources: &Resources, program: ProgramId, variant: Variant) -> Option<[PipelineKey; 3]> {
    let mut shared = Switches::NORMALISED_TARGET;
    shared.set(Switches::CLAMP_DROPS_NAN, resources.device.is_nvidia());
    let layout = resources.painter.as_ref()?.layout(variant == Variant::IndexedTiles);
    Some([Switches::SETS_UP | Switches::STYLED, Switches::PLAIN, Switches::empty()].map(|stage| {
        let (switches, blend, (raster, attachments, mesh)) = (shared | stage, Blend::OFF, Default::default());
        PipelineKey {
            program,
            variant,
            layout,
            switches,
            blend,
            raster,
            attachments,
            mesh,
            dual_source: false,
        }
    }))
}

/// Unless the painter is forced, it does not start the compiler for a shader that came precompiled.
fn can_paint(resources: &Resources, program: ProgramId, variant: Variant) -> bool {
    let (program, is_forced) =
        (resources.program(program), resources.painter.as_ref().is_some_and(|it| it.is_forced));
    program.has(variant) && (is_forced || program.is_complete_with(variant))
}

/// The pipelines that painting a program's sprites is likely to need; none if they are never painted.
pub(in crate::gpu) fn painter_keys(resources: &Resources, program: ProgramId) -> Vec<PipelineKey> {
    let variant =
        if resources.descriptors.table().is_some() { Variant::IndexedTiles } else { Variant::BoundTiles };
    let keys = pipeline_keys(resources, program, variant).filter(|_| can_paint(resources, program, variant));
    keys.into_iter().flatten().collect()
}

impl Planner<'_> {
    /// Offers the run that these commands start with. Says how many commands that is, at least one, and whether they
    /// have been planned.
    pub(in crate::gpu::replay) fn offer_to_painter(&mut self, commands: &[Command]) -> Result<(usize, bool)> {
        let key = match &commands[0] {
            Command::Draw(batch) if self.is_drawn(batch.state) => self.run_key(batch),
            _ => return Ok((1, false)),
        };
        let key = match key {
            Ok(key) => key,
            Err(reason) => return Ok(self.decline(1, reason)),
        };
        let joins = |command: &&Command| {
            matches!(command, Command::Draw(batch) if self.state(batch.state).program == key.program
                && self.is_drawn(batch.state) && self.run_key(batch).is_ok_and(|other| other == key))
        };
        let run = &commands[..1 + commands[1..].iter().take_while(joins).count()];
        let estimate = self.estimate(run);
        if !self.is_painter_forced() && !estimate.favours_painter() {
            return Ok(self.decline(run.len(), |report| &mut report.slower));
        }
        let operations = self.replay.operations.len();
        match self.add_paintings(run, key, estimate.has_hidden_layers()) {
            // The rasteriser either does without whatever failed, or reports it.
            Err(Error::Shader(_) | Error::Unsupported(_) | Error::Invalid(_)) => {
                self.replay.operations.truncate(operations);
                Ok(self.decline(run.len(), |report| &mut report.shader))
            }
            result => result.map(|()| (run.len(), true)),
        }
    }

    fn decline(&mut self, batches: usize, reason: Reason) -> (usize, bool) {
        *reason(&mut self.stats.unpainted) += batches as u32;
        (batches, false)
    }

    fn is_painter_forced(&self) -> bool {
        self.resources.painter.as_ref().is_some_and(|painter| painter.is_forced)
    }

    fn run_key(&self, batch: &Batch) -> Result<RunKey, Reason> {
        let require = |holds: bool, otherwise: Reason| if holds { Ok(()) } else { Err(otherwise) };
        let (state, resources) = (self.state(batch.state), self.resources);
        require(Sprites::of(batch).is_some_and(|it| self.can_bind(it)), |report| &mut report.geometry)?;
        require(self.can_paint_on(state), |report| &mut report.target)?;
        require(!state.raster.needs_depth_buffer(), |report| &mut report.tests)?;

        let program = resources.program(state.program);
        let in_table = !batch.seen.contains(Flags::OUTSIDE_TABLE) && resources.descriptors.table().is_some();
        let indexed = in_table && can_paint(resources, state.program, Variant::IndexedTiles);
        let variant = if indexed { Variant::IndexedTiles } else { Variant::BoundTiles };
        require(indexed || can_paint(resources, state.program, variant), |report| &mut report.shader)?;
        // Filters with mipmaps have the highest sampler numbers, so a union below them means that none is used.
        let may_read_mipmaps = batch.seen.bits() & SAMPLER_BITS >= MIPMAP_SAMPLERS.trailing_zeros();
        require(!(may_read_mipmaps && program.chooses_mipmaps()), |report| &mut report.mipmaps)?;
        // A still scene would change executor when its shaders come to be linked.
        require(!state.may_be_linked || self.is_painter_forced(), |report| &mut report.alternating)?;
        // Bound textures end a painting at each change.
        require(indexed || self.is_painter_forced(), |report| &mut report.slower)?;
        Ok(RunKey { target: state.target.textures[0], program: state.program, variant })
    }

    fn can_paint_on(&self, state: &BatchState) -> bool {
        let texture = self.resources.texture(state.target.textures[0]);
        (texture.storage && !texture.linear && texture.format == vk::Format::R8G8B8A8_UNORM)
            && (state.target.count, texture.range.layer_count) == (1, 1)
            && texture.size.max_element() <= tiles::MAX_TARGET_SIDE
            && state.viewport.size.max_element() <= self.resources.device.max_target_side()
    }

    /// Whether a storage buffer reaches as far as these instances, and as the pieces that follow the heap.
    fn can_bind(&self, sprites: Sprites) -> bool {
        let instances = (sprites.first as usize + sprites.count as usize) * size_of::<Instance>();
        let heap = (self.list.heap.len() + self.scratch.uniform_blocks.len()) * size_of::<Slot>();
        // The other half is more than the pieces of any run take.
        let range = self.resources.device.limits().max_storage_buffer_range as usize;
        instances <= range && heap <= range / 2
    }
}
