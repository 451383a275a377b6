// Three trains of waves. Their slope moves the picture, as refraction would, and gives the normal.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

uniform float ash_Time, ash_TimeRemainder;
uniform vec2 u_amplitude, u_wavelength;
uniform float u_speed, u_steepness;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec3 v_normal;

const float TURN = 6.2831853;

// mod(ash_Time * speed, period), worked out in parts that are small enough to stay exact for months.
float phase(float speed, float period) {
    float laps = floor(ash_Time / 1024.0), rest = 1024.0 * fract(ash_Time / 1024.0) + ash_TimeRemainder;
    return mod(mod(laps * mod(1024.0 * speed, period), period) + rest * speed, period);
}

vec2 train(vec2 place, vec2 heading, float frequency) {
    // In deep water, short waves beat faster by the root of their frequency.
    return heading * cos(dot(place, heading) * frequency - phase(u_speed * sqrt(frequency), TURN));
}

void main() {
    vec2 place = in_Position.xy * TURN / max(u_wavelength, 1e-3);
    vec2 slope = 0.5 * train(place, vec2(0.28, 0.96), 1.0)
               + 0.3 * train(place, vec2(-0.8, 0.6), 1.7)
               + 0.2 * train(place, vec2(0.96, 0.28), 2.6);
    vec2 offset = u_amplitude * slope;
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + offset, in_Position.z, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour;
    v_normal = vec3(-u_steepness * slope, -1.0);
}
