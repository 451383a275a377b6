attribute vec3 in_Position;
attribute vec2 in_TextureCoord;

// Scale and offset from the target's texture coordinates to the source's.
uniform vec4 u_mapping;

varying vec2 v_source;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_source = in_TextureCoord * u_mapping.xy + u_mapping.zw;
}
