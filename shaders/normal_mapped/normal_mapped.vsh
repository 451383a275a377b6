attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform vec4 ash_FrameUVs;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec3 v_position;
varying float v_facing;
varying vec2 v_place;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
    v_place = (in_TextureCoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy);
    v_position = (gm_Matrices[MATRIX_WORLD] * vec4(in_Position, 1.0)).xyz;
    // Whether the world is mirrored on its way to the screen, which turns cross products around.
    v_facing = -sign(gm_Matrices[MATRIX_PROJECTION][0][0] * gm_Matrices[MATRIX_PROJECTION][1][1]);
}
