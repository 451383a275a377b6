// Samplers as values.
//
// ON_FLAT(READ) returns READ of the sampler that `t` stands for, and likewise ON_CUBE and ON_VOLUME.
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
    t.flags = draw.flags & ~FLIP;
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
    const uint BORROWED = REGION | CLIP | PREMULTIPLIED;
    Texture t = channel(at), own = own_texture();
    if (!has(t.flags, OWN_TEXTURE)) return t;
    uint flags = t.flags & ~BORROWED | own.flags & BORROWED | LOCAL;
    return Texture(INDEXED != 0 ? own.image : at, flags, own.size, own.frame, own.bounds);
}

#if DERIVATIVES
#define IMPLICIT(s) texture(s, uv)
#define BIASED(s) texture(s, uv, bias)
#else
#define IMPLICIT(s) textureLod(s, uv, 0.0)
#define BIASED(s) textureLod(s, uv, bias)
#endif
#define EXPLICIT(s) textureLod(s, uv, level)
#define GRADIENTS(s) textureGrad(s, uv, dx, dy)
#define FETCH(s) texelFetch(s, texel, level)
#define SIZE(s) textureSize(s, 0)
#define LEVELS(s) textureQueryLevels(s)

vec4 tap_implicit(Texture t, vec2 uv) { ON_FLAT(IMPLICIT) }
vec4 tap_biased(Texture t, vec2 uv, float bias) { ON_FLAT(BIASED) }
vec4 tap_explicit(Texture t, vec2 uv, float level) { ON_FLAT(EXPLICIT) }
vec4 tap_gradients(Texture t, vec2 uv, vec2 dx, vec2 dy) { ON_FLAT(GRADIENTS) }
vec4 tap_texel(Texture t, ivec2 texel, int level) { ON_FLAT(FETCH) }
ivec2 page_size(Texture t) { ON_FLAT(SIZE) }
int page_levels(Texture t) { ON_FLAT(LEVELS) }

bool is_region(Texture t) { return !is_plain && has(t.flags, REGION); }
bool is_local_region(Texture t) { return is_region(t) && has(t.flags, LOCAL); }
bool is_clipped(Texture t) { return !is_plain && has(t.flags, CLIP); }
bool wraps(Texture t) { return has(t.flags, REPEAT | MIRROR); }
// A margin stays transparent, as it does around a page of its own. What cropping clipped does repeat.
bool wraps_by_hand(Texture t) { return is_region(t) && wraps(t) && !(is_clipped(t) && t.frame == t.bounds); }
bool is_linear(Texture t) { return has(LINEAR_SAMPLERS, 1u << (t.flags & SAMPLER_BITS)); }

// The size that the shader's coordinates 0 to 1 span.
ivec2 visible_size(Texture t) { return has(t.flags, LOCAL) ? ivec2(t.size) : page_size(t); }
vec2 texel_size(Texture t) { return 1.0 / vec2(max(visible_size(t), 1)); }

vec4 visible_uvs(Texture t, vec4 page_uvs) {
    return is_local_region(t) ? (page_uvs - t.frame.xyxy) / (t.frame.zw - t.frame.xy).xyxy : page_uvs;
}

vec4 straighten(Texture t, vec4 colour) {
    if ((switches & STRAIGHT_READS) != 0u && has(t.flags, PREMULTIPLIED) && colour.a > 0.0) colour.rgb /= colour.a;
    return colour;
}

// Filters by hand, because the texels on either side of a region's seam are not neighbours on the page.
vec4 read_wrapped(Texture t, vec2 uv) {
    vec2 page = vec2(page_size(t));
    vec4 frame = round(t.frame * page.xyxy), bounds = round(t.bounds * page.xyxy);
    vec2 size = max(frame.zw - frame.xy, 1.0);
    vec2 position = has(t.flags, LOCAL) ? uv * size : uv * page - frame.xy;
    vec2 first = floor(is_linear(t) ? position - 0.5 : position);
    vec2 far_weight = is_linear(t) ? position - 0.5 - first : vec2(0.0);
    vec2 period = has(t.flags, MIRROR) ? 2.0 * size : size;
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < (is_linear(t) ? 4 : 1); corner++) {
        bvec2 far = bvec2(corner & 1, corner & 2);
        vec2 centre = mod(first + vec2(far) + 0.5, period);
        centre = frame.xy + min(centre, 2.0 * size - centre);
        vec2 inside = clamp(centre, bounds.xy, bounds.zw - 0.25);
        vec2 weight = mix(1.0 - far_weight, far_weight, far) * vec2(equal(inside, centre));
        sum += tap_texel(t, clamp(ivec2(inside), ivec2(0), ivec2(page) - 1), 0) * (weight.x * weight.y);
    }
    return sum;
}

// Moves `uv` onto the page and far enough inside the bounds that no neighbour is filtered in.
// Returns how much of the read is not transparent border.
float confine(Texture t, inout vec2 uv) {
    if (is_local_region(t)) uv = t.frame.xy + uv * (t.frame.zw - t.frame.xy);
    vec2 page = vec2(page_size(t)), position = uv * page;
    vec4 bounds = round(t.bounds * page.xyxy);
    vec2 inside = clamp(position, bounds.xy + 0.5, bounds.zw - 0.5);
    uv = inside / page;
    if (!is_clipped(t)) return 1.0;
    vec2 coverage = is_linear(t) ? max(1.0 - abs(position - inside), 0.0)
                                 : step(bounds.xy, position) - step(bounds.zw, position);
    return coverage.x * coverage.y;
}

// Under straight alpha only alpha fades, or the edge would darken as well.
vec4 faded(Texture t, vec4 colour, float coverage) {
    float brightness = coverage > 0.0 && !has(t.flags, PREMULTIPLIED) ? 1.0 : coverage;
    return colour * vec4(vec3(brightness), coverage);
}

#define READ_THROUGH(tap) \
    if (has(t.flags, FLIP)) uv.y = 1.0 - uv.y; \
    if (wraps_by_hand(t)) return straighten(t, read_wrapped(t, uv)); \
    float coverage = 1.0; \
    if (is_local_region(t) || is_clipped(t)) coverage = confine(t, uv); \
    return straighten(t, faded(t, tap, coverage));

vec4 flat_implicit(Texture t, vec2 uv) { READ_THROUGH(tap_implicit(t, uv)) }
vec4 flat_biased(Texture t, vec2 uv, float bias) { READ_THROUGH(tap_biased(t, uv, bias)) }
vec4 flat_explicit(Texture t, vec2 uv, float level) { READ_THROUGH(tap_explicit(t, uv, level)) }

vec4 flat_gradients(Texture t, vec2 uv, vec2 dx, vec2 dy) {
    vec2 scale = is_local_region(t) ? t.frame.zw - t.frame.xy : vec2(1.0);
    if (has(t.flags, FLIP)) scale.y = -scale.y;
    READ_THROUGH(tap_gradients(t, uv, dx * scale, dy * scale))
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
    vec4 colour = straighten(t, tap_texel(t, inside ? texel : ivec2(0), level));
    return inside ? colour : vec4(0.0);
}

#ifdef ON_CUBE
vec4 cube_implicit(Texture t, vec3 uv) { ON_CUBE(IMPLICIT) }
vec4 cube_biased(Texture t, vec3 uv, float bias) { ON_CUBE(BIASED) }
vec4 cube_explicit(Texture t, vec3 uv, float level) { ON_CUBE(EXPLICIT) }
vec4 cube_gradients(Texture t, vec3 uv, vec3 dx, vec3 dy) { ON_CUBE(GRADIENTS) }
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
