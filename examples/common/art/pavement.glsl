// Wet flagstones in perspective, clear where they mirror. Variant 0 is their colour, and the others
// their normal map.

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

void mainImage(out vec4 result, vec2 pixel) {
    vec2 screen = pixel / iResolution.xy;
    vec2 ground = vec2(9.0 * (screen.x - 0.5), 12.0) / (2.0 - screen.y) * 2.0;
    float puddle = smoothstep(0.42, 0.56, 0.65 * noise(ground * vec2(0.55, 0.8) + 3.0) + 0.35 * noise(ground * 1.7)
                                          + 0.3 * (0.6 - screen.y) - 0.5 * abs(screen.x - 0.48) + 0.2);
    ground *= vec2(1.5, 0.75);
    ground.x += 0.5 * floor(ground.y);
    vec2 within = fract(ground) - 0.5, edge = smoothstep(vec2(0.45, 0.38), vec2(0.5), abs(within));
    float joint = max(edge.x, edge.y);
    if (iTime < 0.5) {
        vec3 stone = vec3(0.42, 0.42, 0.5) * (0.7 + 0.3 * hash(floor(ground))) * (1.0 - 0.8 * joint);
        result = vec4(stone * (1.0 - 0.6 * smoothstep(0.9, 1.0, screen.y)), mix(0.74 + 0.26 * joint, 0.08 + 0.1 * joint, puddle));
    } else {
        vec2 tilt = edge * sign(within);
        result = vec4(0.5 + 0.5 * normalize(vec3(0.5 * tilt.x, 1.0, 0.3 - 0.5 * tilt.y)), 1.0);
    }
}
