//! The front door: [`Renderer`] and [`Frame`].
//!
//! A renderer is three parts: `Core` has the assets and the GPU, `Post` post-processes, and [`Outputs`] knows where
//! frames go. Its public methods stand here by topic, carry the documentation, and hand the work to those parts.
//! It does itself only what involves more than one of them, such as a submission.

#![deny(unsafe_code)]

// In the order that the documentation lists their methods.
mod basics;
mod frame;
mod sprites;

mod fonts;
mod layers;

#[expect(unsafe_code, reason = "a host makes promises that cannot be checked")]
mod buffers;
mod shaders;

mod context;
mod output;
mod post;

#[expect(unsafe_code, reason = "a host makes promises that cannot be checked")]
mod host;
#[expect(unsafe_code, reason = "a host makes promises that cannot be checked")]
mod keeping;

#[cfg(feature = "compiler")]
mod reload;

pub use context::{FrameCanvas, RendererContext};
pub use frame::{Frame, Presented};
pub use host::HostImage;
pub use output::{Output, OutputOptions};
#[cfg(feature = "compiler")]
pub use reload::{HotReload, Reload, Reloaded};

use self::output::Outputs;
use crate::Result;
use crate::core::Core;
use crate::post::Post;

/// Owns sprites, surfaces, shaders and outputs, and turns what is drawn into Vulkan commands.
///
/// It is `Send` and `Sync`. Its handles are small `Copy` values that mean nothing to another renderer.
pub struct Renderer {
    /// First, so that it waits for the GPU before the outputs' swapchains are dropped.
    core: Core,
    post: Post,
    outputs: Outputs,
}

impl Renderer {
    /// Submits the list, and says whether a window's image was drawn. With `last`, that image is then ready to present.
    fn flush(&mut self, last: bool) -> Result<bool> {
        self.post.roll_back_lost(&mut self.core);
        self.device().check_not_adopted()?;
        let result = self.outputs.submit(&mut self.core, last);
        self.start_next_list(result.is_ok());
        result
    }

    /// Follows every submission or recording, and every failed attempt at one.
    fn start_next_list(&mut self, recorded: bool) {
        self.core.start_next_list(recorded);
        self.outputs.has_draws = false;
        self.post.end_submission(&mut self.core);
    }

    /// The core, for a call that uploads. Earlier uploads are submitted first if they are large, so that a long
    /// run of loading does not pile up in memory.
    fn core_for_upload(&mut self) -> Result<&mut Core> {
        if self.core.has_large_uploads() {
            self.flush(false)?;
        }
        Ok(&mut self.core)
    }

    /// Makes something of each item. If one fails, those before it are freed again.
    fn make_all<T, H>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Result<H>,
        free: fn(&mut Self, H) -> Result<()>,
    ) -> Result<Vec<H>> {
        let mut made = Vec::new();
        match items.into_iter().try_for_each(|item| make(self, item).map(|handle| made.push(handle))) {
            Ok(()) => Ok(made),
            Err(error) => made.into_iter().try_for_each(|handle| free(self, handle)).and(Err(error)),
        }
    }
}

crate::error::debug_showing!(Renderer, device: |it| it.device());
