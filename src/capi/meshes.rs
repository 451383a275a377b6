//! Vertex formats, and meshes of vertices in memory or in buffers.

use ash::vk::{IndexType as VkIndexType, PrimitiveTopology as VkPrimitiveTopology};

use super::buffers::AshfxBufferRange;
use super::prelude::*;
use crate::{
    Canvas, Drawable, ElementType, IndexType, Instances, MeshDraw, Primitive, Vertex, VertexFormat, Vertices,
};

/// GameMaker's default vertex: `in_Position`, `in_Colour` and `in_TextureCoord`.
#[repr(C)]
pub struct AshfxVertex {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub colour: AshfxColour,
    /// From 0 to 1 across the texture.
    pub u: f32,
    pub v: f32,
}

const _: () = assert!(size_of::<AshfxVertex>() == size_of::<Vertex>());

/// One element of a vertex or an instance. The name and the format are needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxElement {
    pub struct_size: usize,
    /// That of the attribute which it feeds. An attribute that no name matches goes by GameMaker's rules.
    pub name: *const c_char,
    /// Any that Vulkan guarantees for vertices, or R8G8B8A8_USCALED. A UINT or SINT one feeds an integer attribute.
    pub format: VkFormat,
    /// As `offsetof` gives it.
    pub offset: u32,
    /// For a matrix, whose `format` is that of one column of 32-bit floats.
    pub columns: u32,
}

/// The layout of a vertex or an instance. It belongs to no renderer.
pub struct AshfxVertexFormat(VertexFormat);

const COLUMNS: [(VkFormat, ElementType); 3] = [
    (VkFormat::R32G32_SFLOAT, ElementType::Float2),
    (VkFormat::R32G32B32_SFLOAT, ElementType::Float3),
    (VkFormat::R32G32B32A32_SFLOAT, ElementType::Float4),
];

/// Makes a format of 1 to 16 elements, in the order of their offsets, for items that are `stride` bytes apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_vertex_format(
    elements: *const AshfxElement,
    count: usize,
    stride: u32,
    format: *mut *mut AshfxVertexFormat,
) -> AshfxStatus {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (place, mut builder) = (out(format, "format")?, VertexFormat::builder());
        let gap = |from: u32, to: u32, what: &str| {
            to.checked_sub(from).ok_or_else(|| {
                invalid(format_args!("{what} is {to}, but the elements before it end at {from}"))
            })
        };
        for AshfxElement { name, format, offset, columns, .. } in read_each(elements, count, Ok)? {
            let (name, padding) =
                (text(name, "an element's name")?, gap(builder.size(), offset, "an offset")?);
            builder = builder.padding(padding);
            builder = match (format, u8::try_from(columns).unwrap_or(u8::MAX)) {
                (VkFormat::R8G8B8A8_USCALED, 0 | 1) => builder.named(name, ElementType::UByte4),
                (_, 0 | 1) => builder.vulkan(name, format),
                (_, columns) => {
                    builder.matrix(name, columns, look_up(format, &COLUMNS, "a column's format")?)
                }
            };
        }
        let padding = gap(builder.size(), stride, "the stride")?;
        *place = Box::into_raw(Box::new(AshfxVertexFormat(builder.padding(padding).build()?)));
        Ok(())
    })
}

/// Meshes and draws that were made with it do not need it. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_destroy_vertex_format(format: Option<Box<AshfxVertexFormat>>) -> AshfxStatus {
    destroy(format)
}

/// Vertices, and any indices.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxVertices {
    pub struct_size: usize,
    /// Points, or a list, strip or fan of lines or triangles. Mind that Vulkan's zero is points.
    pub topology: VkPrimitiveTopology,
    /// They have no attributes, and so are only counted: the shader places them by `gl_VertexIndex`.
    pub bare: VkBool32,
    /// Default: that of `AshfxVertex`.
    pub format: *const AshfxVertexFormat,
    pub vertices: *const c_void,
    pub vertex_count: usize,
    /// At most one of these two.
    pub indices: *const u32,
    pub short_indices: *const u16,
    pub index_count: usize,
    /// In place of `vertices` and their count.
    pub vertex_buffer: AshfxBufferRange,
    /// A host's buffer, in place of the indices and their count.
    pub index_buffer: AshfxBufferRange,
    /// Of `index_buffer`.
    pub index_type: VkIndexType,
}

const PRIMITIVES: [(VkPrimitiveTopology, Primitive); 6] = [
    (VkPrimitiveTopology::POINT_LIST, Primitive::Points),
    (VkPrimitiveTopology::LINE_LIST, Primitive::Lines),
    (VkPrimitiveTopology::LINE_STRIP, Primitive::LineStrip),
    (VkPrimitiveTopology::TRIANGLE_LIST, Primitive::Triangles),
    (VkPrimitiveTopology::TRIANGLE_STRIP, Primitive::TriangleStrip),
    (VkPrimitiveTopology::TRIANGLE_FAN, Primitive::TriangleFan),
];
const INDEX_TYPES: [(VkIndexType, IndexType); 2] =
    [(VkIndexType::UINT16, IndexType::U16), (VkIndexType::UINT32, IndexType::U32)];

unsafe fn items<'a>(
    first: *const c_void,
    count: usize,
    format: &VertexFormat,
    name: &str,
) -> Result<&'a [u8]> {
    // SAFETY: the contract.
    unsafe { bytes(first, count.saturating_mul(format.stride() as usize), name) }
}

/// Too many for a `u32` are too many for a draw.
fn bare_count(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

unsafe fn with_vertices<R>(
    key: Key,
    desc: *const AshfxVertices,
    run: impl FnOnce(Vertices<'_>) -> Result<R>,
) -> Result<R> {
    // SAFETY: the contract.
    unsafe {
        let desc = read(desc)?;
        let widened: Vec<u32>;
        let format = desc.format.as_ref().map_or(Vertex::format(), |format| &format.0);
        let primitive = look_up(desc.topology, &PRIMITIVES, "a topology")?;
        let vertices = match desc.vertex_buffer.if_given(key) {
            Some(range) => Vertices::in_buffer(format, primitive, range),
            None if desc.bare != 0 => Vertices::counted(primitive, bare_count(desc.vertex_count)),
            None => {
                Vertices::new(format, primitive, items(desc.vertices, desc.vertex_count, format, "vertices")?)
            }
        };
        run(match (desc.index_buffer.if_given(key), desc.indices.is_null(), desc.short_indices.is_null()) {
            (None, true, true) if desc.index_count == 0 => vertices,
            (None, _, true) => vertices.indexed(array(desc.indices, desc.index_count, "indices")?),
            (None, true, false) => {
                widened = array(desc.short_indices, desc.index_count, "short_indices")?
                    .iter()
                    .map(|&it| it.into())
                    .collect();
                vertices.indexed(&widened)
            }
            (Some(range), true, true) => {
                vertices.indexed_by(range, look_up(desc.index_type, &INDEX_TYPES, "an index type")?)
            }
            _ => return Err(invalid("give at most one of `indices`, `short_indices` and `index_buffer`")),
        })
    }
}

/// Copies vertices from memory to the device, so that drawing them sends nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_mesh(
    renderer: Option<&mut AshfxRenderer>,
    vertices: *const AshfxVertices,
    mesh: *mut AshfxMesh,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let mesh = out(mesh, "mesh")?;
        *mesh =
            key.seal(with_vertices(key, vertices, |vertices| context.renderer_mut().create_mesh(vertices))?);
        Ok(())
    })
}

/// Frees a mesh. Draws that were made with it still show it.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_mesh(renderer: Option<&mut AshfxRenderer>, mesh: AshfxMesh) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_mesh(key.open(mesh))?))
}

/// How vertices are drawn. NULL in its place draws them once, with a white texture.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxMeshDraw {
    pub struct_size: usize,
    /// Coordinates run 0 to 1 across it, even on a shared page. Default: white.
    pub texture: AshfxSprite,
    /// Of the instances, if they have attributes.
    pub instance_format: *const AshfxVertexFormat,
    pub instances: *const c_void,
    /// How many copies are drawn. Without a format they differ only in `gl_InstanceIndex`, and 0 is not instanced.
    pub instance_count: usize,
    /// In place of `instances` and their count.
    pub instance_buffer: AshfxBufferRange,
    /// A host's buffer that has the counts: a `VkDrawIndexedIndirectCommand` with indices, or else a
    /// `VkDrawIndirectCommand`. Its `firstInstance` is 0.
    pub indirect: AshfxBufferRange,
}

unsafe fn draw<'a, M>(
    canvas: &mut Canvas<'_>,
    key: Key,
    desc: *const AshfxMeshDraw,
    instanced: impl FnOnce(Instances<'a>) -> MeshDraw<M, Instances<'a>>,
) -> Result<()>
where
    MeshDraw<M, Instances<'a>>: Drawable + Copy,
{
    // SAFETY: the contract.
    let (desc, instances) = unsafe {
        let desc = read_or_default(desc)?;
        let instances = match (desc.instance_format.as_ref(), desc.instance_buffer.if_given(key)) {
            (Some(format), Some(range)) => Instances::in_buffer(&format.0, range),
            (Some(format), None) => {
                Instances::new(&format.0, items(desc.instances, desc.instance_count, &format.0, "instances")?)
            }
            (None, None) if desc.instances.is_null() => {
                given(bare_count(desc.instance_count)).map_or(().into(), Into::into)
            }
            (None, _) => return Err(null("instance_format")),
        };
        (desc, instances)
    };
    let draw = instanced(instances);
    let draw = given(desc.texture).map_or(draw, |texture| draw.textured(key.open(texture)));
    canvas.draw(desc.indirect.if_given(key).map_or(draw, |command| draw.indirect(command)));
    Ok(())
}

/// Draws a mesh, under the canvas's shader and settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_mesh(
    renderer: Option<&mut AshfxRenderer>,
    mesh: AshfxMesh,
    how: *const AshfxMeshDraw,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, key| unsafe {
        draw(canvas, key, how, |instances| key.open(mesh).instanced(instances))
    })
}

/// Draws vertices that are in buffers, or in memory, from which they are copied at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_vertices(
    renderer: Option<&mut AshfxRenderer>,
    vertices: *const AshfxVertices,
    how: *const AshfxMeshDraw,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, key| unsafe {
        with_vertices(key, vertices, |vertices| {
            draw(canvas, key, how, |instances| vertices.instanced(instances))
        })
    })
}
