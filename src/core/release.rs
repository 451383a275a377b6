//! The one way by which anything is freed.
//!
//! Freeing has three sides. The handle goes stale at once. The GPU object waits until no recording can use it.
//! And a list that was forked earlier may name the object, so it must be refused when it is appended: a fork
//! remembers the assets' epoch, and a release starts a new one.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Core, Readback};
use crate::assets::{self, Assets, Font, Layer, Mesh, Placement, Shader, Sprite, Tilemap};
use crate::gpu::ResourceId::{self, Buffer, Program, Texture};
use crate::types::{ProgramId, TextureId};
use crate::{Error, Result};

/// Something that later draws will not use.
#[derive(Clone, Copy)]
pub(crate) enum Release {
    /// Or a surface.
    Sprite(Sprite),
    Shader(Shader),
    Mesh(Mesh),
    Buffer(assets::Buffer),
    Layer(Layer),
    Tilemap(Tilemap),
    Font(Font),
    Readback(Readback),
    /// A shader that post-processing made for itself. It may only have borrowed its program.
    Runner {
        shader: Shader,
        owns_program: bool,
    },
    /// The code that a shader had before it was replaced.
    Program(ProgramId),
    /// What a layer or tilemap holds before an edit. A fork has a copy of the appearance table that goes with that.
    LayerContents,
    /// The depth buffer that a surface had, which a fork's draws name.
    DepthChoice,
    /// The ids that textures had before they moved into the texture table.
    TextureIds,
    /// A texture that no fork can name: one that never got a handle, or a glyph page, which a fork would have pinned.
    UnnamedTexture(TextureId),
}

/// No two renderers share an epoch, so each also refuses the lists that were forked on another.
pub(super) fn new_epoch() -> u64 {
    static EPOCHS: AtomicU64 = AtomicU64::new(1);
    EPOCHS.fetch_add(1, Ordering::Relaxed)
}

impl Core {
    /// Frees it with all that it owns. The only error is a stale handle, and then nothing changes.
    pub fn release(&mut self, what: Release) -> Result<()> {
        use Release::{Font, Readback, Runner, UnnamedTexture};
        if let Some(object) = self.remove(what)? {
            self.gpu.release(object);
            if let Program(id) = object {
                // Draws that wait to be cut into batches would link it again.
                self.finish_canvas();
                self.links.release_those_of(id, &mut self.gpu);
            }
        }
        // No fork draws with these. A font's glyphs stay on their pages.
        if !matches!(what, Runner { .. } | Readback(_) | UnnamedTexture(_) | Font(_)) {
            self.assets.epoch = new_epoch();
        }
        Ok(())
    }

    /// Releases a sprite or surface for its owner, to whom it does not matter if it is gone already.
    pub fn release_sprite(&mut self, sprite: impl Into<Sprite>) {
        self.release(Release::Sprite(sprite.into())).ok();
    }

    /// Forgets it, and gives the GPU object that it had to itself.
    fn remove(&mut self, what: Release) -> Result<Option<ResourceId>> {
        let Assets { sprites, shaders, meshes, buffers, layers, tilemaps, fonts, .. } = &mut self.assets;
        Ok(match what {
            Release::Sprite(sprite) => {
                let info = sprites.remove(sprite).ok_or(Error::Stale("sprite or surface"))?;
                self.list.remove_sprite(sprite);
                if let Some(depth) = info.surface.and_then(|surface| surface.depth) {
                    self.leave_depth(depth);
                }
                match info.placement {
                    Placement::Shared(region) => {
                        self.freed_regions.push(region);
                        None
                    }
                    _ => Some(Texture(info.texture)),
                }
            }
            Release::Shader(shader) | Release::Runner { shader, .. } => {
                let info = shaders.remove(shader).ok_or(Error::Stale("shader"))?;
                self.list.uniforms().remove(shader);
                let borrowed = matches!(what, Release::Runner { owns_program: false, .. });
                (!borrowed).then_some(Program(info.id))
            }
            Release::Mesh(mesh) => Some(Buffer(meshes.remove(mesh).ok_or(Error::Stale("mesh"))?.buffer)),
            Release::Buffer(buffer) => Some(Buffer(buffers.remove(buffer).ok_or(Error::Stale("buffer"))?.id)),
            Release::Layer(layer) => Some(Buffer(layers.remove(layer).ok_or(Error::Stale("layer"))?.buffer)),
            Release::Tilemap(map) => {
                Some(Buffer(tilemaps.remove(map).ok_or(Error::Stale("tilemap"))?.layer.buffer))
            }
            Release::Font(font) => fonts.remove(font).map(|()| None)?,
            Release::Readback(readback) => self.readbacks.remove(readback).map(|info| Buffer(info.buffer)),
            Release::Program(id) => Some(Program(id)),
            Release::UnnamedTexture(id) => Some(Texture(id)),
            Release::LayerContents | Release::DepthChoice | Release::TextureIds => None,
        })
    }

    /// Frees what had to wait for the pending draws: room on shared pages, and glyph pages that are too many.
    /// The list must have been reset.
    pub(super) fn release_after_draws(&mut self) {
        while let Some(region) = self.freed_regions.pop() {
            if let Some(page) = self.atlas.free(region) {
                self.release_sprite(page);
            }
        }
        let mut evicted = Vec::new();
        self.assets.fonts.pages_mut().evict(|texture| evicted.push(texture));
        for texture in evicted {
            self.release(Release::UnnamedTexture(texture)).ok();
        }
    }
}
