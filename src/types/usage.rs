//! What GameMaker takes the name of a vertex attribute to mean. Users find this in [`shader`](crate::shader).

/// What an element of a vertex is for. It decides which attribute the element feeds when no name matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// Feeds `in_Position`.
    Position,
    /// Feeds `in_Normal`.
    Normal,
    /// The first feeds `in_Colour` or `in_Colour0`, the second `in_Colour1`, and so on.
    Colour,
    /// These feed all other attributes, in the order that the shader declares them.
    TexCoord,
}

impl Usage {
    /// What GameMaker takes an attribute's name to mean.
    pub fn of_name(name: &str) -> Self {
        match name {
            "in_Position" | "in_Position0" => Self::Position,
            "in_Normal" | "in_Normal0" => Self::Normal,
            _ if colour_number(name).is_some() => Self::Colour,
            _ => Self::TexCoord,
        }
    }
}

/// The `n` of `in_Colour<n>`.
pub(crate) fn colour_number(name: &str) -> Option<usize> {
    let digits = name.strip_prefix("in_Colour").or_else(|| name.strip_prefix("in_Color"))?;
    if digits.is_empty() { Some(0) } else { digits.parse().ok() }
}
