// Ports of the post_*.fsh shaders: one at a time, and merged.

// Each effect's uniforms, in the order of their declaration there.
struct Settings {
    grey_mix: vec4f,
    rainbow: vec4f,
    light_sweep: vec4f,
    contrast: vec4f,
    scanlines: vec4f,
    vignette: vec4f,
}

var<immediate> settings: Settings;
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var destination: texture_storage_2d<rgba8unorm, write>;

struct Pixel {
    colour: vec3f,
    alpha: f32,
    uv: vec2f,
}

fn fetch(centre: vec2f) -> Pixel {
    let texel = textureLoad(source, vec2u(centre), 0);
    return Pixel(texel.rgb, texel.a, centre / vec2f(WIDTH, HEIGHT));
}

// Clamps, as the target between two passes would.
fn recolour(pixel: Pixel, colour: vec3f) -> Pixel {
    return Pixel(saturate(colour), pixel.alpha, pixel.uv);
}

fn rgba(pixel: Pixel) -> vec4f {
    return vec4f(pixel.colour, pixel.alpha);
}

fn grey_mix(p: Pixel) -> Pixel {
    return recolour(p, mix(p.colour, vec3f(luma(p.colour)), settings.grey_mix.x));
}

fn rainbow(p: Pixel) -> Pixel {
    let u = settings.rainbow;
    return recolour(p, mix(p.colour, p.colour * pure_hue((p.uv.x + p.uv.y) * u.y + u.x), u.z));
}

fn light_sweep(p: Pixel) -> Pixel {
    let u = settings.light_sweep;
    return recolour(p, p.colour + (1 - smoothstep(0, u.y, abs(p.uv.x + p.uv.y * u.z - u.x))) * u.w);
}

fn contrast(p: Pixel) -> Pixel {
    let u = settings.contrast;
    return recolour(p, (p.colour - 0.5) * u.x + 0.5 + u.y);
}

fn scanlines(p: Pixel) -> Pixel {
    let u = settings.scanlines;
    return recolour(p, p.colour * (1 - (0.5 + 0.5 * sin(p.uv.y * u.x * 6.2831853)) * u.y));
}

fn vignette(p: Pixel) -> Pixel {
    let u = settings.vignette;
    return recolour(p, p.colour * (1 - smoothstep(u.x, u.y, distance(p.uv, vec2f(0.5))) * u.z));
}

fn whole_chain(centre: vec2f) -> vec4f {
    return rgba(vignette(scanlines(contrast(light_sweep(rainbow(grey_mix(fetch(centre))))))));
}

@vertex
fn covering_triangle(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn post_grey_mix(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(grey_mix(fetch(at.xy)));
}

@fragment
fn post_rainbow(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(rainbow(fetch(at.xy)));
}

@fragment
fn post_light_sweep(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(light_sweep(fetch(at.xy)));
}

@fragment
fn post_contrast(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(contrast(fetch(at.xy)));
}

@fragment
fn post_scanlines(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(scanlines(fetch(at.xy)));
}

@fragment
fn post_vignette(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return rgba(vignette(fetch(at.xy)));
}

@fragment
fn merged(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return whole_chain(at.xy);
}

// The groups tile the picture exactly, so no invocation falls outside it.
@compute @workgroup_size(GROUP_WIDTH, GROUP_HEIGHT)
fn merged_in_compute(@builtin(global_invocation_id) id: vec3u) {
    textureStore(destination, id.xy, whole_chain(vec2f(id.xy) + 0.5));
}
