//! Text. The built-in font and strips give pixels in closed form; DejaVu stands for font files.

mod bad_input;
#[cfg(feature = "text")]
mod files;
mod hyphens;
mod layout;
mod margins;
mod pages;
mod shaders;
mod strips;

use ashfx::glam::Vec2;
use ashfx::*;

use crate::common::*;

/// Whether a pixel belongs to the built-in font's `T`, whose line starts at (0, 0).
fn in_t(x: i32, y: i32) -> bool {
    (0..5).contains(&x) && y == 1 || x == 2 && (1..8).contains(&y)
}

fn in_l(x: i32, y: i32) -> bool {
    (0..5).contains(&x) && y == 7 || x == 0 && (1..8).contains(&y)
}

/// `TL`, which is 11x10.
fn in_tl(x: i32, y: i32) -> bool {
    in_t(x, y) || in_l(x - 6, y)
}

fn white_where(inside: impl Fn(i32, i32) -> bool) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, y| if inside(x as i32, y as i32) { WHITE } else { CLEAR }
}

#[track_caller]
fn picture_of(rig: &mut Rig, size: (u32, u32), label: Label) -> Picture {
    rig.paint(size, |canvas| canvas.draw(label))
}

#[track_caller]
fn measured(rig: &Rig, label: Label) -> [f32; 2] {
    rig.measure(label).unwrap().into()
}

#[cfg(feature = "text")]
fn dejavu(face: &str) -> Vec<u8> {
    let path = format!("/usr/share/fonts/truetype/dejavu/DejaVu{face}.ttf");
    std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}; run scripts/setup --tests"))
}

#[cfg(feature = "text")]
fn load(rig: &mut Rig, face: &str) -> Font {
    rig.create_font(dejavu(face), FontOptions::default()).unwrap()
}
