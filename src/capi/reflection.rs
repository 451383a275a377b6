//! Reflection: what a shader declares.

use super::prelude::*;
use super::shaders::AshfxDialect;
use crate::shader::{Dialect, Interface, Scalar};

/// The body of a call that describes one part of a shader.
unsafe fn describe<T: Copy>(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    info: *mut T,
    part: impl FnOnce(&str, &Interface) -> Result<T>,
) -> AshfxStatus {
    reading(renderer, |renderer, key| {
        let program = renderer.program(key.open(shader))?;
        let part = part(program.name(), program.interface())?;
        // SAFETY: the contract.
        unsafe { write(info, part) }
    })
}

/// What `ashfx_get_shader_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxShaderInfo {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    pub dialect: AshfxDialect,
    /// Of all that are declared, read or not, but for the built-in ones and the draw's own texture.
    pub uniform_count: u32,
    pub sampler_count: u32,
    pub attribute_count: u32,
    pub buffer_count: u32,
}

/// Describes a shader. The calls below describe its parts, in their author's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_shader_info(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    info: *mut AshfxShaderInfo,
) -> AshfxStatus {
    let part = |name: &str, interface: &Interface| {
        Ok(AshfxShaderInfo {
            struct_size: 0,
            name: fixed_name(name),
            dialect: match interface.dialect {
                Dialect::GameMaker => AshfxDialect::Gamemaker,
                Dialect::Shadertoy => AshfxDialect::Shadertoy,
                Dialect::Vulkan => AshfxDialect::Vulkan,
            },
            uniform_count: interface.uniforms.len() as u32,
            sampler_count: interface.samplers.len() as u32,
            attribute_count: interface.attributes.len() as u32,
            buffer_count: interface.buffers.len() as u32,
        })
    };
    // SAFETY: the contract.
    unsafe { describe(renderer, shader, info, part) }
}

/// The kind of number in a uniform or an attribute.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum AshfxScalar {
    Float = 0,
    Int = 1,
    Uint = 2,
    Bool = 3,
}

same_names!(Scalar => AshfxScalar: Float, Int, Uint, Bool);

/// What `ashfx_get_uniform_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxUniformInfo {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    pub scalar: AshfxScalar,
    /// The components of a vector, or of one column of a matrix.
    pub rows: u32,
    /// More than 1 for matrices only.
    pub columns: u32,
    /// 0 unless it is an array.
    pub array_length: u32,
}

/// Describes one of a shader's uniforms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_uniform_info(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    index: u32,
    info: *mut AshfxUniformInfo,
) -> AshfxStatus {
    let part = |_: &str, interface: &Interface| {
        nth(&interface.uniforms, index, "uniform").map(|uniform| AshfxUniformInfo {
            struct_size: 0,
            name: fixed_name(&uniform.name),
            scalar: uniform.ty.scalar.into(),
            rows: uniform.ty.rows.into(),
            columns: uniform.ty.columns.into(),
            array_length: uniform.array_len.unwrap_or(0),
        })
    };
    // SAFETY: the contract.
    unsafe { describe(renderer, shader, info, part) }
}

/// What `ashfx_get_sampler_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxSamplerInfo {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    pub kind: AshfxTextureKind,
    /// Code that can run reads it.
    pub read: VkBool32,
}

/// Describes one of a shader's samplers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_sampler_info(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    index: u32,
    info: *mut AshfxSamplerInfo,
) -> AshfxStatus {
    let part = |_: &str, interface: &Interface| {
        nth(&interface.samplers, index, "sampler").map(|sampler| AshfxSamplerInfo {
            struct_size: 0,
            name: fixed_name(&sampler.name),
            kind: sampler.kind.into(),
            read: sampler.read.into(),
        })
    };
    // SAFETY: the contract.
    unsafe { describe(renderer, shader, info, part) }
}

/// What `ashfx_get_attribute_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxAttributeInfo {
    pub struct_size: usize,
    pub name: [c_char; ASHFX_MAX_NAME],
    /// These three are as for a uniform.
    pub scalar: AshfxScalar,
    pub rows: u32,
    pub columns: u32,
    /// Code that can run reads it.
    pub read: VkBool32,
}

/// Describes one of a shader's vertex attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_attribute_info(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    index: u32,
    info: *mut AshfxAttributeInfo,
) -> AshfxStatus {
    let part = |_: &str, interface: &Interface| {
        nth(&interface.attributes, index, "attribute").map(|attribute| AshfxAttributeInfo {
            struct_size: 0,
            name: fixed_name(&attribute.name),
            scalar: attribute.scalar.into(),
            rows: attribute.components.into(),
            columns: attribute.columns.into(),
            read: attribute.read.into(),
        })
    };
    // SAFETY: the contract.
    unsafe { describe(renderer, shader, info, part) }
}

/// What `ashfx_get_buffer_info` fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxBufferInfo {
    pub struct_size: usize,
    /// That of its block.
    pub name: [c_char; ASHFX_MAX_NAME],
    /// The bytes before its runtime array or, if it has none, all its bytes.
    pub fixed_size: u32,
    /// The bytes from one element of its runtime array to the next; 0 if it has none.
    pub stride: u32,
    /// Code that can run reads it. If not, it need not be set.
    pub read: VkBool32,
}

/// Describes one of a shader's storage buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_buffer_info(
    renderer: Option<&AshfxRenderer>,
    shader: AshfxShader,
    index: u32,
    info: *mut AshfxBufferInfo,
) -> AshfxStatus {
    let part = |_: &str, interface: &Interface| {
        nth(&interface.buffers, index, "buffer").map(|buffer| AshfxBufferInfo {
            struct_size: 0,
            name: fixed_name(&buffer.name),
            fixed_size: buffer.fixed_size,
            stride: buffer.stride.unwrap_or(0),
            read: buffer.read.into(),
        })
    };
    // SAFETY: the contract.
    unsafe { describe(renderer, shader, info, part) }
}
