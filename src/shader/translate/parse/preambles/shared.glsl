// What both stages of every dialect see. `intrinsics.rs` says where the uniforms' values come from.
#define GL_ES 1
#define GL_FRAGMENT_PRECISION_HIGH 1
#define GL_OES_standard_derivatives 1
#define GL_EXT_draw_buffers 1
#define GL_EXT_frag_depth 1
#define GL_EXT_shader_texture_lod 1

const int gl_MaxDrawBuffers = 4, gl_MaxVertexAttribs = 16, gl_MaxVaryingVectors = 15;
const int gl_MaxTextureImageUnits = 16, gl_MaxVertexTextureImageUnits = 16, gl_MaxCombinedTextureImageUnits = 16;
const int gl_MaxVertexUniformVectors = 4096, gl_MaxFragmentUniformVectors = 4096;

struct gl_DepthRangeParameters { float near, far, diff; };
const gl_DepthRangeParameters gl_DepthRange = gl_DepthRangeParameters(0.0, 1.0, 1.0);

uniform float ash_Time, ash_TimeRemainder, ash_TimeDelta;
uniform int ash_Frame;
uniform vec2 ash_Resolution, ash_TexelSize, ash_FrameSize;
uniform vec4 ash_FrameUVs, ash_BoundsUVs;
