//! Sprites and animations, and the ways to place one.

use std::time::Duration;

use glam::Vec2;

use super::SpriteInfo;
use crate::shader::abi::Instance;
use crate::types::{Colour, Rect, Tint, builder_methods, handles, tint_options};

handles! {
    /// A picture on the GPU: part of a texture page, or a texture of its own.
    pub struct Sprite;
}

impl Sprite {
    /// A draw with the sprite's origin at `position`.
    #[inline(always)]
    #[doc(alias("draw_sprite", "draw_sprite_ext", "draw_surface"))]
    pub fn at(self, position: impl Into<Vec2>) -> Draw {
        let position = position.into();
        Draw { sprite: self, position, scale: Vec2::ONE, degrees: 0.0, tint: Tint::WHITE, detail: () }
    }

    /// A draw that stretches the sprite over a rectangle, whatever its origin.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[doc(alias = "draw_sprite_stretched")]
    pub fn stretched(self, over: Rect) -> Draw<Detail> {
        self.at(over.min).origin(Vec2::ZERO).sized(over.size())
    }

    /// A draw that repeats the sprite over a rectangle, starting at its top left corner.
    pub fn tiled(self, over: Rect) -> Tiled {
        Tiled { over: Some(over), ..self.tiled_over_view() }
    }

    /// A draw that repeats the sprite over all that the camera sees, starting at (0, 0) in the room.
    #[doc(alias = "draw_sprite_tiled")]
    pub fn tiled_over_view(self) -> Tiled {
        Tiled { sprite: self, over: None, offset: Vec2::ZERO, scale: Vec2::ONE, tint: Tint::WHITE }
    }

    /// A draw with these corners: top left, top right, bottom right, bottom left.
    #[doc(alias = "draw_sprite_pos")]
    pub fn quad(self, corners: [Vec2; 4]) -> Draw<Detail> {
        self.at(Vec2::ZERO).detailed(|detail| detail.quad = Some(corners))
    }
}

/// A picture that can be drawn to as well as drawn. It starts transparent and keeps its pixels until freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface(pub(crate) Sprite);

impl Surface {
    /// The inverse of [`Surface::sprite`]. A sprite that is no surface gives a stale one.
    #[inline]
    pub fn from_sprite(sprite: Sprite) -> Self {
        Self(sprite)
    }

    /// The surface as something to draw or sample.
    #[inline]
    pub fn sprite(self) -> Sprite {
        self.0
    }

    /// A draw with the surface's top left corner at `position`.
    #[inline]
    pub fn at(self, position: impl Into<Vec2>) -> Draw {
        self.0.at(position)
    }
}

impl From<Surface> for Sprite {
    #[inline]
    fn from(surface: Surface) -> Self {
        surface.0
    }
}

/// The frames of an animated sprite.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Animation {
    /// The frames, in order.
    pub frames: Vec<Sprite>,
}

impl Animation {
    /// The frame at a fractional index, which wraps around as `image_index` does.
    pub fn frame(&self, index: f32) -> Sprite {
        let wrapped = (index.floor() as i64).checked_rem_euclid(self.frames.len() as i64);
        wrapped.map(|index| self.frames[index as usize]).unwrap_or_default()
    }
}

/// A sprite, placed: scaled about its origin, then rotated, then moved.
///
/// The rarer options turn it into a `Draw<Detail>`, so that the common kind stays in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct Draw<D = ()> {
    pub(crate) sprite: Sprite,
    pub(crate) position: Vec2,
    pub(crate) scale: Vec2,
    pub(crate) degrees: f32,
    pub(crate) tint: Tint,
    pub(crate) detail: D,
}

/// The rarer options of a [`Draw`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Detail {
    pub(crate) origin: Option<Vec2>,
    pub(crate) part: Option<Rect>,
    pub(crate) size: Option<Vec2>,
    pub(crate) margin: f32,
    pub(crate) grid: Option<[u16; 2]>,
    pub(crate) colours: Option<[Colour; 4]>,
    pub(crate) quad: Option<[Vec2; 4]>,
}

impl Detail {
    /// Its origin and size, unless it has more than those.
    #[inline(always)]
    pub(crate) fn as_resizing(&self) -> Option<(Option<Vec2>, Option<Vec2>)> {
        match *self {
            Self { origin, size, part: None, margin: 0.0, grid: None, colours: None, quad: None } => {
                Some((origin, size))
            }
            _ => None,
        }
    }

    /// The width and height that it gives a sprite, before any scale.
    pub(crate) fn extent(&self, info: &SpriteInfo) -> Vec2 {
        let of_quad = |[a, b, c, d]: [Vec2; 4]| {
            Vec2::new(a.distance(b).max(d.distance(c)), a.distance(d).max(b.distance(c)))
        };
        self.quad.map(of_quad).or(self.size).unwrap_or(self.part.unwrap_or(info.frame()).size()).abs()
    }
}

impl From<()> for Detail {
    #[inline]
    fn from((): ()) -> Self {
        Self::default()
    }
}

impl<D: Into<Detail>> Draw<D> {
    builder_methods! {
        /// Scaled by one factor.
        pub fn scaled(self, factor: f32) => self.scale *= factor;
        /// Scaled along each axis. A negative factor mirrors.
        pub fn scaled_by(self, factors: impl Into<Vec2>) => self.scale *= factors.into();
        /// At this angle, counter-clockwise on screen.
        pub fn rotated(self, degrees: f32) => self.degrees = degrees;
    }

    /// Mirrored about the origin: left to right, top to bottom, or both.
    #[inline(always)]
    pub fn mirrored(self, x: bool, y: bool) -> Self {
        self.scaled_by([x, y].map(|mirror| if mirror { -1.0 } else { 1.0 }))
    }

    tint_options!();

    /// About another origin, in pixels from the top left of what is drawn.
    #[inline]
    pub fn origin(self, origin: impl Into<Vec2>) -> Draw<Detail> {
        self.detailed(|detail| detail.origin = Some(origin.into()))
    }

    /// Only this rectangle of the sprite's pixels. Its top left corner becomes the origin.
    #[inline]
    #[doc(alias("draw_sprite_part", "draw_sprite_general"))]
    pub fn part(self, part: Rect) -> Draw<Detail> {
        self.detailed(|detail| detail.part = Some(part))
    }

    /// Stretched to this size, before any scale.
    #[inline]
    pub fn sized(self, size: impl Into<Vec2>) -> Draw<Detail> {
        self.detailed(|detail| detail.size = Some(size.into()))
    }

    /// With room on every side for an outline or a blur, in the sprite's pixels. Whatever the shader
    /// reads outside the sprite is transparent.
    #[inline]
    pub fn margin(self, pixels: f32) -> Draw<Detail> {
        self.detailed(|detail| detail.margin = pixels)
    }

    /// Cut into cells, so that a vertex shader can bend it. Neighbouring draws batch if their grids are equal.
    #[inline]
    pub fn grid(self, columns: u16, rows: u16) -> Draw<Detail> {
        self.detailed(|detail| detail.grid = Some([columns, rows]))
    }

    /// With a colour for each corner: top left, top right, bottom right, bottom left.
    #[inline]
    #[doc(alias = "corner_colors")]
    pub fn corner_colours(self, colours: [Colour; 4]) -> Draw<Detail> {
        self.detailed(|detail| detail.colours = Some(colours))
    }

    #[inline(always)]
    pub(crate) fn detailed(self, change: impl FnOnce(&mut Detail)) -> Draw<Detail> {
        let Self { sprite, position, scale, degrees, tint, detail } = self;
        let mut detail = detail.into();
        change(&mut detail);
        Draw { sprite, position, scale, degrees, tint, detail }
    }

    #[inline(always)]
    pub(crate) fn instance(&self, shape: u32) -> Instance {
        let (position, scale) = (self.position.into(), self.scale.into());
        Instance { position, scale, degrees: self.degrees, colour: self.tint.packed(), shape, record: 0 }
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

    builder_methods! {
        /// With the pattern moved by this much in the room, as for scrolling.
        pub fn offset(self, offset: impl Into<Vec2>) => self.offset = offset.into();
        /// With each tile scaled by one factor.
        pub fn scaled(self, factor: f32) => self.scale *= factor;
        /// With each tile scaled along each axis. A negative factor mirrors.
        pub fn scaled_by(self, factors: impl Into<Vec2>) => self.scale *= factors.into();
    }
}

/// The frames of an animated sprite, and how long each shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimedAnimation {
    /// The frames, which [`Animation::frame`] finds by index.
    pub animation: Animation,
    /// One for each frame.
    pub delays: Vec<Duration>,
}

impl TimedAnimation {
    /// How long it takes to play once.
    pub fn duration(&self) -> Duration {
        self.delays.iter().sum()
    }

    /// The frame that shows this many seconds after the start, as it plays over and over.
    pub fn frame_at(&self, seconds: impl Into<f64>) -> Sprite {
        // Whole microseconds keep a time such as 0.3 from falling just short of its frame.
        let micros = (seconds.into() * 1e6).round() as i128;
        let mut left = micros.checked_rem_euclid(self.duration().as_micros() as i128).unwrap_or(0);
        let index = self.delays.iter().position(|delay| {
            left -= delay.as_micros() as i128;
            left < 0
        });
        self.animation.frame(index.unwrap_or(0) as f32)
    }
}
