//! Making shaders, and setting their uniforms and samplers.

use super::prelude::*;
use super::settings::AshfxBlend;
use super::status::Failure;
use crate::shader::Program;
use crate::{Renderer, State};

/// The language that a shader is written in.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxDialect {
    /// GameMaker's GLSL ES.
    Gamemaker = 0,
    /// Shadertoy's `mainImage`.
    Shadertoy = 1,
    /// Vulkan GLSL, written against ashfx's own interface.
    Vulkan = 2,
}

/// A shader's source. The fragment stage is needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxShaderDesc {
    pub struct_size: usize,
    /// For messages, timings and debuggers.
    pub name: *const c_char,
    /// The fragment stage, or Shadertoy's Image tab.
    pub fragment: *const c_char,
    /// The vertex stage. Default: one that passes its vertices through. Shadertoy has none.
    pub vertex: *const c_char,
    /// Shadertoy's Common tab.
    pub common: *const c_char,
    pub dialect: MaybeUninit<AshfxDialect>,
    /// The kinds of Shadertoy's `iChannel0` to `iChannel3`.
    pub channels: [MaybeUninit<AshfxTextureKind>; 4],
}

#[cfg(feature = "compiler")]
pub(super) unsafe fn compile(renderer: &Renderer, desc: *const AshfxShaderDesc) -> Result<Program, Failure> {
    use crate::shader::{Shadertoy, Source};
    // SAFETY: the contract.
    let (desc, vertex, fragment, common) = unsafe {
        let desc = read(desc)?;
        let name = optional_text(desc.name, "name")?.unwrap_or("shader");
        let source = |code, field, ending| {
            optional_text(code, field)
                .map(|code| code.map(|code| Source::new(format!("{name}.{ending}"), code)))
        };
        let fragment = source(desc.fragment, "fragment", "fragment")?.ok_or_else(|| null("fragment"))?;
        (desc, source(desc.vertex, "vertex", "vertex")?, fragment, source(desc.common, "common", "common")?)
    };
    Ok(match (member(desc.dialect)?, renderer.shader_cache(), &vertex, &common) {
        (AshfxDialect::Gamemaker, Some(cache), _, None) => cache.gamemaker(vertex, fragment),
        (AshfxDialect::Gamemaker, None, _, None) => Program::gamemaker(vertex, fragment),
        (AshfxDialect::Vulkan, _, _, None) => Program::vulkan(vertex, fragment),
        (AshfxDialect::Shadertoy, cache, None, _) => {
            let [a, b, c, d] = desc.channels.map(|kind| member(kind).map(Into::into));
            let toy = Shadertoy { common, channels: [a?, b?, c?, d?], ..fragment.into() };
            if let Some(cache) = cache { cache.shadertoy(toy) } else { Program::shadertoy(toy) }
        }
        _ => return Err(invalid("a Shadertoy shader has no `vertex`, and no other has a `common`").into()),
    }?)
}

#[cfg(not(feature = "compiler"))]
pub(super) unsafe fn compile(_: &Renderer, _: *const AshfxShaderDesc) -> Result<Program, Failure> {
    Err(Failure::not_built("compiler", "load what `ashfx compile` wrote"))
}

/// Compiles a shader from source, through the cache folder if there is one. A mistake's message quotes its line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_compile_shader(
    renderer: Option<&mut AshfxRenderer>,
    desc: *const AshfxShaderDesc,
    shader: *mut AshfxShader,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (shader, program) = (out(shader, "shader")?, compile(context, desc)?);
        *shader = key.seal(context.renderer_mut().add_shader(program)?);
        Ok(())
    })
}

/// Loads a shader file: GameMaker's .fsh or .vsh with the other beside it, or its .shader; Shadertoy's .glsl; Vulkan's
/// .frag or .vert; or a precompiled .ashfx, the only kind that a library without the compiler takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_load_shader(
    renderer: Option<&mut AshfxRenderer>,
    path: *const c_char,
    shader: *mut AshfxShader,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (shader, path) = (out(shader, "shader")?, text(path, "path")?);
        *shader = key.seal(context.renderer_mut().load_shader(path)?);
        Ok(())
    })
}

/// Makes a shader of the bytes of an .ashfx file, which the command `ashfx compile` writes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_decode_shader(
    renderer: Option<&mut AshfxRenderer>,
    file: *const c_void,
    size: usize,
    shader: *mut AshfxShader,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (shader, program) =
            (out(shader, "shader")?, Program::from_precompiled(bytes(file, size, "file")?)?);
        *shader = key.seal(context.renderer_mut().add_shader(program)?);
        Ok(())
    })
}

/// Frees a shader. Draws that were made with it still use it.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_free_shader(
    renderer: Option<&mut AshfxRenderer>,
    shader: AshfxShader,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().free_shader(key.open(shader))?))
}

fn state(key: Key, shader: AshfxShader, blend: MaybeUninit<AshfxBlend>) -> Result<State> {
    Ok(State {
        shader: given(shader).map(|shader| key.open(shader)),
        blend: member(blend)?.into(),
        ..State::default()
    })
}

/// Makes the pipelines for sprites, shapes and text on surfaces like this one, so that their first draw does not
/// stall. A zero shader is the built-in one.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_prepare(
    renderer: Option<&mut AshfxRenderer>,
    surface: AshfxSurface,
    shader: AshfxShader,
    blend: MaybeUninit<AshfxBlend>,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().prepare(key.surface(surface), &state(key, shader, blend)?)?)
    })
}

/// Like `ashfx_prepare`, for a GUI on this output.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_prepare_output(
    renderer: Option<&mut AshfxRenderer>,
    output: AshfxOutput,
    shader: AshfxShader,
    blend: MaybeUninit<AshfxBlend>,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().prepare_output(key.open(output), &state(key, shader, blend)?)?)
    })
}

/// One uniform of one shader.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxUniform {
    pub shader: AshfxShader,
    /// As for `ashfx_get_uniform_info`.
    pub index: u32,
}

/// Looks up a uniform, even one that is never read. A struct's members go by names such as "lamps[2].colour".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_find_uniform(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    name: *const c_char,
    uniform: *mut AshfxUniform,
) -> AshfxStatus {
    // SAFETY: the contract.
    reading(renderer, |context, key| unsafe {
        let uniform = out(uniform, "uniform")?;
        *uniform = AshfxUniform {
            shader,
            index: context.uniform_index(key.open(shader), text(name, "name")?)? as u32,
        };
        Ok(())
    })
}

/// Sets a uniform of any type, for later draws and passes. This needs no canvas, and ends no batch.
///
/// `count` is of numbers, which are flat and unpadded, with matrices column by column. An array may be given only its
/// first elements. Values belong to their shader, which need not be the current one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_uniform_f(
    renderer: Option<&mut AshfxRenderer>,
    uniform: AshfxUniform,
    numbers: *const f32,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.set_uniform_at(
            key.open(uniform.shader),
            uniform.index as usize,
            array(numbers, count, "numbers")?,
        )?)
    })
}

/// Like `ashfx_set_uniform_f`, from integers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_uniform_i(
    renderer: Option<&mut AshfxRenderer>,
    uniform: AshfxUniform,
    numbers: *const i32,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.set_uniform_at(
            key.open(uniform.shader),
            uniform.index as usize,
            array(numbers, count, "numbers")?,
        )?)
    })
}

/// Like `ashfx_set_uniform_f`, from unsigned integers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_uniform_u(
    renderer: Option<&mut AshfxRenderer>,
    uniform: AshfxUniform,
    numbers: *const u32,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.set_uniform_at(
            key.open(uniform.shader),
            uniform.index as usize,
            array(numbers, count, "numbers")?,
        )?)
    })
}

/// `ashfx_find_uniform` and `ashfx_set_uniform_f` in one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_uniform(
    renderer: Option<&mut AshfxRenderer>,
    shader: AshfxShader,
    name: *const c_char,
    numbers: *const f32,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let index = context.uniform_index(key.open(shader), text(name, "name")?)?;
        Ok(context.set_uniform_at(key.open(shader), index, array(numbers, count, "numbers")?)?)
    })
}

/// Gives the first `count` numbers of a uniform's current value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_uniform(
    renderer: Option<&mut AshfxRenderer>,
    shader: AshfxShader,
    name: *const c_char,
    numbers: *mut f64,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        check_array(numbers, count, size_of::<f64>(), "numbers")?;
        let all = context.get_uniform(key.open(shader), text(name, "name")?)?;
        let too_few = || invalid(format_args!("this uniform holds {} numbers, not {count}", all.len()));
        let first = all.get(..count).ok_or_else(too_few)?;
        first.iter().enumerate().for_each(|(index, &number)| numbers.add(index).write(number));
        Ok(())
    })
}

/// Gives a sampler its texture, for later draws and passes. This needs no canvas, and ends no batch. Coordinates run
/// 0 to 1 across the sprite, even on a shared page. An unset sampler reads opaque black, but for Shadertoy's
/// `iChannel0`, which reads what is being drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_texture(
    renderer: Option<&mut AshfxRenderer>,
    shader: AshfxShader,
    name: *const c_char,
    texture: AshfxSprite,
    sampling: *const AshfxSampling,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.set_texture(
            key.open(shader),
            text(name, "name")?,
            key.open(texture),
            read_sampling(sampling)?,
        )?)
    })
}
