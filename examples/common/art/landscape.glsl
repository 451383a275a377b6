// Sunset behind mountains, down to the far shore of a lake. The picture is 1 high.

const vec2 SUN = vec2(1.78, 0.36);

float hash(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell) + 9000);
    uint mixed = bits.x * 374761393u + bits.y * 668265263u;
    mixed = (mixed ^ mixed >> 13) * 1274126177u;
    return float((mixed ^ mixed >> 16) & 0xFFFFu) / 65535.0;
}

float noise(vec2 p) {
    vec2 cell = floor(p), t = smoothstep(0.0, 1.0, p - cell);
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), t.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), t.x), t.y);
}

float billow(vec2 p) {
    float sum = 0.0;
    for (float scale = 1.0; scale < 20.0; scale *= 2.0) sum += noise(p * scale + 7.0 * scale) / scale;
    return sum / 1.94;
}

// Straight slopes between random heights, which make peaks where smooth noise makes hills.
float crags(float x, float seed) {
    float sum = 0.0;
    for (float scale = 1.0; scale < 40.0; scale *= 2.1) {
        float along = x * scale + seed, cell = floor(along);
        sum += mix(hash(vec2(cell, seed)), hash(vec2(cell + 1.0, seed)), along - cell) / scale;
    }
    return sum / 1.9;
}

// How much of a pixel is inside, for a signed distance that is positive there.
float inside(float depth) {
    return clamp(depth * iResolution.y + 0.5, 0.0, 1.0);
}

vec3 sky(vec2 p) {
    float fromSun = length(p - SUN), high = p.y + 0.13 * abs(p.x - SUN.x);
    vec3 colour = mix(vec3(1.0, 0.76, 0.45), vec3(0.95, 0.42, 0.42), smoothstep(0.22, 0.58, high));
    colour = mix(colour, vec3(0.47, 0.23, 0.50), smoothstep(0.45, 0.88, high));
    colour = mix(colour, vec3(0.11, 0.11, 0.31), smoothstep(0.70, 1.22, high));

    vec2 cell = floor(p * 26.0), star = cell + 0.2 + 0.6 * vec2(hash(cell), hash(cell + 50.0));
    float shine = pow(hash(cell + 99.0), 5.0) * smoothstep(0.75, 1.15, high);
    colour += shine * smoothstep(0.0, 0.09, 0.09 - length(p * 26.0 - star));

    colour += vec3(1.0, 0.55, 0.22) * 0.5 * exp(-4.5 * fromSun);
    colour = mix(colour, vec3(1.0, 0.97, 0.84), inside(0.115 - fromSun));

    vec2 streaks = vec2(1.1 * p.x, 11.0 * p.y - 0.7 * p.x);
    float density = billow(streaks), band = smoothstep(0.36, 0.55, p.y) * (1.0 - smoothstep(0.7, 1.0, p.y));
    float underside = clamp(0.45 + 5.0 * (density - billow(streaks - vec2(0.0, 0.2))), 0.0, 1.0);
    vec3 lit = mix(vec3(0.93, 0.45, 0.52), vec3(1.0, 0.83, 0.58), exp(-1.4 * fromSun));
    return mix(colour, mix(colour * vec3(0.72, 0.62, 0.85), lit, underside), smoothstep(0.5, 0.68, density) * band);
}

float pines(vec2 p, float ground, float spacing, float tallest) {
    float cover = inside(ground - p.y);
    for (float neighbour = -2.0; neighbour <= 2.0; neighbour++) {
        float tree = floor(p.x / spacing) + neighbour, trunk = (tree + hash(vec2(tree, 3.0))) * spacing;
        float fromTop = ground + tallest * (0.35 + 0.65 * hash(vec2(tree, 4.0))) - p.y;
        float boughs = 0.7 + 0.45 * abs(2.0 * fract(fromTop * 60.0) - 1.0);
        cover = max(cover, inside(0.24 * fromTop * boughs - abs(p.x - trunk) - 0.001));
    }
    return cover;
}

// A gate that stands in the shallows; `p` is from the middle of its foot.
float gate(vec2 p) {
    p.x = abs(p.x);
    float post = min(0.0085 - abs(p.x - 0.078 + 0.05 * p.y), 0.19 - p.y);
    float foot = min(0.013 - abs(p.x - 0.078), 0.025 - p.y);
    float beam = min(0.006 - abs(p.y - 0.143), 0.108 - p.x), strut = min(0.006 - p.x, 0.025 - abs(p.y - 0.165));
    float roof = min(0.011 - abs(p.y - 0.19 - 0.9 * p.x * p.x), 0.04 + 0.45 * p.y - p.x);
    return inside(max(max(max(post, foot), max(beam, strut)), roof));
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = pixel / iResolution.xy * vec2(2.91, 1.0);
    vec3 colour = sky(p);
    float fromSun = abs(p.x - SUN.x), valley = smoothstep(0.0, 1.15, fromSun), warmth = exp(-1.7 * fromSun);
    vec3 mist = mix(vec3(0.74, 0.42, 0.58), vec3(1.0, 0.72, 0.48), warmth);
    for (float range = 0.0; range < 4.0; range++) {
        float near = range / 3.0;
        float ridge = mix(0.17, 0.015, near) + crags(p.x * (2.2 + 0.5 * range), 11.0 + 17.0 * range)
                    * mix(0.52, 0.26, near) * (0.3 - 0.2 * near + 0.75 * valley);
        vec3 far = mix(vec3(0.50, 0.29, 0.53), vec3(0.95, 0.50, 0.42), warmth);
        vec3 rock = mix(far, mix(vec3(0.15, 0.12, 0.32), vec3(0.45, 0.20, 0.36), warmth), near);
        float haze = smoothstep(0.0, 0.34, mix(0.46, 0.2, near) - p.y) * (0.3 + 0.7 * billow(p * vec2(3.0, 14.0) + range));
        colour = mix(colour, mix(rock, mist, haze), inside(ridge - p.y));
    }
    float wooded = smoothstep(0.35, 1.5, fromSun);
    vec3 shore = mix(vec3(0.07, 0.07, 0.19), vec3(0.30, 0.13, 0.27), warmth);
    colour = mix(colour, mix(shore, mist, 0.18), pines(p, 0.008 + 0.06 * wooded, 0.013, 0.015 + 0.08 * wooded));
    colour = mix(colour, shore, pines(p, 0.035 * wooded - 0.004, 0.03, 0.2 * wooded));
    colour = mix(colour, vec3(0.24, 0.06, 0.15), gate((p - vec2(SUN.x, 0.0)) / 1.12));
    // A thread of light where the water meets the shore.
    result = vec4(mix(colour, mist, 0.35 * inside(0.003 - p.y)), 1.0);
}
