// A sea of pillars at dusk. There are no vertex buffers: each instance is one pillar, and the last is the sky.

struct Camera { to_clip: mat4x4f, eye: vec3f, time: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;

const SIDE = 48u;
const HAZE = vec3f(0.85, 0.3, 0.16);
const SUN = vec3f(0.55, 0.6, -0.58);

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) colour: vec3f,
    @location(2) @interpolate(flat) is_sky: u32,
}

@vertex fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) pillar: u32) -> Point {
    // Six vertices for each face of a cube that reaches from -1 to 1.
    let axis = index / 12u;
    let corner = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    var normal = vec3f();
    normal[axis] = f32(index / 6u % 2u) * 2.0 - 1.0;
    var cube = normal;
    cube[(axis + 1u) % 3u] = f32(corner & 1u) * 2.0 - 1.0;
    cube[(axis + 2u) % 3u] = f32(corner & 2u) - 1.0;
    if pillar == SIDE * SIDE {
        return Point(camera.to_clip * vec4f(cube * 100.0, 1.0), cube * 100.0, vec3f(), 1u);
    }

    let spot = vec2f(vec2u(pillar % SIDE, pillar / SIDE)) - f32(SIDE) / 2.0;
    let ripple = sin(length(spot) * 0.55 - camera.time * 1.4) + 0.6 * sin(spot.x * 0.3 + spot.y * 0.2 + camera.time);
    let top = 1.1 * ripple + 5.0 * exp(-dot(spot, spot) / 14.0);
    let world = vec3f(spot.x + 0.45 * cube.x, top + 3.0 * (cube.y - 1.0), spot.y + 0.45 * cube.z);
    let paint = mix(vec3f(0.02, 0.16, 0.4), vec3f(1.0, 0.55, 0.2), smoothstep(0.0, 3.5, top));
    let light = (0.25 + max(dot(normal, SUN), 0.0)) * (0.1 + cube.y) * (0.8 + 0.4 * fract(f32(pillar * pillar % 997u) * 0.618));
    return Point(camera.to_clip * vec4f(world, 1.0), world, paint * light, 0u);
}

@fragment fn paint(point: Point) -> @location(0) vec4f {
    let ray = point.world - camera.eye;
    let sky = mix(HAZE, vec3f(0.06, 0.03, 0.2), smoothstep(-0.22, 0.12, normalize(ray).y));
    // Far below the horizon, where it shows between pillars, the sky is dark.
    let depth = select(length(ray), -10.0 / min(normalize(ray).y, -0.01), point.is_sky == 1u);
    let fog = smoothstep(14.0, 44.0, depth);
    return vec4f(mix(max(point.colour, vec3f()), sky, fog * fog), 1.0);
}
