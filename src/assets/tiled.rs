//! A sprite that repeats over a rectangle.

use glam::Vec2;

use super::Sprite;
use crate::types::{Rect, Tint, tint_options};

impl Sprite {
    /// A draw that repeats the sprite over a rectangle, starting at its top left corner.
    pub fn tiled(self, over: Rect) -> Tiled {
        Tiled { over: Some(over), ..self.tiled_over_view() }
    }

    /// A draw that repeats the sprite over all that the camera sees, starting at (0, 0) in the room.
    #[doc(alias = "draw_sprite_tiled")]
    pub fn tiled_over_view(self) -> Tiled {
        Tiled { sprite: self, over: None, offset: Vec2::ZERO, scale: Vec2::ONE, tint: Tint::WHITE }
    }
}

/// What [`Sprite::tiled`] and [`Sprite::tiled_over_view`] make. A shader sees each tile as the sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Tiled {
    pub(crate) sprite: Sprite,
    pub(crate) over: Option<Rect>,
    pub(crate) offset: Vec2,
    pub(crate) scale: Vec2,
    pub(crate) tint: Tint,
}

impl Tiled {
    tint_options!();

    /// With the pattern moved by this much in the room, as for scrolling.
    pub fn offset(self, offset: impl Into<Vec2>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// With each tile scaled by one factor.
    pub fn scaled(self, factor: f32) -> Self {
        self.scaled_by(Vec2::splat(factor))
    }

    /// With each tile scaled along each axis. A negative factor mirrors.
    pub fn scaled_by(self, factors: impl Into<Vec2>) -> Self {
        Self { scale: self.scale * factors.into(), ..self }
    }
}
