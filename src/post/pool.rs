//! The surfaces that passes draw on, shared by all chains.

use glam::UVec2;

use crate::Result;
use crate::assets::Surface;
use crate::renderer::{Renderer, SurfaceOptions};
use crate::types::Format;

/// A free surface is released after this many submissions.
const MAX_IDLE: u32 = 240;
/// Before the pool grows, it sheds idle surfaces down to this, or dragging a window's edge would fill memory.
const MAX_IDLE_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub size: UVec2,
    pub format: Format,
    pub mipmaps: bool,
}

/// How long a surface is spoken for. Draws keep their order, so a free one can be reused at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lease {
    Free,
    /// Until the next pass has been drawn.
    Pass,
    /// Until the call ends, at the latest.
    Call,
    /// Until the next frame begins.
    Frame,
    /// Until its chain has replaced it, in a recording that is sure to run.
    History,
}

struct Entry {
    surface: Surface,
    shape: Shape,
    storage: bool,
    lease: Lease,
    /// Submissions since it was last in use.
    idle: u32,
}

#[derive(Default)]
pub(super) struct Pool(Vec<Entry>);

impl Pool {
    /// Does nothing for a surface from elsewhere.
    pub fn set_lease(&mut self, surface: Surface, lease: Lease) {
        self.0.iter_mut().filter(|entry| entry.surface == surface).for_each(|entry| entry.lease = lease);
    }

    pub fn end_leases(&mut self, lease: Lease) {
        self.0.iter_mut().filter(|entry| entry.lease == lease).for_each(|entry| entry.lease = Lease::Free);
    }
}

impl Renderer {
    /// A surface with whatever pixels its last user left.
    pub(super) fn borrow_surface(&mut self, shape: Shape, lease: Lease) -> Result<Surface> {
        let storage = self.wants_compute().is_ok();
        let fits = |entry: &&mut Entry| {
            // A frame's picture reaches the caller, who may have freed or resized it.
            let intact = || self.assets.surface(entry.surface).is_ok_and(|(info, _)| info.size == shape.size);
            (entry.lease, entry.shape, entry.storage) == (Lease::Free, shape, storage) && intact()
        };
        if let Some(entry) = self.post.pool.0.iter_mut().find(fits) {
            (entry.lease, entry.idle) = (lease, 0);
            return Ok(entry.surface);
        }
        self.shed_idle_surfaces();
        let Shape { size, format, mipmaps } = shape;
        let options = SurfaceOptions { format, mipmaps, storage, ..SurfaceOptions::named("post pass") };
        let surface = self.create_surface_with(size, options)?;
        self.post.pool.0.push(Entry { surface, shape, storage, lease, idle: 0 });
        Ok(surface)
    }

    fn shed_idle_surfaces(&mut self) {
        self.post.pool.0.sort_by_key(|entry| entry.idle);
        let mut bytes = 0;
        self.release_surfaces(|entry| {
            let is_idle = entry.lease == Lease::Free && entry.idle > 1;
            bytes += if is_idle { entry.shape.format.bytes_for(entry.shape.size) } else { 0 };
            is_idle && bytes > MAX_IDLE_BYTES
        });
    }

    pub(super) fn age_pool(&mut self) {
        self.release_surfaces(|entry| {
            entry.idle = if entry.lease == Lease::Free { entry.idle + 1 } else { 0 };
            entry.idle > MAX_IDLE
        });
    }

    fn release_surfaces(&mut self, mut unwanted: impl FnMut(&mut Entry) -> bool) {
        let mut entries = std::mem::take(&mut self.post.pool.0);
        for entry in entries.extract_if(.., &mut unwanted) {
            self.remove_sprite(entry.surface.sprite());
        }
        self.post.pool.0 = entries;
    }
}
