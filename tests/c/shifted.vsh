attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_Shift;
varying vec4 v_vColour;
varying vec2 v_vPlace;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + in_Shift, 0.0, 1.0);
    v_vColour = in_Colour;
    v_vPlace = in_Position.xy / 7.0;
}
