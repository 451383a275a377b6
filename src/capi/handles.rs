//! Handles.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Buffer, Chain, Font, Mesh, Output, Player, Readback, Shader, Sprite, Surface};

/// A picture on the GPU: part of a texture page, a texture of its own, or a host's image.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxSprite {
    pub id: u64,
}

/// A sprite that can also be drawn on. It keeps its pixels until it is freed.
pub type AshfxSurface = AshfxSprite;

/// A shader, with the values of its uniforms and samplers.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxShader {
    pub id: u64,
}

/// A font file or a sheet of characters.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxFont {
    pub id: u64,
}

/// Vertices that stay in device memory.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxMesh {
    pub id: u64,
}

/// Bytes in device memory: ashfx's own, or a host's.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxBuffer {
    pub id: u64,
}

/// The images of the host's that frames are drawn on, such as those of one swapchain.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxOutput {
    pub id: u64,
}

/// Full-screen passes that may read each other's results.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxChain {
    pub id: u64,
}

/// A Shadertoy project that is being played, with its buffers and its clock.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxPlayer {
    pub id: u64,
}

/// Pixels on their way back from the GPU.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct AshfxReadback {
    pub id: u64,
}

/// Is mixed into the generations of one renderer's handles, so that every other finds them stale.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

pub(super) trait Handle {
    type Rust;
    fn open(self, key: Key) -> Self::Rust;
    fn seal(handle: Self::Rust, key: Key) -> Self;
}

impl Key {
    pub fn new() -> Self {
        static RENDERERS: AtomicU64 = AtomicU64::new(1);
        // An odd factor spreads the keys, and repeats none. A generation is the top half, and is always odd.
        Self(RENDERERS.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x4F1B_BCDD) << 33)
    }

    #[inline(always)]
    pub fn open<H: Handle>(self, handle: H) -> H::Rust {
        handle.open(self)
    }

    pub fn surface(self, surface: AshfxSurface) -> Surface {
        Surface::from_sprite(self.open(surface))
    }

    pub fn seal<H: Handle>(self, handle: impl Into<H::Rust>) -> H {
        H::seal(handle.into(), self)
    }
}

macro_rules! handles {
    ($($c:ident => $rust:ident,)*) => {$(
        impl Handle for $c {
            type Rust = $rust;

            #[inline(always)]
            fn open(self, key: Key) -> $rust {
                $rust::from_bits(self.id ^ key.0)
            }

            fn seal(handle: $rust, key: Key) -> Self {
                Self { id: handle.to_bits() ^ key.0 }
            }
        }
    )*};
}

handles! {
    AshfxSprite => Sprite,
    AshfxShader => Shader,
    AshfxFont => Font,
    AshfxMesh => Mesh,
    AshfxBuffer => Buffer,
    AshfxOutput => Output,
    AshfxChain => Chain,
    AshfxPlayer => Player,
    AshfxReadback => Readback,
}
