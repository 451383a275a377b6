//! Timings, and what a renderer draws and holds.

use super::prelude::*;

/// What `ashfx_get_stats` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxStats {
    pub struct_size: usize,
    /// Quads drawn: sprites, glyphs and the pieces of shapes.
    pub sprites: u64,
    /// Bytes of sprites, uniforms and vertices sent to the GPU.
    pub bytes: u64,
    /// Bytes of texels and meshes sent to the GPU.
    pub upload_bytes: u64,
    pub draws: u32,
    pub dispatches: u32,
}

/// Describes the work in the last recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_stats(
    renderer: Option<&AshfxRenderer>,
    stats: *mut AshfxStats,
) -> AshfxStatus {
    reading(renderer, |renderer, _| {
        let crate::Stats { sprites, bytes, upload_bytes, draws, dispatches, .. } = renderer.stats();
        let (bytes, upload_bytes) = (bytes as u64, upload_bytes as u64);
        // SAFETY: the contract.
        unsafe {
            write(stats, AshfxStats { struct_size: 0, sprites, bytes, upload_bytes, draws, dispatches })
        }
    })
}

/// The GPU's time for one named pass.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxTiming {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    /// From the end of the work before it to the end of its own.
    pub milliseconds: f64,
    /// How many passes it is inside.
    pub depth: u32,
}

/// Says how many timings the last finished recording has: none if the queue has no timestamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_count_timings(
    renderer: Option<&AshfxRenderer>,
    count: *mut u32,
) -> AshfxStatus {
    reading(renderer, |renderer, _| {
        // SAFETY: the contract.
        unsafe { out(count, "count") }.map(|count| *count = renderer.timings().len() as u32)
    })
}

/// Gives one of them. The first is "frame", the whole recording, and then come timed passes and post passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_timing(
    renderer: Option<&AshfxRenderer>,
    index: u32,
    timing: *mut AshfxTiming,
) -> AshfxStatus {
    reading(renderer, |renderer, _| {
        let found = nth(renderer.timings(), index, "timing")?;
        let (name, milliseconds) = (fixed_name(&found.name), found.duration.as_secs_f64() * 1e3);
        // SAFETY: the contract.
        unsafe { write(timing, AshfxTiming { struct_size: 0, name, milliseconds, depth: found.depth }) }
    })
}

/// What a renderer holds on the device, including what is freed but may still be in use.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxMemoryReport {
    pub struct_size: usize,
    /// Texture pages, textures, surfaces and depth buffers.
    pub texture_bytes: u64,
    /// Meshes and readbacks.
    pub buffer_bytes: u64,
    /// The buffers that carry each frame's data and uploads.
    pub frame_bytes: u64,
    /// How many pipelines have ever been made. If this grows in mid-game, prepare more.
    pub pipelines_created: u64,
    pub textures: u32,
    pub buffers: u32,
    /// The stock ones included.
    pub shaders: u32,
    pub pipelines: u32,
}

/// Describes what a renderer holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_memory_report(
    renderer: Option<&AshfxRenderer>,
    report: *mut AshfxMemoryReport,
) -> AshfxStatus {
    reading(renderer, |renderer, _| {
        let memory = renderer.memory();
        let described = AshfxMemoryReport {
            struct_size: 0,
            texture_bytes: memory.texture_bytes,
            buffer_bytes: memory.buffer_bytes,
            frame_bytes: memory.frame_bytes,
            pipelines_created: memory.pipelines_created,
            textures: memory.textures as u32,
            buffers: memory.buffers as u32,
            shaders: memory.shaders as u32,
            pipelines: memory.pipelines as u32,
        };
        // SAFETY: the contract.
        unsafe { write(report, described) }
    })
}
