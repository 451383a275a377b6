// Samplers as values.
//
// ON_FLAT(READ) returns READ of the sampler that `t` stands for, and likewise ON_CUBE, ON_VOLUME and ON_ARRAY.
// Where textures are bound, `image` is the value's slot in the record, or 0 for the draw's own
// texture. That is a constant once calls are inlined, so choosing the binding costs nothing.

struct Texture { uint image, flags; vec2 size; vec4 frame, bounds; };

Texture load_texture(Place place, uint at) {
    uvec4 first = slot(place, at);
    uint image = INDEXED != 0 ? first.x : at;
    return Texture(image, first.y, uintBitsToFloat(first.zw), floats(place, at + 1u), floats(place, at + 2u));
}

Texture own_texture() {
    Texture t = load_texture(shape(), 0u);
    t.image = INDEXED != 0 ? draw.image : 0u;
    t.flags = draw.flags & ~FLIP | OWN_TEXTURE;
    return t;
}

Texture upright_sampler(uint at) {
    Texture t = load_texture(record(), at);
    t.flags &= ~FLIP;
    return t;
}

Texture channel(uint at) {
    Texture t = load_texture(record(), at);
    t.flags |= LOCAL;
    return t;
}

Texture first_channel(uint at) {
    const uint KEPT = SAMPLER_BITS | REPEAT | MIRROR | FLIP | LOCAL;
    Texture t = channel(at), own = own_texture();
    if (!has(t.flags, OWN_TEXTURE)) return t;
    uint flags = t.flags & KEPT | own.flags & ~KEPT;
    return Texture(INDEXED != 0 ? own.image : at, flags, own.size, own.frame, own.bounds);
}

// A read of an array sets the layer, and goes on as one of a flat texture. AT adds the layer to its coordinates.
#ifdef ON_ARRAY
int array_layer = 0;
vec2 with_layer(sampler2D s, vec2 uv) { return uv; }
ivec2 with_layer(sampler2D s, ivec2 texel) { return texel; }
vec3 with_layer(sampler2DArray s, vec2 uv) { return vec3(uv, array_layer); }
ivec3 with_layer(sampler2DArray s, ivec2 texel) { return ivec3(texel, array_layer); }
vec3 with_layer(samplerCube s, vec3 uv) { return uv; }
vec3 with_layer(sampler3D s, vec3 uv) { return uv; }
ivec3 with_layer(sampler3D s, ivec3 texel) { return texel; }
#define AT(s, place) with_layer(s, place)
#else
#define AT(s, place) place
#endif

#if DERIVATIVES
#define IMPLICIT(s) texture(s, AT(s, uv))
#define BIASED(s) texture(s, AT(s, uv), bias)
#define SLOPES mat2(dFdx(uv), dFdy(uv))
#else
#define IMPLICIT(s) textureLod(s, AT(s, uv), 0.0)
#define BIASED(s) textureLod(s, AT(s, uv), bias)
#define SLOPES mat2(0.0)
#endif
#define EXPLICIT(s) textureLod(s, AT(s, uv), level)
#define GRADIENTS(s) textureGrad(s, AT(s, uv), dx, dy)
#define FETCH(s) texelFetch(s, AT(s, texel), level)
#define GATHER_ONE(s, which) textureGather(s, AT(s, uv), which)
#define GATHER(s) (component <= 0 ? GATHER_ONE(s, 0) : component == 1 ? GATHER_ONE(s, 1) \
    : component == 2 ? GATHER_ONE(s, 2) : GATHER_ONE(s, 3))
#define SIZE(s) textureSize(s, 0)
#define FLAT_SIZE(s) ivec2(textureSize(s, 0))
#define LEVELS(s) textureQueryLevels(s)

// Shapes are drawn with whatever texture their neighbours have bound, so that they end no draw call.
bool is_white(Texture t) { return BOUND_SPRITES != 0 && !reads_block && has(t.flags, OWN_TEXTURE) && has(t.flags, SOLID); }

vec4 tap_implicit(Texture t, vec2 uv) { if (is_white(t)) return vec4(1); ON_FLAT(IMPLICIT) }
vec4 tap_biased(Texture t, vec2 uv, float bias) { if (is_white(t)) return vec4(1); ON_FLAT(BIASED) }
vec4 tap_explicit(Texture t, vec2 uv, float level) { if (is_white(t)) return vec4(1); ON_FLAT(EXPLICIT) }
vec4 tap_gradients(Texture t, vec2 uv, vec2 dx, vec2 dy) { if (is_white(t)) return vec4(1); ON_FLAT(GRADIENTS) }
vec4 tap_texel(Texture t, ivec2 texel, int level) { if (is_white(t)) return vec4(1); ON_FLAT(FETCH) }
vec4 tap_gather(Texture t, vec2 uv, int component) { if (is_white(t)) return vec4(1); ON_FLAT(GATHER) }
ivec2 page_size(Texture t) { if (is_white(t)) return ivec2(1); ON_FLAT(FLAT_SIZE) }
int page_levels(Texture t) { if (is_white(t)) return int(1); ON_FLAT(LEVELS) }

bool is_region(Texture t) { return !is_plain && has(t.flags, REGION); }
bool is_local_region(Texture t) { return is_region(t) && has(t.flags, LOCAL); }
bool is_clipped(Texture t) { return !is_plain && has(t.flags, CLIP); }
bool is_linear(Texture t) { return has(LINEAR_SAMPLERS, 1u << (t.flags & SAMPLER_BITS)); }
bool reads_mipmaps(Texture t) { return has(MIPMAP_SAMPLERS, 1u << (t.flags & SAMPLER_BITS)); }
bool weighs_by_alpha(Texture t) { return has(t.flags, FRINGES) && is_linear(t); }
// A margin stays transparent, as it does around a page of its own. What cropping clipped does repeat.
bool wraps(Texture t) { return has(t.flags, REPEAT | MIRROR) && !(is_clipped(t) && t.frame == t.bounds); }

// Whether the hardware alone could give texels that were not asked for, or weigh them wrongly.
bool needs_care(Texture t) {
    return !is_plain && (has(t.flags, CLIP) || weighs_by_alpha(t)
        || has(t.flags, REGION) && has(t.flags, LOCAL | REPEAT | MIRROR | WIDE_READS) || has(t.flags, PART));
}

// The usual flags of a sprite with a margin, under the nearest filter and under the linear one.
const uint NEAREST_MARGIN = CLIP, LINEAR_MARGIN = CLIP | 3u;

// Whether the draw's flags mean no more than those. The others say nothing beside them.
bool flags_mean(uint usual) {
    uint idle = REGION | QUAD | STRAIGHT | NOT_PLAIN | OUTSIDE_TABLE | (usual == NEAREST_MARGIN ? FRINGES : 0u);
    return !is_plain && !is_pass && (draw.flags & ~idle) == usual;
}

// The size that the shader's coordinates 0 to 1 span.
ivec2 visible_size(Texture t) { return has(t.flags, LOCAL) ? ivec2(t.size) : page_size(t); }
vec2 texel_size(Texture t) { return 1.0 / vec2(max(visible_size(t), 1)); }

vec4 visible_uvs(Texture t, vec4 page_uvs) {
    return is_local_region(t) ? (page_uvs - t.frame.xyxy) / (t.frame.zw - t.frame.xy).xyxy : page_uvs;
}

// In texels: more than the rounding errors in a coordinate.
const float SLACK = 1.0 / 64.0;

// The texels that a rectangle of page coordinates touches.
vec4 texels_of(vec4 uvs, vec2 page) { return vec4(floor(uvs.xy * page + SLACK), ceil(uvs.zw * page - SLACK)); }

bool is_near(vec2 position, vec4 area, vec2 reach) {
    return all(lessThanEqual(abs(position - clamp(position, area.xy, area.zw)), reach));
}

vec2 wrapped(Texture t, vec2 position, vec2 size) {
    position = mod(position, has(t.flags, MIRROR) ? 2.0 * size : size);
    return min(position, 2.0 * size - position);
}

// For a region that wraps, whose texels on either side of the seam are not neighbours on the page, and for
// texels that count by their alpha. `position` is in texels, and what lies outside `bounds` is transparent.
vec4 filtered_by_hand(Texture t, vec2 position, vec2 page, vec4 bounds, int level) {
    vec4 frame = wraps(t) ? round(t.frame * page.xyxy) : bounds;
    vec2 size = max(frame.zw - frame.xy, 1.0);
    // A pixel that lies between two texels takes the same one each time, whatever the rounding.
    vec2 start = position - frame.xy + (is_linear(t) ? -0.5 : 0.003), first = floor(start);
    vec2 far_weight = is_linear(t) ? start - first : vec2(0.0);
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int corner = 0; corner < (is_linear(t) ? 4 : 1); corner++) {
        bvec2 far = bvec2(corner & 1, corner & 2);
        vec2 centre = frame.xy + wrapped(t, first + vec2(far) + 0.5, size);
        vec2 inside = clamp(centre, bounds.xy, bounds.zw - 0.25);
        vec2 weights = mix(1.0 - far_weight, far_weight, far) * vec2(equal(inside, centre));
        vec4 texel = tap_texel(t, clamp(ivec2(inside), ivec2(0), ivec2(page) - 1), level);
        float weight = weights.x * weights.y, say = weight * max(texel.a, LEAST_ALPHA);
        sum += texel * vec4(vec3(has(t.flags, FRINGES) ? say : weight), weight);
        total += say;
    }
    if (has(t.flags, FRINGES) && total > 0.0) sum.rgb /= total;
    return sum;
}

// The same between two mipmap levels, which only compressed texels that count by their alpha need.
vec4 levels_by_hand(Texture t, vec2 position, vec2 page, vec4 bounds, float level) {
    vec4 sum = vec4(0.0);
    for (float at = floor(level); at < level + 1.0; at++) {
        vec2 size = max(floor(page * exp2(-at) + 0.001), 1.0);
        vec2 place = level > 0.0 ? position * size / page : position;
        vec4 colour = filtered_by_hand(t, place, size, level > 0.0 ? vec4(0.0, 0.0, size) : bounds, int(at));
        if (level == 0.0) return colour;
        sum += vec4(colour.rgb, 1.0) * max(colour.a, LEAST_ALPHA) * (1.0 - abs(at - level));
    }
    return vec4(sum.rgb / sum.a, sum.a > 2.0 * LEAST_ALPHA ? sum.a : 0.0);
}

// The bias of a filter, and its least and most level.
vec3 tuning_of(Texture t) {
    uint bits = 0u;
#if !INDEXED
    if (has(slot(record(), 0u)[HEADER_FLAGS], OUTSIDE_TABLE)) {
        bits = word(Place(IN_HEAP, heap_slot_at(record(), HEADER_ENVIRONMENT) - TUNING_SLOTS), BINDING);
    }
#endif
    return vec3(bitfieldExtract(int(bits), 0, 8), bits >> 8 & 0xFFu, ~bits >> 16 & 0xFFu) / 16.0;
}

// The mipmap level for these slopes, which are in texels, but none so coarse that no texel of it lies within `area`.
float level_within(Texture t, vec4 area, vec2 page, mat2 slopes, float bias) {
    float squared = max(dot(slopes[0], slopes[0]), dot(slopes[1], slopes[1]));
    vec2 room = mix(area.zw - area.xy, vec2(65536.0), equal(area.zw - area.xy, page));
    float coarsest = min(floor(log2(max(min(room.x, room.y), 2.0)) + 0.001) - 1.0, float(page_levels(t) - 1));
    vec3 tuning = tuning_of(t);
    return min(clamp(tuning.x + bias + (squared > 0.0 ? 0.5 * log2(squared) : 0.0), tuning.y, tuning.z), coarsest);
}

// A read that keeps to the texels of its picture. `slopes` are the changes in `uv` from pixel to pixel.
// With `by_hand`, the sampler has no say.
vec4 careful_read(Texture t, vec2 uv, mat2 slopes, float bias, bool by_hand) {
    vec2 page = vec2(page_size(t));
    vec4 span = (is_local_region(t) ? t.frame : vec4(0.0, 0.0, 1.0, 1.0)) * page.xyxy;
    vec2 scale = span.zw - span.xy, position = span.xy + uv * scale;
    slopes = mat2(slopes[0] * scale, slopes[1] * scale);
    vec4 bounds = texels_of(t.bounds, page);
    float level = 0.0, own_bias = 0.0, coverage = 1.0;
    bool repeats = wraps(t);
    // Small enough for a mipmap, the seam of a region that repeats is too fine to need filtering across.
    if (repeats && reads_mipmaps(t) && level_within(t, bounds, page, slopes, bias) > 0.0) {
        vec4 frame = t.frame * page.xyxy;
        position = frame.xy + wrapped(t, position - frame.xy, frame.zw - frame.xy);
        repeats = false;
    }
    if (!repeats) {
        // At an edge, a pixel's centre can lie just outside what is drawn, and under multisampling far outside.
        vec2 reach = (abs(slopes[0]) + abs(slopes[1])) * (has(t.flags, WIDE_READS) ? 1.0 : SLACK) + SLACK;
        // A shader that works in page coordinates and reads farther out than that has asked for a neighbour.
        if (!has(t.flags, LOCAL | CLIP) && !is_near(position, bounds, reach)) bounds = vec4(0.0, 0.0, page);
        vec4 area = bounds;
        if (has(t.flags, PART) && !has(draw.flags, QUAD)) {
            vec4 drawn = texels_of(floats(shape(), TEXTURE_SLOTS + 1u), page);
            if (is_near(position, drawn, reach)) {
                position = clamp(position, drawn.xy + 0.5, drawn.zw - 0.5);
                area = vec4(clamp(drawn.xy, bounds.xy, bounds.zw - 1.0), clamp(drawn.zw, bounds.xy + 1.0, bounds.zw));
            }
        }
        if (is_clipped(t)) {
            vec2 outside = abs(position - clamp(position, bounds.xy + 0.5, bounds.zw - 0.5));
            vec2 covered = is_linear(t) ? max(1.0 - outside, 0.0) : step(bounds.xy, position) - step(bounds.zw, position);
            coverage = covered.x * covered.y;
        }
        if (reads_mipmaps(t)) level = level_within(t, area, page, slopes, bias), own_bias = tuning_of(t).x;
        // No filter reaches past the centres of the outermost texels that lie wholly inside, at the coarser level.
        vec2 texel = level > 0.0 ? page / max(floor(page / exp2(ceil(level)) + 0.001), 1.0) : vec2(1.0);
        vec2 least = (ceil(area.xy / texel - 0.001) + 0.5) * texel, most = (floor(area.zw / texel + 0.001) - 0.5) * texel;
        position = min(max(position, least), most);
    }
    // The sampler adds its bias even to a level that is named.
    vec4 colour = by_hand || weighs_by_alpha(t) || repeats
        ? levels_by_hand(t, position, page, bounds, level) : tap_explicit(t, position / page, level - own_bias);
    // Under straight alpha only alpha fades, or the edge would darken as well.
    float brightness = coverage > 0.0 && !has(t.flags, PREMULTIPLIED) ? 1.0 : coverage;
    return colour * vec4(vec3(brightness), coverage);
}

#define READ_THROUGH(tap, slopes, bias) \
    if (has(t.flags, FLIP)) uv.y = 1.0 - uv.y; \
    return as_shaders_see(needs_care(t) ? careful_read(t, uv, slopes, bias, false) : tap, t.flags);

vec4 flat_implicit(Texture t, vec2 uv) { READ_THROUGH(tap_implicit(t, uv), SLOPES, 0.0) }
vec4 flat_biased(Texture t, vec2 uv, float bias) { READ_THROUGH(tap_biased(t, uv, bias), SLOPES, bias) }
vec4 flat_explicit(Texture t, vec2 uv, float level) { READ_THROUGH(tap_explicit(t, uv, level), mat2(0.0), level) }

vec4 flat_gradients(Texture t, vec2 uv, vec2 dx, vec2 dy) {
    vec2 turn = vec2(1.0, has(t.flags, FLIP) ? -1.0 : 1.0);
    READ_THROUGH(tap_gradients(t, uv, dx * turn, dy * turn), mat2(dx, dy), 0.0)
}

ivec2 flat_size(Texture t, int level) { return max(visible_size(t) >> level, 1); }
vec3 flat_resolution(Texture t) { return vec3(t.size, t.size.x > 0.0); }

// Vulkan leaves a fetch outside the image undefined. Here it is transparent, as in WebGL.
vec4 flat_fetch(Texture t, ivec2 texel, int level) {
    bool inside = level == 0 || uint(level) < uint(page_levels(t));
    level = inside ? level : 0;
    ivec2 size = flat_size(t, level);
    inside = all(bvec3(inside, lessThan(uvec2(texel), uvec2(size))));
    if (has(t.flags, FLIP)) texel.y = size.y - 1 - texel.y;
    if (is_local_region(t) || is_clipped(t)) {
        vec2 page = vec2(max(page_size(t) >> level, 1));
        if (is_local_region(t)) texel += ivec2(round(t.frame.xy * page));
        ivec4 bounds = ivec4(round(t.bounds * page.xyxy));
        inside = inside && all(bvec4(greaterThanEqual(texel, bounds.xy), lessThan(texel, bounds.zw)));
    }
    vec4 colour = as_shaders_see(tap_texel(t, inside ? texel : ivec2(0), level), t.flags);
    return inside ? colour : vec4(0.0);
}

bool converts(Texture t) { return !is_plain && has(t.flags, PREMULTIPLIED | LINEAR_LIGHT | MIXED | EXCESS_ALPHA); }

// The first of the four texels around `uv`. It is rounded as a GPU rounds it, so that a texel's centre always picks that texel.
vec2 first_gathered(Texture t, vec2 uv) { return floor(uv * vec2(visible_size(t)) - 0.5 + 1.0 / 512.0); }

// One texel of the largest level, as the nearest filter would give it.
vec4 gathered_texel(Texture t, vec2 texel) {
    vec2 size = texel_size(t), uv = (texel + 0.5) * size;
    if (has(t.flags, FLIP)) uv.y = 1.0 - uv.y;
    t.flags = t.flags & ~(SAMPLER_BITS | FRINGES) | WIDE_READS;
    return as_shaders_see(careful_read(t, uv, mat2(size.x, 0.0, 0.0, size.y), 0.0, true), t.flags);
}

vec4 flat_gather(Texture t, vec2 uv, ivec2 offsets[4], int component) {
    vec4 found;
    for (int corner = 0; corner < 4; corner++) {
        found[corner] = gathered_texel(t, first_gathered(t, uv) + vec2(offsets[corner]))[clamp(component, 0, 3)];
    }
    return found;
}

// Offsets move the coordinates, since Vulkan's own need a feature.
vec4 flat_gather(Texture t, vec2 uv, ivec2 offset, int component) {
    if (needs_care(t) || converts(t) || has(t.flags, FLIP)) {
        return flat_gather(t, uv, ivec2[](offset + ivec2(0, 1), offset + 1, offset + ivec2(1, 0), offset), component);
    }
    return tap_gather(t, (first_gathered(t, uv) + vec2(offset) + 1.0) * texel_size(t), component);
}

#ifdef ON_ARRAY
ivec3 array_extent(Texture t) { ON_ARRAY(SIZE) }
ivec3 array_size(Texture t, int level) { return ivec3(flat_size(t, level), array_extent(t).z); }
vec3 array_resolution(Texture t) { return t.size.x > 0.0 ? vec3(array_extent(t)) : vec3(0.0); }

vec2 in_layer(Texture t, vec3 uv) {
    array_layer = clamp(int(roundEven(uv.z)), 0, array_extent(t).z - 1);
    return uv.xy;
}

vec4 array_implicit(Texture t, vec3 uv) { return flat_implicit(t, in_layer(t, uv)); }
vec4 array_biased(Texture t, vec3 uv, float bias) { return flat_biased(t, in_layer(t, uv), bias); }
vec4 array_explicit(Texture t, vec3 uv, float level) { return flat_explicit(t, in_layer(t, uv), level); }
vec4 array_gradients(Texture t, vec3 uv, vec2 dx, vec2 dy) { return flat_gradients(t, in_layer(t, uv), dx, dy); }
vec4 array_gather(Texture t, vec3 uv, ivec2 offset, int component) { return flat_gather(t, in_layer(t, uv), offset, component); }
vec4 array_gather(Texture t, vec3 uv, ivec2 offsets[4], int component) { return flat_gather(t, in_layer(t, uv), offsets, component); }

vec4 array_fetch(Texture t, ivec3 texel, int level) {
    in_layer(t, vec3(texel));
    return flat_fetch(t, array_layer == texel.z ? texel.xy : ivec2(-1), level);
}
#endif

#ifdef ON_CUBE
vec4 cube_tap(Texture t, vec3 uv) { ON_CUBE(IMPLICIT) }
vec4 cube_tap_biased(Texture t, vec3 uv, float bias) { ON_CUBE(BIASED) }
vec4 cube_tap_explicit(Texture t, vec3 uv, float level) { ON_CUBE(EXPLICIT) }
vec4 cube_tap_gradients(Texture t, vec3 uv, vec3 dx, vec3 dy) { ON_CUBE(GRADIENTS) }
vec4 cube_implicit(Texture t, vec3 uv) { return as_shaders_see(cube_tap(t, uv), t.flags); }
vec4 cube_biased(Texture t, vec3 uv, float bias) { return as_shaders_see(cube_tap_biased(t, uv, bias), t.flags); }
vec4 cube_explicit(Texture t, vec3 uv, float level) { return as_shaders_see(cube_tap_explicit(t, uv, level), t.flags); }
vec4 cube_gradients(Texture t, vec3 uv, vec3 dx, vec3 dy) { return as_shaders_see(cube_tap_gradients(t, uv, dx, dy), t.flags); }
vec4 cube_tap_gather(Texture t, vec3 uv, int component) { ON_CUBE(GATHER) }

vec4 cube_gather(Texture t, vec3 uv, int component) {
    if (!converts(t)) return cube_tap_gather(t, uv, component);
    mat4 texels;
    for (int channel = 0; channel < 4; channel++) texels[channel] = cube_tap_gather(t, uv, channel);
    texels = transpose(texels);
    for (int corner = 0; corner < 4; corner++) texels[corner] = as_shaders_see(texels[corner], t.flags);
    return transpose(texels)[clamp(component, 0, 3)];
}

ivec2 cube_size(Texture t, int level) { return max(ivec2(t.size) >> level, 1); }
vec3 cube_resolution(Texture t) { return flat_resolution(t); }
#endif

#ifdef ON_VOLUME
vec4 volume_implicit(Texture t, vec3 uv) { ON_VOLUME(IMPLICIT) }
vec4 volume_biased(Texture t, vec3 uv, float bias) { ON_VOLUME(BIASED) }
vec4 volume_explicit(Texture t, vec3 uv, float level) { ON_VOLUME(EXPLICIT) }
vec4 volume_gradients(Texture t, vec3 uv, vec3 dx, vec3 dy) { ON_VOLUME(GRADIENTS) }
vec4 volume_texel(Texture t, ivec3 texel, int level) { ON_VOLUME(FETCH) }
ivec3 volume_extent(Texture t) { ON_VOLUME(SIZE) }
int volume_levels(Texture t) { ON_VOLUME(LEVELS) }
ivec3 volume_size(Texture t, int level) { return max(volume_extent(t) >> level, 1); }
vec3 volume_resolution(Texture t) { return t.size.x > 0.0 ? vec3(volume_extent(t)) : vec3(0.0); }

vec4 volume_fetch(Texture t, ivec3 texel, int level) {
    bool inside = uint(level) < uint(volume_levels(t)) && all(lessThan(uvec3(texel), uvec3(volume_size(t, level))));
    return inside ? volume_texel(t, texel, level) : vec4(0.0);
}
#endif
