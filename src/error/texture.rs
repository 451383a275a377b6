//! What can be wrong with a texture file.

use glam::UVec3;

/// Why a DDS or KTX2 file, or a [`TextureData`](crate::TextureData), cannot be used. `Display` gives a clause that follows its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextureProblem {
    /// It ends before all that its header promises.
    #[error("is cut short; copy or export it again")]
    CutShort,
    /// It contradicts itself or its format, as the clause says.
    #[error("is not a valid texture: {0}")]
    Damaged(String),
    /// It is valid, but uses this.
    #[error("uses {0}, which is not supported; export it without that, in BC1 to BC7 or RGBA8")]
    Unsupported(String),
    /// Its width, height and layers are too many.
    #[error("is {}x{}x{} pixels, and a texture has at most 16384 a side and 1 GiB; make it smaller", .0.x, .0.y, .0.z)]
    TooLarge(UVec3),
}
