//! The data that the renderer writes and shaders read. `docs/shader-interface.md` is the prose form.
//!
//! Everything lives in one storage buffer, the heap, which is addressed in 16-byte slots.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

/// The interface grows only by addition: SPIR-V of an earlier version still runs, and ignores what came later.
pub(crate) const INTERFACE_VERSION: u32 = 2;

/// The heap's unit of addressing.
pub(crate) type Slot = [u32; 4];

/// How many slots a `T` fills.
pub(crate) const fn slots_of<T>() -> u32 {
    size_of::<T>().div_ceil(size_of::<Slot>()) as u32
}

/// Set 0, binding 0: `readonly buffer { uvec4 slots[]; }`.
pub(crate) const HEAP_BINDING: u32 = 0;
/// Set 0, binding 1: `uniform { uvec4 slots[BLOCK_SLOTS]; }`, read in place of the heap under [`Switches::UNIFORM_BLOCK`].
pub(crate) const BLOCK_BINDING: u32 = 1;
/// Set 1 of [`Variant::IndexedSprites`](super::Variant), binding 0: `sampler samplers[SAMPLER_COUNT]`.
pub(crate) const SAMPLERS_BINDING: u32 = 0;
/// Set 1 of [`Variant::IndexedSprites`](super::Variant), binding 1: `texture2D images[]`.
pub(crate) const IMAGES_BINDING: u32 = 1;
/// Set 1 of the other variants has this many combined image samplers: binding 0 is the draw's own
/// texture, and binding `1 + n` is the interface's sampler `n`. Vulkan guarantees no more.
pub(crate) const BOUND_TEXTURES: usize = 16;
/// Set 1 of [`Variant::Compute`](super::Variant): the target, a `writeonly image2D` without a format.
pub(crate) const STORAGE_BINDING: u32 = BOUND_TEXTURES as u32;
/// Binding `n` of this set is the `n`th of the storage buffers that the shader reads.
pub(crate) const BUFFER_SET: u32 = 2;
/// How many storage buffers a shader may read. Vulkan guarantees 3 besides the heap.
pub(crate) const MAX_BUFFERS: usize = 8;
/// Five filters times three wrap modes, numbered `filter * 3 + wrap`. Filter 0 is nearest without mipmaps.
pub(crate) const SAMPLER_COUNT: u32 = 15;
/// Bit `n` is set if sampler `n` magnifies linearly.
#[cfg(feature = "compiler")]
pub(crate) const LINEAR_SAMPLERS: u32 = 0b111_111_000_111_000;
/// Bit `n` is set if sampler `n` reads mipmaps.
pub(crate) const MIPMAP_SAMPLERS: u32 = 0b111_111_111_000_000;
/// Width and height of a compute work group, in pixels.
pub(crate) const WORK_GROUP: [u32; 2] = [16, 8];

/// The size of the uniform block: the 16 KiB that Vulkan guarantees for a uniform buffer. It holds copies
/// of the [`Environment`], the shape, the record, and those bulk arrays that fit.
pub(crate) const BLOCK_SLOTS: u32 = 1024;
/// Where the uniform block holds the shape.
pub(crate) const BLOCK_SHAPE: u32 = slots_of::<Environment>();
/// Where the uniform block holds the record.
pub(crate) const BLOCK_RECORD: u32 = BLOCK_SHAPE + slots_of::<QuadShape>();

/// Specialisation constant 0, a `uint`: [`Switches`].
pub(crate) const SWITCHES_CONSTANT: u32 = 0;
/// Specialisation constant 1, a `uint`: bit `n` says that attribute `n` is fetched as normalised
/// bytes but means 0 to 255. Vulkan does not guarantee the scaled formats that would do this.
pub(crate) const BYTE_ATTRIBUTES_CONSTANT: u32 = 1;

bitflags! {
    /// What a pipeline knows for certain, so that the rest compiles out.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Switches: u32 {
        /// The draw has one record and one shape, and they are in the uniform block.
        const UNIFORM_BLOCK = 1;
        /// Every read is a bare texture instruction (Shadertoy's flip aside), and none of
        /// [`Flags::NEVER_PLAIN`] is set.
        const PLAIN = 1 << 1;
        /// Reads of [`Flags::PREMULTIPLIED`] textures divide by alpha.
        const STRAIGHT_READS = 1 << 2;
        /// Colour outputs are multiplied by their alpha, last of all.
        const PREMULTIPLY_OUTPUT = 1 << 3;
        /// Colour outputs are decoded from sRGB, for a target that holds or encodes linear light.
        const LINEAR_OUTPUT = 1 << 4;
        /// The draw covers its target, whose pixels are Shadertoy's `fragCoord` and `iResolution`.
        const PASS = 1 << 5;
        /// The target holds 0 to 1, so colours are clamped before anything else, and NaN becomes 0.
        const NORMALISED_TARGET = 1 << 6;
        /// The driver's plain `clamp` to 0..1 turns NaN into 0, and costs less than the one that promises to.
        const CLAMP_DROPS_NAN = 1 << 7;
        /// Colour outputs are multiplied by their alpha if the draw's own texture holds colour in that form.
        const OUTPUT_LIKE_TEXTURE = 1 << 8;
        /// NaN becomes 0 and infinity 1, since blending would never get rid of them.
        const FINITE_OUTPUT = 1 << 9;
        /// The shader of a pass, or the first of several that were merged, writes premultiplied colour.
        const PREMULTIPLIED_RESULT = 1 << 10;
        /// The surfaces that merged passes stand for would hold premultiplied colour.
        const PREMULTIPLIED_STAGES = 1 << 11;
        /// Large arrays of constants are read from the code, which is faster on a GPU, rather than from memory.
        const TABLES_IN_CODE = 1 << 12;
        /// Colour outputs have an alpha of 1, last of all.
        const OPAQUE_OUTPUT = 1 << 13;
        /// Alpha is adjusted so that blending in linear light comes close to blending encoded values.
        const GAMMA_COVERAGE = 1 << 14;
        /// The instances are the caller's own. In place of `shape`, each has the number of a [`RectShape`], and
        /// `record` is ignored. The slot at [`PushConstants::shapes`] starts with how many shapes follow it. An
        /// instance with any other number is not drawn. Nor, if textures are bound, is one of another image than
        /// [`PushConstants::image`].
        const BUFFER_SPRITES = 1 << 15;
        /// Each sprite keeps to the scissor of its [`Style`], and one that adds leaves alpha at 0.
        const STYLED = 1 << 16;
        /// With `STYLED`: a second output says how much of each channel of the target a sprite covers.
        const DUAL_SOURCE = 1 << 17;
        /// Each instance of a mesh stands for a draw of its own, and so has a `gl_InstanceIndex` of 0. The words from
        /// [`PushConstants::records`] on are the slots of their records.
        const MESH_COPIES = 1 << 18;
        /// Records have no [`Style`], so all matrices are in the environment. Ready SPIR-V is of version 1, but may have
        /// today's vertex stage.
        const WHOLE_ENVIRONMENT = 1 << 19;
        /// The tile painter's shader is its set-up stage, rather than its paint stage.
        const SETS_UP = 1 << 24;

        /// In a pass that stands for one of several merged ones: its own texture is read as a merged shader hands it on.
        const READS_STAGE = 1 << 29;
        /// In such a pass: colour is rounded to bytes as a merged shader does it, and not as the hardware would.
        const WRITES_STAGE = 1 << 30;
        /// The [live](LIVE_SWITCHES) switches are in [`PushConstants::switches`], so one compilation serves any of them.
        const GENERAL = 1 << 31;
    }
}

/// The switches that a general pipeline is told with each draw. The rest are the device's, or only make a draw faster.
pub(crate) const LIVE_SWITCHES: Switches = Switches::all()
    .difference(Switches::UNIFORM_BLOCK.union(Switches::PLAIN))
    .difference(Switches::CLAMP_DROPS_NAN.union(Switches::TABLES_IN_CODE))
    .difference(Switches::SETS_UP.union(Switches::GENERAL));

/// The bits of [`Flags`] that hold a sampler's number.
pub(crate) const SAMPLER_BITS: u32 = 0xF;

/// What a sampler that reads mipmaps adds to the flags of a batch: the number of one that does.
pub(crate) const READS_MIPMAPS: Flags = Flags::from_bits_retain(0b1000);

/// Shared by [`TextureValue`] and [`Header`]. The flags of a draw's own texture are the union of its shape's and its header's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flags(u32);

bitflags! {
    impl Flags: u32 {
        /// The sampler repeats.
        const REPEAT = 1 << 4;
        /// The sampler repeats with mirroring.
        const MIRROR = 1 << 5;
        /// Coordinates run 0 to 1 across the frame, not across the page.
        const LOCAL = 1 << 6;
        /// v = 0 is the frame's last row. Only Shadertoy code honours it.
        const FLIP = 1 << 7;
        /// The frame is not the whole image. With `LOCAL`, `REPEAT` or `MIRROR`, reads behave as if it were.
        const REGION = 1 << 8;
        /// Reads outside the bounds are transparent.
        const CLIP = 1 << 9;
        /// The image holds colour multiplied by alpha.
        const PREMULTIPLIED = 1 << 10;
        /// Shadertoy's `iChannel0` only: take all but the sampler and `FLIP` from the draw's own texture.
        const OWN_TEXTURE = 1 << 11;
        /// Shapes only: this is a [`QuadShape`].
        const QUAD = 1 << 12;
        /// The image holds linear light, which reads encode as sRGB.
        const LINEAR_LIGHT = 1 << 13;
        /// Shapes only: the texels around the ones that it shows belong to something else, and no filter may reach them.
        const PART = 1 << 14;
        /// The hardware's linear filter would leave a fringe where alpha changes, so texels are weighed by their alpha.
        const FRINGES = 1 << 15;

        /// `gm_AlphaTestEnabled`.
        const ALPHA_TEST = 1 << 16;
        /// `gm_VS_FogEnabled` and `gm_PS_FogEnabled`.
        const FOG = 1 << 17;
        /// `gm_LightingEnabled`.
        const LIGHTING = 1 << 18;
        /// The low bits of a sprite's red and blue number its corners.
        const CORNER_IDS = 1 << 19;
        /// Shadertoy: alpha is 1. With neither this nor `OWN_ALPHA`, it is that of the draw's own texture.
        const OPAQUE = 1 << 20;
        /// Shadertoy: alpha is what the shader wrote.
        const OWN_ALPHA = 1 << 21;
        /// Shadertoy passes: the target's first row is the picture's bottom, as in OpenGL.
        const BOTTOM_UP = 1 << 22;
        /// The draw is a post pass: white, at depth 0 and over its whole target. So a plain vertex stage may
        /// be run for each pixel, as in a dispatch.
        const PER_PIXEL = 1 << 23;
        /// Multisampling or the anisotropic filter can take a read farther than the border around a sprite on its page.
        const WIDE_READS = 1 << 24;
        /// Texels are read as they are stored, but their colour has been multiplied by their alpha already.
        const MIXED = 1 << 25;
        /// Exact blending may have taken a float's alpha past 1, which would keep it from fading.
        const EXCESS_ALPHA = 1 << 26;
        /// The picture has straight alpha. With `PREMULTIPLIED`, it is stored in that form only so that it filters well.
        const STRAIGHT = 1 << 27;
        /// With `PREMULTIPLIED`: colour beyond alpha is light that was added, and hides nothing.
        const ADDED_LIGHT = 1 << 28;
        /// The image is one white texel, so it does not matter where it is read. Nor does it matter what is bound in place of a
        /// sprite's own, except under [`Switches::UNIFORM_BLOCK`].
        const SOLID = 1 << 29;
        /// A sampler's reads need converting or confining, or the [`View`] has an anchor.
        const NOT_PLAIN = 1 << 30;
        /// The image is not in the texture table, so a draw with it must bind it. In a [`Header`], it is a sampler
        /// that is not, and the environment has [`Tunings`].
        const OUTSIDE_TABLE = 1 << 31;

        /// Each of these needs code that a plain pipeline lacks.
        const NEVER_PLAIN = Self::ALPHA_TEST.bits()
            | Self::FOG.bits()
            | Self::LIGHTING.bits()
            | Self::CORNER_IDS.bits()
            | Self::CLIP.bits()
            | Self::PART.bits()
            | Self::LINEAR_LIGHT.bits()
            | Self::MIXED.bits()
            | Self::EXCESS_ALPHA.bits()
            | Self::NOT_PLAIN.bits();
        const _ = SAMPLER_BITS;
    }
}

/// One sprite: instance-rate vertex input, as two `uvec4` at locations 0 and 1.
///
/// A point `p` of its shape lands at `position + rotate(p * scale)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub position: [f32; 2],
    pub scale: [f32; 2],
    /// Counter-clockwise on screen. Multiples of 90 are exact.
    pub degrees: f32,
    /// Bytes R, G, B, A.
    pub colour: u32,
    /// The shape's slot, from [`PushConstants::shapes`].
    pub shape: u32,
    /// The record's slot, from [`PushConstants::records`].
    pub record: u32,
}

/// Visible to every stage. A mesh or a dispatch has no [`Instance`]: its shape and record are at these slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PushConstants {
    /// Added to every slot number that is itself stored in the heap.
    pub heap: u32,
    /// It equals `heap` just when the instances are those of a batch, whose `gl_InstanceIndex` is 0.
    pub shapes: u32,
    pub records: u32,
    /// Columns in the low half and rows in the high half, each at least 1.
    ///
    /// A sprite is one triangle strip of `rows * (2 * columns + 4) - 2` vertices. Each row visits
    /// (column, row + 1) and then (column, row) for every column, and rows are joined by repeating a
    /// row's last vertex and the next one's first. So cells are clockwise and split top left to bottom right.
    ///
    /// With [`OWN_GRIDS`], each sprite has the grid of its [`Style`], and repeats its last vertex for the rest of this one.
    pub grid: u32,
    /// Under [`Switches::BUFFER_SPRITES`] with bound textures: the image that is bound.
    pub image: u32,
    /// Under [`Switches::GENERAL`]: the live ones.
    pub switches: u32,
}

/// A flag in [`PushConstants::grid`].
pub(crate) const OWN_GRIDS: u32 = 1 << 31;

/// What a sampler is in a user's shader. Rectangles are left, top, right, bottom, in page coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TextureValue {
    /// The index into `images`. Variants with bound textures ignore it.
    pub image: u32,
    pub flags: Flags,
    /// The frame's size in pixels; zero for an unset sampler.
    pub size: [f32; 2],
    /// The whole picture: a sprite before cropping, or the label that a glyph is part of.
    pub frame: [f32; 4],
    /// The texels that really belong to it.
    pub bounds: [f32; 4],
}

/// A textured rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RectShape {
    pub texture: TextureValue,
    /// Left, top, right, bottom, relative to the sprite's origin.
    pub corners: [f32; 4],
    pub uvs: [f32; 4],
}

/// Four free corners: top left, top right, bottom right, bottom left. A grid interpolates them bilinearly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct QuadShape {
    pub texture: TextureValue,
    pub x: [f32; 4],
    pub y: [f32; 4],
    pub u: [f32; 4],
    pub v: [f32; 4],
    pub colours: [u32; 4],
}

/// The first slot of a record. From version 2 on, a [`Style`] follows. Then come the shader's uniforms and samplers, where its
/// interface says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    /// The slot of the [`Environment`].
    pub environment: u32,
    /// A sprite's `in_Position.z`.
    pub depth: f32,
    pub flags: Flags,
    /// Bytes R, G, B, A that multiply `in_Colour`.
    pub tint: u32,
}

/// How many slots of a record come before its uniforms.
pub(crate) const fn header_slots(interface_version: u32) -> u32 {
    slots_of::<Header>() + if interface_version > 1 { slots_of::<Style>() } else { 0 }
}

/// The settings that would need a draw call of their own, as data. So sprites that differ in them can share a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Style {
    pub choice: Choice,
    /// The slot of `MATRIX_WORLD_VIEW_PROJECTION`. If the shader can read `MATRIX_WORLD` and `MATRIX_WORLD_VIEW`, they come just
    /// before it. These take the place of the [`Environment`]'s, so that a new world matrix needs no new environment.
    pub transform: u32,
    /// Left, top, right and bottom of the pixels that may change.
    pub scissor: [u16; 4],
}

/// Which shader, blend mode and grid a sprite has.
///
/// | Bits | Hold |
/// |---|---|
/// | 0 to 15 | The program's id |
/// | 16 to 18 | 1 more than its blend mode's place in `Blend::AS_DATA`, or 0 for that of the batch |
/// | 19 to 23 | Notes of the renderer's, which shaders ignore |
/// | 24 to 31 | The grid's columns and rows, 4 bits each, less 1; 0 if it is larger |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Choice(pub u32);

impl Choice {
    pub const PROGRAM_BITS: u32 = 0xFFFF;
    pub const BLEND_SHIFT: u32 = 16;
    pub const BLEND_BITS: u32 = 0b111;
    pub const GRID_SHIFT: u32 = 24;
}

/// Built-in uniforms, which change too rarely to sit in every record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Environment {
    /// `gm_Matrices`, column by column. From version 2 on, [`Style::transform`] says where the last three are.
    pub matrices: [[f32; 16]; 5],
    /// The target's size in pixels.
    pub resolution: [f32; 2],
    pub fog_start: f32,
    pub fog_reciprocal_range: f32,
    pub fog_colour: [f32; 4],
    pub ambient_light: [f32; 4],
    /// 0 to 1.
    pub alpha_reference: f32,
    /// The slot of the [`LightTable`], which is always read from the heap. Without [`Flags::LIGHTING`]
    /// there is none, and lights read zero.
    pub lights: u32,
    /// The face that a Cubemap pass draws, in Vulkan's order.
    pub cube_face: u32,
    /// What rounding took from `time`.
    pub time_remainder: f32,
    pub time: f32,
    pub time_delta: f32,
    pub frame: i32,
    pub frame_rate: f32,
    pub mouse: [f32; 4],
    pub date: [f32; 4],
}

/// For each bound texture, its filter's [`Tuning`](crate::Tuning) as a word, or 0. They stand just before the
/// [`Environment`] of a header that has [`Flags::OUTSIDE_TABLE`].
pub(crate) type Tunings = [u32; BOUND_TEXTURES];

impl Environment {
    /// The slots in it of `MATRIX_WORLD` and of `MATRIX_WORLD_VIEW_PROJECTION`.
    pub const WORLD: u32 = 8;
    pub const TRANSFORM: u32 = 16;
}

/// Follows each [`Environment`] in the heap, and is always read from there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    /// The viewport's size in pixels.
    pub size: [f32; 2],
    /// Under a camera that is far from the origin: a point in view, in the space that draws are placed in.
    pub anchor: [f32; 2],
    /// Where the matrices put that point, worked out in double precision. All zeros if there is none.
    pub projected_anchor: [f32; 4],
}

/// `gm_Lights_Direction`, `gm_Lights_PosRange` and `gm_Lights_Colour`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightTable {
    pub direction: [[f32; 4]; 8],
    pub position_range: [[f32; 4]; 8],
    pub colour: [[f32; 4]; 8],
}
