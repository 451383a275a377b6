//! Examining RGBA pixels, and preparing them for a texture page.

use glam::{IVec2, UVec2, Vec2};
use image::{GenericImageView, RgbaImage};

use crate::types::{PixelRect, Rect};
use crate::{Error, Result};

type Texel = [u8; 4];

/// The equal frames of a sheet of this many columns and rows, row by row. `purpose` ends the message of an error.
pub(crate) fn cut_sheet(
    sheet: &RgbaImage,
    cells: UVec2,
    purpose: &str,
) -> Result<impl Iterator<Item = RgbaImage>> {
    let size = UVec2::from(sheet.dimensions());
    let frame = size.checked_div(cells).filter(|&frame| frame.min_element() > 0 && frame * cells == size);
    let frame = frame.ok_or_else(|| Error::Sheet { size, cells, purpose: purpose.into() })?;
    let corners =
        (0..cells.y).flat_map(move |row| (0..cells.x).map(move |column| UVec2::new(column, row) * frame));
    Ok(corners.map(move |corner| sheet.view(corner.x, corner.y, frame.x, frame.y).to_image()))
}

/// The smallest rectangle that holds every pixel with any alpha.
pub(crate) fn visible_bounds(texels: &[Texel], size: UVec2) -> Option<PixelRect> {
    let (mut min, mut max) = (IVec2::MAX, IVec2::MIN);
    for (y, row) in texels.chunks_exact(size.x as usize).enumerate() {
        let visible = |texel: &Texel| texel[3] > 0;
        if let (Some(left), Some(right)) = (row.iter().position(visible), row.iter().rposition(visible)) {
            min = min.min(IVec2::new(left as i32, y as i32));
            max = max.max(IVec2::new(right as i32, y as i32));
        }
    }
    (min.x <= max.x).then(|| PixelRect { position: min, size: (max - min + 1).as_uvec2() })
}

pub(crate) fn is_opaque(texels: &[Texel]) -> bool {
    // No early exit within a chunk, so that the compiler can use vector instructions.
    let common_bits = |chunk: &[Texel]| chunk.iter().fold(!0, |all, &texel| all & u32::from_le_bytes(texel));
    texels.chunks(1024).all(|chunk| common_bits(chunk) >> 24 == 255)
}

/// Whether some visible neighbours differ so much in both colour and alpha that the hardware's linear filter, which
/// counts them alike, would show it. No bleeding can mend that.
pub(crate) fn fringes(texels: &[Texel], size: UVec2) -> bool {
    /// Midway between two texels, the error is a quarter of the product of the differences.
    const MOST_ERROR: u16 = 8;
    let clash = |a: &Texel, b: &Texel| {
        let colour = a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]));
        u16::from(colour) * u16::from(a[3].abs_diff(b[3])) > 4 * 255 * MOST_ERROR
    };
    let may_clash = |a: &Texel, b: &Texel| {
        let (a, b) = (u32::from_le_bytes(*a), u32::from_le_bytes(*b));
        (a >> 24 != 0) & (b >> 24 != 0) & ((a ^ b) >> 24 != 0) & ((a ^ b) << 8 != 0)
    };
    // Most rows fail the cheap test, which has no early exit so that the compiler can use vector instructions.
    let any_clash = |a: &[Texel], b: &[Texel]| {
        a.iter().zip(b).fold(0, |any, (a, b)| any | u32::from(may_clash(a, b))) != 0
            && a.iter().zip(b).any(|(a, b)| may_clash(a, b) && clash(a, b))
    };
    let rows = || texels.chunks_exact(size.x as usize);
    rows().any(|row| any_clash(row, &row[1..])) || rows().zip(rows().skip(1)).any(|(a, b)| any_clash(a, b))
}

pub(crate) fn premultiply(texels: &mut [Texel]) {
    for [colour @ .., alpha] in texels {
        *colour = colour.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
    }
}

/// Gives transparent pixels the mean colour of their visible neighbours, so that filtering mixes in no dark
/// fringe. Alpha does not change.
pub(crate) fn bleed(texels: &mut [Texel], size: UVec2) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        Blank = 0,
        Outside = 1,
        Coloured = 2,
    }

    // A frame of `Outside` around the marks spares every bounds check, and is never visited.
    let (width, pitch) = (size.x as usize, size.x as usize + 2);
    let mut marks = vec![Mark::Outside; pitch * (size.y as usize + 2)];
    for (row, marks) in texels.chunks_exact(width).zip(marks.chunks_exact_mut(pitch).skip(1)) {
        for (texel, mark) in row.iter().zip(&mut marks[1..]) {
            *mark = if texel[3] > 0 { Mark::Coloured } else { Mark::Blank };
        }
    }
    // The eight neighbours of a place in rows of this length. Those past an edge are never used.
    let around = |at: usize, row: usize| {
        let (up, down) = (at.wrapping_sub(row), at + row);
        [up.wrapping_sub(1), up, up.wrapping_add(1), at.wrapping_sub(1), at + 1, down - 1, down, down + 1]
    };

    let mut ring = Vec::new();
    for (y, rows) in marks.windows(3 * pitch).step_by(pitch).enumerate() {
        let threes = |row: usize| rows[row * pitch..][..pitch].array_windows::<3>();
        let coloured = |&[a, b, c]: &[Mark; 3]| (a as u8 | b as u8 | c as u8) & Mark::Coloured as u8 != 0;
        for (x, ((above, here), below)) in threes(0).zip(threes(1)).zip(threes(2)).enumerate() {
            if here[1] == Mark::Blank && (coloured(above) | coloured(here) | coloured(below)) {
                ring.push((y + 1) * pitch + x + 1);
            }
        }
    }
    for at in ring {
        let texel = (at / pitch - 1) * width + at % pitch - 1;
        let (mut sum, mut count) = ([0u32; 3], 0);
        for (&mark, &next) in around(at, pitch).iter().zip(&around(texel, width)) {
            if marks[mark] == Mark::Coloured {
                sum.iter_mut().zip(texels[next]).for_each(|(sum, channel)| *sum += u32::from(channel));
                count += 1;
            }
        }
        texels[texel][..3].copy_from_slice(&sum.map(|sum| (sum / count) as u8));
    }
}

/// Appends the bytes of `wanted`, a rectangle around `source` in a picture `width` pixels wide. Past
/// the edges of `source`, those edges repeat.
pub(crate) fn extrude(texels: &[Texel], width: u32, source: PixelRect, wanted: PixelRect, out: &mut Vec<u8>) {
    let left = (source.position.x - wanted.position.x) as usize;
    let right = (wanted.size.x - source.size.x) as usize - left;
    for y in (wanted.position.y..).take(wanted.size.y as usize) {
        let y = y.clamp(source.position.y, source.position.y + source.size.y as i32 - 1);
        let row =
            &texels[y as usize * width as usize + source.position.x as usize..][..source.size.x as usize];
        (0..left).for_each(|_| out.extend_from_slice(&row[0]));
        out.extend_from_slice(row.as_flattened());
        (0..right).for_each(|_| out.extend_from_slice(&row[row.len() - 1]));
    }
}

/// Rectangles that cover every texel which a nearest or linear filter could show; empty if they would save little.
///
/// They are whole cells of one grid, never longer runs: neighbours then share both ends of an edge,
/// so no rotation opens a crack or blends a pixel twice.
pub(crate) fn visible_cells(texels: &[Texel], size: UVec2) -> Box<[Rect]> {
    /// The side of the cells that a sprite is examined in.
    const CELL: usize = 16;
    /// Below this many pixels, a whole quad is as cheap as several.
    const MIN_PIXELS: u32 = 96 * 96;
    /// The share of the sprite that must be left out to pay for the extra quads.
    const MIN_SAVING: f32 = 0.3;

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
    let saves_enough = covered <= (1.0 - MIN_SAVING) * size.as_vec2().element_product();
    if saves_enough { cells.into() } else { Box::default() }
}
