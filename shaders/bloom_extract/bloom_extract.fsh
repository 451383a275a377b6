// Keeps what is brighter than a threshold, and shrinks it under a tent filter. Each texel is judged
// alone, or a small spark would be averaged away first.
uniform vec2 ash_TexelSize;
uniform float u_factor, u_threshold;

varying vec2 v_source;

const int MAX_FACTOR = 4;

// False for a NaN or an infinity, which would spread to all that the filter reaches.
bool isUsable(vec4 texel) { return abs(dot(texel, vec4(0.25))) < 65504.0; }

void main() {
    // The tent of an even factor spans twice that many texels, and that of 1 only one.
    float taps = u_factor > 1.0 ? 2.0 * u_factor : 1.0;
    vec4 sum = vec4(0.0);
    for (int row = 0; row < 2 * MAX_FACTOR; row++) {
        if (float(row) >= taps) break;
        for (int column = 0; column < 2 * MAX_FACTOR; column++) {
            if (float(column) >= taps) break;
            vec2 offset = vec2(column, row) - 0.5 * (taps - 1.0), weights = u_factor - abs(offset);
            vec4 texel = texture2D(gm_BaseTexture, v_source + offset * ash_TexelSize);
            float peak = max(texel.r, max(texel.g, texel.b));
            if (isUsable(texel)) sum += texel * (max(peak - u_threshold, 0.0) / max(peak, 1e-6) * weights.x * weights.y);
        }
    }
    gl_FragColor = sum / (u_factor * u_factor * u_factor * u_factor);
}
