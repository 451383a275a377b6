// The shader of every draw that sets none.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

varying vec4 v_vColour;
varying vec2 v_vTexcoord;
varying float v_fog;

void main() {
    vec4 position = vec4(in_Position, 1.0);
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * position;
    v_vColour = in_Colour;
    v_vTexcoord = in_TextureCoord;
    v_fog = CalcFogFactor(position);
}
