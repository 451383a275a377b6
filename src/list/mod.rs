//! The [`CommandList`]: all that replay needs to know about what was drawn, as plain data.
//!
//! A canvas fills it and the Vulkan layer reads it. `command_list` has the list and its limits, and `command` what is
//! in it. `spill` sends long batches straight to the GPU. `sort` puts commands in order of depth, or in the order that
//! `regroup` chooses. `style` turns settings into data that each sprite carries, and `mix` decides which such sprites
//! share a draw call. `timer_names` numbers timed passes.

#![forbid(unsafe_code)]

mod command;
mod command_list;
mod mix;
mod regroup;
mod sort;
mod spill;
mod style;
mod timer_names;

pub(crate) use command::{
    Batch, BatchState, Clear, Command, Geometry, MAX_TARGETS, ONE_CELL, Raster, StorageBindings, Styling,
    Target, UNIFORM_BLOCK_AREA, read_slots, strip_length,
};
pub(crate) use command_list::{CommandList, DetachedDraws};
pub(crate) use mix::{Linker, Mixer};
pub(crate) use regroup::Regrouper;
pub(crate) use sort::DepthSorter;
pub(crate) use spill::LONG_STREAM;
pub(crate) use style::{Look, Scissor, is_small, program_bits};
