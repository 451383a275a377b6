//! What became of each pass, and why.

use std::fmt;
use std::sync::Arc;

use crate::shader::Obstacle;

/// Why a pass did not merge, or was drawn. Cloning one never allocates.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Hindrance {
    #[error("that is switched off")]
    SwitchedOff,
    #[error("{0}")]
    Code(Obstacle),
    #[error("{0}")]
    Link(Arc<Obstacle>),
    #[error("it is the first")]
    First,
    #[error("it, or the pass before, is part of a Shadertoy project")]
    Project,
    #[error("it only copies")]
    Copy,
    #[error("its input is not the pass before")]
    OtherInput,
    #[error("the result of the pass before is needed elsewhere")]
    Shared,
    #[error("its size differs from that of the pass before")]
    Size,
    #[error("the pass before does not store Rgba8")]
    Format,
    #[error("it and a pass before differ in keeping a Shadertoy shader's alpha")]
    Alpha,
    #[error("it works on premultiplied colour, or has samplers and follows a pass that does")]
    Premultiplied,
    #[error("the passes before it fill one shader")]
    Length,
    #[error("it filters or wraps its input, away from its own pixel")]
    Filter,
    #[error("a texture is read with mipmaps")]
    Mipmaps,
    #[error("a larger input is read unfiltered on the edges of its texels, where rounding picks the side")]
    TexelEdges,
    #[error("its target is not a storage image")]
    Target,
    #[error("it is too small to gain")]
    Small,
    #[error("that is not known to be faster on this device")]
    Device,
}

/// `Ok` if the optimisation applies.
pub(super) type Verdict = Result<(), Hindrance>;

/// The hindrance, unless the condition holds.
pub(super) fn require(holds: bool, otherwise: Hindrance) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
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

#[derive(Default)]
pub(super) struct Reports {
    pub pending: Vec<PassReport>,
    last: Vec<PassReport>,
}

impl Reports {
    pub fn publish(&mut self) {
        if !self.pending.is_empty() {
            self.last.clear();
            self.last.append(&mut self.pending);
        }
    }

    pub fn last(&self) -> &[PassReport] {
        &self.last
    }
}
