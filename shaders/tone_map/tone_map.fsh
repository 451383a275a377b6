// Brings light of any strength into 0 to 1. The curves work on linear light, so the colour is decoded first.
uniform float u_exposure;
// 0 is the shoulder, 1 Reinhard's and 2 the filmic one.
uniform int u_curve;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

// Up to this much light, the shoulder changes nothing.
const float KNEE = 0.8;

vec3 decoded(vec3 colour) {
    return mix(colour / 12.92, pow((colour + 0.055) / 1.055, vec3(2.4)), step(0.04045, colour));
}

vec3 encoded(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(max(light, 1e-6), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

// Scales all channels by the brightest one, which keeps the hue, and lets what is far too bright pale to white.
vec3 shoulder(vec3 light) {
    float peak = max(KNEE, max(light.r, max(light.g, light.b))), over = peak - KNEE;
    float mapped = KNEE + (1.0 - KNEE) * over / (over + 1.0 - KNEE);
    float lost = peak - mapped;
    return mix(light * (mapped / peak), vec3(mapped), lost / (lost + 8.0));
}

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 light = decoded(clamp(colour.rgb, 0.0, 1000.0)) * max(u_exposure, 0.0);
    if (u_curve == 0) {
        light = shoulder(light);
    } else if (u_curve == 1) {
        light /= light + 1.0;
    } else {
        // The coefficients are Krzysztof Narkowicz's fit of the ACES curve.
        light = min(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), 1.0);
    }
    gl_FragColor = vec4(encoded(light), colour.a);
}
