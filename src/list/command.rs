//! The commands of a list, and the state that they run under.

use crate::shader::abi::{Flags, MAX_BUFFERS, OWN_GRIDS, SAMPLER_BITS, Slot, Switches, slots_of};
use crate::types::{
    Blend, BufferId, BufferSpan, ColourMask, Cull, DepthTest, PixelRect, ProgramId, Sampling, Stencil,
    TextureId, with_defaults,
};

/// How many surfaces one draw can write.
pub(crate) const MAX_TARGETS: usize = 4;

/// The grid of an ordinary sprite: one column in the low half, and one row in the high half.
pub(crate) const ONE_CELL: u32 = 1 | 1 << 16;

/// From this many pixels on, a lone sprite is worth a uniform block, which pixels read faster than the heap.
pub(crate) const UNIFORM_BLOCK_AREA: f32 = 256.0 * 256.0;

/// How many vertices draw a sprite on this grid.
#[inline]
pub(crate) fn strip_length(grid: u32) -> u32 {
    let (columns, rows) = (grid & 0xFFFF, (grid & !OWN_GRIDS) >> 16);
    rows * (2 * columns + 4) - 2
}

/// The images that a command writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Target {
    pub textures: [TextureId; MAX_TARGETS],
    /// A depth buffer that takes the place of the first texture's own. The default id, which is no depth buffer's, for none.
    depth: TextureId,
    pub count: u8,
    /// Which face, if it is a cube map.
    pub face: u8,
}

impl Target {
    pub fn of(texture: TextureId) -> Self {
        Self { textures: [texture; MAX_TARGETS], count: 1, ..Self::default() }
    }

    pub fn with_depth(self, depth: Option<TextureId>) -> Self {
        Self { depth: depth.unwrap_or_default(), ..self }
    }

    pub fn depth(&self) -> Option<TextureId> {
        Some(self.depth).filter(|&depth| depth != TextureId::default())
    }

    pub fn textures(&self) -> &[TextureId] {
        &self.textures[..self.count.into()]
    }
}

with_defaults! {
    /// Fixed-function state besides blending.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Raster {
        pub colour_mask: ColourMask = ColourMask::RGBA,
        pub cull: Cull = Cull::None,
        pub depth_test: Option<DepthTest> = None,
        pub stencil: Option<Stencil> = None,
    }
}

impl Raster {
    pub fn writes_depth(&self) -> bool {
        self.depth_test.is_some_and(|test| test.write)
    }

    pub fn needs_depth_buffer(&self) -> bool {
        self.depth_test.is_some() || self.stencil.is_some()
    }
}

/// The storage buffers that a shader reads, in the order of their bindings.
pub(crate) type StorageBindings = [Option<BufferSpan>; MAX_BUFFERS];

/// Whether the sprites of a batch are drawn as its state says, or as their own [`Style`](crate::shader::abi::Style)s do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Styling {
    #[default]
    Uniform,
    /// Their styles may differ in any way, and the state has only what they share. A [`Mixer`](super::Mixer) turns such a
    /// batch into others before it is replayed.
    Mixed,
    /// Each has its own scissor within the state's clip, its own program among those that the state's links, and, if the
    /// state blends by `NORMAL`, that or `ADD`.
    PerSprite,
    /// The same, with any blend mode that is data.
    DualSource,
}

/// All that the draws of a batch share. Textures, uniforms and matrices are not in here: they are data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BatchState {
    pub program: ProgramId,
    /// The program's vertex stage puts a sprite's corners where the matrices say.
    pub rigid: bool,
    /// The program's records have a [`Style`](crate::shader::abi::Style).
    pub has_style: bool,
    pub blend: Blend,
    /// Premultiplied texels are read without being divided by their alpha. Either a post pass has asked for that, or
    /// this is the built-in shader, which would only multiply them again.
    pub verbatim: bool,
    /// Which of the list's storage bindings the program reads, counted from 1; 0 if it reads none.
    pub storage: u32,
    pub styling: Styling,
    /// How its sprites are cut into batches depends on which linked programs are ready.
    pub may_be_linked: bool,
    pub raster: Raster,
    pub target: Target,
    pub viewport: PixelRect,
    /// The pixels that may change, within the target; empty if none.
    pub clip: PixelRect,
}

impl BatchState {
    /// How a shader of this interface version converts its reads and writes, and the blend that then remains.
    pub fn conversions(&self, interface_version: u32) -> (Switches, Blend) {
        let (blend, mut switches) = (self.blend, Switches::empty());
        let wants_premultiplied = !(blend.manages_alpha() || blend.multiplies_by_alpha() || blend.replaces());
        // Shaders of version 1 lack `OUTPUT_LIKE_TEXTURE`, so they read premultiplied texels if the blend wants those.
        // Nor do they clamp before multiplying by alpha, so the blend does that multiplication where it can.
        let current = interface_version > 1;
        let premultiplies = blend.manages_alpha() && (current || !blend.multiplies_by_alpha());
        switches.set(Switches::WHOLE_ENVIRONMENT, !current);
        switches.set(Switches::STRAIGHT_READS, !self.verbatim && (current || !wants_premultiplied));
        switches.set(Switches::OUTPUT_LIKE_TEXTURE, !self.verbatim && wants_premultiplied);
        switches.set(Switches::PREMULTIPLY_OUTPUT, premultiplies);
        switches.set(Switches::FINITE_OUTPUT, blend.manages_alpha() && !blend.replaces());
        (switches, if premultiplies { blend.for_premultiplied() } else { blend })
    }
}

/// What a batch draws. `shape` and `record` are slots from the batch's `heap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Geometry {
    /// Instances of the list, or of the mapped buffer if they were spilled.
    Sprites { first: u32, count: u32, grid: u32, spilled: bool },
    /// One instance of the list that covers the viewport. `compute` allows a dispatch in its place.
    Pass { instance: u32, compute: bool, switches: Switches },
    /// Frozen instances whose `shape` counts from `shapes` and whose `record` is 0. If the batch is
    /// [`Flags::OUTSIDE_TABLE`], they all have the texture of `shape`.
    Frozen { buffer: BufferId, first: u32, count: u32, grid: u32, shapes: u32, shape: u32, record: u32 },
    /// Instances of the caller's, as [`Switches::BUFFER_SPRITES`] describes. `draw` indexes the list's buffer draws.
    BufferSprites { draw: u32, grid: u32, shapes: u32, record: u32 },
    /// `draw` and `layout` index the list's buffer draws and mesh layouts. If there are several `copies`, they have the textures of
    /// `record`, and the words from the slot `records` on say which record each has.
    Mesh { draw: u32, layout: u32, shape: u32, record: u32, copies: u32, records: u32 },
}

impl Geometry {
    /// The first of the list's instances that it draws, and how many.
    pub fn instances(&mut self) -> Option<(&mut u32, u32)> {
        match self {
            Self::Sprites { first, count, spilled: false, .. } => Some((first, *count)),
            Self::Pass { instance, .. } => Some((instance, 1)),
            Self::Sprites { .. } | Self::Frozen { .. } | Self::BufferSprites { .. } | Self::Mesh { .. } => {
                None
            }
        }
    }
}

/// Draws that share a [`BatchState`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Batch {
    /// Indexes the list's states.
    pub state: u32,
    /// Where its part of the heap starts: not 0 if it was recorded in another list.
    pub heap: u32,
    /// The union of the flags of its shapes and records.
    pub seen: Flags,
    pub geometry: Geometry,
}

impl Batch {
    /// Whether every texture read can be a bare instruction.
    pub fn is_plain(&self, state: &BatchState) -> bool {
        let has = |flags| self.seen.intersects(flags);
        // The nearest filter has the lowest sampler numbers, so a union below them means that nothing else is used.
        let filters = self.seen.bits() & SAMPLER_BITS >= Sampling::WRAPS;
        !(has(Flags::NEVER_PLAIN)
            || has(Flags::REGION) && has(Flags::LOCAL | Flags::REPEAT | Flags::MIRROR | Flags::WIDE_READS)
            || has(Flags::FRINGES) && filters
            || has(Flags::PREMULTIPLIED) && (!state.verbatim || has(Flags::STRAIGHT)))
    }
}

/// Fills the `clip` rectangle of the list's state at index `state`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Clear {
    pub state: u32,
    pub colour: Option<[f32; 4]>,
    /// Bit `n` asks for the colour to be premultiplied for target `n`.
    pub premultiply: u8,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

/// One step of a list. Each names its own target, so commands can be reordered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    Draw(Batch),
    Clear(Clear),
    /// Rebuilds a texture's smaller levels from its largest.
    Mipmaps(TextureId),
    /// Opens the timed pass whose name has this index in the list.
    BeginTimer(u32),
    EndTimer,
}

impl Command {
    /// As it is once its list's heap, instances and states have been appended to another's, at these places.
    #[inline]
    pub fn shifted(mut self, heap: u32, instances: u32, states: u32) -> Self {
        match &mut self {
            Self::Draw(batch) => {
                batch.state += states;
                batch.heap += heap;
                if let Some((first, _)) = batch.geometry.instances() {
                    *first += instances;
                }
            }
            Self::Clear(clear) => clear.state += states,
            Self::Mipmaps(_) | Self::BeginTimer(_) | Self::EndTimer => {}
        }
        self
    }
}

/// What the heap holds at a slot.
#[inline]
pub(crate) fn read_slots<T: bytemuck::Pod>(heap: &[Slot], slot: u32) -> &T {
    bytemuck::from_bytes(bytemuck::cast_slice(&heap[slot as usize..][..slots_of::<T>() as usize]))
}
