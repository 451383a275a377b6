// A Gaussian along one axis, out to three deviations. Each linear read fetches two texels.
uniform vec2 ash_TexelSize;
uniform vec2 u_axis;
uniform float u_sigma;

varying vec2 v_vTexcoord;

const int MAX_PAIRS = 16;

// False for a NaN or an infinity, which would spread to all that the filter reaches.
bool isUsable(vec4 texel) { return abs(dot(texel, vec4(0.25))) < 65504.0; }

vec4 sum = vec4(0.0);
float total = 0.0;

void add(vec2 place, float weight) {
    vec4 texels = texture2D(gm_BaseTexture, place);
    if (isUsable(texels)) {
        sum += texels * weight;
        total += weight;
    }
}

void main() {
    vec2 stride = u_axis * ash_TexelSize;
    float falloff = -0.5 / max(u_sigma * u_sigma, 1e-6);
    add(v_vTexcoord, 1.0);
    for (int pair = 0; pair < MAX_PAIRS; pair++) {
        vec2 offsets = 2.0 * float(pair) + vec2(1.0, 2.0);
        if (offsets.x > ceil(3.0 * u_sigma)) break;
        vec2 weights = exp(offsets * offsets * falloff);
        float both = weights.x + weights.y;
        vec2 reach = stride * (offsets.x + weights.y / max(both, 1e-12));
        add(v_vTexcoord - reach, both);
        add(v_vTexcoord + reach, both);
    }
    gl_FragColor = sum / max(total, 1e-30);
}
