//! The game's pixel art, made when it starts.

use std::f32::consts::TAU;

use ashfx::glam::{UVec2, Vec2, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::*;

pub const TILE: u32 = 16;
/// Which corners each kind of tile covers: bits for top left, top right, bottom right and bottom left.
/// With quarter turns, these make every combination.
pub const CORNERS: [u8; 5] = [0b0001, 0b0011, 0b0101, 0b0111, 0b1111];

pub struct Art {
    pub sea: Sprite,
    /// For each of [`CORNERS`], the frames of its surf.
    pub land: Vec<Animation>,
    pub path: Vec<Sprite>,
    pub plants: Vec<Sprite>,
    pub flowers: Vec<Sprite>,
    pub trees: Vec<Sprite>,
    pub witch: Animation,
    pub slime: Animation,
    pub crystal: Sprite,
    pub heart: Sprite,
    pub spark: Sprite,
    pub panel: NineSlice,
}

/// Smooth noise from 0 to 1, with features about one unit wide.
pub fn noise(point: Vec2) -> f32 {
    let at = |corner: Vec2| {
        let cell = (point.floor() + corner).as_ivec2();
        fastrand::Rng::with_seed((i64::from(cell.x) << 32 ^ i64::from(cell.y)) as u64).f32()
    };
    let across = point - point.floor();
    bilinear(Rect::at(Vec2::ZERO, Vec2::ONE).corners().map(at), across * across * (3.0 - 2.0 * across))
}

fn bilinear([top_left, top_right, bottom_right, bottom_left]: [f32; 4], across: Vec2) -> f32 {
    let mix = |from: f32, to: f32, amount: f32| from + (to - from) * amount;
    mix(mix(top_left, top_right, across.x), mix(bottom_left, bottom_right, across.x), across.y)
}

/// One of some shades, from the first at 0 to the last at 1.
fn shade(shades: &[u32], level: f32) -> Colour {
    Colour::hex(shades[((level * shades.len() as f32) as usize).min(shades.len() - 1)])
}

fn paint(
    renderer: &mut Renderer,
    size: impl Into<UVec2>,
    pixel: impl Fn(Vec2) -> Option<Colour>,
) -> Result<Sprite> {
    let size = size.into();
    let image = RgbaImage::from_fn(size.x, size.y, |x, y| {
        Rgba(pixel(vec2(x as f32, y as f32) + 0.5).unwrap_or(Colour::TRANSPARENT).into())
    });
    renderer
        .create_sprite(&image, SpriteOptions { origin: Origin::BOTTOM_CENTRE, ..SpriteOptions::default() })
}

/// A sprite from rows of letters, which spaces separate.
fn sketch(renderer: &mut Renderer, rows: &str) -> Result<Sprite> {
    let rows: Vec<_> = rows.split_whitespace().map(str::as_bytes).collect();
    paint(renderer, (rows[0].len() as u32, rows.len() as u32), |at| {
        Some(Colour::hex(match rows[at.y as usize][at.x as usize] {
            b'#' => 0x1a1430,
            b'p' => 0x5b3fa8,
            b'P' => 0x8d6be8,
            b'y' => 0xd9953b,
            b'Y' => 0xffe28a,
            b's' => 0xffd2b0,
            b'o' => 0xe8663c,
            b'r' => 0xb82e5c,
            b'R' => 0xff5c7a,
            b'c' => 0x2f9fe0,
            b'C' => 0x8ff3ff,
            b'g' => 0x3f8a4f,
            b'G' => 0x7fc463,
            b'n' => 0x262247,
            b'W' => 0xffffff,
            _ => return None,
        }))
    })
}

/// A tile whose pixels depend on how covered they are, from 0 at bare corners to 1 at covered ones.
fn patch(
    renderer: &mut Renderer,
    corners: u8,
    pixel: impl Fn(f32, Vec2) -> Option<Colour>,
) -> Result<Sprite> {
    paint(renderer, (TILE, TILE), |at| {
        let covered = bilinear([0, 1, 2, 3].map(|bit| f32::from(corners >> bit & 1)), at / TILE as f32);
        pixel(covered, at)
    })
}

fn land(covered: f32, at: Vec2, tide: f32) -> Option<Colour> {
    let (rough, surf) = (covered + 0.16 * (noise(at / 2.0) - 0.5), 0.24 + 0.05 * tide);
    match covered {
        _ if rough > 0.8 => Some(shade(&[0x438f4e, 0x4c9a52, 0x4c9a52, 0x4c9a52, 0x58a657], noise(at / 1.5))),
        _ if rough > 0.73 => Some(Colour::hex(0x357548)),
        0.44.. => Some(shade(&[0xd6ba80, 0xe3ca8f, 0xe3ca8f], noise(at))),
        0.36.. => Some(Colour::hex(0xb89c70)),
        _ if (covered - surf).abs() < 0.035 => Some(Colour::hex(0xe6fbff)),
        0.08.. => Some(Colour::hex(0x6fdad6).with_alpha(if covered > surf { 0.7 } else { 0.3 })),
        _ => None,
    }
}

fn path(covered: f32, at: Vec2) -> Option<Colour> {
    let earth = shade(&[0x8f6f4c, 0xa8855a, 0xa8855a, 0xb89668], noise(at / 1.5 + 9.0));
    (covered + 0.4 * (noise(at / 1.7) - 0.5) > 0.5).then_some(earth)
}

/// Balls of leaves, lit from the top left, on a trunk.
fn tree(renderer: &mut Renderer, leaves: [u32; 5], seed: f32) -> Result<Sprite> {
    let balls = [
        (20.0, 30.0, 9.0),
        (10.0, 26.0, 8.5),
        (30.0, 26.0, 8.5),
        (14.0, 16.0, 9.0),
        (27.0, 16.0, 9.0),
        (20.0, 10.0, 8.5),
    ];
    paint(renderer, (40, 50), |at| {
        let grain = noise(at / 2.0 + seed) - 0.5;
        let offsets = balls.iter().rev().map(|&(x, y, radius)| (at - vec2(x, y)) / (radius + 2.5 * grain));
        let crown = offsets
            .into_iter()
            .find(|offset| offset.length() < 1.0)
            .map(|offset| shade(&leaves, 0.8 - 0.3 * offset.dot(vec2(0.5, 1.0)) - at.y / 70.0 + 0.4 * grain));
        let (across, girth) = (at.x - 20.0, 2.6 + (at.y - 46.0).max(0.0) * 0.7);
        let bark = shade(&[0x3a2836, 0x5c3d3a, 0x7d5540], 0.5 - across / 7.0 + (at.y - 44.0).min(0.0) / 12.0);
        crown.or((at.y > 30.0 && across.abs() < girth).then_some(bark))
    })
}

fn slime(renderer: &mut Renderer, squash: f32) -> Result<Sprite> {
    let radii = vec2(6.5 + squash, 9.5 - 1.5 * squash);
    paint(renderer, (18, 13), |at| {
        let from_base = at - vec2(9.0, 12.0);
        let offset = from_base / radii;
        let eye = (from_base.x.abs() - 2.5).abs() < 0.5 && (from_base.y + 0.4 * radii.y).abs() < 1.0;
        let body = shade(
            &[0xffd0e0, 0xff7fa6, 0xff7fa6, 0xe84f8a, 0xe84f8a, 0xb02f72],
            offset.distance(vec2(-0.35, -0.65)) * 0.75,
        );
        let dark = eye || offset.length() > 0.87 || from_base.y > 0.0;
        (offset.length() < 1.0).then_some(if dark { Colour::hex(0x47173f) } else { body })
    })
}

const WITCH: &str = "
    .......##.....  ......#PP#....  .....#PPp#....  .....#PPpp#...  ....#PPPpp#...  ....#YYYyy#...
    .###PPPPppp##.  #PPPPPPPppppp#  .###oossss###.  ..#oos#ss#s#..  ..#oos#ss#s#..  ..#ooossss#...
    ...##PPPpp#.#.  ...#PPPYpps#Y#  ..#PPPPppp##W#  ..#PPPPpppp#Y#  ..#########.#.";
const FEET: [&str; 4] = ["....##..##....", "...##....##...", "....##..##....", ".....####....."];
const PLANTS: [&str; 3] = ["G...G .G.G. .g.g. .ggg.", "..G.. G.G.. g.g.G .ggg.", ".G. .G. Gg. .gG .g."];
const FLOWERS: [&str; 3] = [".W. WYW .W. .g. .gG", ".R. RYR .R. .g. Gg.", ".C. CWC .C. .g. .gG"];
const CRYSTAL: &str = "...#... ..#W#.. .#WCc#. #WCCcc# #CCCcc# #CCCcc# #CCccc# .#Ccc#. ..#c#.. ...#...";
const HEART: &str = ".##.##. #WR#RR# #RRRRr# #RRRrr# .#Rrr#. ..#r#.. ...#...";
const PANEL: &str = "
    .#######.  #YYyyyYY#  #Y#####Y#  #y#nnn#y#  #y#nnn#y#  #y#nnn#y#  #Y#####Y#  #YYyyyYY#  .#######.";

fn each<T, U>(items: impl IntoIterator<Item = T>, make: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    items.into_iter().map(make).collect()
}

fn sea(at: Vec2) -> Option<Colour> {
    // Whole numbers of waves fit the sprite, so that it tiles.
    let angle = at * TAU / 64.0;
    let on_crest = (8.0 * angle.y + 0.8 * (6.0 * angle.x).sin()).sin() > 0.86;
    let gust = (2.0 * angle.x + angle.y).sin() * (angle.x - 2.0 * angle.y + 1.0).cos();
    Some(shade(&[0x296aa8, 0x3180bd, 0x3180bd, 0x6fb8e0], if on_crest { gust } else { 0.0 }))
}

impl Art {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        const GREEN: [u32; 5] = [0x173f42, 0x1f5c48, 0x2f804c, 0x54a653, 0x93cf66];
        const AUTUMN: [u32; 5] = [0x57253f, 0x943a3f, 0xcf5f3c, 0xf0963f, 0xffcf66];
        Ok(Self {
            sea: paint(renderer, (64, 64), sea)?,
            land: each(CORNERS, |corners| {
                let frame = |tide| patch(renderer, corners, |covered, at| land(covered, at, tide));
                Ok(Animation { frames: each([-1.0, 0.0, 1.0, 1.6, 1.0, 0.0], frame)? })
            })?,
            path: each(CORNERS, |corners| patch(renderer, corners, path))?,
            plants: each(PLANTS, |rows| sketch(renderer, rows))?,
            flowers: each(FLOWERS, |rows| sketch(renderer, rows))?,
            trees: each([(GREEN, 0.0), (GREEN, 40.0), (AUTUMN, 80.0)], |(leaves, seed)| {
                tree(renderer, leaves, seed)
            })?,
            witch: Animation { frames: each(FEET, |feet| sketch(renderer, &format!("{WITCH} {feet}")))? },
            slime: Animation { frames: each([0.0, -1.0, 0.0, 1.5], |squash| slime(renderer, squash))? },
            crystal: sketch(renderer, CRYSTAL)?,
            heart: sketch(renderer, HEART)?,
            spark: sketch(renderer, ".W. WWW .W.")?,
            panel: NineSlice::new(sketch(renderer, PANEL)?, [4.0; 4]),
        })
    }
}
