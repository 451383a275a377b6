// The wave as a post pass, which has no vertices to move.
uniform float ash_Time;
uniform vec2 ash_TexelSize;
uniform vec2 u_amplitude;
uniform float u_wavelength, u_speed;

varying vec2 v_vTexcoord;
varying vec2 v_pixel;

const float TURN = 6.2831853;

void main() {
    vec2 offset = u_amplitude * cos(v_pixel.yx * TURN / max(u_wavelength, 1e-3) + ash_Time * u_speed);
    gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord - offset * ash_TexelSize);
}
