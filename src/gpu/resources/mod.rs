//! The GPU objects that outlast a recording.
//!
//! [`Resources`] owns the textures, programs and buffers that commands name by id, and keeps the texture table of
//! `descriptors` in step with them. `deferred` puts off the making of an image, and `depth` finds a target's depth buffer.
//! `samplers` has the ways to read a texture, `mipmaps` what it needs to draw its smaller levels, and
//! `render_passes` what every draw needs. Beside it stand `pipelines`, which are made on demand and found by key, and
//! `pending`, the work that waits for a recording.

mod deferred;
mod depth;
mod descriptors;
mod id_map;
mod mipmaps;
mod painter;
mod pending;
mod pipelines;
mod render_passes;
mod samplers;
mod texture;

use ash::vk;
use rustc_hash::FxHashMap;

use self::deferred::DeferredTarget;
pub(super) use self::descriptors::{Descriptors, SHADER_STAGES, image_info, new_sets, write_to};
use self::id_map::IdMap;
pub(super) use self::mipmaps::LevelDraws;
use self::mipmaps::MipmapPipelines;
use self::painter::Painter;
pub(crate) use self::pending::TransferOrder;
pub(super) use self::pending::{PendingWork, Staged, Transfer};
pub(crate) use self::pipelines::Readiness;
pub(super) use self::pipelines::{
    DEFAULT_ATTRIBUTES, INSTANCE_BINDING, LivePipeline, PipelineKey, Pipelines,
};
use self::render_passes::RenderPasses;
pub(super) use self::render_passes::{Loads, new_framebuffer};
pub(super) use self::texture::{Backing, new_view};
pub(crate) use self::texture::{Texels, Texture, TextureDesc};
use crate::Result;
use crate::gpu::device::{Attachments, Buffer, Device, SubpassId};
use crate::gpu::stats::MemoryReport;
use crate::list::Target;
use crate::shader::abi::Flags;
use crate::shader::{Program, TextureKind};
use crate::types::{BufferId, Compute, ProgramId, TextureId};

/// Any object that can be released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ResourceId {
    Texture(TextureId),
    Program(ProgramId),
    Buffer(BufferId),
    /// The pipelines that were made for a host's render pass.
    Subpass(SubpassId),
}

pub(super) enum AnyBuffer {
    Own(Buffer),
    Lent(vk::Buffer),
}

impl AnyBuffer {
    pub fn handle(&self) -> vk::Buffer {
        match self {
            Self::Own(buffer) => buffer.handle(),
            Self::Lent(handle) => *handle,
        }
    }

    fn own(&self) -> Option<&Buffer> {
        if let Self::Own(buffer) = self { Some(buffer) } else { None }
    }

    pub fn lent(&self) -> Option<vk::Buffer> {
        if let Self::Lent(handle) = self { Some(*handle) } else { None }
    }
}

impl From<Buffer> for AnyBuffer {
    fn from(buffer: Buffer) -> Self {
        Self::Own(buffer)
    }
}

pub(super) struct Resources {
    pub device: Device,
    pub descriptors: Descriptors,
    pub painter: Option<Painter>,
    textures: IdMap<Texture>,
    deferred: FxHashMap<TextureId, DeferredTarget>,
    programs: IdMap<Program>,
    buffers: IdMap<AnyBuffer>,
    /// For each [`TextureKind`], what is bound where a shader reads nothing.
    pub placeholders: [TextureId; TextureKind::ALL.len()],
    /// Some texture may be waiting for a place in the table.
    table_overflowed: bool,
    mipmaps: MipmapPipelines,
    pub render_passes: RenderPasses,
}

impl Resources {
    pub fn new(device: &Device, table_capacity: u32, painter: Compute) -> Result<Self> {
        let (descriptors, mipmaps) =
            (Descriptors::new(device, table_capacity)?, MipmapPipelines::new(device)?);
        let (textures, programs, buffers, placeholders, table_overflowed, render_passes, deferred) =
            Default::default();
        let device = device.clone();
        Ok(Self {
            painter: Painter::new(&device, &descriptors, painter)?,
            device,
            descriptors,
            textures,
            programs,
            buffers,
            placeholders,
            table_overflowed,
            mipmaps,
            render_passes,
            deferred,
        })
    }

    pub fn texture(&self, id: TextureId) -> &Texture {
        self.textures.get(id.0)
    }

    pub fn texture_mut(&mut self, id: TextureId) -> &mut Texture {
        self.textures.get_mut(id.0)
    }

    pub fn program(&self, id: ProgramId) -> &Program {
        self.programs.get(id.0)
    }

    pub fn buffer(&self, id: BufferId) -> &Buffer {
        self.any_buffer(id).own().expect("no transfer names a host's buffer")
    }

    pub fn buffer_mut(&mut self, id: BufferId) -> &mut Buffer {
        let AnyBuffer::Own(buffer) = self.buffers.get_mut(id.0) else { unreachable!("it is never a host's") };
        buffer
    }

    pub fn any_buffer(&self, id: BufferId) -> &AnyBuffer {
        self.buffers.get(id.0)
    }

    pub fn create_texture(
        &mut self,
        desc: &TextureDesc<'_>,
        clear: bool,
        pending: &mut PendingWork,
    ) -> Result<(TextureId, Flags)> {
        let device = &self.device;
        let mut texture = Texture::new(device, &TextureDesc { samples: 1, ..self.for_painter(*desc) })?;
        if desc.draws_levels() {
            texture.level_draws = Some(self.mipmaps.draws_for(device, &self.render_passes, &texture)?);
        }
        if desc.samples != 1 {
            let multisampled =
                Texture::new(device, &TextureDesc { mipmaps: false, storage: false, ..*desc })?;
            texture.multisampled = Some(self.initialise(multisampled, true, pending));
            // A dispatch would write the resolved image, and miss the one that draws go to.
            texture.storage = false;
        }
        let id = self.initialise(texture, clear, pending);
        Ok((id, if desc.kind == TextureKind::Flat { self.enter_in_table(id) } else { Flags::OUTSIDE_TABLE }))
    }

    /// Takes in a new image, and queues its first change of layout.
    fn initialise(&mut self, texture: Texture, clear: bool, pending: &mut PendingWork) -> TextureId {
        let texture = TextureId(self.textures.insert(texture));
        pending.push(TransferOrder::First, Transfer::Initialise { texture, clear });
        texture
    }

    /// Takes in a texture whose image, if it has one, is at rest already.
    pub fn add_texture(&mut self, texture: Texture, kind: TextureKind) -> (TextureId, Flags) {
        let id = TextureId(self.textures.insert(texture));
        (id, if kind == TextureKind::Flat { self.enter_in_table(id) } else { Flags::OUTSIDE_TABLE })
    }

    /// Takes a host's image from the textures that stand for it, and has them read `view`. Nothing may be running
    /// that uses them.
    pub fn replace_imports(&mut self, image: ash::vk::Image, view: ash::vk::ImageView) {
        for (id, texture) in
            self.textures.entries_mut().filter(|(_, it)| it.image == image && it.backing.is_none())
        {
            (texture.image, texture.view, texture.faces) = (Default::default(), view, Default::default());
            self.descriptors.enter_in_table(&self.device, TextureId(id), texture);
        }
    }

    /// The image that draws on a target really go to.
    pub fn drawn_image(&self, target: TextureId) -> &Texture {
        self.texture(self.texture(target).multisampled.unwrap_or(target))
    }

    /// The attachments of our own pass on a target.
    pub fn attachments(&self, target: &Target, with_depth: bool) -> Attachments {
        let (first, own) = (target.textures[0], self.device.0.capabilities.depth_format);
        let colours = target.textures().iter().map(|&id| self.texture(id).format);
        let format = || self.depth_of(target).map_or(own, |id| self.texture(id).format);
        let depth = if with_depth { format() } else { vk::Format::UNDEFINED };
        Attachments::new(colours, depth, self.drawn_image(first).samples)
    }

    /// Enters a flat texture in the texture table if it can, and gives the flags that say whether it did.
    pub fn enter_in_table(&mut self, id: TextureId) -> Flags {
        self.table_overflowed |= id.0 >= self.descriptors.table_capacity();
        let entered = self.descriptors.enter_in_table(&self.device, id, self.texture(id));
        if entered { Flags::empty() } else { Flags::OUTSIDE_TABLE }
    }

    fn has_table_room(&self) -> bool {
        self.textures.next_id() < self.descriptors.table_capacity()
    }

    pub fn can_fill_table(&self) -> bool {
        self.table_overflowed && self.has_table_room()
    }

    /// See [`Gpu::fill_table`](crate::gpu::Gpu::fill_table).
    pub fn fill_table(&mut self, visit: impl FnOnce(&mut dyn FnMut(TextureId) -> Option<TextureId>)) {
        // The sprites of one page share its texture, and so each asks about it.
        let mut moves = FxHashMap::default();
        visit(&mut |old| *moves.entry(old).or_insert_with(|| self.move_into_table(old)));
        // Every texture has been offered a place, so none is waiting unless the table is full again.
        self.table_overflowed = !self.has_table_room();
    }

    /// The new id of a flat texture, if it was waiting for a place in the table and now has one.
    /// Commands that are already recorded can go on using its image.
    fn move_into_table(&mut self, old: TextureId) -> Option<TextureId> {
        let waits = old.0 >= self.descriptors.table_capacity() && self.texture(old).suits_table();
        if !waits || !self.has_table_room() {
            return None;
        }
        let texture = self.textures.remove(old.0)?;
        let (new, _) = self.add_texture(texture, TextureKind::Flat);
        if let Some(target) = self.deferred.remove(&old) {
            self.deferred.insert(new, target);
        }
        self.rename_depth(old, Some(new));
        Some(new)
    }

    pub fn add_program(&mut self, program: Program) -> Result<ProgramId> {
        self.device.check_program(&program)?;
        Ok(ProgramId(self.programs.insert(program)))
    }

    pub fn add_buffer(&mut self, buffer: impl Into<AnyBuffer>) -> BufferId {
        BufferId(self.buffers.insert(buffer.into()))
    }

    pub fn take_buffer(&mut self, id: BufferId) -> Option<Buffer> {
        if let AnyBuffer::Own(buffer) = self.buffers.remove(id.0)? { Some(buffer) } else { None }
    }

    /// Destroys an object that no recording uses any more.
    pub fn destroy(&mut self, object: ResourceId) {
        match object {
            ResourceId::Texture(id) => {
                // Later recordings bind the table too, so it must not go on naming the view.
                let placeholder = self.texture(self.placeholders[TextureKind::Flat as usize]);
                self.descriptors.enter_in_table(&self.device, id, placeholder);
                self.deferred.remove(&id);
                let Some(texture) = self.textures.remove(id.0) else { return };
                if texture.range.aspect_mask != vk::ImageAspectFlags::COLOR {
                    self.rename_depth(id, None);
                }
                texture.companions().for_each(|companion| self.destroy(ResourceId::Texture(companion)));
            }
            ResourceId::Program(id) => drop(self.programs.remove(id.0)),
            ResourceId::Buffer(id) => drop(self.buffers.remove(id.0)),
            ResourceId::Subpass(_) => {}
        }
    }

    pub fn report(&self) -> MemoryReport {
        MemoryReport {
            texture_bytes: self.textures.iter().map(Texture::bytes).sum(),
            buffer_bytes: self
                .buffers
                .iter()
                .filter_map(AnyBuffer::own)
                .map(|buffer| buffer.size() as u64)
                .sum(),
            textures: self.textures.iter().count(),
            buffers: self.buffers.iter().count(),
            shaders: self.programs.iter().count(),
            pipelines: self.mipmaps.pipelines.len(),
            ..MemoryReport::default()
        }
    }
}
