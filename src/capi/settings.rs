//! The settings of the open canvas.

use ash::vk::{
    BlendFactor as VkBlendFactor, BlendOp as VkBlendOp, ColorComponentFlags as VkColorComponentFlags,
};
use ash::vk::{CompareOp as VkCompareOp, StencilOpState as VkStencilOpState};
use glam::Mat4;

use super::prelude::*;
use crate::{Blend, Camera, ColourMask, Compare, Cull, DepthTest, Equation, Factor, Fog, Light, Lighting};
use crate::{ShadertoyAlpha, Stencil, StencilOp};

/// Draws with this shader. Like every setting, it affects only later draws on the open canvas.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_shader(renderer: Option<&mut AshfxRenderer>, shader: AshfxShader) -> AshfxStatus {
    with(renderer, |context, key| {
        let shader = context.program(key.open(shader)).map(|_| key.open(shader));
        Ok(context.draw(|canvas| shader.map(|shader| canvas.set_shader(shader)))?)
    })
}

/// Goes back to the built-in shader: texel times colour, alpha test and fog.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_reset_shader(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.reset_shader())
}

/// A blend mode. Those that are named for what they do keep a surface premultiplied, so drawing through one equals
/// drawing directly. `OFF` and GameMaker's are exact: they store what their factors give.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxBlend {
    /// Paints over. Opaque surfaces stay opaque.
    Normal = 0,
    /// Adds light, and leaves alpha alone.
    Add = 1,
    /// Takes light away, and leaves alpha alone.
    Subtract = 2,
    /// Darkens by multiplying, and leaves alpha alone.
    Multiply = 3,
    /// Lightens by multiplying the inverses.
    Screen = 4,
    /// The true maximum of each channel.
    Max = 5,
    /// Cuts a hole in the shape of what is drawn.
    Erase = 6,
    /// Paints over, for colours that are already multiplied by their alpha.
    Premultiplied = 7,
    /// Replaces the target's pixels.
    Off = 8,
    BmNormal = 9,
    BmAdd = 10,
    BmMax = 11,
    BmSubtract = 12,
    BmMin = 13,
    BmReverseSubtract = 14,
}

impl From<AshfxBlend> for Blend {
    fn from(blend: AshfxBlend) -> Self {
        match blend {
            AshfxBlend::Normal => Self::NORMAL,
            AshfxBlend::Add => Self::ADD,
            AshfxBlend::Subtract => Self::SUBTRACT,
            AshfxBlend::Multiply => Self::MULTIPLY,
            AshfxBlend::Screen => Self::SCREEN,
            AshfxBlend::Max => Self::MAX,
            AshfxBlend::Erase => Self::ERASE,
            AshfxBlend::Premultiplied => Self::PREMULTIPLIED,
            AshfxBlend::Off => Self::OFF,
            AshfxBlend::BmNormal => Self::BM_NORMAL,
            AshfxBlend::BmAdd => Self::BM_ADD,
            AshfxBlend::BmMax => Self::BM_MAX,
            AshfxBlend::BmSubtract => Self::BM_SUBTRACT,
            AshfxBlend::BmMin => Self::BM_MIN,
            AshfxBlend::BmReverseSubtract => Self::BM_REVERSE_SUBTRACT,
        }
    }
}

/// Sets how draws meet the target.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_blend(
    renderer: Option<&mut AshfxRenderer>,
    blend: MaybeUninit<AshfxBlend>,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| member(blend).map(|blend| canvas.set_blend(blend.into())))
}

fn factor(factor: VkBlendFactor) -> Result<Factor> {
    let table = [
        (VkBlendFactor::ZERO, Factor::Zero),
        (VkBlendFactor::ONE, Factor::One),
        (VkBlendFactor::SRC_COLOR, Factor::SrcColour),
        (VkBlendFactor::ONE_MINUS_SRC_COLOR, Factor::InvSrcColour),
        (VkBlendFactor::DST_COLOR, Factor::DestColour),
        (VkBlendFactor::ONE_MINUS_DST_COLOR, Factor::InvDestColour),
        (VkBlendFactor::SRC_ALPHA, Factor::SrcAlpha),
        (VkBlendFactor::ONE_MINUS_SRC_ALPHA, Factor::InvSrcAlpha),
        (VkBlendFactor::DST_ALPHA, Factor::DestAlpha),
        (VkBlendFactor::ONE_MINUS_DST_ALPHA, Factor::InvDestAlpha),
        (VkBlendFactor::SRC_ALPHA_SATURATE, Factor::SrcAlphaSat),
    ];
    look_up(factor, &table, "a blend factor")
}

fn equation(operation: VkBlendOp) -> Result<Equation> {
    let table = [
        (VkBlendOp::ADD, Equation::Add),
        (VkBlendOp::SUBTRACT, Equation::SourceMinusDest),
        (VkBlendOp::REVERSE_SUBTRACT, Equation::DestMinusSource),
        (VkBlendOp::MIN, Equation::Min),
        (VkBlendOp::MAX, Equation::Max),
    ];
    look_up(operation, &table, "a blend operation")
}

/// Sets an exact blend mode from its parts. Constant and dual-source factors cannot be used.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_blend_factors(
    renderer: Option<&mut AshfxRenderer>,
    source: VkBlendFactor,
    destination: VkBlendFactor,
    operation: VkBlendOp,
    alpha_source: VkBlendFactor,
    alpha_destination: VkBlendFactor,
    alpha_operation: VkBlendOp,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        let blend = Blend::factors(factor(source)?, factor(destination)?).equation(equation(operation)?);
        let blend = blend.alpha_factors(factor(alpha_source)?, factor(alpha_destination)?);
        canvas.set_blend(blend.alpha_equation(equation(alpha_operation)?));
        Ok(())
    })
}

/// Sets how a draw's own texture is read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_sampling(
    renderer: Option<&mut AshfxRenderer>,
    sampling: *const AshfxSampling,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        // SAFETY: the contract.
        unsafe { read_sampling(sampling) }.map(|sampling| canvas.set_sampling(sampling))
    })
}

/// Multiplies the colour and alpha of everything drawn.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_tint(renderer: Option<&mut AshfxRenderer>, tint: AshfxColour) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.set_tint(tint.into()))
}

/// Sets the z of sprites, shapes and text, and their place in a sort. Larger is farther, and the default camera's
/// range is -15,999 to 16,000.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_depth(renderer: Option<&mut AshfxRenderer>, depth: f32) -> AshfxStatus {
    drawing(renderer, |canvas, _| finite(&[depth], "a depth").map(|()| canvas.set_depth(depth)))
}

unsafe fn matrix(numbers: *const f32, name: &str) -> Result<Mat4> {
    // SAFETY: the contract.
    Ok(Mat4::from_cols_array(&unsafe { floats(numbers, name) }?))
}

/// Sets the matrix from a draw's own space to the world: 16 floats, column by column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_world(
    renderer: Option<&mut AshfxRenderer>,
    world: *const f32,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, _| unsafe { matrix(world, "world") }.map(|world| canvas.set_world(world)))
}

/// Sets the view and projection matrices. Clip space is Vulkan's: y is -1 at the top, and z runs 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_camera(
    renderer: Option<&mut AshfxRenderer>,
    view: *const f32,
    projection: *const f32,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, _| unsafe {
        canvas.set_camera(Camera {
            view: matrix(view, "view")?,
            projection: matrix(projection, "projection")?,
        });
        Ok(())
    })
}

/// Sets a camera that shows this rectangle of the world, turned counter-clockwise about its middle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_view(
    renderer: Option<&mut AshfxRenderer>,
    view: AshfxRect,
    degrees: f32,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        let view = view.get()?;
        finite(&[degrees], "an angle")?;
        canvas.set_camera(Camera::centred(view.centre(), view.size()).rotated(degrees));
        Ok(())
    })
}

/// Draws into a rectangle of the target. Like a new target, it lifts the scissor and brings a camera of its size.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_viewport(
    renderer: Option<&mut AshfxRenderer>,
    viewport: VkRect2D,
) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.set_viewport(pixel_rect(&viewport)))
}

/// Keeps draws and clears within a rectangle of the target's pixels. NULL lifts that.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_scissor(
    renderer: Option<&mut AshfxRenderer>,
    scissor: Option<&VkRect2D>,
) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.set_scissor(scissor.map(pixel_rect)))
}

/// Sets the channels that draws write.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_colour_mask(
    renderer: Option<&mut AshfxRenderer>,
    mask: VkColorComponentFlags,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        let known = u8::try_from(mask.as_raw()).ok().and_then(ColourMask::from_bits);
        canvas.set_colour_mask(
            known.ok_or_else(|| invalid(format_args!("{:#x} is no colour mask", mask.as_raw())))?,
        );
        Ok(())
    })
}

/// The winding, as seen on screen, of the triangles that are left out. Sprites are clockwise.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxCull {
    None = 0,
    Clockwise = 1,
    CounterClockwise = 2,
}

same_names!(AshfxCull => Cull: None, Clockwise, CounterClockwise);

/// Leaves out triangles of one winding.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_cull(
    renderer: Option<&mut AshfxRenderer>,
    cull: MaybeUninit<AshfxCull>,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| member(cull).map(|cull| canvas.set_cull(cull.into())))
}

fn comparison(operation: VkCompareOp) -> Result<Compare> {
    let table = [
        (VkCompareOp::NEVER, Compare::Never),
        (VkCompareOp::LESS, Compare::Less),
        (VkCompareOp::EQUAL, Compare::Equal),
        (VkCompareOp::LESS_OR_EQUAL, Compare::LessEqual),
        (VkCompareOp::GREATER, Compare::Greater),
        (VkCompareOp::NOT_EQUAL, Compare::NotEqual),
        (VkCompareOp::GREATER_OR_EQUAL, Compare::GreaterEqual),
        (VkCompareOp::ALWAYS, Compare::Always),
    ];
    look_up(operation, &table, "a comparison")
}

/// Tests draws against the depth buffer, which a surface gets when it first needs one. `VK_COMPARE_OP_ALWAYS` without
/// `write` is the default, and turns the test off.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_depth_test(
    renderer: Option<&mut AshfxRenderer>,
    compare: VkCompareOp,
    write: VkBool32,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        let test = DepthTest { compare: comparison(compare)?, write: write != 0 };
        canvas.set_depth_test(Some(test).filter(|test| test.write || test.compare != Compare::Always));
        Ok(())
    })
}

fn stencil(state: &VkStencilOpState) -> Result<Stencil> {
    let table = [
        (vk::StencilOp::KEEP, StencilOp::Keep),
        (vk::StencilOp::ZERO, StencilOp::Zero),
        (vk::StencilOp::REPLACE, StencilOp::Replace),
        (vk::StencilOp::INCREMENT_AND_CLAMP, StencilOp::Increment),
        (vk::StencilOp::DECREMENT_AND_CLAMP, StencilOp::Decrement),
        (vk::StencilOp::INVERT, StencilOp::Invert),
        (vk::StencilOp::INCREMENT_AND_WRAP, StencilOp::IncrementWrap),
        (vk::StencilOp::DECREMENT_AND_WRAP, StencilOp::DecrementWrap),
    ];
    let operation = |operation| look_up(operation, &table, "a stencil operation");
    Ok(Stencil {
        compare: comparison(state.compare_op)?,
        reference: state.reference as u8,
        read_mask: state.compare_mask as u8,
        write_mask: state.write_mask as u8,
        fail: operation(state.fail_op)?,
        depth_fail: operation(state.depth_fail_op)?,
        pass: operation(state.pass_op)?,
    })
}

/// Tests draws of either winding against the 8 bits of the stencil buffer. NULL turns that off.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_stencil(
    renderer: Option<&mut AshfxRenderer>,
    state: Option<&VkStencilOpState>,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| state.map(stencil).transpose().map(|stencil| canvas.set_stencil(stencil)))
}

/// Drops pixels whose alpha is `reference` or less. As in GameMaker, a shader of your own must call `DoAlphaTest`.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_alpha_test(
    renderer: Option<&mut AshfxRenderer>,
    enable: VkBool32,
    reference: u8,
) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.set_alpha_test((enable != 0).then_some(reference)))
}

/// Fades to a colour between two distances from the eye. The default camera's is 16,000 from depth 0.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_fog(
    renderer: Option<&mut AshfxRenderer>,
    enable: VkBool32,
    colour: AshfxColour,
    start: f32,
    end: f32,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        finite(&[start, end], "a fog's distances")?;
        canvas.set_fog((enable != 0).then(|| Fog { colour: colour.into(), start, end }));
        Ok(())
    })
}

/// One light.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxLight {
    /// Where a point light is, or else the way that light from far away travels.
    pub vector: [f32; 3],
    /// How far a point light reaches; 0 for light from far away.
    pub range: f32,
    pub colour: AshfxColour,
}

/// Sets up to 8 lights, for shaders that call `DoLighting` or read `gm_Lights_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_lighting(
    renderer: Option<&mut AshfxRenderer>,
    enable: VkBool32,
    ambient: AshfxColour,
    lights: *const AshfxLight,
    count: usize,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| {
        let mut lighting = Lighting::new(ambient.into());
        let limit = lighting.lights.len();
        let too_many = Error::TooMany { what: "lights", count, limit, cure: "leave out the weakest" };
        let places = lighting.lights.get_mut(..count).ok_or(too_many)?;
        // SAFETY: the contract.
        for (place, light) in places.iter_mut().zip(unsafe { array(lights, count, "lights") }?) {
            let (vector, colour) = (light.vector.into(), light.colour.into());
            let point = given(light.range).map(|range| Light::Point { position: vector, range, colour });
            *place = point.or(Some(Light::Directional { direction: vector, colour }));
        }
        canvas.set_lighting((enable != 0).then_some(lighting));
        Ok(())
    })
}

/// Numbers a sprite's corners in the low bits of red and blue, as GameMaker's `shader_enable_corner_id` does.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_corner_ids(
    renderer: Option<&mut AshfxRenderer>,
    enable: VkBool32,
) -> AshfxStatus {
    setting(renderer, |canvas, _| canvas.set_corner_ids(enable != 0))
}

/// Where a Shadertoy shader's alpha comes from.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxShadertoyAlpha {
    /// From the sprite, so the effect keeps its shape.
    Masked = 0,
    /// It is 1, as on the site.
    Opaque = 1,
    /// From the shader.
    Written = 2,
}

same_names!(AshfxShadertoyAlpha => ShadertoyAlpha: Masked, Opaque, Written);

/// Sets where a Shadertoy shader's alpha comes from.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_set_shadertoy_alpha(
    renderer: Option<&mut AshfxRenderer>,
    alpha: MaybeUninit<AshfxShadertoyAlpha>,
) -> AshfxStatus {
    drawing(renderer, |canvas, _| member(alpha).map(|alpha| canvas.set_shadertoy_alpha(alpha.into())))
}
