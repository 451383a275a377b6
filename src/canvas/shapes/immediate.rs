//! Small lists, strips and fans of triangles, which batch with sprites.

use glam::Vec2;

use super::quads::{Corner, WhiteFill, fan_quads};
use crate::assets::Sprite;
use crate::canvas::drawables::quad_shape;
use crate::canvas::{Canvas, Drawable};
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Tint, Vertex, builder_methods, tint_options};

/// A triangle for each three vertices.
#[doc(alias = "draw_primitive_begin")]
pub fn triangles(vertices: &[Vertex]) -> Triangles<'_> {
    Triangles { vertices, order: Order::List, texture: None, tint: Tint::WHITE }
}

/// A triangle for each vertex and the two before it.
pub fn strip(vertices: &[Vertex]) -> Triangles<'_> {
    Triangles { order: Order::Strip, ..triangles(vertices) }
}

/// A triangle for each vertex, the one before it and the first.
pub fn fan(vertices: &[Vertex]) -> Triangles<'_> {
    Triangles { order: Order::Fan, ..triangles(vertices) }
}

/// What [`triangles`], [`strip`] and [`fan`] make. They lie at the canvas's depth, whatever their z;
/// for 3D, or for thousands of vertices, draw [`Vertices`](crate::Vertices).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Triangles<'a> {
    vertices: &'a [Vertex],
    order: Order,
    texture: Option<Sprite>,
    tint: Tint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    List,
    Strip,
    Fan,
}

impl Triangles<'_> {
    tint_options!();

    builder_methods! {
        /// With this texture, across which the vertices' coordinates run 0 to 1. Without one, coordinates
        /// run across the bounds, as for other shapes.
        pub fn textured(self, texture: impl Into<Sprite>) => self.texture = Some(texture.into());
    }

    /// Pairs the triangles into quads, keeping their order and winding.
    fn for_each_quad(&self, visit: impl FnMut([Vertex; 4])) {
        let vertices = self.vertices;
        match self.order {
            Order::List => vertices.as_chunks().0.iter().map(|&[a, b, c]| [a, b, c, c]).for_each(visit),
            Order::Fan => fan_quads(vertices[0], &vertices[1..]).for_each(visit),
            Order::Strip => (2..vertices.len())
                .step_by(2)
                .map(|at| [at - 1, (at + 1).min(vertices.len() - 1), at, at - 2].map(|at| vertices[at]))
                .for_each(visit),
        }
    }
}

impl Drawable for Triangles<'_> {
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let place = |vertex: Vertex| -> Vec2 { vertex.position.truncate() };
        let points = self.vertices.iter().copied().map(place);
        let finite = points.clone().all(Vec2::is_finite);
        if !(self.vertices.len() >= 3 && finite && canvas.sync_shapes()) {
            return;
        }
        if let Some(sprite) = self.texture {
            let Some(info) = canvas.sampled(sprite, TextureKind::Flat) else { return };
            let mut texture = info.value();
            texture.flags |= Flags::LOCAL;
            self.for_each_quad(|quad| {
                let (uvs, colours) = (quad.map(|vertex| vertex.uv), quad.map(|vertex| vertex.colour));
                canvas.emit_quad(&quad_shape(texture, quad.map(place), uvs, colours), self.tint.colour());
            });
        } else if let Some(fill) = WhiteFill::around(canvas.list.shapes.white, points) {
            self.for_each_quad(|quad| {
                let quad = quad.map(|vertex| Corner { position: place(vertex), colour: vertex.colour });
                canvas.emit_quad(&fill.shape(quad), self.tint.colour());
            });
        }
    }
}
