//! Where the application surface goes in a window of another size.

use glam::UVec2;

use super::PixelRect;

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
