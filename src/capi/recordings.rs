//! Recording into a host's command buffers, and its reports on what became of them.

use ash::vk::ImageLayout as VkImageLayout;

use super::prelude::*;
use crate::{HostImage, Recording};

/// All that was drawn since the last one, as Vulkan commands. A renderer's recordings run once each, on one queue, in
/// the order that they were made. The host reports on each, and at most 64 can be unfinished.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AshfxRecording {
    pub renderer: u64,
    /// From 1.
    pub number: u64,
}

impl From<Recording> for AshfxRecording {
    fn from(recording: Recording) -> Self {
        let [renderer, number] = recording.to_bits();
        Self { renderer, number }
    }
}

impl From<AshfxRecording> for Recording {
    fn from(AshfxRecording { renderer, number }: AshfxRecording) -> Self {
        Self::from_bits([renderer, number])
    }
}

/// Records pending uploads, readbacks and draws on surfaces. In mid-frame, before anything is drawn on the output, it
/// lets the host's commands go between ashfx's passes.
///
/// `commands` is a primary command buffer that is recording, outside any pass. Its bound pipeline, descriptor sets,
/// push constants, vertex and index buffers and dynamic state are lost. After an error it is untouched, and only the
/// draws are lost. All of this holds for the next two calls too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_record(
    renderer: Option<&mut AshfxRenderer>,
    commands: VkCommandBuffer,
    recording: *mut AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| unsafe {
        let (recording, commands) = (out(recording, "recording")?, real(commands, "commands")?);
        let made = match context.has_frame() {
            true => context.in_frame(|frame| frame.record(commands))?,
            false => context.renderer_mut().record(commands),
        };
        *recording = made?.into();
        Ok(())
    })
}

/// Ends the frame, even if it fails, and records it with all that is pending onto the host's image. That is a
/// single-sampled colour attachment as its output describes it, and goes from the layout `before` to `after`. The
/// barriers around it wait for, and hold up, all other commands. `VK_IMAGE_LAYOUT_UNDEFINED` discards its pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_record_to(
    renderer: Option<&mut AshfxRenderer>,
    commands: VkCommandBuffer,
    image: VkImage,
    view: VkImageView,
    before: VkImageLayout,
    after: VkImageLayout,
    recording: *mut AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| unsafe {
        let (frame, recording) = (context.end_frame(), out(recording, "recording")?);
        let (image, view) = (real(image, "image")?, real(view, "view")?);
        let target = HostImage { image, view, before: defined(before)?, after: defined(after)? };
        *recording = frame?.record_to(real(commands, "commands")?, target)?.into();
        Ok(())
    })
}

/// Ends the frame, even if it fails, and records all but its draws on the output. Call it before opening the pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_record_for_pass(
    renderer: Option<&mut AshfxRenderer>,
    commands: VkCommandBuffer,
    recording: *mut AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| unsafe {
        let (frame, recording) = (context.end_frame(), out(recording, "recording")?);
        *recording = frame?.record_for_pass(real(commands, "commands")?)?.into();
        Ok(())
    })
}

/// Records the draws that `ashfx_record_for_pass` held back. `commands` is inside a pass that is as the output's
/// `AshfxHostPass` says, and runs ahead of any later recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_record_in_pass(
    renderer: Option<&mut AshfxRenderer>,
    commands: VkCommandBuffer,
    recording: AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| unsafe {
        Ok(context.renderer_mut().record_in_pass(recording.into(), real(commands, "commands")?)?)
    })
}

/// Reports that a recording, and all before it, have been submitted. It returns the first bad draw since the last
/// such report, so that draws need not be checked one by one; the report then counts all the same.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_submitted(
    renderer: Option<&mut AshfxRenderer>,
    recording: AshfxRecording,
) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.renderer_mut().submitted(recording.into())?))
}

/// Reports that a recording, and the later ones so far, will never be submitted. Their draws are lost, and nothing
/// else: uploads, copies and readbacks go with the next recording, and players and chains are as they were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_discarded(
    renderer: Option<&mut AshfxRenderer>,
    recording: AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| Ok(unsafe { context.renderer_mut().discarded(recording.into()) }?))
}

/// Reports that the GPU is done with a recording and all before it, as a fence or a semaphore has shown. What was
/// freed is destroyed, and readbacks and timings arrive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_finished(
    renderer: Option<&mut AshfxRenderer>,
    recording: AshfxRecording,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| Ok(unsafe { context.renderer_mut().finished(recording.into()) }?))
}
