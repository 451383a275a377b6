// A neon sign, 600 by 300. Variant 0 is the lettering, and the others the frame.

float line(vec2 p, vec2 from, vec2 to) {
    vec2 reach = to - from;
    return length(p - from - reach * clamp(dot(p - from, reach) / dot(reach, reach), 0.0, 1.0));
}

// The part of a circle within `spread` degrees of the direction `middle`.
float arc(vec2 p, vec2 centre, float radius, float middle, float spread) {
    vec2 axis = vec2(cos(radians(middle)), sin(radians(middle))), end = vec2(cos(radians(spread)), sin(radians(spread)));
    p -= centre;
    p = vec2(dot(p, axis), abs(dot(p, vec2(-axis.y, axis.x))));
    return p.x > end.x * length(p) ? abs(length(p) - radius) : length(p - end * radius);
}

// The baseline is y = 0, and small letters are 80 high.
float lettering(vec2 p) {
    float a = min(abs(length(p - vec2(-165.0, 40.0)) - 40.0), line(p, vec2(-125.0, 0.0), vec2(-125.0, 80.0)));
    vec2 wide = vec2((p.x + 72.0) / 1.25, p.y);
    float s = 1.1 * min(arc(wide, vec2(0.0, 60.0), 20.0, 150.0, 120.0), arc(wide, vec2(0.0, 20.0), 20.0, -30.0, 120.0));
    float h = min(min(line(p, vec2(-18.0, 0.0), vec2(-18.0, 128.0)), arc(p, vec2(14.0, 48.0), 32.0, 90.0, 90.0)),
                  line(p, vec2(46.0, 0.0), vec2(46.0, 48.0)));
    float f = min(min(line(p, vec2(88.0, 0.0), vec2(88.0, 100.0)), arc(p, vec2(116.0, 100.0), 28.0, 122.0, 58.0)),
                  line(p, vec2(70.0, 80.0), vec2(116.0, 80.0)));
    float x = line(abs(p - vec2(172.0, 40.0)), vec2(0.0), vec2(33.0, 40.0));
    return min(min(min(a, s), min(h, f)), x);
}

float frame(vec2 p) {
    vec2 outside = abs(p) - vec2(225.0, 70.0);
    float gap = abs(length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0) - 52.0);
    // The tube has two ends.
    return p.y < 0.0 ? length(vec2(gap, max(14.0 - abs(p.x), 0.0))) : gap;
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = (pixel / iResolution.xy - 0.5) * vec2(600.0, 300.0);
    bool letters = iTime < 0.5;
    float gap = letters ? lettering(vec2(p.x - 0.12 * p.y - 4.0, p.y + 60.0)) : 1.5 * frame(p);
    vec3 gas = letters ? vec3(1.0, 0.16, 0.52) : vec3(0.1, 0.78, 1.0);
    result = vec4(mix(vec3(1.0, 0.96, 1.0), gas, smoothstep(1.5, 5.5, gap)), 1.0 - smoothstep(5.5, 7.5, gap));
}
