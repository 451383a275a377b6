//! What a recording cost, and what a renderer holds.

use std::sync::Arc;
use std::time::Duration;

use crate::list::{Batch, BatchState, Geometry};

/// The work in one recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Draw calls.
    pub draws: u32,
    /// Compute dispatches.
    pub dispatches: u32,
    /// Quads drawn: sprites, glyphs and the pieces of shapes. Those of indirect draws are not known.
    pub sprites: u64,
    /// Bytes of sprites, uniforms and vertices sent to the GPU.
    pub bytes: usize,
    /// Bytes of texels and frozen buffers sent to the GPU.
    pub upload_bytes: usize,
    /// Why each draw call but the first was needed.
    pub breaks: Breaks,
    /// How many of the `sprites` the [tile painter](crate::manual::painter) took.
    pub painted: u64,
    /// Why it left the other batches.
    pub unpainted: Unpainted,
}

/// Batches that the tile painter did not take, by cause. Each counts once, under the first of these that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unpainted {
    /// The painter is off, by [`RendererOptions::painter`](crate::RendererOptions::painter) or for this device.
    pub off: u32,
    /// A mesh, sprites from a buffer or a full-screen pass.
    pub geometry: u32,
    /// The target is not a single flat `Rgba8` surface of the renderer's own, with one sample a pixel.
    pub target: u32,
    /// A depth or stencil test.
    pub tests: u32,
    /// The shader takes derivatives or reads storage buffers, or there is no code of it for the painter.
    pub shader: u32,
    /// A read may leave the choice of a mipmap to the hardware, which takes derivatives for that.
    pub mipmaps: u32,
    /// It is among short runs of shaders that alternate, which are painted only when that is forced.
    pub alternating: u32,
    /// The rasteriser is expected to be faster.
    pub slower: u32,
}

/// Batch breaks by cause. Each counts once, under the first of these that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breaks {
    /// Another surface.
    pub target: u32,
    /// Another shader.
    pub shader: u32,
    /// Another storage buffer.
    pub buffer: u32,
    /// Another blend mode.
    pub blend: u32,
    /// Other depth, stencil, culling or colour mask settings.
    pub state: u32,
    /// Another viewport or scissor.
    pub clip: u32,
    /// A mesh, a frozen layer, sprites from a buffer, a full-screen pass or another grid.
    pub geometry: u32,
    /// Another texture, where the device has no descriptor indexing or the texture table is full.
    pub texture: u32,
    /// Something in between: a clear, a timed pass, a new canvas or an appended list.
    pub other: u32,
}

impl Breaks {
    pub(super) fn count(&mut self, states: &[BatchState], before: &Batch, after: &Batch) {
        let (old, new) = (&states[before.state as usize], &states[after.state as usize]);
        let same_geometry = matches!(
            (before.geometry, after.geometry),
            (Geometry::Sprites { grid: old, .. }, Geometry::Sprites { grid: new, .. }) if old == new
        );
        *match () {
            () if old.target != new.target => &mut self.target,
            () if old.program != new.program => &mut self.shader,
            () if old.storage != new.storage => &mut self.buffer,
            () if old.blend != new.blend => &mut self.blend,
            () if old.raster != new.raster => &mut self.state,
            () if (old.viewport, old.clip) != (new.viewport, new.clip) => &mut self.clip,
            () if !same_geometry => &mut self.geometry,
            () => &mut self.other,
        } += 1;
    }
}

/// The GPU's time for one named pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The pass's name. The whole recording is `frame`.
    pub name: Arc<str>,
    /// How many passes it is inside.
    pub depth: u32,
    /// From the end of the work before it to the end of its own.
    pub duration: Duration,
}

/// What a renderer holds on the device, including what is freed but may still be in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// Texture pages, textures, surfaces and depth buffers.
    pub texture_bytes: u64,
    /// Frozen meshes and layers, buffers but for a host's, and readbacks.
    pub buffer_bytes: u64,
    /// The buffers that carry each frame's data and uploads.
    pub frame_bytes: u64,
    /// How many images.
    pub textures: usize,
    /// How many buffers, those of meshes, layers and readbacks included.
    pub buffers: usize,
    /// How many shaders, the embedded ones included.
    pub shaders: usize,
    /// How many pipelines.
    pub pipelines: usize,
    /// How many pipelines a frame or a call has had to wait for. If this grows in mid-game, [prepare](crate::Renderer::prepare) more.
    pub pipelines_created: u64,
    /// How many descriptor sets for bound textures and storage buffers.
    pub descriptor_sets: usize,
}
