// Finds a draw's data. The upper-case constants come from `abi.rs`.

layout(constant_id = SWITCHES_CONSTANT) const uint fixed_switches = 0u;
const bool reads_block = ((fixed_switches | ALWAYS) & UNIFORM_BLOCK) != 0u;
const bool is_plain = (fixed_switches & PLAIN) != 0u;
// Unless the pipeline is a general one, these are constants too.
const uint live_switches = (fixed_switches & GENERAL) != 0u ? ~0u : 0u;
#define switches (fixed_switches | push.live & live_switches)
#define is_pass (((switches | ALWAYS) & PASS) != 0u)

layout(set = 0, binding = HEAP_BINDING, std430) restrict readonly buffer Heap { uvec4 slots[]; } heap;
layout(set = 0, binding = BLOCK_BINDING, std140) uniform UniformBlock { uvec4 slots[BLOCK_SLOTS]; } uniform_block;
// The tile painter has these for each quad.
#ifndef TILE
layout(push_constant) uniform Push { uint heap, shapes, records, grid, image, live; } push;
#define conversions switches
#define POINT_COORD gl_PointCoord
#endif

// Where some slots are. Once calls are inlined `memory` is a constant, and its branches go.
struct Place { uint memory, start; };
const uint IN_HEAP = 0u, IN_BLOCK = 1u, NOWHERE = 2u;

// The slots of a draw's record and shape, and its own texture's image and flags.
struct Draw { uint record, shape, image, flags; };
Draw draw;

bool has(uint flags, uint any_of) { return (flags & any_of) != 0u; }
bool enabled(uint feature) { return !is_plain && has(draw.flags, feature); }

uvec4 slot(Place place, uint index) {
    if (place.memory == IN_BLOCK) return uniform_block.slots[place.start + index];
    if (place.memory == IN_HEAP) return heap.slots[place.start + index];
    return uvec4(0u);
}

uint word(Place place, uint index) {
    if (place.memory == IN_BLOCK) return uniform_block.slots[place.start + (index >> 2)][index & 3u];
    if (place.memory == IN_HEAP) return heap.slots[place.start + (index >> 2)][index & 3u];
    return 0u;
}

uvec2 word_pair(Place place, uint even_index) {
    uvec4 both = slot(place, even_index >> 2);
    return has(even_index, 2u) ? both.zw : both.xy;
}

vec4 floats(Place place, uint index) { return uintBitsToFloat(slot(place, index)); }

Place block_or_heap(uint block_slot, uint heap_slot) {
    return reads_block ? Place(IN_BLOCK, block_slot) : Place(IN_HEAP, heap_slot);
}

Place record() { return block_or_heap(BLOCK_RECORD, draw.record); }
Place shape() { return block_or_heap(BLOCK_SHAPE, draw.shape); }
uint heap_slot_at(Place place, uint index) { return push.heap + word(place, index); }
Place environment() { return block_or_heap(0u, heap_slot_at(record(), HEADER_ENVIRONMENT)); }

Place lights() {
    return Place(enabled(LIGHTING) ? IN_HEAP : NOWHERE, heap_slot_at(environment(), ENVIRONMENT_LIGHTS));
}

vec4 tint() { return unpackUnorm4x8(slot(record(), 0u)[HEADER_TINT]); }

// The record's `Style`.
#define is_styled ((switches & STYLED) != 0u)
const uint OF_BATCH = 0u, NORMAL = 1u, ADD = 2u, MULTIPLY = 3u, SCREEN = 4u, ERASE = 5u;
uint style_program() { return slot(record(), 1u).x & PROGRAM_BITS; }
uint style_blend() { return slot(record(), 1u).x >> BLEND_SHIFT & BLEND_BITS; }
uvec2 style_cells() { return (uvec2(slot(record(), 1u).x) >> uvec2(GRID_SHIFT, GRID_SHIFT + 4u) & 15u) + 1u; }
uvec4 style_scissor() { return slot(record(), 1u).zzww >> uvec4(0u, 16u, 0u, 16u) & 0xFFFFu; }

bool is_within_scissor(vec2 pixel) {
    uvec4 edges = style_scissor();
    return all(lessThan(uvec2(pixel) - edges.xy, edges.zw - edges.xy));
}

void find_draw(uint record_offset, uint shape_offset) {
    draw.record = push.records + record_offset;
    draw.shape = push.shapes + shape_offset;
    uvec4 own = slot(shape(), 0u);
    draw.image = own.x;
    draw.flags = own.y | slot(record(), 0u)[HEADER_FLAGS];
}

#define is_copy ((switches & MESH_COPIES) != 0u)

void find_mesh_draw(int instance) {
    find_draw(is_copy ? heap_slot_at(Place(IN_HEAP, push.records), uint(instance)) - push.records : 0u, 0u);
}

// What turns the screen's y derivative into one along Shadertoy's y.
float upwards() { return is_pass && has(draw.flags, BOTTOM_UP) ? 1.0 : -1.0; }

// One of `gm_Matrices`. Those that depend on the world matrix lie as they would in an environment, but may be elsewhere.
mat4 matrix(int index) {
    uint start = index < 2 || (switches & WHOLE_ENVIRONMENT) != 0u ? heap_slot_at(record(), HEADER_ENVIRONMENT)
        : heap_slot_at(record(), RECORD_TRANSFORM) - ENVIRONMENT_TRANSFORM;
    Place place = block_or_heap(0u, start);
    uint at = 4u * uint(index);
    return mat4(floats(place, at), floats(place, at + 1u), floats(place, at + 2u), floats(place, at + 3u));
}

// `MATRIX_WORLD_VIEW_PROJECTION`.
mat4 camera() { return matrix(4); }

// A slot of the `View` that follows the environment.
vec4 view(uint index) { return floats(Place(IN_HEAP, heap_slot_at(record(), HEADER_ENVIRONMENT)), ENVIRONMENT_SLOTS + index); }
bool has_anchor() { return enabled(NOT_PLAIN) && view(1u).w != 0.0; }

// `camera() * point`. Far from the origin, that would subtract one huge number from another and be whole pixels off.
vec4 projected(vec4 point) {
    if (!has_anchor()) return camera() * point;
    precise vec2 from_anchor = point.xy - view(0u).zw * point.w;
    return camera() * vec4(from_anchor, point.z, 0.0) + view(1u) * point.w;
}
