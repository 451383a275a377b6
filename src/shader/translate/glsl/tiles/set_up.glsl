// The painter's first stage: from an instance to what the rasteriser would make of its two triangles.

layout(set = PAINTER_SET, binding = LIST_BINDING, std430) restrict readonly buffer Listed { uvec4 slots[]; } list_instances;
layout(set = PAINTER_SET, binding = SECOND_BINDING, std430) restrict readonly buffer Others { uvec4 slots[]; } other_instances;
layout(set = PAINTER_SET, binding = SCRATCH_BINDING, std430) writeonly buffer Written { uvec4 slots[]; } written;

// Runs the author's vertex stage, and fills in that corner of these. Flat groups follow the smooth ones.
void run_vertex(int corner);
vec4 positions[4];
uvec4 varyings[4][VARYING_GROUPS];
uint smooth_groups;

// The corners in pixels, times their w, and that w.
vec3 corners[4];
// A corner is close if it is in front of the eye and within GUARD_BAND, and only then is it snapped. A quad is tame if all
// are. A rasteriser clips any other, to edges that differ from one device to the next by a rounding error.
const float GUARD_BAND = 32768.0;
bvec4 is_close;
#define is_tame all(is_close)
ivec2 snapped[4];

// The first and the last column and row of tiles that each quad of the group touches.
shared uvec2 reaches[GROUP];

uvec4 piece_slot(uint piece, uint index) { return heap.slots[painting.pieces + PIECE_SLOTS * piece + index]; }

uint piece_of(uint quad) {
    uint low = 0u, high = painting.piece_count;
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (piece_slot(middle, 0u).x <= quad) low = middle; else high = middle;
    }
    return low;
}

// Twice the area of a tame triangle, in square pixels. It is positive if the triangle is clockwise, and its sign is exact.
float doubled_area(ivec3 of) {
    ivec2 one = snapped[of.y] - snapped[of.x], other = snapped[of.z] - snapped[of.x];
    ivec2 area = wide_dot(one, ivec2(other.y, -other.x));
    return float(area.y + int(area.x < 0)) * 65536.0 + float(area.x) / 65536.0;
}

// The line through two corners. Swapping them negates it exactly, so that neighbours leave no crack.
vec3 line_through(vec3 from, vec3 to) {
    precise vec3 line = from.yzx * to.zxy - from.zxy * to.yzx;
    return line;
}

// The same direction, scaled exactly so that its products cannot overflow.
vec3 shortened(vec3 corner) {
    int exponent;
    frexp(max(max(abs(corner.x), abs(corner.y)), abs(corner.z)), exponent);
    return ldexp(corner, ivec3(-exponent));
}

const ivec4 NO_PIXEL = ivec4(0), EVERY_PIXEL = ivec4(1, 0, -256, 0);

// A line that is known only in floats, by where it crosses the target's top or left side.
ivec4 edge_along(vec3 line) {
    float larger = max(abs(line.x), abs(line.y));
    if (abs(line.z) >= larger * GUARD_BAND * 2.5) return line.z > 0.0 ? EVERY_PIXEL : NO_PIXEL;
    vec2 point = abs(line.x) == larger ? vec2(-line.z / line.x, 0.0) : vec2(0.0, -line.z / line.y);
    return ivec4(roundEven(line.xy / larger * 4194304.0), roundEven(point * 256.0));
}

// Positive if the triangle is clockwise.
float turn_of(ivec3 of) {
    if (is_tame) return doubled_area(of);
    return dot(shortened(corners[of.x]), line_through(shortened(corners[of.y]), shortened(corners[of.z])));
}

void store_edges(uint at, ivec3 of, float turn) {
    [[unroll]] for (int side = 0; side < 3; side++) {
        int from = of[side], to = of[(side + 1) % 3];
        ivec4 edge = ivec4(snapped[from].y - snapped[to].y, snapped[to].x - snapped[from].x, snapped[from]);
        if (turn < 0.0) edge.xy = -edge.xy;
        if (!is_close[from] || !is_close[to]) {
            edge = edge_along(sign(turn) * line_through(shortened(corners[from]), shortened(corners[to])));
            // Edges that meet in a corner must do so exactly, or slivers would overlap there.
            if (is_close[from] || is_close[to]) edge.zw = is_close[from] ? snapped[from] : snapped[to];
        }
        written.slots[at + side] = uvec4(edge);
    }
}

// Exact where the result can be, as when each pixel is a whole number of texels.
vec4 quotient(vec4 dividend, float divisor) {
    precise vec4 estimate = dividend / divisor;
    precise vec4 better = estimate + fma(estimate, vec4(-divisor), dividend) / divisor;
    return better;
}

bool varies(uint group) { return group >= VARIES_BITS || has(look, VARIES << group); }

// Under perspective, a plane gives its value divided by w. `origin` is the centre of the pixel that planes start from.
void store_planes(uint at, ivec3 of, vec2 origin) {
    bool perspective = has(look, PERSPECTIVE);
    vec2 pivot = perspective ? origin : corners[of.x].xy, to_origin = origin - pivot;
    mat3 near;
    [[unroll]] for (int i = 0; i < 3; i++) near[i] = corners[of[i]] - vec3(pivot * corners[of[i]].z, 0.0);
    mat3 weights = mat3(line_through(near[1], near[2]), line_through(near[2], near[0]), line_through(near[0], near[1]));
    float total = is_tame ? doubled_area(of) * near[0].z * near[1].z * near[2].z : dot(near[0], weights[0]);
    vec3 common_weight = perspective ? weights[0] + weights[1] + weights[2] : vec3(0.0);
    [[unroll]] for (uint group = 0u; group <= VARYING_GROUPS; group++, at += 3u) {
        bool is_depth = group == VARYING_GROUPS;
        uint index = is_depth ? 0u : group;
        if (is_depth && !perspective && READS_DEPTH == 0) break;
        if (!is_depth && (group >= smooth_groups || !varies(group))) {
            written.slots[at] = varyings[of.x][index];
            continue;
        }
        mat3x4 values;
        [[unroll]] for (int i = 0; i < 3; i++) {
            values[i] = is_depth ? vec4(positions[of[i]].z, 1.0, 0.0, 0.0) : uintBitsToFloat(varyings[of[i]][index]);
        }
        mat3x4 plane = outerProduct(values[1] - values[0], weights[1]) + outerProduct(values[2] - values[0], weights[2])
            + outerProduct(values[0], common_weight);
        vec4 across = quotient(plane[0], total), down = quotient(plane[1], total);
        vec4 start = perspective ? plane[2] / total : values[0] + across * to_origin.x + down * to_origin.y;
        written.slots[at] = floatBitsToUint(start);
        written.slots[at + 1u] = floatBitsToUint(across);
        written.slots[at + 2u] = floatBitsToUint(down);
    }
}

// Whether the first triangle's planes hold for the second too.
bool is_one_plane() {
    bool holds = READS_DEPTH == 0 || positions[0].z - positions[1].z == positions[2].z - positions[3].z;
    [[unroll]] for (uint group = 0u; group < VARYING_GROUPS; group++) {
        mat4 values;
        [[unroll]] for (int i = 0; i < 4; i++) values[i] = uintBitsToFloat(varyings[i][group]);
        bool is_planar = values[0] - values[1] == values[2] - values[3];
        holds = holds && (group < smooth_groups ? is_planar : varyings[0][group] == varyings[1][group]);
    }
    return holds;
}

bool is_upright_rectangle() {
    ivec2 one = ivec2(snapped[0].x, snapped[3].y), other = ivec2(snapped[3].x, snapped[0].y);
    return snapped[1] == one && snapped[2] == other || snapped[1] == other && snapped[2] == one;
}

void take_push(uint piece) {
    uvec4 places = piece_slot(piece, 1u);
    push = Push(places.x, places.y, places.z, places.w, 0u, 0u);
}

// Runs the vertex stage on the corners of one cell of an instance, in the order of its strip. False if it lacks the cell.
bool run_corners(uint instance, uint cell, bool second_buffer) {
    instance_index = int(instance);
    if (second_buffer) {
        instance_placement = other_instances.slots[2u * instance], instance_look = other_instances.slots[2u * instance + 1u];
    } else {
        instance_placement = list_instances.slots[2u * instance], instance_look = list_instances.slots[2u * instance + 1u];
    }
    find_draw(instance_look.w, instance_look.z);
    uint row = cell == 0u ? 0u : cell / grid_cells().x;
    if (row >= grid_cells().y) return false;
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        strip_index = int(2u * cell + 4u * row) + corner;
        [[unroll]] for (uint group = 0u; group < VARYING_GROUPS; group++) varyings[corner][group] = uvec4(0u);
        run_vertex(corner);
    }
    return true;
}

// Fills in `corners` and `snapped`, and gives the first pixel that the quad may cover and the first past the end.
ivec4 place_corners(vec4 viewport) {
    vec2 low = vec2(GUARD_BAND), high = -low;
    bool is_ahead = true;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec4 position = positions[i];
        precise vec2 point = fma(position.w == 1.0 ? position.xy : position.xy / position.w, viewport.xy, viewport.zw);
        is_ahead = is_ahead && position.w > 0.0;
        is_close[i] = position.w > 0.0 && all(lessThan(abs(point), vec2(GUARD_BAND)));
        if (position.w != 1.0) look |= PERSPECTIVE;
        point = roundEven(clamp(point, -GUARD_BAND, GUARD_BAND) * 256.0);
        snapped[i] = ivec2(point);
        point /= 256.0;
        low = min(low, point), high = max(high, point);
        corners[i] = vec3(is_close[i] ? point * position.w : position.xy * viewport.xy + viewport.zw * position.w, position.w);
    }
    return ivec4(is_ahead ? ceil(vec4(low, high) - 0.5) : vec4(0.0, 0.0, GUARD_BAND, GUARD_BAND));
}

// Stores a quad, and gives its bounds, which are empty if it shows nothing.
ivec4 store_quad(uint quad) {
    uint piece = piece_of(quad);
    uvec4 range = piece_slot(piece, 0u), state = piece_slot(piece, 3u);
    if (quad - range.x >= range.y) return ivec4(0);
    uint blend = state.z, flags = state.w, cells = piece_slot(piece, 4u).x;
    uint number = quad - range.x + range.w, instance = cells == 1u ? number : number / cells;
    look = flags & CONVERSIONS | piece << PIECE_SHIFT;
    take_push(piece);
    if (!run_corners(range.z + instance, number - instance * cells, has(flags, SECOND_BUFFER))) return ivec4(0);

    ivec4 bounds = place_corners(uintBitsToFloat(piece_slot(piece, 2u)));
    if (has(flags, HAS_STYLES)) {
        ivec4 scissor = ivec4(style_scissor());
        bounds = ivec4(max(bounds.xy, scissor.xy), min(bounds.zw, scissor.zw));
        // The mask stays the batch's.
        if (style_blend() != OF_BATCH) blend = bitfieldInsert(blend, STYLE_BLENDS[style_blend()], 0, 24);
    }
    look |= blend == STYLE_BLENDS[NORMAL] ? PAINTS_OVER : blend == STYLE_BLENDS[ADD] ? ADDS : 0u;
    bounds = ivec4(max(bounds.xy, unpacked_pixel(state.x)), min(bounds.zw, unpacked_pixel(state.y)));
    if (any(greaterThanEqual(bounds.xy, bounds.zw))) return ivec4(0);

    // As a strip has them. The first corner of each gives the flat varyings.
    const ivec3 triangles[2] = ivec3[](ivec3(0, 1, 2), ivec3(1, 3, 2));
    vec2 turns = vec2(turn_of(triangles[0]), turn_of(triangles[1]));
    [[unroll]] for (int i = 0; i < 2; i++) {
        if (turns[i] < 0.0 && !has(flags, CULLS_FRONT)) look |= (1u | 1u << FRONT_SHIFT) << i;
        if (turns[i] > 0.0 && !has(flags, CULLS_BACK)) look |= 1u << i;
    }
    if (!has(look, BOTH)) return ivec4(0);
    [[unroll]] for (uint group = 0u; group < min(VARYING_GROUPS, VARIES_BITS); group++) {
        [[unroll]] for (int i = 1; i < 4; i++) if (varyings[i][group] != varyings[0][group]) look |= VARIES << group;
    }
    bool fills_bounds = is_tame && !has(look, PERSPECTIVE) && is_upright_rectangle() && is_one_plane();
    look = fills_bounds ? look & ~SECOND : look | HAS_EDGES;

    uint at = quad_start(quad);
    written.slots[at + SUMMARY] = uvec4(packed_pixel(bounds.xy), packed_pixel(bounds.zw), look, blend);
    written.slots[at + DRAW] = uvec4(draw.record, draw.shape, draw.image, draw.flags);
    [[unroll]] for (uint i = 0u; i < 2u; i++) {
        if (!has(look, 1u << i)) continue;
        if (!fills_bounds) store_edges(at + EDGES + 3u * i, triangles[i], turns[i]);
        store_planes(at + PLANES + TRIANGLE_SLOTS * i, triangles[i], vec2(bounds.xy) + 0.5);
    }
    return bounds;
}

void set_up() {
    uint group = painting.first_group + gl_WorkGroupID.x;
    ivec4 bounds = store_quad(group * GROUP + ME);
    ivec4 tiles = (bounds - ivec4(0, 0, 1, 1)) / int(TILE) - painting.first_tile.xyxy;
    reaches[ME] = bounds.z == 0 ? uvec2(1u) : uvec2(packed_pixel(tiles.xz), packed_pixel(tiles.yw));
    barrier();

    // Each invocation writes whole lines, so that no size of target needs more shared memory.
    for (int line = int(ME); line < painting.tiles.x + painting.tiles.y; line += int(GROUP)) {
        bool is_row = line >= painting.tiles.x;
        int place = is_row ? line - painting.tiles.x : line;
        uvec4 bits = uvec4(0u);
        for (uint bit = 0u; bit < 32u; bit++) {
            [[unroll]] for (uint word = 0u; word < 4u; word++) {
                uvec2 both = reaches[32u * word + bit];
                ivec2 reach = unpacked_pixel(is_row ? both.y : both.x);
                bits[word] |= uint(place >= reach.x && place <= reach.y) << bit;
            }
        }
        written.slots[line_start(line) + group] = bits;
    }
}
