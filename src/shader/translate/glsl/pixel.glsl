// Full-screen passes as functions of the pixel, for dispatches and merged shaders.

// The centre of the pixel that is being worked out.
vec2 pixel;

// Depth 0 under the default camera. A sprite is clockwise, and so shows its back.
#define WINDOW_COORD vec4(pixel, 15999.0 / 31999.0, 1.0)
#define FRONT_FACING false

struct Vertex { vec4 position, colour, uv; };

vec2 resolution() {
    return uintBitsToFloat(word_pair(environment(), ENVIRONMENT_RESOLUTION));
}

// `frame` is the input's place on its page.
Vertex pixel_vertex(vec4 frame) {
    vec2 uv = frame.xy + pixel / resolution() * (frame.zw - frame.xy);
    return Vertex(vec4(pixel, 0.0, 1.0), vec4(1.0), vec4(uv, 0.0, 1.0));
}

// A draw turns NaN into 0 in a normalised target. Packing and `imageStore` may turn it into anything.
vec4 without_nan(vec4 colour) { return mix(colour, vec4(0.0), isnan(colour)); }

vec4 storable(vec4 colour) { return (switches & NORMALISED_TARGET) != 0u ? without_nan(colour) : colour; }

// What an RGBA8 target would have kept.
vec4 stored(vec4 colour) { return unpackUnorm4x8(packUnorm4x8(without_nan(colour))); }

// The centre of the pixel that a nearest, clamped read finds. `upward` is Shadertoy's orientation.
vec2 nearest_pixel(vec2 uv, bool upward) {
    if (upward && upwards() < 0.0) uv.y = 1.0 - uv.y;
    return clamp(floor(uv * resolution()), vec2(0.0), resolution() - 1.0) + 0.5;
}
