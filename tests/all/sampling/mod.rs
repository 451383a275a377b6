//! A draw shows the texels that were asked for, whole, and no others.

mod edges;
mod neighbours;
mod placement;

use ashfx::glam::Vec2;
use ashfx::*;

use crate::common::*;

const FILTERS: [Filter; 5] =
    [Filter::Nearest, Filter::Linear, Filter::NearestMipmap, Filter::Mipmap, Filter::Anisotropic];

fn mipmapped() -> SpriteOptions {
    SpriteOptions { mipmaps: true, ..SpriteOptions::default() }
}

fn clamped(filter: Filter) -> Sampling {
    Sampling { filter, wrap: Wrap::Clamp }
}
