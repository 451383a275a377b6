// Variant 0 is a soft spot of light, and the others a thin ring.
void mainImage(out vec4 colour, vec2 pixel) {
    float reach = length(pixel / iResolution.xy * 2.0 - 1.0);
    float spot = 1.0 / (1.0 + 30.0 * reach * reach);
    float ring = exp(-abs(reach - 0.9) * (reach < 0.9 ? 14.0 : 70.0));
    float light = iTime < 0.5 ? spot * smoothstep(0.0, 0.8, 1.0 - reach) : ring * step(reach, 1.0);
    colour = vec4(vec3(iTime < 0.5 ? 1.0 : 0.5 + 0.5 * ring), light);
}
