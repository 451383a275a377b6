//! Packing settings into a [`Style`], and getting a batch's state back from one.

use glam::{IVec2, UVec2};

use super::{BatchState, ONE_CELL, Styling};
use crate::shader::abi::{Choice, Flags, READS_MIPMAPS, Style};
use crate::types::{Blend, PixelRect, ProgramId};

/// Says that the program's vertex stage moves nothing.
const RIGID: u32 = 1 << 19;
/// The flags that a record's samplers can add to its batch, each with the bit that notes it.
const SAMPLER_NOTES: [(Flags, u32); 4] = [
    (Flags::LOCAL, 1 << 20),
    (Flags::NOT_PLAIN, 1 << 21),
    (Flags::OUTSIDE_TABLE, 1 << 22),
    (READS_MIPMAPS, 1 << 23),
];
const SAMPLER_NOTE_BITS: u32 = 0b1111 << 20;

/// The part of a [`Style`] that says how a sprite is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Look {
    choice: u32,
    pub scissor: Scissor,
}

/// The bits for a program, or `None` if its id does not fit.
pub(crate) fn program_bits(program: ProgramId, rigid: bool) -> Option<u32> {
    (program.0 <= Choice::PROGRAM_BITS).then_some(program.0 | if rigid { RIGID } else { 0 })
}

/// Whether a style can hold this grid.
#[inline]
pub(crate) fn is_small(grid: u32) -> bool {
    (grid - ONE_CELL) & !0x000F_000F == 0
}

/// Left, top, right and bottom, as a style holds them. It is one number so that it is moved and compared as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scissor(u64);

impl Scissor {
    /// `clip` lies within a target.
    #[inline]
    pub fn new(clip: PixelRect) -> Self {
        let (start, end) = (clip.position.as_uvec2(), clip.position.as_uvec2() + clip.size);
        Self(bytemuck::cast([start.x, start.y, end.x, end.y].map(|edge| edge as u16)))
    }

    #[inline]
    pub fn rect(self) -> PixelRect {
        let [left, top, right, bottom] = bytemuck::cast::<_, [u16; 4]>(self.0).map(u32::from);
        PixelRect {
            position: IVec2::new(left as i32, top as i32),
            size: UVec2::new(right - left, bottom - top),
        }
    }
}

impl Look {
    /// `program` is from [`program_bits`].
    #[inline(always)]
    pub fn new(program: u32, blend: Blend, grid: u32, scissor: Scissor) -> Self {
        let blend =
            Blend::AS_DATA.iter().position(|&known| known == blend).map_or(0, |place| place as u32 + 1);
        let grid = if is_small(grid) { grid - ONE_CELL } else { 0 };
        Self {
            choice: program | blend << Choice::BLEND_SHIFT | (grid | grid >> 12) << Choice::GRID_SHIFT,
            scissor,
        }
    }

    #[inline]
    pub fn of(style: &Style) -> Self {
        Self { choice: style.choice.0 & !SAMPLER_NOTE_BITS, scissor: Scissor(bytemuck::cast(style.scissor)) }
    }

    /// Puts it in a record's style. `samplers` is what the record's samplers add to the flags of a batch.
    #[inline]
    pub fn write(self, style: &mut Style, samplers: Flags) {
        let notes: u32 =
            SAMPLER_NOTES.iter().map(|&(flag, bit)| if samplers.contains(flag) { bit } else { 0 }).sum();
        (style.choice, style.scissor) = (Choice(self.choice | notes), bytemuck::cast(self.scissor.0));
    }

    #[inline]
    pub fn program(self) -> ProgramId {
        ProgramId(self.choice & Choice::PROGRAM_BITS)
    }

    #[inline]
    pub fn is_rigid(self) -> bool {
        self.choice & RIGID != 0
    }

    /// Its blend mode's place in [`Blend::AS_DATA`], unless it has the batch's.
    #[inline]
    pub fn blend(self) -> Option<usize> {
        ((self.choice >> Choice::BLEND_SHIFT & Choice::BLEND_BITS) as usize).checked_sub(1)
    }

    /// In a mixed batch of this grid. Only a small one is in the style; a larger one is that of the whole batch.
    #[inline]
    pub fn grid(self, of_batch: u32) -> u32 {
        let packed = self.choice >> Choice::GRID_SHIFT;
        of_batch + (packed & 0xF | (packed & 0xF0) << 12)
    }
}

/// What the samplers of the record with this style add to the flags of a batch.
pub(super) fn sampler_flags(style: &Style) -> Flags {
    SAMPLER_NOTES.iter().filter(|(_, bit)| style.choice.0 & bit != 0).map(|&(flag, _)| flag).collect()
}

impl BatchState {
    /// The state of a mixed batch that draws in this state can be part of.
    #[inline]
    pub fn mixed(&self) -> Self {
        let blend = if Blend::AS_DATA.contains(&self.blend) { Blend::NORMAL } else { self.blend };
        let (program, clip) = Default::default();
        Self { program, rigid: false, blend, styling: Styling::Mixed, clip, ..*self }
    }

    /// The state of those sprites of a mixed batch that have this look.
    #[inline]
    pub fn with_look(&self, look: Look) -> Self {
        let blend = look.blend().map_or(self.blend, |place| Blend::AS_DATA[place]);
        let (program, rigid, clip) = (look.program(), look.is_rigid(), look.scissor.rect());
        Self { program, rigid, blend, styling: Styling::Uniform, clip, ..*self }
    }
}
