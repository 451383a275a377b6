//! Rectangles, from the top left with y down, and how a picture is fitted into one.

use std::fmt;

use glam::{IVec2, UVec2, Vec2};

/// A rectangle with fractional edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The bounds of no points, from which any union starts.
    pub(crate) const NOWHERE: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    /// From its top left corner and size.
    #[inline]
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    /// From its top left corner and size, as vectors.
    #[inline]
    pub fn at(position: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        let min = position.into();
        Self { min, max: min + size.into() }
    }

    /// From left, top, right and bottom.
    #[inline]
    pub(crate) const fn of_edges([left, top, right, bottom]: [f32; 4]) -> Self {
        Self { min: Vec2::new(left, top), max: Vec2::new(right, bottom) }
    }

    /// The bounds of some points.
    #[inline]
    pub(crate) fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::NOWHERE, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// With `change` applied to its top left and bottom right corners.
    #[inline(always)]
    pub(crate) fn map(self, change: impl Fn(Vec2) -> Vec2) -> Self {
        Self { min: change(self.min), max: change(self.max) }
    }

    /// Its width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    #[inline]
    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Whether the point is inside; the right and bottom edges are not.
    pub fn contains(self, point: impl Into<Vec2>) -> bool {
        let point = point.into();
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// Larger by `margin` on every side.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Moved by `offset`.
    #[inline]
    #[must_use]
    pub fn moved(self, offset: Vec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// What both rectangles cover, if anything.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let common = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        common.min.cmplt(common.max).all().then_some(common)
    }

    /// Left, top, right, bottom.
    #[inline]
    pub const fn edges(self) -> [f32; 4] {
        [self.min.x, self.min.y, self.max.x, self.max.y]
    }

    /// Top left, top right, bottom right, bottom left.
    #[inline]
    pub const fn corners(self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PixelRect {
    /// The top left pixel.
    pub position: IVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl PixelRect {
    /// From its top left corner and size.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { position: IVec2::new(x, y), size: UVec2::new(width, height) }
    }

    /// All of a picture of this size.
    pub const fn of_size(size: UVec2) -> Self {
        Self { position: IVec2::ZERO, size }
    }

    /// What both rectangles cover, if anything.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.position.max(other.position), self.end().min(other.end()));
        min.cmplt(max).all().then(|| Self { position: min, size: max.wrapping_sub(min).as_uvec2() })
    }

    /// The first pixel past its bottom right corner.
    pub fn end(self) -> IVec2 {
        self.position.saturating_add_unsigned(self.size)
    }

    pub(crate) fn moved(self, offset: IVec2) -> Self {
        Self { position: self.position + offset, ..self }
    }

    pub(crate) fn grown(self, margin: u32) -> Self {
        Self { position: self.position - margin as i32, size: self.size + 2 * margin }
    }
}

impl fmt::Display for PixelRect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at ({}, {})", self.size.x, self.size.y, self.position.x, self.position.y)
    }
}

impl From<PixelRect> for Rect {
    #[inline]
    fn from(rect: PixelRect) -> Self {
        Self::at(rect.position.as_vec2(), rect.size.as_vec2())
    }
}

/// How the application surface fills its output. What it leaves uncovered is black.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scaling {
    /// Over all of it.
    Stretch,
    /// As large as fits without changing shape, centred.
    #[default]
    KeepAspect,
    /// The largest whole multiple that fits, centred and unfiltered; like `KeepAspect` if none does.
    Integer,
}

impl Scaling {
    /// The rectangle that a picture of size `picture` takes in an output of size `output`.
    pub fn place(self, picture: UVec2, output: UVec2) -> PixelRect {
        let fit = (output.as_dvec2() / picture.as_dvec2()).min_element();
        let size = match self {
            Self::Stretch => output,
            Self::Integer if fit >= 1.0 => picture * fit as u32,
            Self::Integer | Self::KeepAspect => {
                (picture.as_dvec2() * fit).round().as_uvec2().max(UVec2::ONE).min(output)
            }
        };
        PixelRect { position: ((output - size) / 2).as_ivec2(), size }
    }
}

/// Where the x axis of something at this angle points. Like the vertex stage, it is exact at multiples of 90 degrees.
#[inline]
pub(crate) fn direction(degrees: f32) -> Vec2 {
    if degrees == 0.0 {
        return Vec2::X;
    }
    let quarters = (degrees / 90.0).round();
    let axis = [Vec2::X, Vec2::NEG_Y, Vec2::NEG_X, Vec2::Y][(quarters as i64 & 3) as usize];
    axis.rotate(Vec2::from_angle((90.0 * quarters - degrees).to_radians()))
}
