// A Gaussian along one axis, out to three deviations. Each linear read fetches two texels.
uniform vec2 ash_TexelSize;
uniform vec2 u_axis;
uniform float u_sigma;

varying vec2 v_vTexcoord;

const int MAX_PAIRS = 16;

void main() {
    vec2 stride = u_axis * ash_TexelSize;
    float falloff = -0.5 / max(u_sigma * u_sigma, 1e-6), total = 1.0;
    vec4 sum = texture2D(gm_BaseTexture, v_vTexcoord);
    for (int pair = 0; pair < MAX_PAIRS; pair++) {
        vec2 offsets = 2.0 * float(pair) + vec2(1.0, 2.0);
        if (offsets.x > ceil(3.0 * u_sigma)) break;
        vec2 weights = exp(offsets * offsets * falloff);
        float both = weights.x + weights.y;
        vec2 reach = stride * (offsets.x + weights.y / max(both, 1e-12));
        sum += (texture2D(gm_BaseTexture, v_vTexcoord - reach) + texture2D(gm_BaseTexture, v_vTexcoord + reach)) * both;
        total += 2.0 * both;
    }
    gl_FragColor = sum / total;
}
