uniform float u_amount;

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    colour = mix(texture(iChannel0, uv), texture(iChannel1, uv + 0.02), u_amount);
}
