attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec4 ash_FrameUVs;
uniform vec2 ash_FrameSize;
uniform float u_spacing, u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_line;

// mod(ash_Time * speed, period), worked out in parts that are small enough to stay exact for months.
float phase(float speed, float period) {
    float laps = floor(ash_Time / 1024.0), rest = 1024.0 * fract(ash_Time / 1024.0) + ash_TimeRemainder;
    return mod(mod(laps * mod(1024.0 * speed, period), period) + rest * speed, period);
}

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
    vec2 pixel = (in_TextureCoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy) * ash_FrameSize;
    float spacing = max(u_spacing, 1e-3);
    v_line = (pixel.y - 0.5 - phase(u_speed, spacing)) / spacing;
}
