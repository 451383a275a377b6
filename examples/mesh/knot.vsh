// Inflates a curve into a tube, with beads that travel along it.
attribute vec3 in_Position;
attribute vec3 in_Normal;
attribute vec3 in_Tangent;
attribute float in_Along;

uniform float u_radius;

uniform float ash_Time;

varying vec3 v_position;
varying vec3 v_normal;
varying float v_along;

const float TAU = 6.2831853, BEADS = 42.0;

void main() {
    float phase = TAU * in_Along * BEADS - 3.0 * ash_Time;
    float radius = u_radius * (1.0 + 0.09 * sin(phase));
    // The tangent is the curve's whole derivative, so its length converts `in_Along` to distance.
    float slope = u_radius * 0.09 * cos(phase) * TAU * BEADS / length(in_Tangent);
    vec4 position = vec4(in_Position + radius * in_Normal, 1.0);

    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * position;
    v_position = (gm_Matrices[MATRIX_WORLD] * position).xyz;
    v_normal = (gm_Matrices[MATRIX_WORLD] * vec4(in_Normal - slope * normalize(in_Tangent), 0.0)).xyz;
    v_along = in_Along;
}
