//! The [`CommandList`]: all that replay needs to know about what was drawn, as plain data.
//!
//! A canvas fills it and the Vulkan layer reads it. `command_list` has the list and its limits, and `command` what is
//! in it. `spill` sends long batches straight to the GPU. `sort` puts commands in order of depth, or in the order that
//! `regroup` chooses.

#![forbid(unsafe_code)]

mod command;
mod command_list;
mod regroup;
mod sort;
mod spill;

pub(crate) use command::{
    Batch, BatchState, Clear, Command, Geometry, MAX_TARGETS, ONE_CELL, Raster, StorageBindings, Target,
    read_slots, strip_length,
};
pub(crate) use command_list::{CommandList, DetachedDraws};
pub(crate) use regroup::Regrouper;
pub(crate) use sort::DepthSorter;
