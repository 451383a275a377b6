// Rain on a window. This is plain Shadertoy: paste it there, with any picture in iChannel0.

vec3 random(vec2 cell) {
    vec3 p = fract(cell.xyx * vec3(0.1031, 0.1030, 0.0973));
    p += dot(p, p.yxz + 33.33);
    return fract((p.xxy + p.yzz) * p.zyx);
}

// A grid in which some cells hold a drop, and each column slides down at its own speed.
// Gives the place within the drop, from -1 to 1, and how much of the pixel it covers.
vec3 drops(vec2 p, float cells, float speed, float share) {
    p *= cells;
    p.y += (iTime * speed + 7.0) * (0.2 + random(vec2(floor(p.x), cells)).x);
    vec3 chance = random(floor(p) + 40.0 + cells);
    float radius = 0.1 + 0.18 * chance.x;
    vec2 within = (fract(p) - 0.5 - (chance.yx - 0.5) * 0.4) / radius;
    // A drop is wider at its foot.
    within.x *= 1.15 + 0.2 * within.y;
    float edge = 1.5 * cells / (radius * iResolution.y);
    return vec3(within, (1.0 - smoothstep(1.0 - edge, 1.0, length(within))) * step(chance.z, share));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy, p = fragCoord / iResolution.y;
    vec3 small = drops(p, 22.0, 0.05, 0.2), large = drops(p, 6.0, 0.6, 0.45);
    vec3 drop = large.z > 0.0 ? large : small;

    // Each drop is a lens, which shows the view upside down.
    float bulge = dot(drop.xy, drop.xy);
    vec3 lens = texture(iChannel0, uv - drop.xy * (0.05 + 0.08 * bulge)).rgb * (1.15 - 0.45 * bulge * bulge);
    lens += 0.6 * (1.0 - smoothstep(0.0, 0.25, length(drop.xy - vec2(-0.3, 0.45))));

    vec3 colour = mix(texture(iChannel0, uv).rgb, lens, drop.z);
    fragColor = vec4(colour * (1.0 - 0.7 * dot(uv - 0.5, uv - 0.5)), 1.0);
}
