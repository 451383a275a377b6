// Moves each coordinate by a cosine of the other.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time;
uniform vec2 u_amplitude;
uniform float u_wavelength, u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

const float TURN = 6.2831853;

void main() {
    vec2 offset = u_amplitude * cos(in_Position.yx * TURN / max(u_wavelength, 1e-3) + ash_Time * u_speed);
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + offset, in_Position.z, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
}
