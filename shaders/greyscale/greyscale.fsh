// A weighted sum of the channels, or the root of that of their squares.
uniform vec3 u_weights;
uniform bool u_squared;
uniform float u_amount;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float grey = u_squared ? sqrt(dot(colour.rgb * colour.rgb, u_weights)) : dot(colour.rgb, u_weights);
    gl_FragColor = vec4(mix(colour.rgb, vec3(grey), u_amount), colour.a);
}
