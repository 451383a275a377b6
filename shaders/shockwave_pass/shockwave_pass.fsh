// The shockwave as a post pass, which has no vertices to move.
uniform vec2 ash_TexelSize;
uniform vec2 u_centre;
uniform float u_radius, u_width, u_strength;

varying vec2 v_vTexcoord;
varying vec2 v_pixel;

void main() {
    vec2 ray = v_pixel - u_centre;
    float reach = length(ray), band = max(0.5 * u_width, 1e-3);
    float push = u_strength * (1.0 - smoothstep(0.0, band, abs(reach - u_radius)));
    gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord - ray * push / max(reach, band) * ash_TexelSize);
}
