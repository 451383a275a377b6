//! The [`CommandList`]: all that replay needs to know about what was drawn, as plain data.
//!
//! A canvas fills it and the Vulkan layer reads it. `command_list` has the list and its limits, and `command` what is
//! in it. `spill` sends long batches straight to the GPU. `sort` and `regroup` each choose another order for the
//! commands, which `reorder` carries out. `detached` keeps a few draws beyond the life of their list.

#![forbid(unsafe_code)]

mod command;
mod command_list;
mod detached;
mod regroup;
mod reorder;
mod sort;
mod spill;

pub(crate) use command::{
    Batch, BatchState, Clear, Command, Geometry, MAX_TARGETS, ONE_CELL, Raster, Target, read_slots,
};
pub(crate) use command_list::CommandList;
pub(crate) use detached::DetachedDraws;
pub(crate) use regroup::Regrouper;
pub(crate) use sort::DepthSorter;
