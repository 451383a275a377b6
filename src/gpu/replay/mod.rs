//! Turns a command list into Vulkan commands.

mod barrier;
mod encode;
mod instance_slots;
mod mapped;
mod mipmaps;
mod plan;
mod stream;
mod timers;
mod transfer;

pub(super) use self::barrier::Barriers;
pub(super) use self::encode::Encoder;
pub(super) use self::mapped::SpillBuffer;
pub(super) use self::plan::{Operation, PlanScratch, Planner};
pub(super) use self::stream::{GrowableBuffer, Stream};
pub(super) use self::timers::Timers;
