//! Finds the parts of a large, mostly transparent sprite that are worth rasterising.

use glam::{UVec2, Vec2};

use crate::types::Rect;

/// The side of the cells that a sprite is examined in.
const CELL: usize = 16;
/// Below this many pixels, a whole quad is as cheap as several.
const MIN_PIXELS: u32 = 96 * 96;
/// The share of the sprite that must be left out to pay for the extra quads.
const MIN_SAVING: f32 = 0.3;

/// Rectangles that cover every texel which a nearest or linear filter could show; empty if they would save little.
///
/// They are whole cells of one grid, never longer runs: neighbours then share both ends of an edge,
/// so no rotation opens a crack or blends a pixel twice.
pub(crate) fn visible_cells(texels: &[[u8; 4]], size: UVec2) -> Box<[Rect]> {
    if size.element_product() < MIN_PIXELS {
        return Box::default();
    }
    let (width, height) = (size.x as usize, size.y as usize);
    // Larger sprites get larger cells, so that none needs more than about a thousand.
    let cell = CELL.max(width.max(height).div_ceil(32));
    // A linear filter shows a texel up to one texel away.
    let reach = |start: usize, end: usize| start.saturating_sub(1)..(start + cell + 1).min(end);
    let mut cells = Vec::new();
    for top in (0..height).step_by(cell) {
        for left in (0..width).step_by(cell) {
            let shows = |y: usize| texels[y * width..][reach(left, width)].iter().any(|texel| texel[3] > 0);
            if reach(top, height).any(shows) {
                let min = Vec2::new(left as f32, top as f32);
                cells.push(Rect { min, max: (min + cell as f32).min(size.as_vec2()) });
            }
        }
    }
    let covered: f32 = cells.iter().map(|cell| cell.size().element_product()).sum();
    if covered > (1.0 - MIN_SAVING) * size.as_vec2().element_product() {
        Box::default()
    } else {
        cells.into()
    }
}
