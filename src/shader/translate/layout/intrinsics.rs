//! Where the values of the preambles' uniforms come from. Any other is an ordinary uniform.

use std::mem::offset_of;

use super::super::tree::{Role, Variable};
use crate::shader::abi::{Environment, LightTable};

pub enum Intrinsic {
    /// At this word of the `Place` that this GLSL gives.
    Stored(&'static str, u32),
    /// The value of this GLSL.
    Computed(&'static str),
}

pub fn intrinsic(variable: &Variable) -> Option<Intrinsic> {
    use Intrinsic::{Computed, Stored};

    let environment = |byte: usize| Stored("environment()", byte as u32 / 4);
    let lights = |byte: usize| Stored("lights()", byte as u32 / 4);
    Some(match variable.built_in_name().filter(|_| variable.role == Role::Uniform)? {
        "gm_Matrices" => Computed("mat4[5](matrix(0), matrix(1), matrix(2), matrix(3), matrix(4))"),
        "gm_FogStart" => environment(offset_of!(Environment, fog_start)),
        "gm_RcpFogRange" => environment(offset_of!(Environment, fog_reciprocal_range)),
        "gm_FogColour" => environment(offset_of!(Environment, fog_colour)),
        "gm_AmbientColour" => environment(offset_of!(Environment, ambient_light)),
        "gm_AlphaRefValue" => environment(offset_of!(Environment, alpha_reference)),
        "ash_Resolution" => environment(offset_of!(Environment, resolution)),
        "ash_Time" => environment(offset_of!(Environment, time)),
        "ash_TimeRemainder" => environment(offset_of!(Environment, time_remainder)),
        "ash_TimeDelta" => environment(offset_of!(Environment, time_delta)),
        "ash_Frame" => environment(offset_of!(Environment, frame)),
        "iFrameRate" => environment(offset_of!(Environment, frame_rate)),
        "iMouse" => environment(offset_of!(Environment, mouse)),
        "iDate" => environment(offset_of!(Environment, date)),
        "_cubeFace" => environment(offset_of!(Environment, cube_face)),
        "gm_Lights_Direction" => lights(offset_of!(LightTable, direction)),
        "gm_Lights_PosRange" => lights(offset_of!(LightTable, position_range)),
        "gm_Lights_Colour" => lights(offset_of!(LightTable, colour)),
        "gm_BaseTexture" | "_ownTexture" => Computed("own_texture()"),
        "gm_AlphaTestEnabled" => Computed("enabled(ALPHA_TEST)"),
        "gm_VS_FogEnabled" | "gm_PS_FogEnabled" => Computed("enabled(FOG)"),
        "gm_LightingEnabled" => Computed("enabled(LIGHTING)"),
        "ash_TexelSize" => Computed("texel_size(own_texture())"),
        "ash_FrameSize" => Computed("own_texture().size"),
        "ash_FrameUVs" => Computed("visible_uvs(own_texture(), own_texture().frame)"),
        "ash_BoundsUVs" => Computed("visible_uvs(own_texture(), own_texture().bounds)"),
        "gl_FragCoord" | "_windowCoord" => Computed("WINDOW_COORD"),
        "gl_FrontFacing" => Computed("FRONT_FACING"),
        "gl_PointCoord" => Computed("POINT_COORD"),
        "gl_VertexIndex" => Computed("VERTEX_INDEX"),
        "gl_InstanceIndex" => Computed("INSTANCE_INDEX"),
        "_pass" => Computed("is_pass"),
        "_bottomUp" => Computed("has(draw.flags, BOTTOM_UP)"),
        "_opaque" => Computed("has(draw.flags, OPAQUE)"),
        "_ownAlpha" => Computed("has(draw.flags, OWN_ALPHA)"),
        _ => return None,
    })
}
