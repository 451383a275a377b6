//! Diffuse lighting. All four effects multiply the picture by the ambient colour plus, for each light,
//! its colour times the cosine of its slant. A point light fades by `(1 - distance² / range²)²`.
//!
//! Depth grows away from the viewer, so a light in front of a flat scene has a negative z.

use glam::Vec4;

use super::parameters::effect;
use crate::assets::Sprite;
use crate::canvas::{Grid, Shaping};
use crate::types::{Colour, Light, Lighting, Sampling};

/// Lights the vertices of sprites, which face the viewer. It is the cheapest, and suits floors and tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VertexLighting {
    /// The lights. One in front of a flat scene has a negative z.
    pub lighting: Lighting,
    /// Multiplies all but the ambient light. 1 by default.
    pub intensity: f32,
    /// Cells of 16 pixels by default.
    pub grid: Grid,
}

/// Lights the vertices of a mesh by their normals, which its format must have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MeshLighting {
    /// The lights.
    pub lighting: Lighting,
    /// Multiplies all but the ambient light. 1 by default.
    pub intensity: f32,
}

/// Lights each face of a mesh as a flat facet. The normals come from derivatives, so the mesh needs none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FlatLighting {
    /// The lights.
    pub lighting: Lighting,
    /// Multiplies all but the ambient light. 1 by default.
    pub intensity: f32,
}

/// Lights each pixel by a normal map, which turns and mirrors with the sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalMapped {
    /// Stretched over the sprite, from any page. Red is to the right, green up and blue towards the viewer.
    pub normals: Sprite,
    /// How the map is read. Nearest by default.
    pub sampling: Sampling,
    /// The lights. One in front of a flat scene has a negative z.
    pub lighting: Lighting,
    /// Multiplies all but the ambient light. 1 by default.
    pub intensity: f32,
}

impl VertexLighting {
    /// The defaults, under these lights.
    pub const fn new(lighting: Lighting) -> Self {
        Self { lighting, intensity: 1.0, grid: Grid::Pixels(16.0) }
    }
}

impl MeshLighting {
    /// The defaults, under these lights.
    pub const fn new(lighting: Lighting) -> Self {
        Self { lighting, intensity: 1.0 }
    }
}

impl FlatLighting {
    /// The defaults, under these lights.
    pub const fn new(lighting: Lighting) -> Self {
        Self { lighting, intensity: 1.0 }
    }
}

impl NormalMapped {
    /// The defaults, with this normal map and under these lights.
    pub fn new(normals: impl Into<Sprite>, lighting: Lighting) -> Self {
        Self { normals: normals.into(), sampling: Sampling::NEAREST, lighting, intensity: 1.0 }
    }
}

/// The lights that shine, first in the arrays so that the shader's loop ends early.
struct PackedLights {
    places: [Vec4; 8],
    colours: [Colour; 8],
    count: usize,
}

impl PackedLights {
    fn of(lighting: &Lighting) -> Self {
        let mut packed = Self { places: [Vec4::ZERO; 8], colours: [Colour::BLACK; 8], count: 0 };
        for light in lighting.lights.iter().flatten() {
            (packed.places[packed.count], packed.colours[packed.count]) = match *light {
                Light::Directional { direction, colour } => ((-direction).extend(0.0), colour),
                Light::Point { position, range, colour } if range > 0.0 => (position.extend(range), colour),
                Light::Point { .. } => continue,
            };
            packed.count += 1;
        }
        packed
    }
}

macro_rules! lit {
    ($type:ty => $shader:literal, |$this:ident| { $($more:tt)* } $($options:tt)*) => {
        effect!($type => $shader { intensity }, |$this| let packed = PackedLights::of(&$this.lighting); {
            array u_lights = &packed.places[..packed.count],
            array u_colours = &packed.colours[..packed.count],
            value u_count = packed.count as i32,
            value u_ambient = $this.lighting.ambient,
            $($more)*
        } $($options)*);
    };
}

lit!(VertexLighting => "vertex_lighting", |lit| {}, shaping: |lit| Shaping::grid(lit.grid));
lit!(MeshLighting => "mesh_lighting", |lit| {});
lit!(FlatLighting => "flat_lighting", |lit| {});
lit!(NormalMapped => "normal_mapped", |lit| { texture u_normals = (lit.normals, lit.sampling) });
