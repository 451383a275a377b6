//! The scenes' textures, in straight alpha.
//!
//! They are smooth, so that rounding to a neighbouring texel barely shows, and lopsided, so that a
//! sprite turned or flipped the wrong way does.

use std::f32::consts::TAU;

use image::{Rgba, RgbaImage};

/// Paints with a function from texel centres, in -1..1, to colours, in 0..1.
fn paint(width: u32, height: u32, colour: impl Fn(f32, f32) -> [f32; 4]) -> RgbaImage {
    let centred = |texel: u32, size: u32| (texel as f32 + 0.5) / size as f32 * 2.0 - 1.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let colour = colour(centred(x, width), centred(y, height));
        Rgba(colour.map(|channel| (channel.clamp(0.0, 1.0) * 255.0).round() as u8))
    })
}

/// 1 at zero, and exactly 0 from `reach` on.
fn falloff(distance: f32, reach: f32) -> f32 {
    (1.0 - (distance / reach).powi(2)).max(0.0)
}

fn wave(turns: f32) -> f32 {
    0.5 + 0.5 * (turns * TAU).cos()
}

/// A texture with no clear and no opaque texel, so that every pixel of a sprite must be blended.
pub fn particle(hue: f32, size: u32) -> RgbaImage {
    paint(size, size, |x, y| {
        let channel = |offset: f32, slope: f32| 0.45 + 0.3 * wave(hue + offset) + 0.25 * slope;
        let alpha = 0.2 + 0.6 * falloff(x.hypot(y), 1.4);
        [channel(0.0, x), channel(0.33, y), channel(0.67, -x), alpha]
    })
}

/// A head on a body, which cover about three fifths of it. Each texel is solid or clear.
pub fn figure(size: u32) -> RgbaImage {
    paint(size, size, |x, y| {
        let is_solid = (x - 0.1).hypot(y + 0.5) < 0.5 || x.abs() < 0.8 && y > -0.1;
        [0.6 + 0.4 * x, 0.6 + 0.4 * y, wave(x * y), f32::from(is_solid)]
    })
}

/// A ring, a spark and a diagonal beam, each at least four fifths clear.
pub fn sparse_shapes(size: u32) -> Vec<RgbaImage> {
    let ring = |x: f32, y: f32| [0.4, 0.75 + 0.25 * x, 1.0, 0.9 * falloff(x.hypot(y) - 0.88, 0.06)];
    let spark = |x: f32, y: f32| {
        let ray = |along: f32, across: f32| falloff(along, 0.95) * falloff(across, 0.04);
        [1.0, 0.8 + 0.2 * y, 0.4, ray(x, y).max(ray(y, x)).max(falloff(x.hypot(y), 0.18))]
    };
    let beam = |x: f32, y: f32| [1.0, 0.4, 0.7 + 0.3 * x, 0.8 * falloff(x - y, 0.14) * falloff(x + y, 1.9)];
    vec![paint(size, size, ring), paint(size, size, spark), paint(size, size, beam)]
}

/// An opaque picture that spans the whole range of each channel.
pub fn backdrop(width: u32, height: u32) -> RgbaImage {
    paint(width, height, |x, y| {
        [wave(1.5 * x + y * y), wave(4.0 * (x - 0.3).hypot(y + 0.2)), wave(9.0 * x * y + y), 1.0]
    })
}
