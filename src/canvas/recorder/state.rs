//! The settings that apply to later draws.

use glam::{Mat4, UVec2, Vec2};

use super::Dirty;
use crate::assets::{Detail, Draw, Shader};
use crate::canvas::Canvas;
use crate::list::{BatchState, Raster, Styling, Target};
use crate::types::{
    Blend, Camera, Colour, ColourMask, Cull, DepthTest, Fog, Inputs, Lighting, PixelRect, ProgramId,
    Sampling, Stencil, with_defaults,
};

/// The most cells along a side that [`Grid::Pixels`] gives.
const MAX_CELLS: u16 = 256;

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

with_defaults! {
    /// All of a [`Canvas`]'s settings. Each field has a setter there that explains it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    #[expect(missing_docs, reason = "the setters are documented")]
    pub struct State {
        pub shader: Option<Shader> = None,
        pub shaping: Option<Shaping> = None,
        pub blend: Blend = Blend::NORMAL,
        pub sampling: Sampling = Sampling::NEAREST,
        pub tint: Colour = Colour::WHITE,
        pub depth: f32 = 0.0,
        pub world: Mat4 = Mat4::IDENTITY,
        pub camera: Camera = Camera::pixels((1.0, 1.0)),
        pub viewport: PixelRect = PixelRect::of_size(UVec2::ONE),
        pub scissor: Option<PixelRect> = None,
        pub colour_mask: ColourMask = ColourMask::RGBA,
        pub cull: Cull = Cull::None,
        pub depth_test: Option<DepthTest> = None,
        pub stencil: Option<Stencil> = None,
        pub alpha_test: Option<u8> = None,
        pub fog: Option<Fog> = None,
        pub lighting: Option<Lighting> = None,
        pub corner_ids: bool = false,
        pub shadertoy_alpha: ShadertoyAlpha = ShadertoyAlpha::Masked,
        pub inputs: Inputs = Inputs::default(),
    }
}

impl State {
    /// The pixels that may change on a target of this size; empty if none.
    #[inline]
    fn clip(&self, size: UVec2) -> PixelRect {
        let clip = PixelRect::of_size(size).intersection(self.viewport);
        clip.and_then(|clip| self.scissor.map_or(Some(clip), |scissor| clip.intersection(scissor)))
            .unwrap_or_default()
    }

    /// The state of a batch with just these settings, on a target of this size.
    #[inline]
    pub(crate) fn batch_state(&self, program: ProgramId, target: Target, size: UVec2) -> BatchState {
        let Self { blend, colour_mask, cull, depth_test, stencil, viewport, .. } = *self;
        let (clip, styling) = (self.clip(size), Styling::Uniform);
        let verbatim = self.shader.is_none() && !blend.manages_alpha() && !blend.multiplies_by_alpha();
        let raster = Raster { colour_mask, cull, depth_test, stencil };
        BatchState {
            program,
            rigid: false,
            has_style: false,
            blend,
            verbatim,
            storage: 0,
            styling,
            may_be_linked: false,
            raster,
            target,
            viewport,
            clip,
        }
    }
}

/// How sprites are cut up, so that a vertex shader can bend them. Neighbouring draws batch if they
/// get equal grids.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Grid {
    /// Into these columns and rows, whatever their size.
    Cells(u16, u16),
    /// Into cells at most this large in the room. The counts are powers of two, so that sprites of
    /// like size batch, and at most 256.
    Pixels(f32),
}

/// What a shader needs of the sprites that it draws. See [`Canvas::set_shaping`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shaping {
    /// The least [margin](Draw::margin) of each.
    pub margin: f32,
    /// The [grid](Draw::grid) of each that has none of its own.
    pub grid: Option<Grid>,
}

impl Shaping {
    /// A margin and no grid.
    pub const fn margin(margin: f32) -> Self {
        Self { margin, grid: None }
    }

    /// A grid and no margin.
    pub const fn grid(grid: Grid) -> Self {
        Self { margin: 0.0, grid: Some(grid) }
    }
}

impl Canvas<'_> {
    /// Gives later sprites a margin or a grid. It belongs to the current shader, and ends with it.
    #[inline]
    pub fn set_shaping(&mut self, shaping: impl Into<Option<Shaping>>) {
        let recorder = &mut self.list.recorder;
        recorder.state.shaping = shaping.into();
        recorder.dirty.set(Dirty::SHAPED, recorder.state.shaping.is_some());
    }

    /// Gives a draw what the current shader needs of it.
    #[inline]
    pub(in crate::canvas) fn apply_shaping(&self, draw: &mut Draw<Detail>) {
        let Some(Shaping { margin, grid }) = self.state().shaping else { return };
        draw.detail.margin = draw.detail.margin.max(margin);
        draw.detail.grid = draw.detail.grid.or_else(|| {
            Some(grid?.cells(draw.detail.extent(self.assets.sprites.get(draw.sprite)?) * draw.scale))
        });
    }

    /// The margin that the current shader needs around what is drawn; 0 if none.
    #[inline(always)]
    pub(in crate::canvas) fn shaped_margin(&self) -> f32 {
        self.state().shaping.map_or(0.0, |shaping| shaping.margin.max(0.0))
    }

    /// The grid that the current shader needs of something this large in the room.
    #[inline]
    pub(in crate::canvas) fn shaped_grid(&self, extent: Vec2) -> Option<[u16; 2]> {
        Some(self.state().shaping?.grid?.cells(extent))
    }
}

impl Grid {
    fn cells(self, extent: Vec2) -> [u16; 2] {
        match self {
            Self::Cells(columns, rows) => [columns, rows],
            Self::Pixels(side) => {
                let cells = (extent.abs() / side).ceil().to_array();
                cells.map(|cells| (cells as u16).min(MAX_CELLS).next_power_of_two())
            }
        }
    }
}
