//! Reading pixels back from the GPU, with or without waiting.

use super::Renderer;
use crate::assets::Sprite;
use crate::gpu::{ResourceId, Transfer};
use crate::types::{BufferId, PixelRect, Pixels, handles};
use crate::{Error, Result};

handles! {
    /// Pixels on their way back from the GPU.
    pub struct Readback;
}

pub(super) struct ReadbackInfo {
    buffer: BufferId,
    /// All but the bytes.
    pixels: Pixels,
}

impl Renderer {
    /// Submits what is pending, waits for it, and returns what is stored of a surface or sprite.
    pub fn read_pixels(&mut self, source: impl Into<Sprite>) -> Result<Pixels> {
        let source = source.into();
        self.queue.as_ref().ok_or_else(super::host_never_waits)?;
        let readback = self.begin_readback(source, self.assets.sprite(source)?.kept)?;
        let pixels = self.wait_until_idle().and_then(|()| self.take_readback(readback));
        self.cancel_readback(readback);
        pixels?.ok_or(Error::Stale("readback"))
    }

    /// Starts reading a rectangle as it is after the draws so far. It travels with the next submission or recording.
    pub fn begin_readback(&mut self, source: impl Into<Sprite>, area: PixelRect) -> Result<Readback> {
        let (order, source) = (self.finish_canvas(), source.into());
        let info = self.assets.sprite(source)?;
        info.check_transferable(area)?;
        let format = self.device().stored_format(info.format);
        let resources = &mut self.gpu.resources;
        let buffer = resources.create_readback(format.bytes_for(area.size))?;
        resources
            .pending
            .push(order, Transfer::Download { texture: info.texture, area: area.moved(info.offset), buffer });
        let contents = self.list.contents_of(source, info);
        let pixels = Pixels { size: area.size, format, contents, bytes: Vec::new() };
        Ok(self.readbacks.insert(ReadbackInfo { buffer, pixels }))
    }

    /// The pixels, if they have arrived; the handle is then spent. This never waits.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if there is no room for them. The handle can then be tried again.
    pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
        let buffer = self.readbacks.get(readback).ok_or(Error::Stale("readback"))?.buffer;
        if let Some(queue) = &mut self.queue {
            queue.poll(&mut self.gpu)?;
        }
        let Some(bytes) = self.gpu.take_download(buffer)? else { return Ok(None) };
        Ok(self.readbacks.remove(readback).map(|info| Pixels { bytes, ..info.pixels }))
    }

    /// Gives up on a readback. A spent handle is ignored.
    pub fn cancel_readback(&mut self, readback: Readback) {
        if let Some(info) = self.readbacks.remove(readback) {
            self.gpu.resources.release(ResourceId::Buffer(info.buffer));
        }
    }
}
