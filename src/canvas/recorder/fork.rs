//! Filling draw lists on other threads.

use super::Dirty;
use crate::canvas::{Canvas, DrawList};

const OUTDATED: &str =
    "this list was forked on another renderer, or before a resource was freed or changed; fork it again";

impl<'a> Canvas<'a> {
    /// A canvas that records into `list`, starting from this one's target, settings and uniform values.
    /// It can be sent to a scoped thread; [`Canvas::append`] then brings its draws back.
    pub fn fork<'b>(&self, list: &'b mut DrawList) -> Canvas<'b>
    where
        'a: 'b,
    {
        list.finish();
        list.reset();
        let _ = list.take_error();
        let (parent, recorder) = (&self.list.recorder, &mut list.recorder);
        (recorder.state, recorder.clock) = (parent.state.clone(), parent.clock);
        recorder.contents.fork_from(&parent.contents);
        list.uniforms.copy_from(&self.list.uniforms);
        list.forked_at = Some((self.assets.epoch, parent.surfaces));
        let mut canvas = Canvas { list, assets: self.assets, mapped: &mut [] };
        canvas.set_surfaces(parent.surfaces);
        canvas
    }

    /// Moves the draws of a [forked](Canvas::fork) list here, and leaves it empty. Inside
    /// [`Canvas::sort_by_depth`] they move as one, at the current depth.
    pub fn append(&mut self, other: &mut DrawList) {
        other.finish();
        self.check(other.take_error());
        match other.forked_at.take() {
            Some((epoch, _)) if epoch != self.assets.epoch => {
                self.invalid(|| OUTDATED.into());
            }
            Some((_, surfaces)) if surfaces != self.list.recorder.surfaces => {
                self.invalid(|| "a list must be appended on the target that it was forked on".into());
            }
            _ => {
                let recorder = &mut self.list.recorder;
                recorder.close_batch_at_depth();
                recorder.contents.absorb(&other.recorder.contents);
                recorder.dirty |= Dirty::BINDINGS;
                let heap = recorder.list.append(other.commands());
                self.list.glyphs.absorb(&other.glyphs, heap);
                other.recorder.contents.changed().for_each(|surface| self.list.forget_sprite(surface));
            }
        }
        other.reset();
    }
}
