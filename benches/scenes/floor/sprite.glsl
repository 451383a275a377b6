#version 450
// Both stages of the floor. pipeline.rs defines the capitalised names.

struct Record {
    vec2 centre;
    vec2 size;
    float radians;
    uint tint;
    uint layer;
    uint padding;
};

struct Rainbow {
    vec2 direction;
    float time;
    float speed;
    float bands;
    float saturation;
    float brightness;
    float strength;
};

layout(set = 0, binding = 0, std430) readonly restrict buffer Frame {
    Record records[SPRITE_COUNT];
#if RAINBOW
    Rainbow rainbows[SPRITE_COUNT];
#endif
};

#if VERTEX_STAGE
#define VARYING out
#else
#define VARYING in
#endif

layout(location = 0) VARYING vec2 uv;
layout(location = 1) flat VARYING vec4 tint;
#if LAYERED
layout(location = 2) flat VARYING float layer;
#else
const float layer = 0.0;
#endif
#if RAINBOW
layout(location = 3) flat VARYING int owner;
#endif

#if VERTEX_STAGE

void main() {
    int sprite = INDEXED == 1 ? gl_VertexIndex >> 2 : gl_InstanceIndex;
    Record record = records[sprite];
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
    tint = unpackUnorm4x8(record.tint);
#if LAYERED
    layer = float(record.layer);
#endif
#if RAINBOW
    owner = sprite;
#endif
    float c = cos(record.radians), s = sin(record.radians);
    vec2 pixel = record.centre + mat2(c, -s, s, c) * ((uv - 0.5) * record.size);
    gl_Position = vec4(pixel * (2.0 / vec2(WIDTH, HEIGHT)) - 1.0, 0.0, 1.0);
}

#else

layout(set = 0, binding = 1) uniform sampler2DArray textures;
layout(location = 0) out vec4 colour;

void main() {
    vec4 base = textureLod(textures, vec3(uv, layer), 0.0);
#if RAINBOW
    // A port of sprite_rainbow.fsh.
    Rainbow rainbow = rainbows[owner];
    float hue = dot(uv, rainbow.direction) * rainbow.bands + rainbow.time * rainbow.speed;
    vec3 pure = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    float luma = dot(base.rgb, vec3(0.299, 0.587, 0.114));
    vec3 band = mix(vec3(1.0), pure, rainbow.saturation) * rainbow.brightness * luma;
    base.rgb = mix(base.rgb, band, rainbow.strength);
#endif
    colour = tint * base;
}

#endif
