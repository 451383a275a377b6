// Between what an image holds and what a shader sees, which is gamma-encoded colour with straight alpha.

#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(set = "GLSL.std.450", id = 81) vec4 clamp_nan_low(vec4 value, vec4 low, vec4 high);

// A draw turns NaN into 0 in a normalised target, which `imageStore` and `clamp` may not. NClamp does.
vec4 saturated(vec4 colour) {
    return (fixed_switches & CLAMP_DROPS_NAN) != 0u ? clamp(colour, 0.0, 1.0) : clamp_nan_low(colour, vec4(0.0), vec4(1.0));
}

// A NaN or an infinity on a float surface would survive all blending, and spread through every filter.
// They become what a target of bytes would store.
vec4 finite(vec4 colour) {
    const uint INFINITE = 0x7F800000u, SIGN = 0x80000000u, ONE = 0x3F800000u;
    uvec4 bits = floatBitsToUint(colour), size = bits & ~SIGN;
    bits = mix(bits, bits & SIGN | ONE, equal(size, uvec4(INFINITE)));
    return uintBitsToFloat(mix(bits, uvec4(0u), greaterThan(size, uvec4(INFINITE))));
}

// The sRGB curves go on past 0 and 1, so that light above white survives the round trip.
vec3 to_linear_light(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

vec3 from_linear_light(vec3 light) {
    vec3 curve = 1.055 * pow(max(light, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

// Light that was added to a transparent surface shows without hiding anything, which straight alpha cannot say. So
// the first read of such a surface notes the alpha that it gave, and by how much more than that its colour should
// count. An output with a like alpha is taken to come from that texel, and counts as much more.
float noted_alpha = 0.0, noted_excess = 0.0;
bool has_note = false, read_pure_light = false;
// Pure light reads with this alpha, so that whatever fades the alpha fades the light.
const float LEAST_ALPHA = 1.0 / 65536.0;

void note(float alpha, float strength) {
    if (!has_note) noted_alpha = alpha, noted_excess = strength - alpha;
    has_note = true;
}

vec4 unmultiplied(vec4 colour, bool added_light) {
    float divisor = colour.a, peak = min(max(colour.r, max(colour.g, colour.b)), 1.0);
    // The divisor runs smoothly from alpha, for plain paint, to 1 for pure light, which thus reads as it was added.
    if (added_light && peak > max(colour.a, 0.0)) {
        divisor += 1.0 - colour.a / peak;
        read_pure_light = read_pure_light || colour.a <= LEAST_ALPHA;
        colour.a = max(colour.a, LEAST_ALPHA);
    }
    if (added_light) note(colour.a, divisor);
    if (divisor > 0.0) colour.rgb /= divisor;
    return colour;
}

// A colour with straight alpha, as a target stores it. Where alpha stays straight, light can show only by covering.
vec4 with_strength(vec4 colour, bool premultiplied) {
    float strength = colour.a;
    if (read_pure_light && colour.a <= 2.0 * LEAST_ALPHA) {
        strength = min(colour.a / LEAST_ALPHA, 1.0);
    } else if (has_note && noted_excess > 0.0 && colour.a > 0.0) {
        strength = min(colour.a + noted_excess * min(colour.a, noted_alpha) / max(colour.a, noted_alpha), 1.0);
    }
    return premultiplied ? vec4(colour.rgb * strength, colour.a) : vec4(colour.rgb, strength);
}

// What an RGBA8 target would keep of values from 0 to 1. At 2^23 a float has no fraction, so the sum rounds; `round` and
// conversions to integers run at a fraction of the speed.
vec4 as_bytes(vec4 colour) {
    precise vec4 bytes = fma(colour, vec4(255.0), vec4(8388608.0)) - 8388608.0;
    return bytes * (1.0 / 255.0);
}

// Every read ends here.
vec4 as_shaders_see(vec4 texel, uint flags) {
    if ((switches & READS_STAGE) != 0u && has(flags, OWN_TEXTURE)) texel = as_bytes(texel);
    if (is_plain) return texel;
    bool is_painted = (conversions & PREMULTIPLY_OUTPUT) != 0u && has(flags, OWN_TEXTURE);
    if (is_painted && has(flags, EXCESS_ALPHA)) texel.a = min(texel.a, 1.0);
    // Its colour has had its alpha applied, so it counts in full, though never for more than alpha can cover.
    if (is_painted && has(flags, MIXED)) note(texel.a, min(texel.a / clamp(max(texel.r, max(texel.g, texel.b)), 1e-6, 1.0), 1.0));
    if (has(flags, PREMULTIPLIED) && ((conversions & STRAIGHT_READS) != 0u || has(flags, STRAIGHT))) {
        texel = unmultiplied(texel, has(flags, ADDED_LIGHT));
    }
    if (has(flags, LINEAR_LIGHT)) texel.rgb = from_linear_light(texel.rgb);
    return texel;
}

// The result of a shader, or of the first of several that were merged, with straight alpha.
vec4 first_result(vec4 colour) { return (switches & PREMULTIPLIED_RESULT) != 0u ? unmultiplied(colour, true) : colour; }

// Blending in linear light makes translucent white stronger than blending encoded values does, and black weaker.
// This is the alpha that undoes that, exactly for white over black and for black over white.
float gamma_coverage(float alpha, vec3 colour) {
    float lightness = (max(colour.r, max(colour.g, colour.b)) + min(colour.r, min(colour.g, colour.b))) / 2.0;
    vec3 ends = to_linear_light(vec3(1.0 - alpha, alpha, 0.0));
    return mix(1.0 - ends.x, ends.y, clamp(lightness, 0.0, 1.0));
}

// Under a blend mode that is data, a premultiplied colour leaves `added + target * (1 - covered)`.
vec4 added(vec4 colour, uint blend) {
    return blend == MULTIPLY || blend == ERASE ? vec4(0.0) : vec4(colour.rgb, blend == ADD ? 0.0 : colour.a);
}

vec4 covered(vec4 colour, uint blend) {
    return blend == SCREEN ? colour : blend == MULTIPLY ? vec4(colour.a - colour.rgb, 0.0) : vec4(blend == ADD ? 0.0 : colour.a);
}

// What a draw outputs. Without a second output, a pipeline takes alpha for `covered`, which suits only two modes.
vec4 as_source(vec4 colour) {
    if (!is_styled) return colour;
    return (switches & DUAL_SOURCE) != 0u || style_blend() == ADD ? added(colour, style_blend()) : colour;
}

// Every write ends here.
vec4 finish(vec4 colour) {
    bool like_texture = (conversions & OUTPUT_LIKE_TEXTURE) != 0u && enabled(PREMULTIPLIED) && !enabled(STRAIGHT);
    bool multiplies = (conversions & PREMULTIPLY_OUTPUT) != 0u || like_texture;
    if (multiplies && (switches & NORMALISED_TARGET) != 0u) {
        colour = saturated(colour);
    } else if (multiplies) {
        if ((switches & FINITE_OUTPUT) != 0u) colour = finite(colour);
        colour.a = clamp(colour.a, 0.0, 1.0);
    }
    vec3 encoded = colour.rgb;
    if ((switches & LINEAR_OUTPUT) != 0u) colour.rgb = to_linear_light(colour.rgb);
    colour = with_strength(colour, multiplies);
    bool covers = !is_styled || style_blend() <= NORMAL || style_blend() == MULTIPLY;
    if ((switches & GAMMA_COVERAGE) != 0u && covers && colour.a > 2.0 * LEAST_ALPHA && colour.a < 1.0) {
        float coverage = gamma_coverage(colour.a, encoded);
        colour = vec4(multiplies ? colour.rgb * coverage / colour.a : colour.rgb, coverage);
    }
    if ((switches & OPAQUE_OUTPUT) != 0u) colour.a = 1.0;
    return (switches & WRITES_STAGE) != 0u ? as_bytes(saturated(colour)) : colour;
}
