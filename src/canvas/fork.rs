//! Filling draw lists on other threads.

use super::draw_list::Dirty;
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
        list.state.clone_from(&self.list.state);
        list.clock = self.list.clock;
        list.copy_values(self.list);
        list.contents.fork_from(&self.list.contents);
        list.fork = Some((self.assets.epoch, self.list.surfaces));
        let mut canvas = Canvas { list, assets: self.assets, mapped: &mut [] };
        canvas.set_surfaces(self.list.surfaces);
        canvas
    }

    /// Moves the draws of a [forked](Canvas::fork) list here, and leaves it empty. Inside
    /// [`Canvas::sort_by_depth`] they move as one, at the current depth.
    pub fn append(&mut self, other: &mut DrawList) {
        other.finish();
        self.check(other.take_error());
        match other.fork.take() {
            Some((epoch, _)) if epoch != self.assets.epoch => self.invalid(|| {
                "this list was forked on another renderer, or before a resource was freed or changed; fork it again".into()
            }),
            Some((_, surfaces)) if surfaces != self.list.surfaces => {
                self.invalid(|| "a list must be appended on the target that it was forked on".into());
            }
            _ => self.list.absorb(other),
        }
        other.reset();
    }
}

impl DrawList {
    fn absorb(&mut self, other: &Self) {
        self.close_batch();
        self.sorter.move_to(&self.recorded, self.state.depth);
        let heap = self.recorded.append(&other.recorded);
        self.glyphs.absorb(&other.glyphs, heap);
        self.contents.absorb(&other.contents);
        other.contents.changed().for_each(|surface| self.forget_sprite(surface));
        self.dirty |= Dirty::BINDINGS;
    }
}
