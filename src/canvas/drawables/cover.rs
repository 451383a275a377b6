//! A sprite stretched over the whole viewport, which is how a full-screen pass is drawn.

use glam::{Mat4, Vec2};

use crate::assets::Sprite;
use crate::canvas::{Canvas, ShadertoyAlpha};
use crate::list::Geometry;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, Instance, RectShape, Switches};
use crate::types::{Camera, Rect};

/// How a full-screen pass runs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PassOptions {
    /// Added to the record's.
    pub flags: Flags,
    pub switches: Switches,
    /// The caller has shown that a dispatch gives the same pixels. It is used if the target can be a storage image.
    pub compute: bool,
}

impl Canvas<'_> {
    /// Stretches a sprite or surface over the viewport, whatever the camera, under the current shader
    /// and blend. Shadertoy code runs as in a post pass: it sees the target's pixels as its own, and
    /// takes no tint.
    pub fn cover(&mut self, source: impl Into<Sprite>) {
        let source = source.into();
        if self.would_lose_light(source) {
            return self.keeping_light(|canvas| canvas.cover(source));
        }
        self.cover_with(source, PassOptions::default());
    }

    pub(crate) fn cover_with(&mut self, source: Sprite, options: PassOptions) {
        let Some(info) = self.sampled(source, TextureKind::Flat) else { return };
        let size = self.state().viewport.size.as_vec2();
        let mut texture = info.value();
        let mut uvs = texture.frame;
        // The viewport has no room for a margin, so a shader that reaches past the sprite finds its edge.
        if self.shaped_margin() > 0.0 {
            (texture.flags, uvs) = (texture.flags | Flags::LOCAL, [0.0, 0.0, 1.0, 1.0]);
        }
        let shape = RectShape { texture, corners: Rect::at(Vec2::ZERO, size).edges(), uvs };
        let mut flags = options.flags;
        flags.set(Flags::OPAQUE, self.state().shadertoy_alpha == ShadertoyAlpha::Masked);

        let (camera, world) = (self.state().camera, self.state().world);
        self.set_camera(Camera::pixels(size));
        self.set_world(Mat4::IDENTITY);
        self.emit_batch(flags, texture.flags, |list, record| {
            let (instance, shape) = (list.instances.len() as u32, list.store(&shape));
            let unplaced = Instance { scale: [1.0; 2], colour: u32::MAX, ..Instance::default() };
            list.push_instance(Instance { shape, record, ..unplaced });
            Geometry::Pass { instance, compute: options.compute, switches: options.switches }
        });
        self.set_camera(camera);
        self.set_world(world);
    }
}
