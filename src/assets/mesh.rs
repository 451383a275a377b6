//! Vertices and instances, in memory or on the device, and draws of them.

use ash::vk::BufferUsageFlags as Usage;
use bytemuck::Pod;

use super::{Assets, BufferRange, Mesh, Sprite};
use crate::error::ensure;
use crate::types::{BufferDraw, DataSource, IndexType, Primitive, VertexFormat};
use crate::{Error, Result};

/// The largest index that Vulkan guarantees, plus one.
const MAX_INDEXED_VERTICES: usize = 1 << 24;
const MAX_BYTES: usize = 1 << 30;

/// Takes bytes from the caller's memory to where the GPU will read them.
pub(crate) trait Store<'a>: FnMut(&'a [u8]) -> DataSource {}
impl<'a, F: FnMut(&'a [u8]) -> DataSource> Store<'a> for F {}

/// Vertices or instances.
#[derive(Clone, Copy, Debug)]
enum Items<'a> {
    /// With the size of the caller's type for one.
    Memory(&'a [u8], usize),
    Buffer(BufferRange),
    Count(u32),
}

impl<'a> Items<'a> {
    fn of<T: Pod>(items: &'a [T]) -> Self {
        Self::Memory(bytemuck::try_cast_slice(items).unwrap_or_default(), size_of::<T>())
    }

    /// Checks them against their format, and says where they are and how many. `names` are for one, and for many.
    #[inline]
    fn locate(
        self,
        assets: &Assets,
        format: &VertexFormat,
        [one, many]: [&str; 2],
        store: &mut impl Store<'a>,
    ) -> Result<(Option<DataSource>, u32)> {
        match self {
            Self::Memory(bytes, size) => {
                let (stride, total) = (format.stride() as usize, bytes.len());
                let fits = stride > 0 && (size <= 4 || size == stride);
                ensure!(fits, "{format} takes {stride} bytes {one}, but the Rust type has {size}");
                ensure!(
                    total % stride == 0,
                    "{format} takes {stride} bytes {one}, which does not divide {total} bytes"
                );
                Error::check_count("bytes in a mesh (1 GiB)", total, MAX_BYTES, "split it")?;
                Ok((Some(store(bytes)), (total / stride) as u32))
            }
            Self::Buffer(range) => {
                let (span, count) = assets.items_in(range, many, Usage::VERTEX_BUFFER, format.stride())?;
                Ok((Some(span.into()), count))
            }
            Self::Count(count) => {
                Error::check_count("items in one draw", count as usize, i32::MAX as usize, "split it")?;
                Ok((None, count))
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Indices<'a> {
    Memory(&'a [u32]),
    Buffer(BufferRange, IndexType),
}

/// Vertices to draw now. Those in memory can also be frozen into a [`Mesh`].
#[derive(Clone, Copy, Debug)]
#[must_use]
#[doc(alias = "vertex_submit")]
pub struct Vertices<'a> {
    pub(crate) format: &'a VertexFormat,
    pub(crate) primitive: Primitive,
    items: Items<'a>,
    indices: Option<Indices<'a>>,
}

impl<'a> Vertices<'a> {
    /// A slice of vertex structs, or of the bare bytes or floats that make them up.
    pub fn new<V: Pod>(format: &'a VertexFormat, primitive: Primitive, vertices: &'a [V]) -> Self {
        Self { format, primitive, items: Items::of(vertices), indices: None }
    }

    /// The vertices that fill a buffer, or a range of one.
    pub fn in_buffer(format: &'a VertexFormat, primitive: Primitive, range: impl Into<BufferRange>) -> Self {
        Self { format, primitive, items: Items::Buffer(range.into()), indices: None }
    }

    /// Vertices without attributes, which a shader places by `gl_VertexIndex`.
    pub fn counted(primitive: Primitive, count: u32) -> Self {
        Self { format: VertexFormat::empty(), primitive, items: Items::Count(count), indices: None }
    }

    /// Visited in the order of these indices.
    pub fn indexed(self, indices: &'a [u32]) -> Self {
        Self { indices: Some(Indices::Memory(indices)), ..self }
    }

    /// Visited in the order of the indices that fill a host's buffer, or a range of one.
    pub fn indexed_by(self, range: impl Into<BufferRange>, ty: IndexType) -> Self {
        Self { indices: Some(Indices::Buffer(range.into(), ty)), ..self }
    }

    /// Whether none of it is in a buffer.
    pub(crate) fn is_in_memory(&self) -> bool {
        !matches!(self.items, Items::Buffer(_)) && !matches!(self.indices, Some(Indices::Buffer(..)))
    }

    /// The draw of one instance, if the data fits the format and the indices fit the data.
    #[inline]
    pub(crate) fn locate(&self, assets: &Assets, store: &mut impl Store<'a>) -> Result<BufferDraw> {
        let (vertices, count) = self.items.locate(assets, self.format, ["a vertex", "vertices"], store)?;
        let plain = BufferDraw { vertices, count, instance_count: 1, ..BufferDraw::default() };
        let (source, ty, indices) = match self.indices {
            None => return Ok(plain),
            Some(Indices::Memory(indices)) => {
                let own = if let Items::Memory(bytes, _) = self.items { bytes.len() } else { 0 };
                Error::check_count(
                    "bytes in a mesh (1 GiB)",
                    own + size_of_val(indices),
                    MAX_BYTES,
                    "split it",
                )?;
                if let Some(last) = indices.iter().copied().max() {
                    Error::check_index("index", last as usize, count as usize, "vertices")?;
                    Error::check_count(
                        "vertices in an indexed mesh",
                        count as usize,
                        MAX_INDEXED_VERTICES,
                        "split it",
                    )?;
                }
                (store(bytemuck::cast_slice(indices)), IndexType::U32, indices.len() as u32)
            }
            Some(Indices::Buffer(range, ty)) => {
                let (span, indices) = assets.items_in(range, "indices", Usage::INDEX_BUFFER, ty.size())?;
                ensure!(count > 0 || indices == 0, "there are {indices} indices, but no vertices");
                (span.into(), ty, indices)
            }
        };
        Ok(BufferDraw { indices: Some((source, ty)), count: indices, ..plain })
    }
}

/// The copies of a mesh that one draw makes, and the attributes in which they differ. A `u32` converts to a bare count.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Instances<'a> {
    /// `None` for a mesh that is not instanced.
    pub(crate) format: Option<&'a VertexFormat>,
    items: Items<'a>,
}

impl<'a> Instances<'a> {
    /// A slice of instance structs, or of the bare bytes or floats that make them up.
    pub fn new<T: Pod>(format: &'a VertexFormat, instances: &'a [T]) -> Self {
        Self { format: Some(format), items: Items::of(instances) }
    }

    /// The instances that fill a buffer, or a range of one.
    pub fn in_buffer(format: &'a VertexFormat, range: impl Into<BufferRange>) -> Self {
        Self { format: Some(format), items: Items::Buffer(range.into()) }
    }

    #[inline]
    pub(crate) fn locate(
        &self,
        assets: &Assets,
        store: &mut impl Store<'a>,
    ) -> Result<(Option<DataSource>, u32)> {
        let Some(format) = self.format else { return Ok((None, 1)) };
        self.items.locate(assets, format, ["an instance", "instances"], store)
    }
}

/// Instances without attributes, which a shader tells apart by `gl_InstanceIndex`.
impl From<u32> for Instances<'_> {
    fn from(count: u32) -> Self {
        Self { format: Some(VertexFormat::empty()), items: Items::Count(count) }
    }
}

/// One instance.
impl From<()> for Instances<'_> {
    fn from((): ()) -> Self {
        Self { format: None, items: Items::Count(1) }
    }
}

/// [`Vertices`] or a [`Mesh`], with a texture, [`Instances`] or an indirect command.
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct MeshDraw<M, I = ()> {
    pub(crate) mesh: M,
    pub(crate) texture: Option<Sprite>,
    pub(crate) instances: I,
    pub(crate) indirect: Option<BufferRange>,
}

impl<M> MeshDraw<M> {
    pub(crate) fn of(mesh: M) -> Self {
        Self { mesh, texture: None, instances: (), indirect: None }
    }
}

/// Defines the options of a draw. `$draw` makes a [`MeshDraw`] of `self`.
macro_rules! mesh_options {
    ($mesh:ty, $instances:ty, $draw:expr) => {
        /// A draw with this texture, across which coordinates run 0 to 1. Without one, the texture is white.
        pub fn textured(self, texture: impl Into<Sprite>) -> MeshDraw<$mesh, $instances> {
            MeshDraw { texture: Some(texture.into()), ..$draw(self) }
        }

        /// A draw of one copy for each of these instances.
        pub fn instanced<'i>(self, instances: impl Into<Instances<'i>>) -> MeshDraw<$mesh, Instances<'i>> {
            let MeshDraw { mesh, texture, indirect, .. } = $draw(self);
            MeshDraw { mesh, texture, instances: instances.into(), indirect }
        }

        /// A draw that takes its counts from the start of this range of a host's buffer. That holds a
        /// `VkDrawIndexedIndirectCommand` if the mesh has indices, and otherwise a `VkDrawIndirectCommand`.
        pub fn indirect(self, command: impl Into<BufferRange>) -> MeshDraw<$mesh, $instances> {
            MeshDraw { indirect: Some(command.into()), ..$draw(self) }
        }
    };
}

impl Vertices<'_> {
    mesh_options!(Self, (), MeshDraw::of);
}

impl Mesh {
    mesh_options!(Self, (), MeshDraw::of);
}

impl<M, I> MeshDraw<M, I> {
    mesh_options!(M, I, std::convert::identity);
}
