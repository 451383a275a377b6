attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec4 ash_FrameUVs;
uniform vec2 ash_FrameSize;
uniform vec2 u_direction;
uniform float u_width, u_seconds, u_pause;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
// From the middle of the band: -1 and 1 at its edges.
varying float v_away;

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

    float seconds = max(u_seconds, 1e-6), reach = max(0.5 * u_width, 1e-6);
    float progress = phase(1.0, seconds + max(u_pause, 0.0)) / seconds;
    v_away = (across - mix(-reach, 1.0 + reach, progress)) / reach;
}
