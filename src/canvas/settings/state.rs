//! The settings that apply to later draws.

use glam::{Mat4, UVec2};

use super::Shaping;
use crate::assets::Shader;
use crate::list::{BatchState, Raster, Target};
use crate::types::{
    Blend, Camera, Colour, ColourMask, Cull, DepthTest, Fog, Inputs, Lighting, PixelRect, ProgramId,
    Sampling, Stencil,
};

/// Where a Shadertoy shader's alpha comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShadertoyAlpha {
    /// From the sprite, so the effect keeps its shape. A full-screen pass is opaque.
    #[default]
    Masked,
    /// It is 1, as on the site.
    Opaque,
    /// From the shader.
    Written,
}

/// All of a [`Canvas`](crate::Canvas)'s settings. Each field has a setter there that explains it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the setters are documented")]
pub struct State {
    pub shader: Option<Shader>,
    pub shaping: Option<Shaping>,
    pub blend: Blend,
    pub sampling: Sampling,
    pub tint: Colour,
    pub depth: f32,
    pub world: Mat4,
    pub camera: Camera,
    pub viewport: PixelRect,
    pub scissor: Option<PixelRect>,
    pub colour_mask: ColourMask,
    pub cull: Cull,
    pub depth_test: Option<DepthTest>,
    pub stencil: Option<Stencil>,
    pub alpha_test: Option<u8>,
    pub fog: Option<Fog>,
    pub lighting: Option<Lighting>,
    pub corner_ids: bool,
    pub shadertoy_alpha: ShadertoyAlpha,
    pub inputs: Inputs,
}

impl Default for State {
    fn default() -> Self {
        Self {
            shader: None,
            shaping: None,
            blend: Blend::NORMAL,
            sampling: Sampling::NEAREST,
            tint: Colour::WHITE,
            depth: 0.0,
            world: Mat4::IDENTITY,
            camera: Camera::pixels((1.0, 1.0)),
            viewport: PixelRect::of_size(UVec2::ONE),
            scissor: None,
            colour_mask: ColourMask::RGBA,
            cull: Cull::None,
            depth_test: None,
            stencil: None,
            alpha_test: None,
            fog: None,
            lighting: None,
            corner_ids: false,
            shadertoy_alpha: ShadertoyAlpha::Masked,
            inputs: Inputs::default(),
        }
    }
}

impl State {
    /// The part of these settings that ends a batch, on a target of this size.
    #[inline]
    pub(crate) fn batch_state(&self, program: ProgramId, target: Target, size: UVec2) -> BatchState {
        let Self { blend, colour_mask, cull, depth_test, stencil, viewport, scissor, .. } = *self;
        let clip = PixelRect::of_size(size).intersection(viewport);
        let clip = clip.and_then(|clip| clip.intersection(scissor.unwrap_or(clip))).unwrap_or_default();
        BatchState {
            program,
            rigid: false,
            blend,
            verbatim: self.shader.is_none() && !blend.manages_alpha() && !blend.multiplies_by_alpha(),
            raster: Raster { colour_mask, cull, depth_test, stencil },
            target,
            viewport,
            clip,
        }
    }
}
