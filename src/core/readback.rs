//! Reading pixels back from the GPU.

use super::Core;
use super::textures::check_area;
use crate::assets::Sprite;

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
        check_area(info, area)?;
        let (buffer, format) = self.gpu.download(order, info.texture, area.moved(info.offset))?;
        let contents = self.list.contents_of(source, info);
        let pixels = Pixels { size: area.size, format, contents, bytes: Vec::new() };
        Ok(self.readbacks.insert(ReadbackInfo { buffer, pixels }))
    }

    pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
        let buffer = self.readbacks.get(readback).ok_or(Error::Stale("readback"))?.buffer;
        let Some(bytes) = self.gpu.take_download(buffer)? else { return Ok(None) };
        Ok(self.readbacks.remove(readback).map(|info| Pixels { bytes, ..info.pixels }))
    }
}
