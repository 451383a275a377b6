attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec4 ash_FrameUVs;
uniform vec2 ash_FrameSize;
uniform vec2 u_direction;
uniform float u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_place;

// mod(ash_Time * speed, period), worked out in parts that are small enough to stay exact for months.
float phase(float speed, float period) {
    float laps = floor(ash_Time / 1024.0), rest = 1024.0 * fract(ash_Time / 1024.0) + ash_TimeRemainder;
    return mod(mod(laps * mod(1024.0 * speed, period), period) + rest * speed, period);
}

void main() {
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;

    // From 0 at the frame's first corner along the direction to 1 at its last.
    vec2 place = (in_TextureCoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy);
    vec2 span = u_direction * ash_FrameSize;
    vec2 along = (place - 0.5) * span / max(abs(span.x) + abs(span.y), 1e-6);
    float across = 0.5 + along.x + along.y;
    v_place = across - phase(u_speed, 2.0);
}
