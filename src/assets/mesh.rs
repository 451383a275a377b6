//! Vertex buffers, in memory or frozen on the device.

use bytemuck::Pod;

use super::{Mesh, Sprite};
use crate::error::ensure;
use crate::types::{MeshRange, Primitive, VertexFormat, VertexSource};
use crate::{Error, Result};

/// The largest index that Vulkan guarantees, plus one.
const MAX_INDEXED_VERTICES: usize = 1 << 24;

/// Vertices in memory, to draw now or to freeze into a [`Mesh`].
#[derive(Clone, Copy, Debug)]
#[must_use]
#[doc(alias = "vertex_submit")]
pub struct Vertices<'a> {
    pub(crate) format: &'a VertexFormat,
    pub(crate) primitive: Primitive,
    pub(crate) bytes: &'a [u8],
    pub(crate) indices: Option<&'a [u32]>,
    /// The size of the caller's vertex type.
    item_size: usize,
}

impl<'a> Vertices<'a> {
    /// A slice of vertex structs, or of the bare bytes or floats that make them up.
    pub fn new<V: Pod>(format: &'a VertexFormat, primitive: Primitive, vertices: &'a [V]) -> Self {
        let bytes = bytemuck::try_cast_slice(vertices).unwrap_or_default();
        Self { format, primitive, bytes, indices: None, item_size: size_of::<V>() }
    }

    /// Visited in the order of these indices.
    pub fn indexed(self, indices: &'a [u32]) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// A draw with this texture, across which coordinates run 0 to 1. Without one, the texture is white.
    pub fn textured(self, texture: impl Into<Sprite>) -> MeshDraw<Self> {
        MeshDraw { mesh: self, texture: texture.into() }
    }

    /// Checks that the data fits the format and the indices fit the data.
    pub(crate) fn range(&self, source: VertexSource) -> Result<MeshRange> {
        let (format, stride, size) = (self.format, self.format.stride() as usize, self.item_size);
        let (bytes, count) = (self.bytes.len(), self.bytes.len() / stride);
        let fits = size <= 4 || size == stride;
        ensure!(fits, "{format} takes {stride} bytes a vertex, but the vertex type has {size}");
        let divides = bytes % stride == 0;
        ensure!(divides, "{format} takes {stride} bytes a vertex, which does not divide {bytes} bytes");
        let total = bytes + self.indices.map_or(0, size_of_val);
        Error::check_count("bytes in a mesh (1 GiB)", total, 1 << 30, "split it")?;
        if let Some(last) = self.indices.and_then(|indices| indices.iter().copied().max()) {
            Error::check_index("index", last as usize, count, "vertices")?;
            Error::check_count("vertices in an indexed mesh", count, MAX_INDEXED_VERTICES, "split it")?;
        }
        let indices = self.indices.map(|indices| indices.len() as u32);
        Ok(MeshRange { source, primitive: self.primitive, vertices: count as u32, indices })
    }

    pub(crate) fn index_bytes(&self) -> &'a [u8] {
        bytemuck::cast_slice(self.indices.unwrap_or_default())
    }
}

impl Mesh {
    /// A draw with this texture, across which coordinates run 0 to 1. Without one, the texture is white.
    pub fn textured(self, texture: impl Into<Sprite>) -> MeshDraw<Self> {
        MeshDraw { mesh: self, texture: texture.into() }
    }
}

/// [`Vertices`] or a [`Mesh`], with a texture.
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct MeshDraw<M> {
    pub(crate) mesh: M,
    pub(crate) texture: Sprite,
}
