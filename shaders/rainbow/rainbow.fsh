// Hues that travel across the frame.
uniform float u_saturation, u_brightness, u_amount;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_hue;

// A channel is full within a sixth of a turn of its own hue, and gone a third of a turn away.
vec3 pure(float hue) {
    vec3 away = abs(fract(hue - vec3(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return clamp(2.0 - 6.0 * away, 0.0, 1.0);
}

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 rainbow = u_brightness * mix(vec3(1.0), pure(v_hue), u_saturation);
    gl_FragColor = vec4(mix(colour.rgb, rainbow, u_amount), colour.a);
}
