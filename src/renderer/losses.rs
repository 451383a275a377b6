//! What keeps a dropped or discarded frame from losing more than its draws.
//!
//! Copies travel with the uploads, which stay pending until they are submitted. State that counts on a
//! draw, such as a player's frame number, is put back if that draw is lost.

use super::Renderer;
use crate::Result;
use crate::assets::Surface;
use crate::canvas::Canvas;

impl Renderer {
    /// Draws sprites on a surface after all draws so far, as surely as an upload: if the recording is lost,
    /// they go with the next.
    pub(super) fn draw_surely(&mut self, target: Surface, draw: impl FnOnce(&mut Canvas<'_>)) -> Result<()> {
        let (order, texture) = (self.finish_canvas(), self.assets.surface(target)?.0.texture);
        let list = self.side_list.get_or_insert_default();
        list.reset_beside(&self.list);
        draw(&mut Canvas::new(list, &self.assets, &mut [], target, self.clock.read()));
        list.finish();
        list.take_error()?;
        self.gpu.resources.pending.push_draws(order, list.commands(), texture);
        Ok(())
    }

    /// Ends the last canvas, and undoes what counted on draws that have been lost since.
    pub(crate) fn settle(&mut self) {
        self.finish_canvas();
        if let Some(recording) = self.gpu.first_lost.take() {
            self.rewind_post(recording);
            self.clock.rewind(recording);
            self.list.rewind_contents(recording);
        }
        let recording = self.gpu.first_unsubmitted();
        self.confirm_post(recording);
        self.clock.confirm(recording);
        self.list.confirm_contents(recording);
    }
}
