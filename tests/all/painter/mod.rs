//! The tile painter against the rasteriser: each scene is drawn by both, and the pictures are compared.

mod choice;
mod coverage;
mod scenes;
mod shaders;

use ashfx::glam::{Vec2, vec2};
use ashfx::*;
use fastrand::Rng;

use crate::common::*;

/// No multiple of a tile, either way.
const SIZE: (u32, u32) = (157, 131);

/// How close two pictures must be.
#[derive(Clone, Copy, Debug)]
enum Likeness {
    Same,
    /// Every pixel is within 2 of 255.
    Rounded,
    /// 99.5% are. A pixel between two texels of a slanted sprite may show either.
    Nearly,
}
use Likeness::*;

struct Executors {
    rasteriser: Rig,
    painter: Rig,
}

impl Executors {
    fn new() -> Self {
        Self { rasteriser: Rig::with_painter(Compute::Never), painter: Rig::with_painter(Compute::Always) }
    }

    /// Expects the painter to take all of the scene.
    #[track_caller]
    fn compare(&mut self, name: &str, likeness: Likeness, scene: impl Fn(&mut Rig) -> Picture) {
        let stats = self.compare_any(name, likeness, scene);
        assert!(stats.painted > 0 && stats.draws == 0, "{name}: {stats:?}");
    }

    /// Gives the painter's counts.
    #[track_caller]
    fn compare_any(&mut self, name: &str, likeness: Likeness, scene: impl Fn(&mut Rig) -> Picture) -> Stats {
        let (drawn, painted) = (scene(&mut self.rasteriser), scene(&mut self.painter));
        assert_eq!(self.rasteriser.stats().painted, 0);
        let pixels = drawn.positions().count();
        assert!(pixels == 1 || drawn.count(|pixel| pixel != drawn.at(0, 0)) > 0, "{name} shows nothing");
        let (tolerance, most) = match likeness {
            Same => (0, 0),
            Rounded => (2, 0),
            Nearly => (2, pixels / 200),
        };
        let differs = |&(x, y): &_| distance(drawn.at(x, y), painted.at(x, y)) > tolerance;
        let wrong = Vec::from_iter(drawn.positions().filter(differs));
        if let Some(&(x, y)) = wrong.get(most) {
            let (count, one, other) = (wrong.len(), drawn.at(x, y), painted.at(x, y));
            panic!(
                "{name}: {count} of {pixels} pixels differ; ({x}, {y}) is drawn {one:?} and painted {other:?}"
            );
        }
        self.painter.stats()
    }
}

/// Anywhere on the target, or a little outside.
fn point(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * (vec2(SIZE.0 as f32, SIZE.1 as f32) + 20.0) - 10.0
}

fn solid(rng: &mut Rng) -> Colour {
    Colour::rgb(rng.u8(..), rng.u8(..), rng.u8(..))
}

fn translucent(rng: &mut Rng) -> Colour {
    Colour::rgba(rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(90..))
}

/// No texel is like its neighbours, and each is solid or clear.
fn speckled(rig: &mut Rig, size: (u32, u32)) -> Sprite {
    rig.sprite(size, |x, y| {
        let mut rng = Rng::with_seed(u64::from(x << 16 | y));
        [rng.u8(..), rng.u8(..), rng.u8(..), if rng.u8(..4) == 0 { 0 } else { 255 }]
    })
}

/// Colour and alpha change a little from each texel to the next.
fn shaded(rig: &mut Rig) -> Sprite {
    rig.sprite((16, 16), |x, y| [16 * x as u8, 16 * y as u8, 200, 255 - 6 * (x + y) as u8])
}

/// Sprites at any place, size and angle, mirrored or not.
fn scatter(canvas: &mut Canvas, sprite: Sprite, count: usize, rng: &mut Rng) {
    for _ in 0..count {
        let (scale, mirrored) = (0.5 + 2.0 * rng.f32(), rng.bool());
        let draw = sprite.at(point(rng)).scaled(scale).mirrored(mirrored, false);
        canvas.draw(draw.rotated(360.0 * rng.f32()).tinted(translucent(rng)));
    }
}
