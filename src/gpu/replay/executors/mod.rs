//! The ways to run a batch: `rasteriser` draws any, `compute` dispatches some full-screen passes, and `painter` paints
//! sprites in tiles. That one is offered whole runs of batches, before the others see them.
//!
//! An executor is one file with three parts. It chooses the shader variant for the batches that it takes, plans such a
//! batch, and encodes what it planned. Only this file knows of more than one: [`choose_shader`], [`Planner::add_batch`]
//! and [`Encoder::execute`] call those three parts. Executors share `pipeline_choice`, which turns a choice into a
//! pipeline, `bindings`, and `instance_data`. The rasteriser leaves meshes and sprites from buffers to `buffer_draws`.

mod bindings;
mod buffer_draws;
mod compute;
mod instance_data;
mod painter;
mod pipeline_choice;
mod rasteriser;

use self::bindings::BatchBindings;
pub(in crate::gpu) use self::bindings::BoundState;
pub(in crate::gpu) use self::compute::can_dispatch;
pub(in crate::gpu) use self::painter::{Paintings, painter_keys};
pub(in crate::gpu) use self::pipeline_choice::{
    LastPipeline, guess_pipeline, prepare_pipelines, request_pipeline,
};
use super::{Encoder, Planner};
use crate::Result;
use crate::gpu::resources::Resources;
use crate::list::{Batch, BatchState, CommandList, Geometry};
use crate::shader::Variant;
use crate::shader::abi::{Flags, Switches};
use crate::types::BufferId;

/// What decides how a batch runs, besides its state. It names none of the list's data, so pipelines
/// can be chosen for batches that have not been drawn yet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BatchKind {
    /// `in_table` says that all their textures are in the texture table, if there is one.
    Sprites { in_table: bool },
    /// Sprites whose instances are the caller's own.
    BufferSprites { in_table: bool },
    /// `compute` says that its shader allows a dispatch.
    Pass { compute: bool, switches: Switches },
    /// Vertices in a format of their own.
    Mesh,
    /// Several draws of one mesh, as its instances.
    MeshCopies,
}

impl BatchKind {
    /// What sprites, shapes, text and covering a target come to, unless the texture table is full.
    pub const USUAL: [Self; 2] =
        [Self::Sprites { in_table: true }, Self::Pass { compute: false, switches: Switches::empty() }];
}

/// The code that runs a batch. The variant also tells which executor does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShaderChoice {
    variant: Variant,
    switches: Switches,
}

/// Offers a batch to each executor in turn. `plain` is [`Batch::is_plain`], and `lone_area` gives the
/// pixels that the batch covers if it is a single sprite; it is called only where that matters.
#[inline(always)]
fn choose_shader(
    resources: &Resources,
    state: &BatchState,
    kind: BatchKind,
    plain: bool,
    lone_area: impl FnOnce() -> f32,
) -> ShaderChoice {
    let mut choice = compute::choose(resources, state, kind)
        .unwrap_or_else(|| rasteriser::choose(resources, state, kind, lone_area));
    choice.switches.set(Switches::PLAIN, plain);
    choice
}

/// One draw or dispatch, with all that it binds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlannedBatch {
    /// Indexes the list's states.
    pub state: u32,
    bindings: BatchBindings,
    execution: Execution,
}

#[derive(Clone, Copy, Debug)]
enum Execution {
    /// The batch's geometry, or a run of its sprites.
    Draw(Geometry),
    Dispatch,
    /// Indexes the paintings, which have bindings of their own.
    Paint(u32),
}

impl PlannedBatch {
    /// Whether it runs inside a render pass.
    pub fn is_drawn(&self) -> bool {
        matches!(self.execution, Execution::Draw(_))
    }

    /// Whether it reads this buffer in any way.
    pub fn reads(&self, list: &CommandList, id: BufferId) -> bool {
        let storage = list.states[self.state as usize].storage.checked_sub(1);
        storage
            .is_some_and(|index| list.storage[index as usize].iter().flatten().any(|span| span.buffer == id))
            || match self.execution {
                Execution::Draw(Geometry::Frozen { buffer, .. }) => buffer == id,
                Execution::Draw(Geometry::Mesh { draw, .. } | Geometry::BufferSprites { draw, .. }) => {
                    list.buffer_draws[draw as usize].buffers().any(|(buffer, _)| buffer == id)
                }
                _ => false,
            }
    }
}

impl Planner<'_> {
    pub fn add_batch(&mut self, batch: &Batch) -> Result<()> {
        let choice = self.or_stand_in(batch, self.choose_for(batch));
        match choice.variant {
            Variant::IndexedSprites | Variant::BoundSprites | Variant::Mesh => self.add_draws(batch, choice),
            Variant::Compute => self.add_dispatch(batch, choice),
            Variant::IndexedTiles | Variant::BoundTiles => unreachable!("the painter takes whole runs"),
        }
    }

    #[inline(always)]
    fn choose_for(&self, batch: &Batch) -> ShaderChoice {
        let in_table = !batch.seen.contains(Flags::OUTSIDE_TABLE);
        let kind = match batch.geometry {
            Geometry::Sprites { .. } | Geometry::Frozen { .. } => BatchKind::Sprites { in_table },
            Geometry::BufferSprites { .. } => BatchKind::BufferSprites { in_table },
            Geometry::Pass { compute, switches, .. } => BatchKind::Pass { compute, switches },
            Geometry::Mesh { copies: 1, .. } => BatchKind::Mesh,
            Geometry::Mesh { .. } => BatchKind::MeshCopies,
        };
        let lone_area = || {
            let Geometry::Sprites { first, count: 1, spilled: false, .. } = batch.geometry else {
                return 0.0;
            };
            self.list.area_of(&self.list.instances[first as usize], batch.heap)
        };
        let state = self.state(batch.state);
        choose_shader(self.resources, state, kind, batch.is_plain(state), lone_area)
    }
}

impl Encoder<'_> {
    pub fn execute(&mut self, batch: &PlannedBatch) {
        let state = self.state(batch.state);
        match batch.execution {
            Execution::Draw(ref geometry) => self.draw(state, &batch.bindings, geometry),
            // It is never held back for a host's pass, since an output is no storage image.
            Execution::Dispatch => self.dispatch(state, &batch.bindings),
            Execution::Paint(index) => self.paint(index),
        }
    }
}
