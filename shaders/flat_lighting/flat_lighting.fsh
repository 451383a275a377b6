// Lights each face by a normal that comes from derivatives, so the mesh needs none.
#extension GL_OES_standard_derivatives : enable
// A point light has its position and range; a directional one has the way towards it, and range 0.
uniform vec4 u_lights[8];
uniform vec4 u_colours[8];
uniform int u_count;
uniform vec4 u_ambient;
uniform float u_intensity;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec3 v_position;
varying float v_facing;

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
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 normal = normalize(cross(dFdx(v_position), dFdy(v_position))) * v_facing;
    gl_FragColor = vec4(colour.rgb * light(v_position, normal), colour.a);
}
