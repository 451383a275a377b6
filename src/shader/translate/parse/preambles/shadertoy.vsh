// The vertex stage of every Shadertoy shader.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

varying vec4 _tint;
varying vec2 _uv;
varying vec2 _framePixel;

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    _tint = in_Colour;
    _uv = in_TextureCoord;
    vec4 frame = ash_FrameUVs;
    _framePixel = (in_TextureCoord - frame.xw) * ash_FrameSize / (frame.zy - frame.xw);
}
