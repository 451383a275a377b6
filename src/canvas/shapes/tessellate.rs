//! Cutting concave and overlapping contours into triangles that do not overlap.

use glam::{Vec2, Vec4};
pub(super) use lyon_tessellation::FillRule;
use lyon_tessellation::math::Point;
use lyon_tessellation::path::{AttributeStore, EndpointId, IdEvent, PositionStore};
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillTessellator, FillVertex, GeometryBuilder, GeometryBuilderError,
    Orientation, VertexId,
};

use super::quads::{Corner, Quad};
use crate::types::{Colour, Rect};

/// Lyon's thresholds are absolute, so contours are scaled to about this size.
const WORKING_SIZE: f32 = 1024.0;

pub(super) struct TooIntricate;

#[derive(Default)]
pub(super) struct Tessellator {
    lyon: FillTessellator,
    input: LyonInput,
    vertices: Vec<Corner>,
}

#[derive(Default)]
struct LyonInput {
    points: Vec<Point>,
    /// Empty if all is white.
    colours: Vec<[f32; 4]>,
}

impl PositionStore for LyonInput {
    fn get_endpoint(&self, id: EndpointId) -> Point {
        self.points[id.to_usize()]
    }

    fn get_control_point(&self, _: lyon_tessellation::path::ControlPointId) -> Point {
        unreachable!("contours have only straight edges")
    }
}

impl AttributeStore for LyonInput {
    fn get(&self, id: EndpointId) -> &[f32] {
        self.colours.get(id.to_usize()).map_or(&[], |colour| colour)
    }

    fn num_attributes(&self) -> usize {
        self.colours.first().map_or(0, |colour| colour.len())
    }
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
    pub fn fill(
        &mut self,
        corners: &[Corner],
        length: usize,
        rule: FillRule,
        max_work: u32,
        quads: &mut Vec<Quad>,
    ) -> Result<(), TooIntricate> {
        let bounds = Rect::around(corners.iter().map(|corner| corner.position));
        // A power of two, and a whole origin, leave ordinary coordinates exact.
        let scale = (WORKING_SIZE / bounds.size().max_element()).log2().floor().exp2();
        let origin = (bounds.min * scale).floor() / scale;
        if !(scale.is_normal()
            && origin.is_finite()
            && corners.iter().all(|corner| corner.position.is_finite()))
        {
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

        let Self { lyon, input, vertices } = self;
        vertices.clear();
        input.points.clear();
        input.points.extend(
            corners.iter().map(|corner| Point::from(((corner.position - origin) * scale).to_array())),
        );
        input.colours.clear();
        if corners.iter().any(|corner| corner.colour != Colour::WHITE) {
            input.colours.extend(corners.iter().map(|corner| Vec4::from(corner.colour).to_array()));
        }

        let events = (0..corners.len()).step_by(length).flat_map(|start| {
            let [first, last] = [start, start + length - 1].map(EndpointId::from_usize);
            let edges =
                (first.0..last.0).map(|at| IdEvent::Line { from: EndpointId(at), to: EndpointId(at + 1) });
            [IdEvent::Begin { at: first }].into_iter().chain(edges).chain([IdEvent::End {
                last,
                first,
                close: true,
            }])
        });
        let options = FillOptions::tolerance(0.001).with_fill_rule(rule).with_sweep_orientation(sweep);
        let mut output = LyonOutput { origin, scale, max_vertices, vertices, quads };
        lyon.tessellate_with_ids(events, input, Some(input), &options, &mut output).map_err(|_| TooIntricate)
    }
}
