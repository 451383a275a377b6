//! The canvas: opening one, clears, targets, timed passes and sorts.

use super::prelude::*;
use crate::FrameCanvas;

/// One of a frame's canvases.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxCanvas {
    /// The application surface, which keeps the last frame's pixels until it is cleared. It becomes the frame's
    /// picture, and so replaces the pixels of the host's image. It comes before post-processing and the GUI.
    Picture = 0,
    /// The output, over the picture or else over what the host drew, in the output's own pixels.
    Gui = 1,
    /// The same, but laid out in the picture's pixels, and kept within it.
    ScaledGui = 2,
    /// The output, under the picture if there is one.
    Output = 3,
}

same_names!(AshfxCanvas => FrameCanvas: Picture, Gui, ScaledGui, Output);

/// Opens one of the frame's canvases, with default settings. Draws go to it until another canvas begins, or until
/// `ashfx_post`, `ashfx_show` or the frame's beginning or end.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_begin_canvas(
    renderer: Option<&mut AshfxRenderer>,
    which: MaybeUninit<AshfxCanvas>,
) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.begin_canvas(member(which)?.into())?))
}

/// Like `ashfx_begin_canvas`, on a surface. This needs no frame: the draws go with the next recording of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_begin_canvas_on(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.begin_canvas_on(key.surface(surface))?))
}

/// Fills the viewport, within any scissor, and resets its depth. The channels run 0 to 1, or further on a float surface.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_clear(
    renderer: Option<&mut AshfxRenderer>,
    r: f32,
    g: f32,
    b: f32,
    a: f32,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| finite(&[r, g, b, a], "a colour").map(|()| canvas.clear([r, g, b, a])))
}

/// Fills the depth buffer with a value from 0, nearest, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_clear_depth(renderer: Option<&mut AshfxRenderer>, depth: f32) -> AshfxStatus {
    drawing(renderer, |canvas, _| finite(&[depth], "a depth").map(|()| canvas.clear_depth(depth)))
}

/// Fills the stencil buffer.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_clear_stencil(renderer: Option<&mut AshfxRenderer>, value: u8) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.clear_stencil(value))
}

/// Saves the canvas's settings. Uniforms belong to their shader, and are not saved.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_push_state(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.push())
}

/// Restores the settings of the matching `ashfx_push_state`.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pop_state(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.pop())
}

/// Draws on 1 to 4 surfaces of one size, which are `gl_FragData[0]` onwards, until `ashfx_pop_target`. That must
/// follow even if a surface is bad. The viewport and camera cover them, there is no scissor, and other settings stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_push_targets(
    renderer: Option<&mut AshfxRenderer>,
    surfaces: *const AshfxSurface,
    count: usize,
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        // SAFETY: the contract.
        let surfaces = unsafe { array(surfaces, count, "surfaces") }?;
        canvas.push_targets(&surfaces.iter().map(|&surface| key.surface(surface)).collect::<Vec<_>>());
        Ok(())
    })
}

/// `ashfx_push_targets` for one surface.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_push_target(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
) -> AshfxStatus {
    setting(renderer, |canvas, key| canvas.push_target(key.surface(surface)))
}

/// `ashfx_push_target` for one face of a cube surface, from 0 to 5: +x, -x, +y, -y, +z, -z.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_push_cube_face(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    face: u8,
) -> AshfxStatus {
    setting(renderer, |canvas, key| canvas.push_cube_face(key.surface(surface), face))
}

/// Goes back to the target before the matching push, with its camera, viewport and scissor.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_pop_target(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.pop_target())
}

/// Times the draws up to `ashfx_end_timed` on the GPU, as a pass of this name, which debuggers show too. Passes can
/// nest. In between, make only calls on the canvas and those that set uniforms and samplers: any other change to the
/// renderer ends the pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_begin_timed(
    renderer: Option<&mut AshfxRenderer>,
    name: *const c_char,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, _| Ok(context.begin_timed(unsafe { text(name, "name") }?)?))
}

/// Ends the innermost timed pass.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_end_timed(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.end_timed()?))
}

/// Orders the draws up to `ashfx_end_sort` by `ashfx_set_depth`, farthest first. Those of equal depth keep their
/// order. The same calls can be made in between as in a timed pass.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_begin_sort(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.begin_sort()?))
}

/// Ends the sort.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_end_sort(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.end_sort()?))
}
