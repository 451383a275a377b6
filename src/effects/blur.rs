//! Blur and bloom as post steps: reduce the picture, blur that, and enlarge the result.
//!
//! Reducing and enlarging blur too, so their variance comes off the Gaussian's. A reduced picture has a
//! border, whose outermost texels hold the full picture's very edge: clamping there then gives what
//! clamping at full size would.

use glam::{UVec2, Vec2, Vec4};

use super::Blur;
use super::parameters::{add_pass, parameters};
use crate::post::{Pass, PassInput, Step, Steps};
use crate::types::{Colour, Format, Sampling};
use crate::{Error, Result};

const MAX_RADIUS: f32 = 1024.0;
/// The narrowest Gaussian, in reduced texels, that a linear read enlarges without visible facets.
const MIN_SIGMA: f32 = 3.0;
/// The most that one pass reduces by, as in the shaders.
const MAX_FACTOR: u32 = 4;
/// In texels. The filter of the outer one lies wholly outside the picture.
const BORDER: u32 = 2;

parameters! {
    /// Makes bright parts glow: what lies above a threshold is blurred, and added to the picture. It is a post
    /// step only.
    pub struct Bloom {
        /// A pixel glows by as much as its brightest channel is above this. 0.6 by default.
        pub threshold: f32 = 0.6,
        /// As that of a [`Blur`]. 48 by default.
        pub radius: f32 = 48.0,
        /// Multiplies the glow. 2 by default.
        pub intensity: f32 = 2.0,
        /// Tints the glow. White by default.
        pub colour: Colour = Colour::WHITE,
    }
}

impl Step for Blur {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        let blurred = add_blur(steps, self.radius, None)?;
        if blurred.factor > 1 {
            let mapping = Reduction::full(steps.size()).mapping_to(blurred);
            add_pass(steps, "blur_enlarge", |pass| {
                pass.premultiplied().sampling(Sampling::LINEAR).uniform("u_mapping", mapping)
            });
        }
        Ok(())
    }
}

impl Step for Bloom {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        let blurred = add_blur(steps, self.radius, Some(self.threshold))?;
        let mapping = Reduction::full(steps.size()).mapping_to(blurred);
        add_pass(steps, "bloom", |pass| {
            let pass = pass.premultiplied().reading(PassInput::ChainInput);
            let pass = pass.texture("u_blurred", PassInput::Previous, Sampling::LINEAR);
            let pass = pass.uniform("u_mapping", mapping);
            pass.uniform("u_colour", self.colour).uniform("u_intensity", self.intensity)
        });
        Ok(())
    }
}

/// The picture at a fraction of its full size.
#[derive(Clone, Copy)]
struct Reduction {
    full: UVec2,
    factor: u32,
}

impl Reduction {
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

    /// Makes a pass draw at this size. Reduced pictures are floats, since rounding would add up over the passes.
    fn target(self, pass: Pass) -> Pass {
        // Bloom's extraction needs no filter, as it reads texels at their centres. But without one, the chain would
        // take it to read on texels' edges, and would neither merge nor dispatch it.
        let pass = pass.premultiplied().sampling(Sampling::LINEAR);
        if self.factor > 1 { pass.sized(self.size()).format(Format::Rgba16Float) } else { pass }
    }
}

/// Begins a chain that ends with the blurred picture, or its blurred highlights, at the reduction returned.
fn add_blur(steps: &mut Steps<'_>, radius: f32, mut threshold: Option<f32>) -> Result<Reduction> {
    Error::check_range("a blur's radius", radius, 0.0..=MAX_RADIUS)?;
    steps.begin_chain();
    let sigma = radius / 3.0;
    // A power of two, so that a radius that changes every frame needs few sizes of surface.
    let goal = 1 << ((sigma / MIN_SIGMA) as u32).max(1).ilog2();
    let (mut level, mut variance) = (Reduction::full(steps.size()), sigma * sigma);
    while level.factor < goal || threshold.is_some() {
        let by = (goal / level.factor).min(MAX_FACTOR);
        let next = Reduction { factor: level.factor * by, ..level };
        let reduce = |pass| {
            next.target(pass).uniform("u_mapping", next.mapping_to(level)).uniform("u_factor", by as f32)
        };
        match threshold.take() {
            Some(threshold) => {
                add_pass(steps, "bloom_extract", |pass| reduce(pass).uniform("u_threshold", threshold))
            }
            None => add_pass(steps, "blur_reduce", reduce),
        }
        if by > 1 {
            variance -= (2 * next.factor.pow(2) + level.factor.pow(2)) as f32 / 12.0;
        }
        level = next;
    }
    if goal > 1 {
        variance -= goal.pow(2) as f32 / 6.0;
    }
    let sigma = variance.sqrt() / goal as f32;
    for axis in Vec2::AXES {
        let line = |pass| level.target(pass).uniform("u_axis", axis).uniform("u_sigma", sigma);
        add_pass(steps, "blur_line", line);
    }
    Ok(level)
}
