//! What applies to later draws: `state` lists it, and the other files have the canvas's methods that change it.

mod setters;
mod shaping;
mod state;
mod targets;

pub use shaping::{Grid, Shaping};
pub use state::{ShadertoyAlpha, State};
