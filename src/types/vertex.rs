//! Vertex formats and primitive types.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rustc_hash::FxBuildHasher;

use super::usage::Usage;
use super::{BufferId, Colour, builder_methods};
use crate::error::ensure;
use crate::{Error, Result};

/// The vertex attributes that Vulkan guarantees.
const MAX_ELEMENTS: usize = 16;

/// How vertices join up. Lines are one pixel wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Primitive {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// Where a mesh's vertices are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VertexSource {
    /// In the command list's vertex bytes, from this offset.
    List(u32),
    /// In device memory.
    Frozen(BufferId),
}

/// Vertices, then any 32-bit indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MeshRange {
    pub source: VertexSource,
    pub primitive: Primitive,
    pub vertices: u32,
    pub indices: Option<u32>,
}

/// How one element of a vertex is stored. Components that it lacks read as in (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementType {
    /// One `f32`.
    Float1,
    /// Two `f32`.
    Float2,
    /// Three `f32`.
    Float3,
    /// Four `f32`.
    Float4,
    /// Four bytes that read as 0 to 1.
    Colour,
    /// Four bytes that read as 0 to 255.
    UByte4,
}

impl ElementType {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Float1 | Self::Colour | Self::UByte4 => 4,
            Self::Float2 => 8,
            Self::Float3 => 12,
            Self::Float4 => 16,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub name: String,
    pub usage: Usage,
    pub ty: ElementType,
    pub offset: u32,
}

#[derive(Debug, PartialEq, Eq)]
struct VertexLayout {
    hash: u64,
    stride: u32,
    elements: Vec<Element>,
}

/// The layout of a vertex: elements in order, without padding. Cheap to clone.
///
/// A shader's attribute takes the element of its name, or else the one that its [`Usage`] selects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VertexFormat(Arc<VertexLayout>);

impl Hash for VertexFormat {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl VertexFormat {
    /// Starts an empty format.
    pub fn builder() -> VertexFormatBuilder {
        VertexFormatBuilder::default()
    }

    /// The size of one vertex in bytes.
    pub fn stride(&self) -> u32 {
        self.0.stride
    }

    pub(crate) fn elements(&self) -> &[Element] {
        &self.0.elements
    }
}

impl fmt::Display for VertexFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |element: &Element| match element.name.as_str() {
            "" => format!("{:?} {:?}", element.usage, element.ty),
            name => format!("{name} {:?}", element.ty),
        };
        let elements: Vec<_> = self.elements().iter().map(describe).collect();
        write!(f, "the vertex format [{}]", elements.join(", "))
    }
}

/// Lists the elements of a [`VertexFormat`].
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "vertex_format_begin")]
pub struct VertexFormatBuilder {
    elements: Vec<Element>,
    stride: u32,
}

impl VertexFormatBuilder {
    builder_methods! {
        /// Adds a position of two floats.
        pub fn position_2d(self) => self.push("", ElementType::Float2, Usage::Position);
        /// Adds a position of three floats.
        pub fn position_3d(self) => self.push("", ElementType::Float3, Usage::Position);
        /// Adds a normal of three floats.
        pub fn normal(self) => self.push("", ElementType::Float3, Usage::Normal);
        /// Adds a [`Colour`].
        pub fn colour(self) => self.push("", ElementType::Colour, Usage::Colour);
        /// Adds texture coordinates of two floats.
        pub fn texcoord(self) => self.push("", ElementType::Float2, Usage::TexCoord);
        /// Adds an element that finds its attribute by GameMaker's rules: `vertex_format_add_custom`.
        pub fn custom(self, ty: ElementType, usage: Usage) => self.push("", ty, usage);
        /// Adds an element for the attribute of this name.
        pub fn named(self, name: &str, ty: ElementType) => self.push(name, ty, Usage::of_name(name));
    }

    fn push(&mut self, name: &str, ty: ElementType, usage: Usage) {
        self.elements.push(Element { name: name.to_owned(), usage, ty, offset: self.stride });
        self.stride += ty.size();
    }

    /// The format, if it has 1 to 16 elements and no name twice.
    pub fn build(self) -> Result<VertexFormat> {
        let count = self.elements.len() as f32;
        Error::check_range("the number of elements in a vertex format", count, 1.0..=MAX_ELEMENTS as f32)?;
        for (index, Element { name, .. }) in self.elements.iter().enumerate() {
            let repeated = self.elements[..index].iter().any(|earlier| earlier.name == *name);
            ensure!(name.is_empty() || !repeated, "a vertex format has two elements named `{name}`");
        }
        Ok(self.finish())
    }

    fn finish(self) -> VertexFormat {
        let Self { elements, stride } = self;
        VertexFormat(Arc::new(VertexLayout { hash: FxBuildHasher.hash_one(&elements), stride, elements }))
    }
}

/// GameMaker's default vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// `in_Position`
    pub position: Vec3,
    /// `in_Colour`
    pub colour: Colour,
    /// `in_TextureCoord`: 0 to 1 across the texture.
    pub uv: Vec2,
}

impl Vertex {
    /// A vertex at depth 0.
    pub fn new(position: impl Into<Vec2>, colour: Colour, uv: impl Into<Vec2>) -> Self {
        Self { position: position.into().extend(0.0), colour, uv: uv.into() }
    }

    /// The format of this struct.
    pub fn format() -> &'static VertexFormat {
        static FORMAT: LazyLock<VertexFormat> =
            LazyLock::new(|| VertexFormat::builder().position_3d().colour().texcoord().finish());
        &FORMAT
    }
}
