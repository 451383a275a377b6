//! Filling draw lists on other threads.

use super::draw_list::Dirty;
use super::{Canvas, DrawList};
use crate::list::{Batch, Command, Geometry, VertexSource};

impl<'a> Canvas<'a> {
    /// A canvas that records into `list`, starting from this one's target, settings and uniform values.
    /// It can be sent to a scoped thread; [`Canvas::append`] then brings its draws back.
    pub fn fork<'b>(&self, list: &'b mut DrawList) -> Canvas<'b>
    where
        'a: 'b,
    {
        list.finish();
        list.reset();
        list.error = None;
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
        if let Some(error) = other.error.take() {
            self.list.fail(|| error);
        }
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
    /// Shapes and records address the heap relative to their batch, so they move without being rewritten.
    fn absorb(&mut self, other: &Self) {
        self.close_batch();
        if self.sorter.follows_depth() {
            self.sorter.set_depth(self.state.depth);
        }
        self.reserve_instances(other.instances.len());
        let instances = self.instances.len() as u32;
        let (setups, formats) = (self.setups.len() as u32, self.formats.len() as u32);
        let heap = self.store_slots(&other.heap);
        let vertices = self.store_vertices(&other.vertices);
        self.instances.extend_from_slice(&other.instances);
        self.setups.extend_from_slice(&other.setups);
        self.formats.extend_from_slice(&other.formats);
        self.sampled.extend_from_slice(&other.sampled);
        self.glyphs.absorb(&other.glyphs, heap);
        self.contents.absorb(&other.contents);
        other.contents.changed().for_each(|surface| self.forget_sprite(surface));
        self.dirty |= Dirty::BINDINGS;

        for command in &other.commands {
            let mut command = command.shifted(heap, instances, setups);
            match &mut command {
                Command::Draw(Batch { geometry: Geometry::Mesh { range, format, .. }, .. }) => {
                    *format += formats;
                    if let VertexSource::List(offset) = &mut range.source {
                        *offset += vertices;
                    }
                }
                Command::BeginTimer(name) => *name = self.intern_name(&other.names[*name as usize]),
                _ => {}
            }
            self.push_command(command);
        }
    }
}
