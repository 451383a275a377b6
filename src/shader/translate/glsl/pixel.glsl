// Full-screen passes as functions of the pixel, for dispatches and merged shaders.

// Depth 0 under the default camera. A sprite is clockwise, and so shows its back.
#define WINDOW_COORD vec4(pixel, 15999.0 / 31999.0, 1.0)
#define FRONT_FACING false

#define premultiplied_stages ((switches & PREMULTIPLIED_STAGES) != 0u)

vec4 storable(vec4 colour) { return (switches & NORMALISED_TARGET) != 0u ? saturated(colour) : colour; }

// What an RGBA8 target would have kept.
vec4 stored(vec4 colour) {
    colour = with_strength(saturated(colour), premultiplied_stages);
    has_note = read_pure_light = false;
    return as_bytes(colour);
}

// The same, for a colour whose alpha is a byte's value already.
vec4 stored_but_alpha(vec4 colour) { return vec4(stored(colour).rgb, colour.a); }

// What the next pass would have read from there.
vec4 read_back(vec4 texel) { return premultiplied_stages ? unmultiplied(texel, true) : texel; }

// The centre of the pixel that a nearest, clamped read finds. `upward` is Shadertoy's orientation.
vec2 nearest_pixel(vec2 uv, bool upward) {
    if (upward && upwards() < 0.0) uv.y = 1.0 - uv.y;
    return clamp(floor(uv * resolution()), vec2(0.0), resolution() - 1.0) + 0.5;
}
