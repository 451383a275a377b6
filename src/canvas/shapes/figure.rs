//! The geometry of rectangles, rounded rectangles and ellipses, which are all boxes with elliptic corners.
//!
//! A figure's quads are stored once for all that are drawn alike. Where no shader can tell, they are
//! stored at unit size, or for one quarter only, and instances scale and mirror them.

use std::f32::consts::FRAC_PI_2;
use std::hash::Hasher;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use rustc_hash::FxHasher;

use super::quads::{Corner, PathScratch, Quad, WhiteFill, clockwise, fan_quads};
use crate::canvas::Canvas;
use crate::list::CommandList;
use crate::shader::abi::{Instance, QuadShape, RectShape, TextureValue, slots_of};
use crate::types::direction;
use crate::types::{Colour, Cull, Rect};

/// How far a curve's chords may stray from it, in pixels.
pub(super) const TOLERANCE: f32 = 0.2;
/// Keeps to the tolerance up to a radius of 42,000 pixels.
const MAX_STEPS: u32 = 256;
const REMEMBERED: usize = 256;
const MIRRORS: [Vec2; 4] = [Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];

/// How many chords a quarter circle needs, for a radius in pixels.
#[inline]
pub(super) fn steps_for(radius: f32) -> u32 {
    ((FRAC_PI_2 * (radius / (8.0 * TOLERANCE)).sqrt()) as u32).clamp(1, MAX_STEPS - 1) + 1
}

/// A box about the origin.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Figure {
    pub half: Vec2,
    /// Of each corner; no larger than `half`.
    pub radii: Vec2,
    /// Of the outline; infinite if it is filled.
    pub width: f32,
    pub centre_colour: Colour,
    pub corner_colours: [Colour; 4],
}

impl Figure {
    #[inline]
    fn is_filled(&self) -> bool {
        self.width >= self.half.min_element()
    }

    fn edge_colour(&self, point: Vec2) -> Colour {
        let [top_left, top_right, bottom_right, bottom_left] = self.corner_colours;
        if self.corner_colours == [top_left; 4] {
            return top_left;
        }
        let across = (point / self.half + 1.0) / 2.0;
        top_left.mix(top_right, across.x).mix(bottom_left.mix(bottom_right, across.x), across.y)
    }

    /// Calls `visit` with each point of the bottom right quarter's edge, and the inner edge of the outline there.
    fn trace(&self, steps: u32, mut visit: impl FnMut(Vec2, Vec2)) {
        let Self { half, radii, width, .. } = *self;
        let (hub, hole) = (half - radii, half - width);
        if hub.y > 0.0 {
            visit(half * Vec2::X, hole * Vec2::X);
        }
        if steps == 0 {
            visit(half, hole);
        } else {
            let (mut direction, turn) = (Vec2::X, Vec2::from_angle(FRAC_PI_2 / steps as f32));
            let proportions = Vec2::new(radii.y, radii.x) / radii.max_element();
            for step in 1..=steps + 1 {
                let (outer, normal) = (hub + radii * direction, proportions * direction);
                // The normals of an ellipse meet on its long axis, where the outline must stop.
                let reach = (width / normal.length()).min(radii.min_element());
                visit(outer, (outer - normal * reach).min(hole).max(Vec2::ZERO));
                direction = if step == steps { Vec2::Y } else { turn.rotate(direction) };
            }
        }
        if hub.x > 0.0 {
            visit(half * Vec2::Y, hole * Vec2::Y);
        }
    }

    /// Appends the quads of one quarter.
    fn quarter(&self, steps: u32, mirror: Vec2, rim: &mut Vec<Corner>, quads: &mut Vec<Quad>) {
        let corner =
            |point: Vec2| Corner { position: point * mirror, colour: self.edge_colour(point * mirror) };
        rim.clear();
        if self.is_filled() {
            self.trace(steps, |outer, _| rim.push(corner(outer)));
            quads.extend(fan_quads(Corner { position: Vec2::ZERO, colour: self.centre_colour }, rim));
        } else {
            self.trace(steps, |outer, inner| rim.extend([corner(outer), corner(inner)]));
            quads.extend(rim.windows(4).step_by(2).map(|four| [four[0], four[2], four[3], four[1]]));
        }
    }
}

/// Where a figure's quads are in the heap.
#[derive(Clone, Copy, Default)]
pub(super) struct StoredFigure {
    key: FigureKey,
    first: u32,
    count: u32,
}

/// The bits of a figure, its steps and its quarters.
type FigureKey = [u64; 6];

/// Where and in what colour a figure is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub centre: Vec2,
    pub degrees: f32,
    pub colour: Colour,
}

impl Pose {
    #[inline]
    fn instance(self, scale: Vec2, shape: u32) -> Instance {
        let (position, scale) = (self.centre.into(), scale.into());
        Instance { position, scale, degrees: self.degrees, colour: self.colour.packed(), shape, record: 0 }
    }
}

impl Canvas<'_> {
    /// Draws a filled rectangle as one quad.
    #[inline]
    pub(super) fn draw_box(&mut self, half: Vec2, colours: Option<[Colour; 4]>, pose: Pose) {
        if !(half.is_finite() && self.sync_shapes()) {
            return;
        }
        let (sized, list) = (self.shader_reads_frame(), &mut self.list.recorder.list);
        let (white, unit_square) = (self.list.shapes.white, &mut self.list.shapes.square);
        let square = |size: Vec2| RectShape {
            texture: TextureValue { size: size.into(), ..white },
            corners: [-1.0, -1.0, 1.0, 1.0],
            uvs: [0.0, 0.0, 1.0, 1.0],
        };
        let (shape, scale) = match (colours, *unit_square) {
            (Some(colours), _) => {
                let bounds = Rect { min: -half, max: half };
                let quad =
                    std::array::from_fn(|at| Corner { position: bounds.corners()[at], colour: colours[at] });
                (list.store(&WhiteFill::new(white, bounds).shape(quad)), Vec2::ONE)
            }
            _ if sized => (list.store(&square(half * 2.0)), half),
            (_, Some(slot)) => (slot, half),
            _ => (*unit_square.insert(list.store(&square(Vec2::ONE))), half),
        };
        self.emit(pose.instance(scale, shape), white.flags);
    }

    pub(super) fn draw_figure(&mut self, mut figure: Figure, pose: Pose) {
        let sound = figure.half.is_finite() && figure.half.min_element() > 0.0 && figure.width >= 0.0;
        if !(sound && figure.radii.cmpge(Vec2::ZERO).all() && self.sync_shapes()) {
            return;
        }
        let (state, magnification) = (self.state(), self.list.shapes.plane.magnification(pose.centre));
        figure.width = figure.width.max(magnification.recip());
        let radius = figure.radii.max_element();
        let steps = if radius > 0.0 { steps_for(radius * magnification) } else { 0 };

        if self.shaped_margin() > 0.0 {
            return self.draw_figure_as_mask(&figure, steps, pose);
        }

        let symmetric = figure.corner_colours == [figure.corner_colours[0]; 4];
        let mirrored = symmetric && state.shader.is_none() && state.cull == Cull::None;
        let mut scale = Vec2::ONE;
        if figure.is_filled() && figure.radii == figure.half {
            scale = figure.half;
            (figure.half, figure.radii, figure.width) = (Vec2::ONE, Vec2::ONE, f32::INFINITY);
        }
        let (stored_quarters, instances) = if mirrored { (1, 4) } else { (4, 1) };
        let (mut first, count) = self.stored_figure(&figure, steps, stored_quarters);
        if scale != Vec2::ONE && self.shader_reads_frame() {
            first = resized_quads(self.list.commands_mut(), first, count, scale * 2.0);
        }

        let flags = self.list.shapes.white.flags;
        for mirror in &MIRRORS[..instances] {
            let instance = pose.instance(scale * mirror, first);
            for at in 0..count {
                self.emit(Instance { shape: first + at * slots_of::<QuadShape>(), ..instance }, flags);
            }
        }
    }

    #[inline(never)]
    fn draw_figure_as_mask(&mut self, figure: &Figure, steps: u32, pose: Pose) {
        self.with_scratch(|canvas, PathScratch { rim, quads, .. }| {
            MIRRORS.iter().for_each(|&mirror| figure.quarter(steps, mirror, rim, quads));
            let turn = direction(pose.degrees);
            for corner in quads.as_flattened_mut() {
                corner.position = pose.centre + turn.rotate(corner.position);
            }
            canvas.draw_mask(quads, pose.colour);
        });
    }

    /// The first slot of a figure's quads, and how many there are.
    #[inline]
    fn stored_figure(&mut self, figure: &Figure, steps: u32, quarters: usize) -> (u32, u32) {
        let [a, b, c, d, e]: [u64; 5] = bytemuck::cast(*figure);
        let key = [a, b, c, d, e, u64::from(steps) << 32 | quarters as u64];
        let mut hasher = FxHasher::default();
        key.iter().for_each(|&word| hasher.write_u64(word));
        let place = hasher.finish() as usize % REMEMBERED;
        if let Some(stored) = self.list.shapes.figures.get(place).filter(|stored| stored.key == key) {
            return (stored.first, stored.count);
        }
        let mut stored = StoredFigure { key, first: 0, count: 0 };
        self.with_scratch(|canvas, PathScratch { rim, quads, .. }| {
            MIRRORS[..quarters].iter().for_each(|&mirror| figure.quarter(steps, mirror, rim, quads));
            let list = &mut canvas.list.recorder.list;
            let fill = WhiteFill::new(canvas.list.shapes.white, Rect { min: -figure.half, max: figure.half });
            stored.count = quads.len() as u32;
            stored.first = list.reserve_slots((stored.count * slots_of::<QuadShape>()) as usize);
            quads.iter().for_each(|&quad| _ = list.store(&fill.shape(clockwise(quad))));
        });
        self.list.shapes.figures.resize(REMEMBERED, StoredFigure::default());
        self.list.shapes.figures[place] = stored;
        (stored.first, stored.count)
    }
}

/// Stores copies of quads that tell a shader another size, and says where.
fn resized_quads(list: &mut CommandList, first: u32, count: u32, size: Vec2) -> u32 {
    let (first, slots) = (first as usize, (count * slots_of::<QuadShape>()) as usize);
    let copy = list.reserve_slots(slots);
    // An overflow has emptied the heap.
    if !list.has_overflowed() {
        list.heap.extend_from_within(first..first + slots);
        for quad in bytemuck::cast_slice_mut::<_, QuadShape>(&mut list.heap[copy as usize..]) {
            quad.texture.size = size.into();
        }
    }
    copy
}
