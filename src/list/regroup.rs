//! Joins batches that other batches came between, where no pixel can tell.
//!
//! Changing pipeline costs a driver far more than a sprite does. A draw may move ahead of earlier ones
//! that it does not overlap, so interleaved shaders and blend modes gather into a few long batches. That
//! takes knowing where a draw lands, so only draws whose vertex shader provably moves nothing take part;
//! everything else stays in place, and nothing moves across it.

use glam::{Affine2, Mat4, UVec2, Vec2, Vec4Swizzles};

use super::sort::Ranking;
use super::{Batch, Command, CommandList, Geometry, ONE_CELL, read_slots};
use crate::shader::abi::Instance;
use crate::types::Rect;

/// Fewer commands than this are cheaper to draw than to regroup.
const MIN_COMMANDS: usize = 16;
/// A batch with more instances, or covering more cells, has paid for its draw call.
const MAX_INSTANCES: u32 = 32;
const MAX_CELLS: u32 = 2048;
/// The viewport is cut into cells of about this many pixels, up to `SIDE` of them a side.
const CELL_PIXELS: u32 = 12;
const SIDE: usize = 128;
/// In cells: more than rounding can move an edge.
const TOLERANCE: f32 = 1.0 / 128.0;
/// Draws are sorted by rank. A draw's rank equals its state's index modulo this, so sorting gathers equal states.
const LANES: u32 = 64;

#[derive(Default)]
pub(crate) struct Regrouper {
    /// The highest rank that has touched each cell.
    cells: Vec<[u32; SIDE]>,
    /// For each instance of the batch in hand, the first and last cell that it touches.
    areas: Vec<(UVec2, UVec2)>,
    /// From the room to cells, for the matrix at this slot; `None` under perspective.
    transform: Option<(u32, Option<Affine2>)>,
    /// Of the cells of the current viewport.
    last_cell: Vec2,
    ranking: Ranking,
}

impl Regrouper {
    /// Regroups the commands from `first` on.
    pub fn regroup(&mut self, list: &mut CommandList, first: usize) {
        if list.commands.len() < first + MIN_COMMANDS {
            return;
        }
        self.ranking.start_at(first);
        self.cells.clear();
        self.cells.resize(SIDE, [0; SIDE]);

        // Nothing may rank below `floor`, which is the rank of the last command that cannot move.
        let (mut floor, mut highest, mut moved) = (0, 0, false);
        let mut place = None;
        for command in &list.commands[first..] {
            let mut rank = None;
            if let Command::Draw(batch) = command {
                let state = &list.states[batch.state as usize];
                let here = (&state.target, &state.viewport);
                if place.replace(here) != Some(here) {
                    let cells =
                        (state.viewport.size / CELL_PIXELS).clamp(UVec2::ONE, UVec2::splat(SIDE as u32));
                    (self.last_cell, self.transform, floor) = ((cells - 1).as_vec2(), None, highest);
                }
                if state.rigid && self.find_areas(list, batch).is_some() {
                    rank = Some(self.claim_areas(floor, batch.state));
                }
            }
            moved |= rank.is_some_and(|rank| rank < highest);
            floor = if rank.is_some() { floor } else { highest };
            let rank = rank.unwrap_or(highest);
            highest = highest.max(rank);
            self.ranking.push(rank);
        }
        if moved {
            self.ranking.apply(list);
        }
    }

    /// Fills `areas`; `None` if the batch cannot move.
    fn find_areas(&mut self, list: &CommandList, batch: &Batch) -> Option<()> {
        let Geometry::Sprites { first, count: count @ ..=MAX_INSTANCES, grid: ONE_CELL, spilled: false } =
            batch.geometry
        else {
            return None;
        };
        self.areas.clear();
        let mut total = 0;
        for instance in &list.instances[first as usize..][..count as usize] {
            let slot = list.transform_of(batch, instance.record);
            if self.transform.is_none_or(|(known, _)| known != slot) {
                self.transform = Some((slot, self.to_cells(read_slots(&list.heap, slot))));
            }
            let to_cells = self.transform?.1?;
            let (centre, reach) = bounds(instance, list.extent_of(batch.heap + instance.shape));
            // Far from the origin, this sum rounds coarsely.
            let tolerance = TOLERANCE + to_cells.translation.abs() * (4.0 * f32::EPSILON);
            let (centre, reach) =
                (to_cells.transform_point2(centre), to_cells.matrix2.abs() * reach + tolerance);
            if !(centre + reach).is_finite() {
                return None;
            }
            let [min, max] =
                [centre - reach, centre + reach].map(|corner| corner.min(self.last_cell).as_uvec2());
            total += (max - min + 1).element_product();
            self.areas.push((min, max));
        }
        (total <= MAX_CELLS).then_some(())
    }

    fn to_cells(&self, to_clip: &[f32; 16]) -> Option<Affine2> {
        let matrix = Mat4::from_cols_array(to_clip);
        let flat = matrix.row(3) == glam::Vec4::W && matrix.z_axis.xy() == Vec2::ZERO;
        let half = (self.last_cell + 1.0) / 2.0;
        let [x, y, origin] = [matrix.x_axis.xy(), matrix.y_axis.xy(), matrix.w_axis.xy() + 1.0];
        flat.then(|| Affine2::from_cols(x * half, y * half, origin * half))
    }

    /// Gives `areas` the lowest of a state's ranks that is not below anything already drawn there.
    fn claim_areas(&mut self, floor: u32, state: u32) -> u32 {
        let mut least = floor;
        for &(min, max) in &self.areas {
            for row in &self.cells[min.y as usize..=max.y as usize] {
                least = row[min.x as usize..=max.x as usize].iter().copied().fold(least, u32::max);
            }
        }
        let rank = least + state.wrapping_sub(least) % LANES;
        for &(min, max) in &self.areas {
            for row in &mut self.cells[min.y as usize..=max.y as usize] {
                row[min.x as usize..=max.x as usize].fill(rank);
            }
        }
        rank
    }
}

/// The centre and half the size of a box around an instance. A rotated one gets the box of any rotation.
fn bounds(instance: &Instance, extent: Rect) -> (Vec2, Vec2) {
    let (position, scale) = (Vec2::from(instance.position), Vec2::from(instance.scale));
    let (centre, reach) = (extent.centre() * scale, (extent.size() * scale).abs() / 2.0);
    if instance.degrees == 0.0 {
        (position + centre, reach)
    } else {
        (position, Vec2::splat((centre.abs() + reach).length()))
    }
}
