//! Chains of full-screen passes.

use super::prelude::*;
use crate::{Pass, PassInput};

/// What a pass reads.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
#[allow(dead_code, reason = "only C makes them")]
pub enum AshfxInput {
    /// The result of the pass before, or the chain's input for the first.
    Previous = 0,
    /// What the chain was given.
    Chain = 1,
    /// The result of the earlier pass `pass`.
    Pass = 2,
    /// What the pass `pass`, which may be this one, gave when the chain last ran. It starts transparent.
    LastFrame = 3,
    /// The sprite or surface `sprite`.
    Sprite = 4,
}

/// An input of a pass.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxPassInput {
    pub from: MaybeUninit<AshfxInput>,
    /// Counted from 0, within the chain.
    pub pass: u32,
    pub sprite: AshfxSprite,
}

impl AshfxPassInput {
    fn get(self, key: Key) -> Result<PassInput> {
        Ok(match member(self.from)? {
            AshfxInput::Previous => PassInput::Previous,
            AshfxInput::Chain => PassInput::ChainInput,
            AshfxInput::Pass => PassInput::Pass(self.pass as usize),
            AshfxInput::LastFrame => PassInput::LastFrame(self.pass as usize),
            AshfxInput::Sprite => PassInput::Sprite(key.open(self.sprite)),
        })
    }
}

/// One shader drawn over a whole surface, with blending off. The shader is needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxPass {
    pub struct_size: usize,
    pub shader: AshfxShader,
    /// In timings. Default: its shader's.
    pub name: *const c_char,
    /// What `gm_BaseTexture` or `iChannel0` is.
    pub input: AshfxPassInput,
    /// How that is read. Default: clamped, and nearest for GameMaker but linear for Shadertoy.
    pub sampling: *const AshfxSampling,
    /// Its size as a multiple of the full size. Default: 1.
    pub scale: f32,
    /// Its size in pixels, in place of `scale`.
    pub width: u32,
    pub height: u32,
    /// Of its result, as for `AshfxSurfaceDesc`. Default: 8 bits, or floats if the source or the target has them.
    pub format: VkFormat,
    /// Keeps the alpha that a Shadertoy shader writes, rather than be opaque.
    pub written_alpha: VkBool32,
    /// Reads and writes colour that is multiplied by its alpha, which suits a blur.
    pub premultiplied: VkBool32,
}

unsafe fn to_pass(key: Key, desc: AshfxPass) -> Result<Pass> {
    let mut pass = Pass::new(key.open(desc.shader))
        .reading(desc.input.get(key)?)
        .scaled(given(desc.scale).unwrap_or(1.0));
    // SAFETY: the contract.
    if let Some(name) = unsafe { optional_text(desc.name, "name") }? {
        pass = pass.named(name);
    }
    if !desc.sampling.is_null() {
        // SAFETY: the contract.
        pass = pass.sampling(unsafe { read_sampling(desc.sampling) }?);
    }
    if let Some(size) = given((desc.width, desc.height)) {
        pass = pass.sized(size);
    }
    if let Some(format) = our_format(desc.format)? {
        pass = pass.format(format);
    }
    let pass = if desc.written_alpha != 0 { pass.with_written_alpha() } else { pass };
    Ok(if desc.premultiplied != 0 { pass.premultiplied() } else { pass })
}

/// Makes a chain, for an `AshfxStep`. Its shaders stay the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_chain(
    renderer: Option<&mut AshfxRenderer>,
    passes: *const AshfxPass,
    count: usize,
    chain: *mut AshfxChain,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (chain, passes) = (out(chain, "chain")?, read_each(passes, count, |pass| to_pass(key, pass))?);
        *chain = key.seal(context.renderer_mut().create_chain(passes)?);
        Ok(())
    })
}

/// Gives one pass a value of its own for a uniform, in place of its shader's. The numbers are as for
/// `ashfx_set_uniform_f`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_pass_uniform(
    renderer: Option<&mut AshfxRenderer>,
    chain: AshfxChain,
    pass: u32,
    name: *const c_char,
    numbers: *const f32,
    count: usize,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (name, numbers) = unsafe { (text(name, "name")?, array(numbers, count, "numbers")?) };
        Ok(context.renderer_mut().set_pass_numbers(key.open(chain), pass as usize, name, numbers)?)
    })
}

/// Gives one pass a further input, for the sampler of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_pass_texture(
    renderer: Option<&mut AshfxRenderer>,
    chain: AshfxChain,
    pass: u32,
    name: *const c_char,
    input: AshfxPassInput,
    sampling: *const AshfxSampling,
) -> AshfxStatus {
    with(renderer, |context, key| {
        // SAFETY: the contract.
        let (name, sampling) = unsafe { (text(name, "name")?, read_sampling(sampling)?) };
        Ok(context.renderer_mut().set_pass_texture(
            key.open(chain),
            pass as usize,
            name,
            input.get(key)?,
            sampling,
        )?)
    })
}

/// Makes a chain forget its last results.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_restart_chain(
    renderer: Option<&mut AshfxRenderer>,
    chain: AshfxChain,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().restart_chain(key.open(chain))?))
}

/// Frees a chain, but not its shaders.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_chain(renderer: Option<&mut AshfxRenderer>, chain: AshfxChain) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_chain(key.open(chain))?))
}
