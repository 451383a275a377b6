// Dark lines. At rest, the middle of the frame's first row is the brightest place.
uniform float ash_Time;
uniform float u_spacing, u_strength, u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec2 v_pixel;

const float TURN = 6.2831853;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float line = fract((v_pixel.y - 0.5 - ash_Time * u_speed) / max(u_spacing, 1e-3));
    gl_FragColor = vec4(colour.rgb * (1.0 - u_strength * (0.5 - 0.5 * cos(TURN * line))), colour.a);
}
