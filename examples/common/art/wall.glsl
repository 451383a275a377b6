// A brick wall with a door, a window and a drainpipe. Variant 0 is its colour, 1 its normal map, and
// the others what shines by itself. It is 1280 by 540.

const vec2 DOOR = vec2(1010.0, 250.0), WINDOW = vec2(120.0, 330.0);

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

float box(vec2 p, vec2 reach) {
    vec2 outside = abs(p) - reach;
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
}

// Puts a thing with rounded edges in front. Surfaces are a colour and a height.
void add(inout vec4 surface, float gap, vec3 colour, float base, float bevel) {
    float inward = 1.0 - clamp(-gap / bevel, 0.0, 1.0);
    surface.rgb *= 1.0 - 0.55 * exp(-max(gap, 0.0) / (0.5 * bevel + 0.4 * base + 0.1));
    surface = mix(surface, vec4(colour, base + bevel * sqrt(1.0 - inward * inward)), clamp(0.5 - gap, 0.0, 1.0));
}

vec4 bricks(vec2 p) {
    const vec2 BRICK = vec2(64.0, 27.0);
    p += 2.0 * vec2(noise(p / 9.0), noise(p / 13.0 + 40.0));
    p.x += BRICK.x * (0.5 * floor(p.y / BRICK.y) + 0.15 * hash(vec2(floor(p.y / BRICK.y), 1.0)));
    vec2 brick = floor(p / BRICK), within = p - (brick + 0.5) * BRICK;
    vec3 clay = mix(vec3(0.62, 0.40, 0.38), vec3(0.74, 0.60, 0.56), hash(brick)) * (0.7 + 0.3 * hash(brick + 9.0));
    vec4 surface = vec4(0.36, 0.33, 0.36, 0.0);
    add(surface, box(within, 0.5 * BRICK - 4.5) - 2.6, clay, 0.0, 3.0);
    surface.w += 1.6 * noise(p / 10.0 + brick);
    surface.rgb *= 0.72 + 0.28 * noise(p * vec2(0.02, 0.004));
    return surface;
}

float glass(vec2 p) {
    vec2 fan = p - DOOR, pane = abs(p - WINDOW);
    float spokes = (abs(mod(atan(fan.y, fan.x + 1e-3), 0.785398) - 0.392699) - 0.392699) * length(fan) + 2.5;
    float fanlight = max(max(abs(length(fan) - 46.0) - 26.0, 8.0 - fan.y), spokes);
    return min(fanlight, box(vec2(pane.x - 27.0, abs(pane.y - 37.0) - 18.0), vec2(24.0, 16.5)));
}

vec4 wall(vec2 p) {
    const vec3 STONE = vec3(0.62, 0.60, 0.62), PAINT = vec3(0.16, 0.42, 0.46), IRON = vec3(0.30, 0.33, 0.42);
    vec4 surface = bricks(p);
    add(surface, box(vec2(mod(p.x, 150.0) - 75.0, p.y - 14.0), vec2(73.5, 38.0)), 0.7 * STONE, 5.0, 4.0);

    vec2 door = p - DOOR;
    float arch = length(vec2(door.x, max(door.y, 0.0)));
    float along = door.y > 0.0 ? atan(door.y, abs(door.x) + 1e-3) * 98.0 : door.y;
    add(surface, box(vec2(arch - 98.0, mod(along, 44.0) - 22.0), vec2(16.0, 21.0)), STONE, 6.0, 4.0);
    add(surface, arch - 82.0, PAINT, 0.0, 2.0);
    add(surface, box(abs(door + vec2(0.0, 112.0)) - vec2(38.0, 52.0), vec2(26.0, 42.0)), 1.15 * PAINT, 2.0, 6.0);
    add(surface, length(door + vec2(-70.0, 112.0)) - 6.0, vec3(1.0, 0.8, 0.35), 6.0, 6.0);
    add(surface, box(p - vec2(DOOR.x, 4.0), vec2(132.0, 22.0)), STONE, 12.0, 6.0);

    add(surface, box(p - WINDOW, vec2(60.0, 80.0)), 0.6 * PAINT, 4.0, 4.0);
    add(surface, box(vec2(p.x - WINDOW.x, abs(p.y - WINDOW.y) - 89.0), vec2(74.0, 9.0)), STONE, 10.0, 4.0);
    add(surface, glass(p), vec3(0.1), 2.0, 1.0);

    add(surface, abs(p.x - 1215.0) - 11.0, IRON, 8.0, 11.0);
    add(surface, box(vec2(p.x - 1215.0, mod(p.y, 190.0) - 95.0), vec2(15.0, 6.0)), IRON, 16.0, 5.0);

    vec2 lamp = p - DOOR - vec2(0.0, 166.0);
    add(surface, min(max(length(lamp) - 30.0, -lamp.y), box(lamp - vec2(0.0, 42.0), vec2(4.0, 18.0))), IRON, 14.0, 9.0);
    return surface;
}

void mainImage(out vec4 result, vec2 pixel) {
    vec2 p = pixel / iResolution.xy * vec2(1280.0, 540.0);
    vec4 here = wall(p);
    if (iTime < 0.5) {
        result = vec4(here.rgb, 1.0);
    } else if (iTime < 1.5) {
        vec2 slope = vec2(wall(p + vec2(1.0, 0.0)).w, wall(p + vec2(0.0, 1.0)).w) - here.w;
        result = vec4(0.5 + 0.5 * normalize(vec3(-slope, 1.2)), 1.0);
    } else {
        vec2 lamp = p - DOOR - vec2(0.0, 166.0);
        float bulb = clamp(0.5 - max(length(lamp) - 13.0, lamp.y), 0.0, 1.0);
        float hearth = exp(-min(length(p - DOOR), 0.6 * length(p - WINDOW + vec2(-10.0, 50.0))) / 70.0);
        vec3 room = mix(vec3(0.5, 0.15, 0.07), vec3(0.86, 0.56, 0.3), hearth);
        result = vec4(mix(room, vec3(1.0, 0.97, 0.85), bulb), max(bulb, clamp(0.5 - glass(p), 0.0, 1.0)));
    }
}
