//! Choosing, clearing and covering the surfaces that a canvas draws on.

use glam::{Mat4, UVec2, Vec2, Vec4};

use super::draw_list::{Dirty, Saved};
use super::{Canvas, ShadertoyAlpha};
use crate::Result;
use crate::assets::{Assets, Sprite, Surface};
use crate::error::ensure;
use crate::list::{Clear, Command, Geometry, MAX_TARGETS, Target};
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, Instance, RectShape, Switches};
use crate::types::{Camera, Contents, PixelRect, Rect};

/// The handles of the current targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Surfaces {
    handles: [Option<Surface>; MAX_TARGETS],
    face: u8,
    /// Known once they have been resolved.
    multisampled: bool,
    cube: bool,
}

impl Surfaces {
    pub fn is_multisampled(&self) -> bool {
        self.multisampled
    }

    pub fn is_cube(&self) -> bool {
        self.cube
    }

    pub fn contains(&self, sprite: Sprite) -> bool {
        self.iter().any(|surface| surface.sprite() == sprite)
    }

    /// How many each pixel has.
    pub fn samples(&self, assets: &Assets) -> u32 {
        self.iter().find_map(|surface| assets.surface(surface).ok()).map_or(1, |(_, details)| details.samples)
    }

    fn iter(&self) -> impl Iterator<Item = Surface> + use<> {
        self.handles.into_iter().flatten()
    }

    fn resolve(&mut self, assets: &Assets) -> Result<(Target, UVec2)> {
        let mut target = Target { face: self.face, ..Target::default() };
        let mut shape = None;
        for surface in self.iter() {
            let (info, details) = assets.surface(surface)?;
            ensure!(!target.textures().contains(&info.texture), "surface `{}` is a target twice", info.name);
            ensure!(
                *shape.get_or_insert((info.size, details.samples)) == (info.size, details.samples),
                "surface `{}` differs from the other targets in size or sample count",
                info.name
            );
            self.multisampled |= details.samples > 1;
            self.cube |= info.kind == TextureKind::Cube;
            let faces = if info.kind == TextureKind::Cube { 6 } else { 1 };
            ensure!(self.face < faces, "surface `{}` has no face {}", info.name, self.face);
            target.textures[usize::from(target.count)] = info.texture;
            target.count += 1;
        }
        ensure!(target.count > 0, "a canvas draws on 1 to {MAX_TARGETS} surfaces at once");
        Ok((target, shape.unwrap_or_default().0))
    }
}

/// What `pop_target` restores.
pub(crate) struct View {
    surfaces: Surfaces,
    camera: Camera,
    viewport: PixelRect,
    scissor: Option<PixelRect>,
}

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
    /// Draws on another surface until [`Canvas::pop_target`], with a viewport and camera that cover it
    /// and no scissor. Other settings carry over.
    pub fn push_target(&mut self, surface: Surface) {
        self.push_targets(&[surface]);
    }

    /// Like [`Canvas::push_target`] for up to four surfaces of one size, which are `gl_FragData[0]`
    /// onwards. They share the depth buffer of the first.
    pub fn push_targets(&mut self, surfaces: &[Surface]) {
        self.push_faces(surfaces, 0);
    }

    /// Like [`Canvas::push_target`] for one face of a cube surface: +x, -x, +y, -y, +z, -z.
    pub fn push_cube_face(&mut self, surface: Surface, face: u8) {
        self.push_faces(&[surface], face);
    }

    fn push_faces(&mut self, surfaces: &[Surface], face: u8) {
        let list = &mut *self.list;
        list.close_batch();
        list.sorter.enter_target(&list.recorded, list.state.depth);
        let super::State { camera, viewport, scissor, .. } = list.state;
        list.stack.push(Saved::Target(View { surfaces: list.surfaces, camera, viewport, scissor }));
        self.aim_at(surfaces, face);
    }

    /// Goes back to the target before the matching push, with its camera, viewport and scissor.
    pub fn pop_target(&mut self) {
        let Some(Saved::Target(view)) = self.list.stack.pop_if(|saved| matches!(saved, Saved::Target(_)))
        else {
            return self.invalid(|| "`pop_target` has no matching `push_target`".into());
        };
        self.list.close_batch();
        self.list.sorter.leave_target();
        self.set_surfaces(view.surfaces);
        let state = &mut self.list.state;
        (state.camera, state.viewport, state.scissor) = (view.camera, view.viewport, view.scissor);
    }

    /// Runs `draw` on another surface.
    pub fn on<R>(&mut self, surface: Surface, draw: impl FnOnce(&mut Self) -> R) -> R {
        self.push_target(surface);
        let result = draw(self);
        self.pop_target();
        result
    }

    pub(super) fn aim_at(&mut self, surfaces: &[Surface], face: u8) {
        let fits = surfaces.len() <= MAX_TARGETS;
        let handles = std::array::from_fn(|index| surfaces.get(index).copied().filter(|_| fits));
        self.set_surfaces(Surfaces { handles, face, ..Surfaces::default() });
        self.set_viewport(PixelRect::of_size(self.size()));
    }

    pub(super) fn set_surfaces(&mut self, mut surfaces: Surfaces) {
        // From one face of a cube to the next, its mipmaps can wait.
        let others =
            surfaces.handles != self.list.surfaces.handles || self.list.contents.targets().is_empty();
        if others {
            self.list.leave_targets();
        }
        self.list.target = self.check(surfaces.resolve(self.assets));
        self.list.surfaces = surfaces;
        for sprite in surfaces.iter().map(Surface::sprite).filter(|_| others) {
            if let Some(info) = self.assets.sprites.get(sprite) {
                self.list.contents.add_target(sprite, info);
            }
        }
        self.list.dirty |= Dirty::BATCH_STATE | Dirty::ENVIRONMENT | Dirty::BINDINGS;
        // The next draw that samples one of them must be checked again.
        surfaces.iter().for_each(|surface| self.list.forget_sprite(surface.sprite()));
    }

    /// Fills the viewport, within any scissor, and resets its depth. Float surfaces take a [`Vec4`].
    pub fn clear(&mut self, colour: impl Into<Vec4>) {
        let colour = Some(colour.into().into());
        self.push_clear(Clear { colour, depth: Some(1.0), ..Clear::default() });
    }

    /// Fills the depth buffer with a value from 0, nearest, to 1.
    pub fn clear_depth(&mut self, depth: f32) {
        let depth = if depth >= 0.0 { depth.min(1.0) } else { 0.0 };
        self.push_clear(Clear { depth: Some(depth), ..Clear::default() });
    }

    /// Fills the stencil buffer.
    pub fn clear_stencil(&mut self, value: u8) {
        self.push_clear(Clear { stencil: Some(value), ..Clear::default() });
    }

    fn push_clear(&mut self, clear: Clear) {
        let list = &mut *self.list;
        if list.target.is_none() {
            return;
        }
        list.close_batch();
        list.sorter.move_to(&list.recorded, list.state.depth);
        let setup = list.current_setup();
        let premultiply = clear.colour.map_or(0, |colour| list.note_clear(&setup, colour.into()));
        let setup = list.intern_state(&setup);
        list.push_command(Command::Clear(Clear { state: setup, premultiply, ..clear }));
    }

    /// Rebuilds a surface's mipmaps now, which otherwise happens when it stops being the target. Without mipmaps,
    /// this does nothing.
    pub fn build_mipmaps(&mut self, surface: Surface) {
        if let Some((info, _)) = self.check(self.assets.surface(surface)) {
            self.list.push_command(Command::Mipmaps(info.texture));
            self.list.contents.mipmaps_built(surface.sprite());
        }
    }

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

    /// Says what the targets now hold, where the caller knows more than the draws tell.
    pub(crate) fn declare_contents(&mut self, contents: Contents) {
        self.list.close_batch();
        self.list.contents.change(|_, _| contents);
    }

    pub(crate) fn cover_with(&mut self, source: Sprite, options: PassOptions) {
        let Some(info) = self.sampled(source, TextureKind::Flat) else { return };
        let size = self.list.state.viewport.size.as_vec2();
        let mut texture = info.value();
        let mut uvs = texture.frame;
        // The viewport has no room for a margin, so a shader that reaches past the sprite finds its edge.
        if self.list.state.shaping.is_some_and(|shaping| shaping.margin > 0.0) {
            (texture.flags, uvs) = (texture.flags | Flags::LOCAL, [0.0, 0.0, 1.0, 1.0]);
        }
        let shape = RectShape { texture, corners: Rect::at(Vec2::ZERO, size).edges(), uvs };
        let mut flags = options.flags;
        flags.set(Flags::OPAQUE, self.list.state.shadertoy_alpha == ShadertoyAlpha::Masked);

        let (camera, world) = (self.list.state.camera, self.list.state.world);
        self.set_camera(Camera::pixels(size));
        self.set_world(Mat4::IDENTITY);
        self.emit_batch(flags, texture.flags, |list, record| {
            let (instance, shape) = (list.instances.len() as u32, list.store(&shape));
            list.push_instance(Instance {
                scale: [1.0; 2],
                colour: u32::MAX,
                shape,
                record,
                ..Instance::default()
            });
            Geometry::Pass { instance, compute: options.compute, switches: options.switches }
        });
        self.set_camera(camera);
        self.set_world(world);
    }
}
