//! What draws read from buffers.

use ash::vk::BufferUsageFlags as Usage;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{BufferId, Colour};

/// The size of an index in a host's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexType {
    /// 16 bits.
    U16,
    /// 32 bits.
    U32,
}

impl IndexType {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::U16 => 2,
            Self::U32 => 4,
        }
    }
}

/// One sprite in a buffer. These 32 bytes will not change; [Buffers](crate::manual::buffers#sprites) declares them in GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SpriteInstance {
    /// Where the sprite's origin goes.
    pub position: Vec2,
    /// Along each axis. A negative factor mirrors.
    pub scale: Vec2,
    /// Counter-clockwise on screen.
    pub degrees: f32,
    /// The tint.
    pub colour: Colour,
    /// Which of the draw's sprites it shows, from 0. Any other number shows nothing.
    pub sprite: u32,
    /// For your own use.
    pub spare: u32,
}

impl SpriteInstance {
    /// The `vertexCount` of an indirect draw of sprites.
    pub const VERTEX_COUNT: u32 = 4;

    /// The draw's sprite of this number, as it is.
    pub fn new(sprite: u32, position: impl Into<Vec2>) -> Self {
        Self {
            position: position.into(),
            scale: Vec2::ONE,
            degrees: 0.0,
            colour: Colour::WHITE,
            sprite,
            spare: 0,
        }
    }
}

/// Bytes that are known to be within a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BufferSpan {
    pub buffer: BufferId,
    pub offset: u64,
    pub size: u64,
}

/// Where some vertices, indices or instances start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataSource {
    /// In the command list's vertex bytes.
    List(u32),
    /// In the mapped buffer that the list has spilled to.
    Spilled(u32),
    Buffer(BufferId, u64),
}

impl From<BufferSpan> for DataSource {
    fn from(span: BufferSpan) -> Self {
        Self::Buffer(span.buffer, span.offset)
    }
}

/// One draw call whose input is the caller's own: a mesh, or sprites from a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BufferDraw {
    /// Vertex binding 0: a mesh's vertices, or the instances of sprites.
    pub vertices: Option<DataSource>,
    pub indices: Option<(DataSource, IndexType)>,
    /// A mesh's attributes for each instance.
    pub instances: Option<DataSource>,
    /// Of the indices, or else of the vertices.
    pub count: u32,
    pub instance_count: u32,
    /// A command that takes the place of both counts.
    pub indirect: Option<DataSource>,
    /// A host's command, whose count of instances is first copied to `indirect`.
    pub counted_by: Option<DataSource>,
}

impl BufferDraw {
    /// All that it reads, and as what.
    pub fn sources(&mut self) -> impl Iterator<Item = (&mut DataSource, Usage)> {
        let all = [
            (self.vertices.as_mut(), Usage::VERTEX_BUFFER),
            (self.indices.as_mut().map(|(source, _)| source), Usage::INDEX_BUFFER),
            (self.instances.as_mut(), Usage::VERTEX_BUFFER),
            (self.indirect.as_mut(), Usage::INDIRECT_BUFFER),
            (self.counted_by.as_mut(), Usage::INDIRECT_BUFFER),
        ];
        all.into_iter().filter_map(|(source, usage)| Some((source?, usage)))
    }

    /// The buffers among those.
    pub fn buffers(mut self) -> impl Iterator<Item = (BufferId, Usage)> {
        let mut found = [None; 5];
        for (place, (source, usage)) in found.iter_mut().zip(self.sources()) {
            if let DataSource::Buffer(id, _) = *source {
                *place = Some((id, usage));
            }
        }
        found.into_iter().flatten()
    }
}
