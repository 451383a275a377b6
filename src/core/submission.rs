//! Ending one list of draws and starting the next.
//!
//! A recording can be lost: a submission fails, or a host discards it. That must lose only its draws. So copies
//! travel with the uploads, which stay pending until they are submitted, and state that counts on a draw, such
//! as the frame number, is rolled back.

use super::{Core, Release};
use crate::assets::{Placement, SpriteInfo, Surface};
use crate::canvas::Canvas;
use crate::gpu::{Swapchain, TextureDesc, TransferOrder};
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Blend, Format};
use crate::{Error, Result};

/// On its own device, a renderer submits uploads early rather than hold more than this.
const UPLOAD_BYTES: usize = 64 << 20;

impl Core {
    /// Whether the device is a host's, so that the host submits and waits.
    pub fn is_guest(&self) -> bool {
        self.device().is_adopted()
    }

    /// Ends the last canvas, and gives the place in the list for a transfer that follows its draws.
    pub fn finish_canvas(&mut self) -> TransferOrder {
        if !self.list.finish() {
            self.gpu.drop_draws();
        }
        self.upload_glyphs();
        self.list.settle(&mut self.links.with(&mut self.gpu));
        TransferOrder::After(self.list.commands().commands.len())
    }

    /// Makes the pages and queues the pixels of the glyphs that canvases have added. The list must be finished.
    fn upload_glyphs(&mut self) {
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

    /// Notes a bad call, to be reported with the next submission unless an earlier one is.
    pub fn note_draw_error(&mut self, error: Error) {
        self.list.fail(|| error);
    }

    #[inline(always)]
    pub fn has_draw_error(&self) -> bool {
        self.list.commands().has_error()
    }

    pub fn take_draw_error(&mut self) -> Result<()> {
        self.list.take_error()
    }

    /// Like a canvas with blending off, but what `draw` lists is a transfer: if the recording is lost, it goes with
    /// the next.
    pub(super) fn draw_copies(&mut self, to: Surface, draw: impl FnOnce(&mut Canvas<'_>)) -> Result<()> {
        let (order, texture) = (self.finish_canvas(), self.assets.surface(to)?.0.texture);
        let list = self.copy_list.get_or_insert_default();
        list.reset_beside(&self.list);
        let mut canvas = Canvas::new(list, &self.assets, &mut [], to, self.clock.read());
        canvas.set_blend(Blend::OFF);
        draw(&mut canvas);
        list.finish();
        list.take_error()?;
        self.gpu.queue_draws(order, list.commands(), texture);
        Ok(())
    }

    /// Whether there are any draws, transfers or released objects to submit.
    pub fn has_pending_work(&mut self) -> bool {
        self.finish_canvas() != TransferOrder::After(0) || !self.gpu.pending().is_empty()
    }

    /// Whether so many bytes wait to be uploaded that they should be submitted before more are added.
    pub fn has_large_uploads(&self) -> bool {
        !self.is_guest() && self.gpu.pending().upload_size() > UPLOAD_BYTES
    }

    pub fn wait_for_all(&mut self) -> Result<()> {
        self.gpu.wait_for_all()?;
        self.move_textures_into_table();
        Ok(())
    }

    /// Submits the finished list, and says whether it drew on an image of `window`, for which the surface stands.
    /// With `last`, that image is then ready to present. Whatever the result, [`Self::start_next_list`] follows.
    pub fn submit(&mut self, window: Option<(&mut Swapchain, Surface)>, last: bool) -> Result<bool> {
        let list = self.list.commands_mut();
        if let Some((swapchain, target)) = window
            && swapchain.submit(&mut self.gpu, list, self.assets.sprite(target.sprite())?.texture, last)?
        {
            return Ok(true);
        }
        self.gpu.submit(list).map(|()| false)
    }

    /// Empties the list, whose draws have been recorded or else are lost.
    pub fn start_next_list(&mut self, recorded: bool) {
        if recorded {
            self.list.recorded_as(self.gpu.next_recording() - 1);
            self.guess_from_list();
        } else {
            self.gpu.drop_list(self.list.commands());
        }
        self.list.reset();
        self.finish_canvas();
        self.release_after_draws();
        self.links.release_idle(&mut self.gpu);
        self.move_textures_into_table();
    }

    /// Ends the last canvas, and undoes what counted on draws that have been lost since the last call. Gives the
    /// number of the first lost recording, only once, so that the caller can roll back its own state too.
    #[must_use]
    pub fn roll_back_lost(&mut self) -> Option<u64> {
        self.finish_canvas();
        let first_lost = self.gpu.take_first_lost();
        if let Some(recording) = first_lost {
            self.clock.rewind(recording);
            self.list.rewind_contents(recording);
        }
        let recording = self.gpu.first_unsubmitted();
        self.clock.confirm(recording);
        self.list.confirm_contents(recording);
        first_lost
    }

    /// A texture that was made while the texture table was full costs a draw call of its own. This moves such
    /// textures in once there is room. That changes their ids, so it waits until nothing pending names them.
    pub fn move_textures_into_table(&mut self) {
        if !self.gpu.can_fill_table() {
            return;
        }
        self.finish_canvas();
        if !self.list.commands().commands.is_empty() || !self.gpu.can_fill_table() {
            return;
        }
        self.list.reset();
        self.release(Release::TextureIds).ok();
        self.gpu.fill_table(|new_id| {
            // A host's image stays where it is, since it need be alive only for the recordings that use it.
            let can_move = |info: &SpriteInfo| {
                info.kind == TextureKind::Flat && !matches!(info.placement, Placement::Host)
            };
            for info in self.assets.sprites.values_mut().filter(|info| can_move(info)) {
                if let Some(new) = new_id(info.texture) {
                    (info.texture, info.flags) = (new, info.flags - Flags::OUTSIDE_TABLE);
                }
            }
            self.assets.fonts.pages_mut().change_texture_ids(new_id);
        });
    }
}
