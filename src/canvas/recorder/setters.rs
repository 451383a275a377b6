//! Reading, saving and changing a canvas's settings.

use glam::Mat4;

use super::{Dirty, Saved, ShadertoyAlpha, State};
use crate::assets::Shader;
use crate::canvas::Canvas;
use crate::types::{
    Blend, Camera, Colour, ColourMask, Cull, DepthTest, Fog, Inputs, Lighting, PixelRect, Sampling, Stencil,
};

/// Defines setters that mark what they outdate, and cost nothing when the value is unchanged.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($field:ident: $ty:ty) => $dirty:expr;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(not(debug_assertions), inline)]
        pub fn $name(&mut self, $field: $ty) {
            let $field = $field.into();
            if self.state().$field != $field {
                self.list.recorder.change($dirty).$field = $field;
            }
        }
    )*};
}

impl Canvas<'_> {
    /// The current settings.
    #[inline(always)]
    pub fn state(&self) -> &State {
        &self.list.recorder.state
    }

    /// Replaces all settings, the viewport, camera and clock among them. A state from an earlier frame or
    /// another target therefore needs those of [`Canvas::state`] copied in first.
    pub fn set_state(&mut self, state: &State) {
        let current = self.state();
        let environment = |of: &State| (of.camera, of.fog, of.alpha_test, of.inputs, of.viewport);
        let mut dirty = Dirty::SHADER | Dirty::BATCH_STATE | Dirty::HEADER | Dirty::BINDINGS;
        dirty.set(Dirty::LIGHTS, current.lighting != state.lighting);
        dirty.set(Dirty::ENVIRONMENT, environment(current) != environment(state));
        self.list.recorder.set_world(&state.world, &mut self.list.uniforms);
        self.list.recorder.change(dirty).clone_from(state);
    }

    /// Saves the settings for [`Canvas::pop`]. Uniforms belong to their shader, and are not saved.
    #[doc(alias = "gpu_push_state")]
    pub fn push(&mut self) {
        self.list.recorder.stack.push(Saved::State(self.list.recorder.state.clone()));
    }

    /// Restores the settings of the matching [`Canvas::push`].
    #[doc(alias = "gpu_pop_state")]
    pub fn pop(&mut self) {
        match self.list.recorder.stack.pop_if(|saved| matches!(saved, Saved::State(_))) {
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
        let begun = self.begin_timed(name);
        let begun = self.check(begun).is_some();
        let result = draw(self);
        if begun {
            self.end_timed().ok();
        }
        result
    }

    /// Runs `draw`, then orders what it drew by [depth](Canvas::set_depth), farthest first. Draws of equal
    /// depth keep their order, so translucent sprites are right, and neighbours batch again afterwards.
    pub fn sort_by_depth<R>(&mut self, draw: impl FnOnce(&mut Self) -> R) -> R {
        let recorder = &mut self.list.recorder;
        if recorder.sorter.is_active() {
            if !recorder.sorter.follows_depth() {
                let problem = "a surface that is pushed inside `sort_by_depth` cannot have a sort of its own";
                self.invalid(|| problem.into());
            }
            return draw(self);
        }
        self.begin_sort().ok();
        let result = draw(self);
        self.end_sort().ok();
        result
    }

    /// Draws with this shader. `None` is the built-in one: texel times colour, alpha test and fog.
    #[inline]
    #[doc(alias = "shader_set")]
    pub fn set_shader(&mut self, shader: impl Into<Option<Shader>>) {
        let shader = shader.into();
        if self.state().shader != shader {
            let state = self.list.recorder.change(Dirty::SHADER);
            (state.shader, state.shaping) = (shader, None);
            shader.into_iter().for_each(|shader| self.expect_uniforms_of(shader));
        }
    }

    /// Puts the uniforms that usually follow on their fast path. A stale shader is left for a draw to report.
    #[inline(never)]
    fn expect_uniforms_of(&mut self, shader: Shader) {
        if let Some(info) = self.assets.shaders.get(shader) {
            self.list.uniforms.select(shader, info);
        }
    }

    /// Goes back to the built-in shader.
    #[inline]
    #[doc(alias = "shader_reset")]
    pub fn reset_shader(&mut self) {
        self.set_shader(None);
    }

    /// Sets the matrix from a draw's own space to the world. This ends no batch.
    #[cfg_attr(not(debug_assertions), inline)]
    #[doc(alias = "matrix_set")]
    pub fn set_world(&mut self, world: Mat4) {
        self.list.recorder.set_world(&world, &mut self.list.uniforms);
    }

    setters! {
        /// Sets how draws meet the target.
        #[doc(alias = "gpu_set_blendmode")]
        set_blend(blend: Blend) => Dirty::LOOK;
        /// Sets how a draw's own texture is read. This ends no batch.
        #[doc(alias("gpu_set_texfilter", "gpu_set_texrepeat"))]
        set_sampling(sampling: Sampling) => Dirty::HEADER | Dirty::BINDINGS;
        /// Multiplies the colour and alpha of everything drawn. This ends no batch.
        #[doc(alias("draw_set_colour", "draw_set_color", "draw_set_alpha"))]
        set_tint(tint: Colour) => Dirty::HEADER;
        /// Sets the z of sprites, shapes and text, and their place in [`Canvas::sort_by_depth`].
        /// Larger is farther. Without perspective any depth shows, though the depth test tells apart only those
        /// in the camera's range: -15,999 to 16,000 by default.
        #[doc(alias = "gpu_set_depth")]
        set_depth(depth: f32) => Dirty::HEADER;
        /// Sets the view and projection matrices. This ends no batch.
        #[doc(alias = "camera_apply")]
        set_camera(camera: Camera) => Dirty::ENVIRONMENT;
        /// Keeps draws and clears within a rectangle of the target's pixels.
        #[doc(alias = "gpu_set_scissor")]
        set_scissor(scissor: impl Into<Option<PixelRect>>) => Dirty::LOOK;
        /// Sets the channels that draws write.
        #[doc(alias("gpu_set_colourwriteenable", "set_color_mask"))]
        set_colour_mask(colour_mask: ColourMask) => Dirty::BATCH_STATE;
        /// Leaves out triangles of one winding.
        #[doc(alias = "gpu_set_cullmode")]
        set_cull(cull: Cull) => Dirty::BATCH_STATE;
        /// Tests draws against the depth buffer.
        #[doc(alias = "gpu_set_ztestenable")]
        set_depth_test(depth_test: impl Into<Option<DepthTest>>) => Dirty::BATCH_STATE;
        /// Tests draws against the stencil buffer.
        #[doc(alias = "gpu_set_stencil_enable")]
        set_stencil(stencil: impl Into<Option<Stencil>>) => Dirty::BATCH_STATE;
        /// Drops pixels whose alpha is this or less. As in GameMaker, a shader of your own must call `DoAlphaTest`.
        #[doc(alias = "gpu_set_alphatestenable")]
        set_alpha_test(alpha_test: impl Into<Option<u8>>) => Dirty::ENVIRONMENT;
        /// Turns fog on or off.
        #[doc(alias = "gpu_set_fog")]
        set_fog(fog: impl Into<Option<Fog>>) => Dirty::ENVIRONMENT;
        /// Turns lighting on or off.
        #[doc(alias = "draw_set_lighting")]
        set_lighting(lighting: impl Into<Option<Lighting>>) => Dirty::LIGHTS;
        /// Numbers a sprite's corners in the low bits of red and blue: `shader_enable_corner_id`.
        #[doc(alias = "shader_enable_corner_id")]
        set_corner_ids(corner_ids: bool) => Dirty::HEADER;
        /// Sets where a Shadertoy shader's alpha comes from.
        set_shadertoy_alpha(shadertoy_alpha: ShadertoyAlpha) => Dirty::HEADER;
        /// Overrides the renderer's clock and mouse.
        set_inputs(inputs: Inputs) => Dirty::ENVIRONMENT;
    }

    /// Draws into a rectangle of the target, as for split screens. Like a new target, it lifts the
    /// scissor and brings a camera of its size.
    pub fn set_viewport(&mut self, viewport: PixelRect) {
        let state = self.list.recorder.change(Dirty::BATCH_STATE | Dirty::ENVIRONMENT);
        (state.viewport, state.scissor) = (viewport, None);
        state.camera = Camera::pixels(viewport.size.as_vec2());
    }

    /// Has shaders read premultiplied textures as they are. Call it before the first draw.
    pub(crate) fn set_premultiplied_reads(&mut self, premultiplied: bool) {
        self.list.recorder.premultiplied_reads = premultiplied;
    }
}
