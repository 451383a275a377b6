// Tints the picture with diagonal bands of colour.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_phase;
uniform float u_bands;
uniform float u_strength;

vec3 pure_hue(float turns)
{
    return clamp(abs(fract(turns + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
}

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    vec3 band = pure_hue((v_vTexcoord.x + v_vTexcoord.y) * u_bands + u_phase);
    gl_FragColor = vec4(mix(colour.rgb, colour.rgb * band, u_strength), colour.a);
}
