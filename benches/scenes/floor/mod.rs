//! The least that Vulkan asks for: one copy of ready records, and one draw.
//!
//! Which memory and which kind of draw are fastest depends on the card, so every pairing is timed.

mod device;
mod objects;
mod pipeline;
mod renderer;
mod transfer;

use std::rc::Rc;

use anyhow::Result;

use crate::common::run::Contender;
use crate::common::scene::Kind;
use device::Gpu;
use renderer::Floor;

pub const NAME: &str = "floor";

/// How the records reach the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    /// Written straight into device memory.
    Mapped,
    /// Written to host memory, and read from there by the shaders.
    Host,
    /// Written to host memory, and copied to device memory by the GPU.
    Staged,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Quads {
    /// An instance of a four-vertex strip each.
    Instanced,
    /// One long list, through a fixed index buffer.
    Indexed,
}

pub fn contender() -> Result<Contender> {
    let gpu = Rc::new(Gpu::new()?);
    let mut contender = Contender::new(
        NAME,
        &[Kind::Swarm, Kind::Pages, Kind::Effects, Kind::Crowd, Kind::Room, Kind::Smoke],
    );
    for route in [Route::Mapped, Route::Host, Route::Staged] {
        for quads in [Quads::Instanced, Quads::Indexed] {
            let gpu = gpu.clone();
            let label = format!("{route:?}, {quads:?}").to_lowercase();
            contender = contender.setup(label, move |scene| Floor::new(gpu.clone(), scene, route, quads));
        }
    }
    Ok(contender)
}
