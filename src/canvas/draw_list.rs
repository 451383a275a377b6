//! What a canvas writes to, and all that the layers above may ask of it.

use super::drawables::SpriteCache;
use super::recorder::{Recorder, TargetSurfaces};
use super::shapes::ShapeCache;
use super::text::LabelCache;
use super::uniforms::Uniforms;
use crate::assets::{GlyphUses, Sprite, SpriteInfo};
use crate::list::{CommandList, Linker};
use crate::types::Contents;
use crate::{Error, Result};

/// Draws that wait to be replayed. The renderer has one of its own; make more to
/// [fill on other threads](super::Canvas::fork), and keep them, since they reuse their memory.
#[derive(Default)]
pub struct DrawList {
    pub(super) recorder: Recorder,
    pub(super) uniforms: Uniforms,
    pub(super) sprites: SpriteCache,
    pub(super) shapes: ShapeCache,
    /// Made by the first label.
    pub(super) labels: Option<Box<LabelCache>>,
    pub(super) glyphs: GlyphUses,
    /// The epoch of the assets, and the targets, when this list was forked.
    pub(super) forked_at: Option<(u64, TargetSurfaces)>,
}

crate::error::debug_showing!(DrawList);

impl DrawList {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// What replay reads. It lacks the open batch until the list is [finished](Self::finish).
    #[inline(always)]
    pub(crate) fn commands(&self) -> &CommandList {
        &self.recorder.list
    }

    #[inline(always)]
    pub(crate) fn commands_mut(&mut self) -> &mut CommandList {
        &mut self.recorder.list
    }

    /// The values of every shader. A new canvas starts with everything outdated, and so sees any change.
    pub(crate) fn uniforms(&mut self) -> &mut Uniforms {
        &mut self.uniforms
    }

    /// Notes the first error.
    #[cold]
    pub(crate) fn fail(&mut self, error: impl FnOnce() -> Error) {
        self.commands_mut().fail(error);
    }

    pub(crate) fn take_error(&mut self) -> Result<()> {
        self.commands_mut().take_error()
    }

    /// Ends the canvas that was drawing, which has no destructor so that borrows end with their last use.
    /// False if the list had overflowed, and has lost its draws.
    pub(crate) fn finish(&mut self) -> bool {
        let whole = self.recorder.finish();
        if !whole {
            self.forget_heap();
        }
        whole
    }

    /// Follows [`Self::finish`] in a list that is replayed, and puts its commands in their final form and order.
    pub(crate) fn settle(&mut self, linker: &mut impl Linker) {
        self.recorder.settle(linker);
    }

    /// Forgets what was drawn. Uniform values and any error stay.
    pub(crate) fn reset(&mut self) {
        self.recorder.reset();
        self.forget_heap();
    }

    /// Resets it for draws that will follow those of `other`, and so find surfaces as that leaves them.
    pub(crate) fn reset_beside(&mut self, other: &Self) {
        self.reset();
        self.recorder.contents.fork_from(&other.recorder.contents);
    }

    /// Tells each part that remembers slots of the heap that this is now empty.
    fn forget_heap(&mut self) {
        self.uniforms.forget_heap();
        self.sprites.clear();
        self.shapes.clear();
        self.labels.iter_mut().for_each(|labels| labels.frame_ended = true);
        self.glyphs.reset();
    }

    /// Makes the next draw of a sprite look it up again.
    pub(crate) fn forget_sprite(&mut self, sprite: Sprite) {
        self.sprites.forget(sprite);
    }

    /// Forgets all about a sprite or surface that is being freed.
    pub(crate) fn remove_sprite(&mut self, sprite: Sprite) {
        self.recorder.contents.forget(sprite);
        self.sprites.forget(sprite);
    }

    /// What a sprite or surface holds after the draws so far.
    #[inline]
    pub(crate) fn contents_of(&self, sprite: Sprite, info: &SpriteInfo) -> Contents {
        self.recorder.contents.of(sprite, info)
    }

    /// Notes the effect of an upload or a copy, which is never lost. The last canvas must have been finished.
    pub(crate) fn set_contents(&mut self, sprite: Sprite, info: &SpriteInfo, contents: Contents) {
        self.recorder.contents.set(sprite, info, contents);
        self.sprites.forget(sprite);
    }

    /// Notes that the draws have gone into the recording of this number, which may yet be lost.
    pub(crate) fn recorded_as(&mut self, recording: u64) {
        self.recorder.contents.recorded_as(recording);
    }

    /// The recordings before this one are sure to run.
    pub(crate) fn confirm_contents(&mut self, first_unsubmitted: u64) {
        self.recorder.contents.confirm(first_unsubmitted);
    }

    /// Takes surfaces to hold what they did before this recording, which is lost with all after it.
    pub(crate) fn rewind_contents(&mut self, first_lost: u64) {
        while let Some(surface) = self.recorder.contents.undo_recorded(first_lost) {
            self.sprites.forget(surface);
        }
    }
}
