//! Post-processing a picture.

use super::effects::{AshfxParameter, with_effect};
use super::prelude::*;
use crate::{PostStep, Step, Steps};

/// Something that turns one whole picture into another. Set exactly one of `shader`, `chain`, `player` and `effect`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxStep {
    pub struct_size: usize,
    /// One pass, with the shader's own values. Its input is `gm_BaseTexture` or `iChannel0`.
    pub shader: AshfxShader,
    pub chain: AshfxChain,
    /// One frame of a project. The input stands in for each picture or video that it was not given.
    pub player: AshfxPlayer,
    /// The name of a stock effect, such as "Bloom".
    pub effect: *const c_char,
    /// Those of the effect's parameters that are not to have their defaults.
    pub parameters: *const AshfxParameter,
    pub parameter_count: usize,
}

/// Made only by `read_steps`, so the pointers in its parameters are valid for as long as it is.
enum GivenStep<'a> {
    Handle(PostStep),
    Effect(&'a str, &'a [AshfxParameter]),
}

impl Step for GivenStep<'_> {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        match *self {
            Self::Handle(handle) => handle.add_to(steps),
            // SAFETY: the contract.
            Self::Effect(name, parameters) => unsafe {
                with_effect(name, parameters, |(_, step)| {
                    step.ok_or_else(|| invalid(format_args!("{name} is only for sprites")))?.add_to(steps)
                })
            },
        }
    }
}

unsafe fn read_steps<'a>(key: Key, steps: *const AshfxStep, count: usize) -> Result<Vec<GivenStep<'a>>> {
    // SAFETY: the contract.
    unsafe {
        read_each(steps, count, |step| {
            let effect = optional_text(step.effect, "effect")?;
            Ok(match (given(step.shader), given(step.chain), given(step.player), effect) {
                (Some(shader), None, None, None) => GivenStep::Handle(key.open(shader).into()),
                (None, Some(chain), None, None) => GivenStep::Handle(key.open(chain).into()),
                (None, None, Some(player), None) => GivenStep::Handle(key.open(player).into()),
                (None, None, None, Some(name)) => {
                    GivenStep::Effect(name, array(step.parameters, step.parameter_count, "parameters")?)
                }
                _ => {
                    return Err(invalid(
                        "a step has exactly one of `shader`, `chain`, `player` and `effect`",
                    ));
                }
            })
        })
    }
}

/// Runs the frame's picture through steps, and shows the result instead. Neighbouring passes merge where that changes
/// nothing. It comes before the GUI, and ends the canvas.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_post(
    renderer: Option<&mut AshfxRenderer>,
    steps: *const AshfxStep,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| Ok(context.post(&unsafe { read_steps(key, steps, count) }?)?))
}

/// Runs a sprite or surface through steps, and replaces all of `target` with the result. The two may be the same.
/// This needs no frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_post_process(
    renderer: Option<&mut AshfxRenderer>,
    source: AshfxSprite,
    target: AshfxSurface,
    steps: *const AshfxStep,
    count: usize,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let steps = unsafe { read_steps(key, steps, count) }?;
        Ok(context.renderer_mut().post_process(key.open(source), key.surface(target), &steps)?)
    })
}

/// Makes, ahead of time, all that `ashfx_post_process` would need or, with a zero target, all that `ashfx_post` would
/// for a picture like `source`. It draws nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_prepare_post(
    renderer: Option<&mut AshfxRenderer>,
    source: AshfxSprite,
    target: AshfxSurface,
    steps: *const AshfxStep,
    count: usize,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (steps, target) =
            (unsafe { read_steps(key, steps, count) }?, given(target).map(|it| key.surface(it)));
        Ok(context.renderer_mut().prepare_post(key.open(source), target, &steps)?)
    })
}
