//! The thing that one draws on, and its settings.

use glam::{Mat4, UVec2};

use super::draw_list::{Dirty, Saved};
use super::{DrawList, ShadertoyAlpha, State};
use crate::assets::{Assets, Shader, Sprite, Surface};
use crate::list::Command;
use crate::shader::abi::Instance;
use crate::types::{
    Blend, Camera, Colour, ColourMask, Cull, DepthTest, Fog, Inputs, Lighting, PixelRect, Sampling, Stencil,
};
use crate::{Error, Result};

/// Something that [`Canvas::draw`] takes.
pub trait Drawable {
    /// Draws it under the canvas's settings.
    fn draw_on(self, canvas: &mut Canvas<'_>);
}

/// Records draws on a surface, in order. It starts with default settings, and a change to them affects
/// only later draws.
///
/// Its methods return no errors: a bad draw is left out, and the first such error comes from the next
/// `present`, `submit` or `record`, once all the rest has been drawn.
pub struct Canvas<'a> {
    pub(crate) list: &'a mut DrawList,
    pub(crate) assets: &'a Assets,
    /// Where long batches spill.
    pub(super) mapped: &'a mut [Instance],
}

/// Defines setters that mark what they outdate, and cost nothing when the value is unchanged.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($field:ident: $ty:ty) => $dirty:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&mut self, $field: $ty) {
            let $field = $field.into();
            if self.list.state.$field != $field {
                self.list.state.$field = $field;
                self.list.dirty |= $dirty;
            }
        }
    )*};
}

impl<'a> Canvas<'a> {
    /// The list's last canvas must have been finished.
    pub(crate) fn new(
        list: &'a mut DrawList,
        assets: &'a Assets,
        mapped: &'a mut [Instance],
        surface: Surface,
        (inputs, clock): (Inputs, f64),
    ) -> Self {
        list.clock = clock;
        list.state = State { inputs, ..State::default() };
        list.start_afresh();
        let mut canvas = Self { list, assets, mapped };
        canvas.aim_at(&[surface], 0);
        canvas
    }

    /// Draws a sprite, shape, label or mesh.
    #[inline(always)]
    pub fn draw(&mut self, drawable: impl Drawable) {
        drawable.draw_on(self);
    }

    /// The size of the target, in pixels.
    pub fn size(&self) -> UVec2 {
        self.list.target.map_or(UVec2::ZERO, |(_, size)| size)
    }

    /// A sprite's size in pixels, before any cropping.
    pub fn size_of(&self, sprite: impl Into<Sprite>) -> Result<UVec2> {
        Ok(self.assets.sprite(sprite.into())?.size)
    }

    /// The current settings.
    pub fn state(&self) -> &State {
        &self.list.state
    }

    /// Replaces all settings, the viewport, camera and clock among them. A state from an earlier frame or
    /// another target therefore needs those of [`Canvas::state`] copied in first.
    pub fn set_state(&mut self, state: &State) {
        let current = &self.list.state;
        let mut dirty = Dirty::SHADER | Dirty::BATCH_STATE | Dirty::HEADER | Dirty::BINDINGS;
        dirty.set(Dirty::LIGHTS, current.lighting != state.lighting);
        dirty.set(
            Dirty::ENVIRONMENT,
            (current.world, current.camera, current.fog, current.alpha_test, current.inputs)
                != (state.world, state.camera, state.fog, state.alpha_test, state.inputs),
        );
        self.list.dirty |= dirty;
        self.list.state.clone_from(state);
    }

    /// Saves the settings for [`Canvas::pop`]. Uniforms belong to their shader, and are not saved.
    pub fn push(&mut self) {
        self.list.stack.push(Saved::State(self.list.state.clone()));
    }

    /// Restores the settings of the matching [`Canvas::push`].
    pub fn pop(&mut self) {
        match self.list.stack.pop_if(|saved| matches!(saved, Saved::State(_))) {
            Some(Saved::State(state)) => self.set_state(&state),
            _ => self.invalid(|| "`pop` has no matching `push`".into()),
        }
    }

    /// Runs `draw`, then puts the settings back as they were.
    pub fn scoped<R>(&mut self, draw: impl FnOnce(&mut Self) -> R) -> R {
        self.push();
        let result = draw(self);
        self.pop();
        result
    }

    /// Times `draw` on the GPU as a pass of this name, which debuggers show too. Passes can nest.
    pub fn timed<R>(&mut self, name: &str, draw: impl FnOnce(&mut Self) -> R) -> R {
        if self.list.sorter.is_active() {
            self.invalid(|| format!("pass `{name}` is inside `sort_by_depth`; time the whole sort instead"));
            return draw(self);
        }
        self.list.begin_timer(name);
        let result = draw(self);
        self.list.end_timer();
        result
    }

    /// Runs `draw`, then orders what it drew by [depth](Canvas::set_depth), farthest first. Draws of equal
    /// depth keep their order, so translucent sprites are right, and neighbours batch again afterwards.
    pub fn sort_by_depth<R>(&mut self, draw: impl FnOnce(&mut Self) -> R) -> R {
        if self.list.sorter.is_active() {
            if !self.list.sorter.follows_depth() {
                self.invalid(|| {
                    "a surface that is pushed inside `sort_by_depth` cannot have a sort of its own".into()
                });
            }
            return draw(self);
        }
        self.list.close_batch();
        self.list.sorter.begin(&self.list.recorded, self.list.state.depth);
        let result = draw(self);
        self.list.close_batch();
        self.list.sorter.end(&mut self.list.recorded);
        result
    }

    /// Draws with this shader. `None` is the built-in one: texel times colour, alpha test and fog.
    #[inline]
    pub fn set_shader(&mut self, shader: impl Into<Option<Shader>>) {
        let shader = shader.into();
        if self.list.state.shader != shader {
            (self.list.state.shader, self.list.state.shaping) = (shader, None);
            self.list.dirty |= Dirty::SHADER;
        }
    }

    /// Goes back to the built-in shader.
    #[inline]
    pub fn reset_shader(&mut self) {
        self.set_shader(None);
    }

    setters! {
        /// Sets how draws meet the target.
        set_blend(blend: Blend) => Dirty::BATCH_STATE;
        /// Sets how a draw's own texture is read. This ends no batch.
        set_sampling(sampling: Sampling) => Dirty::HEADER | Dirty::BINDINGS;
        /// Multiplies the colour and alpha of everything drawn. This ends no batch.
        set_tint(tint: Colour) => Dirty::HEADER;
        /// Sets the z of sprites, shapes and text, and their place in [`Canvas::sort_by_depth`].
        /// Larger is farther. Without perspective any depth shows, though the depth test tells apart only those
        /// in the camera's range: -15,999 to 16,000 by default.
        set_depth(depth: f32) => Dirty::HEADER;
        /// Sets the matrix from a draw's own space to the world. This ends no batch.
        set_world(world: Mat4) => Dirty::ENVIRONMENT;
        /// Sets the view and projection matrices. This ends no batch.
        set_camera(camera: Camera) => Dirty::ENVIRONMENT;
        /// Keeps draws and clears within a rectangle of the target's pixels.
        set_scissor(scissor: impl Into<Option<PixelRect>>) => Dirty::BATCH_STATE;
        /// Sets the channels that draws write.
        set_colour_mask(colour_mask: ColourMask) => Dirty::BATCH_STATE;
        /// Leaves out triangles of one winding.
        set_cull(cull: Cull) => Dirty::BATCH_STATE;
        /// Tests draws against the depth buffer.
        set_depth_test(depth_test: impl Into<Option<DepthTest>>) => Dirty::BATCH_STATE;
        /// Tests draws against the stencil buffer.
        set_stencil(stencil: impl Into<Option<Stencil>>) => Dirty::BATCH_STATE;
        /// Drops pixels whose alpha is this or less. As in GameMaker, a shader of your own must call `DoAlphaTest`.
        set_alpha_test(alpha_test: impl Into<Option<u8>>) => Dirty::ENVIRONMENT;
        /// Turns fog on or off.
        set_fog(fog: impl Into<Option<Fog>>) => Dirty::ENVIRONMENT;
        /// Turns lighting on or off.
        set_lighting(lighting: impl Into<Option<Lighting>>) => Dirty::LIGHTS;
        /// Numbers a sprite's corners in the low bits of red and blue: `shader_enable_corner_id`.
        set_corner_ids(corner_ids: bool) => Dirty::HEADER;
        /// Sets where a Shadertoy shader's alpha comes from.
        set_shadertoy_alpha(shadertoy_alpha: ShadertoyAlpha) => Dirty::HEADER;
        /// Overrides the renderer's clock and mouse.
        set_inputs(inputs: Inputs) => Dirty::ENVIRONMENT;
    }

    /// Draws into a rectangle of the target, as for split screens. Like a new target, it lifts the
    /// scissor and brings a camera of its size.
    pub fn set_viewport(&mut self, viewport: PixelRect) {
        let state = &mut self.list.state;
        (state.viewport, state.scissor) = (viewport, None);
        state.camera = Camera::pixels(viewport.size.as_vec2());
        self.list.dirty |= Dirty::BATCH_STATE | Dirty::ENVIRONMENT;
    }

    /// Has shaders read premultiplied textures as they are.
    pub(crate) fn set_premultiplied_reads(&mut self, premultiplied: bool) {
        self.list.state.premultiplied_reads = premultiplied;
        self.list.dirty |= Dirty::BATCH_STATE;
    }

    /// Notes a failure, to be reported with the frame.
    #[inline]
    pub(crate) fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.list.fail(|| error)).ok()
    }

    #[cold]
    pub(crate) fn invalid(&mut self, message: impl FnOnce() -> String) {
        self.list.fail(|| Error::Invalid(message()));
    }
}

impl DrawList {
    pub(crate) fn begin_timer(&mut self, name: &str) {
        let name = self.intern_timer_name(name);
        self.push_command(Command::BeginTimer(name));
        self.open_timers += 1;
    }

    pub(crate) fn end_timer(&mut self) {
        self.open_timers -= 1;
        self.push_command(Command::EndTimer);
    }
}
