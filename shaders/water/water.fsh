// Shades by how much more or less than still water a wave faces the light, and adds glints.
uniform vec3 u_light;
uniform vec4 u_glint;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec3 v_normal;

const float SHARPNESS = 96.0;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 normal = normalize(v_normal), toLight = -u_light / max(length(u_light), 1e-6);
    float shade = 1.0 + 0.5 * (dot(normal, toLight) + toLight.z);
    vec3 halfway = normalize(toLight + vec3(0.0, 0.0, -1.0001));
    float glint = pow(max(dot(normal, halfway), 1e-3), SHARPNESS);
    gl_FragColor = vec4(colour.rgb * shade + u_glint.rgb * u_glint.a * glint, colour.a);
}
