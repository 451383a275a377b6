// Bends a sprite that is rooted at its bottom edge, in gusts that travel through the room.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec4 ash_FrameUVs;
uniform float u_lean, u_sway, u_wavelength, u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

const float TURN = 6.2831853;

// mod(ash_Time * speed, period), worked out in parts that are small enough to stay exact for months.
float phase(float speed, float period) {
    float laps = floor(ash_Time / 1024.0), rest = 1024.0 * fract(ash_Time / 1024.0) + ash_TimeRemainder;
    return mod(mod(laps * mod(1024.0 * speed, period), period) + rest * speed, period);
}

void main() {
    float height = (ash_FrameUVs.w - in_TextureCoord.y) / (ash_FrameUVs.w - ash_FrameUVs.y);
    // Both sines below come round together after ten turns.
    float angle = phase(u_speed, 10.0 * TURN) - in_Position.x * TURN / max(u_wavelength, 1e-3);
    // The second sine keeps the gusts from looking mechanical.
    float gust = 0.75 * sin(angle) + 0.25 * sin(2.3 * angle + 1.0);
    vec2 offset = vec2((u_lean + u_sway * gust) * height * height, 0.0);
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + offset, in_Position.z, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
}
