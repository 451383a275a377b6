//! Cutting concave and overlapping contours into pieces that do not overlap: triangles or, if they cross themselves
//! too often for that, runs of pixels.

use std::cmp::Reverse;

use glam::{DVec2, DVec3, UVec2, Vec2, Vec4};
use lyon_tessellation::math::Point;
use lyon_tessellation::path::{AttributeSlice, EndpointId, IdEvent};
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillRule, FillTessellator, FillVertex, GeometryBuilder,
    GeometryBuilderError, Orientation, VertexId,
};

use super::quads::{Corner, PathScratch, Quad, spanning};
use crate::canvas::Canvas;
use crate::types::{Colour, Rect};

/// Lyon's thresholds are absolute, so contours are scaled to about this size.
const WORKING_SIZE: f32 = 1024.0;
/// Contours are cut off this near to the eye, where perspective would divide by zero.
const NEAREST: f64 = 1e-6;
const MAX_SIDE: u32 = 1 << 15;

struct TooIntricate;

#[derive(Default)]
pub(super) struct Tessellator {
    lyon: FillTessellator,
    points: Vec<Point>,
    /// Empty if all is white.
    colours: Vec<[f32; 4]>,
    vertices: Vec<Corner>,
}

struct LyonOutput<'a> {
    origin: Vec2,
    scale: f32,
    max_vertices: usize,
    vertices: &'a mut Vec<Corner>,
    quads: &'a mut Vec<Quad>,
}

impl GeometryBuilder for LyonOutput<'_> {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        self.quads.push([a, b, c, c].map(|id| self.vertices[id.to_usize()]));
    }

    fn abort_geometry(&mut self) {
        self.quads.clear();
    }
}

impl FillGeometryBuilder for LyonOutput<'_> {
    fn add_fill_vertex(&mut self, mut vertex: FillVertex<'_>) -> Result<VertexId, GeometryBuilderError> {
        if self.vertices.len() >= self.max_vertices {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        let position = self.origin + Vec2::from(vertex.position().to_array()) / self.scale;
        let colour = vertex.interpolated_attributes().first_chunk().map(|&colour| Vec4::from(colour).into());
        self.vertices.push(Corner { position, colour: colour.unwrap_or(Colour::WHITE) });
        Ok(VertexId::from_usize(self.vertices.len() - 1))
    }
}

impl Tessellator {
    /// Makes triangles of closed contours of `length` corners each.
    ///
    /// A sweep looks at every edge that it is crossing, at each corner and each meeting of edges. That can be
    /// cubic in the number of corners, so it gives up after about `max_work` looks, and leaves no quads.
    fn fill(
        &mut self,
        corners: &[Corner],
        length: usize,
        max_work: u32,
        quads: &mut Vec<Quad>,
    ) -> Result<(), TooIntricate> {
        let bounds = Rect::around(corners.iter().map(|corner| corner.position));
        // A power of two, and a whole origin, leave ordinary coordinates exact.
        let scale = (WORKING_SIZE / bounds.size().max_element()).log2().floor().exp2();
        let origin = (bounds.min * scale).floor() / scale;
        let is_finite = origin.is_finite() && corners.iter().all(|corner| corner.position.is_finite());
        if !(scale.is_normal() && is_finite) {
            return Ok(());
        }
        // How many edges a sweep along each axis is crossing, on average.
        let edges =
            corners.chunks(length).flat_map(|contour| contour.iter().zip(contour.iter().cycle().skip(1)));
        let crossed =
            edges.map(|(from, to)| (to.position - from.position).abs() / bounds.size()).sum::<Vec2>();
        let sweep = if crossed.x < crossed.y { Orientation::Horizontal } else { Orientation::Vertical };
        let max_vertices = (max_work as f32 / crossed.x.min(crossed.y).max(16.0)) as usize;
        if corners.len() > max_vertices {
            return Err(TooIntricate);
        }

        let Self { lyon, points, colours, vertices } = self;
        vertices.clear();
        points.clear();
        let scaled = corners.iter().map(|corner| (corner.position - origin) * scale);
        points.extend(scaled.map(|point| Point::new(point.x, point.y)));
        colours.clear();
        if corners.iter().any(|corner| corner.colour != Colour::WHITE) {
            colours.extend(corners.iter().map(|corner| Vec4::from(corner.colour).to_array()));
        }

        let events = (0..corners.len()).step_by(length).flat_map(|start| {
            let [first, last] = [start, start + length - 1].map(EndpointId::from_usize);
            let edges =
                (first.0..last.0).map(|at| IdEvent::Line { from: EndpointId(at), to: EndpointId(at + 1) });
            let (begin, end) = (IdEvent::Begin { at: first }, IdEvent::End { last, first, close: true });
            [begin].into_iter().chain(edges).chain([end])
        });
        let rule = if length == corners.len() { FillRule::EvenOdd } else { FillRule::NonZero };
        let options = FillOptions::tolerance(0.001).with_fill_rule(rule).with_sweep_orientation(sweep);
        let mut output = LyonOutput { origin, scale, max_vertices, vertices, quads };
        // The second slice is for the control points of curves.
        let positions = (&points[..], &[][..]);
        let attributes = AttributeSlice::new(colours.as_flattened(), if colours.is_empty() { 0 } else { 4 });
        let filled = lyon.tessellate_with_ids(events, &positions, Some(&attributes), &options, &mut output);
        filled.map_err(|_| TooIntricate)
    }
}

impl Canvas<'_> {
    /// Makes the scratch's quads cover, once, whatever its corners surround as closed contours of `length` each.
    /// Either there is one contour, or each is simple and clockwise.
    pub(super) fn cover_once(&self, scratch: &mut PathScratch, length: usize) {
        let PathScratch { corners, quads, tessellator, scanner, .. } = scratch;
        // Rows of pixels follow a vertex shader less well than triangles do, so those are worth more work then.
        let max_work = if self.list.uniforms.is_rigid() { 1 << 20 } else { 1 << 24 };
        if tessellator.fill(corners, length, max_work, quads).is_err() {
            let (plane, samples) =
                (&self.list.shapes.plane, self.list.recorder.surfaces().samples(self.assets));
            let corner = |Crossing { x, colour }, y: u32| Corner {
                position: plane.point_at(DVec2::new(x, y.into()) / f64::from(samples)),
                colour,
            };
            let add_run = |row, CellRun([left, right])| {
                let below = row + 1;
                quads.push([
                    corner(left, row),
                    corner(right, row),
                    corner(right, below),
                    corner(left, below),
                ]);
            };
            let grid = SampleGrid { size: self.state().viewport.size, samples };
            scanner.scan(corners, length, |point| plane.image_of(point), grid, add_run);
            quads.push(spanning(corners));
        }
    }
}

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

/// Cuts contours into runs of pixels. Its work grows with the rows that each edge spans in the viewport, and not with
/// the number of crossings.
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
            if let Some([start, end]) = &mut pending
                && end.x == run[0].x
                && [end.colour, run[0].colour, run[1].colour] == [start.colour; 3]
            {
                *end = run[1];
            } else {
                pending.replace(run).into_iter().for_each(&mut visit);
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
