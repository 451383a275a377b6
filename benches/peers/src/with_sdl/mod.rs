//! The peers built on SDL's 2D renderer, which runs no GameMaker shader and so draws only plain sprites.

mod back_end;
mod sprites;

use crate::common::run::Contender;
use crate::common::scene::Kind;
use sprites::{Calls, Sprites};

/// Those that work without a display. `vulkan` needs a surface.
const BACK_ENDS: [&std::ffi::CStr; 3] = [back_end::GPU, c"opengl", c"opengles2"];

pub fn contenders() -> [Contender; 2] {
    let on_each_back_end = |contender, calls| {
        BACK_ENDS.into_iter().fold(contender, |contender: Contender, back_end| {
            contender.setup(back_end.to_string_lossy(), move |scene| Sprites::new(back_end, scene, calls))
        })
    };
    [
        on_each_back_end(Contender::new("sdl3", &[Kind::Swarm, Kind::Pages]), Calls::PerSprite),
        on_each_back_end(Contender::new("sdl3-geometry", &[Kind::Swarm]), Calls::OneMesh),
    ]
}
