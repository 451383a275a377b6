#version 450
// The mean of the larger level's texels under this one, each counting by how much of it is covered.
#extension GL_EXT_samplerless_texture_functions : require

// Whether the format holds whole steps, so that a mean often lies half way between two.
layout(constant_id = 0) const bool normalised = false;

layout(set = 0, binding = 0) uniform texture2D larger;
layout(location = 0) out vec4 mean;

void main() {
    ivec2 size = textureSize(larger, 0), here = ivec2(gl_FragCoord.xy);
    vec2 span = vec2(size) / vec2(max(size / 2, 1));
    // Along an odd side, each texel starts a little later within the first of its three.
    vec2 start = vec2(here) * max(span - 2.0, 0.0), end = start + span;
    mean = vec4(0.0);
    for (int corner = 0; corner < 9; corner++) {
        ivec2 offset = ivec2(corner % 3, corner / 3);
        vec2 share = max(min(vec2(offset + 1), end) - max(vec2(offset), start), 0.0) / span;
        if (share.x * share.y > 0.0) mean += texelFetch(larger, min(2 * here + offset, size - 1), 0) * (share.x * share.y);
    }
    // Such a tie goes up, as in OpenGL's mipmaps, rather than whichever way the sum's rounding errors lean.
    if (normalised) mean *= 1.000001;
}
