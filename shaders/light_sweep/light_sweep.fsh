// A soft band that enters from outside the frame, crosses it, waits and comes again.
uniform vec4 u_colour;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_away;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float band = 1.0 - smoothstep(0.0, 1.0, abs(v_away));
    gl_FragColor = vec4(mix(colour.rgb, u_colour.rgb, band * u_colour.a), colour.a);
}
