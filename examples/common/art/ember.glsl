// A small flame with a face, in a few flat colours.

// Negative inside a drop with a curled tip.
float drop(vec2 p, float radius, float height) {
    float up = clamp(p.y / height, 0.0, 1.0);
    p.x -= 0.16 * height * up * sin(5.0 * up - 1.2);
    return p.y < 0.0 ? length(p) - radius : max(abs(p.x) - radius * (1.0 - up * up * (2.0 - up)), p.y - height) * 0.85;
}

float body(vec2 p) {
    float tongues = min(drop(p - vec2(-0.27, 0.08), 0.16, 0.46), drop(p - vec2(0.3, 0.02), 0.14, 0.44));
    return min(drop(p, 0.44, 0.68), tongues);
}

float cover(float gap) {
    return clamp(0.5 - gap * iResolution.x, 0.0, 1.0);
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = pixel / iResolution.xy * vec2(1.0, 1.143) - vec2(0.5, 0.45), face = vec2(abs(p.x), p.y);
    vec3 colour = vec3(240, 70, 40);
    colour = mix(colour, vec3(255, 150, 40), cover(drop(p + vec2(0.0, 0.04), 0.36, 0.54)));
    colour = mix(colour, vec3(255, 224, 120), cover(drop(p + vec2(0.0, 0.1), 0.27, 0.4)));
    float eyes = length((face - vec2(0.15, -0.03)) * vec2(1.0, 0.7)) - 0.052;
    float smile = max(abs(length(p + vec2(0.0, 0.11)) - 0.07) - 0.015, p.y + 0.135);
    colour = mix(colour, vec3(60, 20, 40), cover(min(eyes, smile)));
    colour = mix(colour, vec3(255), cover(length(vec2(abs(p.x + 0.015) - 0.15, p.y)) - 0.02));
    result = vec4(colour / 255.0, cover(body(p)));
}
