attribute vec3 in_Position;
attribute vec2 in_TextureCoord;

uniform vec4 ash_FrameUVs;
uniform vec2 ash_FrameSize;

varying vec2 v_vTexcoord;
varying vec2 v_pixel;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_pixel = (in_TextureCoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy) * ash_FrameSize;
}
