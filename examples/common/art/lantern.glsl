// A paper lantern on a wooden float.

float box(vec2 p, vec2 reach, float rounding) {
    float gap = length(max(abs(p) - reach + rounding, 0.0)) - rounding;
    return clamp(0.5 - gap * iResolution.x, 0.0, 1.0);
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = pixel / iResolution.xy * vec2(1.0, 1.17) - vec2(0.5, 0.0);
    float flame = exp(-2.6 * length((p - vec2(0.0, 0.42)) * vec2(1.25, 0.9)));
    vec3 paper = mix(vec3(0.86, 0.24, 0.12), vec3(1.0, 0.72, 0.28), smoothstep(0.15, 0.5, flame));
    paper = mix(paper, vec3(1.0, 0.98, 0.85), smoothstep(0.45, 0.85, flame));
    paper *= mix(vec3(1.0), vec3(0.92, 0.76, 0.66), step(0.17, p.x));

    float body = box(p - vec2(0.0, 0.58), vec2(0.36, 0.46), 0.02);
    float posts = max(box(vec2(abs(p.x) - 0.36, p.y - 0.6), vec2(0.016, 0.5), 0.01),
                      box(p - vec2(0.17, 0.6), vec2(0.012, 0.5), 0.01));
    float wood = max(max(posts, box(p - vec2(0.0, 1.03), vec2(0.36, 0.016), 0.01)),
                     box(p - vec2(0.0, 0.07), vec2(0.47, 0.06), 0.03));
    result = vec4(mix(paper, vec3(0.16, 0.06, 0.09) + vec3(0.6, 0.2, 0.0) * flame, wood), max(body, wood));
}
