//! Tilemaps: orientation, edits, seams, and what is left out of view.

use ashfx::glam::{UVec2, Vec2};
use ashfx::*;

use crate::common::*;

const COLOURS: [Rgba8; 3] = [RED, GREEN, BLUE];

/// Three solid tiles of 2x2, from one sheet.
fn solid_tiles(rig: &mut Rig, own_page: bool) -> Vec<Sprite> {
    let options = SpriteOptions { own_page, ..SpriteOptions::centred() };
    rig.create_sheet(&image((6, 2), |x, _| COLOURS[x as usize / 2]), 3, 1, options).unwrap().frames
}

fn pattern(cell: UVec2) -> Option<Tile> {
    Some((cell.x + cell.y * 3) as u16 % 4).filter(|&index| index < 3).map(Tile::new)
}

fn colour_of(tile: Option<Tile>) -> Rgba8 {
    tile.map_or(CLEAR, |tile| COLOURS[usize::from(tile.index)])
}

#[test]
fn tiles_mirror_flip_and_rotate_in_any_order() {
    let mut rig = Rig::new();
    let mut corners = [[RED, GREEN], [BLUE, WHITE]];
    // It is not square, so a rotated one must be fitted to its cell.
    let sprite = rig.sprite((4, 2), |x, y| corners[y as usize][x as usize / 2]);
    let (mut tile, mut random) = (Tile::new(0), fastrand::Rng::with_seed(1));
    let mut want = Vec::new();
    let map = rig.create_tilemap(&[sprite], (40, 1), |_| {
        let [[a, b], [c, d]] = corners;
        (tile, corners) = match random.u8(..3) {
            0 => (tile.mirrored(true, false), [[b, a], [d, c]]),
            1 => (tile.mirrored(false, true), [[c, d], [a, b]]),
            _ => (tile.rotated(), [[c, a], [d, b]]),
        };
        want.push(corners);
        Some(tile)
    });
    let picture = rig.paint((160, 2), |canvas| canvas.draw(map.unwrap()));
    picture.expect_all(|x, y| want[x as usize / 4][y as usize][x as usize / 2 % 2]);
}

#[test]
fn edits_show_in_later_draws_and_can_be_read_back() {
    for own_page in [false, true] {
        let mut rig = Rig::new();
        let set = solid_tiles(&mut rig, own_page);
        let map = rig.create_tilemap(&set, (7, 5), pattern).unwrap();
        let surface = rig.create_surface((14, 30)).unwrap();
        rig.canvas_on(surface).draw(map);
        rig.fill_tiles(map, PixelRect::new(0, 3, 7, 2), None).unwrap();
        rig.fill_tiles(map, PixelRect::new(2, 1, 3, 3), Tile::new(1)).unwrap();
        rig.set_tile(map, (6, 4), Tile::new(2)).unwrap();
        rig.canvas_on(surface).draw(map.at((0.0, 10.0)));
        let white = rig.solid((2, 2), WHITE);
        rig.set_tile_sprite(map, 1, white).unwrap();
        rig.canvas_on(surface).draw(map.at((0.0, 20.0)));

        let edited = |cell: UVec2| match (cell.x, cell.y) {
            (6, 4) => Some(Tile::new(2)),
            (2..=4, 1..=3) => Some(Tile::new(1)),
            (_, row) if row > 2 => None,
            _ => pattern(cell),
        };
        rig.read(surface).expect_all(|x, y| {
            let cell = UVec2::new(x, y % 10) / 2;
            assert_eq!(rig.tile(map, cell.as_ivec2()).unwrap(), edited(cell));
            match colour_of(if y < 10 { pattern(cell) } else { edited(cell) }) {
                GREEN if y >= 20 => WHITE,
                colour => colour,
            }
        });
    }
}

#[test]
fn only_what_is_in_view_is_drawn() {
    let mut rig = Rig::new();
    let set = solid_tiles(&mut rig, false);
    // The wide one is drawn row by row.
    for (columns, draws, sprites) in [(30, 1, 4 * 30 + 9), (600, 5, 5 * 9)] {
        let map = rig.create_tilemap(&set, (columns, 40), pattern).unwrap();
        let picture = rig.paint((16, 8), |canvas| {
            canvas.set_camera(Camera::centred((20.0, 20.0), (16.0, 8.0)));
            canvas.draw(map.at((-9.0, -31.0)));
            canvas.draw(map.at((100.0, 0.0)));
        });
        picture.expect_all(|x, y| colour_of(pattern(UVec2::new(x + 21, y + 47) / 2)));
        assert_eq!((rig.stats().draws, rig.stats().sprites), (draws, sprites));
    }
}

#[test]
fn a_vertex_shader_can_bring_tiles_into_view() {
    let mut rig = Rig::new();
    let set = solid_tiles(&mut rig, false);
    let map = rig.create_tilemap(&set, (2, 40), |cell| (cell.y >= 30).then_some(Tile::new(0))).unwrap();
    let shader = rig.gamemaker(
        "attribute vec3 in_Position;
        void main() { gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position - vec3(0, 58, 0), 1); }",
        "void main() { gl_FragColor = vec4(1); }",
    );
    let picture = rig.paint((4, 4), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(map);
    });
    picture.expect_all(|_, y| if y >= 2 { WHITE } else { CLEAR });
}

#[test]
fn no_zoom_or_angle_opens_a_seam_or_shows_a_neighbour() {
    let mut rig = Rig::new();
    let set = solid_tiles(&mut rig, false);
    let turned = |cell: UVec2| Tile {
        index: 0,
        mirror: cell.x.is_multiple_of(2),
        flip: cell.x.is_multiple_of(3),
        rotate: cell.y.is_multiple_of(2),
    };
    let map = rig.create_tilemap(&set, (64, 64), |cell| Some(turned(cell))).unwrap();
    for (degrees, sampling) in [(0.0, Sampling::NEAREST), (0.0, Sampling::LINEAR), (27.0, Sampling::LINEAR)] {
        let picture = rig.paint((96, 96), |canvas| {
            canvas.set_camera(Camera::centred((64.0, 64.0), (96.0, 96.0)).zoomed(3.7).rotated(degrees));
            canvas.set_sampling(sampling);
            canvas.set_tint(Colour::WHITE.with_alpha(0.5));
            canvas.draw(map.at(Vec2::splat(0.3)));
        });
        picture.expect_all(|_, _| [128, 0, 0, 128]);
    }
}

#[test]
fn bad_tilemaps_and_edits_are_errors() {
    let mut rig = Rig::new();
    let (set, odd) = (solid_tiles(&mut rig, false), rig.solid((3, 2), WHITE));
    expect_error(rig.create_tilemap(&[], (4, 4), pattern), &["tile set", "not 0"]);
    expect_error(rig.create_tilemap(&[set[0], odd], (4, 4), pattern), &["tile 1", "3x2", "2x2"]);
    expect_error(rig.create_tilemap(&set, (0, 4), pattern), &["0x4"]);
    expect_error(rig.create_tilemap(&set, (100_000, 100_000), pattern), &["16777216"]);
    expect_error(rig.create_tilemap(&set[..2], (4, 4), pattern), &["no tile 2", "set of 2"]);
    rig.wait_until_idle().unwrap();
    assert_eq!(rig.memory().buffers, 0);

    let map = rig.create_tilemap(&set, (4, 4), pattern).unwrap();
    for cell in [(-1, 0), (4, 0), (0, i32::MAX)] {
        assert_eq!(rig.tile(map, cell).unwrap(), None);
        expect_error(rig.set_tile(map, cell, None), &["within", "4x4"]);
    }
    expect_error(rig.fill_tiles(map, PixelRect::new(1, 1, u32::MAX, 1), None), &["within", "4x4"]);
    expect_error(rig.set_tile(map, (0, 0), Tile::new(u16::MAX)), &["no tile 65535"]);
    expect_error(rig.set_tile_sprite(map, 3, set[0]), &["no tile 3"]);
    expect_error(rig.set_tile_sprite(map, 0, odd), &["3x2"]);
    rig.paint((8, 8), |canvas| canvas.draw(map)).expect_all(|x, y| colour_of(pattern(UVec2::new(x, y) / 2)));

    rig.free_sprite(set[1]).unwrap();
    expect_error(rig.try_paint((8, 8), |canvas| canvas.draw(map)), &["sprite", "freed"]);
    rig.free_tilemap(map).unwrap();
    expect_error(rig.tile(map, (0, 0)), &["tilemap", "freed"]);
    expect_error(rig.try_paint((8, 8), |canvas| canvas.draw(map)), &["tilemap", "freed"]);
}
