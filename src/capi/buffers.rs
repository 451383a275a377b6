//! Buffers, ashfx's own and a host's.

use ash::vk::{AccessFlags as VkAccessFlags, PipelineStageFlags as VkPipelineStageFlags};
use ash::vk::{Buffer as VkBuffer, BufferUsageFlags as VkBufferUsageFlags, DeviceSize as VkDeviceSize};

use super::prelude::*;
use crate::{BufferRange, SharedBuffer, SpriteInstance};

/// Some of a buffer's bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxBufferRange {
    pub buffer: AshfxBuffer,
    pub offset: VkDeviceSize,
    /// 0 or `VK_WHOLE_SIZE` for all the rest.
    pub size: VkDeviceSize,
}

impl AshfxBufferRange {
    fn get(self, key: Key) -> BufferRange {
        match self.size {
            0 | vk::WHOLE_SIZE => key.open(self.buffer).range(self.offset..),
            size => key.open(self.buffer).range(self.offset..self.offset.saturating_add(size)),
        }
    }

    pub(super) fn if_given(self, key: Key) -> Option<BufferRange> {
        given(self.buffer).map(|_| self.get(key))
    }
}

/// Copies bytes to a new buffer in device memory, for vertices, instances, sprite instances or storage. `name` can be
/// NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_buffer(
    renderer: Option<&mut AshfxRenderer>,
    name: *const c_char,
    data: *const c_void,
    size: usize,
    buffer: *mut AshfxBuffer,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (buffer, name) = (out(buffer, "buffer")?, optional_text(name, "name")?.unwrap_or("buffer"));
        *buffer = key.seal(context.renderer_mut().create_buffer(name, bytes(data, size, "data")?)?);
        Ok(())
    })
}

/// Replaces bytes of such a buffer, for later draws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_update_buffer(
    renderer: Option<&mut AshfxRenderer>,
    buffer: AshfxBuffer,
    offset: VkDeviceSize,
    data: *const c_void,
    size: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.renderer_mut().update_buffer(key.open(buffer), offset, bytes(data, size, "data")?)?)
    })
}

/// Makes a handle for a host's buffer, which can hold indices and indirect commands too. Each use is checked against
/// `size` and `usage`. The buffer must live until the handle is freed and the recording after that has finished.
///
/// ashfx never writes it, and records NO BARRIER for it. Indices and commands in it must keep within their draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_import_buffer(
    renderer: Option<&mut AshfxRenderer>,
    name: *const c_char,
    lent: VkBuffer,
    size: VkDeviceSize,
    usage: VkBufferUsageFlags,
    buffer: *mut AshfxBuffer,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (buffer, name) =
            (out(buffer, "buffer")?, optional_text(name, "name")?.unwrap_or("imported buffer"));
        let shared = SharedBuffer { buffer: real(lent, "lent")?, size, usage };
        *buffer = key.seal(context.renderer_mut().import_buffer(name, shared)?);
        Ok(())
    })
}

/// Frees a buffer, and leaves a host's alone. Draws that were made with it still read it.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_buffer(
    renderer: Option<&mut AshfxRenderer>,
    buffer: AshfxBuffer,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_buffer(key.open(buffer))?))
}

/// Gives a shader's storage block of this name its bytes, for later draws and passes. This needs no canvas. The offset
/// is a multiple of the device's `minStorageBufferOffsetAlignment`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_buffer(
    renderer: Option<&mut AshfxRenderer>,
    shader: AshfxShader,
    name: *const c_char,
    range: AshfxBufferRange,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        Ok(context.set_buffer(key.open(shader), unsafe { text(name, "name") }?, range.get(key))?)
    })
}

/// One sprite in a buffer, such as a compute shader writes. The first six fields are as in `AshfxSpriteDraw`.
#[repr(C)]
pub struct AshfxSpriteInstance {
    pub x: f32,
    pub y: f32,
    pub scale_x: f32,
    pub scale_y: f32,
    pub degrees: f32,
    pub colour: AshfxColour,
    /// Which of the draw's sprites it shows, from 0. Any other number shows nothing.
    pub sprite: u32,
    /// For your own use.
    pub spare: u32,
}

const _: () = assert!(size_of::<AshfxSpriteInstance>() == size_of::<SpriteInstance>());

/// Draws the `AshfxSpriteInstance`s that fill a range, each of which shows one of these sprites. `indirect` is NULL,
/// or has a `VkDrawIndirectCommand` of { 4, how many, 0, 0 } in a host's buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_draw_buffer_sprites(
    renderer: Option<&mut AshfxRenderer>,
    instances: AshfxBufferRange,
    sprites: *const AshfxSprite,
    sprite_count: usize,
    indirect: Option<&AshfxBufferRange>,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        // SAFETY: the contract.
        let sprites: Vec<_> =
            unsafe { array(sprites, sprite_count, "sprites") }?.iter().map(|&it| key.open(it)).collect();
        let draw = instances.get(key).sprites(&sprites);
        canvas.draw(indirect.map_or(draw, |command| draw.indirect(command.get(key))));
        Ok(())
    })
}

/// How the next recording will read one of the host's buffers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxBufferAccess {
    pub buffer: VkBuffer,
    /// The destination of a barrier after the host's writes.
    pub stages: VkPipelineStageFlags,
    pub access: VkAccessFlags,
}

/// Like `ashfx_get_accesses`, for the host's buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_buffer_accesses(
    renderer: Option<&mut AshfxRenderer>,
    accesses: *mut AshfxBufferAccess,
    capacity: usize,
    count: *mut usize,
) -> AshfxStatus {
    with(renderer, |context, _| {
        let all = context.renderer_mut().buffer_accesses().iter();
        let all = all.map(|it| AshfxBufferAccess { buffer: it.buffer, stages: it.stages, access: it.access });
        // SAFETY: the contract.
        Ok(unsafe { write_list(all, accesses, capacity, count) }?)
    })
}
