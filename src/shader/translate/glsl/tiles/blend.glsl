// Blending, as a draw on a target of bytes does it. What the target holds runs from 0 to 255, and a source from 0 to 1.

// At 2^23 a float has no fraction, so the sum rounds, at several times the speed of `round`. The mask changes nothing,
// but without it NVIDIA's compiler may cancel the two terms, even if they are `precise`.
vec4 to_bytes(vec4 colour) { return uintBitsToFloat(floatBitsToUint(colour + 8388608.0) & 0x4B0001FFu) - 8388608.0; }

// What is left of a colour, from 0 to 255, by the time that this device blends or stores it. Over many faint layers, the
// difference would add up.
vec4 as_device_rounds(vec4 colour) {
    // Twelve bits are kept, and a half then rounds down.
    if (has(painting.mode, TRUNCATES_SOURCE)) return ceil(floor(colour * 4096.0) * (255.0 / 4096.0) - 0.5);
    return has(painting.mode, ROUNDS_SOURCE) ? to_bytes(colour * 255.0) : colour * 255.0;
}

// The cases are those of `Factor`.
vec4 blend_factor(uint which, vec4 source, vec4 destination) {
    switch (which & 15u) {
    case 0u: return vec4(0.0);
    case 1u: return vec4(1.0);
    case 2u: return source;
    case 3u: return 1.0 - source;
    case 4u: return source.aaaa;
    case 5u: return 1.0 - source.aaaa;
    case 6u: return destination.aaaa;
    case 7u: return 1.0 - destination.aaaa;
    case 8u: return destination;
    case 9u: return 1.0 - destination;
    default: return vec4(vec3(min(source.a, 1.0 - destination.a)), 1.0);
    }
}

// The cases are those of `Equation`.
vec4 blend_function(uint bits, vec4 source, vec4 destination) {
    vec4 drawn = source * blend_factor(bits, source, destination);
    vec4 kept = destination * blend_factor(bits >> 4, source, destination);
    switch (bits >> 8 & 15u) {
    case 0u: return drawn + kept;
    case 1u: return kept - drawn;
    case 2u: return drawn - kept;
    case 3u: return min(source, destination);
    default: return max(source, destination);
    }
}

// Any blend, from its word. The result is not yet rounded.
vec4 blended(uint blend, vec4 source, vec4 held) {
    vec4 destination = held / 255.0;
    vec4 result = vec4(blend_function(blend, source, destination).rgb, blend_function(blend >> 12, source, destination).a);
    return mix(held, max(result, 0.0) * 255.0, notEqual(blend >> 24 & uvec4(1u, 2u, 4u, 8u), uvec4(0u)));
}
