// Grows the alpha by steps to 4 or 8 neighbours, and colours what that adds.
uniform vec2 ash_TexelSize;
uniform vec4 u_colour;
uniform float u_thickness;
uniform bool u_diagonals;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

const int MAX_STEPS = 16;

float alphaAt(vec2 offset) { return texture2D(gm_BaseTexture, v_vTexcoord + offset).a; }

// The usual case has loops of its own, which are short enough to unroll.
float mostOfEight(vec2 stride) {
    float most = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            if (x != 0 || y != 0) most = max(most, alphaAt(vec2(x, y) * stride));
        }
    }
    return most;
}

float mostWithin(float steps, vec2 stride) {
    float most = 0.0;
    for (int row = 0; row <= 2 * MAX_STEPS; row++) {
        float y = float(row) - steps;
        if (y > steps) break;
        float reach = u_diagonals ? steps : steps - abs(y);
        for (int column = 0; column <= 2 * MAX_STEPS; column++) {
            float x = float(column) - reach;
            if (x > reach) break;
            most = max(most, alphaAt(vec2(x, y) * stride));
        }
    }
    return most;
}

void main() {
    vec4 texel = texture2D(gm_BaseTexture, v_vTexcoord);
    float steps = clamp(ceil(u_thickness), 1.0, float(MAX_STEPS));
    vec2 stride = ash_TexelSize * u_thickness / steps;
    float grown = max(texel.a, steps == 1.0 && u_diagonals ? mostOfEight(stride) : mostWithin(steps, stride));
    // Only what was added, so that the outline does not fill in a translucent sprite.
    float line = (grown - texel.a) * u_colour.a, alpha = texel.a + line;
    vec3 colour = mix(texel.rgb * v_vColour.rgb, u_colour.rgb, line / max(alpha, 1e-6));
    gl_FragColor = vec4(colour, alpha * v_vColour.a);
}
