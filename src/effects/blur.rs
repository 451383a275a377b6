//! Blur and bloom as post steps: reduce the picture, blur that, and enlarge the result.
//!
//! Reducing and enlarging blur too, so their variance comes off the Gaussian's. A reduced picture has a
//! border, whose outermost texels hold the full picture's very edge: clamping there then gives what
//! clamping at full size would.

use glam::{UVec2, Vec2, Vec4};

use super::Blur;
use super::stock::{add_pass, stock};
use crate::Result;
use crate::error::ensure;
use crate::post::{Pass, PassInput, Step, Steps};
use crate::types::{Colour, Format, Sampling};

const MAX_RADIUS: f32 = 1024.0;
/// The narrowest Gaussian, in reduced texels, that a linear read enlarges without visible facets.
const MIN_SIGMA: f32 = 3.0;
/// The most that one pass reduces by, as in the shaders.
const MAX_FACTOR: u32 = 4;
/// In texels. The filter of the outer one lies wholly outside the picture.
const BORDER: u32 = 2;

/// Makes bright parts glow: what lies above a threshold is blurred, and added to the picture. It is a post
/// step only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// A pixel glows by as much as its brightest channel is above this. 0.6 by default.
    pub threshold: f32,
    /// As that of a [`Blur`]. 48 by default.
    pub radius: f32,
    /// Multiplies the glow. 2 by default.
    pub intensity: f32,
    /// Tints the glow. White by default.
    pub colour: Colour,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 0.6, radius: 48.0, intensity: 2.0, colour: Colour::WHITE }
    }
}

impl Step for Blur {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        let blurred = add_blur(steps, self.radius, None)?;
        if blurred.factor > 1 {
            let mapping = Level::full(steps.size()).mapping_to(blurred);
            add_pass(steps, &Enlarge { mapping }, |pass| pass.premultiplied().sampling(Sampling::LINEAR));
        }
        Ok(())
    }
}

impl Step for Bloom {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        let blurred = add_blur(steps, self.radius, Some(self.threshold))?;
        let combine = Combine { mapping: Level::full(steps.size()).mapping_to(blurred), bloom: *self };
        add_pass(steps, &combine, |pass| {
            let pass = pass.premultiplied().reading(PassInput::ChainInput);
            pass.texture("u_blurred", PassInput::Previous, Sampling::LINEAR)
        });
        Ok(())
    }
}

/// The picture at a fraction of its full size.
#[derive(Clone, Copy)]
struct Level {
    full: UVec2,
    factor: u32,
}

impl Level {
    fn full(full: UVec2) -> Self {
        Self { full, factor: 1 }
    }

    fn border(self) -> u32 {
        if self.factor > 1 { BORDER } else { 0 }
    }

    fn size(self) -> UVec2 {
        self.full.map(|side| side.div_ceil(self.factor) + 2 * self.border())
    }

    /// The scale and offset from texture coordinates here to those of the same place in `other`.
    fn mapping_to(self, other: Self) -> Vec4 {
        let [here, there] = [self, other].map(|level| (level.size() * level.factor).as_vec2());
        let shift = (other.border() * other.factor) as f32 - (self.border() * self.factor) as f32;
        let (scale, offset) = (here / there, shift / there);
        Vec4::new(scale.x, scale.y, offset.x, offset.y)
    }

    /// Makes a pass draw this level. Reduced ones are floats, since rounding would add up over the passes.
    fn target(self, pass: Pass) -> Pass {
        let pass = pass.premultiplied();
        if self.factor > 1 { pass.sized(self.size()).format(Format::Rgba16Float) } else { pass }
    }
}

/// Begins a chain that ends with the blurred picture, or its blurred highlights, at the level returned.
fn add_blur(steps: &mut Steps<'_>, radius: f32, mut threshold: Option<f32>) -> Result<Level> {
    ensure!((0.0..=MAX_RADIUS).contains(&radius), "a blur's radius must be 0 to {MAX_RADIUS}, not {radius}");
    steps.begin_chain();
    let sigma = radius / 3.0;
    // A power of two, so that a radius that changes every frame needs few sizes of surface.
    let goal = 1 << ((sigma / MIN_SIGMA) as u32).max(1).ilog2();
    let (mut level, mut variance) = (Level::full(steps.size()), sigma * sigma);
    while level.factor < goal || threshold.is_some() {
        let by = (goal / level.factor).min(MAX_FACTOR);
        let next = Level { factor: level.factor * by, ..level };
        let reduce = Reduce { mapping: next.mapping_to(level), factor: by as f32 };
        // The extraction reads texels at their centres, so its filter only tells the chain that no read is a tie.
        let target = |pass| next.target(pass).sampling(Sampling::LINEAR);
        match threshold.take() {
            Some(threshold) => add_pass(steps, &Extract { reduce, threshold }, target),
            None => add_pass(steps, &reduce, target),
        }
        if by > 1 {
            variance -= (2 * next.factor.pow(2) + level.factor.pow(2)) as f32 / 12.0;
        }
        level = next;
    }
    if goal > 1 {
        variance -= goal.pow(2) as f32 / 6.0;
    }
    for axis in Vec2::AXES {
        let line = Line { axis, sigma: variance.sqrt() / goal as f32 };
        add_pass(steps, &line, |pass| level.target(pass).sampling(Sampling::LINEAR));
    }
    Ok(level)
}

struct Reduce {
    mapping: Vec4,
    factor: f32,
}
stock!(Reduce => "blur_reduce", |reduce| { u_mapping: reduce.mapping, u_factor: reduce.factor });

struct Extract {
    reduce: Reduce,
    threshold: f32,
}
stock!(Extract => "bloom_extract", |Extract { reduce, threshold }| {
    u_mapping: reduce.mapping,
    u_factor: reduce.factor,
    u_threshold: *threshold,
});

struct Line {
    axis: Vec2,
    sigma: f32,
}
stock!(Line => "blur_line", |line| { u_axis: line.axis, u_sigma: line.sigma });

struct Enlarge {
    mapping: Vec4,
}
stock!(Enlarge => "blur_enlarge", |enlarge| { u_mapping: enlarge.mapping });

struct Combine {
    mapping: Vec4,
    bloom: Bloom,
}
stock!(Combine => "bloom", |Combine { mapping, bloom }| {
    u_mapping: *mapping,
    u_colour: bloom.colour,
    u_intensity: bloom.intensity,
});
