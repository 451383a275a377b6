// White plants, to be tinted. Variants: a bulrush, a plume, a tuft of blades, a strand of willow.
// The picture is 1 high and a quarter wide, with its root at the origin.

// A leaf or stem that leaves `root` upwards and has curved `bend` aside by its tip.
float blade(vec2 p, vec2 root, float height, float bend, float width) {
    float along = (p.y - root.y) / height;
    if (along < 0.0 || along > 1.0) return -1.0;
    return width * (1.0 - along * along * along) - abs(p.x - root.x - bend * along * along) - 0.0008;
}

// A pointed leaf from `root` to `root + reach`.
float leaf(vec2 p, vec2 root, vec2 reach, float width) {
    float along = clamp(dot(p - root, reach) / dot(reach, reach), 0.0, 1.0);
    return width * 4.0 * along * (1.0 - along) - length(p - root - reach * along);
}

float bulrush(vec2 p) {
    float head = 0.014 - length(p - vec2(0.03 * p.y * p.y, clamp(p.y, 0.77, 0.88)));
    float leaves = max(blade(p, vec2(0.0), 0.66, -0.11, 0.011), blade(p, vec2(0.0), 0.52, 0.115, 0.011));
    return max(max(head, leaves), blade(p, vec2(0.0), 0.99, 0.03, 0.0055));
}

float plume(vec2 p) {
    float depth = max(blade(p, vec2(0.0), 0.95, 0.04, 0.0045), blade(p, vec2(0.0), 0.55, -0.11, 0.009));
    for (float tuft = 0.0; tuft < 26.0; tuft++) {
        float height = 0.68 + 0.0095 * tuft, side = mod(tuft, 2.0) * 2.0 - 1.0;
        vec2 reach = vec2(0.016 + side * (0.048 - 0.0016 * tuft), 0.07 + 0.012 * sin(2.4 * tuft));
        depth = max(depth, leaf(p, vec2(0.044 * height * height, height), reach, 0.0036));
    }
    return depth;
}

float tuft(vec2 p) {
    float depth = -1.0;
    for (float one = 0.0; one < 6.0; one++) {
        float height = 0.45 + 0.5 * fract(0.618 * one + 0.9), side = one / 2.5 - 1.0;
        depth = max(depth, blade(p, vec2(0.03 * side, 0.0), height, 0.09 * side, 0.01));
    }
    return depth;
}

float willow(vec2 p) {
    float depth = blade(p, vec2(0.0), 0.95, 0.0, 0.003);
    for (float one = 0.0; one < 26.0; one++) {
        float side = mod(one, 2.0) * 2.0 - 1.0;
        vec2 reach = vec2(side * (0.04 - 0.001 * one + 0.012 * sin(1.7 * one)), 0.085);
        depth = max(depth, leaf(p, vec2(0.0, 0.036 * one), reach, 0.0085));
    }
    return depth;
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = pixel / iResolution.xy * vec2(0.25, 1.0) - vec2(0.125, 0.0);
    float depth = iTime < 0.5 ? bulrush(p) : iTime < 1.5 ? plume(p) : iTime < 2.5 ? tuft(p) : willow(p);
    float cover = clamp(depth * iResolution.y + 0.5, 0.0, 1.0);
    result = vec4(vec3(cover > 0.0 ? 0.45 + 0.55 * p.y : 0.0), cover);
}
