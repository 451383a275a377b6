// Shrinks by an even factor under a tent filter, which unlike a box lets no fine pattern through as a
// coarse one. Each linear read fetches two texels by two.
uniform vec2 ash_TexelSize;
uniform float u_factor;

varying vec2 v_source;

const int MAX_FACTOR = 4;

// Where to read a pair of texels, and their weight.
vec2 pair(int index) {
    float first = 2.0 * float(index) + 0.5 - u_factor;
    vec2 weights = max(u_factor - abs(vec2(first, first + 1.0)), 1e-6);
    float both = weights.x + weights.y;
    return vec2(first + weights.y / both, both);
}

// False for a NaN or an infinity, which would spread to all that the filter reaches.
bool isUsable(vec4 texel) { return abs(dot(texel, vec4(0.25))) < 65504.0; }

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int row = 0; row < MAX_FACTOR; row++) {
        if (float(row) >= u_factor) break;
        vec2 y = pair(row);
        for (int column = 0; column < MAX_FACTOR; column++) {
            if (float(column) >= u_factor) break;
            vec2 x = pair(column);
            vec4 texels = texture2D(gm_BaseTexture, v_source + vec2(x[0], y[0]) * ash_TexelSize);
            if (!isUsable(texels)) continue;
            sum += texels * x[1] * y[1];
            total += x[1] * y[1];
        }
    }
    gl_FragColor = sum / max(total, 1e-6);
}
