// Lights each vertex of something flat that faces the viewer.
attribute vec3 in_Position;
attribute vec4 in_Colour;
attribute vec2 in_TextureCoord;

// A point light has its position and range; a directional one has the way towards it, and range 0.
uniform vec4 u_lights[8];
uniform vec4 u_colours[8];
uniform int u_count;
uniform vec4 u_ambient;
uniform float u_intensity;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

vec3 light(vec3 position, vec3 normal) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 8; i++) {
        if (i >= u_count) break;
        vec3 ray = u_lights[i].xyz;
        float near = 1.0, range = u_lights[i].w;
        if (range > 0.0) {
            ray -= position;
            near = max(1.0 - dot(ray, ray) / (range * range), 0.0);
        }
        sum += u_colours[i].rgb * near * near * max(dot(normal, ray), 0.0) / max(length(ray), 1e-6);
    }
    return u_ambient.rgb + u_intensity * sum;
}

void main() {
    vec3 position = (gm_Matrices[MATRIX_WORLD] * vec4(in_Position, 1.0)).xyz;
    vec3 normal = (gm_Matrices[MATRIX_WORLD] * vec4(0.0, 0.0, -1.0, 0.0)).xyz;
    gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0);
    v_vTexcoord = in_TextureCoord;
    v_vColour = in_Colour * vec4(light(position, normal / max(length(normal), 1e-6)), 1.0);
}
