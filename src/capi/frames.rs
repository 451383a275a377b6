//! Beginning a frame, and the clock that shaders see.

use super::prelude::*;
use crate::Inputs;

/// Begins a frame, which ends in `ashfx_record_to`, `ashfx_record_for_pass` or `ashfx_abandon_frame`. In between, the
/// order is the picture, `ashfx_post`, and the GUI, and each is optional. A frame that has no picture keeps the pixels
/// of the host's image.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_begin_frame(
    renderer: Option<&mut AshfxRenderer>,
    output: AshfxOutput,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.begin_frame(key.open(output))?))
}

/// Makes a surface the frame's picture, in place of the application surface. To post-process the host's scene, import
/// that as a surface and show it. This ends the canvas.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_show(renderer: Option<&mut AshfxRenderer>, surface: AshfxSurface) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.show(key.surface(surface))?))
}

/// Ends the open frame, if there is one, and shows nothing. Its draws on surfaces go with the next recording.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_abandon_frame(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    with(renderer, |context, _| {
        drop(context.end_frame());
        Ok(())
    })
}

/// What `ash_Time`, `iTime`, `iMouse` and their kin read.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxInputs {
    pub struct_size: usize,
    /// Seconds since the start.
    pub time: f64,
    /// Seconds since the last frame, by which players advance.
    pub time_delta: f32,
    /// The frame's number, from 0.
    pub frame: i32,
    /// `iMouse`: pixels from the bottom left, as Shadertoy defines them.
    pub mouse: [f32; 4],
    /// `iDate`: year, month from 0, day from 1, and seconds since midnight.
    pub date: [f32; 4],
}

/// Sets the clock and the mouse, for canvases that begin later and for post-processing. Until this is called, each
/// frame begins at the real time since the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_inputs(
    renderer: Option<&mut AshfxRenderer>,
    inputs: *const AshfxInputs,
) -> AshfxStatus {
    with(renderer, |context, _| {
        // SAFETY: the contract.
        let AshfxInputs { time, time_delta, frame, mouse, date, .. } = unsafe { read(inputs) }?;
        finite(&[time as f32, time_delta], "the time and its delta")?;
        let renderer = context.renderer_mut();
        renderer.set_inputs(Inputs {
            time: time as f32,
            time_delta,
            frame,
            mouse: mouse.into(),
            date: date.into(),
        });
        renderer.set_time(time);
        Ok(())
    })
}

/// Sets `iMouse`, and leaves the clock running.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_mouse(
    renderer: Option<&mut AshfxRenderer>,
    x: f32,
    y: f32,
    click_x: f32,
    click_y: f32,
) -> AshfxStatus {
    with(renderer, |context, _| {
        context.renderer_mut().set_mouse([x, y, click_x, click_y].into());
        Ok(())
    })
}
