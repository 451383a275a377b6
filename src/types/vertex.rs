//! Vertex formats and primitive types.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rustc_hash::FxBuildHasher;

use super::usage::Usage;
use super::{Colour, builder_methods};
use crate::error::ensure;
use crate::{Error, Result};

/// The vertex attributes that Vulkan guarantees.
const MAX_ELEMENTS: usize = 16;
/// The stride that Vulkan guarantees.
const MAX_STRIDE: usize = 2048;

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

/// All that a mesh's pipeline depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MeshLayout {
    pub vertices: VertexFormat,
    /// `None` if the mesh is sure to be one instance.
    pub instances: Option<VertexFormat>,
    pub primitive: Primitive,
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

/// How an element, or each column of it, is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ElementFormat {
    Plain(ElementType),
    Vulkan(vk::Format),
}

/// What an [`ElementFormat`] reads as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    Floats,
    Ints,
    Uints,
}

impl ElementFormat {
    /// Its size, its alignment and its kind; `None` unless every device can fetch it.
    pub fn describe(self) -> Option<(u32, u32, Reads)> {
        use vk::Format as F;

        use self::Reads::{Floats, Ints, Uints};
        let format = match self {
            Self::Plain(ElementType::Colour | ElementType::UByte4) => return Some((4, 1, Floats)),
            Self::Plain(floats) => return Some((floats.size(), 4, Floats)),
            Self::Vulkan(format) => format,
        };
        #[rustfmt::skip]
        let known: [(u32, u32, [F; 2], &[F]); 10] = [
            (1, 1, [F::R8_SINT, F::R8_UINT], &[F::R8_UNORM, F::R8_SNORM]),
            (2, 1, [F::R8G8_SINT, F::R8G8_UINT], &[F::R8G8_UNORM, F::R8G8_SNORM]),
            (4, 1, [F::R8G8B8A8_SINT, F::R8G8B8A8_UINT], &[F::R8G8B8A8_UNORM, F::R8G8B8A8_SNORM, F::B8G8R8A8_UNORM]),
            (2, 2, [F::R16_SINT, F::R16_UINT], &[F::R16_UNORM, F::R16_SNORM, F::R16_SFLOAT]),
            (4, 2, [F::R16G16_SINT, F::R16G16_UINT], &[F::R16G16_UNORM, F::R16G16_SNORM, F::R16G16_SFLOAT]),
            (8, 2, [F::R16G16B16A16_SINT, F::R16G16B16A16_UINT],
                &[F::R16G16B16A16_UNORM, F::R16G16B16A16_SNORM, F::R16G16B16A16_SFLOAT]),
            (4, 4, [F::R32_SINT, F::R32_UINT], &[F::R32_SFLOAT, F::A2B10G10R10_UNORM_PACK32]),
            (8, 4, [F::R32G32_SINT, F::R32G32_UINT], &[F::R32G32_SFLOAT]),
            (12, 4, [F::R32G32B32_SINT, F::R32G32B32_UINT], &[F::R32G32B32_SFLOAT]),
            (16, 4, [F::R32G32B32A32_SINT, F::R32G32B32A32_UINT], &[F::R32G32B32A32_SFLOAT]),
        ];
        known.into_iter().find_map(|(size, alignment, [ints, uints], floats)| match format {
            _ if format == ints => Some((size, alignment, Ints)),
            _ if format == uints => Some((size, alignment, Uints)),
            _ => floats.contains(&format).then_some((size, alignment, Floats)),
        })
    }

    pub fn size(self) -> u32 {
        self.describe().map_or(0, |(size, ..)| size)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub name: String,
    pub usage: Usage,
    pub format: ElementFormat,
    /// More than 1 for a matrix.
    pub columns: u8,
    pub offset: u32,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => write!(f, "{:?} ", self.usage),
            name => write!(f, "{name} "),
        }?;
        match self.format {
            ElementFormat::Plain(ty) if self.columns != 1 => write!(f, "{} x {ty:?}", self.columns),
            ElementFormat::Plain(ty) => write!(f, "{ty:?}"),
            ElementFormat::Vulkan(format) => write!(f, "{format:?}"),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
struct VertexLayout {
    hash: u64,
    stride: u32,
    elements: Vec<Element>,
}

/// The layout of a vertex or an instance: elements in order, with only the padding that was asked for. Cheap to clone.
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

    /// The format without elements, which a bare count of vertices or instances has.
    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<VertexFormat> = LazyLock::new(|| VertexFormat::builder().finish());
        &EMPTY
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
        let elements: Vec<_> = self.elements().iter().map(Element::to_string).collect();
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
        /// Adds a matrix for the attribute of this name, column by column. A `mat4` is 4 of [`ElementType::Float4`].
        pub fn matrix(self, name: &str, columns: u8, column: ElementType) =>
            self.push_columns(name, ElementFormat::Plain(column), Usage::of_name(name), columns);
        /// Adds an element for the attribute of this name, in any format that Vulkan guarantees for vertices: 1, 2 or 4
        /// components of 8 or 16 bits, 1 to 4 of 32 bits, `B8G8R8A8_UNORM` or `A2B10G10R10_UNORM_PACK32`. A `UINT` or
        /// `SINT` format feeds an integer attribute.
        pub fn vulkan(self, name: &str, format: vk::Format) =>
            self.push_columns(name, ElementFormat::Vulkan(format), Usage::of_name(name), 1);
        /// Skips bytes that no attribute reads.
        pub fn padding(self, bytes: u32) => self.stride = self.stride.saturating_add(bytes);
    }

    /// The bytes so far, which is the offset of the next element.
    pub fn size(&self) -> u32 {
        self.stride
    }

    fn push(&mut self, name: &str, ty: ElementType, usage: Usage) {
        self.push_columns(name, ElementFormat::Plain(ty), usage, 1);
    }

    fn push_columns(&mut self, name: &str, format: ElementFormat, usage: Usage, columns: u8) {
        self.elements.push(Element { name: name.to_owned(), usage, format, columns, offset: self.stride });
        self.stride = self.stride.saturating_add(format.size() * u32::from(columns));
    }

    /// The format, if it has 1 to 16 elements and no name twice. Each element must start at a multiple of the size of its
    /// components, and the whole must be a multiple of 4 bytes, up to 2,048.
    pub fn build(self) -> Result<VertexFormat> {
        let (count, stride) = (self.elements.len() as f32, self.stride);
        Error::check_range("the number of elements in a vertex format", count, 1.0..=MAX_ELEMENTS as f32)?;
        Error::check_count(
            "bytes in a vertex",
            stride as usize,
            MAX_STRIDE,
            "keep the rest in a storage buffer",
        )?;
        for element @ Element { format, columns, offset, .. } in &self.elements {
            let Some((_, alignment, _)) = format.describe() else {
                return Err(Error::Invalid(format!(
                    "`{element}` is not in a vertex format that Vulkan guarantees"
                )));
            };
            Error::check_range("the number of columns in a matrix", f32::from(*columns), 1.0..=4.0)?;
            let aligned = offset.is_multiple_of(alignment);
            ensure!(
                aligned,
                "`{element}` starts at byte {offset}; add padding up to a multiple of {alignment}"
            );
        }
        ensure!(stride.is_multiple_of(4), "a vertex takes {stride} bytes; add padding up to a multiple of 4");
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
