//! Adding fonts, and getting their glyphs to the GPU.

use super::Core;
use crate::assets::{Face, Font};
use crate::gpu::{TextureDesc, TransferOrder};
use crate::types::Format;

impl Core {
    pub fn add_font(&mut self, face: Face) -> Font {
        self.assets.fonts.add(face)
    }

    /// Makes the pages and queues the pixels of the glyphs that canvases have added. The list must be finished.
    pub(super) fn upload_glyphs(&mut self) {
        let Self { assets, gpu, list, .. } = self;
        let pages = assets.fonts.pages_mut();
        pages.make_textures(|size| {
            let desc = TextureDesc::flat("glyph page", size, Format::Rgba8);
            gpu.create_texture(&desc, true).map_err(|error| list.fail(|| error)).ok()
        });
        pages.take_uploads(|texture, area, texels| {
            let uploaded =
                gpu.upload(TransferOrder::First, texture, area, |staged| staged.extend_from_slice(texels));
            uploaded.unwrap_or_else(|error| list.fail(|| error));
        });
        if let Some(white) = assets.sprites.get(assets.white) {
            list.complete_glyphs(pages, (white.texture, white.flags));
        }
    }
}
