// Replaces a texel's colour by the partner of the nearest listed one, if that is near enough.
uniform vec4 u_from[32];
uniform vec4 u_to[32];
uniform int u_count;
uniform float u_tolerance;
uniform bool u_premultiplied;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 texel = texture2D(gm_BaseTexture, v_vTexcoord);
    vec3 straight = texel.rgb / (u_premultiplied ? max(texel.a, 1e-6) : 1.0);
    vec4 swapped = vec4(straight, 1.0);
    float nearest = u_tolerance;
    for (int i = 0; i < 32; i++) {
        if (i >= u_count) break;
        vec3 gaps = abs(straight - u_from[i].rgb);
        float gap = max(gaps.r, max(gaps.g, gaps.b));
        if (gap < nearest) {
            nearest = gap;
            swapped = u_to[i];
        }
    }
    swapped.a *= texel.a;
    if (u_premultiplied) swapped.rgb *= swapped.a;
    gl_FragColor = swapped * v_vColour;
}
