varying vec4 v_vColour;
varying vec2 v_vPlace;
uniform vec3 u_gain;
uniform sampler2D u_pattern;

void main() {
    gl_FragColor = vec4(v_vColour.rgb * u_gain + texture2D(u_pattern, v_vPlace).rgb * 0.5, 1.0);
}
