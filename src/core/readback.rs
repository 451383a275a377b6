//! Reading pixels back from the GPU.

use super::Core;
use super::textures::check_transferable;
use crate::assets::Sprite;
use crate::gpu::Transfer;
use crate::types::{BufferId, PixelRect, Pixels, handles};
use crate::{Error, Result};

handles! {
    /// Pixels on their way back from the GPU.
    pub struct Readback;
}

pub(super) struct ReadbackInfo {
    pub buffer: BufferId,
    /// All but the bytes.
    pixels: Pixels,
}

impl Core {
    pub fn begin_readback(&mut self, source: Sprite, area: PixelRect) -> Result<Readback> {
        let order = self.finish_canvas();
        let info = self.assets.sprite(source)?;
        check_transferable(info, area)?;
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

    pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
        let buffer = self.readbacks.get(readback).ok_or(Error::Stale("readback"))?.buffer;
        if let Some(queue) = &mut self.queue {
            queue.poll(&mut self.gpu)?;
        }
        let Some(bytes) = self.gpu.take_download(buffer)? else { return Ok(None) };
        Ok(self.readbacks.remove(readback).map(|info| Pixels { bytes, ..info.pixels }))
    }
}
