// Multiplies by a blend of two colours. Scrolling goes there and back, so that it has no seam.
uniform vec4 u_from, u_to;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_place;

void main() {
    float along = 1.0 - abs(mod(v_place, 2.0) - 1.0);
    vec4 gradient = mix(u_from, u_to, along);
    gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour * gradient;
}
