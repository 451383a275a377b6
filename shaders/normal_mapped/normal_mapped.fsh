// Lights each pixel by a normal map: red to the right, green up and blue towards the viewer.
#extension GL_OES_standard_derivatives : enable
uniform sampler2D u_normals;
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
varying vec2 v_place;

vec3 unit(vec3 vector) {
    return vector / max(length(vector), 1e-18);
}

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
    // The map's axes in the world, so that it turns and mirrors with the sprite.
    vec3 positionX = dFdx(v_position), positionY = dFdy(v_position);
    vec2 placeX = dFdx(v_place), placeY = dFdy(v_place);
    float winding = placeX.x * placeY.y < placeY.x * placeX.y ? -1.0 : 1.0;
    vec3 right = unit(positionX * placeY.y - positionY * placeX.y) * winding;
    vec3 up = unit(positionX * placeY.x - positionY * placeX.x) * winding;
    vec3 front = unit(cross(positionX, positionY)) * v_facing;

    vec3 bump = texture2D(u_normals, v_place).xyz * 2.0 - 1.0;
    vec3 normal = unit(bump.x * right + bump.y * up + bump.z * front);
    gl_FragColor = vec4(colour.rgb * light(v_position, normal), colour.a);
}
