// Basalt columns at dusk. Instance 0 is one vast column around all the others, which fog turns into the sky.

layout(push_constant) uniform Constants {
    mat4 view_projection;
    vec4 eye_and_time;
    vec4 lanterns[3];
};

#ifdef VERTEX
layout(location = 0) out vec3 place;
layout(location = 1) flat out vec4 normal_and_shade;
layout(location = 2) out vec2 depth_and_rim;

const float RADIUS = 27.0, SIXTH = radians(60.0);

float chance(vec2 cell) { return fract(sin(dot(cell, vec2(12.9, 78.2))) * 4375.85); }

float height(vec2 centre, float luck) {
    float reach = length(centre);
    float swell = 16.0 * sin(reach / 70.0 - eye_and_time.w) + 14.0 * luck;
    float hills = 0.55 + 0.45 * sin(centre.x / 190.0 + 4.2) * cos(centre.y / 310.0);
    float cliffs = smoothstep(330.0, 1100.0, abs(centre.x - 0.12 * centre.y)) * 480.0 * (hills + 0.3 * luck);
    float spire = (1.0 - smoothstep(0.0, 130.0, reach)) * (120.0 + 130.0 * luck);
    return swell + cliffs + spire;
}

void main() {
    // Each of the six sides has three triangles: two for its wall and one for the top.
    const vec3 CORNERS[9] = vec3[](
        vec3(0, 0, 1), vec3(1, 0, 1), vec3(0, 1, 1), vec3(1, 0, 1), vec3(1, 1, 1), vec3(0, 1, 1),
        vec3(0, 1, 1), vec3(1, 1, 1), vec3(0, 1, 0));
    float side = float(gl_VertexIndex / 9);
    vec3 corner = CORNERS[gl_VertexIndex % 9];
    vec2 spoke = corner.z * vec2(sin((side + corner.x) * SIXTH), cos((side + corner.x) * SIXTH));

    ivec2 cell = ivec2(gl_InstanceIndex % ROW, gl_InstanceIndex / ROW);
    vec2 centre = (vec2(cell) + vec2(0.5 * float(cell.y & 1) - 0.5 * ROW, -18.0)) * vec2(sqrt(3.0), 1.5) * RADIUS;
    float luck = chance(vec2(cell)), top = height(centre, luck);
    place = vec3(centre + 0.94 * RADIUS * spoke, mix(-60.0, top, corner.y)).xzy;
    if (gl_InstanceIndex == 0) place = vec3(spoke, 2.0 * corner.y - 1.0).xzy * 20000.0;

    bool wall = gl_VertexIndex % 9 < 6;
    vec3 outwards = vec3(sin((side + 0.5) * SIXTH), 0.0, cos((side + 0.5) * SIXTH));
    normal_and_shade = vec4(wall ? outwards : vec3(0, 1, 0), luck);
    depth_and_rim = vec2(top - place.y, wall ? 0.0 : corner.z);
    gl_Position = view_projection * vec4(place, 1.0);
}

#else
layout(location = 0) in vec3 place;
layout(location = 1) flat in vec4 normal_and_shade;
layout(location = 2) in vec2 depth_and_rim;
layout(location = 0) out vec4 result;

const vec3 SUN = normalize(vec3(0.2, 0.02, 1.0)), FLAME = vec3(1.0, 0.36, 0.08);

vec3 sky(vec3 ray) {
    float sunward = max(dot(ray, SUN), 0.0);
    vec3 horizon = mix(vec3(0.05, 0.04, 0.14), vec3(0.5, 0.13, 0.17), pow(sunward, 7.0));
    return mix(vec3(0.006, 0.012, 0.05), horizon, exp(-7.0 * abs(ray.y))) + 0.5 * FLAME * pow(sunward, 160.0);
}

void main() {
    vec3 normal = normal_and_shade.xyz, ray = normalize(place - eye_and_time.xyz);
    vec3 light = vec3(0.05, 0.09, 0.2) * (0.55 + 0.45 * normal.y) + vec3(0.8, 0.25, 0.2) * max(dot(normal, SUN), 0.0);
    for (int index = 0; index < 3; index++) {
        vec3 towards = (lanterns[index].xyz - place) / 120.0;
        light += 3.5 * FLAME * max(dot(normal, normalize(towards)), 0.0) / (0.6 + pow(length(towards), 3.0));
    }
    float stone = (0.16 + 0.1 * normal_and_shade.w) * (1.0 + 0.7 * smoothstep(0.84, 0.9, depth_and_rim.y));
    vec3 colour = stone * light * mix(0.35, 1.0, exp(-abs(depth_and_rim.x) / 40.0));
    colour += 0.45 * normal.y * pow(1.0 - abs(ray.y), 7.0) * sky(reflect(ray, normal));
    colour = mix(colour, sky(ray), smoothstep(600.0, 2900.0, distance(place, eye_and_time.xyz)));
    result = vec4(pow(colour, vec3(1.0 / 2.2)), 1.0);
}
#endif
