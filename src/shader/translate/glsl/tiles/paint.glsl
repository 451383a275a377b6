// The painter's second stage. A work group lists its tile's quads a round at a time, and blends them in registers.
//
// Nothing here depends on subgroups. But 32 invocations in a row take one block of 8 by 4 pixels, and so go through the
// same quads together on most GPUs.

layout(set = PAINTER_SET, binding = SCRATCH_BINDING, std430) restrict readonly buffer Scratch { uvec4 slots[]; } scratch;
layout(set = PAINTER_SET, binding = TARGET_BINDING, rgba8) uniform restrict image2D target;

const ivec2 BLOCK = ivec2(8, 4);
const uint BLOCKS = TILE * TILE / 32u, PIXELS_EACH = TILE * TILE / GROUP;
// How many quads are painted at a time. More would take so much shared memory that few tiles could run at once.
const uint ROUND = 32u, ROUND_WORDS = ROUND / 32u;

// How many quads each invocation has found, and each eight of them.
shared uint found[GROUP], found_by_eight[GROUP / 8u];
// The quads of this round. A head is a bit for each column and each row of the tile that is within the quad's bounds,
// its first slot, its look, and where the tile is from the start of its bounds.
shared uint listed[ROUND];
shared uvec4 heads[ROUND], draws[ROUND];
// A pixel is within an edge if `across * x + down * y + start` is not negative. These hold those three, for the first
// four edges and for the last two.
shared ivec4 first_edges[3][ROUND];
shared ivec2 last_edges[3][ROUND];
// For each block, a bit for each quad of the round that may cover some of it.
shared uint touching[BLOCKS * ROUND_WORDS];
shared uint votes[2];

// The tile's first pixel.
ivec2 tile;
bool goes_backwards;

// Going backwards, `colour` sums what the quads so far show, `clear` is how much of what lies behind them still does,
// and `doubt` is twice the most by which rounding after each quad could have changed the result.
struct Pixel { vec4 colour; float clear, doubt; };
Pixel pixels[PIXELS_EACH];

// Less than half a level could show through.
const float HIDDEN = 1.0 / 512.0;
// Past this, a pixel is painted again in order.
const float MOST_DOUBT = 6.0;

bool is_open(Pixel pixel) { return pixel.clear >= HIDDEN && pixel.doubt <= MOST_DOUBT; }

// Runs the author's fragment stage, which reads what follows.
vec4 run_fragment();
bool discarded;
ivec2 window_pixel;
// Which triangle it is, where its planes are, and where the pixel is from their start.
uint triangle, planes;
vec2 plane_offset;
float pixel_w;

vec4 on_plane(uint group) {
    uint at = planes + 3u * group;
    return uintBitsToFloat(scratch.slots[at]) + uintBitsToFloat(scratch.slots[at + 1u]) * plane_offset.x
        + uintBitsToFloat(scratch.slots[at + 2u]) * plane_offset.y;
}

uvec4 flat_varyings(uint group) { return scratch.slots[planes + 3u * group]; }
vec4 smooth_varyings(uint group) { return varies(group) ? on_plane(group) * pixel_w : uintBitsToFloat(flat_varyings(group)); }

#define WINDOW_COORD vec4(vec2(window_pixel) + 0.5, on_plane(VARYING_GROUPS).xy)
#define FRONT_FACING has(look, triangle << FRONT_SHIFT)

uint ballots = 0u;

// Whether it holds for any invocation. All must ask together.
bool anyone(bool holds) {
    ballots++;
    if (holds) votes[ballots & 1u] = ballots;
    barrier();
    return votes[ballots & 1u] == ballots;
}

ivec2 block_corner(uint block) { return ivec2(block % (TILE / 8u), block / (TILE / 8u)) * BLOCK; }
uint my_block(uint which) { return (which * GROUP + ME) / 32u; }
ivec2 my_pixel(uint which) { return block_corner(my_block(which)) + ivec2(ME & 7u, ME >> 3 & 3u); }

// An edge's steps, and its value at the tile's first pixel. A pixel on it is within it only if it is a top or left edge.
ivec3 edge_in_tile(ivec4 edge) {
    ivec2 value = wide_dot(edge.xy, tile * 256 + 128 - edge.zw);
    bool is_top_left = edge.x > 0 || edge.x == 0 && edge.y > 0;
    // Steps are whole pixels, so the low byte only breaks ties. A far edge need only stay far.
    int start = clamp(value.y, -64, 63) << 24 | int(uint(value.x) >> 8);
    return ivec3(edge.xy, start - int(!is_top_left && (value.x & 255) == 0));
}

// Whether each edge leaves in some pixel of an area, or with `every` all of them.
bool leave_in(ivec3 edges[3], ivec2 corner, ivec2 size, bool every) {
    int signs = 0;
    [[unroll]] for (int side = 0; side < 3; side++) {
        ivec2 steps = edges[side].xy, far = steps * (size - 1);
        ivec2 sum = steps * corner + (every ? min(far, 0) : max(far, 0));
        signs |= edges[side].z + sum.x + sum.y;
    }
    return signs >= 0;
}

// Brings this invocation's quad of the round into shared memory, and notes which blocks it touches.
void fetch_quad() {
    uint at = quad_start(listed[ME]);
    uvec4 summary = scratch.slots[at + SUMMARY];
    draws[ME] = scratch.slots[at + DRAW];
    look = summary.z;
    ivec2 offset = tile - unpacked_pixel(summary.x);
    uvec2 low = uvec2(max(-offset, 0)), high = uvec2(min(unpacked_pixel(summary.y) - tile, int(TILE)));
    uvec2 within = (uvec2(1u) << high) - (uvec2(1u) << low);

    ivec3 edges[2][3];
    uint whole = 0u;
    [[unroll]] for (uint i = 0u; i < 2u; i++) {
        edges[i] = ivec3[](ivec3(0), ivec3(0), ivec3(0));
        if (!has(look, HAS_EDGES) || !has(look, 1u << i)) continue;
        [[unroll]] for (uint side = 0u; side < 3u; side++) edges[i][side] = edge_in_tile(ivec4(scratch.slots[at + EDGES + 3u * i + side]));
        if (!leave_in(edges[i], ivec2(0), ivec2(TILE), false)) look &= ~(1u << i);
        if (leave_in(edges[i], ivec2(0), ivec2(TILE), true)) whole |= 1u << i;
    }
    if ((look & BOTH) == whole) look &= ~HAS_EDGES;
    heads[ME] = uvec4(within.x | within.y << 16, at, look, packed_pixel(offset & 0xFFFF));
    [[unroll]] for (int part = 0; part < 3; part++) {
        first_edges[part][ME] = ivec4(edges[0][0][part], edges[0][1][part], edges[0][2][part], edges[1][0][part]);
        last_edges[part][ME] = ivec2(edges[1][1][part], edges[1][2][part]);
    }
    [[unroll]] for (uint block = 0u; block < BLOCKS; block++) {
        ivec2 corner = block_corner(block);
        bool touches = has(look, FIRST) && leave_in(edges[0], corner, BLOCK, false)
            || has(look, SECOND) && leave_in(edges[1], corner, BLOCK, false);
        if (touches && has(within.x >> corner.x, 0xFFu) && has(within.y >> corner.y, 0xFu)) {
            atomicOr(touching[block * ROUND_WORDS + ME / 32u], 1u << (ME & 31u));
        }
    }
}

uint triangles_over(uint entry, ivec2 at) {
    ivec4 first = first_edges[0][entry] * at.x + first_edges[1][entry] * at.y + first_edges[2][entry];
    ivec2 last = last_edges[0][entry] * at.x + last_edges[1][entry] * at.y + last_edges[2][entry];
    return ((first.x | first.y | first.z) >= 0 ? FIRST : 0u) | ((first.w | last.x | last.y) >= 0 ? SECOND : 0u);
}

// The colour of one triangle at a pixel of the tile, unless it sets `discarded`.
vec4 shade(uint entry, uvec4 head, ivec2 at) {
    uvec4 words = draws[entry];
    draw = Draw(words.x, words.y, words.z, words.w);
    take_push(look >> PIECE_SHIFT);
    window_pixel = tile + at;
    planes = head.y + PLANES + (triangle == SECOND ? TRIANGLE_SLOTS : 0u);
    plane_offset = vec2(ivec2(bitfieldExtract(int(head.w), 0, 16), int(head.w) >> 16) + at);
    pixel_w = 1.0;
    discarded = has_note = read_pure_light = false;
    if (has(look, PERSPECTIVE)) {
        vec2 depth = on_plane(VARYING_GROUPS).xy;
        pixel_w = 1.0 / depth.y;
        discarded = !(depth.x >= 0.0 && depth.x <= 1.0);
        if (discarded) return vec4(0.0);
    }
    return as_device_rounds(saturated(finish(run_fragment()))) * (1.0 / 255.0);
}

void blend_into(inout Pixel pixel, vec4 source, uint quad_slot) {
    if (goes_backwards) {
        // Only plain paint can go under what is there. Anything else may be clamped, or depend on what lies behind.
        bool is_paint = has(look, PAINTS_OVER) && max(max(source.r, source.g), source.b) <= source.a;
        pixel.doubt += !is_paint ? 2.0 * MOST_DOUBT : source.a > 0.0 ? pixel.clear : 0.0;
        pixel.colour += pixel.clear * source;
        pixel.clear *= 1.0 - source.a;
        return;
    }
    vec4 result = source * 255.0 + pixel.colour * (1.0 - source.a);
    if (!has(look, PAINTS_OVER)) {
        result = has(look, ADDS) ? pixel.colour + vec4(source.rgb * 255.0, 0.0)
            : blended(scratch.slots[quad_slot + SUMMARY].w, source, pixel.colour);
    }
    pixel.colour = to_bytes(min(result, 255.0));
}

void paint_pixel(inout Pixel pixel, uint block, ivec2 at) {
    uint place = 1u << at.x | 0x10000u << at.y;
    [[dont_unroll]] for (uint word = 0u; word < ROUND_WORDS; word++) {
        for (uint left = touching[block * ROUND_WORDS + word]; left != 0u && is_open(pixel); left &= left - 1u) {
            uint entry = 32u * word + findLSB(left);
            uvec4 head = heads[entry];
            look = head.z;
            uint covering = (head.x & place) == place ? look & BOTH : 0u;
            if (has(look, HAS_EDGES)) covering &= triangles_over(entry, at);
            // Both cover a pixel only where a quad is twisted or folded.
            [[dont_unroll]] for (; covering != 0u; covering -= triangle) {
                triangle = covering != BOTH ? covering : goes_backwards ? SECOND : FIRST;
                vec4 source = shade(entry, head, at);
                if (!discarded) blend_into(pixel, source, head.y);
            }
        }
    }
}

// Paints the first `count` quads that are listed, and says whether any pixel is still open.
bool paint_round(uint count) {
    if (ME < BLOCKS * ROUND_WORDS) touching[ME] = 0u;
    barrier();
    if (ME < count) fetch_quad();
    barrier();
    bool open = false;
    [[dont_unroll]] for (uint which = 0u; which < PIXELS_EACH; which++) {
        Pixel pixel = pixels[which];
        paint_pixel(pixel, my_block(which), my_pixel(which));
        pixels[which] = pixel;
        open = open || is_open(pixel);
    }
    return anyone(open);
}

// The sum of `count` over the invocations before this one, and over all.
uvec2 sum_up(uint count) {
    found[ME] = count;
    barrier();
    uint before = 0u, eight = 0u, total = 0u;
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        if (i == (ME & 7u)) before = eight;
        eight += found[ME & ~7u | i];
    }
    if ((ME & 7u) == 0u) found_by_eight[ME / 8u] = eight;
    barrier();
    [[unroll]] for (uint i = 0u; i < GROUP / 8u; i++) {
        if (i == ME / 8u) before += total;
        total += found_by_eight[i];
    }
    return uvec2(before, total);
}

// Goes through the tile's quads, one way or the other, until no pixel is open. Says whether there were any.
bool sweep() {
    uint column = line_start(int(gl_WorkGroupID.x)), row = line_start(painting.tiles.x + int(gl_WorkGroupID.y));
    // How many quads have been found and not yet painted.
    uint waiting = 0u;
    bool has_painted = false;
    for (uint first = 0u; first < painting.groups; first += GROUP) {
        uint group = goes_backwards ? painting.groups - 1u - (first + ME) : first + ME;
        uvec4 bits = group < painting.groups ? scratch.slots[column + group] & scratch.slots[row + group] : uvec4(0u);
        if (goes_backwards) bits = bitfieldReverse(bits.wzyx);
        ivec4 counts = bitCount(bits);
        uvec2 sums = sum_up(counts.x + counts.y + counts.z + counts.w);
        uint place = waiting + sums.x;
        bool is_last = first + GROUP >= painting.groups;
        for (waiting += sums.y; waiting > 0u; place -= ROUND) {
            [[unroll]] for (uint word = 0u; word < 4u; word++) {
                for (; bits[word] != 0u && place < ROUND; bits[word] &= bits[word] - 1u) {
                    uint bit = 32u * word + findLSB(bits[word]);
                    listed[place++] = group * GROUP + (goes_backwards ? GROUP - 1u - bit : bit);
                }
            }
            if (waiting < ROUND && !is_last) break;
            uint count = min(waiting, ROUND);
            has_painted = true;
            if (!paint_round(count)) return true;
            waiting -= count;
        }
    }
    return has_painted;
}

bool is_in_target(ivec2 pixel) { return all(lessThan(pixel, imageSize(target))); }

// What a pixel holds before this painting.
Pixel beneath(ivec2 pixel) {
    if (!is_in_target(pixel)) return Pixel(vec4(0.0), 0.0, 0.0);
    vec4 colour = has(painting.mode, CLEARS) ? as_device_rounds(saturated(painting.clear_colour))
        : imageLoad(target, pixel) * 255.0;
    return Pixel(to_bytes(colour), 1.0, 0.0);
}

void paint() {
    tile = (painting.first_tile + ivec2(gl_WorkGroupID.xy)) * int(TILE);
    goes_backwards = has(painting.mode, FRONT_FIRST);
    if (ME < 2u) votes[ME] = 0u;
    [[unroll]] for (uint which = 0u; which < PIXELS_EACH; which++) {
        ivec2 at = tile + my_pixel(which);
        pixels[which] = goes_backwards ? Pixel(vec4(0.0), float(is_in_target(at)), 0.0) : beneath(at);
    }
    [[dont_unroll]] for (;;) {
        if (!sweep() && !has(painting.mode, CLEARS)) return;
        if (!goes_backwards) break;
        goes_backwards = false;
        bool is_in_doubt = false;
        [[unroll]] for (uint which = 0u; which < PIXELS_EACH; which++) {
            Pixel front = pixels[which], behind = beneath(tile + my_pixel(which));
            Pixel settled = Pixel(to_bytes(front.colour * 255.0 + front.clear * behind.colour), 0.0, 0.0);
            pixels[which] = front.doubt > MOST_DOUBT ? behind : settled;
            is_in_doubt = is_in_doubt || front.doubt > MOST_DOUBT;
        }
        if (!anyone(is_in_doubt)) break;
    }
    [[unroll]] for (uint which = 0u; which < PIXELS_EACH; which++) {
        ivec2 at = tile + my_pixel(which);
        if (is_in_target(at)) imageStore(target, at, pixels[which].colour / 255.0);
    }
}
