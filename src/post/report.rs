//! What became of each pass, and why.

use std::fmt;
use std::sync::Arc;

use crate::shader::Obstacle;

/// Why a pass did not merge, or was drawn. Cloning one never allocates.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Hindrance {
    #[error("{0}")]
    Rule(&'static str),
    #[error("{0}")]
    Code(Obstacle),
    #[error("{0}")]
    Link(Arc<Obstacle>),
}

// The rules that apply in more than one place.
pub(super) const SWITCHED_OFF: &str = "that is switched off";
pub(super) const FIRST: &str = "it is the first";
pub(super) const IN_PROJECT: &str = "it, or the pass before, is part of a Shadertoy project";
pub(super) const MIPMAPS: &str = "a texture is read with mipmaps";
pub(super) const TEXEL_EDGES: &str =
    "a larger input is read unfiltered on the edges of its texels, where rounding picks the side";

/// `Ok` if the optimisation applies.
pub(super) type Verdict = Result<(), Hindrance>;

/// The hindrance, unless the condition holds.
pub(super) fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Hindrance::Rule(otherwise)) }
}

/// How one pass ran. `Display` gives it as a sentence.
#[derive(Clone, Debug)]
pub struct PassReport {
    pub(super) name: Arc<str>,
    pub(super) merged: Verdict,
    pub(super) compute: Verdict,
}

impl PassReport {
    /// The pass's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it ran in one shader with the pass before it, or else why not.
    pub fn merged(&self) -> Result<(), String> {
        self.merged.clone().map_err(|hindrance| hindrance.to_string())
    }

    /// Whether it ran as compute, or else why not.
    pub fn computed(&self) -> Result<(), String> {
        self.compute.clone().map_err(|hindrance| hindrance.to_string())
    }
}

impl fmt::Display for PassReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.merged {
            Ok(()) => write!(f, "{}: merged with the pass before; ", self.name)?,
            Err(hindrance) => write!(f, "{}: not merged, as {hindrance}; ", self.name)?,
        }
        match &self.compute {
            Ok(()) => f.write_str("compute"),
            Err(hindrance) => write!(f, "not compute, as {hindrance}"),
        }
    }
}
