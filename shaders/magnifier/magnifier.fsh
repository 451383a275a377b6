// A round lens with a rim. Lengths are in the frame's pixels.
uniform vec2 ash_TexelSize;
uniform vec4 ash_BoundsUVs;
uniform vec2 u_centre;
uniform float u_radius, u_zoom, u_rimWidth;
uniform vec4 u_rim;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec2 v_pixel;

void main() {
    vec2 ray = v_pixel - u_centre;
    float outside = length(ray) - u_radius;
    vec2 pull = outside < 0.0 ? ray * (1.0 - 1.0 / max(u_zoom, 1e-3)) : vec2(0.0);
    vec2 inset = 0.5 * ash_TexelSize;
    vec2 source = min(max(v_vTexcoord - pull * ash_TexelSize, ash_BoundsUVs.xy + inset), ash_BoundsUVs.zw - inset);
    vec4 colour = texture2D(gm_BaseTexture, source) * v_vColour;
    float rim = clamp(0.5 * u_rimWidth + 0.5 - abs(outside), 0.0, min(u_rimWidth, 1.0));
    gl_FragColor = vec4(mix(colour.rgb, u_rim.rgb, rim * u_rim.a), colour.a);
}
