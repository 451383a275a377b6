//! Which element of a vertex feeds which attribute.

use super::{Scalar, UniformType};
pub use crate::types::usage::Usage;
use crate::types::usage::colour_number;

/// One `attribute` of a vertex shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute {
    /// The author's name for it.
    pub name: String,
    /// 1 for `float` to 4 for `vec4`. For a matrix, those of one column.
    pub components: u8,
    /// More than 1 for matrices only. Each column takes a location.
    pub columns: u8,
    /// The kind of each component.
    pub scalar: Scalar,
    /// Whether any code that can run reads it.
    pub read: bool,
}

impl Attribute {
    /// What GameMaker takes this attribute's name to mean.
    pub fn usage(&self) -> Usage {
        Usage::of_name(&self.name)
    }

    /// Its type.
    pub fn ty(&self) -> UniformType {
        UniformType { scalar: self.scalar, rows: self.components, columns: self.columns }
    }

    /// Whether it is a `float` or a vector of them, which is all that a sprite has.
    pub(crate) fn is_float_vector(&self) -> bool {
        (self.scalar, self.columns) == (Scalar::Float, 1)
    }
}

/// Where an attribute's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feed {
    Element(usize),
    /// The first colour, which the layout lacks.
    White,
    /// The first texture coordinates, which the layout lacks.
    Zero,
    Missing,
}

#[cfg(feature = "compiler")]
impl Feed {
    /// What it is, if it is one of [`SPRITE_ELEMENTS`].
    pub(super) fn sprite_usage(self) -> Option<Usage> {
        if let Self::Element(index) = self { Some(SPRITE_ELEMENTS[index].1) } else { None }
    }
}

/// The elements of a sprite's vertices.
pub(crate) const SPRITE_ELEMENTS: [(&str, Usage); 3] =
    [("in_Position", Usage::Position), ("in_Colour", Usage::Colour), ("in_TextureCoord", Usage::TexCoord)];

/// Gives each attribute the element of its name, or else the one that GameMaker would.
pub(crate) fn bind_attributes(attributes: &[Attribute], elements: &[(&str, Usage)]) -> Vec<Feed> {
    let of_usage = |usage| (0..elements.len()).filter(move |&index| elements[index].1 == usage);
    let claimed = |index: &usize| attributes.iter().any(|attribute| attribute.name == elements[*index].0);
    let mut free_texcoords = of_usage(Usage::TexCoord).filter(|index| !claimed(index));
    let mut feed = |attribute: &Attribute| {
        if let Some(index) = elements.iter().position(|(name, _)| *name == attribute.name) {
            return Feed::Element(index);
        }
        let (element, absent) = match (attribute.usage(), colour_number(&attribute.name)) {
            (_, Some(0)) => (of_usage(Usage::Colour).next(), Feed::White),
            (_, Some(number)) => (of_usage(Usage::Colour).nth(number), Feed::Missing),
            (Usage::TexCoord, _) => {
                let first = matches!(attribute.name.as_str(), "in_TextureCoord" | "in_TextureCoord0");
                (free_texcoords.next(), if first { Feed::Zero } else { Feed::Missing })
            }
            (usage, _) => (of_usage(usage).next(), Feed::Missing),
        };
        element.map_or(absent, Feed::Element)
    };
    attributes.iter().map(&mut feed).collect()
}
