attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform vec4 ash_FrameUVs;
uniform vec2 ash_FrameSize;
uniform vec2 u_direction;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_across;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;

    // From 0 at the frame's first corner along the direction to 1 at its last.
    vec2 place = (in_TextureCoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy);
    vec2 span = u_direction * ash_FrameSize;
    vec2 along = (place - 0.5) * span / max(abs(span.x) + abs(span.y), 1e-6);
    v_across = 0.5 + along.x + along.y;
}
