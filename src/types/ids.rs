//! The names of GPU objects. Each stays valid until the recording that follows its release is done, so a handle
//! can be freed, resized or reloaded while draws with it are pending.

/// An image, and its index in the texture table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureId(pub u32);

/// One revision of a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ProgramId(pub u32);

/// A frozen buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BufferId(pub u32);
