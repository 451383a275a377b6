// Dark lines. At rest, the middle of the frame's first row is the brightest place.
uniform float u_strength;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_line;

const float TURN = 6.2831853;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    gl_FragColor = vec4(colour.rgb * (1.0 - u_strength * (0.5 - 0.5 * cos(TURN * fract(v_line)))), colour.a);
}
