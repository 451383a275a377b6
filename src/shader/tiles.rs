//! What the tile painter's shaders and the renderer agree on, beside `abi`. Stored shaders rely on all of it.
//!
//! One module holds both stages. *Set-up* has an invocation for each quad, which is a sprite or a cell of its grid. It
//! runs the vertex stage, and stores the quad's edges and varyings in a scratch buffer. Before the quads, that buffer has
//! a line of bits for each column and each row of tiles, with one bit a quad. *Paint* has a work group for each tile, whose
//! quads are, in order, those that its column and its row have in common.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

use super::abi::Switches;
use crate::types::{Blend, BlendFn, ColourMask};

/// The side of a tile, in pixels.
pub(crate) const TILE: u32 = 16;
/// The invocations in a work group of either stage. Vulkan guarantees no more.
pub(crate) const GROUP: u32 = 128;
/// With a longer side, an edge's steps would overflow 32 bits.
pub(crate) const MAX_TARGET_SIDE: u32 = 1 << 14;
/// Corners are snapped to this many bits of a pixel.
pub(crate) const SUBPIXEL_BITS: u32 = 8;

/// The painter's own descriptor set.
pub(crate) const SET: u32 = 3;
/// Storage buffers: the list's instances, spilled or frozen ones, and the scratch buffer.
pub(crate) const BUFFER_BINDINGS: [u32; 3] = [0, 1, 2];
/// An `rgba8` storage image.
pub(crate) const TARGET_BINDING: u32 = 3;

/// The switches that are data here, so that a shader needs the same pipelines for every blend mode.
pub(crate) const CONVERSIONS: Switches =
    Switches::STRAIGHT_READS.union(Switches::PREMULTIPLY_OUTPUT).union(Switches::OUTPUT_LIKE_TEXTURE);

/// How many pieces one painting can have.
pub(crate) const MAX_PIECES: usize = 1 << 10;

/// The slots of scratch that a quad takes: 2 that describe it, 6 edges, and for each triangle three for its depth and for
/// every four numbers of varyings.
pub(crate) fn quad_slots(varying_components: u32) -> u32 {
    8 + 2 * 3 * (1 + varying_groups(varying_components))
}

/// Varyings travel in fours.
pub(crate) fn varying_groups(varying_components: u32) -> u32 {
    varying_components.div_ceil(4).max(1)
}

/// Quads in a row that come from one batch. A painting's pieces lie in the heap's buffer, in order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Piece {
    /// Its place among the painting's quads.
    pub first_quad: u32,
    pub quads: u32,
    pub first_instance: u32,
    /// How many cells of that instance an earlier painting has done.
    pub first_cell: u32,
    /// As in [`PushConstants`](super::abi::PushConstants).
    pub heap: u32,
    pub shapes: u32,
    pub records: u32,
    pub grid: u32,
    /// Half its size, and its centre.
    pub viewport: [f32; 4],
    /// The first pixel and the first past the end, each with x in the low half.
    pub clip: [u32; 2],
    /// From [`blend_word`].
    pub blend: u32,
    /// [`PieceFlags`], and the conversions among the [`Switches`].
    pub flags: u32,
    /// How many quads each instance stands for. One with a grid of its own may not need them all.
    pub cells: u32,
    pub unused: [u32; 3],
}

bitflags! {
    /// The first two are Vulkan's cull mode.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct PieceFlags: u32 {
        const CULLS_FRONT = 1;
        const CULLS_BACK = 1 << 1;
        /// Its instances are in the second buffer.
        const SECOND_BUFFER = 1 << 4;
        /// Each sprite's style gives its scissor and blend mode.
        const HAS_STYLES = 1 << 5;
    }
}

/// Four bits each for the source factor, the destination factor and the equation of colour, the same for alpha, and
/// the mask. Factors and equations are numbered as they are declared.
pub(crate) fn blend_word(blend: Blend, mask: ColourMask) -> u32 {
    let half = |BlendFn { source, destination, equation }| {
        source as u32 | (destination as u32) << 4 | (equation as u32) << 8
    };
    half(blend.colour) | half(blend.alpha) << 12 | u32::from((mask & ColourMask::RGBA).bits()) << 24
}

/// The push constants of both stages.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Painting {
    pub clear_colour: [f32; 4],
    /// The column and row of the first tile, and how many there are of each.
    pub first_tile: [u32; 2],
    pub tiles: [u32; 2],
    /// The slot of the first [`Piece`].
    pub pieces: u32,
    pub piece_count: u32,
    /// How many groups of [`GROUP`] quads there are, and the first that this dispatch sets up.
    pub groups: u32,
    pub first_group: u32,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Mode(u32);

bitflags! {
    impl Mode: u32 {
        /// The target starts as [`Painting::clear_colour`].
        const CLEARS = 1;
        /// Pixels are first tried from the front, which skips what is hidden.
        const FRONT_FIRST = 1 << 1;
        /// Colours are rounded to bytes before they are blended, as lavapipe does it.
        const ROUNDS_SOURCE = 1 << 2;
        /// The same, as NVIDIA's GPUs do it.
        const TRUNCATES_SOURCE = 1 << 3;
    }
}
