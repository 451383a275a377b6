// Fades to a colour towards the corners, which are at distance 1 from the middle.
uniform vec4 u_colour;
uniform float u_strength, u_start, u_end;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec2 v_place;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float reach = length(v_place - 0.5) * sqrt(2.0);
    float fade = smoothstep(u_start, max(u_end, u_start + 1e-4), reach) * u_strength * u_colour.a;
    gl_FragColor = vec4(mix(colour.rgb, u_colour.rgb, fade), colour.a);
}
