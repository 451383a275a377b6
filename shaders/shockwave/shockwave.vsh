// Pushes a ring of vertices away from a point.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform vec2 u_centre;
uniform float u_radius, u_width, u_strength;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec2 ray = in_Position.xy - u_centre;
    float reach = length(ray), band = max(0.5 * u_width, 1e-3);
    float push = u_strength * (1.0 - smoothstep(0.0, band, abs(reach - u_radius)));
    // Near the centre the push dies away, or a young ring would tear a hole there.
    vec2 offset = ray * push / max(reach, band);
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + offset, in_Position.z, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
}
