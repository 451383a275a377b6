#define gl_FragDepth gl_FragDepthEXT

uniform vec4 gl_FragCoord;
uniform vec2 gl_PointCoord;
uniform bool gl_FrontFacing;

vec4 gl_FragColor;
vec4 gl_FragData[gl_MaxDrawBuffers];
float gl_FragDepthEXT = gl_FragCoord.z;

void DoAlphaTest(vec4 colour) {
    if (gm_AlphaTestEnabled && colour.a <= gm_AlphaRefValue) discard;
}

void DoFog(inout vec4 colour, float amount) {
    if (gm_PS_FogEnabled) colour = mix(colour, gm_FogColour, clamp(amount, 0.0, 1.0));
}
