//! The margin and grid that a shader needs of every sprite.

use glam::Vec2;

use crate::assets::{Detail, Draw};
use crate::canvas::Canvas;

/// The most cells along a side that [`Grid::Pixels`] gives.
const MAX_CELLS: u16 = 256;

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
        self.list.recorder.set_shaping(shaping.into());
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
