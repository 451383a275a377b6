// The wave as a post pass, which has no vertices to move.
uniform vec2 ash_TexelSize;
uniform vec2 u_amplitude;

varying vec2 v_vTexcoord;
varying vec2 v_angle;

void main() {
    vec2 offset = u_amplitude * cos(v_angle);
    gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord - offset * ash_TexelSize);
}
