// Sprites, with ports of the sprite_*.fsh shaders.

struct Rainbow {
    direction: vec2f,
    time: f32,
    speed: f32,
    bands: f32,
    saturation: f32,
    brightness: f32,
    strength: f32,
}

@group(0) @binding(0) var textures: texture_2d_array<f32>;
@group(0) @binding(1) var nearest: sampler;

// A pipeline uses at most one of these.
@group(1) @binding(0) var<uniform> bound_rainbow: Rainbow;
@group(1) @binding(0) var<storage> rainbows: array<Rainbow>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) tint: vec4f,
    @location(2) @interpolate(flat) layer: u32,
    @location(3) @interpolate(flat) sprite: u32,
}

@vertex
fn quad(
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) sprite: u32,
    @location(0) centre_and_size: vec4f,
    @location(1) angle: f32,
    @location(2) tint: vec4f,
    @location(3) layer: u32,
) -> Varyings {
    let uv = vec2f(vec2u(corner & 1, corner >> 1));
    let c = cos(angle);
    let s = sin(angle);
    let pixel = centre_and_size.xy + mat2x2f(c, -s, s, c) * ((uv - 0.5) * centre_and_size.zw);
    let clip = pixel * (vec2f(2, -2) / vec2f(WIDTH, HEIGHT)) + vec2f(-1, 1);
    return Varyings(vec4f(clip, f32(sprite) / 16777216, 1), uv, tint, layer, sprite);
}

fn texel(in: Varyings) -> vec4f {
    return textureSampleLevel(textures, nearest, in.uv, select(0, in.layer, LAYERED), 0);
}

fn rainbow(in: Varyings, u: Rainbow) -> vec4f {
    let base = texel(in);
    let hue = dot(in.uv, u.direction) * u.bands + u.time * u.speed;
    let band = mix(vec3f(1), pure_hue(hue), u.saturation) * u.brightness * luma(base.rgb);
    return in.tint * vec4f(mix(base.rgb, band, u.strength), base.a);
}

@fragment
fn plain(in: Varyings) -> @location(0) vec4f {
    return in.tint * texel(in);
}

@fragment
fn solid(in: Varyings) -> @location(0) vec4f {
    let base = texel(in);
    if base.a < 0.5 {
        discard;
    }
    return in.tint * base;
}

@fragment
fn sprite_negative(in: Varyings) -> @location(0) vec4f {
    let base = texel(in);
    return in.tint * vec4f(1 - base.rgb, base.a);
}

@fragment
fn sprite_silhouette(in: Varyings) -> @location(0) vec4f {
    return in.tint * vec4f(1, 1, 1, texel(in).a);
}

@fragment
fn rainbow_from_uniform(in: Varyings) -> @location(0) vec4f {
    return rainbow(in, bound_rainbow);
}

@fragment
fn rainbow_from_storage(in: Varyings) -> @location(0) vec4f {
    return rainbow(in, rainbows[in.sprite]);
}
