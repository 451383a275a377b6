//! Cutting contours into runs of pixels that do not overlap.
//!
//! This is for shapes that cross themselves too often to be cut into triangles. Its work grows with the rows
//! that each edge spans in the viewport, and not with the number of crossings.

use std::cmp::Reverse;

use glam::{DVec2, DVec3, UVec2, Vec2};

use super::plane::PlaneProjection;
use super::quads::{Corner, Quad};
use crate::types::Colour;

/// Contours are cut off this near to the eye, where perspective would divide by zero.
const NEAREST: f64 = 1e-6;
const MAX_SIDE: u32 = 1 << 15;

/// A viewport or picture, with each pixel cut into `samples` by `samples` cells. The standard patterns of
/// multisampling put each sample in the middle of one, so edges stay smooth.
#[derive(Clone, Copy)]
pub(super) struct SampleGrid {
    pub size: UVec2,
    pub samples: u32,
}

/// A corner, in cells.
#[derive(Clone, Copy)]
struct End {
    at: DVec2,
    colour: Colour,
}

/// Where an edge meets the middle of a row.
#[derive(Clone, Copy)]
struct Crossing {
    x: f64,
    colour: Colour,
}

/// Covered cells of one row: its left and right ends, in the colours of its first and last cells.
#[derive(Clone, Copy)]
pub(super) struct CellRun([Crossing; 2]);

impl CellRun {
    /// The column and colour of each.
    pub fn cells(self) -> impl Iterator<Item = (u32, Colour)> {
        let Self([left, right]) = self;
        let along = move |column| (f64::from(column) - left.x) / (right.x - left.x - 1.0).max(1.0);
        (left.x as u32..right.x as u32)
            .map(move |column| (column, shade(left.colour, right.colour, along(column))))
    }
}

#[derive(Clone, Copy)]
struct Edge {
    contour: u32,
    top: End,
    bottom: End,
    /// The first row whose middle it reaches, and the first after that which it does not.
    rows: [u32; 2],
    crossing: Crossing,
}

/// Memory that scans reuse.
#[derive(Default)]
pub(super) struct Scanner {
    ends: Vec<End>,
    /// The edges below the current row, with the highest last.
    waiting: Vec<Edge>,
    /// The edges that cross the current row. Once sorted, each pair bounds a stretch inside a contour.
    active: Vec<Edge>,
    /// For each cell of the row, the last pair that covers it, counted from 1.
    owners: Vec<u32>,
}

impl Scanner {
    /// Appends a quad for each run that [`Scanner::scan`] finds in the viewport.
    pub fn fill(
        &mut self,
        corners: &[Corner],
        length: usize,
        plane: &PlaneProjection,
        grid: SampleGrid,
        quads: &mut Vec<Quad>,
    ) {
        self.scan(
            corners,
            length,
            |point| plane.image_of(point),
            grid,
            |row, CellRun([left, right])| {
                let corner = |Crossing { x, colour }, y: u32| Corner {
                    position: plane.point_at(DVec2::new(x, y.into()) / f64::from(grid.samples)),
                    colour,
                };
                quads.push([
                    corner(left, row),
                    corner(right, row),
                    corner(right, row + 1),
                    corner(left, row + 1),
                ]);
            },
        );
    }

    /// Gives each row's runs of what any of the closed contours, of `length` corners each, surrounds an odd
    /// number of times. A later contour's colours lie over an earlier one's. `image_of` gives a point's pixel,
    /// before the division by z.
    pub fn scan(
        &mut self,
        corners: &[Corner],
        length: usize,
        image_of: impl Fn(Vec2) -> DVec3,
        grid: SampleGrid,
        mut visit: impl FnMut(u32, CellRun),
    ) {
        let cells = grid.size.min(UVec2::splat(MAX_SIDE)) * grid.samples;
        for (number, contour) in (0..).zip(corners.chunks(length)) {
            self.project(contour, &image_of, grid.samples.into());
            self.add_edges(number, cells.y);
        }
        self.waiting.sort_unstable_by_key(|edge| Reverse(edge.rows[0]));
        self.owners.resize(cells.x as usize, 0);
        for row in 0..cells.y {
            self.advance_to(row);
            self.for_each_run(|ends| visit(row, CellRun(ends)));
        }
        self.active.clear();
    }

    /// Leaves in `ends` the part of a contour that is in front of the eye.
    fn project(&mut self, contour: &[Corner], image_of: impl Fn(Vec2) -> DVec3, per_pixel: f64) {
        let end = |image: DVec3, colour| End { at: image.truncate() / image.z * per_pixel, colour };
        self.ends.clear();
        for (from, to) in contour.iter().zip(contour.iter().cycle().skip(1)) {
            let (here, next) = (image_of(from.position), image_of(to.position));
            if here.z >= NEAREST {
                self.ends.push(end(here, from.colour));
            }
            if (here.z >= NEAREST) != (next.z >= NEAREST) {
                let along = (NEAREST - here.z) / (next.z - here.z);
                let image = here.lerp(next, along).with_z(NEAREST);
                self.ends.push(end(image, from.colour.mix(to.colour, along as f32)));
            }
        }
    }

    fn add_edges(&mut self, contour: u32, height: u32) {
        for (&from, &to) in self.ends.iter().zip(self.ends.iter().cycle().skip(1)) {
            // Whichever way two contours run along an edge that they share, they find the same crossings.
            let (top, bottom) = if from.at.y < to.at.y { (from, to) } else { (to, from) };
            let rows = [top, bottom].map(|end| first_cell_from(end.at.y, height));
            if rows[0] < rows[1] {
                let crossing = Crossing { x: top.at.x, colour: top.colour };
                self.waiting.push(Edge { contour, top, bottom, rows, crossing });
            }
        }
    }

    fn advance_to(&mut self, row: u32) {
        self.active.retain(|edge| row < edge.rows[1]);
        self.active.extend(std::iter::from_fn(|| self.waiting.pop_if(|edge| edge.rows[0] <= row)));
        for Edge { top, bottom, crossing, .. } in &mut self.active {
            let along = (f64::from(row) + 0.5 - top.at.y) / (bottom.at.y - top.at.y);
            crossing.x = top.at.x + (bottom.at.x - top.at.x) * along;
            crossing.colour = shade(top.colour, bottom.colour, along);
        }
        // They are nearly in order from the last row, which a stable sort takes advantage of.
        self.active.sort_by(|a, b| a.contour.cmp(&b.contour).then(a.crossing.x.total_cmp(&b.crossing.x)));
    }

    /// Gives the two ends of each run of covered cells in the current row.
    fn for_each_run(&mut self, mut visit: impl FnMut([Crossing; 2])) {
        let (pairs, width) = (self.active.as_chunks::<2>().0, self.owners.len());
        let (mut first, mut end) = (width, 0);
        for (number, pair) in (1..).zip(pairs) {
            let [left, right] = pair.map(|edge| first_cell_from(edge.crossing.x, width as u32) as usize);
            self.owners[left..right.max(left)].fill(number);
            (first, end) = (first.min(left), end.max(right));
        }
        let Some(touched) = self.owners.get_mut(first..end) else { return };

        let (mut next, mut pending) = (first, None::<[Crossing; 2]>);
        for cells in touched.chunk_by(u32::eq) {
            let edges = [next, next + cells.len()];
            next += cells.len();
            let Some(pair) = cells[0].checked_sub(1) else { continue };
            let [left, right] = pairs[pair as usize].map(|edge| edge.crossing);
            let run = [(edges[0], 0.5), (edges[1], -0.5)].map(|(x, inwards)| Crossing {
                x: x as f64,
                colour: shade(left.colour, right.colour, (x as f64 + inwards - left.x) / (right.x - left.x)),
            });
            match &mut pending {
                Some([start, end])
                    if end.x == run[0].x
                        && [end.colour, run[0].colour, run[1].colour] == [start.colour; 3] =>
                {
                    *end = run[1]
                }
                _ => pending.replace(run).into_iter().for_each(&mut visit),
            }
        }
        pending.into_iter().for_each(visit);
        touched.fill(0);
    }
}

/// The first of `count` cells whose middle is at this coordinate or past it.
fn first_cell_from(coordinate: f64, count: u32) -> u32 {
    ((coordinate - 0.5).ceil() as u32).min(count)
}

fn shade(from: Colour, to: Colour, along: f64) -> Colour {
    if from == to { from } else { from.mix(to, along as f32) }
}
