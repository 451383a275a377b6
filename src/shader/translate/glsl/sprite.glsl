// Expands an instance into the vertex that GameMaker would have built on the CPU.

layout(location = 0) in uvec4 instance_placement;
layout(location = 1) in uvec4 instance_look;

struct Vertex { vec4 position, colour, uv; };

// This vertex less its sprite's position, and whether the sprite's edges run along the room's axes.
vec2 corner_offset;
bool is_upright;

// This vertex's place in the sprite, from (0, 0) at the top left to (1, 1).
vec2 grid_point() {
    uint index = uint(gl_VertexIndex);
    if (push.grid == 0x10001u) return vec2(index >> 1, ~index & 1u);
    uvec2 cells = uvec2(push.grid & 0xFFFFu, push.grid >> 16);
    uint stride = 2u * cells.x + 4u;
    // Each row but the first starts one vertex early, and each but the last ends one late.
    uint row = (index + 1u) / stride;
    uint along = uint(clamp(int(index - row * stride), 0, int(stride) - 3));
    uvec2 point = uvec2(along >> 1, row + (~along & 1u));
    return mix(vec2(point) / vec2(cells), vec2(1.0), equal(point, cells));
}

// Cosine and sine, exact at multiples of 90 degrees.
vec2 direction(float angle) {
    float quarters = round(angle * (1.0 / 90.0)), rest = radians(angle - 90.0 * quarters);
    vec2 turned = rest == 0.0 ? vec2(1.0, 0.0) : vec2(cos(rest), sin(rest));
    uint quadrant = uint(int(quarters));
    if (has(quadrant, 1u)) turned = vec2(-turned.y, turned.x);
    return has(quadrant, 2u) ? -turned : turned;
}

vec4 with_corner_id(vec4 colour, vec2 point) {
    bool right = point.x > 0.5, bottom = point.y > 0.5;
    uint id_bits = uint(right != bottom) | uint(bottom) << 16;
    return unpackUnorm4x8(packUnorm4x8(colour) & ~0x10001u | id_bits);
}

Vertex sprite_vertex() {
    find_draw(instance_look.w, instance_look.z);
    vec2 point = grid_point(), rest = 1.0 - point;
    vec4 colour = unpackUnorm4x8(instance_look.y) * tint();
    vec4 first = floats(shape(), TEXTURE_SLOTS), second = floats(shape(), TEXTURE_SLOTS + 1u);
    vec2 local, uv;
    if (has(draw.flags, QUAD)) {
        vec4 weights = vec4(rest.x, point.x, point.x, rest.x) * vec4(rest.y, rest.y, point.y, point.y);
        local = weights * mat2x4(first, second);
        uv = weights * mat2x4(floats(shape(), TEXTURE_SLOTS + 2u), floats(shape(), TEXTURE_SLOTS + 3u));
        uvec4 bytes = slot(shape(), TEXTURE_SLOTS + 4u);
        colour *= mat4(unpackUnorm4x8(bytes.x), unpackUnorm4x8(bytes.y), unpackUnorm4x8(bytes.z),
                       unpackUnorm4x8(bytes.w)) * weights;
    } else {
        // Unlike `mix`, this gives the corners exactly, so that tiles meet.
        precise vec4 both = vec4(first.xy, second.xy) * rest.xyxy + vec4(first.zw, second.zw) * point.xyxy;
        local = both.xy;
        uv = both.zw;
    }
    if (enabled(CORNER_IDS)) colour = with_corner_id(colour, point);
    vec4 placement = uintBitsToFloat(instance_placement);
    vec2 turn = direction(uintBitsToFloat(instance_look.x)), scaled = local * placement.zw;
    corner_offset = scaled.x * vec2(turn.x, -turn.y) + scaled.y * turn.yx;
    is_upright = turn.x * turn.y == 0.0;
    vec3 position = vec3(placement.xy + corner_offset, floats(record(), 0u)[HEADER_DEPTH]);
    return Vertex(vec4(position, 1.0), colour, vec4(uv, 0.0, 1.0));
}

// Like `projected` for this vertex, but it keeps the fractions of the corner that a huge position would round away.
vec4 projected_from_anchor(float depth) {
    precise vec2 from_anchor = (uintBitsToFloat(instance_placement.xy) - view(0u).zw) + corner_offset;
    return camera() * vec4(from_anchor, depth, 0.0) + view(1u);
}

// An upright sprite whose corner lies on a pixel's centre has every pixel between two texels. Under the nearest
// filter, rounding would then double some texels and lose others. So such a corner moves a little, to the side that
// covers the same pixels. Neighbours that share the corner move it alike.
vec2 off_pixel_centres(vec2 position) {
    // Rasterisers round to 1/256 pixel, so up to about half of that is on the centre still.
    const float MARGIN = 1.0 / 32.0, ON_CENTRE = 0.00171;
    vec2 across = floats(environment(), 16u).xy;
    bool upright = is_upright && abs(across.x * across.y) <= 1e-6 * dot(across, across);
    if (!upright || has(draw.flags, SOLID) || is_linear(own_texture())) return position;
    vec2 half_size = 0.5 * view(0u).xy, past_centre = fract((position + 1.0) * half_size) - 0.5;
    vec2 goal = mix(vec2(-MARGIN), vec2(MARGIN), greaterThan(past_centre, vec2(ON_CENTRE)));
    return mix(position, position + (goal - past_centre) / half_size, lessThan(abs(past_centre), vec2(MARGIN)));
}

// The last word on where a sprite's vertex goes. Without perspective, depth only orders, so none is out of sight.
vec4 placed(vec4 position) {
    if (position.w != 1.0) return position;
    return vec4(is_pass ? position.xy : off_pixel_centres(position.xy), clamp(position.z, 0.0, 1.0), 1.0);
}
