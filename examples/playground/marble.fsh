// Marbled paper: stripes, pushed about by several layers of waves.
varying vec2 v_vTexcoord;

uniform float u_time;
uniform float u_zoom = 3.0;
uniform vec2 u_offset = vec2(0.5, 0.5);
uniform int u_layers = 6;
uniform float u_swirl = 0.55;
uniform float u_stripes = 2.5;
uniform vec3 u_deep_colour = vec3(0.04, 0.13, 0.30);
uniform vec3 u_light_colour = vec3(0.25, 0.78, 0.80);
uniform vec3 u_vein_colour = vec3(1.0, 0.78, 0.36);
uniform bool u_veins = true;

void main() {
    vec2 p = (v_vTexcoord - u_offset) * vec2(ash_FrameSize.x / ash_FrameSize.y, 1.0) * u_zoom;
    for (int layer = 1; layer <= 16; layer++) {
        if (layer > u_layers) break;
        float n = float(layer);
        p.x += u_swirl / n * sin(1.5 * n * p.y + 0.3 * u_time + n);
        p.y += u_swirl / n * cos(1.3 * n * p.x - 0.2 * u_time + 2.0 * n);
    }
    float band = sin(u_stripes * (p.x + p.y));
    vec3 colour = mix(u_deep_colour, u_light_colour, pow(0.5 + 0.5 * band, 2.0));
    if (u_veins) {
        colour = mix(u_vein_colour, colour, smoothstep(0.03, 0.03 + 1.5 * fwidth(band), abs(band + 0.4)));
    }
    gl_FragColor = vec4(colour, 1.0);
}
