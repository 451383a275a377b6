//! What is to be recorded, whether the caller holds the renderer or a frame of it.

use ash::vk;

use super::textures::View;
use crate::{Error, Frame, HostImage, ImageAccess, Recording, Renderer, Result};

const TOO_LATE: &str =
    "this frame has drawn on its output, so only `finish` can submit it; call this before `gui`";

pub(super) enum Work<'a, 'r> {
    Pending(&'a mut Renderer),
    MidFrame(&'a mut Frame<'r>),
    /// The view is of the format and size that the frame's output has.
    EndOfFrame(&'a mut Frame<'r>, &'a View),
}

impl Work<'_, '_> {
    pub fn renderer(&mut self) -> &mut Renderer {
        match self {
            Self::Pending(renderer) => renderer,
            Self::MidFrame(frame) | Self::EndOfFrame(frame, _) => frame,
        }
    }

    pub fn accesses(&mut self) -> &[ImageAccess] {
        match self {
            Self::Pending(renderer) => renderer.accesses(),
            Self::MidFrame(frame) | Self::EndOfFrame(frame, _) => frame.accesses(),
        }
    }

    pub fn uses(&mut self, image: vk::Image) -> bool {
        self.accesses().iter().any(|access| access.image == image)
    }

    pub fn writes(&mut self, image: vk::Image) -> bool {
        self.accesses().iter().any(|access| access.image == image && access.written)
    }

    /// # Safety
    /// As for [`Renderer::record`], and the target is alive and in `COLOR_ATTACHMENT_OPTIMAL` when the commands run.
    pub unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<Recording> {
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Pending(renderer) => renderer.record(commands),
                Self::MidFrame(frame) => frame.record(commands).map_err(|error| match error {
                    Error::Invalid(_) => Error::Invalid(TOO_LATE.into()),
                    error => error,
                }),
                Self::EndOfFrame(frame, View { image, raw, .. }) => frame.record_in_place(
                    commands,
                    HostImage { image: *image, view: *raw, before: layout, after: layout },
                ),
            }
        }
    }
}
