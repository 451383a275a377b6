//! From a placed sprite to an instance and its shape. The plain case is the hottest path in the crate.

use glam::Vec2;

use super::interface_v1::premultiplied;
use super::sprite_cache::ResizableShape;
use crate::assets::{Detail, Draw, Sampled, Sprite};
use crate::canvas::{Canvas, Drawable};
use crate::list::CommandList;
use crate::shader::TextureKind;
use crate::shader::abi::{Flags, Instance, QuadShape, RectShape, TextureValue, slots_of};
use crate::types::{Colour, Tint, Wrap};

impl Drawable for Draw {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let list = &mut *canvas.list;
        match list.sprites.get(self.sprite) {
            Some((slot, flags)) if list.recorder.is_ready_for(flags) => {
                list.recorder.sync_record(&mut list.uniforms);
                list.recorder.add_instance(canvas.mapped, self.instance(slot));
            }
            _ => {
                std::hint::cold_path();
                canvas.draw_unready(self.sprite, self.position, self.scale, self.degrees, self.tint);
            }
        }
    }
}

impl Drawable for Draw<Detail> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw_on(self, canvas: &mut Canvas<'_>) {
        let Self { sprite, position, scale, degrees, tint, detail } = self;
        let Some((origin, size)) = detail.as_resizing() else { return canvas.draw_shaped(self) };
        let list = &mut *canvas.list;
        match list.sprites.resizable.get(sprite) {
            Some(&known) if known.origin == origin && list.recorder.is_ready_for(known.flags) => {
                list.recorder.sync_record(&mut list.uniforms);
                list.recorder.add_instance(canvas.mapped, known.instance(&self));
            }
            _ => {
                std::hint::cold_path();
                // Built anew, so that the usual path can keep its own in registers.
                let detail = Detail { origin, size, ..Detail::default() };
                canvas.draw_resized(Draw { sprite, position, scale, degrees, tint, detail });
            }
        }
    }
}

impl ResizableShape {
    #[inline(always)]
    fn instance(&self, draw: &Draw<Detail>) -> Instance {
        // Not `map_or` around the division, for the reason that `SpriteShape::of` gives.
        let (wanted, own) = draw.detail.size.map_or((Vec2::ONE, Vec2::ONE), |size| (size, self.size));
        Instance { scale: (wanted / own * draw.scale).into(), ..draw.instance(self.slot) }
    }
}

impl Canvas<'_> {
    /// Draws a sprite with any details, and those that the shader needs.
    #[inline]
    fn draw_shaped(&mut self, mut draw: Draw<Detail>) {
        self.apply_shaping(&mut draw);
        // Copying a `None` that has just been written would stall on its unwritten bytes.
        if draw.detail.grid.is_none() {
            return self.draw_detailed(&draw);
        }
        self.on_grid(draw.detail.grid, |canvas| canvas.draw_detailed(&draw));
    }

    /// The slow path of a draw with no details but a size and an origin. The size goes into its instance's scale, so
    /// that all such draws share a shape.
    #[inline(never)]
    fn draw_resized(&mut self, draw: Draw<Detail>) {
        let Draw { sprite, detail: Detail { origin, .. }, .. } = draw;
        if self.state().shaping.is_some() || self.would_lose_light(sprite) {
            return self.draw_shaped(draw);
        }
        if !self.sync() {
            return;
        }
        let known = self.list.sprites.resizable.get(sprite).copied().filter(|known| known.origin == origin);
        if let Some(shape) = known.or_else(|| self.store_resizable(sprite, origin)) {
            self.emit(shape.instance(&draw), shape.flags);
        }
    }

    fn store_resizable(&mut self, sprite: Sprite, origin: Option<Vec2>) -> Option<ResizableShape> {
        let info = self.sampled(sprite, TextureKind::Flat)?;
        let (slot, flags) =
            SpriteShape::of(info, &Detail { origin, ..Detail::default() })?.store(self.list.commands_mut());
        let shape = ResizableShape { slot, flags, size: info.frame().size(), origin };
        if info.is_settled() {
            self.list.sprites.resizable.insert(sprite, shape, self.assets.sprites.capacity());
        }
        Some(shape)
    }

    /// The slow path of a plain draw. It takes the fields one by one, so that the caller can keep them in registers.
    #[inline(never)]
    fn draw_unready(&mut self, sprite: Sprite, position: Vec2, scale: Vec2, degrees: f32, tint: Tint) {
        let draw = Draw { sprite, position, scale, degrees, tint, detail: () };
        if self.state().shaping.is_some() {
            return self.draw_shaped(draw.detailed(|_| ()));
        }
        if self.would_lose_light(sprite) {
            return self.draw_detailed(&draw.detailed(|_| ()));
        }
        if !self.sync() {
            return;
        }
        if let Some((slot, flags)) = self.list.sprites.get(sprite) {
            return self.emit(draw.instance(slot), flags);
        }
        let Some(info) = self.sampled(sprite, TextureKind::Flat) else { return };
        let Some(SpriteShape::Rect(shape)) = SpriteShape::of(info, &Detail::default()) else { return };
        if !info.cells.is_empty() && self.may_skip_transparent(scale) {
            return self.draw_cells(sprite, info, shape.texture, draw.instance(0));
        }
        let (slot, flags) = (self.store(&shape), shape.texture.flags);
        // Whether a sparse sprite is drawn whole depends on the settings.
        if info.cells.is_empty() && info.is_settled() {
            self.list.sprites.plain.insert(sprite, (slot, flags), self.assets.sprites.capacity());
        }
        self.emit(draw.instance(slot), flags);
    }

    /// Whether leaving out transparent texels is sure to change no pixel.
    fn may_skip_transparent(&self, scale: Vec2) -> bool {
        let state = self.state();
        state.shader.is_none()
            && state.blend.ignores_transparent()
            && !state.sampling.filter.uses_mipmaps()
            && state.sampling.wrap == Wrap::Clamp
            && state.depth_test.is_none_or(|test| !test.write)
            && state.stencil.is_none()
            && !state.corner_ids
            // Cells that share a pixel would each be shaded at its centre, which may lie in a third.
            && !self.list.recorder.surfaces().multisampled
            // Far smaller than that, the extra vertices cost more than the pixels save.
            && scale.abs().min_element() >= 0.25
    }

    fn draw_cells(&mut self, sprite: Sprite, info: Sampled<'_>, texture: TextureValue, instance: Instance) {
        const SLOTS: u32 = slots_of::<RectShape>();
        let list = &mut self.list.recorder.list;
        let first = self.list.sprites.cells(sprite, || {
            let first = list.reserve_slots(info.cells.len() * SLOTS as usize);
            for &cell in &info.cells {
                let (corners, uvs) = (cell.moved(-info.origin).edges(), info.uvs(cell).edges());
                list.store(&RectShape { texture, corners, uvs });
            }
            first
        });
        for cell in 0..info.cells.len() as u32 {
            self.emit(Instance { shape: first + cell * SLOTS, ..instance }, texture.flags);
        }
    }

    #[inline(never)]
    fn draw_detailed(&mut self, draw: &Draw<Detail>) {
        if self.would_lose_light(draw.sprite) {
            let tint = Tint::WHITE.tinted(premultiplied(draw.tint.colour()));
            return self.keeping_light(|canvas| canvas.draw_detailed(&Draw { tint, ..*draw }));
        }
        if !self.sync() {
            return;
        }
        let Some(info) = self.sampled(draw.sprite, TextureKind::Flat) else { return };
        let Some(shape) = SpriteShape::of(info, &draw.detail) else { return };
        let (slot, flags) = shape.store(self.list.commands_mut());
        self.emit(draw.instance(slot), flags);
    }
}

/// A sprite's rectangle or four corners, as the heap holds them.
pub(super) enum SpriteShape {
    Rect(RectShape),
    Quad(QuadShape),
}

impl SpriteShape {
    /// Appends it to the heap, and gives its slot and flags.
    #[inline(always)]
    pub fn store(&self, list: &mut CommandList) -> (u32, Flags) {
        match self {
            Self::Rect(shape) => (list.store(shape), shape.texture.flags),
            Self::Quad(shape) => (list.store(shape), shape.texture.flags),
        }
    }

    /// `None` if the part asked for has no texels.
    #[inline(always)]
    pub fn of(info: Sampled<'_>, detail: &Detail) -> Option<Self> {
        let frame = detail.part.unwrap_or(info.frame());
        let bounds = frame.intersection(info.kept.into())?;
        let free_corners = detail.quad.is_some() || detail.colours.is_some();
        // What varies across the frame must not depend on how it was cropped.
        let spans_frame = free_corners || detail.grid.is_some() || detail.margin > 0.0;
        let drawn = if spans_frame { frame.grown(detail.margin.max(0.0)) } else { bounds };

        let mut texture = info.value_of(frame, bounds);
        texture.flags.set(Flags::CLIP, drawn != bounds);
        texture.flags.set(Flags::PART, frame != info.frame());
        let origin = detail.origin.unwrap_or(if detail.part.is_some() { Vec2::ZERO } else { info.origin });
        // Not `map_or` around the division: the compiler then divides whatever bytes a `None` holds, and if they
        // are subnormal that takes longer than all the rest.
        let (wanted, own) = detail.size.map_or((Vec2::ONE, Vec2::ONE), |size| (size, frame.size()));
        let local = drawn.moved(-frame.min - origin).map(|corner| corner * (wanted / own));
        let uvs = info.uvs(drawn);
        if !free_corners {
            return Some(Self::Rect(RectShape { texture, corners: local.edges(), uvs: uvs.edges() }));
        }

        let within = |[top_left, top_right, bottom_right, bottom_left]: [Vec2; 4], corner: Vec2| {
            let across = (corner - frame.min) / frame.size();
            top_left.lerp(top_right, across.x).lerp(bottom_left.lerp(bottom_right, across.x), across.y)
        };
        let corners = detail.quad.map_or(local.corners(), |quad| drawn.corners().map(|at| within(quad, at)));
        let colours = detail.colours.unwrap_or([Colour::WHITE; 4]);
        Some(Self::Quad(quad_shape(texture, corners, uvs.corners(), colours)))
    }
}

#[inline]
pub(in crate::canvas) fn quad_shape(
    texture: TextureValue,
    corners: [Vec2; 4],
    uvs: [Vec2; 4],
    colours: [Colour; 4],
) -> QuadShape {
    QuadShape {
        texture: TextureValue { flags: texture.flags | Flags::QUAD, ..texture },
        x: corners.map(|corner| corner.x),
        y: corners.map(|corner| corner.y),
        u: uvs.map(|uv| uv.x),
        v: uvs.map(|uv| uv.y),
        colours: colours.map(Colour::packed),
    }
}
