//! What this benchmark and the `peers` package share: the scenes, and how a renderer is timed on them.

#![allow(dead_code, reason = "each of the two programs uses a different part")]

mod art;
pub mod record;
pub mod run;
pub mod scene;
pub mod shaders;
pub mod timing;
