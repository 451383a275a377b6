//! Decides whether two renderers drew the same picture.
//!
//! They cannot match exactly: a corner that rounds to another subpixel moves an edge, or picks the next
//! texel, and merged passes skip the rounding between them.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::common::scene::CLEAR;

/// A pixel differs when some channel is off by more than this, of 255.
pub const LEVELS: u8 = 3;
/// Pictures agree when at most this share of their drawn pixels differ.
pub const SHARE: f64 = 0.01;

/// The share of drawn pixels that differ. Leaving out the background keeps a thin scene from passing on
/// its emptiness.
pub fn differing_share(first: &Path, second: &Path) -> Result<f64> {
    let load = |path: &Path| image::open(path).with_context(|| format!("cannot read {}", path.display()));
    let (a, b) = (load(first)?.into_rgba8(), load(second)?.into_rgba8());
    ensure!(a.dimensions() == b.dimensions(), "{} and {} differ in size", first.display(), second.display());

    let (mut drawn, mut differing) = (0_u32, 0_u32);
    for (a, b) in a.pixels().zip(b.pixels()).filter(|(a, b)| a.0 != CLEAR || b.0 != CLEAR) {
        drawn += 1;
        differing += u32::from(a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > LEVELS));
    }
    ensure!(drawn > 0, "nothing was drawn in {} or {}", first.display(), second.display());
    Ok(f64::from(differing) / f64::from(drawn))
}
