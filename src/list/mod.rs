//! The command list as plain data, and what reorders it.

mod command;
mod excerpt;
mod regroup;
mod sort;
mod spill;

pub(crate) use command::{
    Batch, Clear, Command, Geometry, MAX_TARGETS, MeshRange, ONE_CELL, Raster, Setup, Target, UNLISTED,
    VertexSource, read_slots,
};
pub(crate) use excerpt::Excerpt;
pub(crate) use regroup::Regrouper;
pub(crate) use sort::Sorter;
pub(crate) use spill::{LONG_BATCH, Spill};
