//! The GPU objects that command lists name by id.

mod descriptors;
mod id_map;
mod mipmaps;
mod pending;
mod pipelines;
mod texture;

use ash::vk;
use gpu_allocator::MemoryLocation;

pub(super) use self::descriptors::{
    Bindings, BoundSets, Descriptors, SHADER_STAGES, allocate_sets, descriptor_write, new_pool,
};
pub(super) use self::id_map::IdMap;
use self::mipmaps::Reducer;
pub(crate) use self::pending::{PendingWork, Transfer, TransferOrder};
pub(crate) use self::pipelines::Pipelines;
pub(super) use self::pipelines::{DEFAULT_ATTRIBUTES, Kind, gains_from_steady};
pub(super) use self::texture::new_view;
pub(crate) use self::texture::{OpenPass, Texture, TextureDesc};
use crate::gpu::device::{Buffer, Device};
use crate::gpu::stats::MemoryReport;
use crate::shader::abi::Flags;
use crate::shader::{Program, TextureKind};
use crate::types::{BufferId, ProgramId, TextureId};
use crate::{Error, Result};

/// An object that has been released, and waits until no recording can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ResourceId {
    Texture(TextureId),
    Program(ProgramId),
    Buffer(BufferId),
}

pub(crate) struct Resources {
    pub device: Device,
    pub pending: PendingWork,
    /// What is bound for a sampler that no code reads, for each [`TextureKind`].
    pub unset: [TextureId; 3],
    /// Some texture may be waiting for a place in the table.
    pub table_overflowed: bool,
    pub(super) pipelines: Pipelines,
    pub(super) descriptors: Descriptors,
    pub(super) textures: IdMap<Texture>,
    pub(super) programs: IdMap<Program>,
    pub(super) buffers: IdMap<Buffer>,
    pub(super) depth_format: vk::Format,
    /// Made for the first texture that needs it.
    reducer: Option<Reducer>,
}

impl Resources {
    pub(super) fn new(device: &Device, table_capacity: u32, pipelines: Pipelines) -> Result<Self> {
        // Vulkan guarantees that one of the two can be an attachment.
        let compact = vk::Format::D24_UNORM_S8_UINT;
        let usable =
            device.format_features(compact).contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        Ok(Self {
            device: device.clone(),
            pending: PendingWork::default(),
            unset: Default::default(),
            table_overflowed: false,
            pipelines,
            descriptors: Descriptors::new(device, table_capacity)?,
            textures: IdMap::default(),
            programs: IdMap::default(),
            buffers: IdMap::default(),
            reducer: None,
            depth_format: if usable { compact } else { vk::Format::D32_SFLOAT_S8_UINT },
        })
    }

    pub fn texture(&self, id: TextureId) -> &Texture {
        &self.textures[id.0]
    }

    pub fn texture_mut(&mut self, id: TextureId) -> &mut Texture {
        &mut self.textures[id.0]
    }

    /// Makes a texture that starts transparent or, without `clear`, that the caller fills at once.
    /// The flags are `Flags::OUTSIDE_TABLE` or none.
    pub fn create_texture(&mut self, desc: &TextureDesc<'_>, clear: bool) -> Result<(TextureId, Flags)> {
        let mut texture = Texture::new(&self.device, &TextureDesc { samples: 1, ..*desc })?;
        if desc.draws_levels() {
            let reducer = self.reducer.take().map_or_else(|| Reducer::new(&self.device), Ok)?;
            texture.level_draws = Some(self.reducer.insert(reducer).draws_for(&self.device, &texture)?);
        }
        if desc.samples != 1 {
            let multisampled =
                Texture::new(&self.device, &TextureDesc { mipmaps: false, storage: false, ..*desc })?;
            texture.multisampled = Some(self.add_new(multisampled, true));
            // A dispatch would miss the image that draws go to.
            texture.storage = false;
        }
        let id = self.add_new(texture, clear);
        Ok((id, if desc.kind == TextureKind::Flat { self.list(id) } else { Flags::OUTSIDE_TABLE }))
    }

    pub fn add_foreign(&mut self, texture: Texture) -> (TextureId, Flags) {
        let id = TextureId(self.textures.insert(texture));
        (id, self.list(id))
    }

    fn add_new(&mut self, texture: Texture, clear: bool) -> TextureId {
        let texture = TextureId(self.textures.insert(texture));
        self.pending.push(TransferOrder::First, Transfer::Initialise { texture, clear });
        texture
    }

    fn list(&mut self, id: TextureId) -> Flags {
        self.table_overflowed |= id.0 >= self.descriptors.table_capacity();
        if self.descriptors.list(&self.device, id, &self.textures[id.0]) {
            Flags::empty()
        } else {
            Flags::OUTSIDE_TABLE
        }
    }

    /// The image that draws on a target really go to.
    pub(super) fn drawn_image(&self, target: TextureId) -> TextureId {
        self.textures[target.0].multisampled.unwrap_or(target)
    }

    /// A target's depth and stencil buffer, which is made on first use.
    pub fn depth_of(&mut self, target: TextureId) -> Result<TextureId> {
        let texture = &self.textures[target.0];
        if let Some(depth) = texture.depth {
            return Ok(depth);
        }
        let name = format!("{} depth", texture.name);
        let samples = self.textures[self.drawn_image(target).0].samples.as_raw();
        let desc = TextureDesc {
            samples,
            target: true,
            ..TextureDesc::flat(&name, texture.size.truncate(), self.depth_format)
        };
        let depth = self.add_new(Texture::new(&self.device, &desc)?, true);
        self.textures[target.0].depth = Some(depth);
        Ok(depth)
    }

    /// Like `depth_of`, for sampling.
    pub fn depth_texture(&mut self, target: TextureId) -> Result<(TextureId, Flags)> {
        let depth = self.depth_of(target)?;
        if !self.textures[depth.0].is_sampled() {
            return Err(Error::Unsupported(
                "sampling this depth buffer; a multisampled one never can be".into(),
            ));
        }
        Ok((depth, self.list(depth)))
    }

    pub fn add_program(&mut self, program: Program) -> Result<ProgramId> {
        self.device.check_program(&program)?;
        Ok(ProgramId(self.programs.insert(program)))
    }

    /// Makes a buffer of vertices, indices or instances. Its contents are undefined until written.
    pub fn create_buffer(&mut self, name: &str, size: usize) -> Result<BufferId> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_DST;
        Ok(BufferId(self.buffers.insert(Buffer::new(
            &self.device,
            name,
            size,
            usage,
            MemoryLocation::GpuOnly,
        )?)))
    }

    pub fn create_readback(&mut self, size: usize) -> Result<BufferId> {
        let buffer = Buffer::new(
            &self.device,
            "readback",
            size,
            vk::BufferUsageFlags::TRANSFER_DST,
            MemoryLocation::GpuToCpu,
        )?;
        Ok(BufferId(self.buffers.insert(buffer)))
    }

    /// Copies out a readback buffer whose recording has finished, and destroys it. After an error it stays.
    pub(super) fn take_readback(&mut self, id: BufferId) -> Result<Vec<u8>> {
        let (bytes, mut copy) = (self.buffers[id.0].bytes(), Vec::new());
        copy.try_reserve_exact(bytes.len())
            .map_err(|_| Error::OutOfMemory { call: "reading pixels back" })?;
        copy.extend_from_slice(bytes);
        self.buffers.remove(id.0);
        Ok(copy)
    }

    pub fn release(&mut self, object: ResourceId) {
        self.pending.released.push(object);
    }

    pub(super) fn destroy(&mut self, object: ResourceId) {
        match object {
            ResourceId::Texture(id) => {
                // The table is bound by later recordings too, so it must not go on naming the view.
                let stand_in = &self.textures[self.unset[TextureKind::Flat as usize].0];
                self.descriptors.list(&self.device, id, stand_in);
                for companion in self.textures.remove(id.0).iter().flat_map(Texture::companions) {
                    self.destroy(ResourceId::Texture(companion));
                }
            }
            ResourceId::Program(id) => {
                self.pipelines.forget(id);
                self.programs.remove(id.0);
            }
            ResourceId::Buffer(id) => drop(self.buffers.remove(id.0)),
        }
    }

    pub(super) fn report(&self) -> MemoryReport {
        MemoryReport {
            texture_bytes: self.textures.iter().map(Texture::bytes).sum(),
            buffer_bytes: self.buffers.iter().map(|buffer| buffer.size as u64).sum(),
            textures: self.textures.iter().count(),
            buffers: self.buffers.iter().count(),
            shaders: self.programs.iter().count(),
            pipelines: self.pipelines.len() + self.reducer.as_ref().map_or(0, Reducer::pipeline_count),
            pipelines_created: self.pipelines.created,
            ..MemoryReport::default()
        }
    }
}
