// Moves each coordinate by a cosine of the other.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec2 u_amplitude;
uniform float u_wavelength, u_speed;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

const float TURN = 6.2831853;

// mod(ash_Time * speed, period), worked out in parts that are small enough to stay exact for months.
float phase(float speed, float period) {
    float laps = floor(ash_Time / 1024.0), rest = 1024.0 * fract(ash_Time / 1024.0) + ash_TimeRemainder;
    return mod(mod(laps * mod(1024.0 * speed, period), period) + rest * speed, period);
}

void main() {
    vec2 offset = u_amplitude * cos(in_Position.yx * TURN / max(u_wavelength, 1e-3) + phase(u_speed, TURN));
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + offset, in_Position.z, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
}
