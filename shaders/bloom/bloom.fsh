// Adds the blurred highlights to the picture.
uniform sampler2D u_blurred;
uniform vec4 u_colour;
uniform float u_intensity;

varying vec2 v_vTexcoord;
varying vec2 v_source;

void main() {
    vec4 glow = texture2D(u_blurred, v_source) * vec4(u_colour.rgb, 1.0) * u_colour.a * u_intensity;
    vec4 sum = texture2D(gm_BaseTexture, v_vTexcoord) + glow;
    gl_FragColor = vec4(sum.rgb, min(sum.a, 1.0));
}
