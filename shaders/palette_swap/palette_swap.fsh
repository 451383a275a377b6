// Replaces a texel's colour by the partner of the nearest listed one, if that is near enough.
uniform vec4 u_from[32];
uniform vec4 u_to[32];
uniform int u_count;
uniform float u_tolerance;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 texel = texture2D(gm_BaseTexture, v_vTexcoord);
    vec4 swapped = vec4(texel.rgb, 1.0);
    float nearest = u_tolerance;
    for (int i = 0; i < 32; i++) {
        if (i >= u_count) break;
        vec3 gaps = abs(texel.rgb - u_from[i].rgb);
        float gap = max(gaps.r, max(gaps.g, gaps.b));
        if (gap < nearest) {
            nearest = gap;
            swapped = u_to[i];
        }
    }
    swapped.a *= texel.a;
    gl_FragColor = swapped * v_vColour;
}
