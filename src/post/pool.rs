//! The surfaces that passes draw on, shared by all chains.

use glam::UVec2;

use crate::Result;
use crate::assets::{SpriteInfo, Surface};
use crate::core::{Core, SurfaceOptions};
use crate::types::Format;

/// A free surface is released after this many submissions.
const MAX_IDLE: u32 = 240;
/// Before the pool grows, it sheds idle surfaces down to this, or dragging a window's edge would fill memory.
const MAX_IDLE_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SurfaceSpec {
    pub size: UVec2,
    pub format: Format,
    pub mipmaps: bool,
    /// Compute shaders can write it.
    pub storage: bool,
}

impl SurfaceSpec {
    /// For a pass that asks for nothing: the target's size, and a format that loses nothing that either can hold.
    pub fn between(source: &SpriteInfo, target: &SpriteInfo) -> Self {
        let either =
            |formats: [Format; 2]| formats.contains(&source.format) || formats.contains(&target.format);
        let format = if either([Format::Rgba32Float, Format::R32Float]) {
            Format::Rgba32Float
        } else if either([Format::Rgba16Float, Format::R16Float]) {
            Format::Rgba16Float
        } else {
            Format::Rgba8
        };
        Self { size: target.size, format, mipmaps: false, storage: false }
    }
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

struct PooledSurface {
    surface: Surface,
    spec: SurfaceSpec,
    lease: Lease,
    /// Submissions since it was last in use.
    idle: u32,
}

#[derive(Default)]
pub(super) struct Pool(Vec<PooledSurface>);

impl Pool {
    /// Does nothing for a surface from elsewhere.
    pub fn set_lease(&mut self, surface: Surface, lease: Lease) {
        self.0.iter_mut().filter(|pooled| pooled.surface == surface).for_each(|pooled| pooled.lease = lease);
    }

    pub fn end_leases(&mut self, lease: Lease) {
        let leased = self.0.iter_mut().filter(|pooled| pooled.lease == lease);
        leased.for_each(|pooled| pooled.lease = Lease::Free);
    }

    /// A surface with whatever pixels its last user left.
    pub fn lease(&mut self, core: &mut Core, spec: SurfaceSpec, lease: Lease) -> Result<Surface> {
        let fits = |pooled: &&mut PooledSurface| {
            // A frame's picture reaches the caller, who may have freed or resized it.
            let intact =
                || core.assets().surface(pooled.surface).is_ok_and(|(info, _)| info.size == spec.size);
            pooled.lease == Lease::Free && pooled.spec == spec && intact()
        };
        if let Some(pooled) = self.0.iter_mut().find(fits) {
            (pooled.lease, pooled.idle) = (lease, 0);
            return Ok(pooled.surface);
        }
        self.shed_idle_surfaces(core);
        let SurfaceSpec { size, format, mipmaps, storage } = spec;
        let options = SurfaceOptions { format, mipmaps, storage, ..SurfaceOptions::named("post pass") };
        let surface = core.create_surface(size, &options)?;
        self.0.push(PooledSurface { surface, spec, lease, idle: 0 });
        Ok(surface)
    }

    fn shed_idle_surfaces(&mut self, core: &mut Core) {
        self.0.sort_by_key(|pooled| pooled.idle);
        let mut bytes = 0;
        self.release(core, |pooled| {
            let is_idle = pooled.lease == Lease::Free && pooled.idle > 1;
            bytes += if is_idle { pooled.spec.format.bytes_for(pooled.spec.size) } else { 0 };
            is_idle && bytes > MAX_IDLE_BYTES
        });
    }

    /// Counts a submission, and frees the surfaces that have been idle for too many.
    pub fn evict_idle(&mut self, core: &mut Core) {
        self.release(core, |pooled| {
            pooled.idle = if pooled.lease == Lease::Free { pooled.idle + 1 } else { 0 };
            pooled.idle > MAX_IDLE
        });
    }

    fn release(&mut self, core: &mut Core, unwanted: impl FnMut(&mut PooledSurface) -> bool) {
        self.0.extract_if(.., unwanted).for_each(|pooled| core.release_sprite(pooled.surface));
    }
}
