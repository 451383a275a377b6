//! Filling draw lists on other threads.

use super::{Canvas, DrawList};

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
        list.recorder.begin_fork(&self.list.recorder);
        list.uniforms.copy_from(&self.list.uniforms);
        let surfaces = *self.list.recorder.surfaces();
        list.forked_at = Some((self.assets.epoch, surfaces));
        let mut canvas = Canvas { list, assets: self.assets, mapped: &mut [] };
        canvas.set_surfaces(surfaces);
        canvas
    }

    /// Moves the draws of a [forked](Canvas::fork) list here, and leaves it empty. Inside
    /// [`Canvas::sort_by_depth`] they move as one, at the current depth.
    pub fn append(&mut self, other: &mut DrawList) {
        other.finish();
        self.check(other.take_error());
        match other.forked_at.take() {
            Some((epoch, _)) if epoch != self.assets.epoch => self.invalid(|| {
                "this list was forked on another renderer, or before a resource was freed or changed; fork it again".into()
            }),
            Some((_, surfaces)) if surfaces != *self.list.recorder.surfaces() => {
                self.invalid(|| "a list must be appended on the target that it was forked on".into());
            }
            _ => {
let heap = self.list.recorder.append(&other.recorder);
self.list.glyphs.absorb(&other.glyphs, heap);
other.recorder.contents().changed().for_each(|surface| self.list.forget_sprite(surface));
}
        }
        other.reset();
    }
}
