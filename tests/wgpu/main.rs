//! ashfx inside a wgpu engine. Each test runs on a device that wgpu made by default, and on one from `request_device`.
//!
//! With `ASHFX_UNVALIDATED` set, they run without the validation layer, for a GPU whose machine lacks it.

#[allow(dead_code, reason = "shared with the other tests")]
#[path = "../all/common.rs"]
mod common;
#[cfg(all(feature = "winit", target_os = "linux"))]
#[allow(dead_code, reason = "shared with the other tests")]
#[path = "../all/window/display.rs"]
mod display;
mod host;
#[path = "../all/intercept.rs"]
mod intercept;
#[path = "../all/scene.rs"]
mod scene;

mod buffers;
mod devices;
mod engine;
mod faults;
mod frames;
mod lifetimes;
mod textures;
#[cfg(all(feature = "winit", target_os = "linux"))]
mod window;
