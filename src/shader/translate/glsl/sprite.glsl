// Expands an instance into the vertex that GameMaker would have built on the CPU.

#ifndef TILE
layout(location = 0) in uvec4 instance_placement;
layout(location = 1) in uvec4 instance_look;
#define strip_index gl_VertexIndex
#define instance_index gl_InstanceIndex
#endif

#define from_buffer ((switches & BUFFER_SPRITES) != 0u)

struct Vertex { vec4 position, colour, uv; };

// This vertex less its sprite's position, and whether the sprite's edges run along the room's axes.
vec2 corner_offset;
bool is_upright;

uvec2 grid_cells() {
    return is_styled && has(push.grid, OWN_GRIDS) ? style_cells() : uvec2(push.grid & 0xFFFFu, push.grid >> 16);
}

// This vertex's place in the sprite, from (0, 0) at the top left to (1, 1).
vec2 grid_point() {
    uint index = uint(strip_index);
    if (push.grid == 0x10001u) return vec2(index >> 1, ~index & 1u);
    uvec2 cells = grid_cells();
    uint stride = 2u * cells.x + 4u;
    if (is_styled) index = min(index, cells.y * stride - 3u);
    // Each row but the first starts one vertex early, and each but the last ends one late.
    uint row = (index + 1u) / stride;
    uint along = uint(clamp(int(index - row * stride), 0, int(stride) - 3));
    uvec2 point = uvec2(along >> 1, row + (~along & 1u));
    return mix(vec2(point) / vec2(cells), vec2(1.0), equal(point, cells));
}

// The author's. The strip's own numbers repeat corners, and a batch's would show how sprites were batched.
#define VERTEX_INDEX grid_vertex()
#define INSTANCE_INDEX (push.shapes == push.heap ? 0 : instance_index)

// The number of this corner of the grid, row by row.
int grid_vertex() {
    ivec2 cells = ivec2(grid_cells()), point = ivec2(round(grid_point() * vec2(cells)));
    return point.y * (cells.x + 1) + point.x;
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

// How many sprites the instances of a buffer choose from.
uint sprite_count() { return heap.slots[push.shapes].x; }

Vertex sprite_vertex() {
    if (from_buffer) find_draw(0u, 1u + RECT_SLOTS * min(instance_look.z, sprite_count() - 1u));
    else find_draw(instance_look.w, instance_look.z);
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

// The last word on where a sprite's vertex goes. Without perspective, depth only orders, so none is out of sight.
vec4 placed(vec4 position) {
    if (from_buffer && (instance_look.z >= sprite_count() || INDEXED == 0 && draw.image != push.image))
        return vec4(2.0, 2.0, 0.0, 1.0);
    if (position.w != 1.0) return position;
    return vec4(is_pass ? position.xy : off_pixel_centres(position.xy, is_upright), clamp(position.z, 0.0, 1.0), 1.0);
}
