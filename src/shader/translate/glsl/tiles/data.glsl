// What the painter's two stages share. The upper-case constants that are not defined here come from `tiles.rs`.

#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = GROUP) in;
layout(push_constant) uniform Painting {
    vec4 clear_colour;
    ivec2 first_tile, tiles;
    uint pieces, piece_count, groups, first_group, mode;
} painting;

// What a draw has as push constants. Here it comes from the quad's piece.
struct Push { uint heap, shapes, records, grid, image, live; };
Push push;

// How the quad at hand is painted. The bits of CONVERSIONS are among these.
uint look;
#define conversions look
// Which of its triangles are drawn.
const uint FIRST = 1u, SECOND = 2u, BOTH = 3u;
// Without this it covers all of its bounds.
const uint HAS_EDGES = 1u << 4;
const uint PERSPECTIVE = 1u << 5;
// FIRST and SECOND, shifted by this, say which triangles show their front.
const int FRONT_SHIFT = 6;
// The blends that have code of their own.
const uint PAINTS_OVER = 1u << 9, ADDS = 1u << 10;
// A bit for each of the first groups of varyings that is not the same all over the quad.
const uint VARIES = 1u << 11, VARIES_BITS = 6u;
const int PIECE_SHIFT = 22;

// A quad's slots. Its summary is its bounds, as in a piece's clip, then its look and its blend. Each edge is a normal that
// points inwards, and a point on it, in 256ths of a pixel. A plane is its value at the first pixel of the bounds, and its
// steps across and down. A triangle has one for each group of varyings, and then one for depth.
const uint SUMMARY = 0u, DRAW = 1u, EDGES = 2u, PLANES = 8u, TRIANGLE_SLOTS = 3u * (VARYING_GROUPS + 1u);

#define ME gl_LocalInvocationIndex

uint line_start(int line) { return uint(line) * painting.groups; }
uint quad_start(uint quad) { return line_start(painting.tiles.x + painting.tiles.y) + quad * QUAD_SLOTS; }

uint packed_pixel(ivec2 pixel) { return uint(pixel.x | pixel.y << 16); }
ivec2 unpacked_pixel(uint halves) { return ivec2(halves & 0xFFFFu, halves >> 16); }

// The low and the high word of a dot product.
ivec2 wide_dot(ivec2 a, ivec2 b) {
    ivec2 high, low;
    imulExtended(a, b, high, low);
    uint carry, sum = uaddCarry(uint(low.x), uint(low.y), carry);
    return ivec2(sum, high.x + high.y + int(carry));
}

#define POINT_COORD vec2(0.0)

// Fed by set-up, in place of vertex input.
uvec4 instance_placement, instance_look;
int strip_index, instance_index;
