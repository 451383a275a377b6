//! Drawing inside an engine that stands on wgpu, in safe code. See [the manual](crate::manual::wgpu).

// `renderer` has the public types. Each lends an ordinary renderer or frame, and keeps a `Link` beside it, which submits
// its `work` (`link`) and follows what crosses over (`sharing`, `buffers`). Below that, `open`, `device`, `textures` and
// `preparation` make the calls to wgpu.
//
// That loan means that safe code can take the ordinary renderer away. It stays harmless, since it holds the device,
// waits when it is dropped, and records only through unsafe calls. `Link` refuses to record with any other.

/// Returns early with [`Error::Invalid`](crate::Error::Invalid) unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}

mod buffers;
mod device;
mod link;
mod open;
mod preparation;
mod renderer;
mod sharing;
mod textures;
mod work;

/// The version that ashfx was built with.
pub use wgpu;

pub use self::open::{add_features, request_device};
pub use self::renderer::{Alpha, Frame, Renderer};
