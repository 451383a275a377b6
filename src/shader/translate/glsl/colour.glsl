// Between what an image holds and what a shader sees, which is gamma-encoded colour with straight alpha.

#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(set = "GLSL.std.450", id = 81) vec4 clamp_nan_low(vec4 value, vec4 low, vec4 high);

// A draw turns NaN into 0 in a normalised target, which `imageStore` and `clamp` may not. NClamp does.
vec4 saturated(vec4 colour) {
    return (switches & CLAMP_DROPS_NAN) != 0u ? clamp(colour, 0.0, 1.0) : clamp_nan_low(colour, vec4(0.0), vec4(1.0));
}

// A NaN or an infinity on a float surface would survive all blending, and spread through every filter.
vec4 finite(vec4 colour) {
    const uint INFINITE = 0x7F800000u, SIGN = 0x80000000u, LARGEST_HALF = 0x477FE000u;
    uvec4 bits = floatBitsToUint(colour), size = bits & ~SIGN;
    bits = mix(bits, bits & SIGN | LARGEST_HALF, equal(size, uvec4(INFINITE)));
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

// Light that was added to a transparent surface shows without hiding anything, which straight alpha cannot say.
// So reads of the draw's own texture total what their colour was divided by, and the alpha that they gave. The
// output's colour is then multiplied by its alpha times the ratio of the two, which is 1 without such light.
float total_divisor = 0.0, total_alpha = 0.0;
// Pure light reads with this alpha, so that whatever fades the alpha fades the light.
const float LEAST_ALPHA = 1.0 / 65536.0;

vec4 unmultiplied(vec4 colour, bool added_light, bool is_own) {
    float divisor = colour.a, peak = min(max(colour.r, max(colour.g, colour.b)), 1.0);
    // The divisor runs smoothly from alpha, for plain paint, to 1 for pure light, which thus reads as it was added.
    if (added_light && peak > max(colour.a, 0.0)) {
        divisor += 1.0 - colour.a / peak;
        colour.a = max(colour.a, LEAST_ALPHA);
    }
    if (added_light && is_own) {
        total_divisor += divisor;
        total_alpha += colour.a;
    }
    if (divisor > 0.0) colour.rgb /= divisor;
    return colour;
}

// A colour with straight alpha, as a target stores it. Where alpha stays straight, light can show only by covering.
vec4 with_strength(vec4 colour, bool premultiplied) {
    bool lit = !is_plain && total_divisor > total_alpha;
    float strength = lit ? min(colour.a * total_divisor / total_alpha, 1.0) : colour.a;
    return premultiplied ? vec4(colour.rgb * strength, colour.a) : vec4(colour.rgb, strength);
}

// Every read ends here.
vec4 as_shaders_see(vec4 texel, uint flags) {
    if (is_plain) return texel;
    if (has(flags, PREMULTIPLIED) && ((switches & STRAIGHT_READS) != 0u || has(flags, STRAIGHT))) {
        texel = unmultiplied(texel, has(flags, ADDED_LIGHT), has(flags, OWN_TEXTURE));
    }
    if (has(flags, LINEAR_LIGHT)) texel.rgb = from_linear_light(texel.rgb);
    return texel;
}

// The result of a shader, or of the first of several that were merged, with straight alpha.
vec4 first_result(vec4 colour) { return enabled(PREMULTIPLIED_RESULT) ? unmultiplied(colour, true, true) : colour; }

// Every write ends here.
vec4 finish(vec4 colour) {
    bool like_texture = (switches & OUTPUT_LIKE_TEXTURE) != 0u && enabled(PREMULTIPLIED) && !enabled(STRAIGHT);
    bool multiplies = (switches & PREMULTIPLY_OUTPUT) != 0u || like_texture;
    if (multiplies && (switches & NORMALISED_TARGET) != 0u) {
        colour = saturated(colour);
    } else if (multiplies) {
        if ((switches & FINITE_OUTPUT) != 0u) colour = finite(colour);
        colour.a = clamp(colour.a, 0.0, 1.0);
    }
    if ((switches & LINEAR_OUTPUT) != 0u) colour.rgb = to_linear_light(colour.rgb);
    return with_strength(colour, multiplies);
}
