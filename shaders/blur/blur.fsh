// A Gaussian in one pass, for sprites. Texels count by their alpha, so that clear ones lend no colour.
uniform vec2 ash_TexelSize;
uniform float u_radius;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

const int MAX_RADIUS = 16;

// False for a NaN or an infinity, which would spread to all that the filter reaches.
bool isUsable(vec4 texel) { return abs(dot(texel, vec4(0.25))) < 65504.0; }

void main() {
    float reach = min(ceil(u_radius), float(MAX_RADIUS)), sigma = max(u_radius / 3.0, 1e-3);
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int row = 0; row <= 2 * MAX_RADIUS; row++) {
        if (float(row) > 2.0 * reach) break;
        for (int column = 0; column <= 2 * MAX_RADIUS; column++) {
            if (float(column) > 2.0 * reach) break;
            vec2 offset = vec2(column, row) - reach;
            float weight = exp(-0.5 * dot(offset, offset) / (sigma * sigma));
            vec4 texel = texture2D(gm_BaseTexture, v_vTexcoord + offset * ash_TexelSize);
            if (!isUsable(texel)) continue;
            sum += vec4(texel.rgb, 1.0) * texel.a * weight;
            total += weight;
        }
    }
    gl_FragColor = vec4(sum.rgb / max(sum.a, 1e-12), sum.a / max(total, 1e-12)) * v_vColour;
}
