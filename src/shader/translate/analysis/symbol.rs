//! What is known about one number while a shader runs as a full-screen pass.

use super::super::tree::Binary;

/// Coordinates are in the dialect's own orientation, and their payload is the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Number(f64),
    /// The same at every pixel.
    Uniform,
    Resolution(u8),
    /// The reciprocal of the resolution.
    TexelSize(u8),
    /// Part of the matrix from one space to another.
    Transform(Space, Space),
    /// This pixel's centre.
    Pixel(u8),
    /// `Pixel` over the resolution.
    Uv(u8),
    /// The vertex's position in a later space.
    Position(Space, u8),
    /// A linear function of `Pixel`, which interpolation therefore reproduces.
    Affine,
    /// `Pixel`, rounded down.
    Texel(u8),
    /// The sampler of the pass's input.
    Input,
    /// The alpha of some texel of the input.
    InputAlpha,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Object,
    World,
    View,
    Clip,
}

use Symbol::*;

/// Depths within this are sure not to be clipped by the default camera.
const SAFE_DEPTH: f64 = 1000.0;

impl Symbol {
    /// Its degree as a polynomial in the pixel's position; 2 for anything but a constant or a line.
    pub fn degree(self) -> u8 {
        match self {
            Number(_) | Uniform | Resolution(_) | TexelSize(_) | Transform(..) => 0,
            Pixel(_) | Uv(_) | Position(..) | Affine => 1,
            Texel(_) | Input | InputAlpha | Unknown => 2,
        }
    }

    pub fn of_degree(degree: u8) -> Self {
        match degree {
            0 => Uniform,
            1 => Affine,
            _ => Unknown,
        }
    }

    /// All that can be said of any function of these.
    pub fn function_of<'a>(symbols: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of_degree(2 * degree(symbols))
    }

    pub fn arithmetic(operator: Binary, left: Self, right: Self) -> Self {
        use Binary::{Add, Divide, Multiply, Subtract};
        match (operator, left, right) {
            (Add | Subtract, same, Number(0.0)) | (Multiply | Divide, same, Number(1.0)) => same,
            (Add, Number(0.0), same) | (Multiply, Number(1.0), same) => same,
            (Divide, Number(1.0), Resolution(axis)) => TexelSize(axis),
            (Divide, Pixel(axis), Resolution(same)) if axis == same => Uv(axis),
            (Multiply, Pixel(axis), TexelSize(same)) if axis == same => Uv(axis),
            (Multiply, Uv(axis), Resolution(same)) if axis == same => Pixel(axis),
            (Multiply, TexelSize(_) | Resolution(_), Pixel(_) | Uv(_)) => {
                Self::arithmetic(Multiply, right, left)
            }
            (Add | Subtract, ..) => Self::of_degree(left.degree().max(right.degree())),
            (Multiply, ..) => Self::of_degree(left.degree() + right.degree()),
            (Divide, ..) => Self::of_degree(left.degree() + 2 * right.degree()),
            _ => Self::function_of([&left, &right]),
        }
    }

    pub fn to_integer(self) -> Self {
        match self {
            Number(value) => Number(value.trunc()),
            Pixel(axis) => Texel(axis),
            Resolution(_) | Texel(_) => self,
            _ => Self::function_of([&self]),
        }
    }
}

pub fn degree<'a>(symbols: impl IntoIterator<Item = &'a Symbol>) -> u8 {
    symbols.into_iter().map(|symbol| symbol.degree()).max().unwrap_or(0)
}

pub fn position_in(space: Space) -> Vec<Symbol> {
    (0..4).map(|axis| Position(space, axis)).collect()
}

/// A matrix times a matrix or a vector, or a vector times a matrix.
pub fn matrix_product(left: &[Symbol], right: &[Symbol]) -> Vec<Symbol> {
    match (left, right) {
        (&[Transform(middle, to)], &[Transform(from, same)]) if middle == same => vec![Transform(from, to)],
        (&[Transform(Space::Object, to)], &[Pixel(0), Pixel(1), Number(z), Number(1.0)])
            if z.abs() <= SAFE_DEPTH =>
        {
            position_in(to)
        }
        (&[Transform(from, to)], _) if right == position_in(from) => position_in(to),
        _ => vec![Symbol::of_degree(degree(left) + degree(right))],
    }
}
